-- Flood fills, for checking generated levels.
local grid = {}

--- How many cells can be reached from (x, y), side to side, where `open(x, y)` holds.
function grid.reachable(x, y, open)
  local seen, pending, count = {}, { x, y }, 0
  while #pending > 0 do
    local row, column = table.remove(pending), table.remove(pending)
    local key = row * 65536 + column
    if not seen[key] and open(column, row) then
      seen[key], count = true, count + 1
      for _, number in ipairs { column + 1, row, column - 1, row, column, row + 1, column, row - 1 } do
        pending[#pending + 1] = number
      end
    end
  end
  return count
end

return grid
