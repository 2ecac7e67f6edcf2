-- Influence maps beside OpenCV, libtcod and plain Lua. Contenders must agree before they are timed.
local harness = require "spec.bench.harness"
local native = require "maps_native"
local whim = require "whim"

local SIDE, REACH, SPAN, COUNT = 256, 10, 21, 2000
local PLAIN = "plain " .. harness.lua
local floor, min, max = math.floor, math.min, math.max

local rng = whim.rng(1)
-- With a whole radius the outermost cells would be 0, and whim alone would skip them.
local template = whim.template { radius = REACH + 0.5 }

local function blank(side)
  return whim.map { width = side, height = side }
end

local function random_cells(draw)
  local cells = {}
  for i = 1, SIDE * SIDE do
    cells[i] = draw(rng:random())
  end
  return cells
end

local function scattered(margin)
  local points = {}
  for i = 1, COUNT do
    points[i] =
      { x = margin + rng:random() * (SIDE - 2 * margin), y = margin + rng:random() * (SIDE - 2 * margin) }
  end
  return points
end

local a, b, c = random_cells(math.abs), random_cells(math.abs), random_cells(math.abs)
local rocks = random_cells(function(roll)
  return roll < 0.1 and 1 or 0
end)
rocks[SIDE / 2 * SIDE + SIDE / 2 + 1] = 0
local shape = blank(SPAN):stamp(template, REACH, REACH):to_array()
local units, askers = scattered(0), scattered(REACH)
native.prepare(a, b, c, shape, rocks, units, askers, COUNT)

-- The same cells, repeated to fill a map of any size.
local function tiled(cells, side)
  local all = {}
  for row = 0, side - 1 do
    for column = 0, side - 1 do
      all[row * side + column + 1] = cells[row % SIDE * SIDE + column % SIDE + 1]
    end
  end
  return blank(side):from_array(all)
end

local function layers_of(side)
  return { a = tiled(a, side), b = tiled(b, side), c = tiled(c, side), interest = template }
end

local plain, stamped = {}, random_cells(math.abs)

function plain.stamp()
  for i = 1, SIDE * SIDE do
    stamped[i] = 0.0
  end
  for _, unit in ipairs(units) do
    local x, y = floor(unit.x), floor(unit.y)
    local first, last = max(x - REACH, 0), min(x + REACH, SIDE - 1)
    for row = max(y - REACH, 0), min(y + REACH, SIDE - 1) do
      local start = row * SIDE + 1
      local shift = (row - y + REACH) * SPAN + REACH - x + 1 - start
      for i = start + first, start + last do
        stamped[i] = stamped[i] + shape[i + shift]
      end
    end
  end
  return stamped[SIDE / 2 * SIDE + SIDE / 2 + 1]
end

function plain.best()
  local best, where = -math.huge, nil
  for i = 1, SIDE * SIDE do
    local value = (a[i] - 2 * b[i]) * c[i]
    if value > best then
      best, where = value, i
    end
  end
  return best, where
end

function plain.windows()
  local total = 0
  for _, asker in ipairs(askers) do
    local best, corner = -math.huge, (floor(asker.y) - REACH) * SIDE + floor(asker.x) - REACH
    for row = 0, SPAN - 1 do
      local shift = corner + row * (SIDE - SPAN)
      for j = row * SPAN + 1, row * SPAN + SPAN do
        local i = j + shift
        local value = (a[i] - 2 * b[i]) * c[i] * shape[j]
        if value > best then best = value end
      end
    end
    total = total + best
  end
  return total
end

local function repeated(work, times)
  return function()
    for _ = 1, times do
      work()
    end
  end
end

-- Each of `contenders` does `count` pieces of work. The quick ones are repeated.
local function compare(label, count, contenders, target)
  local answer, timed, repeats = contenders.whim(), {}, {}
  for name, work in pairs(contenders) do
    assert(math.abs(work() - answer) <= 1e-5 * math.abs(answer), label .. ": " .. name .. " disagrees")
    repeats[name] = name == PLAIN and 1 or count == 1 and 100 or 4
    timed[name] = repeated(work, repeats[name])
  end
  local times = harness.race(timed, 15)
  for _, name in ipairs { "OpenCV", PLAIN } do
    local own, other = times.whim / repeats.whim / count, times[name] / repeats[name] / count
    harness.speedup(label, own, name, other, name == "OpenCV" and target or nil)
  end
end

local function asking(recipe, points)
  return function()
    local total = 0
    for i = 1, #points do
      local _, _, value = recipe:best(points[i].x, points[i].y)
      total = total + value
    end
    return total
  end
end

local layers, map = layers_of(SIDE), blank(SIDE)
local WINDOWED = "(a - 2 * b) * c * interest"
local whole = whim.recipe("(a - 2 * b) * c", layers)

harness.heading "Influence maps, 256 by 256"
compare("a 21 by 21 stamp, 2,000 by stamp_all", COUNT, {
  whim = function()
    return map:clear():stamp_all(template, units):at(SIDE / 2, SIDE / 2)
  end,
  OpenCV = native.stamp,
  [PLAIN] = plain.stamp,
}, { at_least = 2.5 })
compare("the best cell of (a - 2b) c", 1, {
  whim = function()
    return select(3, whole:best())
  end,
  OpenCV = native.best,
  [PLAIN] = plain.best,
}, { at_least = 2 })
compare("the same in a 21 by 21 interest template", COUNT, {
  whim = asking(whim.recipe(WINDOWED, layers), askers),
  OpenCV = native.windows,
  [PLAIN] = plain.windows,
}, { at_least = 2.5 })

assert(math.abs(map:from_array(a):blur():at(SIDE / 2, SIDE / 2) - native.gaussian()) < 1e-6, "blurs disagree")
local blurs = harness.race {
  whim = repeated(function()
    map:blur()
  end, 100),
  gaussian = repeated(native.gaussian, 100),
  box = repeated(native.box, 100),
}
harness.speedup(
  "blur",
  blurs.whim / 100,
  "OpenCV's faster",
  min(blurs.gaussian, blurs.box) / 100,
  { at_least = 1 }
)

-- libtcod lets a diagonal cut a corner, so its distances are not compared.
local everywhere = whim.template { radius = 4 * SIDE }
map:clear():set_walls(tiled(rocks, SIDE))
local floods = harness.race {
  whim = function()
    map:flood(everywhere, SIDE / 2, SIDE / 2)
  end,
  libtcod = function()
    native.dijkstra(SIDE / 2, SIDE / 2)
  end,
}
assert(map:regions(1e-3)[1].cells > 0.85 * SIDE * SIDE, "the flood is shut in")
harness.speedup(
  "flood the map, a tenth of it walls",
  floods.whim,
  "libtcod Dijkstra",
  floods.libtcod,
  { at_least = 1 }
)

local function flooding(target, points)
  return function()
    for i = 1, #points do
      target:flood(template, points[i].x, points[i].y)
    end
  end
end

-- The same windows in the middle of the large map, and then strewn all over it, where they are
-- mostly out of the cache.
local LARGE = 2048
local large_layers, large_map = layers_of(LARGE), blank(LARGE):set_walls(tiled(rocks, LARGE))
local middle, strewn = {}, {}
for i, asker in ipairs(askers) do
  middle[i] = { x = asker.x + LARGE / 2, y = asker.y + LARGE / 2 }
  strewn[i] = { x = asker.x + SIDE * rng:random(0, 7), y = asker.y + SIDE * rng:random(0, 7) }
end
for _, case in ipairs {
  { "query", asking, whim.recipe(WINDOWED, layers), whim.recipe(WINDOWED, large_layers) },
  { "flood", flooding, map, large_map },
} do
  local label, run, small, large = "a windowed " .. case[1], case[2], case[3], case[4]
  local times =
    harness.race { small = run(small, askers), middle = run(large, middle), strewn = run(large, strewn) }
  harness.figure(label .. ", 2048 against 256", times.middle / times.small, "x", { at_most = 1.5 })
  harness.figure("  with the askers all over the map", times.strewn / times.small, "x", { at_most = 1.5 })
  harness.figure("  allocates", harness.allocated(run(large, middle)), " bytes", { at_most = 0 })
end
