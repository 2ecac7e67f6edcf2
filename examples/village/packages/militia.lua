-- Held on top of villager.lua, by the guards and their captain.
local whim = require "whim"

return whim.package {
  name = "militia",
  decisions = {
    {
      name = "fight",
      rank = 1,
      targets = "world.raiders",
      when = "distance(target, world.places.granary) < 22",
      momentum = 0.1,
      considerations = {
        {
          name = "near",
          input = "distance(agent, target)",
          range = { 40, 0 },
          curve = { "linear", low = 0.2 },
        },
        { name = "wounded", input = "target.health", range = { 100, 0 }, add = 0.3 },
      },
      action = "strike",
    },
    {
      -- Hides the villager's flee: a guard runs only when badly hurt.
      name = "flee",
      replace = true,
      rank = 2,
      when = "agent.health < 50 - agent.courage / 4 and #world.raiders > 0",
      action = "flee",
    },
  },
  on = {
    -- A boost and not an order: a guard with a raider at arm's length may still finish that one.
    marked = function(brain, raider)
      brain:add_priority { name = "the captain's mark", target = raider, boost = "extreme", duration = 8 }
    end,
  },
}
