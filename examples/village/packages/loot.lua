-- What a fallen raider leaves. `agent` is the raider, and false is no drop.
local whim = require "whim"

local treasure = whim.weighted { { "a silver ring", 3 }, { "a garnet brooch", 1 } }

return whim.weighted {
  { "a purse", 4 },
  { "a rusty axe", 3 },
  { "a wolfskin cloak", 2 },
  { treasure, "agent.might / 5" },
  { "the chief's horn", 20, when = "agent.chief" },
  { false, 3 },
}
