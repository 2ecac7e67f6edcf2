-- The rules for one option (csrc/core/score/score.c). A function that takes a decision wants its evaluator to have
-- that in hand. The evaluator's `code` may have a generated function for `multiply`.
--
-- A call costs Lua as much as a dozen operators, and a multiple assignment copies each value twice. So the common
-- case is written out in few functions, an assignment to a line.
local compensate = require("whim.support.compensation").factor
local evaluators = require "whim.portable.score.evaluate"
local floats = require "whim.portable.base.floats"
local host = require "whim.portable.score.host"
local limits = require "whim.support.limits"
local rows = require "whim.portable.score.row"
local targets = require "whim.portable.score.evaluate.targets"

local DOUBLE_MAX, huge, rawequal, type = floats.DOUBLE_MAX, math.huge, rawequal, type

local NONE, IS_COPY, TOLERANCE = {}, 4, limits.time_tolerance

---@param since? number nil for never
---@param duration number
---@param now number
---@return boolean
local function has_passed(since, duration, now)
  return not since or now - since >= duration - TOLERANCE
end

--- The number in the loadout of the i-th term of a section.
---@param evaluator whim.portable.Evaluator
---@param section table
---@param i integer
---@return integer
local function term_number(evaluator, section, i)
  return evaluator.think.loadout.terms_before[evaluator.part] + section.before + i
end

-- A field that every target lacks is one mistake.
local function report(evaluator, section, i, target, fault)
  if not fault then return end
  local term, think = term_number(evaluator, section, i), evaluator.think
  if not think.faults or term ~= think.last_faulty_term or think.trace then
    evaluators.record_fault(evaluator, term, target, fault)
  end
  think.last_faulty_term = term
end

-- The value of a key that is an input, or nil after a fault.
local function read_input(evaluator, decision, key, target)
  local i, is_time = decision.input_of[key], key ~= "weight" and key ~= "rank"
  local node = decision.inputs[i]
  local value, fault = evaluator.ask[node](target)
  if type(value) == "number" and (value >= 0 or key == "rank") and (is_time or math.abs(value) < huge) then
    return value
  end
  if key == "commit" and type(value) == "boolean" then return value and huge or 0.0 end
  local problem = is_time and host.NEEDS_TIME or key == "rank" and host.NEEDS_RANK or host.NEEDS_WEIGHT
  report(evaluator, decision.inputs, i, target, select(2, host.refuse(fault, problem, node)))
end

--- Nil unless the decision's key is an input, and 0 after a fault.
---@param think whim.portable.Think
---@param index integer 0 for none
---@param key "commit"|"cooldown"|"retry"
---@param target integer
---@return number?
local function read_time(think, index, key, target)
  if index == 0 then return nil end
  local evaluator, decision = evaluators.enter(think, index)
  if not decision.input_of[key] then return nil end
  local length = read_input(evaluator, decision, key, target) or 0.0
  return length > 0 and length or 0.0
end

local function read_unread_cooldowns(think, row)
  for index = 1, think.loadout.decision_count do
    local has_ended = index ~= row.current and (row.ended[index] or -huge) > -huge
    if has_ended and not (row.lengths or NONE)[index] then
      rows.row_keep(row, index, read_time(think, index, "cooldown", 1))
    end
  end
end

--- Whether a decision's cooldown is over.
---@param think whim.portable.Think
---@param decision table
---@param index integer
---@return boolean
local function is_ready(think, decision, index)
  local row = think.row
  if has_passed(row.ended[index], decision.cooldown, think.now) then return true end
  return decision.input_of.cooldown ~= nil
    and (index == row.current or has_passed(row.ended[index], row.lengths[index], think.now))
end

--- For a current option that has a score.
---@param think whim.portable.Think
---@param row table
---@param decision table
---@return boolean
local function is_committed(think, row, decision)
  if has_passed(row.started, decision.commit, think.now) then return false end
  if not decision.input_of.commit then return true end
  if not (row.lengths or NONE)[row.current] then
    rows.row_keep(row, row.current, read_time(think, row.current, "commit", think.current_target))
  end
  return not has_passed(row.started, row.lengths[row.current], think.now)
end

--- The term of the first condition that is false or faulty.
---@param evaluator whim.portable.Evaluator
---@param conditions table a section
---@param target integer
---@return integer?
local function find_veto(evaluator, conditions, target)
  for i = 1, #conditions do
    local holds, fault = evaluator.ask[conditions[i]](target)
    if not holds then
      if fault then report(evaluator, conditions, i, target, fault) end
      return term_number(evaluator, conditions, i)
    end
  end
end

--- Loads a decision's targets, and returns how many options it has.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@return integer
local function count_options(evaluator, decision)
  local list = evaluator.lists[decision.list]
  if not list then return 1 end
  if list.stamp == evaluator.tick and not (list.fault and evaluator.think.trace) then return list.count end
  local count, fault = targets.load(evaluator, list)
  if fault then report(evaluator, decision.targets, 1, 1, fault) end
  return count or 0
end

--- What tells a target from the others: its id, or itself. Nil after a fault, which is recorded.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@param target integer
---@return any
local function target_key(evaluator, decision, target)
  if not decision.has_id then return evaluator.value[decision.list or 0](target) end
  local id, fault = evaluator.ask[decision.id[1]](target)
  if type(id) ~= "nil" and (type(id) ~= "number" or id == id) then return id end
  report(evaluator, decision.id, 1, target, select(2, host.refuse(fault, host.NEEDS_ID, decision.id[1])))
  return nil
end

--- What the current option gets.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@return number
local function current_momentum(evaluator, decision)
  local think, momentum = evaluator.think, decision.momentum
  local left = 1 - (think.now - think.row.started) / decision.momentum_fade
  return left > 0 and (momentum < 0 and think.row.momentum or momentum) * left or 0.0
end

-- A condition may be in another plan, which then borrows the decision's targets.
local function holds(evaluator, decision, condition, target)
  local think = evaluator.think
  local other = think.evaluators[condition.part] or evaluators.open(think, condition.part)
  local terms, index = other.plan.terms, other.index
  local list = other.lists[other.varies[terms[condition.term]]]
  if list and list.stamp ~= other.tick then targets.load(other, list, evaluator.lists[decision.list]) end
  other.index = evaluator.index
  local result, fault = other.ask[terms[condition.term]](target)
  report(other, terms, condition.term, target, fault)
  other.index = index
  return result, term_number(other, terms, condition.term)
end

--- The term of the first condition on the whole decision that is false or faulty.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@return integer?
local function find_gate(evaluator, decision)
  local conditions = evaluator.think.loadout.conditions[evaluator.index] or NONE
  for i = 1, #conditions do
    if conditions[i].multiplier >= 0 then break end
    local result, term = holds(evaluator, decision, conditions[i], 1)
    if not result then return term end
  end
  return find_veto(evaluator, decision.gates, 1)
end

local function is_listed(evaluator, decision, object)
  local items = evaluator.lists[decision.list].items
  for target = 1, count_options(evaluator, decision) do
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
  local key, product = target_key(evaluator, decision, target), 1.0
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
  local y, fault = evaluator.ask[section[i]](target)
  if fault then report(evaluator, section, i, target, fault) end
  return y
end

-- The base is nil after a fault.
local function rank_and_base(evaluator, decision, target, base)
  local rank, ranks, adds = decision.rank, decision.ranks, decision.adds
  if decision.inputs[1] then
    local weight = not decision.input_of.weight and 0.0 or read_input(evaluator, decision, "weight", target)
    local gain = not decision.input_of.rank and 0.0 or read_input(evaluator, decision, "rank", target)
    if not (weight and gain) then return 0.0, nil end
    base, rank = base + weight, rank + gain
  end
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

-- `score` times each factor; or 0, after a fault or once it is below `floor`.
local function multiply(target, score, floor, _, decision, evaluator)
  local ask, factors, makeup = evaluator.ask, decision.factors, decision.makeup
  for i = 1, #factors do
    local y, fault = ask[factors[i]](target)
    if not y then
      report(evaluator, factors, i, target, fault)
      return 0.0
    end
    score = score * compensate(y, makeup)
    if score < floor then return 0.0 end
  end
  return score
end

--- An option that no condition vetoes. Its score is 0 if it faults, or cannot reach `least` and the threshold.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@param target integer
---@param base number its weight, with any momentum
---@param least number -math.huge in a trace, which works out every factor
---@return number score
---@return number rank
local function score_option(evaluator, decision, target, base, least, top_rank, top_floor)
  local think, rank = evaluator.think, decision.rank
  local priority = think.loadout.priorities[evaluator.index] or 1.0
  if think.has_rules or decision.has_id then priority = prioritize(evaluator, decision, target, priority) end
  if not (priority > 0 or think.trace) then return 0.0, rank end
  if decision.adjusted then
    local adjusted
    rank, adjusted = rank_and_base(evaluator, decision, target, base)
    if not adjusted then return 0.0, rank end
    base = adjusted
  end
  local score = base * priority
  if score > DOUBLE_MAX then score = DOUBLE_MAX end
  if rank == top_rank and top_floor > least then least = top_floor end
  if rank < top_rank or score < least then return 0.0, rank end
  return (evaluator.code.products[decision] or multiply)(target, score, least, think, decision, evaluator),
    rank
end

--- Takes a decision of a plan in hand, and returns how many options it has: none, if it is cooling down or gated.
---@param evaluator whim.portable.Evaluator
---@param own integer
---@return integer
local function admit(evaluator, own)
  local think, decision = evaluator.think, evaluator.decisions[own]
  evaluator.index = evaluator.before + own
  if decision.cooldown > 0 and not is_ready(think, decision, evaluator.index) then return 0 end
  if (think.has_rules or decision.gates[1]) and find_gate(evaluator, decision) then return 0 end
  return count_options(evaluator, decision)
end

--- The place of the current option's target, or 0.
---@param evaluator whim.portable.Evaluator
---@param decision table
---@return integer
local function find_current_target(evaluator, decision)
  local wanted, items, has_id = evaluator.think.given, evaluator.lists[decision.list].items, decision.has_id
  for target = 1, count_options(evaluator, decision) do
    local key = items[target]
    if has_id then key = target_key(evaluator, decision, target) end
    if rawequal(key, wanted) and (key or key == false) then return target end
  end
  for target = 1, host.PLAIN[type(wanted)] and 0 or count_options(evaluator, decision) do
    local key = target_key(evaluator, decision, target)
    if host.call(evaluator, 0, evaluator.constants[IS_COPY], key, wanted) == true then return target end
  end
  return 0
end

--- Leaves the current option's `retry` in the think's `answer`, as whim_read_retry gives it.
---@param think whim.portable.Think
---@param unlisted? table
local function read_retry(think, unlisted)
  local evaluator, decision = evaluators.enter(think, think.row.current)
  local varies = evaluator.varies[decision.inputs[decision.input_of.retry] or 0]
  local target = varies and find_current_target(evaluator, decision) or 1
  if target == 0 and unlisted then
    target = targets.load(evaluator, evaluator.lists[decision.list], { count = 1, items = { unlisted } }) or 0
  end
  think.answer = target > 0 and read_time(think, think.row.current, "retry", target) or 0.0
end

return {
  admit = admit,
  multiply = multiply,
  is_ready = is_ready,
  read_time = read_time,
  read_retry = read_retry,
  term_number = term_number,
  find_veto = find_veto,
  find_gate = find_gate,
  count_options = count_options,
  target_key = target_key,
  current_momentum = current_momentum,
  score_option = score_option,
  find_current_target = find_current_target,
  is_committed = is_committed,
  read_unread_cooldowns = read_unread_cooldowns,
}
