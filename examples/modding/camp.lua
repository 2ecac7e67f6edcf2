-- The base game: three settlers, two actions, and a save file. It knows of no mod.
local cjson = require "cjson"
local whim = require "whim"

local PLACES = { wood = { x = 0, y = 3 }, fire = { x = 2, y = 0 }, lake = { x = 5, y = 1 } }

local function walk(agent, place)
  agent.x = agent.x + math.max(-1, math.min(1, place.x - agent.x))
  agent.y = agent.y + math.max(-1, math.min(1, place.y - agent.y))
  return agent.x == place.x and agent.y == place.y
end

local ACTIONS = {}

function ACTIONS.gather(agent, _, run)
  local params = run.params
  if not (walk(agent, PLACES[params.place]) and run.rng:chance(params.chance)) then return "running" end
  agent[params.gives] = agent[params.gives] + 1
  return "success"
end

function ACTIONS.eat(agent)
  if not walk(agent, PLACES.fire) then return "running" end
  agent.hunger = 0
  return "success"
end

-- Brains are kept beside the settlers and not in them, where a mod's callback could reach them.
local function with_brains(settlers, packages, seed)
  local brains, rng = {}, whim.rng(seed)
  for i, settler in ipairs(settlers) do
    brains[i] = whim.brain {
      agent = settler,
      packages = packages,
      actions = ACTIONS,
      rng = rng:split(i),
      on_error = print,
    }
  end
  return { settlers = settlers, brains = brains }
end

local camp = {}

function camp.new(packages, seed)
  local settlers = {}
  for i, name in ipairs { "Ada", "Bram", "Cora" } do
    settlers[i] =
      { name = name, x = i, y = 0, hunger = 20 * i, patience = 4 * i - 1, logs = 0, fish = 0, tales = 0 }
  end
  return with_brains(settlers, packages, seed)
end

function camp.step(game, tick)
  for i, settler in ipairs(game.settlers) do
    settler.hunger = settler.hunger + 2
    game.brains[i]:update(tick)
  end
end

function camp.save(game)
  local brains = {}
  for i, brain in ipairs(game.brains) do
    brains[i] = brain:save()
  end
  return cjson.encode { settlers = game.settlers, brains = brains }
end

function camp.load(packages, text)
  local data = cjson.decode(text)
  local game = with_brains(data.settlers, packages, "the save replaces this")
  for i, brain in ipairs(game.brains) do
    brain:restore(data.brains[i])
  end
  return game
end

function camp.tally(game)
  local lines = { "      logs  fish tales" }
  for i, settler in ipairs(game.settlers) do
    lines[i + 1] = ("%-4s%6d%6d%6d"):format(settler.name, settler.logs, settler.fish, settler.tales)
  end
  return table.concat(lines, "\n")
end

return camp
