-- Reads a list of targets, once a think.
local access = require "whim.support.access"
local host = require "whim.portable.score.host"
local limits = require "whim.support.limits"

local targets = {}

local has_clean_ends, is_list = access.has_clean_ends, access.is_list
local getmetatable, refuse, type = getmetatable, host.refuse, type

local MOST_TARGETS, NONE = limits.targets, {}

---@param evaluator whim.portable.Evaluator
---@param node table a TARGET
function targets.list(evaluator, node)
  local array_of = evaluator.plan.view and targets.array_of(evaluator, node) or false
  return { source = node[1], array_of = array_of, items = {}, count = 0, stamp = 0 }
end

--- How long a node's value is as a list; or nil and a fault.
---@param evaluator whim.portable.Evaluator
---@param source integer the node
---@param most number
---@return integer?
---@return table? fault
function targets.measure(evaluator, source, most, array, fault)
  if not array then return not fault and 0 or nil, fault end
  if host.PLAIN[type(array)] then return refuse(nil, host.NEEDS_LIST, source) end
  local length
  length, fault = host.length(evaluator, source, array)
  if type(length) ~= "number" then return refuse(fault, host.NEEDS_LIST, source) end
  if length > MOST_TARGETS then return refuse(nil, host.TOO_MANY_TARGETS, source) end
  if length > most then return refuse(nil, host.TOO_MANY_STEPS, source) end
  return length > 0 and math.floor(length) or 0
end

--- Copies a node's value, which is to be a list, into `items`. Returns its length; or nil and a fault.
---@param evaluator whim.portable.Evaluator
---@param source integer the node
---@param items any[]
---@param most number no more than the limit on targets
---@return integer?
---@return table? fault
local function copy(evaluator, source, items, most, array, fault)
  ---@type any, any
  local count, plain = type(array) == "table" and getmetatable(array) == nil and #array, array
  if
    not (
      count
      and count <= most
      and (count > 1 and array[count - 1] and has_clean_ends(array, count) or is_list(array, count))
    )
  then
    plain, count, fault = NONE, targets.measure(evaluator, source, most, array, fault)
    if not count then return nil, fault end
  end
  for i = 1, count do
    local item = plain[i]
    if not item then
      item, fault = host.field(evaluator, source, array, i)
      if type(item) == "nil" then
        for k = 1, i - 1 do
          items[k] = false
        end
        return refuse(fault, host.NOT_A_LIST, source)
      end
    end
    items[i] = item
  end
  return count, fault
end
targets.copy = copy

--- What gives the list that a node goes through. In a crowd, that may be the game's own and not a proxy.
--- After the target, it takes the most items that are worth reading.
---@param evaluator whim.portable.Evaluator
---@param node table
---@return function
function targets.array_of(evaluator, node)
  local view = evaluator.plan.view
  if view and view.live_lists[node.id] then return view.list(evaluator, node) end
  local source = node[1]
  return function(target)
    return evaluator.ask[source](target)
  end
end

--- Returns how many targets there are; or nil and a fault. A faulty `nearest` may still leave the current
--- target, alone: it then returns both, and keeps the `fault`.
---@param evaluator whim.portable.Evaluator
---@param list table
---@param from? table the same list in another evaluator, which has read it
function targets.load(evaluator, list, from)
  local think, count, fault = evaluator.think, from and from.count, nil
  if from then
    for target = 1, count do
      list.items[target] = from.items[target]
    end
  else
    local most = think.loadout.most_targets
    local array_of = list.array_of or evaluator.ask[list.source] ---@type function
    count, fault = copy(evaluator, list.source, list.items, most, array_of(1, most))
  end
  if fault then
    if think.is_fast then host.decline() end
    local find_current = evaluator.index == think.row.current and evaluator.finders[list.source]
    local alone = find_current and think.loadout.most_targets > 0 and find_current()
    if not alone then return nil, fault end
    count, list.items[1] = 1, alone[1]
  end
  if list.stamp ~= evaluator.tick then -- the think keeps a chain of the lists to clear
    list.previous = think.last_list
    think.last_list = list
    list.stamp = evaluator.tick
  end
  list.count = count
  list.fault = fault
  return count, fault
end

return targets
