-- A map that keeps its records in the order that they were put, at a constant cost for each change.
-- Each record is linked to those `before` and `after` it.
local ordered = {}

---@class whim.Ordered
---@field by_key table<any, table>
---@field first table|false
---@field last table|false

---@return whim.Ordered
function ordered.new()
  return { by_key = {}, first = false, last = false }
end

local function unlink(map, record)
  local before, after = record.before or false, record.after or false
  if before then before.after = after end
  if after then after.before = before end
  map.first, map.last = before and map.first or after, after and map.last or before
end

--- Puts a new record last, in place of any of that key.
---@param map whim.Ordered
---@param key any
---@param record table
function ordered.put(map, key, record)
  local old, last = map.by_key[key], map.last
  -- All that may run out of memory comes first.
  record.before, record.after = last or nil, nil
  if last then last.after = false end
  map.by_key[key] = record
  if last then last.after = record end
  map.first, map.last = map.first or record, record
  if old then unlink(map, old) end
end

---@param map whim.Ordered
---@param key any
---@return table? record the one that it had
function ordered.remove(map, key)
  local record = map.by_key[key]
  if not record then return nil end
  unlink(map, record)
  map.by_key[key] = nil
  return record
end

local function step(map, record)
  return not record and map.first or record and record.after or nil
end

--- For `for record in`. The record in hand may be removed.
---@param map whim.Ordered
---@return fun(map: whim.Ordered, record?: table): table?
---@return whim.Ordered
function ordered.each(map)
  return step, map
end

return ordered
