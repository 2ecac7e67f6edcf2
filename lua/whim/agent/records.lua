-- A memory's record is saved as a copy, which later notes would not move. So the save has the way to its memory
-- too: "agent", "target" or "world", and then one field or two.
local identity = require "whim.support.identity"
local limits = require "whim.support.limits"
local order = require "whim.support.order"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@alias whim.Roots { agent: any, target: any, world: any }

local records = {}

local ROOTS = { "agent", "target", "world" }

-- Of several ways, the first in order. A large table is passed over, or each agent's save would cost as much as the world's.
local function find_way(owner, memory, depth)
  if rawequal(validate.open(owner), memory) then return {} end
  if depth == 0 or type(owner) ~= "table" then return nil end
  local count, found = 0, nil
  for key, value in next, owner do
    count = count + 1
    if count > limits.searched_entries then return nil end
    local is_earlier = type(key) == "string" and (not found or order.bytewise(key, found[1]))
    local way = is_earlier and find_way(value, memory, depth - 1)
    if way then table.insert(way, 1, key) end
    found = way or found
  end
  return found
end

--- The way to a record's memory, if there is one.
---@param record whim.Record
---@param roots whim.Roots
---@return string[]?
function records.locate(record, roots)
  local memory = identity.memories[record]
  for i = 1, memory and #ROOTS or 0 do
    local way = find_way(roots[ROOTS[i]], memory, 2)
    if way then return { ROOTS[i], way[1], way[2] } end
  end
end

--- The record of the memory that the restored game has at the end of a way, or else the copy.
---@param copy whim.Record
---@param way any[]
---@param roots whim.Roots
---@return whim.Record
function records.revive(copy, way, roots)
  local found = roots ---@type any
  for i = 1, #way do
    found = type(found) == "table" and validate.open(rawget(found, way[i]))
  end
  return text.kind(found) == "memory" and found:_adopt(copy) or copy
end

return records
