-- What a priority may hold, how one is read, and which decisions it reaches.
local fields = require "whim.package.fields"
local limits = require "whim.support.limits"
local path = require "whim.support.path"
local source = require "whim.expression.source"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@alias whim.Strength "small"|"medium"|"large"|"extreme"|number

---@class whim.Rule
---@field place whim.Where
---@field multiplier number
---@field tag? string
---@field decision? string
---@field target? any
---@field when? whim.Source
---@field duration? number
---@field name? string
---@field owner? whim.Contents the package that declares it

local priority = {}

local SIZES = { "small", "medium", "large", "extreme" }
local MULTIPLIERS = {
  boost = { small = 1.1, medium = 1.25, large = 1.5, extreme = 2.0 },
  cut = { small = 0.9, medium = 0.75, large = 0.5, extreme = 0.25 },
}

local function read_strength(place, key, value, field)
  if type(value) == "string" and not tonumber(value) then
    return MULTIPLIERS[key][validate.word(place, key, value, field.words)]
  end
  return validate.number(path.under(place, key), key .. " is the multiplier itself, so it", value, field)
end

local function read_target(place, key, target)
  if target == false or target ~= target or type(target) == "function" then
    validate.refuse(place, key, "one of a decision's targets", target)
  end
  return target
end

--- How long something lasts: nil for ever.
---@param place whim.Where
---@param value any
---@return number?
function priority.duration(place, value)
  return value ~= nil and value ~= math.huge and validate.number(place, "duration", value, { min = 0 }) or nil
end

local function read_duration(place, _, value)
  return priority.duration(place, value)
end

-- stylua: ignore
priority.FIELDS = fields.new("a priority", {
  { "boost", "strength", "1.1, 1.25, 1.5 or 2, or the multiplier itself",
    words = SIZES, min = 1, read = read_strength },
  { "cut", "strength", "0.9, 0.75, 0.5 or 0.25, or the multiplier itself; 0 forbids",
    words = SIZES, min = 0, max = 1, read = read_strength },
  { "tag", "name", "matches the decisions with this tag" },
  { "decision", "name", "matches the decisions of this name" },
  { "target", "target", "matches the options with this target", read = read_target },
  { "when", "condition", "it applies while this is true" },
  { "duration", "time", "counts from the next think", min = 0, read = read_duration },
  { "name", "name", "for `explain`; one that is added replaces an added one of the same name" },
})

local function read(place, definition, reading)
  local rule = fields.read(priority.FIELDS, place, definition, reading, { place = place })
  if (definition.boost == nil) == (definition.cut == nil) then
    validate.fail(place, 'give either boost or cut, as in boost = "large"')
  end
  rule.multiplier = rule.boost or rule.cut
  return rule
end

--- Reads one that is added to a brain.
---@param place string
---@param definition whim.PriorityDefinition
---@param scope whim.Scope
---@return whim.Rule
function priority.read(place, definition, scope)
  local rule = read(place, definition, { scope = scope, attempt = fields.directly })
  -- It has no package and no position, so its luck goes by what it matches.
  if rule.when then source.identify(rule.when, "priority", rule.tag or "", rule.decision or "") end
  return rule
end

--- Reads a package's priorities.
---@type whim.FieldReader
function priority.read_list(place, key, list, _, reading, contents)
  local list_place, rules = path.under(place, key), {}
  for i, definition in ipairs(validate.named_list(place, key, list, limits.decisions)) do
    local rule = reading.attempt(read, path.step(list_place, ", priority " .. i, i), definition, reading)
    if rule then
      rule.owner, rules[#rules + 1] = contents, rule
      if rule.when then source.identify(rule.when, reading.package_name, key, i) end
    end
  end
  return rules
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

--- A text that is equal for priorities with the same tag, decision and `when`. All functions count as one.
---@param rule whim.Rule
---@return string
function priority.match(rule)
  local when = rule.when and (source.written(rule.when) or "()") or ""
  local tag, decision = rule.tag or "", rule.decision or ""
  return #tag .. " " .. #decision .. " " .. tag .. decision .. when
end

--- A text that is equal for priorities that do the same thing but for their size, their duration and their target.
---@param rule whim.Rule
---@return string
function priority.kind(rule)
  if rule.name or rule.owner then return tostring(rule) end
  return (rule.multiplier < 1 and "-" or "+") .. priority.match(rule)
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
