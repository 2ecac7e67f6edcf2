-- You are the wolf: catch sheep, and keep away from the dogs. Point at an animal to see its scores.
-- `make dist` puts this folder together with whim.lua; then run `love build/dist/pasture`.
local panel = require "panel"
local pasture = require "pasture"
local view = require "view"

local OVERLAYS = { "scent", "grazing", "none" }

local world, watched, overlay, paused = nil, nil, 1, false

local function axis(less, more, other_less, other_more)
  return (love.keyboard.isDown(more, other_more) and 1 or 0)
    - (love.keyboard.isDown(less, other_less) and 1 or 0)
end

function love.load()
  world = pasture.new(1)
end

function love.update(dt)
  if not paused then
    pasture.step(world, math.min(dt, 0.05), axis("a", "d", "left", "right"), axis("w", "s", "up", "down"))
  end
  -- Animals run from under the mouse, so the last one pointed at stays in the panel.
  watched = pasture.animal_at(world, view.to_world(love.mouse.getPosition())) or watched
end

function love.keypressed(key)
  if key == "tab" then overlay = overlay % #OVERLAYS + 1 end
  if key == "space" then paused = not paused end
  if key == "escape" then love.event.quit() end
end

function love.draw()
  view.draw(world, OVERLAYS[overlay], watched)
  panel.draw(world, OVERLAYS[overlay], watched, view.width(world))
end
