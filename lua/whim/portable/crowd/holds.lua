-- A crowd's holds and modifiers (csrc/core/crowd/holds.c, csrc/bind/crowd/crowd_holds.c, crowd_modifiers.c).
-- A hold is the array that `crowd_holds` gives. Neither it nor a list ever changes, so snapshots share them.
local KINDS = require "whim.support.holds"
local copy = require "whim.support.merge"
local crowds = require "whim.portable.crowd"
local limits = require "whim.support.limits"

local holds = {}

local GRANT, CLOCK, RETRY, PENALTY, PRIORITY =
  KINDS.GRANT, KINDS.CLOCK, KINDS.RETRY, KINDS.PENALTY, KINDS.PRIORITY
local KIND, WHAT, VALUE, SINCE, DURATION, SERIAL = 1, 2, 3, 4, 5, 6
local HUGE, TOLERANCE, NONE = math.huge, limits.time_tolerance, {}
local check, has_passed, find, has_lost_package =
  crowds.check, crowds.has_passed, crowds.find_hold, crowds.has_lost_package

local function are_equal(a, b)
  for i = 1, #a == #b and #a or 0 do
    for field = KIND, a[i] == b[i] and 0 or SERIAL do
      if not rawequal(a[i][field], b[i][field]) then return false end
    end
  end
  return #a == #b
end

-- The owner is a unit, or the crowd for the common list.
local function set(crowd, owner, list)
  owner.holds = (owner == crowd or not are_equal(list, crowd.holds)) and list or nil
  crowd.has_dropped = true
end

local function longest_of(crowd, number)
  return crowd.modifiers[number] and crowd.modifiers[number].longest
end

local function note_end(crowd, since, duration)
  if not (since and duration) or duration == HUGE then return end
  crowd.due = math.min(crowd.due, since + duration - 2 * TOLERANCE - math.abs(since + duration) * 1e-15)
end

local function is_waiting(hold)
  return not hold[SINCE] and (hold[DURATION] or hold[KIND] == CLOCK)
end

local function are_rivals(crowd, a, b)
  local left, right = crowd.modifiers[a[WHAT]], crowd.modifiers[b[WHAT]]
  if left.label or right.label then return left.label == right.label end
  return left.match == right.match and rawequal(left.target, right.target)
end

local function find_earlier(crowd, list, new)
  local found, rule = nil, crowd.modifiers[new[WHAT]]
  for i, old in ipairs(list) do
    if old[KIND] == PRIORITY and are_rivals(crowd, old, new) then
      if rule.label then return i end
      local left = old[SINCE] and old[SINCE] + (old[DURATION] or HUGE) - crowd.now or old[DURATION] or HUGE
      local outlasts = left > (new[DURATION] or HUGE)
      if old[VALUE] == new[VALUE] and crowd.modifiers[old[WHAT]].when == rule.when then return i, outlasts end
      found = found or (old[VALUE] < 1) == (new[VALUE] < 1) and not outlasts and i or nil
    end
  end
  return found
end

local function insert(list, new)
  local place = 1
  for i, old in ipairs(list) do
    local is_sibling = new[KIND] == GRANT and old[KIND] == GRANT and old[WHAT] == new[WHAT]
    if old[KIND] <= new[KIND] and (is_sibling or new[KIND] ~= GRANT or not find(list, GRANT, new[WHAT])) then
      place = i + 1
    end
  end
  table.insert(list, place, new)
  for i = place - 1, new[KIND] == GRANT and 1 or place, -1 do
    if list[i][WHAT] == new[WHAT] and rawequal(list[i][VALUE], new[VALUE]) then table.remove(list, i) end
  end
end

local function give(crowd, owner, new)
  local list, kind, earlier, stays = copy(owner.holds or crowd.holds), new[KIND], nil, nil
  if kind == PRIORITY then
    earlier, stays = find_earlier(crowd, list, new)
  end
  if earlier then
    list[earlier] = stays and list[earlier] or copy(new, { [SERIAL] = list[earlier][SERIAL] })
  elseif kind ~= CLOCK then
    insert(list, new)
  end
  local needs_clock = kind <= CLOCK and longest_of(crowd, new[WHAT]) and find(list, GRANT, new[WHAT])
  if needs_clock and not find(list, CLOCK, new[WHAT]) then
    insert(list, { CLOCK, new[WHAT] })
    crowd.has_waiting = true
  end
  set(crowd, owner, list)
  return (earlier and list[earlier] or new)[SERIAL] or 0
end

local function rows_in(crowd, rows)
  local list = type(rows) == "number" and { rows } or rows or {}
  for row = 1, rows and 0 or #crowd.units do
    list[row] = row
  end
  return list
end

-- For all, those are the common list and every own one.
local function hearers(crowd, rows)
  local owners = { not rows and crowd or nil }
  for _, row in ipairs(rows_in(check(crowd), rows)) do
    owners[#owners + 1] = (rows or crowd.units[row].holds) and crowd.units[row] or nil
  end
  return ipairs(owners)
end

local function new_hold(kind, what, value, since, duration, serial)
  duration = duration ~= HUGE and duration or nil
  return {
    kind,
    what,
    kind == PRIORITY and value and value * 1.0 or value,
    since and since * 1.0,
    duration and duration * 1.0,
    serial,
  }
end

function holds.crowd_give(crowd, rows, ...)
  local hold, serial = new_hold(...), 0
  if hold[KIND] == PRIORITY and not crowd.modifiers[hold[WHAT]].label then
    crowd.serial = crowd.serial + 1
    hold[SERIAL] = crowd.serial
  end
  crowd.has_waiting = crowd.has_waiting or is_waiting(hold)
  note_end(crowd, hold[SINCE], hold[DURATION])
  for _, owner in hearers(crowd, rows) do
    serial = give(crowd, owner, hold)
  end
  return serial
end

function holds.crowd_serials(crowd, rows, ...)
  local hold, serials = new_hold(...), { [0] = crowd.serial + 1 }
  for _, owner in hearers(crowd, rows) do
    local list = owner.holds or crowd.holds
    local earlier = find_earlier(crowd, list, hold)
    serials[owner == crowd and 0 or owner.serial] = earlier and list[earlier][SERIAL] or crowd.serial + 1
  end
  return serials
end

--- Only C has a quicker way than `crowd_give`.
function holds.crowd_grant() end

local function is_like(crowd, hold, like)
  if hold[KIND] ~= like[KIND] then return false end
  if like[KIND] == PRIORITY then
    if like[SERIAL] and hold[SERIAL] ~= like[SERIAL] then return false end
    return like[SERIAL] and not like[VALUE] or are_rivals(crowd, hold, like)
  end
  local is_any = like[KIND] == GRANT and like[VALUE] == nil
  return like[KIND] == PENALTY or hold[WHAT] == like[WHAT] and (is_any or rawequal(hold[VALUE], like[VALUE]))
end

-- A clock goes with the last grant of its package.
local function keep(list, hold)
  if hold[KIND] ~= CLOCK or find(list, GRANT, hold[WHAT]) then list[#list + 1] = hold end
end

local function list_lost(crowd, rows)
  local lost
  for _, row in ipairs(rows_in(crowd, rows)) do
    if has_lost_package(crowd, crowd.units[row]) then
      lost = lost or {}
      lost[#lost + 1] = row
    end
  end
  return lost
end

function holds.crowd_take_back(crowd, rows, ...)
  local like, any, serials = new_hold(...), false, select(SERIAL + 1, ...)
  for _, owner in hearers(crowd, rows) do
    local list = {}
    if serials then like[SERIAL] = owner ~= crowd and serials[owner.serial] or serials[0] end
    for _, hold in ipairs(owner.holds or crowd.holds) do
      local goes = is_like(crowd, hold, like)
      if not goes then keep(list, hold) end
      any = any or goes
    end
    set(crowd, owner, list)
  end
  return any, like[KIND] == GRANT and list_lost(crowd, rows) or nil
end

local function welcome(crowd)
  local is_timed = false
  for _, hold in ipairs(crowd.joined > crowd.welcomed and crowd.holds or NONE) do
    is_timed = is_timed or hold[KIND] == CLOCK and hold[SINCE]
  end
  for _, unit in ipairs(is_timed and crowd.units or NONE) do
    if unit.serial > crowd.welcomed then
      local list = {}
      for i, hold in ipairs(unit.holds or crowd.holds) do
        list[i] = hold[KIND] == CLOCK and { CLOCK, hold[WHAT] } or hold
      end
      set(crowd, unit, list)
      crowd.has_waiting = true
    end
  end
  crowd.welcomed = crowd.joined
end

local function wind_clock(crowd, owner, clock)
  local longest, common = longest_of(crowd, clock[WHAT]), find(crowd.holds, CLOCK, clock[WHAT])
  if not has_passed(clock[SINCE], longest, crowd.now) then return note_end(crowd, clock[SINCE], longest) end
  return owner ~= crowd and common and has_passed(common[SINCE], longest, crowd.now) and common or nil
end

local function expire(crowd, owner, begins)
  local list, is_changed, has_lost = {}, owner ~= crowd and are_equal(owner.holds, crowd.holds), false
  for _, old in ipairs(owner.holds) do
    local hold = begins and is_waiting(old) and copy(old, { [SINCE] = crowd.now }) or old
    if has_passed(hold[SINCE], hold[DURATION], crowd.now) then
      has_lost, is_changed = has_lost or hold[KIND] == GRANT, true
    else
      hold = hold[KIND] == CLOCK and wind_clock(crowd, owner, hold) or hold
      note_end(crowd, hold[SINCE], hold[DURATION])
      keep(list, hold)
      is_changed = is_changed or hold ~= old
    end
  end
  if is_changed then set(crowd, owner, list) end
  return has_lost
end

function holds.crowd_expire(crowd, begins)
  if begins then welcome(check(crowd)) end
  if crowd.now < crowd.due and not (begins and crowd.has_waiting) then return nil end
  crowd.due, crowd.has_waiting = HUGE, crowd.has_waiting and not begins
  local has_lost = false
  for _, owner in hearers(crowd) do
    has_lost = expire(crowd, owner, begins) or has_lost
  end
  local lost = has_lost and list_lost(crowd) or nil
  for _, row in ipairs(begins and lost or NONE) do
    crowd.units[row].changed_at = crowd.thinks + 1
  end
  return lost
end

function holds.crowd_holds(crowd, row)
  local own = row and check(crowd).units[row].holds
  return own or crowd.holds, own ~= nil
end

function holds.crowd_set_holds(crowd, row, given)
  local list = {}
  for i, hold in ipairs(given) do
    list[i] = new_hold(hold[KIND], hold[WHAT], hold[VALUE], hold[SINCE], hold[DURATION], hold[SERIAL])
    crowd.has_waiting = crowd.has_waiting or is_waiting(list[i])
  end
  crowd.due = -HUGE
  set(crowd, row and crowd.units[row] or crowd, list)
end

function holds.crowd_define(crowd, number, description)
  check(crowd).modifiers[number], crowd.groups, crowd.has_dropped = description, crowds.new_cache(), true
  if description.longest then crowd.due = -HUGE end
end

--- The numbers of the modifiers that holds are of, as keys.
function holds.used_modifiers(crowd)
  local used = {}
  for _, owner in hearers(crowd) do
    for _, hold in ipairs(owner.holds) do
      local is_of_decision = hold[KIND] == RETRY or hold[KIND] == PENALTY
      used[is_of_decision and crowd.ids[hold[WHAT]].package or hold[WHAT]] = true
    end
  end
  return used
end

function holds.crowd_is_used(crowd, number, row)
  if row then return find(crowd.units[row].holds or crowd.holds, GRANT, number) ~= nil end
  for _, unit in ipairs(crowd.units) do
    if (crowd.ids[unit.state.current] or NONE).package == number then return true end
  end
  return holds.used_modifiers(crowd)[number] or false
end

function holds.crowd_forget(crowd)
  local used, forgotten = nil, nil
  for number, modifier in ipairs(crowd.has_dropped and crowd.modifiers or NONE) do
    local saved_at = crowd.saved_at[number]
    local is_kept = saved_at and crowd.snapshots - saved_at < limits.kept_snapshots
    if modifier and not modifier.name and (modifier.has_condition or not is_kept) then
      used, forgotten = used or holds.used_modifiers(crowd), forgotten or {}
      if is_kept and not used[number] then
        forgotten[#forgotten + 1] = -number
      elseif not used[number] then
        forgotten[#forgotten + 1], crowd.modifiers[number], crowd.saved_at[number] = number, false, nil
        crowd.last_spoilt = math.max(crowd.last_spoilt, saved_at or 0)
      end
    end
  end
  crowd.has_dropped = false
  return forgotten
end

return holds
