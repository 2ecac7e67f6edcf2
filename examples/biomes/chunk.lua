-- One square of the world, from the seed and its place alone. Chunks share nothing, and still join.
local layers = require "layers"
local whim = require "whim"

local STAGES =
  { "continents", "zoom", "coast", "climate", "zoom", "zoom", "soften", "biomes", "zoom", "zoom" }

-- Returns rows of { climate, biome, height } for `size` cells each way from (left, top).
return function(seed, left, top, size)
  local world, terrain = whim.rng(seed), nil
  for i, stage in ipairs(STAGES) do
    terrain = layers[stage](world:split(i), terrain)
  end
  local relief = whim.noise { kind = "simplex", rng = world:split "height", frequency = 1 / 24, octaves = 4 }
  local heights = relief:fill(whim.map { width = size, height = size, x = left, y = top })

  local rows = {}
  for row = 1, size do
    rows[row] = {}
    for column = 1, size do
      local x, y = left + column - 1, top + row - 1
      local cell = terrain(x, y)
      rows[row][column] = { climate = cell.climate, biome = cell.biome, height = heights:at(x, y) }
    end
  end
  return rows
end
