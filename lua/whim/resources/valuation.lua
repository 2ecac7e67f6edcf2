-- Values a node and all that is under it, each once. The order is worked out once and kept in flat
-- arrays, since a walk through the nodes of a large tree would miss the cache at every step.
local amount = require "whim.expression.amount"
local core = require "whim.backend"
local validate = require "whim.support.validate"

---@class whim.ResourceSchedule
---@field leaf_ids integer[] rising, which is the order that their inputs were made in
---@field amounts whim.Amount[] of those leaves
---@field parents whim.ResourceNode[] each after its children

local evaluate, huge, read = core.evaluate, math.huge, amount.read

local function gather(graph, node, schedule, seen)
  if seen[node.id] then return end
  seen[node.id] = node
  for edge = node.first, node.last do
    gather(graph, graph.children[edge], schedule, seen)
  end
  if node.value then
    table.insert(schedule.leaf_ids, node.id)
  else
    table.insert(schedule.parents, node)
  end
end

local function schedule_of(graph, node)
  local schedule, seen = { leaf_ids = {}, amounts = {}, parents = {} }, {}
  gather(graph, node, schedule, seen)
  table.sort(schedule.leaf_ids)
  for i, id in ipairs(schedule.leaf_ids) do
    schedule.amounts[i] = seen[id].value
  end
  node.schedule = schedule
  return schedule
end

---@param graph whim.ResourceGraph
---@param node whim.ResourceNode
---@param context table
---@param values number[] written by node
return function(graph, node, context, values)
  local schedule = node.schedule or schedule_of(graph, node)
  local leaf_ids, amounts, parents = schedule.leaf_ids, schedule.amounts, schedule.parents
  local rows, entries = graph.rows, graph.entries
  local agent, target, world, params = context.agent, context.target, context.world, context.params
  for i = 1, #leaf_ids do
    local id = leaf_ids[i]
    local value = rows[id] and evaluate(rows[id], 0, agent, world, params, target, true, entries[id])
    -- Numbers, functions, and whatever needs an error message, go the long way.
    values[id] = value and value >= 0 and value < huge and value or read(amounts[i], context)
  end
  local child_ids, weights = graph.child_ids, graph.weights
  for i = 1, #parents do
    local parent, value = parents[i], 0.0
    for edge = parent.first, parent.last do
      value = value + weights[edge] * values[child_ids[edge]]
    end
    if value == huge then
      validate.fail(parent.place, "its children's values add up to infinity (scale them down)")
    end
    values[parent.id] = value
  end
end
