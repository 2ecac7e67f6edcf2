-- Saves a village as plain data, fit for JSON, and makes one that goes on from there.
local minds = require "minds"
local raids = require "raids"
local village = require "village"

local VERSION = 1
local PLAIN =
  { "villagers", "raiders", "drops", "patrons", "last_song", "marked", "raid", "next_raid", "story" }

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for key, inner in pairs(value) do
    result[key] = copy(inner)
  end
  return result
end

local save = {}

function save.write(world)
  local data = { version = VERSION, seed = world.seed, now = world.now, rng = world.rng:save() }
  for _, key in ipairs(PLAIN) do
    data[key] = copy(world[key])
  end
  -- A brain may still have its eye on a raider who fell this tick, so those are saved too.
  data.brains, data.gone = {}, {}
  local function id(thing)
    if thing.gone then data.gone[thing.id] = copy(thing) end
    return thing.id
  end
  for owner, brain in pairs(world.brains) do
    data.brains[owner] = brain:save { id = id }
  end
  return data
end

--- `content` is what `village.new` takes. It may have been modded since the save.
function save.read(content, data)
  assert(data.version == VERSION, "this is not a save of this version of the village")
  local world, things = village.new(content, data.seed), copy(data.gone)
  for _, key in ipairs(PLAIN) do
    world[key] = copy(data[key])
  end
  for _, list in ipairs { world.villagers, world.raiders, world.drops } do
    for _, thing in ipairs(list) do
      things[thing.id] = thing
    end
  end
  local function find(id)
    return things[id]
  end
  for owner, brain in pairs(data.brains) do
    minds.give(world, things[owner])
    world.brains[owner]:restore(brain, { find = find, packages = { content.tavern } })
  end
  world.rng:restore(data.rng)
  village.set_clock(world, data.now)
  raids.map_threat(world)
  return world
end

return save
