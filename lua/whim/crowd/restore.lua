-- Reads all of what save.lua wrote, and changes the crowd only if all is well.
local Cohorts = require "whim.crowd.cohorts"
local activity = require "whim.brain.activity"
local core = require "whim.backend"
local decision = require "whim.package.decision"
local format = require "whim.brain.format"
local ledger = require "whim.brain.ledger"
local members = require "whim.crowd.members"
local merge = require "whim.support.merge"
local packages = require "whim.package.class"
local references = require "whim.brain.references"
local restore_brain = require "whim.brain.restore"
local rows = require "whim.crowd.rows"
local saved = require "whim.support.saved"
local upkeep = require "whim.crowd.upkeep"
local validate = require "whim.support.validate"

local PLACE = "crowd:restore"
local NEVER = -math.huge
local MOST_SERIALS = 2 ^ 44 - 1

local function expect(name, holds)
  if not holds then saved.damaged(PLACE, name) end
end

local function whole(name, value, least, most)
  expect(name, type(value) == "number" and value >= least and value <= most and value % 1 == 0)
  return math.floor(value)
end

local function list(name, value)
  expect(name, type(value) == "table")
  return validate.list(PLACE, "the save is damaged: its " .. name, value)
end

local function number(state, name, data)
  expect(name, data ~= nil and data == data)
  state.numbers[data] = state.numbers[data] or saved.read_number(PLACE, name, data) + 0.0
  return state.numbers[data]
end

local function time(state, name, data)
  return data == "-infinity" and NEVER or number(state, name, data)
end

local function hold(state, contents)
  Cohorts.check(PLACE, contents)
  if not state.held[contents] then table.insert(state.held, contents) end
  state.held[contents] = true
end

local function read_brain(state, brain, data)
  expect("brain", type(data) == "table")
  brain._rng = brain._rng:_copy()
  for _, name in ipairs(restore_brain(brain, data, { find = state.find, packages = state.packages })) do
    if not state.lost[name] then table.insert(state.dropped, name) end
    state.lost[name] = true
  end
  brain._activity = false
  for _, holding in ipairs(ledger.of(brain).holdings) do
    hold(state, holding.contents)
  end
  return brain
end

local function read_current(state, record)
  if record == false then return nil end
  expect("current", type(record) == "table")
  for _, key in ipairs { "running", "forced", "begun" } do
    expect(key, type(record[key]) == "boolean")
  end
  return {
    uid = state.uids[whole("decision", record.decision, 1, #state.uids)],
    target = references.read(PLACE, "target", record.target, state.find),
    key = references.read(PLACE, "key", record.key, state.find),
    score = saved.read_number(PLACE, "score", record.score),
    started = time(state, "started", record.started),
    rank = number(state, "rank", record.rank),
    share = number(state, "share", record.share),
    record = record,
  }
end

local function read_unit(state, record)
  expect("units", type(record) == "table" and (record.instructed == nil or record.instructed == true))
  local unit = {
    serial = whole("serial", record.serial, 1, state.joined),
    words = list("words", record.words),
    ended = {},
  }
  expect("serial", not state.seen[unit.serial])
  for i = 1, 6 do
    whole("words", unit.words[i], 0, 2 ^ 32 - 1)
  end
  expect("words", unit.words[1] + unit.words[2] + unit.words[3] + unit.words[4] > 0)
  for i = 1, #list("ended", record.ended), 2 do
    unit.ended[state.uids[whole("ended", record.ended[i], 1, #state.uids)]] =
      time(state, "ended", record.ended[i + 1])
  end
  unit.current, unit.instructed, state.seen[unit.serial] =
    read_current(state, record.current), record.instructed, true
  if record.own ~= nil then
    unit.member = members.new(state.crowd, unit.serial)
    members.set_apart(unit.member)
    read_brain(state, unit.member, record.own)
  end
  expect("unit", state.gathered == (type(record.unit) == "table" and record.unit.id ~= nil))
  if not state.gathered then return unit end
  unit.agent = references.read(PLACE, "unit", record.unit, state.find)
  if unit.agent == nil then return nil end
  if type(unit.agent) ~= "table" and type(unit.agent) ~= "userdata" or state.seen[unit.agent] then
    validate.refuse(PLACE, "what find gives for a unit", "a table or a userdata of its own", unit.agent)
  end
  state.seen[unit.agent] = true
  return unit
end

local function known_packages(crowd, given)
  local known, named = {}, {}
  for i, holding in ipairs(ledger.of(crowd._catalogue).holdings) do
    known[i], named[holding.contents.name] = holding.contents.package, true
  end
  for i, package in ipairs(validate.list(PLACE, "packages", given)) do
    local contents = packages.check(PLACE, ("packages[%d]"):format(i), package)
    if not named[contents.name] then known[#known + 1] = package end
  end
  return known
end

-- A package that no unit holds any more may still have cooldowns running, so the crowd needs it too.
local function read_decisions(state, records)
  local named = {}
  for i, record in ipairs(list("decisions", records)) do
    expect(
      "decisions",
      type(record) == "table" and type(record.package) == "string" and type(record.decision) == "string"
    )
    state.uids[i], named[record.package] = decision.uid(record.package, record.decision), true
  end
  for _, package in ipairs(state.packages) do
    if named[package.name] then hold(state, packages.check(PLACE, "packages", package)) end
  end
end

local function read_all(crowd, data, options)
  local state = { crowd = crowd, find = options.find, gathered = data.gathered, uids = {}, units = {} }
  state.packages, state.numbers, state.seen, state.held = known_packages(crowd, options.packages), {}, {}, {}
  state.dropped, state.lost = {}, {}
  expect("gathered", type(data.gathered) == "boolean")
  state.joined, state.rng = whole("joined", data.joined, 0, MOST_SERIALS), crowd._rng:_copy()
  state.welcomed = whole("welcomed", data.welcomed, 0, state.joined)
  state.updated = time(state, "updated", data.updated)
  saved.restore_rng(PLACE, state.rng, data)
  state.common =
    read_brain(state, setmetatable(merge(crowd._common), getmetatable(crowd._common)), data.common)
  read_decisions(state, data.decisions)
  for _, record in ipairs(list("units", data.units)) do
    state.units[#state.units + 1] = read_unit(state, record)
  end
  rows.check_room(PLACE, crowd, #state.units)
  format.check_count(PLACE, data)
  return state
end

local function clear(crowd, state)
  for _, contents in ipairs(state.held) do
    upkeep.catalogue(PLACE, crowd, contents)
  end
  core.crowd_resize(crowd._core, 0)
  members.sweep(crowd)
  crowd._common, crowd._rng, crowd._now, crowd._updated =
    state.common, state.rng, state.common._now, state.updated
  crowd._watched, crowd._departed, crowd._welcomed = {}, {}, state.welcomed
  crowd._cohorts:set_common(crowd._common)
end

local function seat_units(crowd, state)
  local agents, row_of = {}, {}
  for row, unit in ipairs(state.units) do
    agents[row] = unit.agent
  end
  crowd._cohorts:write_layout()
  if state.gathered then
    core.crowd_gather(crowd._core, agents, crowd.world)
    crowd._cohorts.layout.lacking = false
  else
    core.crowd_resize(crowd._core, #state.units)
  end
  for row, unit in ipairs(state.units) do
    core.crowd_revive(crowd._core, row, unit.serial, 0, 0)
    row_of[core.crowd_agent(crowd._core, row)] = row
  end
  core.crowd_resume(crowd._core, crowd._now, state.joined, state.rng._core)
  return row_of
end

local function write_unit(crowd, state, row, unit)
  local link, scratch, rng, words = state.link, state.row, state.scratch_rng._core, unit.words
  local current = unit.current
  local entry = current and link.by_uid[current.uid]
  local is_aimed = entry
    and (entry.decision.targets or current.record.forced and current.record.target ~= nil)
  local target = is_aimed and current.target or nil
  if is_aimed and not target then entry = false end
  for i, each in ipairs(link.entries) do
    core.row_ended(scratch, i, unit.ended[each.decision.uid] or NEVER)
  end
  core.rng_seed(rng, unit.serial, state.rng._core)
  core.rng_write(rng, words[1], words[2], words[3], words[4], select(5, core.rng_read(rng)))
  if not entry then
    core.row_write(scratch, 0, 0, 0, 0, words[5], words[6], false)
    core.crowd_push(crowd._core, row, scratch, rng, state.ids, nil, nil, false, 1)
    return false
  end
  local record, key = current.record, entry.decision.id and current.key or target
  core.row_write(
    scratch,
    entry.index,
    current.started,
    current.rank,
    current.share,
    words[5],
    words[6],
    record.running
  )
  core.crowd_push(crowd._core, row, scratch, rng, state.ids, target, key, record.forced, 1)
  core.crowd_revive(crowd._core, row, unit.serial, current.score, state.row_of[target] or 0)
  return record.begun
end

local function resume(member, begun)
  if not (begun and member._entry.has_callbacks) then return end
  member._activity = activity.new(member, member._now)
  member._activity.restored = true
end

---@param crowd whim.Crowd
---@param data table
---@param options? { find?: function, packages?: whim.Package[] }
---@return string[] dropped
return function(crowd, data, options)
  options = options == nil and {} or validate.keys(PLACE, options, { "find", "packages" }, "the options")
  validate.optional(PLACE, "find", options.find, "function")
  format.open(PLACE, "crowd", data)
  upkeep.settle_catalogue(crowd)
  local state = read_all(crowd, data, options)
  clear(crowd, state)
  state.row_of, state.link = seat_units(crowd, state), crowd._catalogue._entry.link
  state.ids, state.scratch_rng = crowd._cohorts:ids_of(state.link), state.rng:_copy()
  state.row = core.row_move(crowd._catalogue._row, state.link.plan, 0)
  for row, unit in ipairs(state.units) do
    local begun = write_unit(crowd, state, row, unit)
    if unit.member then
      unit.member._instructed = unit.instructed
      members.enrol(unit.member, row)
      ledger.touch(unit.member)
    end
    if begun or unit.member then members.use(members.at(crowd, row), resume, begun) end
  end
  return state.dropped
end
