-- Response curves (csrc/core/curve/curve.h). Here a curve is a function, built from its code.
local elementary = require "whim.portable.base.elementary"
local order = require "whim.support.order"

local curve = {}

local exp, log, pow, sin_turns = elementary.exp, elementary.log, elementary.pow, elementary.sin_turns
local floor = math.floor

-- Each takes a kind's parameters, and gives y of an x that is in [0, 1]. The commonest also give that as a template for
-- generated code, in which @2 and @3 are the parameters, @4 is `exp` and @5 `log`; and whether y too stays in [0, 1].
local SHAPES = {}

function SHAPES.LINEAR(slope, offset)
  local is_inside = offset >= 0 and offset <= 1 and slope + offset >= 0 and slope + offset <= 1
  return function(x)
    return slope * x + offset
  end,
    "@2 * $1 + @3",
    is_inside and (offset > 0 or slope > 0)
end

local function square(x)
  return x * x
end

function SHAPES.POWER(exponent)
  if exponent == 2 then return square, "$1 * $1", true end
  if exponent == 0.5 or exponent == floor(exponent) then
    return function(x)
      return pow(x, exponent)
    end
  end
  return function(x)
    return exp(exponent * log(x))
  end, "@4(@2 * @5($1))"
end

function SHAPES.LOGISTIC(midpoint, steepness)
  return function(x)
    return 1.0 / (exp((midpoint - x) * steepness) + 1.0)
  end,
    "1.0 / (@4((@2 - $1) * @3) + 1.0)",
    true
end

function SHAPES.LOGIT(scale)
  return function(x)
    return 0.5 + log(x / (1 - x)) / scale
  end
end

function SHAPES.BELL(center, width)
  return function(x)
    return exp(-0.5 * square((x - center) / width))
  end
end

function SHAPES.SINE(periods, phase)
  return function(x)
    return 0.5 + 0.5 * sin_turns(periods * x + phase)
  end
end

function SHAPES.SMOOTHSTEP()
  return function(x)
    return x * x * (3 - 2 * x)
  end
end

function SHAPES.STEP(threshold)
  return function(x)
    return x >= threshold and 1.0 or 0.0
  end
end

function SHAPES.DECAY(half_life)
  return function(x)
    return exp(-0.6931471805599453 * (x / half_life))
  end
end

function SHAPES.IAUS(kind, m, k, x_shift, b)
  return function(x)
    local t = x - x_shift
    if kind == 0 then return m * t + b end
    if kind == 1 then return m * pow(t, k) + b end
    if kind == 2 then return m / (1 + exp(-10 * k * (t - 0.5))) + b end
    if kind == 3 then return m * log(t / (1 - t)) / 5 + 0.5 + b end
    if kind == 4 then return m * exp(-30 * k * square(t - 0.5)) + b end
    return 0.5 * m * sin_turns(t) + 0.5 + b
  end
end

-- A curve's code is all numbers, so each shape has one.
local NAMES = order.keys(SHAPES)
NAMES[#NAMES + 1] = "PIECEWISE"
curve.curve_shapes = {}
for code, name in ipairs(NAMES) do
  curve.curve_shapes[name] = code
end

--- Holds x to [0, 1]. NaN gives 0.
---@param x number
---@return number
local function clamp(x)
  return x > 0.0 and (x < 1.0 and x or 1.0) or 0.0
end
curve.clamp = clamp

local function piecewise(code, start)
  local xs, ys, easings, count = {}, {}, {}, code[start + 5]
  for i = 1, count do
    local at = start + 3 * (i + 1)
    xs[i], ys[i] = code[at] * 1.0, code[at + 1] * 1.0
    easings[i] = code[at + 2] ~= 0 and curve.curve(code, start + code[at + 2])
  end
  return function(x)
    if x ~= x then x = 0.0 end
    if x < xs[1] then return ys[1] end
    local first, last = 1, count
    while first < last do
      local middle = floor((first + last + 1) / 2)
      if x < xs[middle] then
        last = middle - 1
      else
        first = middle
      end
    end
    if first == count then return ys[first] end
    local along = (x - xs[first]) / (xs[first + 1] - xs[first])
    if easings[first] then along = easings[first](along) end
    return ys[first] + (ys[first + 1] - ys[first]) * along
  end
end

--- The curve without its two clamps, for callers that do those themselves.
---@param code number[]
---@param start integer how many numbers come before it
---@return fun(x: number): number shape
---@return boolean takes_any whether x is to be left unclamped
---@return string? template as `SHAPES` give it
---@return boolean? is_inside
function curve.unclamped(code, start)
  local function number(i)
    return (code[start + i] or 0) * 1.0
  end
  local kind, inverted, low, high = NAMES[number(1)], number(2) ~= 0, number(3), number(4)
  local shape, template, is_inside
  if kind == "PIECEWISE" then
    shape = piecewise(code, start)
  else
    shape, template, is_inside = SHAPES[kind](number(5), number(6), number(7), number(8), number(9))
  end
  if not inverted and low == 0 and high == 1 then return shape, kind == "PIECEWISE", template, is_inside end
  return function(x)
    local y = clamp(shape(x))
    if inverted then y = 1 - y end
    return low * (1 - y) + high * y
  end,
    kind == "PIECEWISE"
end

---@param code number[]
---@param start? integer
---@return fun(x: number): number
function curve.curve(code, start)
  local shape, takes_any = curve.unclamped(code, start or 0)
  return function(x)
    local y = shape(takes_any and x * 1.0 or x > 0.0 and (x < 1.0 and x or 1.0) or 0.0)
    return y > 0.0 and (y < 1.0 and y or 1.0) or 0.0
  end
end

function curve.curve_at(at, x)
  return at(x)
end

function curve.curve_map(at, array, out)
  local count = #array
  for i = 1, count do
    if type(rawget(array, i)) ~= "number" or array[i] ~= array[i] then return i end
  end
  for i = 1, count do
    rawset(out, i, at(array[i]))
  end
end

return curve
