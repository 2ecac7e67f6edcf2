-- The brain object. `think` and `update` go straight to the core while `now` is between `_now` and
-- `_due`; anything that needs more care pulls `_due` back to minus infinity. They clear `_thought` as they go,
-- so that an update from inside an input goes to the core too, which refuses it.
local Claims = require "whim.agent.claims"
local Row = require "whim.agent.row"
local activity = require "whim.agent.activity"
local core = require "whim.backend"
local explain = require "whim.explain"
local grants = require "whim.agent.grants"
local guard = require "whim.agent.guard"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local orders = require "whim.agent.orders"
local packages = require "whim.package.class"
local priorities = require "whim.agent.priorities"
local reasons = require "whim.explain.reasons"
local refresh = require "whim.agent.refresh"
local saves = require "whim.brain.saves"
local status = require "whim.support.status"
local targets = require "whim.agent.targets"
local text = require "whim.support.text"
local think = require "whim.brain.think"
local validate = require "whim.support.validate"

---@class whim.Brain: whim.Agent
---@field interval number
---@field momentum number
---@field select whim.MethodSpec
---@field actions? table
---@field claims? whim.Claims
---@field on_error? fun(message: string)
local Brain = merge(Row, { __name = "whim.brain", interval = 0, momentum = 0, select = "best" })
Brain.__index = Brain

local NEVER, FOR_EVER, TOLERANCE = -math.huge, math.huge, limits.time_tolerance
local core_think, conclude, guard_call, react = core.think, think.conclude, guard.call, activity.react
local getmetatable, row_running, type = getmetatable, core.row_running, type

-- The last time that was a number. Most calls in a frame have the same, and `type` is a call of C.
local checked_now = 0

local function is_time(now)
  if type(now) ~= "number" then return false end
  checked_now = now
  return true
end

local function check(place, self, now, extra)
  validate.self(place, self, Brain, extra)
  validate.number(place, "now", now)
end

local function enter(place, self, now)
  check(place, self, now)
  if guard.is_busy(self) then guard.refuse_reentry(place) end
  self._due = NEVER
  guard.catch_up(self)
  self:_advance(now)
end

--- Chooses the best option, and calls `on_stop` and `on_start` if that is a change.
---@param now number the game's time
---@param extra? nil
---@return string? name nil if no option is left
---@return any target
---@return number? score
function Brain:think(now, extra)
  local name, target, score
  if getmetatable(self) ~= Brain or extra then validate.self("brain:think", self, Brain, extra) end
  local loadout = self._loadout
  if
    (now == checked_now or is_time(now))
    and now >= self._now
    and now < self._due
    and loadout.reloads == packages.reloads
  then
    local index, key, changed, faults
    self._thought = NEVER
    score, target, index, key, changed, faults =
      core_think(self._row, now, self.agent, self.world, loadout.params, self._key, loadout.marks, self)
    if index == nil then
      local decision = self._decision
      self._now = now
      self._thought = now
      self._target = target or false
      return decision and decision.name or nil, target, score
    end
    if not index then guard.refuse_reentry "brain:think" end
    self._now = now
    name, target = think.conclude(self, now, score, target, index, key, changed, faults)
  else
    enter("brain:think", self, now)
    name, target, score = think.run(self, now)
    if self._activity and self._activity.restored == "on_resume" then activity.start(self, now) end
  end
  if self._due == NEVER then guard.leave(self) end
  return name, target, score
end

-- The part of an update that chooses, for a brain that needs care or has yet to be updated. Gives `dt` too.
local function choose_with_care(self, now)
  enter("brain:update", self, now)
  local interval, dt, name, target = self._options.interval, now - self._updated, nil, nil
  self._updated = now
  if interval > 0 and now - self._thought < interval - TOLERANCE then
    refresh.apply(self)
    name, target = self._decision and self._decision.name, self._target or nil
  end
  if not name then
    name, target = think.run(self, now)
  end
  if dt < FOR_EVER then return name, target, dt end
  if self._options.stagger then self._thought = self._thought - interval * (self:_read().seed / 2 ^ 32) end
  return name, target, 0
end

-- The rest of an update.
local function act(self, now, name, target, dt)
  local pending = self._pending
  local outcome = name and not (pending and pending.problem) and activity.act(self, now, dt) or nil
  if self._due == NEVER then guard.leave(self) end
  return name, target, outcome
end

--- Thinks if `interval` has passed or nothing is current, then runs the action.
---@param now number the game's time
---@param extra? nil
---@return string? name nil if no option is left
---@return any target
---@return whim.Status? status
function Brain:update(now, extra)
  if getmetatable(self) ~= Brain or extra then validate.self("brain:update", self, Brain, extra) end
  local loadout, decision, last = self._loadout, self._decision, self._updated
  if
    not (
      (now == checked_now or is_time(now))
      and now >= self._now
      and now < self._due
      and last > NEVER
      and loadout.reloads == packages.reloads
    )
  then
    return act(self, now, choose_with_care(self, now))
  end
  local target = self._target or nil
  if decision and now - self._thought < self.interval - TOLERANCE then
    self._now = now
    self._updated = now
  else
    self._thought = NEVER
    local score, chosen, index, key, changed, faults =
      core_think(self._row, now, self.agent, self.world, loadout.params, self._key, loadout.marks, self)
    if index == false then guard.refuse_reentry "brain:update" end
    self._now = now
    self._updated = now
    if index then
      local _
      _, target = conclude(self, now, score, chosen, index, key, changed, faults)
      decision = self._decision
    else
      self._thought = now
      self._target = chosen or false
      target = chosen
    end
    if self._due == NEVER or not decision then
      return act(self, now, decision and decision.name or nil, target, now - last)
    end
  end
  -- All that `activity.act` would do, for a function or a tree that has been started.
  local current, work = self._activity, decision.work
  ---@type any
  local tree_run = not work
    and current
    and current.running
    and current.tree == decision.action
    and current.tree_run
  if not (current and (work or tree_run) and current.loadout == loadout) then
    return act(self, now, decision.name, target, now - last)
  end
  local run = current.run
  local ok, result
  run.now = now
  run.dt = now - last
  if work then
    ok, result = guard_call(self, work, self.agent, target, run)
  else
    ok, result = guard_call(self, tree_run._act, tree_run, self.agent, target, run, current)
  end
  if not (ok and result == "running") or self._due == NEVER or self._activity ~= current then
    result = react(self, current, decision, now, ok, result)
    if self._due == NEVER then guard.leave(self) end
  elseif not current.running then
    current.running = true
    row_running(self._row)
  end
  return decision.name, target, result
end

--- Says that the current decision has ended.
---@param now number
---@param ending? whim.Status|boolean "success" unless given
function Brain:finish(now, ending, ...)
  check("brain:finish", self, now, ...)
  self:_run(orders.finish, now, status.ending("brain:finish", ending))
  activity.cut_short(self)
end

--- Ends the current decision as "interrupted". Call it when the agent dies.
---@param now number
function Brain:stop(now, ...)
  check("brain:stop", self, now, ...)
  self:finish(now, "interrupted")
end

--- Has the next `update` think, whatever is left of its `interval`.
function Brain:wake(...)
  validate.self("brain:wake", self, Brain, ...)
  self._thought = NEVER
end

---@return string? name
---@return any target
function Brain:current()
  validate.self("brain:current", self, Brain)
  return self._decision and self._decision.name or nil, self._target or nil
end

--- Starts a decision whatever its score, rank and cooldown, and keeps it until it ends.
---@param now number
---@param name string
---@param target? any
function Brain:force(now, name, target, ...)
  local place = "brain:force"
  check(place, self, now, ...)
  self:_order(place, now, grants.find_decision(place, self, name), target, true)
end

---@param place string
---@param now number
---@param decision whim.Decision
---@param target any
---@param starts boolean whether its callbacks do at once
function Brain:_order(place, now, decision, target, starts)
  if decision.targets and (not target or target ~= target) then
    validate.fail(place, "%s needs a target (give one after its name)", text.quote(decision.name))
  end
  self:_run(starts and orders.force or orders.choose, now, decision, target)
  if self._pending and not orders.is_current(self, decision, target) then activity.cut_short(self) end
end

--- Grants a package. A second grant from the same source replaces the first.
---@param package whim.Package
---@param options? whim.GrantOptions
function Brain:add_package(package, options, ...)
  local place = "brain:add_package"
  validate.self(place, self, Brain, ...)
  self:_grant(place, packages.check(place, "the package", package), grants.read(place, options))
end

--- Takes back one source's grant of a package, or with no source, all of them.
---@param package string|whim.Package
---@param source? any
---@return boolean removed whether there was such a grant
function Brain:remove_package(package, source, ...)
  local place = "brain:remove_package"
  validate.self(place, self, Brain, ...)
  local name = text.kind(package) == "package" and package.name or package
  return self:_revoke(validate.name(place, "the package's name", name), source)
end

--- Adds a boost or a cut, in place of an added one with the same name or, without names, one that it repeats.
---@param rule whim.PriorityDefinition
---@return string|integer key for `remove_priority`
function Brain:add_priority(rule, ...)
  validate.self("brain:add_priority", self, Brain, ...)
  return self:_add_priority(priorities.read("brain:add_priority", rule))
end

---@param key string|integer what `add_priority` returned
---@return boolean removed false if it had run out or been removed
function Brain:remove_priority(key)
  validate.self("brain:remove_priority", self, Brain)
  if type(key) ~= "string" and type(key) ~= "number" then
    validate.refuse("brain:remove_priority", "the key", "what add_priority returned", key)
  end
  return self:_remove_priority(key)
end

--- Calls the handler for `event` in each package that is held and awake.
---@param event string
---@param data? any
function Brain:emit(event, data, ...)
  validate.self("brain:emit", self, Brain, ...)
  self:_run(orders.emit, validate.name("brain:emit", "the event", event), data)
end

--- What a think at `now` would choose, and why. It changes nothing, and faulty inputs do not raise.
---@param now number
---@param options? whim.ExplainOptions
---@return whim.Explanation
function Brain:explain(now, options, ...)
  check("brain:explain", self, now, ...)
  return explain.narrow("brain:explain", self:_explain("brain:explain", now), options)
end

--- A case for `whim.test` and `whim.tune`, yet to be marked: what the inputs give at `now`, as plain data.
---@param now number
---@return whim.Case
function Brain:capture(now, ...)
  check("brain:capture", self, now, ...)
  return require "whim.tools.cases.capture"(self, now)
end

-- A crowd's members have others in place of these, since its core keeps what they hold.
Brain._grant, Brain._find_grant, Brain._revoke = grants.add, grants.find, grants.remove
Brain._add_priority, Brain._remove_priority = priorities.add, priorities.remove

function Brain:_refresh()
  refresh.apply(self)
  return self._loadout
end

function Brain:_hold()
  if not self._holder then
    self._holder = Claims._new_holder(self._options, self)
    Claims._move(self._holder, self._options.claims)
  end
  return self._holder
end

---@param held? any what its `on` gave, if that is known from a save
function Brain:_follow_claim(held)
  Claims._release(self._ticket)
  if self._ticket then self._ticket = false end
  local decision, object = self._decision, self._target or nil
  if not (decision and decision.claim and self._options.claims) then return end
  if decision.claim.on then
    local owner = decision.owner
    object = held == nil and targets.evaluate(self, owner, owner.plan.held[decision], object) or held
  end
  self._ticket = Claims._take(self:_hold(), decision, object, self._key)
end

---@param place string
---@param now number
---@return whim.Explanation
function Brain:_explain(place, now)
  if self:_is_thinking() then guard.refuse_reentry(place) end
  return explain.agent(self, now)
end

--- Says in a sentence what keeps a decision, or one of its targets, from winning.
---@param now number
---@param name string
---@param target? any
---@return string
function Brain:why_not(now, name, target, ...)
  check("brain:why_not", self, now, ...)
  local found, names = grants.look_up("brain:why_not", self:_held(), name)
  if not found then return reasons.not_held(name, names) end
  return explain.why_not(self:_explain("brain:why_not", now), name, target)
end

--- Plain data that `restore` takes.
---@param options? { id?: fun(object: any): string|number? } `object.id` unless given
---@return table data whose `unsaved`, if there is one, says what could not be saved and so will start again
function Brain:save(options, ...)
  validate.self("brain:save", self, Brain, ...)
  return saves.save(self, options)
end

--- Goes on from where `save` was called. It runs no callbacks.
---@param data table
---@param options? { find?: (fun(id: any): any), packages?: whim.Package[] } beside those that it holds
---@return whim.Brain self
---@return string[] absent the names of the saved packages that it does not have in force
function Brain:restore(data, options, ...)
  validate.self("brain:restore", self, Brain, ...)
  if guard.is_busy(self) then guard.refuse_reentry "brain:restore" end
  return self, saves.restore(self, data, options)
end

return Brain
