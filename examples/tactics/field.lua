-- The battlefield, and the rules of moving and seeing on it.
local whim = require "whim"

local field = {}

field.walls = whim.map {
  text = [[
    ################################################
    #..............................................#
    #..........###..........#..........##..........#
    #..........#............#...........#..........#
    #..........#......##....#....#......#..........#
    #............................#.................#
    #......##...........#...........##.....##......#
    #...................#......#...................#
    #......##.....##...........#...........##......#
    #.................#............................#
    #..........#......#....#....##......#..........#
    #..........#...........#............#..........#
    #..........##..........#..........###..........#
    #..............................................#
    ################################################
  ]],
}

function field.new_map()
  return whim.map({ like = field.walls }):set_walls(field.walls)
end

-- 1 beside a wall, where half of all arrows miss, and 0 in the open.
field.shelter =
  whim.recipe("near > 0", { near = field.new_map():add(field.walls):blur() }):into(field.new_map())

function field.distance(a, b)
  return math.sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y))
end

function field.can_see(from, to)
  local steps = math.ceil(2 * field.distance(from, to))
  for step = 1, steps - 1 do
    local share = step / steps
    if field.walls:at(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share) ~= 0 then
      return false
    end
  end
  return true
end

local route, everywhere = field.new_map(), whim.template { radius = 100 }

-- Takes one step up a flood from the goal, to a cell where nobody stands. False if there is none.
function field.walk(unit, goal, units)
  route:clear():flood(everywhere, goal)
  for _, other in ipairs(units) do
    if other ~= unit then route:set(other, 0) end
  end
  local x, y = route:step(unit)
  if not x then return false end
  unit.x, unit.y = x, y
  return true
end

return field
