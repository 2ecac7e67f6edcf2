-- Reads a list of targets, once a think.
local host = require "whim.portable.score.host"
local limits = require "whim.support.limits"

local targets = {}

local getmetatable, passive, refuse, type = getmetatable, host.passive, host.refuse, type

local MOST_TARGETS = limits.targets

--- `passive` has those of the `items` whose fields can be read with no protection.
---@param source integer the node that gives the array
function targets.list(source)
  return { source = source, items = {}, passive = {}, count = 0, stamp = 0 }
end

local function read_items(machine, list, array, count)
  local items, passives, raw = list.items, list.passive, passive(machine, array)
  for target = 1, count do
    local item = raw and raw[target] ---@type any
    if not item then
      local fault
      item, fault = host.field(machine, list.source, array, target)
      if type(item) == "nil" then
        list.count = math.max(list.count, target - 1)
        return refuse(fault, host.NOT_A_LIST, list.source)
      end
    end
    items[target] = item
    passives[target] = getmetatable(item) == nil and type(item) == "table" and item or passive(machine, item)
  end
  if count > list.count then list.count = count end
  return count
end

local function read(machine, list)
  local source = list.source
  local array, fault = machine.value[source](1)
  if not array then return not fault and 0 or nil, fault end
  if host.PLAIN[type(array)] then return refuse(nil, host.NEEDS_LIST, source) end
  local length
  length, fault = host.length(machine, source, array)
  if type(length) ~= "number" then return refuse(fault, host.NEEDS_LIST, source) end
  if length > MOST_TARGETS then return refuse(nil, host.TOO_MANY_TARGETS, source) end
  return read_items(machine, list, array, length > 0 and math.floor(length) or 0)
end

--- Returns how many targets there are; or nil and a fault.
---@param machine whim.portable.Machine
---@param list table
function targets.load(machine, list)
  local count, fault = read(machine, list)
  if count then list.stamp = machine.tick end
  return count, fault
end

--- Gives a list the targets that another machine has read.
---@param machine whim.portable.Machine
---@param list table
---@param from table
function targets.borrow(machine, list, from)
  list.count, list.stamp = from.count, machine.tick
  for target = 1, from.count do
    list.items[target], list.passive[target] = from.items[target], from.passive[target]
  end
end

--- Lets go of the game's objects.
---@param list table
function targets.release(list)
  local items, passives = list.items, list.passive
  for target = 1, list.count do
    items[target], passives[target] = false, false
  end
  list.count = 0
end

return targets
