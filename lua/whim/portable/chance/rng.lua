-- Generators (csrc/bind/chance/rng.c). One is an array: four words of state, then four of origin.
local floats = require "whim.portable.base.floats"
local words = require "whim.portable.chance.words"

local rng = {}

local floor, fmod, mix, step = math.floor, math.fmod, words.mix, words.step

local WORD, WIDE = 4294967296.0, 9007199254740992.0
local NUMBER_KEY, TEXT_KEY = 1, 2

local function stirred(word, by)
  return (word + mix((by + 2654435769) % WORD)) % WORD
end

local function absorb(word, a, b, c, d)
  a = (a + word) % WORD
  for _ = 1, 2 do
    b = stirred(b, a)
    c = stirred(c, b)
    d = stirred(d, c)
    a = stirred(a, d)
  end
  return a, b, c, d
end

local function absorb_number(key, a, b, c, d)
  local exponent, fraction = floats.fields(math.abs(key * 1.0), 1023, 52)
  local low = fraction % WORD
  local high = (key < 0 and 2147483648 or 0) + exponent * 1048576 + (fraction - low) / WORD
  return absorb(high, absorb(low, absorb(NUMBER_KEY, a, b, c, d)))
end

local function absorb_text(key, a, b, c, d)
  a, b, c, d = absorb(#key, absorb(TEXT_KEY, a, b, c, d))
  for start = 1, #key, 4 do
    local word = 0.0
    for i = start, math.min(start + 3, #key) do
      word = word * 256 + key:byte(i)
    end
    a, b, c, d = absorb(word, a, b, c, d)
  end
  return a, b, c, d
end

function rng.rng_write(generator, a, b, c, d, e, f, g, h)
  generator[1], generator[2], generator[3], generator[4] = floor(a), floor(b), floor(c), floor(d)
  generator[5], generator[6], generator[7], generator[8] = floor(e), floor(f), floor(g), floor(h)
end

function rng.rng_read(g)
  return floor(g[1]), floor(g[2]), floor(g[3]), floor(g[4]), g[5], g[6], g[7], g[8]
end

local NO_PARENT = { 0, 0, 0, 0, 0, 0, 0, 0 }

function rng.rng_seed(generator, key, parent)
  parent = parent or NO_PARENT
  local absorb_key = type(key) == "string" and absorb_text or absorb_number
  local a, b, c, d = absorb_key(key, parent[5], parent[6], parent[7], parent[8])
  if a + b + c + d == 0 then a = 1 end
  rng.rng_write(generator, a, b, c, d, a, b, c, d)
end

local FIRST = {}
rng.rng_seed(FIRST, 0)

function rng.rng()
  return { FIRST[1], FIRST[2], FIRST[3], FIRST[4], FIRST[5], FIRST[6], FIRST[7], FIRST[8] }
end

local function wide(generator)
  local high = step(generator)
  local low = step(generator)
  return (high - high % 32) * 2097152.0 + (low - low % 64) / 64
end

function rng.rng_uniform(generator)
  return wide(generator) / WIDE
end

function rng.rng_whole(generator, first, span)
  local draw, result
  if span <= WORD then
    repeat
      draw = step(generator)
      result = draw % span
    until draw - result <= WORD - span
  else
    repeat
      draw = wide(generator)
      result = fmod(draw, span) -- before Lua 5.3, % rounds numbers this large
    until draw - result <= WIDE - span
  end
  return floor(first + result)
end

function rng.rng_shuffle(generator, array)
  local count = 0
  for _ in next, array do
    count = count + 1
    if rawget(array, count) == nil then return false end
  end
  for i = count, 2, -1 do
    local other = rng.rng_whole(generator, 1, i)
    array[i], array[other] = array[other], array[i]
  end
  return true
end

return rng
