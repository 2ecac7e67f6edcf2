-- examples/colony beside the same game with its searches and reservations in Lua, and at ten times the size.
-- Then a crowd that searches a linked list, at two sizes.
local by_hand = require "spec.bench.colony_by_hand"
local example = require("spec.support.examples").load("colony", "actions", "colony", "things")
local harness = require "spec.bench.harness"
local whim = require "whim"

local SETTLERS, TICKS, PASSES = 200, 150, 10
local colony, settler = example.colony, whim.load "examples/colony/settler.json"

local function play(world, ticks)
  for _ = 1, ticks do
    colony.step(world)
  end
end

local function think(world)
  for _ = 1, PASSES do
    for _, brain in ipairs(world.brains) do
      brain:think(world.now)
    end
  end
end

local function check_alike(a, b)
  for _, list in ipairs { "settlers", "things" } do
    assert(#a[list] == #b[list])
    for i, each in ipairs(a[list]) do
      for key, value in pairs(each) do
        assert(type(value) == "table" or b[list][i][key] == value, "the two colonies have parted")
      end
    end
  end
end

local worlds = {}

-- The times of a settler's update, and then of his think, in the example and in a rival to it. Only those two are
-- in memory, since a collection costs whoever starts it as much as all that there is.
local function race(found_rival, rounds)
  local function time(work, repeats, ...)
    local contenders = {}
    for _, name in ipairs { "whim", "rival" } do
      contenders[name] = function()
        work(worlds[name], TICKS)
      end
    end
    local times = harness.race(contenders, ...)
    return { whim = times.whim / repeats / SETTLERS, rival = times.rival / repeats / #worlds.rival.settlers }
  end
  local updates = time(play, TICKS, rounds, function()
    worlds.whim, worlds.rival = colony.new(settler, 1, SETTLERS), found_rival()
    collectgarbage()
  end)
  return updates, time(think, PASSES)
end

harness.heading "The colony: 200 settlers among 2,500 things"
local FASTER, FLAT = not jit and { at_least = 5 } or nil, { at_most = 1.5 }
local updates, thinks = race(function()
  return by_hand(example, 1, SETTLERS)
end)
check_alike(worlds.whim, worlds.rival)
harness.speedup("an update, over 150 ticks", updates.whim, "Lua glue", updates.rival, FASTER)
harness.speedup("a think alone, after those", thinks.whim, "Lua glue", thinks.rival, FASTER)

updates, thinks = race(function()
  return colony.new(settler, 1, 10 * SETTLERS)
end, 3)
harness.figure("an update among ten times as many", updates.rival / updates.whim, "x", FLAT)
harness.figure("a think among ten times as many", thinks.rival / thinks.whim, "x", FLAT)

local function tick()
  colony.step(worlds.whim)
end
harness.figure(
  "garbage of a tick in which jobs start",
  harness.allocated(tick) / SETTLERS,
  " bytes a settler"
)

-- Settlers who get nowhere think, search and take their steps, but once their needs are at their height,
-- no job starts or ends.
for _, each in ipairs(worlds.whim.settlers) do
  each.speed = 0
end
play(worlds.whim, 400)
harness.figure("garbage of a steady tick", harness.allocated(tick), " bytes", { at_most = 0 })

local hunter = whim.package {
  name = "hunter",
  decisions = {
    { name = "wander", weight = 0.05 },
    {
      name = "chase",
      targets = "nearest(world.units, agent, 4, 30, it.team ~= agent.team)",
      considerations = {
        { input = "distance(agent, target)", range = { 30, 0 } },
        { input = "target.health", range = { 150, 0 } },
      },
    },
  },
}

-- Everyone moves before each think, which indexes them afresh.
local function crowd_of(count)
  local crowd = whim.crowd { capacity = count, packages = { hunter }, linked = { "world.units" } }
  local rng, side, now = whim.rng(1), math.sqrt(count * 100), 0
  local rows, teams, healths, xs, ys = {}, {}, {}, { {}, {} }, {}
  for row = 1, count do
    rows[row], teams[row], healths[row], ys[row] = row, row % 2, rng:random(1, 100), rng:random() * side
    xs[1][row] = rng:random() * side
    xs[2][row] = xs[1][row] + rng:normal()
  end
  crowd:column("team"):fill(teams)
  crowd:column("health"):fill(healths)
  crowd:column("y"):fill(ys)
  crowd:link("world.units", rows)
  local x = crowd:column "x"
  return function()
    now = now + 1
    x:fill(xs[now % 2 + 1])
    crowd:think(now)
  end
end

harness.heading "A crowd in which each weighs its 4 nearest enemies"
local small, large = crowd_of(2000), crowd_of(20000)
local crowds = harness.race { small = small, large = large }
harness.figure("a row among 2,000", crowds.small / 2000 * 1e6, " us")
harness.figure("a row among 20,000", crowds.large / 20000 * 1e6, " us")
harness.figure("so ten times as many cost each", crowds.large / crowds.small / 10, "x", FLAT)
harness.figure("garbage of a think", harness.allocated(large), " bytes", { at_most = 0 })
