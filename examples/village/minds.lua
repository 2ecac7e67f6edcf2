-- Which packages each trade is born with.
local actions = require "actions"
local whim = require "whim"

local PACKAGES = {
  captain = { "villager", "militia", "captain" },
  guard = { "villager", "militia" },
  raider = { "raider" },
}

local minds = {}

--- Gives a person a brain. Each has its own stream, so one more person changes nobody else's luck.
function minds.give(world, person)
  local packages = {}
  for i, name in ipairs(PACKAGES[person.trade] or { "villager" }) do
    packages[i] = world.content[name]
  end
  world.brains[person.id] = whim.brain {
    agent = person,
    world = world,
    packages = packages,
    actions = actions,
    rng = world.rng:split(person.id),
  }
end

return minds
