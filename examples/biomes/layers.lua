-- The stages that an endless world is refined through. A layer is a function(x, y) over whole
-- numbers. Each cell draws from a stream named by its coordinates, so it depends on no other draw.
local layers = {}

local BIOMES = {
  warm = { desert = 50, savanna = 33, plains = 17 },
  temperate = { forest = 50, plains = 30, swamp = 20 },
  cold = { taiga = 60, forest = 20, plains = 20 },
  freezing = { tundra = 75, glacier = 25 },
}

-- `rule(x, y, rng)` gives a cell, which is worked out once.
local function layer(rng, rule)
  local rows = {}
  return function(x, y)
    local row = rows[y] or { rng = rng:split(y), cells = {} }
    rows[y] = row
    row.cells[x] = row.cells[x] or rule(x, y, row.rng:split(x))
    return row.cells[x]
  end
end

local function touches(parent, x, y, kind)
  for row = y - 1, y + 1 do
    for column = x - 1, x + 1 do
      if parent(column, row) == kind then return true end
    end
  end
  return false
end

function layers.continents(stream)
  return layer(stream, function(_, _, rng)
    return rng:chance(0.6) and "land" or "ocean"
  end)
end

-- Doubles the detail. A new cell copies one of the old cells that it lies between, so two kinds
-- that did not touch before do not touch after.
function layers.zoom(stream, parent)
  return layer(stream, function(x, y, rng)
    return parent(math.floor((x + rng:random(0, 1)) / 2), math.floor((y + rng:random(0, 1)) / 2))
  end)
end

-- Adds bays and islands where land meets ocean.
function layers.coast(stream, parent)
  return layer(stream, function(x, y, rng)
    local here = parent(x, y)
    local other = here == "land" and "ocean" or "land"
    return rng:chance(0.1) and touches(parent, x, y, other) and other or here
  end)
end

function layers.climate(stream, parent)
  return layer(stream, function(x, y, rng)
    return parent(x, y) == "ocean" and "ocean" or rng:pick { warm = 4, temperate = 1, cold = 1, freezing = 2 }
  end)
end

-- Puts a milder band between climates that are more than one step apart.
function layers.soften(stream, parent)
  return layer(stream, function(x, y)
    local here = parent(x, y)
    local function beside(first, second)
      return touches(parent, x, y, first) or touches(parent, x, y, second)
    end
    if here == "warm" and beside("cold", "freezing") then return "temperate" end
    if here == "freezing" and beside("warm", "temperate") then return "cold" end
    return here
  end)
end

-- Its cells are { climate, biome }.
function layers.biomes(stream, parent)
  return layer(stream, function(x, y, rng)
    local climate = parent(x, y)
    return { climate = climate, biome = climate == "ocean" and "ocean" or rng:pick(BIOMES[climate]) }
  end)
end

return layers
