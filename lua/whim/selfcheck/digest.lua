-- Hashes plain data. It uses only arithmetic that is exact in doubles, and nothing of the back end
-- under test, so the result depends on no formatting, locale or version of Lua.
local order = require "whim.support.order"

local floor, huge = math.floor, math.huge

local PRIME, MULTIPLIER, LIMB = 4294967291.0, 48271.0, 67108864.0
local TAGS = { ["nil"] = 1, boolean = 2, number = 3, string = 4, table = 5 }
local DIGITS = "0123456789abcdef"

local function add_word(hash, word)
  return (hash * MULTIPLIER + word) % PRIME
end

-- 3 is 3.0, -0 is 0, and all NaNs are one: Luas and processors differ in those. Every other bit counts.
local function add_number(hash, number)
  if number ~= number then return add_word(hash, 1) end
  if number == 0 then return add_word(hash, 2) end
  local size, exponent = math.abs(number + 0.0), 64
  hash = add_word(hash, number < 0 and 3 or 4)
  if size == huge then return add_word(hash, 0) end
  while size >= LIMB do
    size, exponent = size / LIMB, exponent + 1
  end
  while size < 1 do
    size, exponent = size * LIMB, exponent - 1
  end
  hash = add_word(hash, exponent)
  for _ = 1, 3 do
    local whole = floor(size)
    hash, size = add_word(hash, whole), (size - whole) * LIMB
  end
  return hash
end

local function add(hash, value)
  local kind = type(value)
  hash = add_word(hash, TAGS[kind] or error("a " .. kind .. " cannot be hashed"))
  if kind == "number" then return add_number(hash, value) end
  if kind == "boolean" then return add_word(hash, value and 1 or 0) end
  if kind == "string" then
    hash = add_word(hash, #value)
    for i = 1, #value do
      hash = add_word(hash, value:byte(i))
    end
  elseif kind == "table" then
    local keys = order.keys(value)
    hash = add_word(hash, #keys)
    for _, key in ipairs(keys) do
      hash = add(add(hash, key), value[key])
    end
  end
  return hash
end

--- Eight hex digits for all the values that `play` gives to `note`.
---@param play fun(note: fun(...: any))
---@return string
return function(play)
  local hash, digits = 1.0, ""
  play(function(...)
    for i = 1, select("#", ...) do
      hash = add(hash, (select(i, ...)))
    end
  end)
  for _ = 1, 8 do
    local digit = floor(hash % 16) + 1
    hash, digits = floor(hash / 16), DIGITS:sub(digit, digit) .. digits
  end
  return digits
end
