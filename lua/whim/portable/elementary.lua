-- exp, log, pow and sin, step for step as in csrc/core/elementary.h.
local floats = require "whim.portable.floats"

local elementary = {}

local POWERS, ONE, DOUBLE_MIN, DOUBLE_MAX = floats.POWERS, floats.ONE, floats.DOUBLE_MIN, floats.DOUBLE_MAX
local abs, floor, huge, sqrt, system_log = math.abs, floats.floor, math.huge, math.sqrt, math.log

local LN2, ROOT_HALF, ROOT_TWO = 0.6931471805599453, 0.7071067811865476, 1.4142135623730951
local ROUNDER = 6755399441055744.0
local NAN = huge - huge

---@param x number
---@return number
local function exp(x)
  if not (x >= -707.0 and x <= 709.78) then return x < 0 and 0.0 or x * huge end
  local whole = x * 1.4426950408889634 + ROUNDER - ROUNDER
  local r = x - whole * LN2
  local r2 = r * r
  local r4 = r2 * r2
  local low = (r + 1.0) + r2 * (r * 0.16666666718997508 + 0.5)
  local high = (r * 0.008333298483754886 + 0.041666666718980845)
    + r2 * (r * 0.0001989927395864937 + 0.001388885404961479)
  -- In two steps, as 2^1024 is no double.
  return ((low + r4 * r4 * 2.4859578222644634e-05) + r4 * high) * POWERS[whole + (ONE - 1)] * 2.0
end

---@param x number
---@return number
local function log(x)
  local bias = 0.0
  if not (x >= DOUBLE_MIN and x <= DOUBLE_MAX) then
    if x == 0 then return -huge end
    if x < 0 or x ~= x then return NAN end
    if x == huge then return x end
    x, bias = x * 18014398509481984.0, 54.0
  end
  -- The system's logarithm gives a guess, which is then made exact.
  local exponent = system_log(x) * 1.4426950408889634 + ROUNDER - ROUNDER
  local m = x * POWERS[ONE - exponent]
  if m < ROOT_HALF then
    m, exponent = m * 2, exponent - 1
  elseif m >= ROOT_TWO then
    m, exponent = m / 2, exponent + 1
  end
  local s = (m - 1.0) / (m + 1.0)
  local z = s * s
  local z2 = z * z
  local series = (z * 0.3999999879733758 + 0.6666666666737509)
    + z2 * ((z * 0.22191400830303618 + 0.28571754535914584) + z2 * 0.19362653714285116)
  return ((exponent - bias) * LN2 + s * 2.0) + s * z * series
end

local function multiplied_power(base, exponent)
  local result = 1.0
  while exponent > 0 do
    local odd = exponent % 2
    if odd == 1 then result = result * base end
    base, exponent = base * base, (exponent - odd) / 2
  end
  return result
end

---@param base number
---@param exponent number
---@return number
function elementary.pow(base, exponent)
  local whole = exponent == floor(exponent)
  if whole and abs(exponent) <= 65536 then
    local power = multiplied_power(base * 1.0, abs(exponent))
    return exponent < 0 and 1 / power or power
  end
  if base == 1 then return 1.0 end
  if base >= 0 then return exponent == 0.5 and sqrt(abs(base)) or exp(exponent * log(base)) end
  if not whole and base ~= -huge then return NAN end
  local size = base == -1 and 1.0 or exp(exponent * log(-base))
  return whole and exponent / 2 ~= floor(exponent / 2) and -size or size
end

---@param turns number
---@return number
function elementary.sin_turns(turns)
  local quarters = 4.0 * (turns - floor(turns))
  local q = quarters <= 1 and quarters or quarters <= 3 and 2 - quarters or quarters - 4
  local z = q * q
  local z2 = z * z
  local high = (0.004524855270078895 + z * -0.00015689746941542382)
    + z2 * (3.540397239029335e-06 + z * -5.4304123615475227e-08)
  return q + q * (1 - z) * ((0.5707963267945817 + z * -0.07516777068867264) + z2 * high)
end

elementary.exp, elementary.log = exp, log

return elementary
