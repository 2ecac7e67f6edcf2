-- The priorities that a game adds to one agent.
--
-- An event may add one every frame, so a repeat must not pile up; and a passing one must not cost the
-- agent a lasting one. So one with no name takes the place of those of its kind that it outlasts.
local holdings = require "whim.agent.holdings"
local identity = require "whim.support.identity"
local ordered = require "whim.support.ordered"
local priority = require "whim.package.priority"
local source = require "whim.expression.source"
local validate = require "whim.support.validate"

local priorities = {}

local NONE = {}
local DIALECT = source.scope({ "now", "elapsed", "since", "random" }).dialect

-- Parsed conditions, since an event may add the same rule every frame.
local scope = { dialect = DIALECT, named = {}, trees = setmetatable({}, { __mode = "v" }) }

---@param place string
---@param definition whim.PriorityDefinition
---@return whim.Rule
function priorities.read(place, definition)
  return priority.read(place, definition, scope)
end

--- Two plain tables that look alike may be two targets, so each keeps its own priority.
---@param target any
---@return any
function priorities.target_key(target)
  if target == nil then return NONE end
  local id = type(target) ~= "string" and identity.id(target)
  return id and id == id and id or getmetatable(target) and identity.hash(target) or target
end

-- The added priorities with no name that may be of a rule's kind and on its target.
local function rivals_of(own, rule)
  local kind, key = priority.kind(rule), priorities.target_key(rule.target)
  own.matching[kind] = own.matching[kind] or {}
  own.matching[kind][key] = own.matching[kind][key] or {}
  return own.matching[kind][key]
end

local function find_rivals(own, rule)
  if not own.matching then
    own.matching = {}
    for added in ordered.each(own.added) do
      if not added.rule.name then table.insert(rivals_of(own, added.rule), added) end
    end
  end
  return rivals_of(own, rule)
end

local function time_left(added, now)
  local duration = added.duration or math.huge
  return added.since and added.since + duration - now or duration
end

-- A game may make a closure afresh for each repeat, so two functions may or may not be one condition.
local function has_other_function(added, rule)
  return rule.when and added.rule.when.fn ~= rule.when.fn
end

--- Whether a rule needs `check`.
---@param rule whim.Rule
---@return boolean
function priorities.may_clash(rule)
  return not (rule.name or rule.duration) and (rule.when and rule.when.fn) ~= nil
end

--- Raises if a rule may be a repeat of a lasting one, or may be another that would cost the agent that one.
---@param own whim.Holdings
---@param rule whim.Rule
function priorities.check(own, rule)
  for _, added in ipairs(find_rivals(own, rule)) do
    local is_doubtful = not added.duration and has_other_function(added, rule)
    if is_doubtful and identity.same(added.rule.target, rule.target) then
      validate.fail(
        rule.place,
        "one like it has another function as its when (give each a name, or both the same one)"
      )
    end
  end
end

-- The added priority that a rule with no name repeats or replaces, and whether that is to stay as it is.
local function find_earlier(own, rule, now)
  local found
  for _, added in ipairs(find_rivals(own, rule)) do
    if identity.same(added.rule.target, rule.target) then
      local outlasts = time_left(added, now) > (rule.duration or math.huge)
      local is_equal = added.rule.multiplier == rule.multiplier and not has_other_function(added, rule)
      if is_equal then return added, outlasts end
      found = found or not outlasts and added or nil
    end
  end
  return found, false
end

local function has_same_effect(old, new)
  return old.multiplier == new.multiplier
    and rawequal(old.target, new.target)
    and not (old.when or new.when)
    and old.tag == new.tag
    and old.decision == new.decision
end

local function put(agent, rule)
  local own = holdings.of(agent)
  local added, stays = own.added.by_key[rule.name], false ---@type table?, boolean
  if not rule.name then
    added, stays = find_earlier(own, rule, agent._now)
  end
  if added and stays then return added.key end
  if added then
    own.dirty = own.dirty or not has_same_effect(added.rule, rule)
    local is_waiting = added.duration and not added.since
    added.rule, added.duration, added.since = rule, rule.duration, nil
    if not is_waiting then holdings.await_think(added, own) end
    return added.key
  end
  local serial, matching, was_dirty = rule.name and own.serial or own.serial + 1, own.matching, own.dirty
  added = { rule = rule, key = rule.name or serial, duration = rule.duration }
  local rivals = not rule.name and find_rivals(own, rule) or {}
  -- If memory runs out on the way, what follows from `added` is worked out again.
  own.dirty, own.matching, own.appended = true, nil, own.appended or {}
  holdings.await_think(added, own)
  table.insert(rivals, added)
  table.insert(own.appended, rule)
  ordered.put(own.added, added.key, added)
  own.serial, own.dirty, own.matching = serial, was_dirty, matching
  return added.key
end

---@param agent whim.Agent
---@param rule whim.Rule
---@return string|integer key
function priorities.add(agent, rule)
  if priorities.may_clash(rule) then priorities.check(agent:_held(), rule) end
  local key = put(agent, rule)
  holdings.instruct(agent)
  return key
end

---@param agent whim.Agent
---@param key string|integer what `add` returned
---@return boolean removed
function priorities.remove(agent, key)
  local own = holdings.of(agent)
  local added = own.added.by_key[key]
  if not added then return false end
  local rivals = own.matching and not added.rule.name and rivals_of(own, added.rule)
  holdings.instruct(agent).dirty = true
  if rivals then holdings.remove_if(rivals, rawequal, added) end
  ordered.remove(own.added, added.key)
  return true
end

return priorities
