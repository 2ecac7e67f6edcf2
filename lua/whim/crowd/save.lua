-- Writes a crowd down as plain data. What is common, and what sets a unit apart, are saves of brains.
local core = require "whim.backend"
local format = require "whim.brain.format"
local members = require "whim.crowd.members"
local references = require "whim.brain.references"
local save_brain = require "whim.brain.save"
local saved = require "whim.support.saved"
local upkeep = require "whim.crowd.upkeep"
local validate = require "whim.support.validate"

local PLACE = "crowd:save"

-- Most units share their times with others, and writing a fraction is slow.
local function number(state, value)
  if value == 0 or value ~= value then return saved.write_number(value) end
  state.numbers[value] = state.numbers[value] or saved.write_number(value)
  return state.numbers[value]
end

local function write_current(state, row, index, target, key, forced)
  local _, started, rank, share, _, _, running = core.row_read(state.row)
  local name, has_id = ("the target of row %d"):format(row), state.link.entries[index].decision.id
  local member = state.crowd._members[core.crowd_unit(state.crowd._core, row)]
  return {
    decision = index,
    target = references.write(PLACE, name, target, state.id, has_id and 1),
    key = has_id and references.write(PLACE, name, key, state.id) or nil,
    score = saved.write_number(select(3, core.crowd_choice(state.crowd._core, row))),
    started = number(state, started),
    rank = forced and 0 or number(state, rank),
    share = forced and 0 or number(state, share),
    running = running,
    forced = forced,
    begun = member and member._activity and member._switches == state.switches or false,
  }
end

local function write_unit(state, row)
  local crowd, ended = state.crowd, {}
  local serial = core.crowd_unit(crowd._core, row)
  local index, target, key, switches, forced =
    core.crowd_pull(crowd._core, row, state.row, state.rng._core, state.ids)
  local _, _, _, _, seed, finishes = core.row_read(state.row)
  local a, b, c, d = core.rng_read(state.rng._core)
  state.switches = switches
  for i = 1, #state.ids do
    local time = core.row_ended(state.row, i)
    if time > -math.huge then
      ended[#ended + 1], ended[#ended + 2] = i, number(state, time)
    end
  end
  local member, agent = crowd._members[serial], state.gathered and core.crowd_agent(crowd._core, row) or nil
  return {
    serial = serial,
    unit = agent and references.write(PLACE, ("the unit in row %d"):format(row), agent, state.id),
    words = { a, b, c, d, seed, finishes },
    ended = ended,
    current = index > 0 and write_current(state, row, index, target, key, forced),
    own = member and member._apart and save_brain(members.view(crowd, row), { id = state.id }) or nil,
    instructed = member and member._instructed or nil,
  }
end

---@param crowd whim.Crowd
---@param options? { id?: function }
---@return table
return function(crowd, options)
  options = options == nil and {} or validate.keys(PLACE, options, { "id" }, "the options")
  upkeep.settle_catalogue(crowd)
  local count, _, joined, _, gathered = core.crowd_state(crowd._core)
  local link, decisions, units = crowd._catalogue._entry.link, {}, {}
  local state = {
    crowd = crowd,
    id = validate.optional(PLACE, "id", options.id, "function"),
    gathered = gathered,
    link = link,
    ids = crowd._cohorts:ids_of(link),
    row = core.row_move(crowd._catalogue._row, link.plan, 0),
    rng = crowd._rng:_copy(),
    numbers = {},
  }
  for i, entry in ipairs(link.entries) do
    decisions[i] = { package = entry.owner.name, decision = entry.name }
  end
  for row = 1, count do
    units[row] = write_unit(state, row)
  end
  return format.seal("crowd", {
    rng = crowd._rng:save(),
    gathered = gathered,
    joined = joined,
    welcomed = crowd._welcomed,
    updated = saved.write_number(crowd._updated),
    common = save_brain(crowd._common, { id = state.id }),
    decisions = decisions,
    units = units,
  })
end
