-- The brain object. `think` and `update` go straight to the core while `now` is between `_now` and
-- `_due`; anything that needs more care pulls `_due` back to minus infinity.
local activity = require "whim.brain.activity"
local core = require "whim.backend"
local decide = require "whim.brain.decide"
local explain = require "whim.brain.explain"
local grants = require "whim.brain.grants"
local guard = require "whim.brain.guard"
local limits = require "whim.support.limits"
local orders = require "whim.brain.orders"
local restore = require "whim.brain.restore"
local rules = require "whim.brain.rules"
local save = require "whim.brain.save"
local settle = require "whim.brain.settle"
local status = require "whim.support.status"
local validate = require "whim.support.validate"

--- Sixteen fields fill a Lua table, and one more would double its size. So absent things are false.
---@class whim.Brain
---@field agent any
---@field world any
---@field _options { interval: number, actions?: table, on_error?: function, method?: whim.Method }
---@field _rng whim.Rng
---@field _row userdata
---@field _params table[] one for each slot of the link
---@field _marks? table|false the priorities of single targets, as csrc/bind/score/host.h lays them out
---@field _ledger whim.Ledger|false
---@field _entry whim.Entry what is current
---@field _target any
---@field _key any
---@field _activity whim.Activity|false
---@field _busy thread|boolean
---@field _now number of the last call
---@field _thought number of the last think
---@field _updated number of the last update
---@field _due number
local Brain = { __name = "whim.brain" }
Brain.__index = Brain

local NEVER, TOLERANCE = -math.huge, limits.time_tolerance
local getmetatable, think, type = getmetatable, core.think, type

local function check(place, self, now)
  validate.self(place, self, Brain)
  validate.number(place, "now", now)
end

local function enter(place, self, now)
  check(place, self, now)
  if guard.is_busy(self) then decide.refuse_reentry(place) end
  self._due = NEVER
  guard.catch_up(self)
  settle.advance(self, now)
end

--- Chooses the best option, and calls `on_stop` and `on_start` if that is a change.
---@param now number the game's time
---@return string? name nil if no option is left
---@return any target
---@return number? score
function Brain:think(now)
  local name, target, score
  if getmetatable(self) ~= Brain then validate.self("brain:think", self, Brain) end
  if type(now) == "number" and now >= self._now and now < self._due and not self._entry.link.stale then
    local index, key, changed, faults
    score, target, index, key, changed, faults =
      think(self._row, now, self.agent, self.world, self._params, self._key, self._marks, self._rng)
    if index == nil then
      self._now, self._thought, self._target = now, now, target or false
      return self._entry.name, target, score
    end
    if not index then decide.refuse_reentry "brain:think" end
    self._now = now
    name = decide.conclude(self, now, score, target, index, key, changed, faults)
  else
    enter("brain:think", self, now)
    name, target, score = decide.think(self, now)
  end
  guard.leave(self)
  return name, target, score
end

--- Thinks if `interval` has passed or nothing is current, then runs the action.
---@param now number the game's time
---@return string? name nil if no option is left
---@return any target
---@return whim.Status? status
function Brain:update(now)
  if getmetatable(self) ~= Brain then validate.self("brain:update", self, Brain) end
  if type(now) == "number" and now >= self._now and now < self._due and not core.row_busy(self._row) then
    self._now = now
  else
    enter("brain:update", self, now)
  end
  local dt = self._updated > NEVER and now - self._updated or 0
  self._updated = now
  local interval, name, target, outcome = self._options.interval, nil, nil, nil
  if interval > 0 and now - self._thought < interval - TOLERANCE then
    settle.apply(self)
    name, target = self._entry.name, self._target or nil
  end
  if not name then
    name, target = decide.think(self, now)
  end
  local own = self._ledger
  if name and not (own and own.problem) then outcome = activity.act(self, now, dt) end
  guard.leave(self)
  return name, target, outcome
end

--- Says that the current decision has ended.
---@param now number
---@param ending? whim.Status|boolean "success" unless given
function Brain:finish(now, ending)
  check("brain:finish", self, now)
  guard.run(self, orders.finish, now, status.ending("brain:finish", ending))
end

---@return string? name
---@return any target
function Brain:current()
  validate.self("brain:current", self, Brain)
  return self._entry.name, self._target or nil
end

--- Starts a decision whatever its score, rank and cooldown, and keeps it until it ends.
---@param now number
---@param name string
---@param target? any
function Brain:force(now, name, target)
  check("brain:force", self, now)
  local decision = grants.find_order("brain:force", self, name, target)
  guard.run(self, orders.force, now, decision.uid, target)
end

--- Grants a package. A second grant from the same source replaces the first.
---@param package whim.Package
---@param options? whim.GrantOptions
function Brain:add_package(package, options)
  validate.self("brain:add_package", self, Brain)
  grants.add("brain:add_package", self, package, options)
end

--- Takes back one source's grant of a package, or with no source, all of them.
---@param package string|whim.Package
---@param source? any
---@return boolean removed whether there was such a grant
function Brain:remove_package(package, source)
  validate.self("brain:remove_package", self, Brain)
  return grants.remove(self, grants.name_of("brain:remove_package", package), source)
end

--- Adds a boost or a cut, in place of an added one with the same name or, without names, the same match.
---@param rule whim.PriorityDefinition
---@return string|integer key for `remove_priority`
function Brain:add_priority(rule)
  validate.self("brain:add_priority", self, Brain)
  return rules.add(self, rule)
end

---@param key string|integer what `add_priority` returned
---@return boolean removed false if it had run out or been removed
function Brain:remove_priority(key)
  validate.self("brain:remove_priority", self, Brain)
  return rules.remove(self, rules.check_key("brain:remove_priority", key))
end

--- Calls the handler for `event` in each package that is held and awake.
---@param event string
---@param data? any
function Brain:emit(event, data)
  validate.self("brain:emit", self, Brain)
  guard.run(self, orders.emit, validate.name("brain:emit", "the event", event), data)
end

--- What a think at `now` would choose, and why. It changes nothing, and faulty inputs do not raise.
---@param now number
---@return whim.Explanation
function Brain:explain(now)
  check("brain:explain", self, now)
  return explain.brain("brain:explain", self, now)
end

--- Says in a sentence what keeps a decision from winning.
---@param now number
---@param name string
---@return string
function Brain:why_not(now, name)
  check("brain:why_not", self, now)
  local found, names = grants.look_up("brain:why_not", self, name)
  if not found then return explain.not_held(name, names) end
  return explain.why_not(explain.brain("brain:why_not", self, now), name)
end

--- Plain data that `restore` takes.
---@param options? { id?: fun(object: any): string|number? } `object.id` unless given
---@return table
function Brain:save(options)
  validate.self("brain:save", self, Brain)
  return save(self, options)
end

--- Goes on from where `save` was called. It runs no callbacks; a running action starts again.
---@param data table
---@param options? { find?: (fun(id: any): any), packages?: whim.Package[] } beside those that it holds
---@return whim.Brain self
---@return string[] dropped the names of the saved packages that it no longer holds
function Brain:restore(data, options)
  validate.self("brain:restore", self, Brain)
  if guard.is_busy(self) then decide.refuse_reentry "brain:restore" end
  return self, restore(self, data, options)
end

return Brain
