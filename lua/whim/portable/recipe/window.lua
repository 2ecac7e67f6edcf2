-- The cells that a query looks at: those within its radius, where no shape centred on the asker is 0
-- (csrc/core/recipe/recipe_scan.c). They are listed row by row, as runs of neighbouring cells.
local grid = require "whim.portable.map.grid"

local window = {}

local abs, floor, huge, max, min, sqrt = math.abs, grid.floor, math.huge, math.max, math.min, math.sqrt

local function add_run(scan, first, last)
  if first > last then return end
  local runs, at = scan.runs, scan.runs_end
  runs[at + 1], runs[at + 2], scan.runs_end = first, last, at + 2
  scan.count = scan.count + last - first + 1
end

local function is_covered(shapes, across, down)
  for i = 1, #shapes do
    if shapes[i].rows[down + 1][shapes[i].reach + 1 + across] == 0.0 then return false end
  end
  return true
end

local function add_row(scan, shapes, row, left, right)
  local start, first = row * scan.grid.width + 1, left
  for column = left, shapes[1] and right or -1 do
    if not is_covered(shapes, column - scan.column, abs(row - scan.row)) then
      add_run(scan, start + first, start + column - 1)
      first = column + 1
    end
  end
  add_run(scan, start + first, start + right)
end

local function chord(scan, row, radius)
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
  scan.count, scan.runs_end = 0, 0
end

--- Lists the first and last index of each run in `scan.runs`, up to `runs_end`, and sets `count`.
function window.list(scan, shapes, radius)
  local map, column, row, reach = scan.grid, scan.column, scan.row, huge
  for i = 1, #shapes do
    reach = min(reach, shapes[i].reach)
  end
  local left, top, right, bottom = grid.around(map, column, row, reach)
  radius = (radius or huge) / map.cell + grid.TOLERANCE
  if radius == huge then
    for at_row = top, bottom do
      add_row(scan, shapes, at_row, left, right)
    end
    return
  end
  left, right =
    max(left, min(-floor(radius - scan.u), column)), min(right, max(floor(scan.u + radius), column))
  for at_row = max(top, min(-floor(radius - scan.v), row)), min(bottom, max(floor(scan.v + radius), row)) do
    local first, last = chord(scan, at_row, radius)
    add_row(scan, shapes, at_row, max(left, first), min(right, last))
  end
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
