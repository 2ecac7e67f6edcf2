-- The parts of floating-point numbers, found without `frexp` or `string.pack`, which not every Lua has.

local floats = {}

local floor, huge, log = math.floor, math.huge, math.log

local ONE = 1075
-- No normal power is made from a subnormal one, since a host may flush those to 0.
local powers = {}
for i = 1, ONE + 1024 do
  powers[i] = i <= ONE - 1022 and 2.2250738585072014e-308 or powers[i - 1] * 2
end
for i = ONE - 1023, 1, -1 do
  powers[i] = powers[i + 1] / 2
end

--- `POWERS[ONE + n]` is 2^n.
floats.POWERS, floats.ONE = powers, ONE
floats.DOUBLE_MIN, floats.DOUBLE_MAX = 2.2250738585072014e-308, 1.7976931348623157e308

local SINGLE_MIN, SINGLE_MAX = powers[ONE - 126], powers[ONE + 128] - powers[ONE + 104]
local SINGLE_OVERFLOW = SINGLE_MAX + powers[ONE + 103]
local SUBNORMAL_ROUNDER = 1.5 * powers[ONE + 52 - 149]
floats.SINGLE_MIN, floats.SINGLE_MAX = SINGLE_MIN, SINGLE_MAX

--- With `c = x * SPLITTER`, `c - (c - x)` is x rounded to 24 bits, ties to even (Veltkamp).
local SPLITTER = 536870913.0
floats.SPLITTER = SPLITTER

--- Rounds to a 32-bit float.
---@param x number
---@return number
function floats.single(x)
  if x >= SINGLE_MIN then
    if x >= SINGLE_OVERFLOW then return huge end
  elseif x <= -SINGLE_MIN then
    if x <= -SINGLE_OVERFLOW then return -huge end
  else
    local rounded = x + SUBNORMAL_ROUNDER - SUBNORMAL_ROUNDER
    return rounded == 0 and x * 0.0 or rounded
  end
  local c = x * SPLITTER
  return c - (c - x)
end

--- As C's: never an integer, and -0 stays -0.
---@param x number
---@return number
function floats.floor(x)
  return x == 0 and x or floor(x) * 1.0
end

--- The biased exponent and the stored fraction of a number that is 0 or more.
---@param size number
---@param bias integer 1023 for a double, 127 for a float
---@param fraction_bits integer 52 or 23
---@return number exponent
---@return number fraction
function floats.fields(size, bias, fraction_bits)
  if size == huge then return 2 * bias + 1, 0 end
  local unit = powers[ONE + fraction_bits]
  if size < powers[ONE + 1 - bias] then return 0, size / powers[ONE + 1 - bias] * unit end
  -- The system's logarithm is only a guess here, so its last bits do not matter.
  local exponent = floor(log(size) * 1.4426950408889634 + 0.5)
  if size < powers[ONE + exponent] then exponent = exponent - 1 end
  return exponent + bias, (size / powers[ONE + exponent] - 1) * unit
end

return floats
