-- Walking on a map: floods and steps (csrc/core/map/map_walk.c).
local grid = require "whim.portable.map.grid"
local single = require("whim.portable.base.floats").single

local walks = {}

local STRAIGHT, DIAGONAL, BLOCKED, LONGEST_WALK = 34359738368.0, 48592007999.0, -1.0, 134217728

-- Scratch: the distances of a search's area and a blocked border, and its two queues.
local distances, straight, diagonal = {}, {}, {}

local function mark_walls(map, left, top, right, bottom, unreached)
  local walls, at = map.walls, 0
  for row = top - 1, bottom + 1 do
    local is_inside = row >= top and row <= bottom
    for column = left - 1, right + 1 do
      local is_open = is_inside and column >= left and column <= right
      at = at + 1
      distances[at] = is_open and (not walls or walls[row * map.width + column + 1] == 0.0) and unreached
        or BLOCKED
    end
  end
end

local function reach(queue, count, cell, distance)
  if distance >= distances[cell] then return count end
  distances[cell], queue[count + 1] = distance, cell
  return count + 1
end

local function walk(start, stride)
  local next_straight, straights, next_diagonal, diagonals = 1, reach(straight, 0, start, 0.0), 1, 0
  while next_straight <= straights or next_diagonal <= diagonals do
    local cell = straight[next_straight]
    if
      next_diagonal > diagonals
      or next_straight <= straights and distances[cell] <= distances[diagonal[next_diagonal]]
    then
      next_straight = next_straight + 1
    else
      cell, next_diagonal = diagonal[next_diagonal], next_diagonal + 1
    end
    local near, far = distances[cell] + STRAIGHT, distances[cell] + DIAGONAL
    local up, down = distances[cell - stride] >= 0.0, distances[cell + stride] >= 0.0
    local left, right = distances[cell - 1] >= 0.0, distances[cell + 1] >= 0.0
    straights = reach(straight, reach(straight, straights, cell - stride, near), cell - 1, near)
    straights = reach(straight, reach(straight, straights, cell + 1, near), cell + stride, near)
    if up and left then diagonals = reach(diagonal, diagonals, cell - stride - 1, far) end
    if up and right then diagonals = reach(diagonal, diagonals, cell - stride + 1, far) end
    if down and left then diagonals = reach(diagonal, diagonals, cell + stride - 1, far) end
    if down and right then diagonals = reach(diagonal, diagonals, cell + stride + 1, far) end
  end
end

function walks.map_flood(map, curve, radius, x, y, strength)
  local column, row = grid.locate(map, x, y)
  if not grid.holds(map, column, row) then return end
  local longest = radius < LONGEST_WALK and radius + grid.TOLERANCE or LONGEST_WALK
  local left, top, right, bottom = grid.around(map, column, row, math.floor(longest))
  local stride, unreached = right - left + 3, math.floor(longest * STRAIGHT) + 1.0
  mark_walls(map, left, top, right, bottom, unreached)
  walk((row - top + 1) * stride + column - left + 2, stride)

  local cells, full = map.cells, radius > 0 and radius * STRAIGHT or 1
  strength = single(strength * 1.0)
  for at_row = top, bottom do
    local from, to = (at_row - top + 1) * stride + 2 - left, at_row * map.width + 1
    for i = left, right do
      local distance = distances[from + i]
      if distance >= 0.0 and distance < unreached then
        cells[to + i] = single(cells[to + i] + single(single(curve(distance / full)) * strength))
      end
    end
  end
end

function walks.map_step(map, x, y, down)
  local column, row = grid.locate(map, x, y)
  if not grid.holds(map, column, row) then return nil end
  local cells, walls, here = map.cells, map.walls, row * map.width + column + 1
  local best = here
  for move = 1, 8 do
    local across, rows = grid.ACROSS[move], grid.DOWN[move] * map.width
    local to = here + across + rows
    local is_open = grid.holds(map, column + across, row + grid.DOWN[move])
      and (
        not walls or walls[to] == 0 and (move <= 4 or walls[here + across] == 0 and walls[here + rows] == 0)
      )
    if is_open and (down and cells[to] < cells[best] or not down and cells[to] > cells[best]) then
      best = to
    end
  end
  if best == here then return nil end
  x, y = grid.center(map, best)
  return x, y, cells[best]
end

return walks
