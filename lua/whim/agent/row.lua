-- An agent is a brain, or a unit of a crowd. The other modules here serve both, and reach an agent's
-- row (csrc/core/score/row.h) only through these methods. A brain's row is its own; a crowd's members
-- have the same methods over their units.
local core = require "whim.backend"
local failures = require "whim.agent.failures"
local guard = require "whim.agent.guard"
local holdings = require "whim.agent.holdings"
local loadouts = require "whim.plan.loadout"
local times = require "whim.agent.times"

--- Sixteen fields fill a Lua table, and one more would double its size. So absent things are false,
--- and those that few agents have come from the class until they are set.
---@class whim.Agent
---@field agent any
---@field world any
---@field _options whim.AgentOptions
---@field _rng whim.Rng
---@field _row userdata
---@field _loadout whim.Loadout
---@field _holdings whim.Holdings|false
---@field _decision whim.Decision|false what is current
---@field _target any
---@field _key any its id, or the target itself
---@field _activity whim.Activity|false
---@field _busy thread|boolean
---@field _now number of the last call
---@field _thought number of the last think
---@field _updated number of the last update
---@field _due number the time until which a think can go straight to the core
---@field _pending whim.Pending|false
---@field _watcher whim.Watcher|false
---@field _holder whim.Holder|false
---@field _ticket whim.Ticket|false for its decision's claim
---@field _crowd? whim.Crowd
---@field _refresh fun(self: whim.Agent): whim.Loadout drops what has run out, and gives what is left
local Row = { _pending = false, _watcher = false, _holder = false, _ticket = false }
Row.__index = Row

local NONE = {}

--- All that a row remembers.
---@class whim.RowState
---@field decision? whim.Decision
---@field current integer its number
---@field target? any
---@field key? any
---@field started number
---@field rank number the current option's when it started
---@field share number of the best score, then
---@field running boolean
---@field forced boolean
---@field seed integer
---@field finishes integer
---@field ended table<whim.Decision, number> when each last ended
---@field commit? number the length of the commitment, if an input gave it
---@field cooldowns? table<whim.Decision, number> the lengths that inputs gave
---@field score? number a crowd keeps it
---@field held? any in a restore: what its claim's `on` gave

--- A row that remembers nothing.
---@param loadout whim.Loadout
---@param options whim.AgentOptions
---@param seed integer
---@return userdata
function Row._new(loadout, options, seed)
  local how, tolerant = options.select, options.on_error ~= nil
  return core.row(
    loadout.core,
    seed,
    options.momentum,
    tolerant,
    how.kind,
    how.ties_first,
    how.cutoff,
    how.top
  )
end

--- Turns the numbers in what the core has read into decisions.
---@param state table
---@param find fun(within: any, number: integer): whim.Decision?
---@param within any
---@return whim.RowState
function Row._name(state, find, within)
  local ended = {}
  for number, time in pairs(state.ended) do
    ended[find(within, number)] = time
  end
  state.decision, state.ended = find(within, state.current), ended
  if not state.lengths then return state end
  state.commit, state.lengths[state.current], state.cooldowns = state.lengths[state.current], nil, {}
  for number, length in pairs(state.lengths) do
    state.cooldowns[find(within, number)] = length
  end
  return state
end

--- The reverse, for the core to write. What has no number is left out.
---@param state whim.RowState
---@param number_of fun(decision: whim.Decision): integer?
---@return table
function Row._number(state, number_of)
  local ended = {}
  for decision, time in pairs(state.ended) do
    local number = number_of(decision)
    if number then ended[number] = time end
  end
  local current, lengths =
    state.decision and number_of(state.decision) or 0, (state.commit or state.cooldowns) and {}
  for decision, length in pairs(state.cooldowns or NONE) do
    local number = number_of(decision)
    if number then lengths[number] = length end
  end
  if lengths and current > 0 then lengths[current] = state.commit end
  return {
    current = current,
    ended = ended,
    lengths = lengths,
    started = state.started,
    rank = state.rank,
    share = state.share,
    running = state.running,
    forced = state.forced,
    seed = state.seed,
    finishes = state.finishes,
  }
end

---@return whim.RowState
function Row:_read()
  local state = Row._name(core.row_read(self._row), loadouts.decision, self._loadout)
  state.target, state.key = self._target or nil, self._key or nil
  return state
end

--- Gives it a row for a loadout. Decisions go by their names.
---@param loadout whim.Loadout
---@param state whim.RowState
function Row:_write(loadout, state)
  local row = Row._new(loadout, self._options, 0)
  local numbered = Row._number(state, function(decision)
    return (select(2, loadouts.find(loadout, decision.owner.name, decision.name)))
  end)
  core.row_write(row, numbered)
  self._row, self._loadout, self._decision =
    row, loadout, loadouts.decision(loadout, numbered.current) or false
end

-- Keeps the time that a decision ended while it is not held, for as long as that can matter.
local function remember(own, decision, time, cooldown, now)
  local duration = holdings.ending_lasts(own, decision, cooldown)
  if holdings.has_run_out(time, duration, now) then return end
  local note = { package = decision.owner.name, decision = decision.name, since = time, duration = duration }
  note.cooldown = cooldown
  own.ended[decision.uid] = note
  holdings.note_due(note, own, now)
end

local function has_same_packages(old, new)
  for part = 1, old.size == new.size and new.size or 0 do
    if old.plans[part] ~= new.plans[part] then return false end
  end
  return old.size == new.size
end

local function change_packages(self, own, loadout, cooldown)
  local old, state, recalled = self._loadout, self:_read(), {}
  state.cooldowns = state.cooldowns or {}
  if state.decision and not loadouts.find(loadout, state.decision.owner.name, state.decision.name) then
    state.ended[state.decision], state.started, state.running, state.forced =
      self._now, self._now, false, false
    state.cooldowns[state.decision] = cooldown
  end
  for decision, time in pairs(state.ended) do
    if not loadouts.find(loadout, decision.owner.name, decision.name) then
      remember(own, decision, time, state.cooldowns[decision], self._now)
    end
  end
  for part = 1, next(own.ended) and loadout.size or 0 do
    local plan = loadout.plans[part]
    for _, decision in
      ipairs(old.plans[old.part_of[plan.contents.name]] ~= plan and plan.contents.decisions or {})
    do
      local note = own.ended[decision.uid]
      if note then
        state.ended[decision], state.cooldowns[decision], recalled[decision.uid] =
          note.since, note.cooldown, true
      end
    end
  end
  self:_write(loadout, state)
  for uid in pairs(recalled) do
    own.ended[uid] = nil
  end
end

--- Has it think with another loadout. `_decision` is then false if that lacks the current one.
---@param loadout whim.Loadout
---@param cooldown? number the length of that one's, if it is an input
function Row:_equip(loadout, cooldown)
  local own = self._holdings --[[@as whim.Holdings]]
  if has_same_packages(self._loadout, loadout) then
    core.row_equip(self._row, loadout.core)
    self._loadout = loadout
  else
    change_packages(self, own, loadout, cooldown)
  end
  -- Only an agent that has been given a priority is likely to be given another.
  if not (own.added.last or self._crowd) then loadout.draft = false end
end

--- Finishes the current option.
---@param now number
---@param cooldown? number its length, if that is an input
function Row:_stop(now, cooldown)
  core.row_finish(self._row, now, cooldown)
end

--- A `cooldown` or a `retry` that is an input. Nil leaves a cooldown for the next think to read.
Row._read_time = times.read

--- Holds a decision until it ends. Unless `restart`, it is current already.
---@param decision whim.Decision
---@param now number
---@param restart boolean
---@param cooldown? number as for `_stop`
---@param _target any a crowd keeps these two in its units
---@param _key any
function Row:_force(decision, now, restart, cooldown, _target, _key) -- luacheck: ignore 212
  core.row_force(
    self._row,
    select(2, loadouts.find(self._loadout, decision.owner.name, decision.name)),
    now,
    restart,
    cooldown
  )
end

--- Notes that the current option's action has said "running".
function Row:_note_running()
  core.row_running(self._row)
end

--- Whether an input of its think is running.
---@return boolean
function Row:_is_thinking()
  return core.row_busy(self._row)
end

--- Moves its clock. If that is backwards, every stored time moves too, so that none passes.
---@param now number
function Row:_advance(now)
  local from = self._now
  if now < from then
    core.row_shift(self._row, from, now)
    if self._holdings then holdings.shift(self._holdings, from, now) end
    self._thought, self._updated = self._thought - from + now, self._updated - from + now
  end
  self._now = now
end

--- What it holds while it has no holdings of its own.
---@return whim.Holdings
function Row:_first_holdings()
  return holdings.new(loadouts.packages(self._loadout))
end

--- What it holds now, to look in and not to change.
---@return whim.Holdings
function Row:_held()
  return self._holdings or self:_first_holdings()
end

--- Brings its claim into line with its current option. A copy, as `explain` makes, leaves the claims alone.
function Row:_follow_claim() end -- luacheck: ignore 212

--- The holder of its claims, if it has `claims`.
---@return whim.Holder
function Row:_hold()
  return self._holder --[[@as whim.Holder]]
end

Row._add_retry = failures.add_retry

--- Does `work(agent, a, b, c)`, which may run callbacks.
Row._run = guard.run

--- Keeps its next think from going straight to the core.
function Row:_disturb()
  self._due = -math.huge
end

return Row
