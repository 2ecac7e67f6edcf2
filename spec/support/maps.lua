-- Maps as plain Lua arrays and loops, to hold the real ones to.
local whim = require "whim"
local widths = require "spec.support.widths"

local maps = {}

--- Round the widths of vectors, cache lines and tiles.
maps.SIZES = { { 1, 1 }, { 1, 9 }, { 2, 3 }, { 7, 3 }, { 8, 5 }, { 9, 11 }, { 17, 4 }, { 23, 13 }, { 41, 3 } }

--- The nearest 32-bit float, for numbers in their normal range.
function maps.float(x)
  if x == 0 or x - x ~= 0 then return x end
  local size = math.abs(x)
  local power = 2 ^ math.floor(math.log(size) / math.log(2))
  power = power > size and power / 2 or power * 2 <= size and power * 2 or power
  local shift = power * 2 ^ 29 * 1.5
  return (x + shift) - shift
end

--- Calls `check(name)` with each of this machine's vector widths in use.
maps.each_width = widths.each

--- `count` floats from -1 to 1; with `levels`, only that many different ones, so that there are ties.
function maps.values(rng, count, levels)
  local values = {}
  for i = 1, count do
    values[i] = levels and (rng:random(levels) - 2) / 4 or maps.float(rng:random() * 2 - 1)
  end
  return values
end

function maps.walls(rng, count, share)
  local walls = {}
  for i = 1, count do
    walls[i] = rng:random() < share and 1 or 0
  end
  return walls
end

--- A map on `grid`, a table of whim.map's options.
function maps.make(grid, values, walls)
  local map = whim.map(grid):from_array(values)
  return walls and map:set_walls(whim.map(grid):from_array(walls)) or map
end

--- Exactly the same numbers, or within `tolerance`.
function maps.same(expected, map, label, tolerance)
  local actual = map:to_array()
  assert(#actual == #expected, "the sizes differ")
  for i, want in ipairs(expected) do
    local got = actual[i]
    if not (got == want or (got ~= got and want ~= want) or math.abs(got - want) <= (tolerance or 0)) then
      error(
        ("%s, %d by %d, cell %d: expected %.9g, got %.9g"):format(label, map.width, map.height, i, want, got),
        2
      )
    end
  end
end

--- Each cell's index, column and row, the last two from 0.
function maps.cells(grid)
  local index = 0
  return function()
    index = index + 1
    if index > grid.width * grid.height then return nil end
    return index, (index - 1) % grid.width, math.floor((index - 1) / grid.width)
  end
end

--- The cells that one move reaches, as { index, length }: straight moves first.
function maps.moves(grid, walls, column, row)
  local function open(c, r)
    return c >= 0
      and c < grid.width
      and r >= 0
      and r < grid.height
      and (walls[r * grid.width + c + 1] or 0) == 0
  end
  local moves = {}
  for squared = 1, 2 do
    for r = row - 1, row + 1 do
      for c = column - 1, column + 1 do
        if (c - column) ^ 2 + (r - row) ^ 2 == squared and open(c, r) then
          local clear = squared == 1 or (open(c, row) and open(column, r))
          moves[#moves + 1] = clear and { r * grid.width + c + 1, math.sqrt(squared) } or nil
        end
      end
    end
  end
  return moves
end

--- Walking distances from one cell, by relaxing every move until nothing changes.
function maps.distances(grid, walls, start)
  local distances, pending = {}, {}
  if (walls[start] or 0) == 0 then
    distances[start], pending[1] = 0, start
  end
  for _, index in ipairs(pending) do
    for _, move in
      ipairs(maps.moves(grid, walls, (index - 1) % grid.width, math.floor((index - 1) / grid.width)))
    do
      if distances[index] + move[2] < (distances[move[1]] or math.huge) - 1e-12 then
        distances[move[1]], pending[#pending + 1] = distances[index] + move[2], move[1]
      end
    end
  end
  return distances
end

return maps
