-- Random packages, which use every curve and every term of a score, in brains that use every method.
package.path = debug.getinfo(1, "S").source:match "^@(.*)spec/" .. "?.lua;" .. package.path
local random_package = require "spec.support.random_package"
local whim = require "whim"

local IAUS_TYPES = { "linear", "polynomial", "logistic", "logit", "normal", "sine" }
local METHODS = {
  "best",
  "best",
  { "best", ties = "first" },
  "first",
  { "first", cutoff = 0.5 },
  "weighted",
  { "weighted", cutoff = 0.25 },
  { "odds", top = 2 },
}

local scenario = { ticks = 20 }

local function keep_on()
  return "running"
end

function scenario.setup(options)
  local rng = whim.rng(options.seed)
  local agents, world = random_package.scene(rng, 60)
  local state = { rng = rng, agents = agents, world = world, brains = {}, options = {} }
  for i, agent in ipairs(agents) do
    local definition = random_package.definition(rng, { name = "p" .. i, functions = true, noise = true })
    local curve =
      { "iaus", type = IAUS_TYPES[i % 6 + 1], slope = 0.9, exponent = 1.5, x_shift = 0.1, y_shift = 0.05 }
    table.insert(
      definition.decisions[1].considerations,
      { input = "agent.hunger", curve = i % 7 == 0 and math.sqrt or curve }
    )
    for _, decision in ipairs(definition.decisions) do
      decision.action = rng:chance(0.7) and keep_on or nil
    end
    state.options[i] = {
      agent = agent,
      world = world,
      packages = { whim.package(definition) },
      select = METHODS[i % #METHODS + 1],
      momentum = i % 3 / 8,
      seed = i,
    }
    state.brains[i] = whim.brain(state.options[i])
  end
  return state
end

--- `state.before_think`, if there is one, is called with a brain's index and the tick.
function scenario.step(state, tick)
  for i, brain in ipairs(state.brains) do
    if tick == 17 and i % 5 == 0 then brain:force(tick, "d1", state.agents[1]) end
    if state.rng:chance(0.1) then brain:add_priority(random_package.priority(state.rng, state.agents)) end
    if state.rng:chance(0.1) then brain:finish(tick, state.rng:chance(0.5)) end
    if state.before_think then state.before_think(i, tick) end
    brain:update(tick)
  end
  random_package.stir(state.rng, state.agents, state.world)
end

return scenario
