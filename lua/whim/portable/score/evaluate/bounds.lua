-- Rules options out cheaply, by a bound on their score: the product of factors that are
-- each at least the true one. What passes is then scored exactly. A fault makes the bound infinite
-- or NaN, so that it passes and is reported.
--
-- A factor is { the function that gives it, its slot in `known`, the next }, since Lua walks a chain fastest.
local compensate = require("whim.support.compensation").factor
local responses = require "whim.portable.score.evaluate.responses"

local bounds = {}

--- Covers the rounding of a product that is taken in another order than the score's.
bounds.SLACK = 1 + 1e-12

local function bounding(evaluator, id, makeup)
  local node, known, value_of = evaluator.nodes[id], evaluator.known, evaluator.value[id]
  local slot = not node.list and #known + 1
  if slot then
    known[slot] = false
    table.insert(evaluator.to_forget, slot)
  end
  local function exactly(target)
    local y = known[id] or value_of(target)
    return y and compensate(y, makeup)
  end
  return { node.op == "RESPONSE" and responses.ceiling(evaluator, node, makeup, slot) or exactly, slot or id }
end

local function chain(evaluator, ids, makeup)
  local made, first = evaluator.factors[makeup] or {}, false ---@type table, table|false
  evaluator.factors[makeup] = made
  for i = #ids, 1, -1 do
    local factor = made[ids[i]] or bounding(evaluator, ids[i], makeup)
    made[ids[i]], first = factor, { factor[1], factor[2], first }
  end
  return first
end

--- Gives { rank, weight, the factors that need no target }, where the rank is false if anything
--- has to be asked before those. With targets, it also has the chains `common` to them, and their `own`.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@return table
function bounds.of(evaluator, decision)
  local is_open = decision.plain and not decision.guarded and #decision.filters == 0
  local bound = {
    is_open and decision.rank,
    decision.weight * bounds.SLACK,
    chain(evaluator, decision.list and decision.shared or decision.factors, decision.makeup),
  }
  if not decision.list then return bound end
  local common, own = {}, {}
  for i, id in ipairs(decision.factors) do
    -- A function that ignores the target still waits for the factors that call none.
    local is_common = i <= #decision.shared or #decision.varying == 0 and not evaluator.varies[id]
    table.insert(is_common and common or own, id)
  end
  bound.common, bound.own = chain(evaluator, common, decision.makeup), chain(evaluator, own, decision.makeup)
  return bound
end

return bounds
