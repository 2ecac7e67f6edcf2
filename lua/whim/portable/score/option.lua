-- Scores one option: a decision, with one target if it has any (csrc/core/score/score.c).
-- Each function wants its evaluator to have the decision in hand.
local compensate = require("whim.support.compensation").factor
local floats = require "whim.portable.base.floats"
local host = require "whim.portable.score.host"
local limits = require "whim.support.limits"
local evaluators = require "whim.portable.score.evaluate"
local targets = require "whim.portable.score.targets"

local option = {}

local DOUBLE_MIN, DOUBLE_MAX, huge, type = floats.DOUBLE_MIN, floats.DOUBLE_MAX, math.huge, type

local NONE, SAME, TOLERANCE = {}, 4, limits.time_tolerance

---@param since? number nil for never
---@param duration number
---@param now number
---@return boolean
function option.has_passed(since, duration, now)
  return not since or now - since >= duration - TOLERANCE
end

--- The number in the loadout of the i-th term of a section.
---@param evaluator whim.portable.Evaluator
---@param section table
---@param i integer
---@return integer
function option.term(evaluator, section, i)
  return evaluator.think.loadout.terms_before[evaluator.part] + section.before + i
end

-- A field that every target lacks is one mistake.
local function report(evaluator, section, i, target, fault)
  if not fault then return end
  local term, think = option.term(evaluator, section, i), evaluator.think
  if term ~= think.last_faulty_term or think.trace then
    evaluators.record_fault(evaluator, term, target, fault)
  end
  think.last_faulty_term = term
end

--- The term of the first condition that is false or faulty.
---@param evaluator whim.portable.Evaluator
---@param conditions table a section
---@param target integer
---@return integer?
function option.veto(evaluator, conditions, target)
  for i = 1, #conditions do
    local holds, fault = evaluator.value[conditions[i]](target)
    if not holds then
      if fault then report(evaluator, conditions, i, target, fault) end
      return option.term(evaluator, conditions, i)
    end
  end
end

--- Loads a decision's targets, and returns how many options it has.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@return integer
function option.count(evaluator, decision)
  local list = evaluator.lists[decision.list]
  if not list then return 1 end
  if list.stamp == evaluator.tick then return list.count end
  local count, fault = targets.load(evaluator, list)
  if not count then report(evaluator, decision.targets, 1, 1, fault) end
  return count or 0
end

--- What tells a target from the others: its id, or itself. Nil after a fault, which is recorded.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@param target integer
---@return any
function option.key(evaluator, decision, target)
  if not decision.has_id then return evaluator.value[decision.list or 0](target) end
  local id, fault = evaluator.value[decision.id[1]](target)
  if type(id) ~= "nil" and (type(id) ~= "number" or id == id) then return id end
  report(evaluator, decision.id, 1, target, select(2, host.refuse(fault, host.NEEDS_ID, decision.id[1])))
  return nil
end

--- What the current option gets.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@return number
function option.momentum(evaluator, decision)
  local row = evaluator.row
  local left = 1 - (evaluator.now - row.started) / decision.momentum_fade
  return left > 0 and (decision.momentum < 0 and row.momentum or decision.momentum) * left or 0.0
end

--- Whether an object is a fresh copy of a target that is remembered.
---@param evaluator whim.portable.Evaluator
---@return boolean
function option.is_copy(evaluator, object, of)
  return host.call(evaluator, 0, evaluator.constants[SAME], object, of) == true
end

-- A condition may be in another plan, which then borrows the decision's targets.
local function holds(evaluator, decision, condition, target)
  local think = evaluator.think
  local other = think.evaluators[condition.part] or evaluators.open(think, condition.part)
  local terms, index = other.plan.terms, other.index
  local list = other.lists[other.varies[terms[condition.term]]]
  if list and list.stamp ~= other.tick then targets.borrow(other, list, evaluator.lists[decision.list]) end
  other.index = evaluator.index
  local result, fault = other.value[terms[condition.term]](target)
  report(other, terms, condition.term, target, fault)
  other.index = index
  return result, option.term(other, terms, condition.term)
end

--- The term of the first condition on the whole decision that is false or faulty.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@return integer?
function option.gate(evaluator, decision)
  local conditions = evaluator.think.loadout.conditions[evaluator.index] or NONE
  for i = 1, #conditions do
    if conditions[i].multiplier >= 0 then break end
    local result, term = holds(evaluator, decision, conditions[i], 1)
    if not result then return term end
  end
  return option.veto(evaluator, decision.gates, 1)
end

local function is_listed(evaluator, decision, object)
  local items = evaluator.lists[decision.list].items
  for target = 1, option.count(evaluator, decision) do
    if rawequal(items[target], object) then return true end
  end
  return false
end

local function mark_of(evaluator, decision, slot, key)
  local marks = decision.list and evaluator.think.marks
  local marked = marks and marks[slot]
  if not marked or marked[key] or not marks[0] or host.PLAIN[type(key)] then
    return marked and marked[key] or 1
  end
  local product = 1.0
  for _, mark in ipairs(host.call(evaluator, 0, marks[0], slot, key) or NONE) do
    if not is_listed(evaluator, decision, mark.key) then product = product * mark.multiplier end
  end
  return product
end

-- NaN after a fault in the id. A priority whose condition faults only fails to apply.
local function prioritize(evaluator, decision, target, priority)
  local key, product = option.key(evaluator, decision, target), 1.0
  if decision.has_id and type(key) == "nil" then return huge - huge end
  local conditions = evaluator.think.loadout.conditions[evaluator.index] or NONE
  for i = 1, #conditions do
    local each = conditions[i]
    if each.multiplier >= 0 and (each.slot == 0 or mark_of(evaluator, decision, each.slot, key) == 0) then
      local result, term = holds(evaluator, decision, each, target)
      if result then product = product * each.multiplier end
      if result and evaluator.think.trace then table.insert(evaluator.think.trace.numbers, term) end
    end
  end
  return priority * mark_of(evaluator, decision, evaluator.index, key) * product
end

local function respond(evaluator, section, i, target)
  local known = evaluator.known[section[i]]
  if known then return known end
  local y, fault = evaluator.value[section[i]](target)
  if fault then report(evaluator, section, i, target, fault) end
  return y
end

-- The base is nil after a fault.
local function rank_and_base(evaluator, decision, target, base)
  local rank, ranks, adds = decision.rank, decision.ranks, decision.adds
  for i = 1, #ranks do
    local y = respond(evaluator, ranks, i, target)
    if not y then return rank, nil end
    if y >= 0.5 and ranks.amounts[i] > rank then rank = ranks.amounts[i] end
  end
  for i = 1, #adds do
    local y = respond(evaluator, adds, i, target)
    if not y then return rank, nil end
    base = base + adds.amounts[i] * y
  end
  return rank, base
end

--- `score` times each of `factors`; or 0, after a fault or once it is below `floor`.
---@param evaluator whim.portable.Evaluator
---@param factors table a section
---@return number
local function multiply(evaluator, factors, makeup, target, score, floor)
  local known = evaluator.known
  for i = 1, #factors do
    local id = factors[i]
    local y = known[id]
    if not y then
      local fault
      y, fault = evaluator.value[id](evaluator.varies[id] and target or 1)
      if not y then
        report(evaluator, factors, i, target, fault)
        return 0.0
      end
    end
    score = score * compensate(y, makeup)
    if score < floor then return 0.0 end
  end
  return score
end

--- An option that no condition vetoes. Its score is 0 if it faults or cannot reach the threshold.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@param target integer
---@return number score
---@return number rank
function option.score(evaluator, decision, target, top_rank, top_floor)
  local think, index = evaluator.think, evaluator.index
  local tracing, loadout = think.trace, think.loadout
  local current = index == evaluator.row.current and target == think.current_target
  local rank, base =
    decision.rank, decision.weight + (current and option.momentum(evaluator, decision) or 0.0)
  local priority = loadout.priorities[index] or 1.0
  if decision.has_id or think.marks or loadout.conditions[index] then
    priority = prioritize(evaluator, decision, target, priority)
  end
  if not (priority > 0 or tracing) then return 0.0, rank end
  if decision.adjusted then
    rank, base = rank_and_base(evaluator, decision, target, base)
    if not base then return 0.0, rank end
  end
  -- A commitment outlasts min_score, so the current option's score is needed in any case.
  local least = (current or tracing) and DOUBLE_MIN or decision.least
  local floor = rank == top_rank and top_floor or rank > top_rank and least or huge
  if floor < least then floor = least end
  local score = base * priority
  if score > DOUBLE_MAX then score = DOUBLE_MAX end
  if score >= floor or tracing then
    score = multiply(evaluator, decision.factors, decision.makeup, target, score, tracing and -huge or floor)
  end
  return score >= floor and score or 0.0, rank
end

return option
