-- Influence maps, and the operations that treat each cell by itself. csrc/bind/map/map.c has the formulas.
local floats = require "whim.portable.base.floats"
local grid = require "whim.portable.map.grid"

local maps = {}

local SINGLE_MIN, SINGLE_MAX, SPLITTER, single =
  floats.SINGLE_MIN, floats.SINGLE_MAX, floats.SPLITTER, floats.single
local floor, huge, type = math.floor, math.huge, type

--- Rounds to a float, and turns a subnormal one into 0.
---@param value number
---@return number
local function faded(value)
  value = single(value)
  return value < SINGLE_MIN and value > -SINGLE_MIN and 0.0 or value
end
maps.faded = faded

---@param value any
---@return boolean
local function is_finite(value)
  return type(value) == "number" and value > -huge and value < huge
end

---@return boolean
function maps.is_stamp(x, y, strength)
  return is_finite(x) and is_finite(y) and is_finite(strength) and math.abs(strength + 0.0) <= SINGLE_MAX
end

function maps.map_clear(map)
  local cells = map.cells
  for i = 1, map.width * map.height do
    cells[i] = 0.0
  end
  map.cost = nil
end

function maps.map(width, height, cell, x, y, outside, xz)
  local map = { width = floor(width), height = floor(height), cell = cell * 1.0, x = x * 1.0, y = y * 1.0 }
  map.outside, map.xz, map.cells = single(outside * 1.0), xz, {}
  maps.map_clear(map)
  return setmetatable(map, grid.MAP)
end

function maps.map_at(map, x, y)
  return is_finite(x) and is_finite(y) and grid.at(map, x, y) + 0.0
end

function maps.map_set(map, x, y, value)
  local index = grid.index(map, x, y)
  if index then map.cells[index] = single(value * 1.0) + 0.0 end
end

function maps.map_set_walls(map, walls)
  map.walls = walls and walls.cells
end

function maps.map_scale(map, factor)
  local cells = map.cells
  factor = single(factor * 1.0)
  for i = 1, #cells do
    local value = cells[i] * factor
    if value >= SINGLE_MIN and value <= SINGLE_MAX then
      local c = value * SPLITTER
      cells[i] = c - (c - value)
    else
      cells[i] = value == 0.0 and 0.0 or faded(value)
    end
  end
end

function maps.map_add(map, other, factor)
  local cells, others = map.cells, other.cells
  factor = single(factor * 1.0)
  for i = 1, #cells do
    local added = others[i] * factor
    if added ~= 0.0 then cells[i] = single(cells[i] + single(added)) end
  end
end

function maps.map_multiply(map, other)
  local cells, others = map.cells, other.cells
  for i = 1, #cells do
    local value, by = cells[i], others[i]
    cells[i] = value ~= 0.0 and by ~= 0.0 and faded(value * by) or 0.0
  end
end

function maps.map_invert(map)
  local cells = map.cells
  for i = 1, #cells do
    cells[i] = single(1.0 - cells[i])
  end
end

--- Maps the least and greatest finite ones of the first `measured` values to 0 and 1, and `count` values with them.
---@param values number[]
---@param measured integer
---@param count integer
function maps.normalize(values, measured, count)
  local least, greatest = huge, -huge
  for i = 1, measured do
    local value = values[i]
    if value < least and value > -huge then least = value end
    if value > greatest and value < huge then greatest = value end
  end
  local scale, low, span = 0.0, 0.0, 1.0
  if greatest > least then
    scale = single(greatest - least) > SINGLE_MAX and 0.5 or 1.0
    low = single(least * scale) + 0.0
    span = single(single(greatest * scale) - low)
  end
  for i = 1, count do
    local value = values[i]
    if value - value == 0.0 then
      value = scale == 1.0 and value or single(value * scale)
      values[i] = scale == 0.0 and value + 0.0 or single(single(value - low) / span)
    end
  end
end

function maps.map_normalize(map)
  maps.normalize(map.cells, #map.cells, #map.cells)
end

return maps
