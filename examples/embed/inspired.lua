-- What a soldier holds near a banner of its own side.
local whim = require "whim"

return whim.package {
  name = "inspired",
  decisions = { { name = "charge", tags = { "brave" }, weight = 0.4 } },
  priorities = { { tag = "timid", cut = 0.5 } },
}
