-- Held on top of militia.lua. The action tells every guard, and their own package decides what to do.
local whim = require "whim"

return whim.package {
  name = "captain",
  decisions = {
    {
      name = "command",
      rank = 2,
      targets = "world.raiders",
      when = "not world.marked and distance(target, world.places.granary) < 18",
      cooldown = 4,
      considerations = {
        { name = "strong", input = "target.might", range = { 0, 20 } },
        { name = "thieving", input = "target.sacks", range = { 0, 3 }, add = 1 },
      },
      action = "mark",
    },
  },
}
