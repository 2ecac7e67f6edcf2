-- Where things are on a map (csrc/core/map/map.h). Columns and rows count from 0, and a map's `cells`
-- is one array, row by row. Each holds a 32-bit float that is never -0.

local grid = {}

local floor, getmetatable, rawequal = math.floor, getmetatable, rawequal

local FAR = 268435456

--- The metatable of maps.
grid.MAP = {}

--- Distances that differ by less than this many cells are the same distance.
grid.TOLERANCE = 1e-9

--- The moves of a walk: straight ones first, and each four by row and then column.
grid.ACROSS, grid.DOWN = { 0, -1, 1, 0, -1, 1, -1, 1 }, { -1, 0, 0, 1, -1, -1, 1, 1 }

---@param value any
---@return boolean
function grid.is_map(value)
  return rawequal(getmetatable(value), grid.MAP)
end

--- The index of the cell that holds a point.
---@return integer?
function grid.index(map, x, y)
  local column, row = (x - map.x) / map.cell, (y - map.y) / map.cell
  if column >= 0 and column < map.width and row >= 0 and row < map.height then
    return floor(row) * map.width + floor(column) + 1
  end
end

---@return number
function grid.at(map, x, y)
  local index = grid.index(map, x, y)
  return index and map.cells[index] or map.outside
end

--- Rounds down to a cell's number. Whatever is far off every map, NaN too, stays far off.
---@param cells number
---@return integer
function grid.floor(cells)
  if cells > -FAR and cells < FAR then return floor(cells) end
  return cells > 0 and FAR or -FAR
end

--- The column and row of a point, which may be off the map.
---@return integer
---@return integer
function grid.locate(map, x, y)
  return grid.floor((x - map.x) / map.cell), grid.floor((y - map.y) / map.cell)
end

---@return boolean
function grid.holds(map, column, row)
  return column >= 0 and column < map.width and row >= 0 and row < map.height
end

--- The left, top, right and bottom of the cells within `reach` columns and rows of one.
function grid.around(map, column, row, reach)
  local max, min = math.max, math.min
  return max(column - reach, 0),
    max(row - reach, 0),
    min(column + reach, map.width - 1),
    min(row + reach, map.height - 1)
end

--- The centre of the cell at an index.
---@return number x
---@return number y
function grid.center(map, index)
  local column = (index - 1) % map.width
  return map.x + (column + 0.5) * map.cell, map.y + ((index - 1 - column) / map.width + 0.5) * map.cell
end

return grid
