-- A brain's save: the records of agent/save.lua, and its clock.
local Claims = require "whim.agent.claims"
local Reader = require "whim.agent.restore"
local Row = require "whim.agent.row"
local Writer = require "whim.agent.save"
local format = require "whim.agent.format"
local loadouts = require "whim.plan.loadout"
local merge = require "whim.support.merge"
local progress = require "whim.agent.progress"
local references = require "whim.agent.references"
local refresh = require "whim.agent.refresh"
local streams = require "whim.chance.streams"
local targets = require "whim.agent.targets"
local validate = require "whim.support.validate"

local saves = {}

local NEVER = -math.huge
local FIELDS =
  { "_rng", "_row", "_loadout", "_holdings", "_decision", "_target", "_key", "_now", "_thought", "_updated" }

---@param brain whim.Brain
---@param options? { id?: function }
---@return table
function saves.save(brain, options)
  local writer, own = Writer.new("brain:save", options, brain._now), brain:_held()
  if brain._pending and brain._pending[1] then
    validate.fail(
      writer.place,
      "a callback's call to this brain is still waiting (save after the think or update)"
    )
  end
  writer.roots = { agent = brain.agent, world = brain.world }
  local data = writer:holdings(own, writer:row(brain:_read(), brain._rng:save(), own))
  data.now, data.thought, data.updated =
    writer:number(brain._now), writer:number(brain._thought), writer:number(brain._updated)
  if data.current then
    data.current.begun = brain._activity ~= false
    data.current.held =
      references.write_held(brain._ticket, brain._decision --[[@as whim.Decision]], writer.id)
    if brain._activity then progress.write(writer, brain, data.current) end
  end
  data.unsaved = writer.unsaved[1] and writer.unsaved
  return format.seal("brain", data)
end

-- A copy takes the save first, and its fields replace the brain's only if all is well.
local function read(reader, brain, data, made_with)
  local copy = setmetatable(merge(brain), Row)
  local state, ended = reader:row(data)
  copy._now, copy._thought = reader:time("now", data.now), reader:time("thought", data.thought)
  copy._updated, copy._rng =
    reader:time("updated", data.updated), streams.restore(reader.place, brain._rng, data)
  copy._target, copy._key, copy._activity, copy._busy, copy._pending = false, false, false, false, false
  local held = state.held
  copy._holdings = reader:holdings(data, made_with)
  copy._holdings.ended = ended
  copy:_write(loadouts.seal(loadouts.draft {}), state)
  refresh.apply(copy)
  if state.decision and copy._now > NEVER and copy._loadout.part_of[state.decision.owner.name] then
    local recalled = copy:_read()
    state.ended, state.cooldowns = recalled.ended, recalled.cooldowns
  else
    state = copy:_read()
    state.running, state.forced = false, false
  end
  copy:_write(copy._loadout, state)
  if copy._decision then
    local target = targets.restored(copy, copy._decision, state.target)
    copy._target, copy._key = target or false, targets.key(copy, copy._decision, target) or false
  end
  return copy, held
end

---@param brain whim.Brain
---@param data table
---@param options? { find?: function, packages?: whim.Package[] }
---@return string[] absent
function saves.restore(brain, data, options)
  local present = brain:_held()
  local known = merge(present.made_with)
  for _, holding in ipairs(present.packages) do
    known[#known + 1] = holding.contents
  end
  local reader = Reader.new("brain:restore", options, known, brain._options.actions)
  reader.roots = { agent = brain.agent, world = brain.world }
  local version = format.open(reader.place, "brain", data)
  local copy, held = read(reader, brain, data, present.made_with)
  local decision, old, claims = copy._decision, brain._holder, brain._options.claims
  -- The brain of a utility node shares the holder of its tree's agent.
  if not old or old.owner == brain then
    copy._holder = claims and Claims._new_holder(brain._options, brain) or false
  end
  reader:expect("begun", not data.current or version == 1 or type(data.current.begun) == "boolean")
  if decision and decision.has_callbacks and data.current.begun ~= false then
    copy._activity = progress.read(reader, data.current, copy, decision, brain)
  end
  format.check_count(reader.place, data)
  for _, key in ipairs(FIELDS) do
    brain[key] = copy[key]
  end
  brain._activity, brain._busy, brain._due = copy._activity, false, NEVER
  if brain._pending then brain._pending = false end
  if copy._holder ~= old then
    brain._holder = copy._holder
    if old then Claims._move(old, nil) end
    if copy._holder then Claims._move(copy._holder, claims) end
  end
  brain:_follow_claim(held)
  return reader.absent
end

return saves
