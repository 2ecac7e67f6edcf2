-- The cells that a query looks at: those within its radius, where no shape centred on the asker is 0
-- (csrc/core/recipe/recipe_scan.c). Their indexes are listed row by row.
local grid = require "whim.portable.map.grid"

local window = {}

local abs, floor, huge, max, min, sqrt = math.abs, grid.floor, math.huge, math.max, math.min, math.sqrt

local function is_covered(shapes, across, down)
  for i = 1, #shapes do
    if shapes[i].rows[down + 1][shapes[i].reach + 1 + across] == 0.0 then return false end
  end
  return true
end

-- Narrows a span of columns or rows to those within the radius, and the asker's own.
local function clip(first, last, own, middle, radius)
  return max(first, min(-floor(radius - middle), own)), min(last, max(floor(middle + radius), own))
end

local function chord(scan, row, radius)
  if radius == huge then return 0, huge end
  local down, first, last = abs(row - scan.v), 1, 0
  if down <= radius then
    local half = sqrt((radius - down) * (radius + down))
    first, last = -floor(half - scan.u), floor(scan.u + half)
  end
  if first > last and row == scan.row then return scan.column, scan.column end
  return first, last
end

--- Sets a scan's asker (`placed`, `u`, `v`, `column`, `row`), and empties its window.
function window.place(scan, map, x, y)
  local u, v = x and (x - map.x) / map.cell or 0.5, x and (y - map.y) / map.cell or 0.5
  scan.grid, scan.placed, scan.u, scan.v, scan.column, scan.row =
    map, x ~= nil, u - 0.5, v - 0.5, floor(u), floor(v)
  scan.count = 0
end

--- Sets `scan.indexes`, and `scan.count` of them.
function window.list(scan, shapes, radius)
  local map, column, row, reach = scan.grid, scan.column, scan.row, huge
  for i = 1, #shapes do
    reach = min(reach, shapes[i].reach)
  end
  local left, top, right, bottom = grid.around(map, column, row, reach)
  radius = (radius or huge) / map.cell + grid.TOLERANCE
  if radius < huge then
    left, right = clip(left, right, column, scan.u, radius)
    top, bottom = clip(top, bottom, row, scan.v, radius)
  end
  local indexes, count, has_shapes = scan.indexes, 0, shapes[1]
  for at_row = top, bottom do
    local start, down, first, last = at_row * map.width + 1, abs(at_row - row), chord(scan, at_row, radius)
    for at = max(left, first), min(right, last) do
      if not has_shapes or is_covered(shapes, at - column, down) then
        count = count + 1
        indexes[count] = start + at
      end
    end
  end
  scan.count = count
end

--- How far a cell is from the asker, squared, for breaking ties. The asker's own is the nearest.
---@return number
function window.distance(scan, index)
  if not scan.placed then return 0 end
  local column = (index - 1) % scan.grid.width
  local row = (index - 1 - column) / scan.grid.width
  if column == scan.column and row == scan.row then return -1 end
  return (column - scan.u) * (column - scan.u) + (row - scan.v) * (row - scan.v)
end

return window
