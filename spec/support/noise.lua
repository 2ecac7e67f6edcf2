-- Noise from its textbook definition: a weighted sum over every corner of a lattice cell.
-- Only the seeding, the hash and the scales are whim's.
local whim = require "whim"
local words = require "spec.support.words"

local WORD = 2 ^ 32
local KEYS = { 0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D }
local SCALES = { perlin = { 1.9999, 1.398, 0.9649 }, simplex = { 3.1604, 92.42, 76.88 } }

local times, xor = words.times, words.xor

local function scramble(key)
  return times(xor(key, math.floor(key / 2 ^ 15)), 0x2C1B3C6D)
end

local function sign(bits)
  return 1 - 2 * (math.floor(bits) % 2)
end

local function gradient(key, dimensions)
  local hash = scramble(key)
  if dimensions == 1 then return { math.floor(scramble(hash) / 65536) / 65535 * 2 - 1 } end
  if dimensions == 2 then
    local x, y = 1, math.tan(math.pi / 8)
    if sign(hash / 2 ^ 29) < 0 then
      x, y = y, x
    end
    return { x * sign(hash / 2 ^ 31), y * sign(hash / 2 ^ 30) }
  end
  local edge = math.floor(math.floor(hash / 65536) * 12 / 65536)
  local direction = { sign(edge), sign(edge / 2) }
  table.insert(direction, 3 - math.floor(edge / 4), 0)
  return direction
end

local function sum(numbers)
  local total = 0
  for _, number in ipairs(numbers) do
    total = total + number
  end
  return total
end

local function corner_value(kind, key, offset)
  local n = #offset
  local unskew = kind == "simplex" and n > 1 and sum(offset) * (1 - 1 / math.sqrt(n + 1)) / n or 0
  local dot, fade, reach = 0, 1, n == 1 and 1 or 0.5
  for i, slope in ipairs(gradient(key, n)) do
    local d = offset[i] - unskew
    local t = 1 - math.abs(d)
    dot, fade, reach = dot + slope * d, fade * (6 * t ^ 5 - 15 * t ^ 4 + 10 * t ^ 3), reach - d * d
  end
  return dot * (kind == "perlin" and fade or math.max(0, reach) ^ 4)
end

local function one_octave(kind, octave, point)
  local n, total = #point, 0
  local skew = kind == "simplex" and n > 1 and sum(point) * (math.sqrt(n + 1) - 1) / n or 0
  for corner = 0, 2 ^ n - 1 do
    local key, offset = 0, {}
    for i = 1, n do
      local coordinate = (point[i] + skew) * octave.frequency + octave.shift[i]
      local cell = math.floor(coordinate) + math.floor(corner / 2 ^ (i - 1)) % 2
      key, offset[i] = xor(key, times((cell + octave.origin[i]) % WORD, KEYS[i])), coordinate - cell
    end
    total = total + corner_value(kind, key, offset)
  end
  return total * SCALES[kind][n]
end

--- A function of a list of coordinates, for options that give every key.
return function(options)
  local rng, octaves, amplitudes = whim.rng(options.seed), {}, {}
  for i = 1, options.octaves do
    amplitudes[i] = options.persistence ^ (i - 1)
    octaves[i] = {
      frequency = options.frequency * options.lacunarity ^ (i - 1),
      shift = { 0.25 + rng:random() / 2, 0.25 + rng:random() / 2, 0.25 + rng:random() / 2 },
      origin = { rng:random(0, WORD - 1), rng:random(0, WORD - 1), rng:random(0, WORD - 1) },
    }
  end
  return function(point)
    local total = 0
    for i, octave in ipairs(octaves) do
      total = total + amplitudes[i] * one_octave(options.kind, octave, point)
    end
    return total / sum(amplitudes)
  end
end
