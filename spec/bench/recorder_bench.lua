-- What the recorder costs a think: once it has stopped, while it keeps every think or few, and in the page.
-- Then what it costs the colony.
package.path = "examples/colony/?.lua;" .. package.path
local Page = require "spec.tools.page"
local brain_race = require "spec.bench.brain_race"
local colony = require "colony"
local harness = require "spec.bench.harness"
local random_package = require "spec.support.random_package"
local skirmish = require "spec.bench.skirmish"
local whim = require "whim"

local AGENTS, ROUNDS = 40, 9
local AT_MOST, ROOMY = { at_most = 10 }, { bytes = 3e7 }

local function random_scene()
  local rng = whim.rng(4)
  local agents, world = random_package.scene(rng, AGENTS)
  return { agents = agents, world = world, definition = random_package.definition(rng), ticks = 100 }
end

local function changing_skirmish()
  local agents = skirmish.agents(AGENTS)
  return {
    agents = agents,
    definition = skirmish.definition "expressions",
    ticks = 10,
    stir = brain_race.rotate,
  }
end

local function with_boosted_target()
  local scene = changing_skirmish()
  scene.boosts = true
  return scene
end

-- Returns a function that plays a round, and the recorder.
local function game(scene, options)
  local package, brains, now = whim.package(scene.definition), {}, 0
  local recorder = options and whim.recorder(options)
  for i, agent in ipairs(scene.agents) do
    brains[i] = whim.brain { agent = agent, world = scene.world, packages = { package }, seed = i }
    if scene.boosts then brains[i]:add_priority { target = agent.enemies[1], boost = "small" } end
    if recorder then recorder:watch(brains[i]) end
  end
  if scene.stopped then recorder:stop() end
  return function()
    for _ = 1, scene.ticks do
      now = now + 1
      if scene.stir then scene.stir(scene.agents) end
      for i = 1, AGENTS do
        brains[i]:think(now)
      end
      if recorder and not scene.stopped then recorder:tick() end
    end
  end,
    recorder
end

local function compare(label, new_scene, options, target, stopped)
  local scene = new_scene()
  scene.stopped = stopped
  local watched, recorder = game(scene, options)
  local times, thinks =
    harness.race({ watched = watched, never = game(new_scene()) }, ROUNDS), AGENTS * scene.ticks
  local each = ("%s, %s"):format(label, harness.time(times.watched / thinks))
  harness.figure(each, times.watched / times.never, "x", target)
  return recorder, thinks * ROUNDS
end

local function time_page(recorder, thinks)
  local start, page = os.clock(), recorder:html()
  assert(not page:find("To fit, the page", 1, true), "some thinks were not kept")
  harness.figure("  and to write it into the page", (os.clock() - start) / thinks * 1e6, " us")
end

harness.heading "The recorder: a think, beside one that was never watched"
compare("after recorder:stop()", random_scene, {}, nil, true)
time_page(compare("every think kept", random_scene, ROOMY, AT_MOST))
compare("most thinned out", random_scene, { ticks = 1e6, bytes = 300000 }, AT_MOST)
time_page(compare("54 options that keep changing", changing_skirmish, ROOMY, AT_MOST))
compare("the same, one target boosted", with_boosted_target, ROOMY, AT_MOST)

local SETTLERS, WATCHED, TICKS, POLL_TICKS = 200, 20, 300, 6

-- Every run plays the same game. The page asks over a socket for every timeline and one settler's thinks, ten times in
-- 60 ticks. It runs in this process, so its time counts too.
local function settle(watched, is_live)
  local world = colony.new(whim.load "examples/colony/settler.json", 1, SETTLERS)
  local recorder = whim.recorder()
  for i = 1, watched do
    recorder:watch(world.brains[i])
  end
  local page = is_live and Page.open(recorder)
  return function()
    for _ = 1, POLL_TICKS do
      if not page or recorder:serve() then colony.step(world) end
      if watched > 0 then recorder:tick() end
    end
    if page then assert(page:news(1).last == world.now) end
  end,
    recorder
end

-- One game at a time, so that each pays for collecting its own heap.
local seconds = {}
for _ = 1, 3 do
  for i, case in ipairs { { 0 }, { WATCHED }, { WATCHED, true } } do
    local play, recorder = settle(case[1], case[2])
    collectgarbage()
    local start = os.clock()
    for _ = 1, TICKS / POLL_TICKS do
      play()
    end
    seconds[i] = math.min(seconds[i] or math.huge, os.clock() - start)
    recorder:stop()
  end
end

harness.heading(
  ("The recorder: %d settlers, beside %s a tick unwatched"):format(SETTLERS, harness.time(seconds[1] / TICKS))
)
harness.figure(("%d of them recorded in full"):format(WATCHED), seconds[2] / seconds[1], "x")
harness.figure(
  ("%d of them live, with a page asking"):format(WATCHED),
  seconds[3] / seconds[1],
  "x",
  { at_most = 2 }
)
