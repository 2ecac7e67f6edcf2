-- Plays the village and a crowd for a long time while people and packages come and go, and fails if the
-- heap grows.
-- Arguments: the ticks, and the bytes to leak on purpose at each hundredth, to see that it does fail.
local horde = require "spec.soak.horde"
local village = require "spec.support.village"
local whim = require "whim"

local TICKS, LEAK = tonumber(arg[1]), tonumber(arg[2]) or 0
local PARTS, SAMPLES_IN_A_PART = 10, 10
-- What the level may rise by. Over a million ticks, one empty table for each newcomer is three times this.
local ALLOWED_KIB = 128

local world, rng = village.new(1), whim.rng "soak"
-- A game's modules keep what they first loaded, however often it has been reloaded since.
local first_loaded, leaked = {}, {}
for name, content in pairs(world.content) do
  first_loaded[name] = content
end

local function someone()
  local person = world.villagers[rng:random(#world.villagers)]
  return world.brains[person.id], person
end

local function replace_someone(tick)
  local position = rng:random(#world.villagers)
  local newcomer = village.people.villagers(rng)[position]
  newcomer.id = "newcomer " .. tick
  world.brains[world.villagers[position].id], world.villagers[position] = nil, newcomer
  village.minds.give(world, newcomer)
end

local function reload(name, new)
  world.content[name] = whim.reload(world.content[name], new)
end

local function reload_from_file()
  local names = { "villager", "tavern", "militia", "captain", "raider" }
  local name = names[rng:random(#names)]
  reload(name, whim.load(("examples/village/packages/%s.lua"):format(name)))
end

local function patch()
  reload("villager", whim.patch(first_loaded.villager, { work = { weight = 0.4 + rng:random() / 10 } }))
  reload("tavern", whim.patch(world.content.tavern, { gossip = { cooldown = rng:random(8) } }))
end

-- No two quests share a name, a source or a condition, so nothing about one can be used again.
local function grant_a_quest(tick)
  local text = [[{ "name": "quest %d", "decisions": [{ "name": "errand %d", "weight": 3, "cooldown": 2 }] }]]
  local brain = someone()
  brain:add_package(whim.load_string(text:format(tick, tick)), { source = {}, duration = 6 })
end

local function add_priorities(tick)
  local brain, other = someone(), select(2, someone())
  brain:add_priority {
    name = "mood " .. tick,
    tag = "rest",
    cut = "small",
    when = "now < " .. tick + 9,
    duration = 20,
  }
  brain:add_priority { target = other, boost = "small", duration = 30 }
end

local function explain(tick)
  assert(#tostring(someone():explain(tick)) > 0)
end

local function leak(tick)
  if LEAK > 0 then leaked[#leaked + 1] = ("x"):rep(LEAK) .. tick end
end

local EVENTS = {
  { every = 97, replace_someone },
  { every = 1009, reload_from_file },
  { every = 1511, patch },
  { every = 251, grant_a_quest },
  { every = 199, add_priorities },
  { every = 503, explain },
  { every = 23, horde.step },
  { every = 100, leak },
}

local function after_a_tick()
  for _, event in ipairs(EVENTS) do
    if world.now % event.every == 0 then event[1](world.now) end
  end
end

local function heap()
  collectgarbage()
  collectgarbage()
  return collectgarbage "count"
end

-- Raids and caches make the heap rise and fall, so a part's level is its mean.
local levels = {}
for part = 1, PARTS do
  local total = 0
  for sample = 1, SAMPLES_IN_A_PART do
    local share = (part - 1 + sample / SAMPLES_IN_A_PART) / PARTS
    village.play(world, math.floor(TICKS * share + 0.5), after_a_tick)
    total = total + heap()
  end
  levels[part] = total / SAMPLES_IN_A_PART
  print(("tick %7d: %.0f KiB"):format(world.now, levels[part]))
  io.stdout:flush()
end

-- Caches fill during the first part.
local growth = (levels[PARTS - 2] + levels[PARTS - 1] + levels[PARTS] - levels[2] - levels[3] - levels[4]) / 3
print(("the heap grew by %.0f KiB, and may by %d"):format(growth, ALLOWED_KIB))
os.exit(growth <= ALLOWED_KIB and 0 or 1)
