-- A memory's record is saved as a copy, which later notes would not move. So its `memory` in the save is the way to
-- the one that has it: "agent", "target" or "world", and then one field or two.
local identity = require "whim.support.identity"
local limits = require "whim.support.limits"
local order = require "whim.support.order"
local saved = require "whim.support.saved"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local records = {}

local ROOTS = { "agent", "target", "world" }

local function as_memory(value)
  value = validate.open(value)
  return text.kind(value) == "memory" and value
end

-- Of several ways, the first in order. A large table is passed over, or each agent's save would cost as much as the world's.
local function find_way(owner, record, depth)
  local memory, count, found = as_memory(owner), 0, nil
  if memory or depth == 0 or type(owner) ~= "table" then return memory and memory:_has(record) and {} end
  for key, value in next, owner do
    count = count + 1
    if count > limits.searched_entries then return nil end
    local way = type(key) == "string"
      and (not found or order.bytewise(key, found[1]))
      and find_way(value, record, depth - 1)
    if way then table.insert(way, 1, key) end
    found = way or found
  end
  return found
end

--- Adds the way to what `references.write` gave for a value, if that is a record.
---@param written any
---@param value any
---@param roots { agent: any, target: any, world: any }
---@return any written
function records.locate(written, value, roots)
  for i = 1, getmetatable(value) == identity.Record and #ROOTS or 0 do
    written.memory = find_way(roots[ROOTS[i]], value, 2) or nil
    if written.memory then
      table.insert(written.memory, 1, ROOTS[i])
      break
    end
  end
  return written
end

--- What `references.read` gave, or for a record, that of the memory which the restored game has in the same spot.
---@param place string
---@param written any
---@param value any
---@param roots { agent: any, target: any, world: any }
---@return any
function records.revive(place, written, value, roots)
  if getmetatable(value) ~= identity.Record or written.memory == nil then return value end
  if type(written.memory) ~= "table" then saved.damaged(place, "memory") end
  local found = roots[written.memory[1] or ROOTS]
  for i = 2, #written.memory do
    found = type(found) == "table" and rawget(found, written.memory[i])
  end
  local memory = as_memory(found)
  return memory and memory:_adopt(value) or value
end

return records
