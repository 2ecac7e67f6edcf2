-- The one resource tree that every commander plays. A leaf is worth what was paid for it, and an
-- order counts from the moment it is given. If only finished units counted, the tree would see the
-- same gap at every tick until the first was built, and order a dozen to fill it.
local prices = require "prices"
local whim = require "whim"

local function leaf(name, manager, when)
  local price = prices[name]
  return {
    value = ("(agent.owned.%s + agent.%s.pending.%s) * %d"):format(
      name,
      manager,
      name,
      price.gold + price.spice
    ),
    afford = ("agent.gold >= %d and agent.spice >= %d"):format(price.gold, price.spice),
    when = when,
    action = function(player)
      return player[manager]:order(name)
    end,
  }
end

return whim.resources {
  root = "total",
  nodes = {
    total = { "military", "buildings", "economy" },
    -- A tower is both a weapon and a building, so it counts in part under each.
    military = { "infantry", "cavalry", { "tower", weight = 0.7 } },
    buildings = { { "tower", weight = 0.5 } },
    economy = { "miner", "harvester" },

    infantry = leaf("infantry", "queue"),
    -- With no spice coming in, saving up for a horse would never end.
    cavalry = leaf("cavalry", "queue", "agent.owned.harvester > 0"),
    tower = leaf("tower", "queue"),
    miner = leaf("miner", "workers"),
    harvester = leaf("harvester", "workers"),
  },
}
