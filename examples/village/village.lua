-- The game: a world, and what happens to it in a tick. Packages read this table as `world`.
local calendar = require "calendar"
local minds = require "minds"
local people = require "people"
local raids = require "raids"
local story = require "story"
local whim = require "whim"

local village = {}

--- The files of packages/. `village.new` takes what they return, under these names.
village.CONTENT = { "villager", "tavern", "militia", "captain", "raider", "loot" }

function village.set_clock(world, tick)
  world.now, world.hour = tick, calendar.hour(tick)
  world.night = world.hour >= 22 or world.hour < 6
end

function village.new(content, seed)
  local rng = whim.rng(seed)
  local world = {
    content = content,
    seed = seed,
    rng = rng,
    places = people.PLACES,
    villagers = people.villagers(rng),
    raiders = {},
    drops = {},
    brains = {}, -- by id
    threat = whim.map { width = 25, height = 19, cell = 2, x = -1, y = -1 },
    door = whim.tripwire {
      name = "the Crooked Goose",
      x = people.PLACES.tavern.x,
      y = people.PLACES.tavern.y,
      radius = 3,
      package = content.tavern,
      params = { price = 6 },
    },
    patrons = 0,
    last_song = 0,
    marked = false,
    raid = { number = 0 },
    next_raid = rng:random(100, 130),
    story = story.new(),
  }
  village.set_clock(world, 0)
  for _, villager in ipairs(world.villagers) do
    minds.give(world, villager)
  end
  return world
end

local function live(world, villager)
  people.change(villager, "hunger", 2)
  people.change(villager, "fatigue", 1)
  people.change(villager, "ale", -2)
  local brain = world.brains[villager.id]
  local in_tavern = world.door:check(brain, villager)
  local doing = brain:update(world.now) or "nothing"
  villager.doing, villager.spent[doing] = doing, (villager.spent[doing] or 0) + 1
  return in_tavern
end

local function count(world, doing)
  local total = 0
  for _, villager in ipairs(world.villagers) do
    if villager.doing == doing then total = total + 1 end
  end
  return total
end

local function observe(world)
  if world.hour == 10 then story.tell(world, "%d are at work.", count(world, "work")) end
  if world.hour == 20 then story.tell(world, "%d are in %s.", world.patrons, world.door.name) end
  if world.hour == 23.75 then story.tell(world, "%d are asleep.", count(world, "sleep")) end
  if #world.raiders > 0 and not world.raid.panic and count(world, "flee") >= 5 then
    world.raid.panic = true
    story.tell(world, "%d villagers drop everything and run.", count(world, "flee"))
  end
end

function village.step(world, tick)
  village.set_clock(world, tick)
  local patrons = 0
  for _, villager in ipairs(world.villagers) do
    if live(world, villager) then patrons = patrons + 1 end
  end
  world.patrons = patrons
  for _, raider in ipairs(world.raiders) do
    if raider.health > 0 then raider.doing = world.brains[raider.id]:update(tick) end
  end
  observe(world)
  raids.step(world)
end

return village
