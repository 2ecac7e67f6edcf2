-- The game, with nothing of LÖVE in it. A world unit is one cell.
local actions = require "actions"
local minds = require "minds"
local whim = require "whim"

local pasture = {}

local WALLS = [[
################################
#..............................#
#..............................#
#..............................#
#.......#.............#####....#
#.......#.................#....#
#.......#.................#....#
#.......#......................#
#.......#####..................#
#..............................#
#..............................#
#..............................#
#..............................#
#..............................#
#..............................#
#...............#..............#
#....####.......#..............#
#...............#.......###....#
#...............#..............#
#...............#####..........#
#..............................#
#..............................#
#..............................#
################################]]

local NAMES = { "Ash", "Bramble", "Clover", "Dot", "Elder", "Fern", "Gorse", "Hazel", "Ivy", "Juniper" }
local DEN, WOLF_SPEED, TOUCH, ELBOW_ROOM, REDRAW = { x = 2.5, y = 11.5 }, 5.2, 0.6, 1.6, 0.1
local SCENT = whim.template { radius = 12 }

local function place(world, animal)
  repeat
    animal.x, animal.y = 12 + 18 * world.rng:random(), 2 + 20 * world.rng:random()
  until world.walls:at(animal) == 0
end

local function add_animal(world, kind, name)
  local rng = world.rng
  local animal = { name = name, kind = kind, hunger = rng:random(), thirst = rng:random() / 2, stamina = 1 }
  animal.facing_x, animal.facing_y = 1, 0
  place(world, animal)
  animal.brain = whim.brain {
    agent = animal,
    world = world,
    packages = { minds[kind] },
    actions = actions,
    rng = rng:split(name),
    interval = 0.1,
  }
  table.insert(world.animals, animal)
  return animal
end

function pasture.new(seed)
  local walls = whim.map { text = WALLS, outside = 1 }
  local world = { now = 0, redrawn = -REDRAW, rng = whim.rng(seed), walls = walls, animals = {}, sheep = {} }
  world.wolf, world.pond, world.eaten, world.caught = { x = DEN.x, y = DEN.y }, { x = 24.5, y = 11.5 }, 0, 0
  for _, name in ipairs { "scent", "water", "soil", "grass", "grazing" } do
    world[name] = whim.map({ like = walls }):set_walls(walls)
  end
  world.water:flood(whim.template { radius = 50 }, world.pond)
  whim.noise({ seed = seed, frequency = 0.15, octaves = 2 }):fill(world.soil):normalize()
  world.grass:add(world.soil)
  world.good_grazing = whim.recipe("grass - scent", { grass = world.grass, scent = world.scent })
  for i, name in ipairs(NAMES) do
    world.sheep[i] = add_animal(world, "sheep", name)
  end
  add_animal(world, "dog", "Moss")
  add_animal(world, "dog", "Fly")
  return world
end

local function redraw_maps(world)
  world.redrawn = world.now
  world.scent:clear():flood(SCENT, world.wolf)
  world.grass:scale(0.995):add(world.soil, 0.005)
  world.good_grazing:into(world.grazing)
  world.grazing:blur()
end

local function is_near(a, x, y, reach)
  return (a.x - x) ^ 2 + (a.y - y) ^ 2 < reach ^ 2
end

local function make_room(world, animal, dt)
  for _, other in ipairs(world.animals) do
    if other ~= animal and is_near(animal, other.x, other.y, ELBOW_ROOM) then
      actions.slide(world, animal, (animal.x - other.x) * 2 * dt, (animal.y - other.y) * 2 * dt)
    end
  end
end

local function meet_wolf(world, animal)
  if animal.kind == "sheep" then
    world.eaten = world.eaten + 1
    place(world, animal)
  else
    world.caught, world.wolf.x, world.wolf.y = world.caught + 1, DEN.x, DEN.y
  end
end

--- `across` and `down`, from -1 to 1, steer the wolf.
function pasture.step(world, dt, across, down)
  local wolf, stride = world.wolf, WOLF_SPEED * dt / math.max(1, math.sqrt(across ^ 2 + down ^ 2))
  world.now = world.now + dt
  actions.slide(world, wolf, across * stride, down * stride)
  if world.now - world.redrawn >= REDRAW then redraw_maps(world) end
  for _, animal in ipairs(world.animals) do
    animal.hunger, animal.thirst =
      math.min(1, animal.hunger + 0.04 * dt), math.min(1, animal.thirst + 0.03 * dt)
    animal.brain:update(world.now)
    make_room(world, animal, dt)
    if is_near(animal, wolf.x, wolf.y, TOUCH) then meet_wolf(world, animal) end
  end
end

function pasture.animal_at(world, x, y)
  for _, animal in ipairs(world.animals) do
    if is_near(animal, x, y, 0.8) then return animal end
  end
end

return pasture
