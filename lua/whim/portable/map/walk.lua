-- Walking on a map: floods, distance fields and steps (csrc/core/map/map_walk.c). The result of a search
-- does not depend on its order, so here a costly one always goes by a heap.
local grid = require "whim.portable.map.grid"
local single = require("whim.portable.base.floats").single

local walks = {}

local abs, floor, huge, ACROSS, DOWN = math.abs, math.floor, math.huge, grid.ACROSS, grid.DOWN

local STRAIGHT, DIAGONAL, LONGEST_WALK, LEAST_RISE = 34359738368.0, 48592007999.0, 134217728, 1 / 4194304
local FARTHEST, UNREACHED, BLOCKED = 1e300, 2e300, -huge

-- Scratch, for a search's area and a blocked border. The queue is also the heap, in which cells have places.
local distances, costs, queue, places = {}, {}, {}, {}

local function farthest_for(limit)
  return limit * STRAIGHT < FARTHEST and (limit + grid.TOLERANCE) * STRAIGHT or FARTHEST
end

local function mark_walls(map, left, top, right, bottom)
  local walls, at = map.walls, 0
  for row = top - 1, bottom + 1 do
    local is_inside = row >= top and row <= bottom
    for column = left - 1, right + 1 do
      local is_open = is_inside and column >= left and column <= right
      at = at + 1
      distances[at] = is_open and (not walls or walls[row * map.width + column + 1] == 0.0) and UNREACHED
        or BLOCKED
    end
  end
end

local function reach(count, cell, distance)
  local known = distances[cell]
  if distance >= known then return count end
  distances[cell] = distance
  if known < UNREACHED then return count end
  queue[count + 1] = cell
  return count + 1
end

local function walk_plainly(count, stride, farthest)
  local first, bound, last_bound = 1, 0.0, farthest - (STRAIGHT - 1)
  while first <= count and bound < last_bound do
    bound = math.min(bound + STRAIGHT, last_bound)
    for i = first, count do
      local cell = queue[i]
      local start = distances[cell]
      if start < bound then
        queue[i], first = queue[first], first + 1
        local near, far = start + STRAIGHT, start + DIAGONAL
        local up, down = distances[cell - stride] >= 0.0, distances[cell + stride] >= 0.0
        local left, right = distances[cell - 1] >= 0.0, distances[cell + 1] >= 0.0
        count = reach(reach(count, cell - stride, near), cell - 1, near)
        count = reach(reach(count, cell + 1, near), cell + stride, near)
        if up and left then count = reach(count, cell - stride - 1, far) end
        if up and right then count = reach(count, cell - stride + 1, far) end
        if down and left then count = reach(count, cell + stride - 1, far) end
        if down and right then count = reach(count, cell + stride + 1, far) end
      end
    end
  end
end

local function sift_up(cell, place)
  while place > 1 do
    local above = floor(place / 2)
    if distances[cell] >= distances[queue[above]] then break end
    queue[place], places[queue[above]], place = queue[above], place, above
  end
  queue[place], places[cell] = cell, place
end

local function take_nearest(count)
  local nearest, gap, child = queue[1], 1, 2
  while child < count do
    if child + 1 < count and distances[queue[child + 1]] < distances[queue[child]] then child = child + 1 end
    queue[gap], places[queue[child]], gap, child = queue[child], gap, child, 2 * child
  end
  sift_up(queue[count], gap)
  return nearest
end

local function walk_with_costs(count, stride, farthest)
  for place = 1, count do
    sift_up(queue[place], place)
  end
  while count > 0 and distances[queue[1]] <= farthest do
    local cell = take_nearest(count)
    local start = distances[cell]
    count = count - 1
    for move = 1, 8 do
      local across, rows = ACROSS[move], DOWN[move] * stride
      local to = cell + across + rows
      local known = distances[to]
      if known > start and distances[cell + across] > BLOCKED and distances[cell + rows] > BLOCKED then
        local length = (move <= 4 and STRAIGHT or DIAGONAL) * ((costs[cell] + costs[to]) * 0.5)
        local distance = start + math.max(length, abs(start) * LEAST_RISE)
        if distance < known then
          count = reach(count, to, distance)
          sift_up(to, known < UNREACHED and places[to] or count)
        end
      end
    end
  end
end

function walks.map_flood(map, curve, radius, x, y, strength)
  local column, row = grid.locate(map, x, y)
  if not grid.holds(map, column, row) then return end
  local longest = radius < LONGEST_WALK and radius or LONGEST_WALK
  local left, top, right, bottom = grid.around(map, column, row, floor(longest + grid.TOLERANCE))
  local stride, farthest = right - left + 3, farthest_for(longest)
  mark_walls(map, left, top, right, bottom)
  walk_plainly(reach(0, (row - top + 1) * stride + column - left + 2, 0.0), stride, farthest)

  local cells, full = map.cells, radius > 0 and radius * STRAIGHT or 1
  strength = single(strength * 1.0)
  for at_row = top, bottom do
    local from, to = (at_row - top + 1) * stride + 2 - left, at_row * map.width + 1
    for i = left, right do
      local distance = distances[from + i]
      if distance >= 0.0 and distance <= farthest then
        cells[to + i] = single(cells[to + i] + single(single(curve(distance / full)) * strength))
      end
    end
  end
end

local function read_costs(map, cost, stride)
  for row = 0, map.height - 1 do
    for column = 0, map.width - 1 do
      local index, cell = row * map.width + column + 1, (row + 1) * stride + column + 2
      local value = cost and cost[index] or 1.0
      costs[cell] = value
      if distances[cell] > BLOCKED and (value <= 0.0 or value ~= value) then return index end
    end
  end
end

local function turn_over(size, farthest, flee)
  local count = 0
  for cell = 1, size do
    local is_reached = abs(distances[cell]) <= farthest
    distances[cell] = is_reached and distances[cell] * -flee or BLOCKED
    if is_reached then
      count, queue[count + 1] = count + 1, cell
    end
  end
  return count
end

--- `goals` has an x, a y and one more number for each, up to `last`.
function walks.distances(map, cost, goals, last, limit, flee)
  local stride, farthest, count = map.width + 2, farthest_for(limit), 0
  mark_walls(map, 0, 0, map.width - 1, map.height - 1)
  local fault = (cost or flee > 0) and read_costs(map, cost, stride)
  if fault then
    local x, y = grid.center(map, fault)
    return x, y, cost[fault]
  end
  for i = 3, last, 3 do
    local column, row = grid.locate(map, goals[i - 2], goals[i - 1])
    if grid.holds(map, column, row) then count = reach(count, (row + 1) * stride + column + 2, 0.0) end
  end
  local walk = cost and walk_with_costs or walk_plainly
  walk(count, stride, farthest)
  if flee > 0 then
    walk_with_costs(turn_over(stride * (map.height + 2), farthest, flee), stride, FARTHEST)
    farthest = FARTHEST
  end
  map.cost = cost
  local cells, unit = map.cells, map.cell / STRAIGHT
  for row = 0, map.height - 1 do
    for column = 1, map.width do
      local distance = distances[(row + 1) * stride + column + 1]
      cells[row * map.width + column] = abs(distance) <= farthest and single(distance * unit) + 0.0 or huge
    end
  end
end

function walks.map_step(map, x, y, down)
  local column, row = grid.locate(map, x, y)
  if not grid.holds(map, column, row) then return nil end
  local cells, walls, here = map.cells, map.walls, row * map.width + column + 1
  local sign, cost, best, least = down and 1.0 or -1.0, down and map.cost, nil, nil
  for move = 1, 8 do
    local across, rows = ACROSS[move], DOWN[move] * map.width
    local to = here + across + rows
    local is_open = grid.holds(map, column + across, row + DOWN[move])
      and (
        not walls or walls[to] == 0 and (move <= 4 or walls[here + across] == 0 and walls[here + rows] == 0)
      )
    if is_open and sign * cells[to] < sign * cells[here] then
      local rest, length = sign * cells[to], move <= 4 and 1.0 or DIAGONAL / STRAIGHT
      if cost then rest = rest + (cost[here] + cost[to]) * 0.5 * length * map.cell end
      if not best or rest < least then
        best, least = to, rest
      end
    end
  end
  if not best then return nil end
  x, y = grid.center(map, best)
  return x, y, cells[best]
end

return walks
