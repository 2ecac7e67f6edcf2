-- Caves, dug by a drunkard's walk (csrc/core/map/carve.c).
local step = require("whim.portable.chance.words").step
local whole = require("whim.portable.chance.rng").rng_whole

local caves = {}

local floor = math.floor

local PATIENCE, EAST, NORTH, WEST, SOUTH = 64, 0, 1, 2, 3
local STEP_X, STEP_Y = { [0] = 1, 0, -1, 0 }, { [0] = 0, 1, 0, -1 }

-- The cell one step away, or nil if the walker may not go there.
local function ahead(w)
  local x, y, rim = w.x + STEP_X[w.way], w.y + STEP_Y[w.way], w.rim
  if x < rim or y < rim or x >= w.width - rim or y >= w.height - rim then return nil end
  return w.cells[y * w.width + x + 1]
end

local function advance(w)
  w.x, w.y = w.x + STEP_X[w.way], w.y + STEP_Y[w.way]
end

local function happens(rng, chance)
  return step(rng) < chance * 4294967296.0
end

local function any_way(rng)
  return floor(step(rng) / 1073741824)
end

local function turn(w, center_bias)
  local way = any_way(w.rng)
  local sideways = way == EAST or way == WEST
  local size = sideways and w.width or w.height
  local offset = (sideways and w.x or w.y) - floor(size / 2)
  if not happens(w.rng, center_bias * (2 * math.abs(offset)) / size) then return way end
  if sideways then return offset > 0 and WEST or EAST end
  return offset > 0 and SOUTH or NORTH
end

-- Walks until it stands on rock, or gives up.
local function stagger(w, center_bias, straight_bias)
  for _ = 1, PATIENCE do
    if not (ahead(w) and happens(w.rng, straight_bias)) then w.way = turn(w, center_bias) end
    local cell = ahead(w)
    if cell then advance(w) end
    if cell == 1 then return true end
  end
  return false
end

-- Moves to rock beside the floor.
local function restart(w, edge)
  while true do
    local entry = whole(w.rng, 1, #edge)
    w.x, w.y = edge[entry] % w.width, floor(edge[entry] / w.width)
    local first = any_way(w.rng)
    for i = 0, 3 do
      w.way = (first + i) % 4
      if ahead(w) == 1 then return advance(w) end
    end
    edge[entry] = edge[#edge]
    edge[#edge] = nil
  end
end

function caves.carve(map, rng, floor_cells, center_bias, straight_bias)
  local cells, width, height, edge = map.cells, map.width, map.height, {}
  for i = 1, #cells do
    cells[i] = 1.0
  end
  if floor_cells == 0 then return end
  local w = { cells = cells, width = width, height = height, rng = rng, way = any_way(rng) }
  w.rim = width > 2 and height > 2 and floor_cells <= (width - 2) * (height - 2) and 1 or 0
  w.x, w.y = floor(width / 2), floor(height / 2)
  for dug = 1, floor_cells do
    if dug > 1 and not stagger(w, center_bias, straight_bias) then restart(w, edge) end
    edge[#edge + 1] = w.y * width + w.x
    cells[edge[#edge] + 1] = 0.0
  end
end

return caves
