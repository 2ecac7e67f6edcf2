-- Scores one option: a decision, with one target if it has any (csrc/core/score.c).
local floats = require "whim.portable.floats"
local host = require "whim.portable.host"
local machines = require "whim.portable.machine"
local report = require("whim.portable.record").report

local option = {}

local DOUBLE_MIN, DOUBLE_MAX, huge = floats.DOUBLE_MIN, floats.DOUBLE_MAX, math.huge
local load_targets, type = machines.load_targets, type

--- The first of `conditions` that is false or faulty.
---@param machine whim.portable.Machine
---@param conditions integer[] terms
---@param target integer
---@return integer?
function option.veto(machine, conditions, target)
  for i = 1, #conditions do
    local term = conditions[i]
    local holds, fault = machine.terms[term](target)
    if not holds then
      report(machine, term, target, fault)
      return term
    end
  end
end

--- Loads a decision's targets, and returns how many options it has.
---@param machine whim.portable.Machine
---@param decision table
---@return integer
function option.count(machine, decision)
  if not decision.list then return 1 end
  local count, fault = load_targets(machine, decision.list)
  if not count then report(machine, decision.targets[1], 1, fault) end
  return count or 0
end

--- What tells a target from the others: its id, or itself. Nil after a fault, which is recorded.
---@param machine whim.portable.Machine
---@param decision table
---@param target integer
---@return any
function option.key(machine, decision, target)
  local term = decision.id
  if not term then return machine.value[decision.list or 0](target) end
  local id, fault = machine.terms[term](target)
  if type(id) ~= "nil" and (type(id) ~= "number" or id == id) then return id end
  report(machine, term, target, select(2, host.refuse(fault, host.NEEDS_ID, machine.plan.term_nodes[term])))
  return nil
end

--- The least score that matters at a rank.
---@return number
local function floor_at(bar_rank, bar_floor, rank, min_score)
  local floor = rank == bar_rank and bar_floor or rank > bar_rank and 0.0 or huge
  if floor < min_score then floor = min_score end
  return floor < DOUBLE_MIN and DOUBLE_MIN or floor
end
option.floor_at = floor_at

local function momentum_of(machine, decision)
  local row = machine.row
  local left = 1 - (machine.now - row.started) / decision.momentum_fade
  return left > 0 and (decision.momentum < 0 and row.momentum or decision.momentum) * left or 0.0
end

-- NaN after a fault in the id. A rule whose condition faults only fails to apply.
local function priority_of(machine, decision, target)
  local priority, marks = machine.row.priorities[decision.index], machine.marks
  if decision.id or marks and decision.list then
    local key = option.key(machine, decision, target)
    if type(key) == "nil" then return huge - huge end
    local marked = marks and marks[decision.index]
    priority = priority * (marked and marked[key] or 1)
  end
  if not decision.adjusted then return priority end
  local product = 1.0
  for _, term in ipairs(decision.rules) do
    local holds, fault = machine.terms[term](target)
    if holds then product = product * machine.plan.amounts[term] end
    report(machine, term, target, fault)
  end
  return priority * product
end

-- The base is nil after a fault.
local function rank_and_base(machine, decision, target, base)
  local rank, amounts = decision.rank, machine.plan.amounts
  for _, term in ipairs(decision.ranks) do
    local y, fault = machine.terms[term](target)
    if not y then return rank, report(machine, term, target, fault) end
    if y >= 0.5 and amounts[term] > rank then rank = amounts[term] end
  end
  for _, term in ipairs(decision.adds) do
    local y, fault = machine.terms[term](target)
    if not y then return rank, report(machine, term, target, fault) end
    base = base + amounts[term] * y
  end
  return rank, base
end

--- `score` times each of `factors`; or 0, after a fault or once it is below `floor`.
---@param machine whim.portable.Machine
---@param factors integer[] terms
---@return number
local function multiply(machine, factors, makeup, target, score, floor)
  local terms = machine.terms
  for i = 1, #factors do
    if score < floor then return 0.0 end
    local y, fault = terms[factors[i]](target)
    if not y then
      report(machine, factors[i], target, fault)
      return 0.0
    end
    score = score * (y + (1.0 - y) * makeup * y)
  end
  return score >= floor and score or 0.0
end
option.multiply = multiply

--- An option that no condition vetoes. Its score is 0 if it faults or cannot reach the bar.
---@param machine whim.portable.Machine
---@param decision table
---@param target integer
---@return number score
---@return number rank
---@return number priority
---@return number momentum
function option.score(machine, decision, target, bar_rank, bar_floor)
  local thorough = machine.thorough
  local current = decision.index == machine.row.current and target == machine.current_target
  local momentum = current and momentum_of(machine, decision) or 0.0
  local priority, rank, base =
    priority_of(machine, decision, target), decision.rank, decision.weight + momentum
  if not (priority > 0 or thorough) then return 0.0, rank, priority, momentum end
  if decision.adjusted then
    rank, base = rank_and_base(machine, decision, target, base)
    if not base then return 0.0, rank, priority, momentum end
  end
  -- A commitment outlasts min_score, so the current option's score is needed in any case.
  local floor = floor_at(bar_rank, bar_floor, rank, (current or thorough) and 0.0 or decision.min_score)
  local score = base * priority
  if score > DOUBLE_MAX then score = DOUBLE_MAX end
  score = multiply(machine, decision.factors, decision.makeup, target, score, thorough and -huge or floor)
  return score >= floor and score or 0.0, rank, priority, momentum
end

return option
