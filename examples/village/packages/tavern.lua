-- Nobody is born knowing these. A tripwire hands them to whoever walks in, and takes them back at
-- the door, so the tavern costs the rest of the village nothing.
local whim = require "whim"

local pastime = { tags = { "leisure" }, action = "visit", params = { place = "tavern" } }

return whim.package {
  name = "tavern",
  when = "world.hour >= 17 and world.hour < 23",
  params = { price = 1 }, -- each house's tripwire names its own
  decisions = {
    {
      name = "drink",
      from = pastime,
      when = "agent.coins >= params.price",
      momentum = 0.2,
      considerations = { { name = "thirsty", input = "agent.thirst", range = { 0, 80 } } },
      action = "drink",
    },
    {
      name = "gossip",
      from = pastime,
      weight = 0.6,
      considerations = {
        { name = "company", input = "world.patrons", range = { 1, 12 } },
        { name = "fresh talk", input = "elapsed", range = { 10, 0 } },
      },
      cooldown = 4,
    },
    {
      name = "sing",
      from = pastime,
      weight = 0.9,
      commit = 2,
      cooldown = 40,
      considerations = {
        { name = "merry", input = "agent.ale", range = { 0, 60 }, curve = "smoothstep" },
        { name = "bold", input = "agent.courage", range = { 40, 100 } },
      },
      action = "sing",
    },
  },
}
