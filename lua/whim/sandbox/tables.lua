-- The table functions that loop inside one instruction. A table can claim any length, so these
-- loop in Lua, where instructions are counted, or pay first.
local core = require "whim.backend"
local native = require "whim.sandbox.native"

local tables = {}

local function check(name, list, position, last)
  if type(list) ~= "table" then
    error(("bad argument #1 to '%s' (table expected, got %s)"):format(name, type(list)), 3)
  end
  if
    last and not (type(position) == "number" and position >= 1 and position <= last and position % 1 == 0)
  then
    error(("bad argument #2 to '%s' (position out of bounds)"):format(name), 3)
  end
end

function tables.insert(list, ...)
  check("insert", list)
  local count, after = select("#", ...), #list + 1
  if count == 1 then
    list[after] = ...
    return
  end
  if count ~= 2 then error("wrong number of arguments to 'insert'", 2) end
  local position, value = ...
  check("insert", list, position, after)
  for i = after, position + 1, -1 do
    list[i] = list[i - 1]
  end
  list[position] = value
end

function tables.remove(list, position)
  check("remove", list)
  local size = #list
  position = position or size
  if position ~= size then check("remove", list, position, size + 1) end
  local removed = list[position]
  for i = position, size - 1 do
    list[i] = list[i + 1]
  end
  list[math.max(position, size)] = nil
  return removed
end

function tables.move(list, first, last, to, destination)
  check("move", list)
  destination = destination or list
  local from, till, step = 0, last - first, 1
  if to > first then
    from, till, step = till, from, -1
  end
  for i = from, till, step do
    destination[to + i] = list[first + i]
  end
  return destination
end

function tables.concat(list, separator, first, last)
  check("concat", list)
  first, last = first or 1, last or #list
  core.sandbox_spend(math.abs(last + 0.0 - first))
  return native(table.concat, list, separator, first, last)
end

function tables.sort(list, before)
  -- Always a Lua function, so that the hook runs between comparisons.
  return native(table.sort, list, function(a, b)
    if before then return (before(a, b)) end
    return a < b
  end)
end

return tables
