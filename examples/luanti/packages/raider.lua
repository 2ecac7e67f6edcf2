return {
  name = "raider",
  inputs = {
    villagers = function(agent, _, world)
      return world.near(agent.object:get_pos(), 10, "villager")
    end,
    gap = function(agent, target)
      return vector.distance(agent.object:get_pos(), target.object:get_pos())
    end,
  },
  decisions = {
    { name = "march", weight = 0.1, action = "march" },
    {
      name = "attack",
      targets = "villagers",
      momentum = 0.3,
      action = "attack",
      params = { damage = 2 },
      considerations = {
        { name = "near", input = "gap", range = { 12, 0 } },
        { name = "weak", input = "target.health", range = { 40, 0 } },
      },
    },
    { name = "retreat", rank = 1, when = "agent.health < 10", action = "retreat" },
  },
}
