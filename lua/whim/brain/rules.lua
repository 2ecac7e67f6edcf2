-- The priority rules that a game adds to one brain.
local ledger = require "whim.brain.ledger"
local priority = require "whim.package.priority"
local source = require "whim.expression.source"
local validate = require "whim.support.validate"

local rules = {}

local DIALECT = source.scope({ "now", "elapsed", "since", "random" }).dialect

-- Parsed conditions, since an event may add the same rule every frame.
local scope = { dialect = DIALECT, named = {}, trees = setmetatable({}, { __mode = "v" }) }

local function is_replaced(added, rule)
  local old = added.rule
  if rule.name or old.name then return rule.name == old.name end
  return old.tag == rule.tag and old.decision == rule.decision and rawequal(old.target, rule.target)
end

local function has_key(added, key)
  return added.key == key
end

---@param definition whim.PriorityDefinition
---@param place? string
---@return whim.Rule
function rules.read(definition, place)
  return priority.read(place or "brain:add_priority", definition, scope)
end

---@param brain whim.Brain
---@param rule whim.Rule
---@return string|integer key
function rules.enter(brain, rule)
  local own = ledger.of(brain)
  ---@type integer, string|integer?
  local position, key = #own.added + 1, rule.name
  for i, added in ipairs(own.added) do
    if is_replaced(added, rule) then
      position, key = i, added.key
    end
  end
  local serial = key and own.serial or own.serial + 1
  key = key or serial
  ledger.touch(brain)
  own.added[position] = { rule = rule, key = key, duration = rule.duration }
  own.serial = serial
  return key
end

---@param brain whim.Brain
---@param definition whim.PriorityDefinition
---@return string|integer key
function rules.add(brain, definition)
  return rules.enter(brain, rules.read(definition))
end

--- The key of the added rule that `rule` would replace.
---@param brain whim.Brain
---@param rule whim.Rule
---@return string|integer|nil
function rules.key_of(brain, rule)
  for _, added in ipairs(brain._ledger and brain._ledger.added or {}) do
    if is_replaced(added, rule) then return added.key end
  end
end

---@param place string
---@param key any
---@return string|integer
function rules.check_key(place, key)
  if type(key) ~= "string" and type(key) ~= "number" then
    validate.refuse(place, "the key", "what add_priority returned", key)
  end
  return key
end

---@param brain whim.Brain
---@param key any
---@return boolean removed
function rules.remove(brain, key)
  local removed = brain._ledger and ledger.remove_if(brain._ledger.added, has_key, key)
  if removed then ledger.touch(brain) end
  return removed
end

return rules
