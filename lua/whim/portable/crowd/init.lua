-- A crowd's units (csrc/bind/crowd/crowd.c, crowd_units.c, and the placing of units in crowd_gather.c).
local KINDS = require "whim.support.holds"
local copy = require "whim.support.merge"
local generators = require "whim.portable.chance.rng"
local limits = require "whim.support.limits"
local rows = require "whim.portable.score.row"
local proxies = require "whim.portable.crowd.proxies"

local crowds = {}

local NEVER = -math.huge
local WEAK_KEYS = { __mode = "k" }
local LOST_PACKAGE, STOPPED = 5, 6

local function copy_generator(from, to)
  generators.rng_write(to, generators.rng_read(from))
  return to
end

--- For the groups that lists of holds stand for.
function crowds.new_cache()
  return setmetatable({}, WEAK_KEYS)
end

function crowds.has_passed(since, duration, now)
  return since ~= nil and duration ~= nil and now - since >= duration - limits.time_tolerance
end

function crowds.find_hold(list, kind, what)
  for _, hold in ipairs(list) do
    if hold[1] == kind and hold[2] == what then return hold end
  end
end

function crowds.has_lost_package(crowd, unit)
  local known = crowd.ids[unit.state.current]
  return known ~= nil and not crowds.find_hold(unit.holds or crowd.holds, KINDS.GRANT, known.package)
end

function crowds.crowd(_, rng, momentum, kind, ties_first, cutoff, top)
  return {
    rng = copy_generator(rng, {}),
    momentum = momentum,
    method = { kind, ties_first, cutoff, top },
    now = NEVER,
    joined = 0,
    departures = 0,
    thinks = 0,
    units = {}, -- by row
    agents = {},
    by_serial = {},
    ids = {},
    holds = {},
    modifiers = {},
    due = math.huge,
    serial = 0,
    welcomed = 0,
    edition = 0,
    snapshots = 0,
    last_spoilt = 0,
    saved_at = {}, -- by modifier
    columns = {},
    cells = {},
    kept = {},
    fleeting = {},
    by_hand = {},
    results = {},
    met = {},
    indexed = {},
  }
end

local function check(crowd)
  if crowd.busy then error("crowd: called from inside one of its own inputs (call it afterwards)", 0) end
  return crowd
end
crowds.check = check

function crowds.crowd_state(crowd)
  return #check(crowd).units,
    crowd.now,
    crowd.joined,
    crowd.departures,
    crowd.gathered and #crowd.units > 0 or false,
    crowd.welcomed,
    crowd.serial,
    crowd.due
end

function crowds.crowd_resume(crowd, now, joined, rng, welcomed, serial)
  crowd.now, crowd.joined, crowd.welcomed, crowd.serial = now * 1.0, joined, welcomed, serial
  crowd.edition = crowd.edition + 1
  copy_generator(rng, crowd.rng)
end

local function shift_holds(list, from, to)
  local shifted = {}
  for i, hold in ipairs(list) do
    shifted[i] = hold[4] and copy(hold, { [4] = hold[4] - from + to }) or hold
  end
  return shifted
end

function crowds.crowd_advance(crowd, now)
  local from = check(crowd).now
  crowd.now = now * 1.0
  if now >= from then return end
  crowd.holds, crowd.due = shift_holds(crowd.holds, from, now), NEVER
  for _, unit in ipairs(crowd.units) do
    rows.row_shift(unit.state, from, now)
    unit.holds = unit.holds and shift_holds(unit.holds, from, now)
  end
end

local function name_of(serial)
  return ("<whim unit %.0f>"):format(serial)
end

local function join(crowd, row)
  crowd.joined = crowd.joined + 1
  local unit, how = { serial = crowd.joined, row = row, rng = {}, score = 0.0 }, crowd.method
  generators.rng_seed(unit.rng, unit.serial, crowd.rng)
  local seed = generators.rng_whole(unit.rng, 0, 2 ^ 32)
  unit.state = rows.row(false, seed, crowd.momentum, true, how[1], how[2], how[3], how[4])
  crowd.units[row], crowd.by_serial[unit.serial], crowd.stale = unit, unit, true
  if not crowd.gathered then crowd.agents[row] = name_of(unit.serial) end
end

local function leave(crowd, unit)
  crowd.by_serial[unit.serial], crowd.departures, crowd.stale = nil, crowd.departures + 1, true
end

function crowds.crowd_resize(crowd, count)
  for row = #check(crowd).units, count + 1, -1 do
    leave(crowd, crowd.units[row])
    crowd.units[row], crowd.agents[row] = nil, nil
  end
  crowd.gathered, crowd.stale = false, true
  for row = #crowd.units + 1, count do
    join(crowd, row)
  end
end

function crowds.crowd_reset(crowd, row)
  leave(crowd, check(crowd).units[row])
  join(crowd, row)
end

function crowds.crowd_swap(crowd, a, b)
  local units, agents = crowd.units, crowd.agents
  units[a], units[b], agents[a], agents[b] = units[b], units[a], agents[b], agents[a]
  units[a].row, units[b].row, crowd.stale = a, b, true
end

local function place_units(crowd, agents)
  local old = {}
  for row, unit in ipairs(crowd.units) do
    old[crowd.agents[row]] = unit
  end
  crowd.units, crowd.agents, crowd.gathered, crowd.cells, crowd.by_hand = {}, agents, true, {}, {}
  for row, agent in ipairs(agents) do
    crowd.units[row] = old[agent]
    if old[agent] then
      old[agent].row, old[agent] = row, nil
    else
      join(crowd, row)
    end
  end
  for _, unit in pairs(old) do
    leave(crowd, unit)
  end
end

local function exclusively(crowd, work, ...)
  check(crowd).busy = true
  local ok, first, second = pcall(work, crowd, ...)
  crowd.busy = false
  if not ok then error(first, 0) end
  return first, second
end
crowds.exclusively = exclusively

function crowds.crowd_gather(crowd, units, world)
  local agents, row_of = {}, {}
  for row = 1, #units do
    local agent = rawget(units, row)
    local kind = type(agent)
    if kind == "nil" or kind == "boolean" or kind == "number" or kind == "string" then return row end
    if row_of[agent] then return row, row_of[agent] end
    agents[row], row_of[agent] = agent, row
  end
  place_units(check(crowd), agents)
  exclusively(crowd, proxies.gather, world)
end

function crowds.crowd_begin(crowd, world, counts)
  if crowd.stale and not crowd.gathered then proxies.build_by_hand(crowd) end
  crowd.stale, crowd.thinks = false, crowd.thinks + (counts and 1 or 0)
  exclusively(crowd, proxies.read_shared, world)
end

function crowds.crowd_stop(crowd, row, finished)
  local unit = crowd.units[row]
  if unit.state.current == 0 then return end
  unit.reason = unit.reason or finished and STOPPED or LOST_PACKAGE
  if finished then
    rows.row_finish(unit.state, crowd.now)
  else
    rows.row_switch(unit.state, 0, crowd.now)
  end
  unit.target, unit.key, unit.score = nil, nil, 0.0
end

--- A unit's target, which is a row if that was filled by hand; and whether it has left.
function crowds.target_of(crowd, unit)
  local target = unit.target
  local serial = not crowd.gathered and type(target) == "string" and target:match "^<whim unit (%d+)>$"
  if serial then target = (crowd.by_serial[tonumber(serial)] or {}).row end
  return target, serial and not target
end

function crowds.crowd_choice(crowd, row)
  local unit = check(crowd).units[row]
  if not unit then return false end
  local target, has_left = crowds.target_of(crowd, unit)
  if unit.state.current == 0 or has_left then return end
  return unit.state.current, target, unit.score
end

function crowds.crowd_changed(crowd, first, last)
  local changed = {}
  for row = first, last do
    if crowd.units[row].changed_at == crowd.thinks then changed[#changed + 1] = row end
  end
  return changed
end

-- A unit's serial is as good as an index.
function crowds.crowd_unit(crowd, row)
  local unit = check(crowd).units[row]
  return unit.serial, unit.serial, unit.state.current, unit.holds ~= nil
end

function crowds.crowd_agent(crowd, row)
  return crowd.agents[row]
end

function crowds.crowd_row(crowd, _, serial)
  local unit = check(crowd).by_serial[serial]
  if unit then return unit.row, unit.state.switches end
end

function crowds.crowd_pull(crowd, row, rng, takes)
  local unit = crowd.units[row]
  local reason = unit.reason or 0
  if takes then unit.reason = nil end
  copy_generator(unit.rng, rng)
  return unit.state.current,
    unit.target,
    unit.key,
    unit.state.switches,
    reason,
    crowds.has_lost_package(crowd, unit)
end

function crowds.crowd_push(crowd, row, rng)
  copy_generator(rng, crowd.units[row].rng)
end

function crowds.crowd_running(crowd, row)
  rows.row_running(crowd.units[row].state)
end

function crowds.crowd_find_rows(crowd, list, to_think)
  local units, picked = check(crowd).units, {}
  for i = 1, #list do
    local row = rawget(list, i)
    if type(row) ~= "number" or not units[row] then return false, row end
    picked[i] = math.floor(row)
  end
  if not to_think then return end
  table.sort(picked)
  for i = 2, #picked do
    if picked[i] == picked[i - 1] then return false, picked[i] end
  end
  crowd.picked = picked
  return true, picked[1] or 1, picked[#picked] or 0
end

function crowds.crowd_force(crowd, row, id, restart, target, key)
  local unit = crowd.units[row]
  rows.row_force(unit.state, id, crowd.now, restart)
  unit.target, unit.key, unit.score, unit.reason = target, key, 0.0, nil
end

function crowds.crowd_cooldown(crowd, row, id, length)
  rows.row_keep(crowd.units[row].state, id, length)
end

function crowds.crowd_recall(crowd, row, id, time)
  rows.row_note_ending(crowd.units[row].state, id, time)
end

function crowds.crowd_read(crowd, row)
  local unit = check(crowd).units[row]
  local state = rows.row_read(unit.state)
  state.target, state.key, state.score = unit.target, unit.key, unit.score
  return state
end

function crowds.crowd_write(crowd, row, state)
  local unit = crowd.units[row]
  rows.row_write(unit.state, state)
  unit.target, unit.key, unit.score = state.target, state.key, (state.score or 0) * 1.0
end

function crowds.crowd_id(crowd, id, package, name)
  crowd.ids[id] = { package = package, name = name }
  for _, unit in ipairs(crowd.units) do
    unit.state.ended[id] = nil
    if unit.state.lengths then unit.state.lengths[id] = nil end
  end
end

function crowds.crowd_ending(crowd, id)
  local last, longest = NEVER, 0.0
  for _, unit in ipairs(crowd.units) do
    local ended, lengths = unit.state.ended[id], unit.state.lengths
    if ended then
      last, longest = math.max(last, ended), math.max(longest, lengths and lengths[id] or math.huge)
    end
  end
  return last, longest
end

--- A think here can tell a copy of a target by itself.
function crowds.crowd_absent() end

--- Here every row waits.
function crowds.crowd_watch() end

--- Only C binds an enum.
function crowds.crowd_lacks_word() end

function crowds.crowd_revive(crowd, row, serial)
  local unit = crowd.units[row]
  if crowd.by_serial[unit.serial] == unit then crowd.by_serial[unit.serial] = nil end
  unit.serial, crowd.by_serial[serial], crowd.stale = serial, unit, true
  if not crowd.gathered then crowd.agents[row] = name_of(serial) end
end

return crowds
