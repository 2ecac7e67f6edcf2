-- What a brain has been given and forbidden: grants, added rules, and options that must sit out.
-- A brain that only holds the packages it was made with has no ledger until it needs one.
local copy = require "whim.support.merge"
local limits = require "whim.support.limits"

--- Something that may run out. `since` is nil until the next think starts its clock.
---@class whim.Timed
---@field duration? number
---@field since? number

---@class whim.Grant: whim.Timed
---@field source? any
---@field params? table

---@class whim.Holding
---@field contents whim.Contents
---@field grants whim.Grant[] the latest last
---@field since? number starts the clock of the rules that it declares

---@class whim.AddedRule: whim.Timed
---@field rule whim.Rule
---@field key string|integer

--- An option that failed, and waits for its `retry`.
---@class whim.Ban: whim.Timed
---@field uid string
---@field key? any the target's

--- A decision whose action raised.
---@class whim.Rest
---@field thinks integer how long it sat out the last time
---@field left integer

---@class whim.Ledger
---@field holdings whim.Holding[]
---@field made_with whim.Contents[] the packages that the brain began with
---@field added whim.AddedRule[]
---@field bans whim.Ban[]
---@field rests? table<string, whim.Rest> by uid
---@field ended? table<string, number> by uid, for decisions that it no longer holds
---@field serial integer the last key given to a rule with no name
---@field due number when something may next run out
---@field dirty boolean|"writing" whether the row is behind the ledger
---@field rewritten boolean whether the row has changed since a crowd last copied it
---@field unclocked boolean whether a clock waits for the next think
---@field resting boolean
---@field forced boolean
---@field queue? table[] calls that wait for a callback to end
---@field problem? { [1]: any } what to raise when the call ends
---@field watcher? whim.Watcher

local ledger = {}

local TOLERANCE = limits.time_tolerance
local NONE = {}

---@param packages whim.Contents[]
---@return whim.Ledger
function ledger.new(packages)
  local holdings = {}
  for i, contents in ipairs(packages) do
    holdings[i] = { contents = contents, grants = { {} } }
  end
  return {
    holdings = holdings,
    made_with = packages,
    added = {},
    bans = {},
    serial = 0,
    due = math.huge,
    -- Present from the start, so that setting one cannot run out of memory halfway through a change.
    dirty = false,
    rewritten = false,
    unclocked = false,
    resting = false,
    forced = false,
  }
end

--- A brain's ledger, which is made if need be.
---@param brain whim.Brain
---@return whim.Ledger
function ledger.of(brain)
  if not brain._ledger then
    brain._ledger = ledger.new(brain._entry.link.packages)
    brain._ledger.unclocked, brain._due = true, -math.huge
  end
  return brain._ledger --[[@as whim.Ledger]]
end

--- Notes a change, which the brain's next call will write into its row.
---@param brain whim.Brain
function ledger.touch(brain)
  local own = ledger.of(brain)
  own.dirty, own.unclocked, brain._due = true, true, -math.huge
end

---@param since? number
---@param duration? number
---@param now number
---@return boolean
function ledger.has_run_out(since, duration, now)
  return since ~= nil and duration ~= nil and now - since >= duration - TOLERANCE
end

-- Calls `visit(timed, a, b)` for everything with a clock.
local function each_clock(own, visit, a, b)
  for _, holding in ipairs(own.holdings) do
    visit(holding, a, b)
    for _, grant in ipairs(holding.grants) do
      visit(grant, a, b)
    end
  end
  for _, added in ipairs(own.added) do
    visit(added, a, b)
  end
  for _, ban in ipairs(own.bans) do
    visit(ban, a, b)
  end
end

--- Whether a package declares a priority with a duration.
---@param contents whim.Contents
---@return boolean
function ledger.is_timed(contents)
  for _, rule in ipairs(contents.rules) do
    if rule.duration then return true end
  end
  return false
end

local function start_clock(timed, now, own)
  if timed.since then return end
  timed.since = now
  own.dirty = own.dirty or timed.duration ~= nil or timed.contents ~= nil and ledger.is_timed(timed.contents)
end

---@param own whim.Ledger
---@param now number
function ledger.start_clocks(own, now)
  each_clock(own, start_clock, now, own)
  own.unclocked = false
end

local function shift_clock(timed, from, to)
  timed.since = timed.since and timed.since - from + to
end

--- Moves every stored time, so that `to` is what `from` was.
---@param own whim.Ledger
---@param from number
---@param to number
function ledger.shift(own, from, to)
  each_clock(own, shift_clock, from, to)
  for uid, time in pairs(own.ended or NONE) do
    own.ended[uid] = time - from + to
  end
  own.dirty = true
end

--- Removes the entries of `list` for which `test(entry, a)` holds. Returns whether there were any.
---@param list any[]
---@param test fun(entry: any, a: any): any
---@param a? any
---@return boolean
function ledger.remove_if(list, test, a)
  local count = #list
  for i = count, 1, -1 do
    if test(list[i], a) then table.remove(list, i) end
  end
  return #list < count
end

local function is_over(timed, now)
  return ledger.has_run_out(timed.since, timed.duration, now)
end

local function has_no_grant_left(holding, now)
  ledger.remove_if(holding.grants, is_over, now)
  return #holding.grants == 0
end

local function note_due(timed, own, now)
  if timed.since and timed.duration and not is_over(timed, now) then
    local time = timed.since + timed.duration
    -- A little early, so that rounding can never make it late.
    own.due = math.min(own.due, time - 2 * TOLERANCE - math.abs(time) * 1e-15)
  end
  for _, rule in ipairs(timed.contents and timed.contents.rules or NONE) do
    if rule.duration then note_due({ since = timed.since, duration = rule.duration }, own, now) end
  end
end

--- Drops what has run out, and works out when that next happens.
---@param own whim.Ledger
---@param now number
function ledger.expire(own, now)
  ledger.remove_if(own.holdings, has_no_grant_left, now)
  ledger.remove_if(own.added, is_over, now)
  ledger.remove_if(own.bans, is_over, now)
  own.due = math.huge
  each_clock(own, note_due, own, now)
end

--- The rules in force: those that packages declare, then those that were added.
---@param own whim.Ledger
---@param now number
---@return whim.Rule[]
function ledger.rules(own, now)
  local rules = {}
  for _, holding in ipairs(own.holdings) do
    for _, rule in ipairs(holding.contents.rules) do
      if not ledger.has_run_out(holding.since, rule.duration, now) then rules[#rules + 1] = rule end
    end
  end
  for _, added in ipairs(own.added) do
    rules[#rules + 1] = added.rule
  end
  return rules
end

--- Counts a think against each decision that is sitting out.
---@param own whim.Ledger
function ledger.count_think(own)
  own.resting = false
  for _, rest in pairs(own.rests) do
    own.dirty = own.dirty or rest.left == 1
    rest.left = math.max(rest.left - 1, 0)
    own.resting = own.resting or rest.left > 0
  end
end

local function copy_each(originals)
  local result = {}
  for key, original in pairs(originals) do
    result[key] = copy(original)
  end
  return result
end

--- A ledger that can change without this one changing. It has no calls waiting.
---@param own whim.Ledger
---@return whim.Ledger
function ledger.copy(own)
  local result = copy(own)
  result.holdings, result.added, result.bans =
    copy_each(own.holdings), copy_each(own.added), copy_each(own.bans)
  for _, holding in ipairs(result.holdings) do
    holding.grants = copy_each(holding.grants)
  end
  result.rests, result.ended = own.rests and copy_each(own.rests), own.ended and copy(own.ended)
  result.queue, result.problem, result.watcher = nil, nil, nil
  return result
end

return ledger
