-- Writes a graded map as an entry: `low, high`, then a token for each row. A cell is one character of
-- LEVELS, and `a(12)` is twelve of them.
local Track = require "whim.tools.recorder.track"

local cells = {}

cells.LEVELS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&'*+-./:=>?@^_~`"

local LONGEST_PLAIN_RUN = 4

local function encode_row(levels, first, last)
  local runs, start = {}, first
  for i = first + 1, last + 1 do
    if i > last or levels[i] ~= levels[start] then
      local character, count = cells.LEVELS:sub(levels[start] + 1, levels[start] + 1), i - start
      runs[#runs + 1] = count > LONGEST_PLAIN_RUN and ("%s(%d)"):format(character, count)
        or character:rep(count)
      start = i
    end
  end
  return table.concat(runs)
end

---@param grid whim.HeatGrid
---@return string[][]
function cells.encode(grid)
  local rows = {}
  for row = 1, grid.rows do
    rows[row] = encode_row(grid.levels, (row - 1) * grid.columns + 1, row * grid.columns)
  end
  return { { Track.number(grid.low), Track.number(grid.high) }, rows }
end

return cells
