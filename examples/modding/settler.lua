-- The base game's own package.
local whim = require "whim"

return whim.package {
  name = "settler",
  decisions = {
    {
      name = "chop",
      weight = 0.5,
      action = "gather",
      params = { place = "wood", gives = "logs", chance = 0.5 },
    },
    {
      name = "eat",
      action = "eat",
      commit = true,
      considerations = { { input = "agent.hunger", range = { 0, 100 }, curve = "quadratic" } },
    },
  },
}
