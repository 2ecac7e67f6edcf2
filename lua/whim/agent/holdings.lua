-- What an agent holds beside its row: grants, added priorities, retries, and the clocks of all of them.
-- An agent that has only the packages it began with has no holdings until it needs them.
local copy = require "whim.support.merge"
local limits = require "whim.support.limits"
local ordered = require "whim.support.ordered"

--- Something that may run out. `since` is nil until the next think starts its clock.
---@class whim.Timed
---@field duration? number
---@field since? number

---@class whim.Grant: whim.Timed
---@field source? any
---@field params? table
---@field wire? whim.Tripwire the one that last found the agent inside

--- A package, with its grants by source, the latest last.
---@class whim.Holding: whim.Ordered
---@field contents whim.Contents
---@field since? number starts the clock of the priorities that it declares

---@class whim.AddedRule: whim.Timed
---@field rule whim.Rule
---@field key string|integer
---@field has_copy? boolean whether its target is a copy that a restore made

--- Names a decision, which the agent need not hold just now.
---@class whim.DecisionNote: whim.Timed
---@field package string
---@field decision string
---@field key? any in a retry: the target's
---@field node? string in a tree's cooldown: which
---@field cooldown? number in an ending: the length that an input gave
---@field thinks? integer in a penalty: how long it sat out the last time
---@field left? integer and how many thinks it has still to sit out

---@class whim.Holdings
---@field packages whim.Holding[]
---@field made_with whim.Contents[] the packages that the agent began with
---@field added whim.Ordered of whim.AddedRule, by key
---@field matching? table<string, table<any, whim.AddedRule[]>> those with no name, by kind and target
---@field serial integer the last key given to one of those
---@field retries whim.DecisionNote[] options that failed
---@field cooldowns whim.DecisionNote[] of the T.cooldown and T.utility nodes in decisions' actions
---@field penalties table<string, whim.DecisionNote> by uid: decisions whose action raised
---@field ended table<string, whim.DecisionNote> by uid: when those that are no longer held last ended
---@field due number when something may next run out
---@field dirty boolean whether the loadout must be made again
---@field appended whim.Rule[]|false priorities that the loadout lacks, and that come after all it has
---@field waiting (whim.Timed|whim.Holding)[]|false clocks that the next think starts
---@field penalized boolean whether any decision has thinks left to sit out

local holdings = {}

local TOLERANCE = limits.time_tolerance
local NONE = {}

-- What stands for no source among a package's grants.
local NO_SOURCE = {}

---@param grant whim.Grant
---@return any
function holdings.source_key(grant)
  if grant.source == nil then return NO_SOURCE end
  return grant.source
end

--- Has the next think start a clock, if there is one and it has not started.
---@param timed whim.Timed|whim.Holding
---@param own whim.Holdings
function holdings.await_think(timed, own)
  if timed.since or not (timed.duration or timed.contents and timed.contents.is_timed) then return end
  own.waiting = own.waiting or {}
  own.waiting[#own.waiting + 1] = timed
end

---@param contents whim.Contents
---@param grant? whim.Grant
---@return whim.Holding
function holdings.holding(contents, grant)
  local holding = ordered.new() --[[@as whim.Holding]]
  holding.contents = contents
  if grant then ordered.put(holding, holdings.source_key(grant), grant) end
  return holding
end

---@param made_with whim.Contents[]
---@return whim.Holdings
function holdings.new(made_with)
  local own = {
    packages = {},
    made_with = made_with,
    added = ordered.new(),
    serial = 0,
    retries = {},
    cooldowns = {},
    penalties = {},
    ended = {},
    due = math.huge,
    -- Present from the start, so that setting one cannot run out of memory halfway through a change.
    dirty = false,
    appended = false,
    waiting = false,
    penalized = false,
  }
  for i, contents in ipairs(made_with) do
    own.packages[i] = holdings.holding(contents, {})
    holdings.await_think(own.packages[i], own)
  end
  return own
end

--- An agent's holdings, to be changed. Its next call then looks at them.
---@param agent whim.Agent
---@return whim.Holdings
function holdings.of(agent)
  agent._holdings = agent._holdings or agent:_first_holdings()
  agent:_disturb()
  return agent._holdings --[[@as whim.Holdings]]
end

--- The same, for a change that the game has asked for. The next `update` thinks, whatever its `interval`.
---@param agent whim.Agent
---@return whim.Holdings
function holdings.instruct(agent)
  local own = holdings.of(agent)
  agent._thought = -math.huge
  return own
end

---@param since? number
---@param duration? number
---@param now number
---@return boolean
function holdings.has_run_out(since, duration, now)
  return since ~= nil and duration ~= nil and now - since >= duration - TOLERANCE
end

local function is_over(timed, now)
  return holdings.has_run_out(timed.since, timed.duration, now)
end

local function note_end(own, since, duration, now)
  if not (since and duration) or holdings.has_run_out(since, duration, now) then return end
  -- A little early, so that rounding can never make it late.
  own.due = math.min(own.due, since + duration - 2 * TOLERANCE - math.abs(since + duration) * 1e-15)
end

--- Has `due` come no later than the end of a clock.
---@param timed whim.Timed|whim.Holding
---@param own whim.Holdings
---@param now number
function holdings.note_due(timed, own, now)
  note_end(own, timed.since, timed.duration, now)
  for _, rule in ipairs(timed.contents and timed.contents.rules or NONE) do
    note_end(own, timed.since, rule.duration, now)
  end
end

---@param own whim.Holdings
---@param now number
function holdings.start_clocks(own, now)
  for _, timed in ipairs(own.waiting or NONE) do
    timed.since = timed.since or now
    holdings.note_due(timed, own, now)
    -- One that is over as it starts has no end to come.
    if timed.contents or is_over(timed, now) then own.due = -math.huge end
  end
  own.waiting = false
end

-- Calls `visit(timed, a, b)` for everything with a clock.
local function each_clock(own, visit, a, b)
  for _, holding in ipairs(own.packages) do
    visit(holding, a, b)
    for grant in ordered.each(holding) do
      visit(grant, a, b)
    end
  end
  for added in ordered.each(own.added) do
    visit(added, a, b)
  end
  for _, notes in ipairs { own.retries, own.cooldowns, own.ended } do
    for _, note in pairs(notes) do
      visit(note, a, b)
    end
  end
end

local function shift_clock(timed, from, to)
  timed.since = timed.since and timed.since - from + to
end

--- Moves every stored time, so that `to` is what `from` was.
---@param own whim.Holdings
---@param from number
---@param to number
function holdings.shift(own, from, to)
  each_clock(own, shift_clock, from, to)
  own.due = -math.huge
end

--- Removes the entries of `list` for which `test(entry, a)` holds.
---@param list any[]
---@param test fun(entry: any, a: any): any
---@param a? any
function holdings.remove_if(list, test, a)
  local kept = 0
  -- Swapped, so that an error in `test` loses none.
  for i = 1, #list do
    if not test(list[i], a) then
      kept = kept + 1
      list[kept], list[i] = list[i], list[kept]
    end
  end
  for i = #list, kept + 1, -1 do
    list[i] = nil
  end
end

local function has_no_grant_left(holding, now)
  for grant in ordered.each(holding) do
    if is_over(grant, now) then ordered.remove(holding, holdings.source_key(grant)) end
  end
  return not holding.last
end

--- Drops what has run out, and works out when that next happens.
---@param own whim.Holdings
---@param now number
function holdings.expire(own, now)
  own.dirty, own.matching = true, nil
  holdings.remove_if(own.packages, has_no_grant_left, now)
  holdings.remove_if(own.retries, is_over, now)
  holdings.remove_if(own.cooldowns, is_over, now)
  for added in ordered.each(own.added) do
    if is_over(added, now) then ordered.remove(own.added, added.key) end
  end
  for uid, note in pairs(own.ended) do
    if is_over(note, now) then own.ended[uid] = nil end
  end
  local soonest = { due = math.huge } -- apart, in case memory runs out on the way
  each_clock(own, holdings.note_due, soonest, now)
  own.due = soonest.due
end

--- The priorities in force: those that packages declare, then those that were added.
---@param own whim.Holdings
---@param now number
---@return whim.Rule[]
function holdings.rules(own, now)
  local rules, held = {}, own.packages
  for i = 1, #held do
    local declared = held[i].contents.rules
    for k = 1, #declared do
      if not holdings.has_run_out(held[i].since, declared[k].duration, now) then
        rules[#rules + 1] = declared[k]
      end
    end
  end
  for added in ordered.each(own.added) do
    rules[#rules + 1] = added.rule
  end
  return rules
end

--- How long it matters when a decision ended: for its cooldown, or if some `since` reads it, for good (nil).
---@param own whim.Holdings
---@param decision whim.Decision
---@param cooldown? number its length, if that is an input and has been read
---@return number?
function holdings.ending_lasts(own, decision, cooldown)
  for _, rule in ipairs(holdings.rules(own, -math.huge)) do
    if rule.when and rule.when.uses.since then return nil end
  end
  if type(decision.cooldown) == "number" then
    cooldown = decision.cooldown --[[@as number]]
  end
  return not decision.owner.plan.reads_since[decision.index] and cooldown or nil
end

--- Has the loadout made again and every clock looked at, after the records have been written directly.
---@param own whim.Holdings
function holdings.review(own)
  own.dirty, own.due, own.waiting, own.appended, own.matching = true, -math.huge, false, false, nil
  each_clock(own, holdings.await_think, own)
end

local function copy_each(originals)
  local result = {}
  for key, original in pairs(originals) do
    result[key] = copy(original)
  end
  return result
end

--- Holdings that can change without these changing.
---@param own whim.Holdings
---@return whim.Holdings
function holdings.copy(own)
  local result = copy(own)
  result.packages, result.added = {}, ordered.new()
  for i, holding in ipairs(own.packages) do
    result.packages[i] = holdings.holding(holding.contents)
    result.packages[i].since = holding.since
    for grant in ordered.each(holding) do
      ordered.put(result.packages[i], holdings.source_key(grant), copy(grant))
    end
  end
  for added in ordered.each(own.added) do
    ordered.put(result.added, added.key, copy(added))
  end
  for _, notes in ipairs { "retries", "cooldowns", "penalties", "ended" } do
    result[notes] = copy_each(own[notes])
  end
  holdings.review(result)
  return result
end

return holdings
