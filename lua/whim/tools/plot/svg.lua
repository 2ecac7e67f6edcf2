-- Curves and heat maps as SVG.
local curves = require "whim.tools.curves"
local escape = require "whim.tools.escape"
local heat = require "whim.tools.plot.heat"
local text = require "whim.support.text"

local svg = {}

local PANEL_WIDTH, PANEL_HEIGHT, ABREAST = 230, 200, 4
local LEFT, TOP, PLOT_WIDTH, PLOT_HEIGHT = 26, 46, 190, 114
local SAMPLES, MAP_SIDE, MAP_CELLS = 191, 512, 128

local STYLE = [[
text { font: 11px system-ui, sans-serif; fill: #667085 }
.title { font-size: 13px; font-weight: 600; fill: #1d2433 }
.end { text-anchor: end }
.middle { text-anchor: middle }
.grid { fill: none; stroke: #e1e5ec }
.area { fill: #3b6fe0; opacity: 0.1 }
.curve { fill: none; stroke: #3b6fe0; stroke-width: 2; stroke-linejoin: round }]]

local function document(width, height, body)
  return ([[
<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %d %d">
<style>
%s
</style>
<rect width="100%%" height="100%%" rx="8" fill="#fff"/>
%s
</svg>
]]):format(width, height, width, height, STYLE, table.concat(body, "\n"))
end

local function label(x, y, class, words, most)
  local shown = text.shorten(words, most)
  local tip = shown ~= words and "<title>" .. escape.markup(words) .. "</title>" or ""
  return ('<text x="%d" y="%d" class="%s">%s%s</text>'):format(x, y, class, escape.markup(shown), tip)
end

local function draw_panel(panel, x, y)
  local points, bottom, right = {}, TOP + PLOT_HEIGHT, LEFT + PLOT_WIDTH
  for i, value in ipairs(curves.sample(panel.curve, SAMPLES, panel.from, panel.to)) do
    points[i] = (LEFT + i - 1)
      .. ","
      .. text.number(math.floor((bottom - value * PLOT_HEIGHT) * 10 + 0.5) / 10)
  end
  local line = table.concat(points, " ")
  local grid = ("M%d %dH%dV%dH%dZ"):format(LEFT, TOP, right, bottom, LEFT)
    .. ("M%d %dV%dM%d %dH%d"):format(LEFT + PLOT_WIDTH / 2, TOP, bottom, LEFT, TOP + PLOT_HEIGHT / 2, right)
  return table.concat({
    ('<g transform="translate(%d %d)">'):format(x, y),
    label(LEFT, 22, "title", panel.title, 26),
    label(LEFT, 37, "note", panel.subtitle, 34),
    ('<path class="grid" d="%s"/>'):format(grid),
    ('<polygon class="area" points="%d,%d %s %d,%d"/>'):format(LEFT, bottom, line, right, bottom),
    ('<polyline class="curve" points="%s"/>'):format(line),
    label(LEFT - 6, TOP + 8, "end", "1", 1),
    label(LEFT - 6, bottom, "end", "0", 1),
    label(LEFT, bottom + 14, "note", panel.left, 15),
    label(right, bottom + 14, "end", panel.right, 15),
    label(LEFT + PLOT_WIDTH / 2, bottom + 29, "middle", panel.axis or "", 34),
    "</g>",
  }, "\n")
end

---@param panels whim.Panel[]
---@return string
function svg.curves(panels)
  local body = {}
  for i, panel in ipairs(panels) do
    body[i] = draw_panel(panel, (i - 1) % ABREAST * PANEL_WIDTH, math.floor((i - 1) / ABREAST) * PANEL_HEIGHT)
  end
  return document(math.min(#panels, ABREAST) * PANEL_WIDTH, math.ceil(#panels / ABREAST) * PANEL_HEIGHT, body)
end

local function colour(red, green, blue)
  return ("#%02x%02x%02x"):format(red, green, blue)
end

---@param title string
---@param map whim.Map
---@return string
function svg.map(title, map)
  local grid = heat.grid(map, MAP_CELLS, MAP_CELLS)
  local side = math.floor(MAP_SIDE / math.max(grid.columns, grid.rows))
  local body = { label(LEFT, 22, "title", title, 60), label(LEFT, 37, "note", heat.caption(map, grid), 90) }
  body[3] = ('<g transform="translate(%d %d) scale(%d)" shape-rendering="crispEdges">'):format(
    LEFT,
    TOP,
    side
  )
  for row = 1, grid.rows do
    local start, fill = 0, nil
    for column = 1, grid.columns + 1 do
      local here = column <= grid.columns and colour(heat.colour(grid, column, row)) or nil
      if here ~= fill then
        body[#body + 1] = fill
          and ('<rect x="%d" y="%d" width="%d" height="1" fill="%s"/>'):format(
            start,
            row - 1,
            column - 1 - start,
            fill
          )
        start, fill = column - 1, here
      end
    end
  end
  body[#body + 1] = "</g>"
  return document(MAP_SIDE + 2 * LEFT, grid.rows * side + TOP + LEFT, body)
end

return svg
