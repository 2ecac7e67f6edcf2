-- The verbs that packages name. They keep their progress on the agent, and so survive a save.
local calendar = require "calendar"
local people = require "people"
local story = require "story"
local whim = require "whim"

local NO_CHANGES = {}
local SONGS =
  whim.weighted { ["The Miller's Goat"] = 3, ["Barley and Rain"] = 2, ["Nine Drowned Sailors"] = 1 }

local actions = {}

function actions.visit(agent, _, run)
  local params = run.params
  local place = agent.spots[params.place] or run.world.places[params.place]
  if not place then
    error(("there is no place %q (people.lua lists them)"):format(tostring(params.place)), 0)
  end
  if not people.walk(agent, place) then return "running" end
  for key, amount in pairs(params.each_tick or NO_CHANGES) do
    people.change(agent, key, amount)
  end
  return agent[params.sates] == 0 or "running"
end

function actions.drink(agent, _, run)
  people.walk(agent, agent.spots.tavern)
  people.change(agent, "coins", -run.params.price)
  people.change(agent, "thirst", -15)
  people.change(agent, "ale", 15)
  return agent.thirst == 0 or "running"
end

function actions.sing(agent, _, run)
  local world, today = run.world, calendar.day(run.now)
  if world.last_song < today then
    world.last_song = today
    story.tell(world, '%s climbs on a table and sings "%s".', agent.name, SONGS:pick(run.rng))
  end
  people.change(agent, "ale", -10)
  return "running"
end

function actions.flee(agent, _, run)
  local x, y = run.world.threat:worst(agent, 6)
  people.walk(agent, { x = x, y = y })
  return "running"
end

function actions.strike(agent, target, run)
  if target.gone or target.down or target.health == 0 then return "success" end
  if not people.walk(agent, target) then return "running" end
  people.change(target, "health", -run.rng:random(1, agent.might) - 2)
  target.struck_by = agent.name
  if target.trade ~= "raider" and target.health < 20 then
    target.down = true
    story.tell(run.world, "%s knocks down %s the %s.", agent.name, target.name, target.trade)
  end
  return "running"
end

function actions.recover(agent)
  people.change(agent, "health", 3)
  agent.down = agent.health < 50
  return not agent.down or "running"
end

function actions.mark(agent, raider, run)
  local world = run.world
  world.marked = raider.id
  story.tell(world, 'Captain %s points at %s: "That one!"', agent.name, raider.name)
  for _, villager in ipairs(world.villagers) do
    world.brains[villager.id]:emit("marked", raider)
  end
  return "success"
end

function actions.pick_up(agent, drop, run)
  if drop.gone then return "failure" end
  if not people.walk(agent, drop) then return "running" end
  drop.gone = true
  people.change(agent, "coins", 20)
  story.tell(run.world, "%s the %s picks up %s.", agent.name, agent.trade, drop.name)
  return "success"
end

function actions.plunder(agent, _, run)
  if people.walk(agent, run.world.places.granary) then agent.sacks = agent.sacks + 1 end
  return "running"
end

function actions.escape(agent)
  agent.gone = people.walk(agent, agent.spots.camp)
  return agent.gone or "running"
end

return actions
