-- A plain table, so it needs no `require`. Named functions are called at most once a think.
return {
  name = "villager",
  inputs = {
    here = function(agent)
      return agent.object:get_pos()
    end,
    there = function(_, target)
      return target.object:get_pos()
    end,
    raiders = function(agent, _, world)
      return world.near(agent.object:get_pos(), 12, "raider")
    end,
  },
  decisions = {
    { name = "farm", weight = 0.3, action = "farm" },
    {
      name = "eat",
      momentum = 0.5,
      cooldown = 10,
      action = "eat",
      considerations = { { input = "agent.hunger", range = { 0, 100 }, curve = "quadratic" } },
    },
    {
      name = "flee",
      weight = 1.5,
      commit = 1.5,
      action = "flee",
      considerations = {
        { name = "danger", input = "sample(world.threat, here)", range = { 0, 0.5 } },
        { name = "afraid", input = "1 - agent.courage * agent.health / 20" },
      },
    },
    {
      name = "fight",
      targets = "raiders",
      momentum = 0.2,
      action = "attack",
      params = { damage = 4 },
      considerations = {
        { name = "near", input = "distance(here, there)", range = { 14, 0 } },
        { name = "brave", input = "agent.courage * agent.health", range = { 0, 20 } },
      },
    },
  },
}
