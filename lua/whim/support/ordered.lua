-- A map that keeps its records in the order that they were put, at a constant cost for each change.
-- It is a ring: the map itself stands before the first record and after the last.
local ordered = {}

---@class whim.Ordered
---@field by_key table<any, table>
---@field before table the last record, or the map itself if there is none
---@field after table the first

---@return whim.Ordered
function ordered.new()
  local map = { by_key = {}, before = false, after = false }
  map.before, map.after = map, map
  return map
end

local function unlink(record)
  record.before.after, record.after.before = record.after, record.before
end

--- Puts a record last, in place of any of that key.
---@param map whim.Ordered
---@param key any
---@param record table
function ordered.put(map, key, record)
  local old = map.by_key[key]
  record.before, record.after = map, map
  map.by_key[key] = record
  if old then unlink(old) end
  record.before, map.before.after, map.before = map.before, record, record
end

---@param map whim.Ordered
---@param key any
---@return table? record the one that it had
function ordered.remove(map, key)
  local record = map.by_key[key]
  if not record then return nil end
  unlink(record)
  map.by_key[key] = nil
  return record
end

local function step(map, record)
  return record.after ~= map and record.after or nil
end

--- For `for record in`. The record in hand may be removed.
---@param map whim.Ordered
---@return fun(map: whim.Ordered, record: table): table?, whim.Ordered, table
function ordered.each(map)
  return step, map, map
end

return ordered
