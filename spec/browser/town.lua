-- A large recording: 200 agents who wander, with four needs and targets, under a map that keeps changing.
local whim = require "whim"

local NEEDS = { "hunger", "thirst", "fatigue", "boredom" }

local decisions = { { name = "idle", weight = 0.15 } }
for i, need in ipairs(NEEDS) do
  decisions[i + 1] = {
    name = "ease " .. need,
    targets = "world.places",
    momentum = 0.5,
    params = { need = need },
    considerations = {
      { name = need, input = "agent." .. need, curve = { "logistic", midpoint = 0.6 } },
      { name = "near", input = "distance(agent, target)", range = { 120, 0 } },
      { name = "safe", input = "sample(world.threat, target)", curve = { "inverse", low = 0.5 } },
    },
    action = function(agent, target, run)
      agent.x, agent.y = agent.x + (target.x - agent.x) / 20, agent.y + (target.y - agent.y) / 20
      agent[run.params.need] = math.max(agent[run.params.need] - 0.05, 0)
      return "running"
    end,
  }
end
local townsfolk = whim.package { name = "townsfolk", decisions = decisions }
local reach = whim.template { radius = 20 }

local scenario = { ticks = 5000 }

function scenario.setup()
  local world, rng = { threat = whim.map { width = 64, height = 64 }, places = {}, brains = {} }, whim.random
  for i = 1, 3 do
    world.places[i] = { name = "well " .. i, x = rng:random(63), y = rng:random(63) }
  end
  for i = 1, 200 do
    local agent = { name = "agent " .. i, x = rng:random(63), y = rng:random(63) }
    for _, need in ipairs(NEEDS) do
      agent[need] = rng:random()
    end
    world.brains[i] = whim.brain { agent = agent, world = world, packages = { townsfolk } }
  end
  return world
end

function scenario.step(world, tick)
  world.threat:clear():stamp(reach, 32 + 25 * math.cos(tick / 90), 32 + 25 * math.sin(tick / 70))
  for _, brain in ipairs(world.brains) do
    local need = NEEDS[whim.random:random(#NEEDS)]
    brain.agent[need] = math.min(brain.agent[need] + 0.03, 1)
    brain:update(tick)
  end
end

return scenario
