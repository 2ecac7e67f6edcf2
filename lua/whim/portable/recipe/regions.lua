-- Fills a region outwards from one of its cells (csrc/core/recipe/recipe_regions.c).
local grid = require "whim.portable.map.grid"

local regions = {}

local function fill(waiting, start, width, is_open)
  local members, values, done = { start }, { waiting[start] }, 0
  waiting[start] = nil
  while done < #members do
    done = done + 1
    local cell = members[done]
    local column = (cell - 1) % width
    for move = 1, 8 do
      local across, down = grid.ACROSS[move], grid.DOWN[move] * width
      local to, is_on = cell + across + down, column + across >= 0 and column + across < width
      if is_on and waiting[to] and (move <= 4 or is_open(cell + across) and is_open(cell + down)) then
        members[#members + 1], values[#values + 1] = to, waiting[to]
        waiting[to] = nil
      end
    end
  end
  return members, values
end

--- Takes the region of `start` out of `waiting`, which maps the indexes of cells to their values.
---@param waiting table<integer, number>
---@param start integer
---@param width integer
---@param is_open fun(index: integer): boolean
---@return integer index of its peak; of equal cells, the nearest to its middle
---@return number peak
---@return integer cells
---@return number total
function regions.take(waiting, start, width, is_open)
  local members, values = fill(waiting, start, width, is_open)
  local count, total, columns, rows, peak = #members, 0.0, 0.0, 0.0, -math.huge
  for i, cell in ipairs(members) do
    total, peak = total + values[i], math.max(peak, values[i])
    columns, rows = columns + (cell - 1) % width, rows + math.floor((cell - 1) / width)
  end
  local index, nearest = start, math.huge
  for i, cell in ipairs(members) do
    local across, down = (cell - 1) % width - columns / count, math.floor((cell - 1) / width) - rows / count
    local distance = across * across + down * down
    if values[i] == peak and (distance < nearest or distance == nearest and cell < index) then
      index, nearest = cell, distance
    end
  end
  return index, peak, count, total
end

return regions
