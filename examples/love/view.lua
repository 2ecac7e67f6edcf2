-- Draws the pasture, with one influence map laid over it.
local view = {}

local CELL = 25
local graphics = love.graphics
local label_font = graphics.newFont(11)

local TINTS = { scent = { 0.95, 0.25, 0.15 }, grazing = { 1, 0.9, 0.2 } }
local COATS = { sheep = { 0.96, 0.95, 0.9 }, dog = { 0.78, 0.5, 0.2 }, wolf = { 0.16, 0.16, 0.2 } }

function view.to_world(x, y)
  return x / CELL, y / CELL
end

function view.width(world)
  return world.walls.width * CELL
end

local function draw_map(map, colour_of)
  for i, value in ipairs(map:to_array()) do
    local column, row = (i - 1) % map.width, math.floor((i - 1) / map.width)
    graphics.setColor(colour_of(value))
    graphics.rectangle("fill", column * CELL, row * CELL, CELL, CELL)
  end
end

local function draw_animal(animal, kind, label)
  local x, y = animal.x * CELL, animal.y * CELL
  graphics.setColor(COATS[kind])
  graphics.circle("fill", x, y, 9)
  graphics.setColor(0.1, 0.1, 0.1)
  if animal.facing_x then graphics.circle("fill", x + 8 * animal.facing_x, y + 8 * animal.facing_y, 4) end
  graphics.setColor(1, 1, 1, 0.9)
  graphics.printf(label, label_font, math.floor(x) - 40, math.floor(y) - 27, 80, "center")
end

function view.draw(world, overlay, watched)
  draw_map(world.grass, function(value)
    return 0.2 - 0.05 * value, 0.27 + 0.17 * value, 0.17, 1
  end)
  local tint = TINTS[overlay]
  if tint then
    draw_map(world[overlay], function(value)
      return tint[1], tint[2], tint[3], 0.8 * value
    end)
  end
  draw_map(world.walls, function(value)
    return 0.42, 0.42, 0.45, value
  end)
  graphics.setColor(0.25, 0.5, 0.8)
  graphics.circle("fill", world.pond.x * CELL, world.pond.y * CELL, 1.7 * CELL)
  for _, animal in ipairs(world.animals) do
    draw_animal(animal, animal.kind, animal.brain:current() or "")
  end
  draw_animal(world.wolf, "wolf", "you")
  if watched then
    graphics.setColor(1, 0.85, 0.3)
    graphics.circle("line", watched.x * CELL, watched.y * CELL, 14)
  end
end

return view
