-- The curve object. One made only of named curves has `_spec` and runs in the core; one with a
-- Lua function anywhere in it has `_function` instead.
local core = require "whim.backend"
local fields = require "whim.support.fields"
local validate = require "whim.support.validate"

---@class whim.Curve
---@field _spec? table what a user would write for it, with `kind` and every key
---@field _eased? table the same, of a piecewise curve that a function eases
---@field _code? number[] the layout of csrc/core/curve/curve.h
---@field _core? userdata
---@field _function? fun(x: number): number
---@field _domain? number[] the first and last x of a piecewise curve
---@field _nesting? integer of a piecewise curve
---@field _cost integer see whim.CurveKind
---@operator call(number): number
local Curve = { __name = "whim.curve" }
Curve.__index = Curve
fields.guard(Curve, "curve")

local curve_at = core.curve_at

function Curve:__call(x, extra)
  if type(x) ~= "number" or x ~= x then validate.refuse("curve", "x", "a number", x) end
  if extra ~= nil then validate.fail("curve", "it takes one x (for many, call curve:map with a list)") end
  if self._core then return curve_at(self._core, x) end
  return self._function(x)
end

local function map_function(evaluate, array, out)
  local results = {}
  for i = 1, #array do
    if type(array[i]) ~= "number" or array[i] ~= array[i] then return i end
    results[i] = evaluate(array[i])
  end
  for i, y in ipairs(results) do
    out[i] = y
  end
end

--- The curve at each number of `array`.
---@param array number[]
---@param out? number[] where to write; may be `array` itself
---@param extra? nil
---@return number[]
function Curve:map(array, out, extra)
  validate.self("curve:map", self, Curve, extra)
  if type(array) ~= "table" then validate.refuse("curve:map", "the array", "a list of numbers", array) end
  -- A walk of the keys costs more than the curve does, so it is spared if they run from 1 to the length.
  if next(array) ~= 1 or next(array, #array) ~= nil then validate.list("curve:map", "the array", array) end
  out = validate.optional("curve:map", "out", out, "table") or {}
  local bad = (self._core and core.curve_map or map_function)(self._core or self._function, array, out)
  if bad then validate.refuse("curve:map", "entry " .. bad, "a number", array[bad]) end
  for i = #out, #array + 1, -1 do
    out[i] = nil
  end
  return out
end

return Curve
