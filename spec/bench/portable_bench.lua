-- The portable back end: brains beside hand-written Lua, and everything else beside the C core.
local examples = require "spec.support.examples"
local harness = require "spec.bench.harness"
local skirmish = require "spec.bench.skirmish"

local SETTLERS, TICKS = 200, 30

local function unload()
  for name in pairs(package.loaded) do
    if name:find "^whim" then package.loaded[name] = nil end
  end
end

-- The colony, on a fresh portable whim. Returns that too.
local function colony_on_portable(has_load)
  unload()
  if not has_load then require("whim.support.host").loadstring = error end
  package.loaded["whim.backend"] = require "whim.portable"
  local whim, colony = require "whim", examples.load("colony", "actions", "colony", "things").colony
  local world = colony.new(whim.load "examples/colony/settler.json", 1, SETTLERS)
  local work = {}
  function work.update()
    for _ = 1, TICKS do
      colony.step(world)
    end
  end
  function work.think()
    for _ = 1, TICKS do
      for _, brain in ipairs(world.brains) do
        brain:think(world.now)
      end
    end
  end
  return work, whim
end

local c = require "whim"
-- As whim.backend does, which is passed over here.
if jit then jit.opt.start("maxmcode=40960", "maxtrace=8000") end
local on_closures = colony_on_portable(false)
local on_generated, portable = colony_on_portable(true)
assert(c.backend == "c" and portable.backend == "portable")

local brain_race = require "spec.bench.brain_race"

local flushes = 0
if jit then jit.attach(function(event)
  flushes = flushes + (event == "flush" and 1 or 0)
end, "trace") end

harness.heading "Portable back end: one think of 12 decisions and 54 options"
brain_race.race("expressions", {}, 5, 3.5)
brain_race.race("expressions, scattered enemies", { scattered = true }, 1.2, 1.1)
brain_race.race("expressions, all needs change every think", { changing = true }, 3, 3)
brain_race.race("functions", { style = "functions" }, 1, 1)
brain_race.memory()

local function race_colonies(label, work)
  local times, calls =
    harness.race { generated = on_generated[work], closures = on_closures[work] }, SETTLERS * TICKS
  harness.speedup(label, times.generated / calls, "closures", times.closures / calls, { at_least = 3 })
end

harness.heading "Portable back end: generated code in the colony"
race_colonies("an update, with its tree and actions", "update")
race_colonies("a think alone, after those", "think")
if jit then harness.figure("flushes of LuaJIT's traces, in all the above", flushes, "", { at_most = 0 }) end

-- Among 200 agents every decision has its turn, so all of the package's code is generated.
local agents, baseline, think = skirmish.agents(200), skirmish.baseline(), nil
local first = harness.race(
  {
    cold = function()
      think()
    end,
    later = function()
      think()
    end,
    plain = function()
      for _, agent in ipairs(agents) do
        baseline(agent)
      end
    end,
  },
  nil,
  function()
    think = brain_race.thinker(brain_race.brains_for(agents, skirmish.definition "expressions"))
  end
)
harness.heading "Portable back end: compiling"
harness.figure(
  "a package of 12 decisions",
  (first.cold - first.later) / first.plain * #agents,
  " plain thinks",
  { at_most = 300 }
)

local SIDE = 64

-- Each job is a label, how many calls make a round, and the call.
local function jobs_for(whim)
  local rng, near, weights = whim.rng(1), whim.template { radius = 10 }, {}
  local noise = whim.noise { seed = 1, frequency = 0.1 }
  local a = noise:fill(whim.map { width = SIDE, height = SIDE })
  local b, out = whim.map({ like = a }):add(a):invert(), whim.map { like = a }
  local recipe = whim.recipe("(a - 2 * b) * near", { a = a, b = b, near = near })
  for i = 1, 1000 do
    weights[i] = { i, rng:random() }
  end
  local loot = whim.weighted(weights)
  -- stylua: ignore
  return {
    { "a random number", 20000, function() return rng:random() end },
    { "a pick from 1,000 items", 10000, function() return loot:pick(rng) end },
    { "noise at a point, in 2D", 5000, function(i) return noise:at(i, 0.5) end },
    { "a stamp of radius 10", 500, function(i) out:stamp(near, 10 + i % 40, 30) end },
    { "a flood of radius 10", 100, function(i) out:flood(near, 10 + i % 40, 30) end },
    { "the best cell of a recipe within 10", 200, function(i) return recipe:best(10 + i % 40, 30) end },
    { "scaling a map of 64 by 64", 50, function() b:scale(0.999) end },
    { "blurring it", 10, function() b:blur() end },
    { "spreading it", 10, function() b:spread { decay = 0.01, keep = 0.9 } end },
  }
end

local function round_of(job)
  return function()
    for i = 1, job[2] do
      job[3](i)
    end
  end
end

harness.heading "Portable back end: the rest"
local in_c = jobs_for(c)
for i, job in ipairs(jobs_for(portable)) do
  local times = harness.race { portable = round_of(job), c = round_of(in_c[i]) }
  harness.speedup(job[1], times.portable / job[2], "the C core", times.c / job[2])
end
