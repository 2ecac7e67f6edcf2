-- The game's own script: it loads the mods in a sandbox, and hands C a crowd, its maps and two templates.
local whim = require "whim"

local capacity, side = ...

local function new_map()
  return whim.map { width = math.ceil(side / 4), height = math.ceil(side / 4), cell = 4 }
end

local rocks, banners, danger, rng = new_map(), new_map(), new_map(), whim.rng "rocks"
for _ = 1, capacity / 4 do
  rocks:set(side * rng:random(), side * rng:random(), 1)
end

local crowd = whim.crowd {
  capacity = capacity,
  packages = { whim.load("soldier.lua", { sandbox = true }) },
  optional = { whim.load("inspired.lua", { sandbox = true }) },
  world = { danger = danger },
  linked = { "world.soldiers" },
  claims = whim.claims(),
  seed = 1,
}
return crowd, rocks, banners, danger, whim.template { radius = 14 }, whim.template { radius = 30 }
