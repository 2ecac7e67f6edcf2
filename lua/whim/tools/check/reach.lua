-- The scores and ranks that a decision can reach, whatever its inputs.
--
-- Momentum is left out of `high`, because a decision must win once before it has any.
local CONDITIONS = require("whim.package.decision").CONDITIONS
local bounds = require "whim.tools.check.bounds"
local compensation = require "whim.support.compensation"
local priority = require "whim.package.priority"
local source = require "whim.expression.source"

---@class whim.Reach
---@field decision whim.Decision
---@field low number
---@field high number
---@field low_rank number
---@field high_rank number
---@field barred? string why it can have no score at all
---@field is_sure boolean whether it is a candidate at every think

-- The greatest finite number: a weight above it is a fault.
local GREATEST = 1.7976931348623157e308

-- True or false if a condition always is; otherwise nil.
local function truth(condition)
  local always = true
  for _, part in ipairs(source.conjuncts(condition)) do
    local is_constant = part.tree ~= nil and part.tree.kind == "constant"
    if is_constant and not part.tree.value then return false end
    always = always and is_constant
  end
  return always or nil
end

local function apply_considerations(reach, decision)
  local makeup, least, most = compensation.makeup(decision), 1, 1
  local is_weightless = reach.high == 0
  for i, each in ipairs(decision.considerations) do
    local low, high = bounds.consideration(each)
    if each.add then
      reach.low = reach.low + math.min(each.add * low, each.add * high)
      reach.high = reach.high + math.max(each.add * low, each.add * high)
    elseif each.rank then
      -- Curves are good to 1e-9, so a bound that close to a half settles nothing.
      if low >= 0.5 + 1e-6 then reach.low_rank = math.max(reach.low_rank, each.rank) end
      if high >= 0.5 - 1e-6 then reach.high_rank = math.max(reach.high_rank, each.rank) end
    else
      least, most = least * compensation.factor(low, makeup), most * compensation.factor(high, makeup)
      if high == 0 then reach.barred = reach.barred or ("consideration %d is always 0"):format(i) end
    end
  end
  if reach.high <= 0 then
    reach.barred = reach.barred or (is_weightless and "its weight is 0" or "its adds cancel its weight")
  end
  reach.low, reach.high = math.max(reach.low, 0) * least, math.max(reach.high, 0) * most
end

local function apply_rules(reach, owner, company)
  for _, contents in ipairs(company) do
    for i, rule in ipairs(contents.rules) do
      if priority.reaches(rule, reach.decision) then
        local is_certain = contents == owner and not (rule.when or rule.duration) and rule.target == nil
        reach.low = reach.low * (is_certain and rule.multiplier or math.min(rule.multiplier, 1))
        reach.high = reach.high * (is_certain and rule.multiplier or math.max(rule.multiplier, 1))
        if is_certain and rule.multiplier == 0 then
          reach.barred = reach.barred or ("priority %d always forbids it"):format(i)
        end
      end
    end
  end
end

---@param decision whim.Decision
---@param owner whim.Contents
---@param company whim.Contents[] every package that may be held with it, and `owner`
---@return whim.Reach
return function(decision, owner, company)
  local low, high = bounds.amount(decision.weight)
  local reach = { decision = decision, low = math.max(low, 0), high = math.min(high, GREATEST) }
  reach.low_rank, reach.high_rank = bounds.amount(decision.rank)
  if high < 0 then reach.barred = "its weight is always below 0" end
  local is_open = not (decision.targets or decision.claim) and decision.cooldown == 0 and decision.retry == 0
  for _, key in ipairs { "start_when", "when" } do
    for _, condition in ipairs(decision[CONDITIONS[key]]) do
      if truth(condition) == false then reach.barred = ("its %s is always false"):format(key) end
      is_open = is_open and truth(condition) == true
    end
  end
  apply_considerations(reach, decision)
  apply_rules(reach, owner, company)
  reach.is_sure = is_open and reach.low > 1e-300 and reach.low >= decision.min_score * (1 + 1e-6)
  return reach
end
