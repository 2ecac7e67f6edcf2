-- What a consideration may hold, and how one is read.
local build_curve = require "whim.curve.build"
local fields = require "whim.package.fields"
local path = require "whim.support.path"
local source = require "whim.expression.source"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Consideration
---@field place whim.Path
---@field name? string
---@field input whim.Source
---@field from? whim.Source nil where a piecewise curve takes the input as it is
---@field to? whim.Source
---@field range? boolean whether one was written
---@field curve whim.Curve
---@field add? number
---@field rank? number
---@field turn? integer among its decision's factors, if it stands in for another that was multiplied then

local consideration = {}

local ENDS = { "range[1]", "range[2]" }
local ZERO, ONE = source.constant(0), source.constant(1)

local function read_end(place, range, index, scope)
  local name, value = ENDS[index], range[index]
  if value == 0 or value == 1 then return value == 0 and ZERO or ONE end
  if type(value) == "string" or type(value) == "function" then
    return source.read(path.step(place, ", " .. name, index), value, scope)
  end
  return source.constant(validate.number(place, name, value))
end

local function read_range(place, key, range, _, reading, built)
  place = path.under(place, key)
  if
    type(range) ~= "table"
    or range[1] == nil and range[2] == nil
    or #validate.list(place, key, range) ~= 2
  then
    validate.fail(place, "range must have two ends, as in range = { 0, 100 }")
  end
  built.from, built.to = read_end(place, range, 1, reading.scope), read_end(place, range, 2, reading.scope)
  if range[1] == range[2] then
    validate.fail(place, "the range is empty: both ends are %s (make them differ)", text.show(range[1]))
  end
  if type(range[1]) == "number" and type(range[2]) == "number" then
    validate.number(place, "the range's width", range[2] + 0.0 - range[1])
  end
  return true
end

local function read_curve(place, key, spec)
  return build_curve(path.under(place, key), spec)
end

-- stylua: ignore
consideration.FIELDS = fields.new("a consideration", {
  { "name", "name", "for `explain` and patches" },
  { "input", "input", "gives a number or a boolean", required = true },
  { "range", "range", "the inputs that stand for 0 and for 1", read = read_range },
  { "curve", "curve", 'turns that into y; "linear" unless given',
    default = build_curve("whim", "linear"), read = read_curve },
  { "add", "number", "adds this times y to the weight, and does not multiply" },
  { "rank", "number", "raises the rank to this while y is at least 0.5, and does not multiply" },
}, {
  ["min max"] = 'give both ends as "range"',
  weight = 'it belongs to the decision; to make this matter less, give its curve a "low"',
  when = "it belongs to the decision",
  ["invert low high slope offset exponent midpoint steepness center width threshold points"] =
    'it belongs in the table of the "curve", beside the curve\'s name',
})

local function check(built)
  local domain = built.curve._domain
  if built.add and built.rank then
    validate.fail(built.place, "give add or rank, not both (write two considerations)")
  end
  if domain and built.range and (domain[1] < 0 or domain[2] > 1) then
    validate.fail(
      built.place,
      "range scales the input to 0..1, but the curve's points run from %s to %s (remove the range)",
      text.number(domain[1]),
      text.number(domain[2])
    )
  end
end

-- The list knows how many its decision has inherited, which come first.
local function words(step)
  return ", consideration "
    .. (step.parent.inherited or 0) + step.key
    .. (step.name and " " .. text.quote(step.name) or "")
end

---@param list whim.Path
---@param index integer in that list
---@param definition whim.ConsiderationDefinition
---@param reading whim.PackageReading
---@return whim.Consideration
function consideration.read(list, index, definition, reading)
  local place = path.step(list, words, index, fields.name_of(definition))
  if type(definition) ~= "table" then
    validate.refuse(place, "a consideration", "a table, as in { input = ... }", definition)
  end
  local built = { place = place, input = nil, from = ZERO, to = ONE, range = nil }
  fields.read(consideration.FIELDS, place, definition, reading, built)
  if built.curve._domain and not built.range then
    built.from, built.to = nil, nil
  end
  if built.rank or built.curve._domain then reading.attempt(check, built) end
  return built
end

return consideration
