-- Random packages, which use every curve and every term of a score.
package.path = debug.getinfo(1, "S").source:match "^@(.*)spec/" .. "?.lua;" .. package.path
local random_package = require "spec.support.random_package"
local whim = require "whim"

local IAUS_TYPES = { "linear", "polynomial", "logistic", "logit", "normal", "sine" }
local METHODS = { "best", "best", "first", "weighted", { "odds", top = 2 } }

local scenario = { ticks = 30 }

function scenario.setup()
  local agents, world = random_package.scene(whim.random, 60)
  local brains = {}
  for i, agent in ipairs(agents) do
    local definition =
      random_package.definition(whim.random, { name = "p" .. i, functions = true, noise = true })
    local curve =
      { "iaus", type = IAUS_TYPES[i % 6 + 1], slope = 0.9, exponent = 1.5, x_shift = 0.1, y_shift = 0.05 }
    table.insert(
      definition.decisions[1].considerations,
      { input = "agent.hunger", curve = i % 7 == 0 and math.sqrt or curve }
    )
    brains[i] = whim.brain {
      agent = agent,
      world = world,
      packages = { whim.package(definition) },
      select = METHODS[i % 5 + 1],
    }
  end
  return { agents = agents, world = world, brains = brains }
end

function scenario.step(state, tick)
  for i, brain in ipairs(state.brains) do
    if tick == 25 and i % 4 == 0 then brain:force(tick, "d1", state.agents[1]) end
    brain:think(tick)
  end
  random_package.stir(whim.random, state.agents, state.world)
end

return scenario
