-- A crowd's save: the records of agent/save.lua, for what is common and for each unit.
local Member = require "whim.crowd.member"
local Reader = require "whim.agent.restore"
local Row = require "whim.agent.row"
local Writer = require "whim.agent.save"
local activity = require "whim.agent.activity"
local catalogue = require "whim.crowd.catalogue"
local claims = require "whim.crowd.claims"
local core = require "whim.backend"
local format = require "whim.agent.format"
local holdings = require "whim.agent.holdings"
local holds = require "whim.crowd.holds"
local host = require "whim.support.host"
local loadouts = require "whim.plan.loadout"
local merge = require "whim.support.merge"
local migrate = require "whim.crowd.migrate"
local progress = require "whim.agent.progress"
local references = require "whim.agent.references"
local roster = require "whim.crowd.roster"
local rows = require "whim.crowd.rows"
local saved = require "whim.support.saved"
local sources = require "whim.crowd.sources"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local saves = {}

local MOST_SERIALS = 2 ^ 44 - 1

local function write_owed(writer, member, row)
  local decision = member._activity.decision
  if decision.on_stop and not loadouts.find(member._crowd._catalogue, decision.owner.name, decision.name) then
    local message = "decision %s: a reload has removed it, so its on_stop is lost (dispatch before the save)"
    table.insert(writer.unsaved, message:format(text.quote(decision.name)))
  end
  return progress.write(writer, member, writer:option(decision, member._target or nil), row)
end

local function write_unit(writer, crowd, row, rng, gathered)
  local serial, _, _, has_own = core.crowd_unit(crowd._core, row)
  local member, state =
    crowd._members[serial], Row._name(core.crowd_read(crowd._core, row), rawget, crowd._groups.decisions)
  local _, _, _, switches, reason = core.crowd_pull(crowd._core, row, rng._core)
  local notes, decision = member and member._holdings, state.decision
  local own = (has_own or notes and holds.has_notes(notes)) and holds.read(crowd, row, notes)
  writer.roots.agent = core.crowd_agent(crowd._core, row)
  local record = writer:row(state, rng:save().state, own)
  record.serial, record.own = serial, own and writer:holdings(own, {}) or nil
  record.unit = gathered
      and writer:value(("the unit in row %d"):format(row), core.crowd_agent(crowd._core, row))
    or nil
  local is_started = member and member._activity
  local is_current = is_started
    and switches == member._switches
    and decision
    and loadouts.find(crowd._catalogue, decision.owner.name, decision.name) ~= nil
  record.owed = is_started and not is_current and write_owed(writer, member, row) or nil
  if record.owed then record.owed.reason = is_started.reason or activity.REASONS[reason] or "lost package" end
  if decision then
    record.current.score, record.current.begun = saved.write_number(state.score), is_current or false
    record.current.key = decision.id and writer:value("the id of a target", state.key) or nil
    local holder = crowd._holders[serial]
    record.current.held = holder and references.write_held(holder._ticket, decision, writer.id)
    if is_current then progress.write(writer, member, record.current, row) end
  end
  return record
end

local function write_departed(writer, member)
  writer.roots.agent = member.agent
  local unit, owed = writer:value("a unit that has left", member.agent), write_owed(writer, member)
  return { unit = unit, owed = owed, serial = member._serial, rng = member._rng:save().state }
end

---@param crowd whim.Crowd
---@param options? { id?: function }
---@return table
function saves.save(crowd, options)
  local writer, units, departed, rng =
    Writer.new("crowd:save", options, crowd._now), {}, {}, crowd._rng:_copy()
  local count, _, joined, _, gathered, welcomed = core.crowd_state(crowd._core)
  catalogue.refresh(crowd)
  roster.sweep(crowd)
  writer.roots = { world = crowd.world }
  local common = writer:holdings(holds.read(crowd), {})
  for row = 1, count do
    units[row] = write_unit(writer, crowd, row, rng, gathered)
  end
  for _, member in ipairs(crowd._departed) do
    departed[#departed + 1] = member._activity and write_departed(writer, member) or nil
  end
  return format.seal("crowd", {
    rng = crowd._rng:save(),
    gathered = gathered,
    joined = joined,
    welcomed = welcomed,
    now = writer:number(crowd._now),
    updated = writer:number(crowd._updated),
    common = common,
    units = units,
    departed = departed,
    unsaved = writer.unsaved[1] and writer.unsaved,
  })
end

local function need(state, contents)
  if contents.is_missing or state.needed[contents] then return end
  catalogue.check(state.reader.place, contents)
  state.needed[#state.needed + 1], state.needed[contents] = contents, true
end

local function read_holdings(state, record)
  state.reader:expect("holdings", type(record) == "table")
  local own = state.reader:holdings(record, state.crowd._made_with)
  state.serial = math.max(state.serial or 0, own.serial)
  for _, holding in ipairs(own.packages) do
    need(state, holding.contents)
  end
  return own
end

-- Gives a unit a member, which has no row until all of the save has been read.
local function read_activity(state, unit, record, decision, target)
  local member = Member._new(state.crowd)
  member.agent, member._serial, member._rng, member._target =
    unit.agent, unit.serial, unit.rng, target or false
  member._now = state.now
  member._activity, unit.member = progress.read(state.reader, record, member, decision, member), member
end

local function read_owed(state, unit, record)
  local reader = state.reader
  reader:expect("owed stop", type(record) == "table")
  local decision, target = reader:option(merge(record, { forced = true })) -- any may have a target
  local is_sound = record.reason == nil
  for _, reason in ipairs(activity.REASONS) do
    is_sound = is_sound or record.reason == reason
  end
  reader:expect("reason", is_sound)
  -- The stop is owed even if its target is gone.
  decision = decision or reader:decision(reader:note("owed stop", record))
  if not decision then return end
  need(state, decision.owner)
  read_activity(state, unit, record, decision, target)
  unit.is_owed, unit.member._activity.reason = true, record.reason
end

-- What every unit has, whether or not it has left. Nil if `find` does not find it.
local function read_member(state, record, has_agent)
  local reader = state.reader
  local serial = reader:whole("serial", record.serial, state.serials)
  local unit = { serial = serial, rng = state.rng:split(serial):_resume(reader.place, record.rng) }
  reader:expect("serial", not state.seen[unit.serial])
  reader:expect("unit", has_agent == (type(record.unit) == "table" and record.unit.id ~= nil))
  state.seen[unit.serial], unit.agent = true, has_agent and reader:value("unit", record.unit) or nil
  reader.roots.agent = unit.agent
  if has_agent and unit.agent == nil then return nil end
  if record.owed ~= nil then read_owed(state, unit, record.owed) end
  return unit
end

local function read_unit(state, record)
  local reader, current = state.reader, record.current
  local unit = read_member(state, record, state.gathered)
  local row, ended = reader:row(record)
  reader:expect("units", record.instructed == nil or record.instructed == true) -- which nothing reads
  if current then
    reader:expect("begun", type(current.begun) == "boolean")
    row.score, row.key =
      saved.read_number(reader.place, "score", current.score), reader:value("key", current.key)
  end
  -- A package that no unit holds any more may still have cooldowns running, so the crowd needs it too.
  for uid, note in pairs(ended) do
    local decision = reader:decision(note)
    if decision then row.ended[decision] = note.since end
    if decision and note.cooldown then
      row.cooldowns = row.cooldowns or {}
      row.cooldowns[decision] = note.cooldown
    end
    ended[uid] = not decision and note or nil
    state.mentioned[note.package] = true
  end
  local own = record.own ~= nil and read_holdings(state, record.own)
  if not unit then return nil end
  if state.gathered and (not host.is_object(unit.agent) or state.seen[unit.agent]) then
    validate.refuse(
      reader.place,
      "what find gives for a unit",
      "a table or a userdata of its own",
      unit.agent
    )
  end
  if unit.agent then state.seen[unit.agent] = true end
  unit.row, unit.own, unit.ended = row, own, ended
  if row.decision and row.decision.has_callbacks and current.begun and not unit.member then
    need(state, row.decision.owner)
    read_activity(state, unit, current, row.decision, row.target)
  end
  return unit
end

local function read_all(crowd, reader, data)
  local state =
    { crowd = crowd, reader = reader, needed = {}, mentioned = {}, seen = {}, units = {}, departed = {} }
  reader.roots = { world = crowd.world }
  reader:expect("rng", type(data.rng) == "table")
  reader:expect("gathered", type(data.gathered) == "boolean")
  state.joined = reader:whole("joined", data.joined, { whole = true, min = 0, max = MOST_SERIALS })
  state.serials = { whole = true, min = 1, max = state.joined }
  state.welcomed = reader:whole("welcomed", data.welcomed, { whole = true, min = 0, max = state.joined })
  state.gathered, state.rng, state.updated =
    data.gathered, crowd._rng:_copy():restore(data.rng), reader:time("updated", data.updated)
  state.common, state.now = read_holdings(state, data.common), reader:time("now", data.now)
  for _, record in reader:records("units", data.units) do
    state.units[#state.units + 1] = read_unit(state, record)
  end
  for _, record in reader:records("departed", data.departed) do
    local unit = read_member(state, record, true)
    state.departed[#state.departed + 1] = unit and unit.member
  end
  for _, name in ipairs(text.names(state.mentioned)) do
    if reader.known[name] then need(state, reader.known[name]) end
  end
  rows.check_room(reader.place, crowd, #state.units)
  format.check_count(reader.place, data)
  return state
end

local function place_units(crowd, state)
  local agents, row_of = {}, {}
  for row, unit in ipairs(state.units) do
    agents[row] = unit.agent
  end
  crowd._groups:write_layout()
  if state.gathered then
    core.crowd_gather(crowd._core, agents, crowd.world)
    crowd._groups.layout.lacking = false
  else
    core.crowd_resize(crowd._core, #state.units)
  end
  for row, unit in ipairs(state.units) do
    core.crowd_revive(crowd._core, row, unit.serial)
    row_of[core.crowd_agent(crowd._core, row)] = row
  end
  core.crowd_resume(crowd._core, crowd._now, state.joined, state.rng._core, state.welcomed, state.serial)
  return row_of
end

local function revive(crowd, row, unit, row_of)
  local state, id_of = unit.row, crowd._groups.id_of
  local numbered = Row._number(state, function(decision)
    return id_of[decision.uid]
  end)
  if numbered.current > 0 then
    numbered.target, numbered.key, numbered.score =
      state.target, state.decision.id and state.key or state.target, state.score
  end
  core.crowd_write(crowd._core, row, numbered, row_of[state.target] or 0)
  core.crowd_push(crowd._core, row, unit.rng._core)
  local member = unit.member and roster.at(crowd, row, unit.member)
  if member and not unit.is_owed then
    member._decision, member._key, member._switches =
      state.decision, numbered.key or false, select(2, member:_find())
    if member._holder then claims.install(crowd, row, member._holder) end
  end
  if crowd._options.claims then claims.follow(crowd, row, state.held) end
  if unit.holds then core.crowd_set_holds(crowd._core, row, unit.holds) end
  if not (next(unit.ended) or unit.own and holds.has_notes(unit.own)) then return end
  member = roster.at(crowd, row)
  member._rng, member._holdings = unit.rng, unit.own or false
  holdings.of(member).ended = unit.ended
  holdings.review(member._holdings)
end

--- Reads all of a save, and changes the crowd only if all is well.
---@param crowd whim.Crowd
---@param data table
---@param options? { find?: function, packages?: whim.Package[] }
---@return string[] absent
function saves.restore(crowd, data, options)
  catalogue.refresh(crowd)
  local reader = Reader.new("crowd:restore", options, {}, crowd._options.actions)
  for _, contents in ipairs(catalogue.packages(crowd)) do
    reader.known[contents.name] = contents
  end
  if format.open(reader.place, "crowd", data) == 1 then data = migrate(reader, data) end
  local state = read_all(crowd, reader, data)
  catalogue.add(reader.place, crowd, state.needed)
  local common = holds.extract(crowd, state.common)
  for _, unit in ipairs(state.units) do
    unit.holds = unit.own and holds.extract(crowd, unit.own, unit.agent)
  end
  core.crowd_resize(crowd._core, 0)
  roster.sweep(crowd)
  crowd._rng, crowd._now, crowd._updated = state.rng, state.now, state.updated
  crowd._noted, crowd._departed = {}, state.departed
  core.crowd_set_holds(crowd._core, nil, common)
  local row_of = place_units(crowd, state)
  for row, unit in ipairs(state.units) do
    revive(crowd, row, unit, row_of)
  end
  roster.prepare(crowd, 1, 0) -- so that a checksum has the notes that the core can take
  sources.read_world(crowd)
  return reader.absent
end

return saves
