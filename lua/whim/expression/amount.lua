-- A quantity that is never negative, written as a number or as an input: a weight, a time, a value.
local Input = require "whim.expression.input"
local path = require "whim.support.path"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@alias whim.Formula string|fun(agent: any, target: any, world: any, params: any): any
---@alias whim.AmountSpec number|whim.Formula
---@alias whim.Amount number|{ input: whim.Input, place: whim.Where, name: string }

local amount = {}

local NOT_NEGATIVE = { min = 0 }

local huge, type = math.huge, type

--- Whether `value` is an amount as it stands.
---@param value any
---@return boolean
function amount.is_number(value)
  return type(value) == "number" and value >= 0 and value < huge
end

---@param place whim.Where
---@param name string
---@param spec any
---@param options? table for the input
---@return whim.Amount
function amount.parse(place, name, spec, options)
  if type(spec) == "string" then
    if not spec:find "%S" then validate.fail(place, "%s is empty; write a number or an expression", name) end
    -- An editor hands over digits as text, and a bad number should not wait to be read.
    spec = spec:find "^%s*%-?[%d.]+%s*$" and tonumber(spec) or spec
  end
  if type(spec) == "number" then return validate.number(place, name, spec, NOT_NEGATIVE) + 0.0 end
  if type(spec) ~= "string" and type(spec) ~= "function" then
    validate.refuse(place, name, "a number, an expression or a function", spec)
  end
  return { input = Input.new(path.key(place, name), spec, options), place = place, name = name }
end

---@param parsed whim.Amount
---@param context table
---@return number
function amount.read(parsed, context)
  if type(parsed) == "number" then return parsed end
  local value = parsed.input:evaluate(context, true)
  if value < 0 or value == huge then
    validate.fail(
      parsed.place,
      "%s came out as %s; it must be finite and at least 0 (hold it there with max or clamp)",
      parsed.name,
      text.number(value)
    )
  end
  return value
end

return amount
