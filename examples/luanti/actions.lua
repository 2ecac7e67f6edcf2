-- What the packages' `action` names stand for.
local village = ...

local WALK, RUN, REACH, SWING_TIME = 3, 4.5, 1.5, 0.7

-- Heads for a place, and says whether the NPC is there.
local function go(npc, place, speed)
  local here = npc.object:get_pos()
  local way = vector.new(place.x - here.x, 0, place.z - here.z)
  local arrived = vector.length(way) < REACH
  local velocity = vector.multiply(vector.normalize(way), arrived and 0 or speed)
  velocity.y = npc.object:get_velocity().y
  npc.object:set_velocity(velocity)
  if not arrived then npc.object:set_yaw(minetest.dir_to_yaw(way)) end
  return arrived
end

local actions = {}

function actions.farm(npc, _, run)
  local plot = vector.offset(village.field, 0, 0, npc.id % 6 * 2 - 5)
  if go(npc, plot, WALK) then npc.harvest = npc.harvest + run.dt end
  return "running"
end

function actions.eat(npc, _, run)
  if go(npc, village.center, WALK) then
    npc.hunger, npc.health = math.max(0, npc.hunger - 60 * run.dt), math.min(20, npc.health + 5 * run.dt)
  end
  return npc.hunger == 0 or "running"
end

function actions.flee(npc)
  local here = npc.object:get_pos()
  local x, z = village.threat:worst(here, 6)
  go(npc, x and { x = x, z = z } or village.center, RUN)
  return "running"
end

function actions.attack(npc, foe, run)
  local there = foe.object:get_pos()
  if not there then return "success" end -- it has fallen, or been unloaded, since the last think
  if go(npc, there, RUN) and run.now >= (run.next_swing or 0) then
    run.next_swing = run.now + SWING_TIME
    foe:hurt(run.params.damage)
  end
  return "running"
end

function actions.march(npc)
  go(npc, village.center, WALK)
  return "running"
end

function actions.retreat(npc)
  if not go(npc, npc.camp, RUN) then return "running" end
  npc.object:remove()
  return "success"
end

return actions
