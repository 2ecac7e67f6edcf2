-- What the recorder costs a brain: once it has stopped, and while it keeps every think or few.
local harness = require "spec.bench.harness"
local random_package = require "spec.support.random_package"
local whim = require "whim"

local AGENTS, TICKS = 40, 100

local function game(options, stopped)
  local rng, brains, now = whim.rng(4), {}, 0
  local agents, world = random_package.scene(rng, AGENTS)
  local package, recorder = whim.package(random_package.definition(rng)), options and whim.recorder(options)
  for i, agent in ipairs(agents) do
    brains[i] = whim.brain { agent = agent, world = world, packages = { package }, seed = i }
    if recorder then recorder:watch(brains[i]) end
  end
  if stopped then recorder:stop() end
  return function()
    for _ = 1, TICKS do
      now = now + 1
      for i = 1, AGENTS do
        brains[i]:think(now)
      end
      if recorder and not stopped then recorder:tick() end
    end
  end
end

harness.heading "The recorder, for one think"
local times = harness.race {
  never = game(),
  stopped = game({}, true),
  whole = game {},
  thinned = game { ticks = 1e6, bytes = 300000 },
}
for _, case in ipairs {
  { "stopped", "after recorder:stop()" },
  { "whole", "every think kept" },
  { "thinned", "most thinned out" },
} do
  harness.speedup(case[2], times[case[1]] / AGENTS / TICKS, "never watched", times.never / AGENTS / TICKS)
end
