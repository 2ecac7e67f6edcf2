-- The modules of examples/village, loaded without leaving their short names behind.
local FOLDER = "examples/village"
local MODULES = { "actions", "calendar", "minds", "people", "raids", "report", "save", "story", "village" }

local path = package.path
package.path = FOLDER .. "/?.lua;" .. path
local modules = {}
for _, name in ipairs(MODULES) do
  modules[name] = require(name)
end
local scenario = dofile(FOLDER .. "/scenario.lua")
package.path = path
for _, name in ipairs(MODULES) do
  package.loaded[name] = nil
end

function modules.new(seed)
  return scenario.setup { seed = seed, folder = FOLDER }
end

--- Steps a village up to the tick `last`, calling `watch(world)` after each.
function modules.play(world, last, watch)
  for tick = world.now + 1, last do
    scenario.step(world, tick)
    if watch then watch(world) end
  end
  return world
end

return modules
