-- Sight and distance fields beside libtcod. The two draw the edges of shadows and corners
-- differently, so they are only held to doing about the same work.
local harness = require "spec.bench.harness"
local native = require "world_senses_native"
local whim = require "whim"

local rng = whim.rng(1)

-- Each says whether a cell is a wall. The first cell and the middle one never are.
local function rocks(share)
  return function()
    return rng:chance(share)
  end
end

local function rooms(column, row)
  return (column % 11 == 10 or row % 11 == 10) and rng:chance(0.7)
end

local function level(side, is_wall)
  local cells, middle = {}, math.floor(side / 2)
  for i = 1, side * side do
    cells[i] = is_wall((i - 1) % side, math.floor((i - 1) / side)) and 1 or 0
  end
  cells[1], cells[middle * side + middle + 1] = 0, 0
  local walls = whim.map({ width = side, height = side }):from_array(cells)
  return whim.map({ like = walls }):set_walls(walls), native.level(side, cells), walls
end

-- Views from round the middle of several maps: too many for the processor to learn their branches.
local RADIUS, LEVELS, REPEATS = 16, 16, 15
local lamp = whim.template { radius = RADIUS, curve = { "step", threshold = 0 } }

local function shine(label, is_wall)
  local views, lit, seen = {}, 0, 0
  for _ = 1, LEVELS do
    local map, tcod_level, walls = level(2 * RADIUS + 1, is_wall)
    for i = 0, 8 do
      local x, y = RADIUS - 1 + i % 3, RADIUS - 1 + math.floor(i / 3)
      if walls:at(x, y) == 0 then
        table.insert(views, rng:random(#views + 1), { map = map, level = tcod_level, x = x, y = y })
        native.shadowcast(tcod_level, x, y, RADIUS)
        seen = seen + native.count_seen(tcod_level)
        for _, value in ipairs(map:clear():shine(lamp, x, y):to_array()) do
          lit = lit + value
        end
      end
    end
  end
  assert(lit > seen / 2 and lit <= seen, label .. ": the contenders disagree")
  local times = harness.race({
    whim = function()
      for _ = 1, REPEATS do
        for i = 1, #views do
          local view = views[i]
          view.map:shine(lamp, view.x, view.y)
        end
      end
    end,
    libtcod = function()
      for _ = 1, REPEATS do
        for i = 1, #views do
          local view = views[i]
          native.shadowcast(view.level, view.x, view.y, RADIUS)
        end
      end
    end,
  }, 15)
  local calls = #views * REPEATS
  harness.speedup(label, times.whim / calls, "libtcod shadow", times.libtcod / calls, { at_least = 3 })
end

harness.heading "shine of radius 16, on 33 by 33"
shine("no walls", rocks(0))
shine("a thirtieth of it walls", rocks(1 / 30))
shine("a tenth of it walls", rocks(0.1))
shine("rooms with gaps in their walls", rooms)

local SIDE = 256
local goals = { { x = SIDE / 2, y = SIDE / 2 } }

local function distances(label, is_wall, options, target)
  local map, tcod_level = level(SIDE, is_wall)
  local paths = native.paths(tcod_level)
  local ratio = map:distances(goals):at(0, 0) / native.dijkstra(paths, SIDE / 2, SIDE / 2)
  assert(ratio > 0.99 and ratio < 1.3, label .. ": the contenders disagree")
  local function work()
    map:distances(goals, options)
  end
  local times = harness.race({
    whim = work,
    libtcod = function()
      native.dijkstra(paths, SIDE / 2, SIDE / 2)
    end,
  }, 15)
  harness.speedup(label, times.whim, "libtcod Dijkstra", times.libtcod, target)
  assert(harness.allocated(work) == 0, label .. " allocates")
end

local function costs(most)
  local cells = {}
  for i = 1, SIDE * SIDE do
    cells[i] = rng:random(most)
  end
  return { cost = whim.map({ width = SIDE, height = SIDE }):from_array(cells) }
end

harness.heading "distances, on 256 by 256"
distances("no walls", rocks(0), nil, { at_least = 4 })
distances("one wall", function(column, row)
  return column == 100 and row > 60 and row < 200
end, nil, { at_least = 4 })
distances("a thousandth of it walls", rocks(0.001), nil, { at_least = 4 })
distances("a hundredth of it walls", rocks(0.01), nil, { at_least = 4 })
distances("a thirtieth of it walls", rocks(1 / 30), nil, { at_least = 4 })
distances("a tenth of it walls", rocks(0.1), nil, { at_least = 4 })
distances("rooms with gaps in their walls", rooms, nil, { at_least = 4 })
-- libtcod does the plain search in these too.
distances("a tenth walls, and costs of 1 to 5", rocks(0.1), costs(5))
distances("a tenth walls, and costs of 1 to 100", rocks(0.1), costs(100))
distances("a tenth walls, fleeing", rocks(0.1), { flee = 1.2 })
