-- Stands in for the example's main.lua, which it loads as `game`. It plays the wolf at a fixed step,
-- points at a sheep, and prints what it saw.
local pasture = require "pasture"

local STEPS, PEACE, STEPS_A_FRAME = 1200, 420, 30

local world
local new = pasture.new
function pasture.new(seed)
  world = new(seed)
  return world
end
require "game"

local step, keys, update, draw, print_text = 0, {}, love.update, love.draw, love.graphics.print
local did, in_wall, shown, picture = {}, 0, {}, nil

function love.keyboard.isDown(first, second)
  return keys[first] or keys[second] or false
end

function love.graphics.print(text, ...)
  if step == picture then shown[#shown + 1] = text end
  print_text(text, ...)
end

-- The default handler would wait for a player to read the error.
function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message)), "\n")
  os.exit(1)
end

local function nearest_sheep()
  local nearest, least = nil, math.huge
  for _, sheep in ipairs(world.sheep) do
    local gap = (sheep.x - world.wolf.x) ^ 2 + (sheep.y - world.wolf.y) ^ 2
    if gap < least then
      nearest, least = sheep, gap
    end
  end
  return nearest
end

-- Returns how many sheep are fleeing.
local function watch()
  local fleeing = 0
  for _, animal in ipairs(world.animals) do
    local name = animal.brain:current()
    did[("%s %s %s"):format(step <= PEACE and "peace" or "hunt", animal.kind, name or "pauses")] = true
    in_wall, fleeing = in_wall + world.walls:at(animal), fleeing + (name == "flee" and 1 or 0)
  end
  return fleeing
end

local function finish()
  for deed in pairs(did) do
    print(deed)
  end
  print("shown: " .. table.concat(shown, "|"))
  print(
    ("backend %s, in a wall %d, wolf met %d"):format(
      require("whim").backend,
      in_wall,
      world.eaten + world.caught
    )
  )
  print("selfcheck " .. tostring(require("whim").selfcheck()))
  love.event.quit()
end

local function play()
  step = step + 1
  local prey, wolf = nearest_sheep(), world.wolf
  if step > PEACE then
    keys = {
      left = prey.x < wolf.x - 0.2,
      right = prey.x > wolf.x + 0.2,
      w = prey.y < wolf.y - 0.2,
      s = prey.y > wolf.y + 0.2,
    }
  end
  function love.mouse.getPosition()
    return prey.x * 25, prey.y * 25
  end
  update(1 / 60)
  if watch() >= 4 and not picture and world.scent:at(prey) > 0.6 and prey.brain:current() == "flee" then
    picture = step
    print("pointed at " .. prey.name)
  end
end

function love.update()
  repeat
    play()
  until step % STEPS_A_FRAME == 0 or step == picture
  if step == STEPS then finish() end
end

function love.draw()
  if picture and step > picture then love.keypressed "tab" end
  draw()
  if step == picture then love.graphics.captureScreenshot "pasture.png" end
end
