-- Gradient noise, classic and simplex, step for step as in csrc/core/noise/noise.c and noise_kernels.h.
local grid = require "whim.portable.map.grid"
local single = require("whim.portable.base.floats").single
local words = require "whim.portable.chance.words"

local noise = {}

local floor, fold, multiply, xor = math.floor, words.fold, words.multiply, words.xor

local WORD, KEY_X, KEY_Y, KEY_Z = 4294967296, 2654435761, 2246822519, 3266489917
local KEYS = { KEY_X, KEY_Y, KEY_Z }
local TAN, SKEW, UNSKEW = 0.41421356237309503, 0.36602540378443865, 0.21132486540518713

-- By the top three bits of a hash, and by its top sixteen times twelve.
local PLANE_X, PLANE_Y =
  { 1.0, TAN, 1.0, TAN, -1.0, -TAN, -1.0, -TAN }, { TAN, 1.0, -TAN, -1.0, TAN, 1.0, -TAN, -1.0 }
local EDGE_X = { 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0 }
local EDGE_Y = { 1, 1, -1, -1, 0, 0, 0, 0, 1, -1, 1, -1 }
local EDGE_Z = { 0, 0, 0, 0, 1, 1, -1, -1, 1, 1, -1, -1 }

local function scramble(key)
  return multiply(fold(key, 15), 739982445)
end

local function fade(t)
  return t * t * t * (t * (t * 6 - 15) + 10)
end

local function lerp(a, b, t)
  return a + (b - a) * t
end

-- The key of a coordinate's lattice cell, and its fraction.
local function split(coordinate, origin, along)
  if not (coordinate > -4503599627370496.0 and coordinate < 4503599627370496.0) then coordinate = 0.0 end
  local cell = floor(coordinate)
  return multiply((cell + origin) % WORD, KEYS[along]), coordinate - cell
end

local function locate(octave, position, along)
  return split(position * octave[1] + octave[2 + along], octave[5 + along], along)
end

local function slope_at(key)
  return floor(scramble(scramble(key)) / 65536) * (2 / 65535) - 1
end

local function perlin_1(octave, position)
  local key, x = locate(octave, position, 1)
  return lerp(slope_at(key) * x, slope_at((key + KEY_X) % WORD) * (x - 1), fade(x))
end

local function simplex_corner_1(key, x)
  local reach = 1 - x * x
  return (reach * reach) * (reach * reach) * (slope_at(key) * x)
end

local function simplex_1(octave, position)
  local key, x = locate(octave, position, 1)
  return simplex_corner_1(key, x) + simplex_corner_1((key + KEY_X) % WORD, x - 1)
end

local function gradient_at(key)
  local way = floor(scramble(key) / 536870912) + 1
  return PLANE_X[way], PLANE_Y[way]
end

local function perlin_line(column_key, row_key, x, y)
  local left_x, left_y = gradient_at(xor(column_key, row_key))
  local right_x, right_y = gradient_at(xor((column_key + KEY_X) % WORD, row_key))
  local faded = fade(x)
  return lerp(left_x * x, right_x * (x - 1), faded) + lerp(left_y, right_y, faded) * y
end

local function perlin_2(octave, across, down)
  local column_key, x = locate(octave, across, 1)
  local row_key, y = locate(octave, down, 2)
  local from_low = perlin_line(column_key, row_key, x, y)
  return lerp(from_low, perlin_line(column_key, (row_key + KEY_Y) % WORD, x, y - 1), fade(y))
end

local function simplex_corner_2(key_u, key_v, x, y)
  local reach = 0.5 - (x * x + y * y)
  if reach <= 0 then return 0.0 end
  local along_x, along_y = gradient_at(xor(key_u % WORD, key_v % WORD))
  return (reach * reach) * (reach * reach) * (along_x * x + along_y * y)
end

local function skewed(octave, own, other, along)
  local own_key, own_part = locate(octave, own * (1 + SKEW), along)
  local other_key, other_part = split(other * SKEW * octave[1], 0, along)
  local key, fraction = own_key + other_key, own_part + other_part
  if fraction >= 1 then return key + KEYS[along], fraction - 1 end
  return key, fraction
end

local function simplex_2(octave, across, down)
  local key_u, u = skewed(octave, across, down, 1)
  local key_v, v = skewed(octave, down, across, 2)
  local unskew, step = (u + v) * UNSKEW, u > v and 1 or 0
  local x, y = u - unskew, v - unskew
  return simplex_corner_2(key_u, key_v, x, y)
    + simplex_corner_2(
      key_u + step * KEY_X,
      key_v + (1 - step) * KEY_Y,
      x + (UNSKEW - step),
      y + (UNSKEW - 1 + step)
    )
    + simplex_corner_2(key_u + KEY_X, key_v + KEY_Y, x + (2 * UNSKEW - 1), y + (2 * UNSKEW - 1))
end

local function along_gradient(key_x, key_y, key_z, x, y, z)
  local hash = scramble(xor(xor(key_x % WORD, key_y % WORD), key_z % WORD))
  local edge = floor(floor(hash / 65536) * 12 / 65536) + 1
  return EDGE_X[edge] * x + EDGE_Y[edge] * y + EDGE_Z[edge] * z
end

local function perlin_edge(key_x, key_y, key_z, x, y, z)
  local from_left = along_gradient(key_x, key_y, key_z, x, y, z)
  return lerp(from_left, along_gradient(key_x + KEY_X, key_y, key_z, x - 1, y, z), fade(x))
end

local function perlin_face(key_x, key_y, key_z, x, y, z)
  local from_low = perlin_edge(key_x, key_y, key_z, x, y, z)
  return lerp(from_low, perlin_edge(key_x, key_y + KEY_Y, key_z, x, y - 1, z), fade(y))
end

local function locate_3(octave, across, down, up)
  local key_x, x = locate(octave, across, 1)
  local key_y, y = locate(octave, down, 2)
  local key_z, z = locate(octave, up, 3)
  return key_x, key_y, key_z, x, y, z
end

local function perlin_3(octave, across, down, up)
  local key_x, key_y, key_z, x, y, z = locate_3(octave, across, down, up)
  local from_front = perlin_face(key_x, key_y, key_z, x, y, z)
  return lerp(from_front, perlin_face(key_x, key_y, key_z + KEY_Z, x, y, z - 1), fade(z))
end

local function simplex_corner_3(i, j, k, key_x, key_y, key_z, u, v, w)
  u, v, w = u - i, v - j, w - k
  local unskew = (u + v + w) * (1 / 6)
  local x, y, z = u - unskew, v - unskew, w - unskew
  local reach = 0.5 - (x * x + y * y + z * z)
  if reach <= 0 then return 0.0 end
  local slope = along_gradient(key_x + i * KEY_X, key_y + j * KEY_Y, key_z + k * KEY_Z, x, y, z)
  return (reach * reach) * (reach * reach) * slope
end

local function simplex_3(octave, across, down, up)
  local skew = (across + down + up) * (1 / 3)
  local a, b, c, u, v, w = locate_3(octave, across + skew, down + skew, up + skew)
  local uv, uw, vw = u >= v and 1 or 0, u >= w and 1 or 0, v >= w and 1 or 0
  return simplex_corner_3(0, 0, 0, a, b, c, u, v, w)
    + simplex_corner_3(uv * uw, (1 - uv) * vw, (1 - uw) * (1 - vw), a, b, c, u, v, w)
    + simplex_corner_3(1 - (1 - uv) * (1 - uw), 1 - uv * (1 - vw), 1 - uw * vw, a, b, c, u, v, w)
    + simplex_corner_3(1, 1, 1, a, b, c, u, v, w)
end

local PERLIN = { perlin_1, perlin_2, perlin_3, scales = { 1.9999, 1.398, 0.9649 } }
local SIMPLEX = { simplex_1, simplex_2, simplex_3, scales = { 3.1604, 92.42, 76.88 } }

-- An octave is its eight numbers: frequency, amplitude, three shifts and three origins.
function noise.noise(simplex, numbers)
  local octaves = { kind = simplex and SIMPLEX or PERLIN }
  for start = 0, #numbers - 8, 8 do
    local octave = {}
    for i = 1, 8 do
      octave[i] = i <= 5 and numbers[start + i] * 1.0 or floor(numbers[start + i])
    end
    octaves[#octaves + 1] = octave
  end
  return octaves
end

local function noise_at(octaves, x, y, z)
  local dimensions = y and (z and 3 or 2) or 1
  local sample, scale, sum = octaves.kind[dimensions], octaves.kind.scales[dimensions], 0.0
  for i = 1, #octaves do
    sum = sum + sample(octaves[i], x * 1.0, y, z) * (octaves[i][2] * scale)
  end
  return sum
end
noise.noise_at = noise_at

function noise.noise_fill(octaves, map)
  local cells = map.cells
  for index = 1, #cells do
    cells[index] = single(noise_at(octaves, grid.center(map, index))) + 0.0
  end
end

return noise
