-- On random lists in braces and values(t), a crowd chooses just as brains do.
local backend = require "spec.support.backend"
local whim = require "whim"

local ITEMS = { "world.player", "world.boss", "agent.leader", "agent.mate", "agent", "pal", "params.home" }
local LISTS = { "values(world.all)", "values(agent.known or world.all)", "agent.near", "world.list" }
local GUARDS = { "agent.armed", "world.night" }
local INPUTS = {
  "target.worth * agent.worth",
  "random()",
  "1 / (1 + distance(agent, target))",
  "(1 + #values(target.known or world.all)) / 9",
  function(_, target)
    return target.worth
  end,
}

local function any(rng, list)
  return list[rng:random(#list)]
end

local function guarded(rng, make)
  local form = any(rng, { "%s", "%s", "(GUARD and %s)", "(GUARD and %s or %s)" })
  return (form:gsub("GUARD", any(rng, GUARDS)):format(make(rng), make(rng)))
end

local function item(rng)
  return any(rng, ITEMS)
end

local function list(rng)
  if rng:chance(0.4) then return any(rng, LISTS) end
  local items = {}
  for i = 1, any(rng, { 0, 1, 1, 1, 2, 4 }) do
    items[i] = guarded(rng, item)
  end
  return "{ " .. table.concat(items, ", ") .. " }"
end

local function random_package(rng)
  local decisions = {}
  for i = 1, 3 do
    local count = rng:chance(0.3) and { input = "#(" .. guarded(rng, list) .. " or {})", range = { -1, 5 } }
    decisions[i] = {
      name = "d" .. i,
      targets = guarded(rng, list),
      id = rng:chance(0.2) and "target.x" or nil,
      when = rng:chance(0.3) and "target ~= agent" or nil,
      momentum = 0.1,
      considerations = { { input = any(rng, INPUTS) }, count or nil },
    }
  end
  local function pal(agent)
    return agent.mate
  end
  local params = { home = { x = 0, y = 2, worth = 0.3 } }
  return whim.package { name = "p", params = params, inputs = { pal = pal }, decisions = decisions }
end

local function stir(rng, world, things)
  local function maybe()
    return rng:chance(0.75) and any(rng, things) or nil
  end
  world.player, world.boss, world.night = maybe(), maybe(), rng:chance(0.5)
  world.all, world.list = { a = maybe(), [5] = maybe() }, { any(rng, things), any(rng, things) }
  for _, thing in ipairs(things) do
    thing.worth, thing.leader, thing.mate, thing.armed = rng:random(), maybe(), maybe(), rng:chance(0.6)
    thing.known, thing.near = rng:chance(0.8) and { q = maybe(), [3] = maybe() } or nil, { any(rng, things) }
  end
end

it("a crowd reads random lists as brains do", function()
  local chosen = 0
  for seed = 1, tonumber(os.getenv "WHIM_SEEDS") or backend.rounds(40, 15) do
    local rng, world, things, units, brains = whim.rng(seed), {}, {}, {}, {}
    local packages = { random_package(rng) }
    for i = 1, 12 do
      things[i] = { x = i, y = 0 }
    end
    for i = 1, 8 do
      units[i] = things[i]
      brains[i] =
        whim.brain { agent = units[i], world = world, packages = packages, rng = whim.rng(seed):split(i) }
    end
    local crowd = whim.crowd { capacity = 8, packages = packages, world = world, seed = seed }
    for now = 1, 4 do
      if now % 2 == 1 then stir(rng, world, things) end
      crowd:gather(units)
      crowd:think(now)
      for row, brain in ipairs(brains) do
        local name, target, score = brain:think(now)
        local its_name, its_target, its_score = crowd:choice(row)
        assert(name == its_name and target == its_target and score == its_score, "seed " .. seed)
        chosen = chosen + (target and 1 or 0)
      end
    end
  end
  assert.is_true(chosen > 0)
end)
