-- A brain whose priority's `when` raises until the third tick.
local whim = require "whim"

local package = whim.package {
  name = "sleeper",
  decisions = { { name = "rest" }, { name = "work", weight = 0.5 } },
  priorities = { { decision = "work", boost = 3, when = "agent.debt > 0" } },
}

return {
  ticks = 3,
  setup = function()
    return {
      brain = whim.brain { agent = { name = "Nod" }, packages = { package }, on_error = function() end },
    }
  end,
  step = function(state, tick)
    state.brain.agent.debt = tick >= 3 and 0 or nil
    state.brain:think(tick)
  end,
}
