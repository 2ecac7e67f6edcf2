-- A modder's package. The game finds out what it reads, and binds that to its own structs.
local whim = require "whim"

return whim.package {
  name = "soldier",
  decisions = {
    { name = "advance", weight = 0.2 },
    {
      name = "shoot",
      tags = { "brave" },
      when = 'agent.role == "archer"',
      targets = "nearest(world.soldiers, agent, 3, 20, it.team ~= agent.team)",
      momentum = 0.15,
      retry = 1,
      considerations = {
        { name = "near", input = "distance(agent, target)", range = { 30, 0 } },
        { name = "weak", input = "target.health", range = { 200, 0 } },
      },
    },
    {
      name = "duel",
      tags = { "brave" },
      when = 'agent.role == "swordsman"',
      targets = "nearest(world.soldiers, agent, 2, 12, it.team ~= agent.team)",
      claim = { name = "melee", limit = 2 },
      weight = 0.6,
    },
    {
      name = "heal",
      when = 'agent.role == "medic"',
      targets = "nearest(world.soldiers, agent, 2, 12, it.team == agent.team and it.health < 50)",
      claim = { name = "care" },
      cooldown = 0.5,
    },
    {
      name = "flee",
      tags = { "timid" },
      commit = 0.3,
      considerations = {
        { name = "hurt", input = "agent.health", range = { 160, 0 } },
        { name = "danger", input = "sample(world.danger, agent)" },
      },
    },
  },
}
