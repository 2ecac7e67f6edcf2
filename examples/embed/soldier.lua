-- A modder's package. The game finds out what it reads, and binds that to its own structs.
local whim = require "whim"

return whim.package {
  name = "soldier",
  params = { reach = 30 },
  decisions = {
    { name = "advance", weight = 0.2 },
    {
      name = "attack",
      targets = "agent.enemies",
      when = "agent.armed and distance(agent, target) < params.reach",
      momentum = 0.15,
      considerations = {
        { name = "near", input = "distance(agent, target)", range = { "params.reach", 0 } },
        { name = "weak", input = "target.health", range = { 130, 0 }, curve = { "power", exponent = 0.7 } },
      },
    },
    {
      name = "flee",
      weight = 1.5,
      commit = 0.5,
      considerations = {
        {
          name = "hurt",
          input = "agent.health / 100",
          curve = { "logistic", midpoint = 0.3, steepness = -12 },
        },
        { name = "danger", input = "sample(world.danger, agent)" },
      },
    },
    {
      name = "heal",
      when = 'agent.role == "medic"',
      cooldown = 0.4,
      considerations = { { input = "agent.health", range = { 100, 20 } } },
    },
  },
}
