-- Unsigned 32-bit words (csrc/core/chance/rng.h), by the best means that the host has: the operators of
-- Lua 5.3, a `bit` or `bit32` library, or arithmetic alone.

---@class whim.portable.Words
---@field xor fun(a: number, b: number): number
---@field multiply fun(a: number, b: number): number
---@field fold fun(x: number, bits: integer): number `x ~ x >> bits`, for 13, 15 or 16 bits
---@field mix fun(x: number): number MurmurHash3's finalizer
---@field step fun(rng: number[]): number one of xoshiro128**, on the first four words of an array

local WORD, HALF = 4294967296.0, 65536.0

-- Lua 5.1 cannot parse this, so it has to be text.
local WITH_OPERATORS = [[
  local words = {}
  function words.xor(a, b) return a ~ b end
  function words.multiply(a, b) return (a | 0) * (b | 0) & 0xFFFFFFFF end
  function words.fold(x, bits) return x ~ x >> bits end
  function words.mix(x)
    x = (x ~ x >> 16) * 0x85EBCA6B & 0xFFFFFFFF
    x = (x ~ x >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
    return x ~ x >> 16
  end
  function words.step(rng)
    local a, b = rng[1] | 0, rng[2] | 0
    local c, d, five = rng[3] ~ a, rng[4] ~ b, b * 5 & 0xFFFFFFFF
    rng[1], rng[2] = a ~ d, b ~ c
    rng[3], rng[4] = (c ~ b << 9) & 0xFFFFFFFF, (d << 11 | d >> 21) & 0xFFFFFFFF
    return (five << 7 | five >> 25) * 9 & 0xFFFFFFFF
  end
  return 1 << 40 > 0 and words
]]

-- These run protected, since a strict host raises on a global that it lacks.
local function operators()
  return assert(load(WITH_OPERATORS, "=whim.portable.words"))()
end

local function library_xor()
  ---@diagnostic disable-next-line: undefined-global
  local bxor = (bit or bit32).bxor -- luacheck: read globals bit bit32
  assert(bxor(4294967295, 1) % WORD == 4294967294)
  return function(a, b)
    return bxor(a, b) % WORD
  end
end

local function attempt(means)
  local ok, result = pcall(means)
  return ok and result
end

local function table_xor()
  local bytes = { [0] = 0 }
  for pair = 1, 65535 do
    local a, b = math.floor(pair / 256), pair % 256
    bytes[pair] = 2 * bytes[math.floor(a / 2) * 256 + math.floor(b / 2)] + (a + b) % 2
  end
  return function(a, b)
    local a1, a2, a3, b1, b2, b3 = a % 256, a % 65536, a % 16777216, b % 256, b % 65536, b % 16777216
    return bytes[a1 * 256 + b1]
      + bytes[a2 - a1 + (b2 - b1) / 256] * 256.0
      + bytes[(a3 - a2) / 256 + (b3 - b2) / 65536] * 65536.0
      + bytes[(a - a3) / 65536 + (b - b3) / 16777216] * 16777216.0
  end
end

---@return whim.portable.Words
local function built_on(xor)
  local floor = math.floor
  local scales = { [13] = 1 / 8192, [15] = 1 / 32768, [16] = 1 / 65536 }

  local function rotate(x, by)
    local wide = x * by
    local low = wide % WORD
    return low + (wide - low) / WORD
  end

  local function multiply(a, b)
    local low = b % HALF
    return (a * low + a * ((b - low) / HALF) % HALF * HALF) % WORD
  end

  local function fold(x, bits)
    return xor(x, floor(x * scales[bits]))
  end

  local function mix(x)
    return fold(multiply(fold(multiply(fold(x, 16), 2246822507), 13), 3266489909), 16)
  end

  local function step(rng)
    local a, b = rng[1], rng[2]
    local c, d = xor(rng[3], a), xor(rng[4], b)
    rng[1], rng[2], rng[3], rng[4] = xor(a, d), xor(b, c), xor(c, b * 512.0 % WORD), rotate(d, 2048.0)
    return rotate(b * 5.0 % WORD, 128.0) * 9 % WORD
  end

  return { xor = xor, multiply = multiply, fold = fold, mix = mix, step = step }
end

return attempt(operators) or built_on(attempt(library_xor) or table_xor())
