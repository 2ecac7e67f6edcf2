-- Three commanders start alike and play the tree of economy.lua, each with goals of its own.
local economy = require "economy"
local managers = require "managers"
local personalities = require "personalities"

local function new_player(personality)
  local owned = { infantry = 0, cavalry = 0, tower = 0, miner = 6, harvester = 0 }
  local player = { name = personality.name, gold = 400, spice = 0, owned = owned, opening = {} }
  player.queue, player.workers = managers.Queue.new(player), managers.Workers.new(player)
  player.ai = economy:start { agent = player, goals = personality.goals }
  return player
end

local scenario = { ticks = 900 }

function scenario.setup()
  local players = {}
  for i, personality in ipairs(personalities) do
    players[i] = new_player(personality)
  end
  return players
end

function scenario.step(players)
  for _, player in ipairs(players) do
    player.queue:step()
    player.workers:step()
    local leaf, outcome = player.ai:act()
    if outcome == "done" and #player.opening < 7 then table.insert(player.opening, leaf) end
  end
end

function scenario.summary(players)
  for _, player in ipairs(players) do
    print(("The %s opens with %s."):format(player.name, table.concat(player.opening, ", ")))
  end
  local row = "%-8s %9s %8s %7s %7s %11s"
  print("\n" .. row:format("", "infantry", "cavalry", "towers", "miners", "harvesters"))
  for _, player in ipairs(players) do
    local owned = player.owned
    print(row:format(player.name, owned.infantry, owned.cavalry, owned.tower, owned.miner, owned.harvester))
  end
  print(("\nWhat the %s is thinking:\n%s"):format(players[2].name, tostring(players[2].ai:explain())))
end

return scenario
