-- Raiders come for the grain, and leave when they have it or have had enough.
local whim = require "whim"

return whim.package {
  name = "raider",
  decisions = {
    { name = "plunder", weight = 0.5, action = "plunder" },
    {
      name = "attack",
      targets = "world.villagers",
      when = "not target.down",
      momentum = 0.2,
      considerations = {
        { name = "near", input = "distance(agent, target)", range = { 6, 0 } },
        { name = "armed", input = "target.might", range = { 0, 10 }, add = 0.3 },
      },
      action = "strike",
    },
    {
      name = "escape",
      rank = 1,
      when = "agent.sacks >= 3 or agent.health < 25 or now - agent.arrived > 30",
      action = "escape",
    },
  },
}
