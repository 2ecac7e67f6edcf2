-- How animals move. Each walks up or down an influence map, which takes it round the walls.
local whim = require "whim"

local actions = {}

local AMBLE, SHEEP_RUN, DOG_RUN, TIRING, RESTING = 1.6, 4.2, 5, 0.12, 0.15
local TRAIL = whim.template { radius = 50 }

local function is_open(world, x, y)
  return world.walls:at(x, y) == 0
end

--- Moves by (dx, dy), sliding along walls.
function actions.slide(world, animal, dx, dy)
  if is_open(world, animal.x + dx, animal.y) then animal.x = animal.x + dx end
  if is_open(world, animal.x, animal.y + dy) then animal.y = animal.y + dy end
end

-- Says whether there was anywhere to go.
local function head_for(animal, run, speed, x, y)
  local dx, dy = (x or animal.x) - animal.x, (y or animal.y) - animal.y
  local gap = math.sqrt(dx * dx + dy * dy)
  if gap < 0.01 then return false end
  animal.facing_x, animal.facing_y = dx / gap, dy / gap
  local stride = math.min(gap, speed * run.dt)
  actions.slide(run.world, animal, animal.facing_x * stride, animal.facing_y * stride)
  return true
end

local function run_at(animal, run, speed, x, y)
  animal.stamina = math.max(0, animal.stamina - TIRING * run.dt)
  head_for(animal, run, speed * (0.6 + 0.4 * animal.stamina), x, y)
  return "running"
end

function actions.rest(animal, _, run)
  animal.stamina = math.min(1, animal.stamina + RESTING * run.dt)
  return "running"
end

function actions.graze(sheep, _, run)
  local grass = run.world.grass
  if grass:at(sheep) < 0.35 then head_for(sheep, run, AMBLE, run.world.grazing:step(sheep)) end
  local bite = math.min(grass:at(sheep), 0.25 * run.dt)
  grass:set(sheep, grass:at(sheep) - bite)
  sheep.hunger, sheep.stamina = math.max(0, sheep.hunger - bite / 2), math.min(1, sheep.stamina + bite / 4)
  return "running"
end

function actions.drink(sheep, _, run)
  local water = run.world.water
  if water:at(sheep) < 0.95 and head_for(sheep, run, 2 * AMBLE, water:step(sheep)) then return "running" end
  sheep.thirst = 0
  return "success"
end

function actions.flee(sheep, _, run)
  return run_at(sheep, run, SHEEP_RUN, run.world.scent:step(sheep, "down"))
end

function actions.chase(dog, _, run)
  local x, y = run.world.scent:step(dog)
  return run_at(dog, run, DOG_RUN, x or run.world.wolf.x, y or run.world.wolf.y)
end

function actions.follow(dog, sheep, run)
  if run.now >= (run.trail_fades or 0) then
    run.trail = (run.trail or whim.map({ like = run.world.walls }):set_walls(run.world.walls)):clear()
    run.trail:flood(TRAIL, sheep)
    run.trail_fades = run.now + 1
  end
  if run.trail:at(dog) < 0.95 then head_for(dog, run, AMBLE, run.trail:step(dog)) end
  return "running"
end

return actions
