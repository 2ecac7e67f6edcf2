-- Normal draws and the Gaussian random walk (csrc/core/chance/normal.c).
local elementary = require "whim.portable.base.elementary"
local rng = require "whim.portable.chance.rng"
local words = require "whim.portable.chance.words"

local normal = {}

local abs, exp, log, sqrt = math.abs, elementary.exp, elementary.log, math.sqrt
local mix, step, uniform = words.mix, words.step, rng.rng_uniform

local WORD, LAYERS, HALF_POSITIONS = 4294967296.0, 128, 16777216
local LAYER_AREA, TAIL = 9.912563035336461e-3, 3.442619855896652

local function density(x)
  return exp(-0.5 * x * x)
end

local EDGES = { [0] = LAYER_AREA / density(TAIL), TAIL }
for i = 1, LAYERS - 2 do
  EDGES[i + 1] = sqrt(-2 * log(LAYER_AREA / EDGES[i] + density(EDGES[i])))
end
EDGES[LAYERS] = 0.0

local function exponential(generator)
  return -log(1 - uniform(generator))
end

local function tail(generator)
  while true do
    local beyond = exponential(generator) / TAIL
    if 2 * exponential(generator) >= beyond * beyond then return TAIL + beyond end
  end
end

local function draw(generator)
  local word = step(generator)
  local layer = word % LAYERS
  local x = ((word - layer) / LAYERS - (HALF_POSITIONS - 0.5)) / HALF_POSITIONS * EDGES[layer]
  if abs(x) < EDGES[layer + 1] then return x end
  if layer == 0 then return x < 0 and -tail(generator) or tail(generator) end
  local bottom, top = density(EDGES[layer]), density(EDGES[layer + 1])
  if bottom + uniform(generator) * (top - bottom) < density(x) then return x end
  return draw(generator)
end
normal.rng_normal = draw

local scratch = { 0, 0, 0, 0 }

local function draw_for(key, steps)
  local low = steps % WORD
  local high = (steps - low) / WORD % WORD
  for i = 1, 4 do
    scratch[i] = mix((mix((low + key[4 + i]) % WORD) + high + key[5 + i % 4]) % WORD)
  end
  scratch[1] = scratch[1] - scratch[1] % 2 + 1
  return draw(scratch)
end

function normal.walk_at(key, steps)
  local side, first, span = steps < 0 and -1 or 1, 0.0, 1.0
  local distance, at_first, at_last = abs(steps), 0.0, draw_for(key, side)
  while first + span < distance do
    first = first + span
    span, at_first = first, at_last
    at_last = at_last + sqrt(span) * draw_for(key, side * (first + span))
  end
  while span > 1 do
    local spread = 0.5 * sqrt(span)
    span = span / 2
    local at_middle = 0.5 * (at_first + at_last) + spread * draw_for(key, side * (first + span))
    if first + span < distance then
      first, at_first = first + span, at_middle
    else
      at_last = at_middle
    end
  end
  local part = distance - first
  return at_first * (1 - part) + at_last * part
end

return normal
