-- Raiders come, fall or get away, and leave things behind. Villagers know of them by the threat map.
local calendar = require "calendar"
local minds = require "minds"
local people = require "people"
local story = require "story"
local whim = require "whim"

local MENACE = whim.template { radius = 10 }
local FIRST_HALVES = { "Gr", "Sk", "V", "Kr", "H", "M", "Thr", "R", "Gn", "Dr" }
local SECOND_HALVES = { "im", "arr", "orga", "ell", "ask", "ulf", "ain", "uska", "ash", "ogg" }
local CAMPS = {
  { name = "out of the east woods", x = 45, y = 18 },
  { name = "up the west road", x = 2, y = 18 },
  { name = "over the north ridge", x = 24, y = 33 },
}

local raids = {}

function raids.map_threat(world)
  world.threat:clear():stamp_all(MENACE, world.raiders)
end

local function begin(world)
  local rng = world.rng
  local camp, names = CAMPS[rng:random(#CAMPS)], rng:sample(FIRST_HALVES, rng:random(5, 7))
  world.raid = { number = world.raid.number + 1, fallen = 0, sacks = 0 }
  for i = 1, #names do
    names[i] = names[i] .. SECOND_HALVES[rng:random(#SECOND_HALVES)]
    local raider = people.raider(rng, ("raider %d.%d"):format(world.raid.number, i), names[i], camp, i == 1)
    raider.arrived = world.now
    world.raiders[i] = raider
    minds.give(world, raider)
  end
  world.next_raid = world.now + rng:random(calendar.DAY, 2 * calendar.DAY)
  story.tell(world, "Raiders! %d come %s, led by %s.", #names, camp.name, names[1])
end

local function fall(world, raider)
  local item = world.content.loot:pick(world.rng, { agent = raider })
  world.raid.fallen = world.raid.fallen + 1
  story.tell(world, "%s fells %s%s.", raider.struck_by, raider.name, item and ", who drops " .. item or "")
  if item then
    local drop =
      { id = "drop of " .. raider.id, name = item, x = raider.x, y = raider.y, dropped = world.now }
    table.insert(world.drops, drop)
  end
end

local function leave(world, raider)
  if raider.health == 0 then
    fall(world, raider)
  else
    world.raid.sacks = world.raid.sacks + raider.sacks
  end
  if world.marked == raider.id then world.marked = false end
  raider.gone, world.brains[raider.id] = true, nil
  if #world.raiders == 0 then
    story.tell(
      world,
      "The raid is over. Raiders felled: %d. Sacks lost: %d.",
      world.raid.fallen,
      world.raid.sacks
    )
  end
end

function raids.step(world)
  for i = #world.raiders, 1, -1 do
    local raider = world.raiders[i]
    if raider.health == 0 or raider.gone then leave(world, table.remove(world.raiders, i)) end
  end
  for i = #world.drops, 1, -1 do
    local drop = world.drops[i]
    if drop.gone or world.now - drop.dropped > calendar.DAY then table.remove(world.drops, i) end
  end
  if world.now >= world.next_raid and #world.raiders == 0 then begin(world) end
  raids.map_threat(world)
end

return raids
