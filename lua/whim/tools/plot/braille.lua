-- Curves for the terminal, in Braille characters of 2 by 4 dots.
local curves = require "whim.tools.curves"
local text = require "whim.support.text"

local braille = {}

local PAGE_WIDTH, GUTTER = 80, 3
local DOT_VALUES = { { 1, 2, 4, 64 }, { 8, 16, 32, 128 } }

local UNICODE = { across = 2, down = 4, tick = "┤", upright = "│", corner = "└", level = "─" }
local ASCII = { across = 1, down = 1, tick = "+", upright = "|", corner = "+", level = "-" }

function UNICODE.character(dots)
  return string.char(226, 160 + math.floor(dots / 64), 128 + dots % 64)
end

function ASCII.character()
  return "*"
end

local function characters(words)
  local list = {}
  for character in text.plain(words):gmatch "[^\128-\191][\128-\191]*" do
    list[#list + 1] = character
  end
  return list
end

local function fit(words, width)
  local list = characters(words)
  if #list > width then return table.concat(list, "", 1, width - 3) .. "..." end
  return table.concat(list) .. (" "):rep(width - #list)
end

local function draw(panel, columns, rows, style)
  local cells, height = {}, rows * style.down
  local previous
  for i, y in ipairs(curves.sample(panel.curve, columns * style.across, panel.from, panel.to)) do
    local level = math.floor((1 - y) * (height - 1) + 0.5)
    -- Steep stretches are joined up, from one dot past the last column's.
    local direction = level < (previous or level) and -1 or 1
    for dot = (previous == nil or previous == level) and level or previous + direction, level, direction do
      local cell = math.floor(dot / style.down) * columns + math.floor((i - 1) / style.across) + 1
      cells[cell] = (cells[cell] or 0) + DOT_VALUES[(i - 1) % style.across + 1][dot % style.down + 1]
    end
    previous = level
  end
  local lines = {}
  for row = 1, rows do
    local line = {}
    for column = 1, columns do
      local dots = cells[(row - 1) * columns + column]
      line[column] = dots and style.character(dots) or " "
    end
    lines[row] = table.concat(line)
  end
  return lines
end

local function panel_lines(panel, columns, rows, style, paint)
  local width = columns + 3
  local lines = { paint("bold", fit(panel.title, width)), paint("dim", fit(panel.subtitle, width)) }
  for row, line in ipairs(draw(panel, columns, rows, style)) do
    local axis = row == 1 and "1 " .. style.tick
      or row == rows and "0 " .. style.tick
      or "  " .. style.upright
    lines[#lines + 1] = paint("dim", axis) .. paint("cyan", line)
  end
  local right = fit(panel.right, math.min(#characters(panel.right), math.floor(columns / 2)))
  lines[#lines + 1] = paint("dim", "  " .. style.corner .. style.level:rep(columns))
  lines[#lines + 1] = paint("dim", "   " .. fit(panel.left, columns - #characters(right)) .. right)
  if panel.axis then lines[#lines + 1] = "   " .. fit(panel.axis, columns) end
  return lines
end

--- One panel large, or several two abreast.
---@param panels whim.Panel[]
---@param paint fun(style: string, words: string): string
---@param ascii? boolean
---@return string
function braille.render(panels, paint, ascii)
  local abreast = math.min(#panels, 2)
  local columns = abreast == 1 and 60 or math.floor((PAGE_WIDTH - GUTTER) / 2) - 3
  local rows, blocks = abreast == 1 and 12 or 7, {}
  for first = 1, #panels, 2 do
    local lines = {}
    for index = first, math.min(first + 1, #panels) do
      for i, line in ipairs(panel_lines(panels[index], columns, rows, ascii and ASCII or UNICODE, paint)) do
        lines[i] = lines[i] and lines[i] .. (" "):rep(GUTTER) .. line or line
      end
    end
    blocks[#blocks + 1] = (table.concat(lines, "\n") .. "\n"):gsub(" +\n", "\n"):gsub("\n\n", "\n")
  end
  return table.concat(blocks, "\n")
end

return braille
