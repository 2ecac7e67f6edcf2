-- Reads one consideration.
local advice = require "whim.package.advice"
local build_curve = require "whim.curve.build"
local source = require "whim.expression.source"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.ConsiderationDefinition
---@field name? string for `explain` and patches
---@field input whim.InputSpec gives a number or a boolean
---@field range? (number|whim.InputSpec)[] the inputs that stand for 0 and for 1
---@field curve? whim.CurveSpec "linear" unless given
---@field add? number adds this times y to the weight, and does not multiply
---@field rank? number raises the rank to this while y is at least 0.5, and does not multiply

---@class whim.Consideration
---@field place string
---@field name? string
---@field input whim.Source
---@field from? whim.Source nil where a piecewise curve takes the input as it is
---@field to? whim.Source
---@field has_range boolean whether one was written
---@field curve whim.Curve
---@field add? number
---@field rank? number

local consideration = {}

consideration.KEYS = { "name", "input", "range", "curve", "add", "rank" }

local LINEAR = build_curve("whim", "linear")

local function read_end(place, name, value, scope)
  if type(value) == "string" or type(value) == "function" then
    return source.read(("%s, %s"):format(place, name), value, scope)
  end
  return source.constant(place, validate.number(place, name, value), scope)
end

local function read_range(place, range, scope)
  if
    type(range) ~= "table"
    or range[1] == nil and range[2] == nil
    or #validate.list(place, "range", range) ~= 2
  then
    validate.fail(place, "range must have two ends, as in range = { 0, 100 }")
  end
  local from, to = read_end(place, "range[1]", range[1], scope), read_end(place, "range[2]", range[2], scope)
  if range[1] == range[2] then
    validate.fail(place, "the range is empty: both ends are %s (make them differ)", text.show(range[1]))
  end
  if type(range[1]) == "number" and type(range[2]) == "number" then
    validate.number(place, "the range's width", range[2] + 0.0 - range[1])
  end
  return from, to
end

local function optional_number(place, name, value)
  return value ~= nil and validate.number(place, name, value) or nil
end

---@param decision_place string
---@param index integer
---@param definition whim.ConsiderationDefinition
---@param scope whim.Scope
---@return whim.Consideration
function consideration.read(decision_place, index, definition, scope)
  local name = type(definition) == "table" and definition.name or nil
  local place = ("%s, consideration %d"):format(decision_place, index)
  if type(name) == "string" then place = place .. " " .. text.quote(name) end
  if type(definition) == "string" or type(definition) == "function" then
    validate.refuse(place, "a consideration", "a table, as in { input = ... }", definition)
  end
  validate.keys(place, definition, consideration.KEYS, "a consideration", 0, advice.consideration)
  local result = {
    place = place,
    name = definition.name ~= nil and validate.name(place, "name", definition.name) or nil,
    input = source.read(place .. ", input", definition.input, scope),
    has_range = definition.range ~= nil,
    curve = definition.curve == nil and LINEAR or build_curve(place, definition.curve),
    add = optional_number(place, "add", definition.add),
    rank = optional_number(place, "rank", definition.rank),
  }
  if result.add and result.rank then
    validate.fail(place, "give add or rank, not both (write two considerations)")
  end
  local domain = result.curve._domain
  if domain and result.has_range and (domain[1] < 0 or domain[2] > 1) then
    validate.fail(
      place,
      "range scales the input to 0..1, but the curve's points run from %s to %s (remove the range)",
      text.number(domain[1]),
      text.number(domain[2])
    )
  end
  if result.has_range or not domain then
    result.from, result.to = read_range(place, not result.has_range and { 0, 1 } or definition.range, scope)
  end
  return result
end

return consideration
