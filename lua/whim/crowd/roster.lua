-- The members that a crowd has made, and the care of their notes.
local KINDS = require "whim.support.holds"
local Member = require "whim.crowd.member"
local claims = require "whim.crowd.claims"
local core = require "whim.backend"
local failures = require "whim.agent.failures"
local holdings = require "whim.agent.holdings"
local holds = require "whim.crowd.holds"

local roster = {}

local function by_serial(a, b)
  return a._serial < b._serial
end

---@param crowd whim.Crowd
---@param row integer
---@param restored? whim.Member one that has no row yet, for a row that has none
---@return whim.Member
function roster.at(crowd, row, restored)
  local serial, index = core.crowd_unit(crowd._core, row)
  local member = crowd._members[serial]
  if member then return member end
  member = restored or Member._new(crowd, row)
  member._index = index
  table.insert(crowd._roster, member)
  crowd._members[serial] = member
  return member
end

--- Calls `work(member, ...)` for a row, with a member that is kept only if it has come to be needed.
---@param crowd whim.Crowd
---@param row integer
---@param work function
function roster.visit(crowd, row, work, ...)
  local count, member = #crowd._roster, roster.at(crowd, row)
  work(member, ...)
  local is_idle = not (member._activity or member._holdings or member._pending)
  if is_idle and crowd._roster[count + 1] == member then
    table.remove(crowd._roster, count + 1)
    crowd._members[member._serial] = nil
  end
end

local function has_left(member)
  if member:_find() then return false end
  local crowd = member._crowd
  if crowd._members[member._serial] == member then
    if member._activity then table.insert(crowd._departed, member) end
    crowd._members[member._serial] = nil
  end
  -- A restore may give its place and its serial to a unit that has another member.
  member._index = false
  return true
end

--- Forgets the members whose units have left. Those that are owed a stop wait for `dispatch`.
---@param crowd whim.Crowd
function roster.sweep(crowd)
  local departures = select(4, core.crowd_state(crowd._core))
  if departures == crowd._departures then return end
  claims.sweep(crowd)
  holdings.remove_if(crowd._roster, has_left)
  table.sort(crowd._departed, by_serial)
  crowd._departures = departures
end

-- A restore leaves a note of each ending and retry whose decision was missing.
local function recall(crowd, row, notes)
  for uid, note in pairs(notes.ended) do
    local id = holds.id_of(crowd, note)
    if id then
      if note.cooldown then core.crowd_cooldown(crowd._core, row, id, note.cooldown) end
      core.crowd_recall(crowd._core, row, id, note.since)
      notes.ended[uid] = nil
    end
  end
  holdings.remove_if(notes.retries, function(note)
    local id = holds.id_of(crowd, note)
    return id and core.crowd_give(crowd._core, row, KINDS.RETRY, id, note.key, note.since, note.duration)
  end)
end

local function impose_penalties(crowd, row, notes)
  if crowd._groups.decisions[1] ~= nil then core.crowd_take_back(crowd._core, row, KINDS.PENALTY, 1) end
  for _, penalty in pairs(notes.penalties) do
    local id = penalty.left > 0 and holds.id_of(crowd, penalty)
    if id then core.crowd_give(crowd._core, row, KINDS.PENALTY, id) end
  end
end

local function bring_up_to_date(crowd, member, row, thinks)
  local notes = member._holdings --[[@as whim.Holdings]]
  if crowd._now >= notes.due then holdings.expire(notes, crowd._now) end
  if notes.dirty then
    recall(crowd, row, notes)
    impose_penalties(crowd, row, notes)
    notes.dirty = false
  end
  for uid, penalty in pairs(notes.penalties) do
    local package = crowd._modifiers.packages[penalty.package]
    if penalty.left == 0 and not (package and core.crowd_is_used(crowd._core, package.number, row)) then
      notes.penalties[uid] = nil
    end
  end
  if notes.penalized and thinks(row) and not member:_read().forced then failures.count_think(notes) end
  if not (notes.dirty or holds.has_notes(notes)) then member._holdings = false end
end

local function is_at_rest(member)
  member._is_noted = member._holdings and member._index and true
  return not member._is_noted
end

local function test_for(first, last, list)
  local listed
  return function(row)
    for i = 1, not listed and list and #list or 0 do
      listed = listed or {}
      listed[list[i]] = true
    end
    return row >= first and row <= last and (not listed or listed[row])
  end
end

--- Follows the members' notes, before a think of the rows from `first` to `last`.
---@param crowd whim.Crowd
---@param first integer
---@param last integer
---@param list? integer[] just these of them
function roster.prepare(crowd, first, last, list)
  local now, thinks = crowd._now, nil
  for _, member in ipairs(crowd._noted) do
    local notes = member._holdings
    local row = notes and (notes.dirty or now >= notes.due or next(notes.penalties)) and member:_find()
    if row then
      thinks = thinks or test_for(first, last, list)
      bring_up_to_date(crowd, member, row, thinks)
    end
  end
  holdings.remove_if(crowd._noted, is_at_rest)
end

return roster
