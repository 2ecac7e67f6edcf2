-- The portable back end: brains beside hand-written Lua, and everything else beside the C core.
local harness = require "spec.bench.harness"

local c = require "whim"
for name in pairs(package.loaded) do
  if name:find "^whim" then package.loaded[name] = nil end
end
package.loaded["whim.backend"] = require "whim.portable"
local portable = require "whim"
assert(c.backend == "c" and portable.backend == "portable")

local brain_race = require "spec.bench.brain_race"

harness.heading "Portable back end: one think of 12 decisions and 54 options"
brain_race.race("expressions", {}, 1.2, 1.1)
brain_race.race("expressions, scattered enemies", { scattered = true }, 1.2, 1.1)
brain_race.race("expressions, all needs change every think", { changing = true }, 1, 1)
brain_race.race("functions", { style = "functions" }, 1, 1)
brain_race.memory()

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
