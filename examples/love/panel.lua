-- Draws the scores of one animal, straight from brain:explain.
local panel = {}

local WIDTH, MARGIN, BAR = 320, 18, 110
local graphics = love.graphics
local title_font, font, small_font = graphics.newFont(19), graphics.newFont(14), graphics.newFont(12)

local CHOSEN, PLAIN, FAINT = { 1, 0.85, 0.3 }, { 0.85, 0.87, 0.9 }, { 0.55, 0.6, 0.66 }
local HELP = "Arrows or WASD: move     Space: pause\nTab: overlay (%s)\nSheep eaten: %d     Times caught: %d"

local function draw_row(y, colour, row_font, label, value, full)
  local bar_x, height = WIDTH - MARGIN - BAR, row_font:getHeight() - 5
  graphics.setColor(1, 1, 1, 0.08)
  graphics.rectangle("fill", bar_x, y + 3, BAR, height)
  graphics.setColor(colour)
  graphics.rectangle("fill", bar_x, y + 3, BAR * math.min(1, value / full), height)
  graphics.print(label, row_font, MARGIN, y)
  graphics.printf(("%.2f"):format(value), row_font, 0, y, bar_x - 8, "right")
  return y + row_font:getHeight() + 4
end

local function draw_scores(explanation, y)
  local seen, top = {}, 1
  for _, option in ipairs(explanation.options) do
    top = math.max(top, option.score)
  end
  -- Options come best first, so this keeps the best target of each decision.
  for _, option in ipairs(explanation.options) do
    if not seen[option.decision] then
      seen[option.decision] = true
      local label = option.decision .. (option.target and " " .. option.target.name or "")
      if option.status == "cooldown" then label = label .. " (cooldown)" end
      y = draw_row(y + 12, option.status == "chosen" and CHOSEN or PLAIN, font, label, option.score, top)
      for _, each in ipairs(option.considerations) do
        y = draw_row(y, FAINT, small_font, "   " .. each.name, each.y, 1)
      end
    end
  end
end

function panel.draw(world, overlay, watched, left)
  graphics.push()
  graphics.translate(left, 0)
  graphics.setColor(0.09, 0.1, 0.12)
  graphics.rectangle("fill", 0, 0, WIDTH, graphics.getHeight())
  graphics.setColor(PLAIN)
  graphics.print(
    watched and watched.name .. " the " .. watched.kind or "Point at an animal",
    title_font,
    MARGIN,
    MARGIN
  )
  if watched then draw_scores(watched.brain:explain(world.now), 50) end
  graphics.setColor(FAINT)
  graphics.print(
    HELP:format(overlay, world.eaten, world.caught),
    small_font,
    MARGIN,
    graphics.getHeight() - 62
  )
  graphics.pop()
end

return panel
