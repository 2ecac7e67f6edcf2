-- The game's own script: it loads the mod in a sandbox, and hands C a crowd, a map and a template.
local whim = require "whim"

local capacity, side = ...
local danger = whim.map { width = 256, height = 256, cell = side / 256 }
local crowd = whim.crowd {
  capacity = capacity,
  packages = { whim.load("soldier.lua", { sandbox = true }) },
  world = { danger = danger },
  seed = 1,
}
return crowd, danger, whim.template { radius = side / 8 }, whim.rng "battle"
