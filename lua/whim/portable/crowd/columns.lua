-- A crowd's layout, and filling its columns by hand (csrc/bind/crowd/crowd_columns.c).
local proxies = require "whim.portable.crowd.proxies"

local columns = {}

function columns.crowd_layout(crowd, definitions, index, length)
  local children = {}
  crowd.columns, crowd.roots, crowd.index, crowd.length, crowd.stale = {}, {}, index, length, true
  for id, column in ipairs(definitions) do
    if column and column.dropped then definitions[id] = false end
    crowd.columns[id], children[id] = definitions[id], {}
  end
  for id, column in ipairs(definitions) do
    if column and id > 1 then table.insert(children[column.parent] or crowd.roots, column) end
  end
  crowd.children = children
end

local function cells_of(crowd, id)
  local name = proxies.name_of(crowd.columns[id])
  crowd.cells[name], crowd.stale = crowd.cells[name] or {}, true
  return crowd.cells[name]
end

function columns.crowd_get(crowd, id, row)
  local column = crowd.columns[id]
  ---@type any, any
  local holder, key = (crowd.cells[proxies.name_of(column)] or {})[row], 1
  if crowd.gathered then
    holder, key = proxies.locate(crowd, column, row)
  end
  local value = holder and proxies.real(rawget(holder, key))
  local is_owner = #crowd.children[id] > 0 and not column.compared
  if is_owner and (crowd.gathered and type(value) == "table" or not (holder or crowd.gathered)) then
    return true
  end
  return type(value) == "number" and value * 1.0 or value
end

local function put(crowd, id, row, value)
  if not crowd.gathered then
    cells_of(crowd, id)[row] = { value }
    return
  end
  proxies.set(crowd, crowd.columns[id], row, value)
end

function columns.crowd_set(crowd, id, first, values, count)
  if not count then put(crowd, id, first, values) end
  for i = 1, count or 0 do
    put(crowd, id, first + i - 1, rawget(values, i))
  end
  return true
end

function columns.crowd_link(crowd, id, row, targets)
  local list = {}
  for i, target in ipairs(targets) do
    list[i] = target
  end
  cells_of(crowd, id)[row] = list
  return true
end

return columns
