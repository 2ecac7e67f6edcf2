-- Reads a priority rule, and tells which decisions it reaches.
local source = require "whim.expression.source"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@alias whim.Strength "small"|"medium"|"large"|"extreme"|number

---@class whim.PriorityDefinition
---@field boost? whim.Strength 1.1, 1.25, 1.5 or 2, or the multiplier itself
---@field cut? whim.Strength 0.9, 0.75, 0.5 or 0.25, or the multiplier itself; 0 forbids
---@field tag? string matches the decisions with this tag
---@field decision? string matches the decisions of this name
---@field target? any matches the options with this target
---@field when? whim.InputSpec|boolean it applies while this is true
---@field duration? number counts from the next think
---@field name? string for `explain`; one that is added replaces an added one of the same name

---@class whim.Rule
---@field place string
---@field multiplier number
---@field tag? string
---@field decision? string
---@field target? any
---@field when? whim.Source
---@field duration? number
---@field name? string
---@field owner? whim.Contents the package that declares it

local priority = {}

priority.KEYS = { "boost", "cut", "tag", "decision", "target", "when", "duration", "name" }

local SIZES = { "small", "medium", "large", "extreme" }
local MULTIPLIERS = {
  boost = { small = 1.1, medium = 1.25, large = 1.5, extreme = 2.0 },
  cut = { small = 0.9, medium = 0.75, large = 0.5, extreme = 0.25 },
}
local BOUNDS = { boost = { min = 1 }, cut = { min = 0, max = 1 } }

local function read_multiplier(place, definition)
  if (definition.boost == nil) == (definition.cut == nil) then
    validate.fail(place, 'give either boost or cut, as in boost = "large"')
  end
  local key = definition.boost ~= nil and "boost" or "cut"
  local value = definition[key]
  if type(value) == "string" and not tonumber(value) then
    return MULTIPLIERS[key][validate.word(place, key, value, SIZES)]
  end
  return validate.number(place, key .. " is the multiplier itself, so it", value, BOUNDS[key])
end

local function optional_name(place, key, value)
  return value ~= nil and validate.name(place, key, value) or nil
end

--- How long something lasts: nil for ever.
---@param place string
---@param value any
---@return number?
function priority.duration(place, value)
  return value ~= nil and value ~= math.huge and validate.number(place, "duration", value, { min = 0 }) or nil
end

---@param place string
---@param definition whim.PriorityDefinition
---@param scope whim.Scope
---@return whim.Rule
function priority.read(place, definition, scope)
  validate.keys(place, definition, priority.KEYS, "a priority")
  local target = definition.target
  if target == false or target ~= target then
    validate.refuse(place, "target", "one of a decision's targets", target)
  end
  local rule = {
    place = place,
    multiplier = read_multiplier(place, definition),
    tag = optional_name(place, "tag", definition.tag),
    decision = optional_name(place, "decision", definition.decision),
    target = target,
    when = definition.when ~= nil and source.condition(place .. ", when", definition.when, scope) or nil,
    duration = priority.duration(place, definition.duration),
    name = optional_name(place, "name", definition.name),
  }
  -- One that is added to a brain has no package and no position, so it goes by what it matches.
  if rule.when then source.identify(rule.when, "priority", rule.tag or "", rule.decision or "") end
  return rule
end

--- Whether a rule can apply to some option of a decision.
---@param rule whim.Rule
---@param decision whim.Decision
---@return boolean
function priority.reaches(rule, decision)
  if rule.tag and not decision.tags[rule.tag] then return false end
  if rule.decision and rule.decision ~= decision.name then return false end
  return decision.targets ~= nil or not (rule.target ~= nil or rule.when and rule.when.needs_target)
end

--- Whether a rule is evaluated in each think. The others are folded into a brain's priorities.
---@param rule whim.Rule
---@return boolean
function priority.is_conditional(rule)
  return (rule.when or rule.owner and rule.owner.when) ~= nil
end

--- Its name, or failing that, what it matches.
---@param rule whim.Rule
---@return string
function priority.label(rule)
  local parts = {}
  for _, key in ipairs { "tag", "decision" } do
    if rule[key] then parts[#parts + 1] = key .. " " .. text.quote(rule[key]) end
  end
  if rule.target ~= nil then parts[#parts + 1] = "this target" end
  return rule.name or #parts > 0 and table.concat(parts, ", ") or "everything"
end

return priority
