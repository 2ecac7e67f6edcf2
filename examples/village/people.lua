-- Who lives where. People are plain data, and their numbers are whole, which any serializer keeps.
local people = {}

people.PLACES = {
  granary = { x = 24, y = 18 },
  tavern = { x = 16, y = 12 },
  fields = { x = 36, y = 24 },
  pond = { x = 12, y = 26 },
  forge = { x = 30, y = 10 },
}

local TRADES = {
  { name = "captain", count = 1, workplace = "granary", might = 14 },
  { name = "guard", count = 7, workplace = "granary", might = 10 },
  { name = "farmer", count = 26, workplace = "fields", might = 2 },
  { name = "fisher", count = 10, workplace = "pond", might = 2 },
  { name = "smith", count = 6, workplace = "forge", might = 4 },
}

local NAMES = [[
  Ada Alder Ansel Beda Bram Bryn Cade Cora Dara Dunn Edda Eli Elsa Fenn Flora Gil Greta
  Hale Hilda Ida Ivo Joan Jory Kit Lark Leif Mabel Milo Nell Noll Odo Orla Pell Pia Quill
  Rolf Rosa Sage Sten Tam Tilda Ulf Una Vera Wat Wren Yara York Zeb Zita
]]

local function scatter(rng, place, x_reach, y_reach)
  return { x = place.x + rng:random(-x_reach, x_reach), y = place.y + rng:random(-y_reach, y_reach) }
end

local function villager(rng, name, trade)
  local home = scatter(rng, people.PLACES.granary, 11, 8)
  return {
    id = name:lower(),
    name = name,
    trade = trade.name,
    might = trade.might,
    x = home.x,
    y = home.y,
    spots = {
      home = home,
      workplace = scatter(rng, people.PLACES[trade.workplace], 3, 3),
      tavern = scatter(rng, people.PLACES.tavern, 2, 2),
    },
    health = 100,
    down = false,
    hunger = rng:random(0, 70),
    fatigue = rng:random(0, 20),
    thirst = rng:random(0, 40),
    courage = rng:random(0, 100),
    ale = 0,
    coins = rng:random(0, 20),
    spent = {}, -- ticks, by decision
  }
end

function people.villagers(rng)
  local names, villagers = {}, {}
  for name in NAMES:gmatch "%a+" do
    names[#names + 1] = name
  end
  rng:shuffle(names)
  for _, trade in ipairs(TRADES) do
    for _ = 1, trade.count do
      villagers[#villagers + 1] = villager(rng, names[#villagers + 1], trade)
    end
  end
  return villagers
end

function people.raider(rng, id, name, camp, chief)
  local spot = scatter(rng, camp, 2, 2)
  return {
    id = id,
    name = name,
    trade = "raider",
    chief = chief,
    might = chief and 20 or rng:random(8, 14),
    x = spot.x,
    y = spot.y,
    spots = { camp = spot },
    health = chief and 100 or 70,
    sacks = 0,
  }
end

--- Adds to one of a person's numbers, which all run from 0 to 100.
function people.change(person, key, amount)
  person[key] = math.max(0, math.min(100, (person[key] or 0) + amount))
end

local function toward(from, to, pace)
  return from + math.max(-pace, math.min(pace, math.floor(to - from)))
end

--- Takes a step, and says whether the person has arrived.
function people.walk(person, place)
  local pace = person.health < 25 and 1 or person.trade == "raider" and 2 or 3
  person.x, person.y = toward(person.x, place.x, pace), toward(person.y, place.y, pace)
  return math.abs(person.x - place.x) < 1 and math.abs(person.y - place.y) < 1
end

return people
