-- exp, log, pow and sin, step for step as in csrc/core/base/elementary.h.
local floats = require "whim.portable.base.floats"

local elementary = {}

local POWERS, HALF, DOUBLE_MIN = floats.POWERS, floats.ONE - 1.0, floats.DOUBLE_MIN
local abs, floor, huge, sqrt, system_log = math.abs, floats.floor, math.huge, math.sqrt, math.log

local NAN, HAS_JIT = huge - huge, require("whim.support.host").jit ~= nil

-- The constants of these two are written out, which saves an instruction each. 6755399441055744 is
-- 1.5 * 2^52: adding it rounds to a whole number.

---@param x number
---@return number
local function exp(x)
  if not (x >= -707.0 and x <= 709.78) then return x < 0 and 0.0 or x * huge end
  local whole = x * 1.4426950408889634 + 6755399441055744.0 - 6755399441055744.0
  local r = x - whole * 0.6931471805599453
  local r2 = r * r
  local r4 = r2 * r2
  local low = (r + 1.0) + r2 * (r * 0.16666666718997508 + 0.5)
  local high = (r * 0.008333298483754886 + 0.041666666718980845)
    + r2 * (r * 0.0001989927395864937 + 0.001388885404961479)
  -- In two steps, as 2^1024 is no double. 1074 is HALF.
  return ((low + r4 * r4 * 2.4859578222644634e-05) + r4 * high) * POWERS[whole + 1074.0] * 2.0
end

-- Splits x into m * 2^exponent, with m from sqrt(1/2) up to sqrt(2).
local function split(x)
  local bias = 0.0
  if x < DOUBLE_MIN then
    x, bias = x * 18014398509481984.0, 54.0
  end
  -- The system's logarithm gives a guess, which is then made exact.
  local exponent = floor(system_log(x) * 1.4426950408889634 + 0.4999999)
  local m = x / POWERS[HALF + exponent] / 2
  if m >= 1.4142135623730951 then return m / 2, exponent + 1 - bias end
  return m, exponent - bias
end

---@param x number
---@return number
local function log(x)
  local m, exponent
  if HAS_JIT and x > 0 and x < huge then -- where each shortcut would multiply the traces of its callers
    m, exponent = split(x)
  elseif x >= 0.7071067811865476 and x < 1.4142135623730951 then
    m, exponent = x, 0.0
  elseif x >= 0.3535533905932738 and x < 1 then
    m, exponent = x * 2.0, -1.0
  elseif x >= 0.1767766952966369 and x < 1 then
    m, exponent = x * 4.0, -2.0
  elseif x > 0 and x < huge then
    m, exponent = split(x)
  else
    return x == 0 and -huge or x == huge and x or NAN
  end
  local s = (m - 1.0) / (m + 1.0)
  local z = s * s
  local z2 = z * z
  local series = (z * 0.3999999879733758 + 0.6666666666737509)
    + z2 * ((z * 0.22191400830303618 + 0.28571754535914584) + z2 * 0.19362653714285116)
  return (exponent * 0.6931471805599453 + s * 2.0) + s * z * series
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
