-- Orders that are the same on every machine: `pairs` changes from run to run, `<` on strings
-- follows the locale, and `table.sort` is not stable.
local order = {}

local byte = string.byte

---@param a string
---@param b string
---@return boolean
function order.bytewise(a, b)
  for i = 1, #a do
    local left, right = byte(a, i), byte(b, i)
    if left ~= right then return right ~= nil and left < right end
  end
  return #a < #b
end

local function key_before(a, b)
  if type(a) ~= type(b) then return type(a) == "number" end
  if type(a) == "number" then return a < b end
  return order.bytewise(a, b)
end

--- A table's number keys, rising, then its string keys. Other keys have no order.
---@param map table
---@return any[] keys
---@return any stray a key of another type, if there is one
function order.keys(map)
  local keys, stray = {}, nil
  for key in pairs(map) do
    if type(key) == "string" or type(key) == "number" then
      keys[#keys + 1] = key
    else
      stray = key
    end
  end
  table.sort(keys, key_before)
  return keys, stray
end

--- A sorted copy, in which equal items keep their order.
---@generic T
---@param items T[]
---@param before fun(a: T, b: T): boolean
---@return T[]
function order.sorted(items, before)
  local positions = {}
  for i = 1, #items do
    positions[i] = i
  end
  table.sort(positions, function(i, j)
    if before(items[i], items[j]) then return true end
    return i < j and not before(items[j], items[i])
  end)
  local sorted = {}
  for i, position in ipairs(positions) do
    sorted[i] = items[position]
  end
  return sorted
end

return order
