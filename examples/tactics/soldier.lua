-- A place that a recipe finds is a target like any other.
local field = require "field"
local squad = require "squad"
local whim = require "whim"

-- `top` makes new tables each time, so a place is known by its coordinates.
local PLACE = "target.x * 1000 + target.y"

local function hold_front(agent, post, run)
  field.walk(agent, post, run.world.units)
  return "running"
end

local function take_cover(agent, spot, run)
  local walked = field.walk(agent, spot, run.world.units)
  if not walked and field.shelter:at(agent) == 1 then
    agent.health, agent.bandages = agent.health + 1, agent.bandages - 1
  end
  return "running"
end

local function shoot(_, foe, run)
  if run.rng:chance(field.shelter:at(foe) == 1 and 0.4 or 0.8) then foe.health = foe.health - 1 end
  return true
end

local function cast_fireball(agent, spot, run)
  local blast = { x = spot.x, y = spot.y, tick = run.now, caster = agent, foes = 0, friends = 0 }
  for _, unit in ipairs(run.world.units) do
    if field.distance(unit, spot) <= squad.BLAST_RADIUS then
      local side = unit.squad == agent.squad and "friends" or "foes"
      unit.health, blast[side] = unit.health - 4, blast[side] + 1
    end
  end
  table.insert(run.world.blasts, blast)
  return true
end

local function in_sight(agent, foe)
  return foe.health > 0 and field.distance(agent, foe) <= squad.BOW_RANGE and field.can_see(agent, foe)
end

return whim.package {
  name = "soldier",
  decisions = {
    {
      name = "hold the front",
      targets = "agent.squad.posts",
      id = PLACE,
      weight = 0.3,
      considerations = { { name = "near", input = "distance(agent, target)", range = { 60, 0 } } },
      action = hold_front,
    },
    {
      name = "shoot",
      targets = "agent.squad.enemy.units",
      when = in_sight,
      considerations = { { name = "weak", input = "target.health", range = { 30, 0 } } },
      action = shoot,
    },
    {
      name = "take cover",
      when = "agent.bandages > 0 and target.value > 0",
      targets = function(agent)
        return agent.squad.cover:top(3, agent, { spacing = 3 })
      end,
      id = PLACE,
      weight = 1.5,
      momentum = 1,
      considerations = {
        { name = "hurt", input = "agent.health", range = { 9, 3 } },
        { name = "safe", input = "sample(agent.squad.enemy.threat, target)", range = { 5, 0 } },
        { name = "good", input = "target.value", range = { 0, 1.1 } },
      },
      action = take_cover,
    },
    {
      name = "fireball",
      when = "target.value >= min(2, #agent.squad.enemy.units)",
      targets = function(agent)
        return agent.mage and agent.squad.fireball:top(1, agent) or nil
      end,
      id = PLACE,
      weight = 3,
      cooldown = 10,
      action = cast_fireball,
    },
    { name = "stand", weight = 0.01 },
  },
}
