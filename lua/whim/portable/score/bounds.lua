-- Rules options out cheaply, by a bound on their score: the product of factors that are
-- each at least the true one. What passes, or meets a fault, is then scored exactly.
--
-- Factors are chains of links, { respond, slot in `known`, next link }, which Lua walks fastest.
local compensate = require("whim.support.compensation").factor
local responses = require "whim.portable.score.responses"

local bounds = {}

--- Covers the rounding of a product that is taken in another order than the score's.
bounds.SLACK = 1 + 1e-12

local function bounding(evaluator, id)
  local node, known = evaluator.nodes[id], evaluator.known
  local slot = not node.list and #known + 1
  local ceiling = node.op == "RESPONSE" and responses.ceiling(evaluator, node, slot)
  if not ceiling then return { evaluator.value[id], id } end
  if slot then
    known[slot] = false
    table.insert(evaluator.to_forget, slot)
  end
  return { ceiling, slot or id }
end

local function chain(evaluator, ids)
  local first = false ---@type table|false
  for i = #ids, 1, -1 do
    local factor = evaluator.links[ids[i]] or bounding(evaluator, ids[i])
    evaluator.links[ids[i]], first = factor, { factor[1], factor[2], first }
  end
  return first
end

--- `bound` times a chain's factors for one target, or something below `floor` once it has fallen there.
---@param link table|false
---@param known table
---@return number
function bounds.apply(link, known, target, makeup, bound, floor)
  while link and bound >= floor do
    local y = known[link[2]] or link[1](target)
    if not y then break end
    bound, link = bound * compensate(y, makeup), link[3]
  end
  return bound
end

--- Gives { rank, weight, makeup, the factors that need no target }, where the rank is false if anything
--- has to be asked before those. With targets, it also has the chains `common` to them, and their `own`.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@return table
function bounds.of(evaluator, decision)
  local is_open = decision.plain and not decision.guarded and #decision.filters == 0
  local bound = {
    is_open and decision.rank,
    decision.weight * bounds.SLACK,
    decision.makeup,
    chain(evaluator, decision.list and decision.shared or decision.factors),
  }
  if not decision.list then return bound end
  local common, own = {}, {}
  for i, id in ipairs(decision.factors) do
    -- A function that ignores the target still waits for the factors that call none.
    local is_common = i <= #decision.shared or #decision.varying == 0 and not evaluator.varies[id]
    table.insert(is_common and common or own, id)
  end
  bound.common, bound.own = chain(evaluator, common), chain(evaluator, own)
  return bound
end

return bounds
