-- A member is a brain that stands for one unit of a crowd, so that the brain's own modules can run
-- its callbacks and keep its ledger. It is made when first needed. The unit stays the truth: each
-- use pulls the unit's state into the member, and pushes it back afterwards.
--
-- A member follows the crowd's common brain, and has no ledger, until something of its own sets it
-- apart: a package, a priority, an order, a retry, a rest, or a later start to a timed priority.
local activity = require "whim.brain.activity"
local core = require "whim.backend"
local decide = require "whim.brain.decide"
local guard = require "whim.brain.guard"
local ledger = require "whim.brain.ledger"
local merge = require "whim.support.merge"
local settle = require "whim.brain.settle"

---@class whim.Member: whim.Brain
---@field _crowd whim.Crowd
---@field _serial integer
---@field _seat integer
---@field _switches integer the unit's count, when last pulled
---@field _apart? boolean
---@field _instructed? boolean whether it has been given or refused a package or a priority
---@field _cohort? whim.Cohort|false
---@field _watched? boolean

local members = {}

local NEVER = -math.huge
local NONE = {}

local function by_serial(a, b)
  return a._serial < b._serial
end

-- Moves the members that pass `test` to the front, and counts them. No error can lose one.
local function partition(list, test)
  local kept = 0
  for i = 1, #list do
    if test(list[i]) then
      kept = kept + 1
      list[kept], list[i] = list[i], list[kept]
    end
  end
  return kept
end

local function is_enrolled(member)
  return member._crowd._members[member._serial] == member
end

--- A member that the crowd does not know of.
---@param crowd whim.Crowd
---@param serial integer
---@return whim.Member
function members.new(crowd, serial)
  local common, program = crowd._common, crowd._cohorts.list[1].program
  local member = merge(common) --[[@as whim.Member]]
  member._crowd, member._serial, member._switches, member._now = crowd, serial, -1, crowd._now
  member._row, member._rng = core.row_move(common._row, program.link.plan, 0), common._rng:_copy()
  member._entry, member._params, member._ledger = program.link.idle, program.params, false
  member._marks, member._apart, member._watched, member._cohort = nil, false, false, false
  return setmetatable(member, crowd._member_class)
end

---@param member whim.Member
---@param row integer
function members.enrol(member, row)
  local crowd = member._crowd
  member._seat, member.agent =
    select(3, core.crowd_unit(crowd._core, row)), core.crowd_agent(crowd._core, row)
  table.insert(crowd._roster, member)
  crowd._members[member._serial] = member
end

---@param crowd whim.Crowd
---@param row integer
---@return whim.Member
function members.at(crowd, row)
  local serial = core.crowd_unit(crowd._core, row)
  if not crowd._members[serial] then members.enrol(members.new(crowd, serial), row) end
  return crowd._members[serial]
end

--- Has the next think look at a member that is apart.
---@param member whim.Member
function members.watch(member)
  if member._watched then return end
  table.insert(member._crowd._watched, member)
  member._watched = true
end

--- Gives a follower a ledger of its own, which starts as the common one.
---@param member whim.Member
function members.set_apart(member)
  if member._apart then return end
  local own, common = ledger.of(member), ledger.copy(ledger.of(member._crowd._common))
  own.holdings, own.added, own.serial, own.made_with =
    common.holdings, common.added, common.serial, common.made_with
  for i = 1, member._serial > member._crowd._welcomed and #own.holdings or 0 do
    own.holdings[i].since = nil
  end
  member._apart = true
  ledger.touch(member)
end

--- Calls `work(member, a, b)`, which changes its packages or priorities for good.
---@param member whim.Member
---@param work function
---@return any
function members.instruct(member, work, a, b)
  members.set_apart(member)
  member._instructed = true
  return work(member, a, b)
end

local function follow(member)
  local program, old = member._crowd._cohorts.list[1].program, member._entry
  member._params = program.params
  if program.link == old.link then return end
  member._entry = old.decision and program.link.by_uid[old.decision.uid] or program.link.idle
  member._row = core.row_move(member._row, program.link.plan, 0)
end

local function pull(member, row)
  local crowd = member._crowd
  if not member._apart then follow(member) end
  local link = member._entry.link
  local index, target, key, switches, forced =
    core.crowd_pull(crowd._core, row, member._row, member._rng._core, crowd._cohorts:ids_of(link))
  local entry = link.entries[index] or link.idle
  member._now, member.world = crowd._now, crowd.world
  if forced or member._ledger then ledger.of(member).forced = forced end
  if switches == member._switches and entry == member._entry and (index > 0 or not member._activity) then
    member._target = target or false
  else
    member._switches = switches
    activity.switch(member, crowd._now, "interrupted", entry, target, key)
  end
end

local function is_burdened(own)
  return #own.bans > 0 or own.rests and next(own.rests) ~= nil
end

local function is_counting_down(holding, now)
  for _, rule in ipairs(holding.contents.rules) do
    if rule.duration and not ledger.has_run_out(holding.since, rule.duration, now) then return true end
  end
  return false
end

-- Whether a member that is apart has nothing left of its own. The core passes over a unit with an order,
-- so only its member can see that a reload has taken the decision away.
local function is_free(member)
  local own, common = ledger.of(member), ledger.of(member._crowd._common).holdings
  if member._instructed or own.forced or is_burdened(own) then return false end
  for i, holding in ipairs(own.holdings) do
    local is_in_step = common[i] and common[i].since == holding.since
    if not is_in_step and is_counting_down(holding, member._crowd._now) then return false end
  end
  return true
end

local function push(member)
  local crowd, own = member._crowd, member._ledger
  local row, switches = core.crowd_row(crowd._core, member._seat, member._serial)
  local forced = own and own.forced
  if own and is_burdened(own) then members.set_apart(member) end
  if not member._apart then
    member._ledger = own and (own.queue or own.problem) and own or false
  elseif own and (own.dirty or own.rewritten or own.unclocked or own.resting or not member._instructed) then
    members.watch(member)
  end
  -- An action may have yielded, and the crowd moved on without it.
  if not row or switches ~= member._switches then return end
  local ids, cohort = crowd._cohorts:ids_of(member._entry.link), member._cohort and member._cohort.index or 1
  core.crowd_push(
    crowd._core,
    row,
    member._row,
    member._rng._core,
    ids,
    member._target or nil,
    member._key or nil,
    forced,
    cohort
  )
end

local function pull_and_work(member, work, a, b, c)
  local row = core.crowd_row(member._crowd._core, member._seat, member._serial)
  if row then pull(member, row) end
  guard.catch_up(member)
  local first, second = work(member, a, b, c)
  guard.leave(member)
  return first, second
end

--- Calls `work(member, a, b, c)` on a member that is up to date, as pcall does.
---@param member whim.Member
---@param work function
---@return boolean ok
---@return any, any
function members.try(member, work, a, b, c)
  if guard.is_busy(member) then return pcall(work, member, a, b, c) end
  local crowd = member._crowd
  local outer = crowd._acting
  crowd._acting = member
  local ok, first, second = pcall(pull_and_work, member, work, a, b, c)
  crowd._acting = outer
  push(member)
  return ok, first, second
end

--- The same, but it raises.
---@param member whim.Member
---@param work function
---@return any, any
function members.use(member, work, a, b, c)
  local ok, first, second = members.try(member, work, a, b, c)
  if not ok then error(first, 0) end
  return first, second
end

--- A copy of a row's member, set apart and up to date, that runs no callbacks and changes nothing.
---@param crowd whim.Crowd
---@param row integer
---@return whim.Member
function members.view(crowd, row)
  local serial = core.crowd_unit(crowd._core, row)
  local real, view = crowd._members[serial], members.new(crowd, serial)
  view.agent = core.crowd_agent(crowd._core, row)
  if real and real._apart then
    view._ledger, view._apart, view._params = ledger.copy(real._ledger), true, real._params
    view._entry, view._row = real._entry.link.idle, core.row_move(real._row, real._entry.link.plan, 0)
  end
  pull(view, row)
  members.set_apart(view)
  return view
end

local function is_seated(member)
  return core.crowd_row(member._crowd._core, member._seat, member._serial) ~= nil
end

--- Forgets the members whose units have left. Those that are owed a stop wait for `dispatch`.
---@param crowd whim.Crowd
function members.sweep(crowd)
  local departures = select(4, core.crowd_state(crowd._core))
  if departures == crowd._departures then return end
  local roster = crowd._roster
  for i = #roster, partition(roster, is_seated) + 1, -1 do
    local member = roster[i]
    local cohort = member._cohort
    if is_enrolled(member) then
      if member._activity then table.insert(crowd._departed, member) end
      crowd._members[member._serial] = nil
    end
    roster[i], member._cohort = nil, false
    crowd._cohorts:release(cohort)
  end
  table.sort(crowd._departed, by_serial)
  crowd._departures = departures
end

--- A package's timed priorities count from each unit's first think, so later units need own clocks.
---@param crowd whim.Crowd
function members.welcome(crowd)
  local count, _, joined = core.crowd_state(crowd._core)
  if joined == crowd._welcomed then return end
  local timed = false
  for _, holding in ipairs(ledger.of(crowd._common).holdings) do
    timed = timed or holding.since ~= nil and ledger.is_timed(holding.contents)
  end
  for row = 1, timed and count or 0 do
    if core.crowd_unit(crowd._core, row) > crowd._welcomed then
      local member = members.at(crowd, row)
      members.set_apart(member)
      members.watch(member)
    end
  end
  crowd._welcomed = joined
end

local function bring_up_to_date(member, thinks)
  local cohorts, old = member._crowd._cohorts, member._cohort
  local own = ledger.of(member)
  decide.prepare(member)
  if is_free(member) then
    member._apart, member._cohort = false, false
    cohorts:release(old)
  elseif own.rewritten or not old then
    member._cohort, own.rewritten = cohorts:take(member), false
    cohorts:release(old)
  end
  if thinks and own.resting and not own.forced then ledger.count_think(own) end
end

local function needs_care(member, now)
  local own = member._ledger
  return own.dirty
    or own.rewritten
    or own.unclocked
    or own.resting
    or now >= own.due
    or member._entry.link.stale
    or is_free(member)
end

local function bears_watching(member)
  if not (member._apart and is_enrolled(member)) then return false end
  return member._ledger.due < math.huge or needs_care(member, member._crowd._now)
end

--- Settles the members that are apart, before a think of the rows from `first` to `last`.
---@param crowd whim.Crowd
---@param first integer
---@param last integer
---@return { [1]: any }? problem the first thing that a callback raised
function members.prepare(crowd, first, last)
  local watched, due, problem = crowd._watched, nil, nil
  for _, member in ipairs(watched) do
    if member._apart and is_enrolled(member) and needs_care(member, crowd._now) then
      due = due or {}
      due[#due + 1] = member
    end
  end
  if due then table.sort(due, by_serial) end
  for _, member in ipairs(due or NONE) do
    local row = core.crowd_row(crowd._core, member._seat, member._serial)
    local ok, raised = members.try(member, bring_up_to_date, row and row >= first and row <= last)
    if not ok and member._apart then ledger.touch(member) end
    problem = problem or not ok and { raised } or nil
  end
  for i = #watched, partition(watched, bears_watching) + 1, -1 do
    watched[i]._watched, watched[i] = false, nil
  end
  return problem
end

--- Moves the crowd's clock. If that is backwards, every stored time moves too, so that none passes.
---@param crowd whim.Crowd
---@param now number
function members.advance(crowd, now)
  local from = crowd._now
  for i = 1, now < from and #crowd._roster or 0 do
    local member = crowd._roster[i]
    member._now = from
    settle.advance(member, now)
    if member._apart then members.watch(member) end
  end
  if now < from and crowd._updated > NEVER then crowd._updated = crowd._updated - from + now end
  core.crowd_advance(crowd._core, now)
  settle.advance(crowd._common, now)
  crowd._now = now
end

return members
