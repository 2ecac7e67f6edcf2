-- A director for a zombie shooter. After each lull it draws a surge, so that players cannot learn
-- the rhythm. A surge with nowhere to spawn fails, and the Random Selector draws another.
local whim = require "whim"

local T = whim.tree

local surge = T.random {
  name = "surge",
  fail_weight = 2, -- sometimes the scariest thing is nothing at all
  { weight = 5, T.action "mob" },
  { weight = 3, T.action "ambush" },
  { weight = "1 + 4 * world.progress", enabled = "world.progress > 0.25", T.action "brute" },
}

return T.sequence {
  T.wait "params.lull + 20 * world.stress",
  T.selector {
    T.guard("world.stress < 0.6", surge),
    T.action "hold_back",
  },
  T.action "await_calm",
}
