-- A brain whose input raises until the third tick, in a game that goes on.
local whim = require "whim"

local decision = { name = "rest", considerations = { { input = "agent.fatigue" } } }
local package = whim.package { name = "sleeper", decisions = { decision } }

return {
  ticks = 4,
  setup = function()
    return { brain = whim.brain { agent = { name = "Nod" }, packages = { package } } }
  end,
  step = function(state, tick)
    state.brain.agent.fatigue = tick >= 3 and 0.5 or nil
    pcall(state.brain.think, state.brain, tick)
  end,
}
