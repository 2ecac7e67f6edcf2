-- A yes or no, written as a boolean or as an input: a `when`, an `enabled`, a condition.
local Input = require "whim.expression.input"
local path = require "whim.support.path"
local validate = require "whim.support.validate"

---@alias whim.SwitchSpec boolean|whim.Formula
---@alias whim.Switch boolean|whim.Input

local switch = {}

local type = type

---@param place whim.Where
---@param name string
---@param spec any nil is true
---@param options? table for the input
---@return whim.Switch
function switch.parse(place, name, spec, options)
  if spec == nil or type(spec) == "boolean" then return spec ~= false end
  if type(spec) ~= "string" and type(spec) ~= "function" then
    validate.refuse(place, name, "true, false, an expression or a function", spec)
  end
  return Input.new(path.key(place, name), spec, options)
end

---@param parsed whim.Switch
---@param context table
---@return boolean
function switch.read(parsed, context)
  if type(parsed) == "boolean" then return parsed end
  return parsed:evaluate(context, false) and true or false
end

return switch
