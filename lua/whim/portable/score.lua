-- Scores a row's options, as far as choosing needs (csrc/core/score.c). The bar is what an option
-- must reach to matter: a higher rank, or its rank and at least its floor.
local floats = require "whim.portable.floats"
local option = require "whim.portable.option"
local report = require("whim.portable.record").report
local selection = require "whim.portable.select"

local score = {}

local count_options, floor_at, multiply, veto = option.count, option.floor_at, option.multiply, option.veto
local DOUBLE_MAX, huge, rawequal, score_option = floats.DOUBLE_MAX, math.huge, rawequal, option.score

local BLOCK, TOLERANCE, A_HAIR_UNDER_ONE = 32, 1e-9, 1 - 2 ^ -50

---@param since number
---@param duration number
---@param now number
---@return boolean
local function has_passed(since, duration, now)
  return now - since >= duration - TOLERANCE
end
score.has_passed = has_passed

local function raised(bar_rank, bar_floor, rank, floor)
  if rank < bar_rank or rank == bar_rank and floor <= bar_floor then return bar_rank, bar_floor end
  return rank, floor
end

-- Makes an option the best of its decision, unless it ties with the current one or an earlier one.
local function offer(machine, index, skipped, value, rank, target, bar_rank, bar_floor)
  local scores, ranks, places = machine.scores, machine.ranks, machine.places
  local is_tie = value == scores[index] and rank == ranks[index]
  if value == 0 or is_tie and (places[index] == skipped or places[index] < target) then
    return bar_rank, bar_floor
  end
  scores[index], ranks[index], places[index] = value, rank, target
  return raised(bar_rank, bar_floor, rank, value)
end

-- Multiplies in the factors that need no function, dropping candidates as they fall short.
local function sift(machine, decision, count, floor)
  local candidates, bounds, varying, makeup =
    machine.candidates, machine.bounds, decision.varying, decision.makeup
  for factor = 1, #varying do
    local respond, kept = machine.terms[varying[factor]], 0
    for i = 1, count do
      local target = candidates[i]
      local y, fault = respond(target)
      if y then
        local bound = bounds[i] * (y + (1.0 - y) * makeup * y)
        if bound >= floor then
          kept = kept + 1
          candidates[kept], bounds[kept] = target, bound
        end
      else
        report(machine, varying[factor], target, fault)
      end
    end
    count = kept
  end
  return count
end

-- Scores what is left of a block, the most promising first, so that the bar drops the rest.
local function settle(machine, decision, count, skipped, exact, bar_rank, bar_floor)
  local candidates, bounds, index, leader = machine.candidates, machine.bounds, decision.index, 1
  for i = 2, count do
    if bounds[i] > bounds[leader] then leader = i end
  end
  if exact then
    return offer(
      machine,
      index,
      skipped,
      bounds[leader],
      decision.rank,
      candidates[leader],
      bar_rank,
      bar_floor
    )
  end
  for turn = 0, count do
    local i = turn == 0 and leader or turn
    if
      turn ~= leader and bounds[i] >= floor_at(bar_rank, bar_floor, decision.most_rank, decision.min_score)
    then
      local value, rank = score_option(machine, decision, candidates[i], bar_rank, bar_floor)
      bar_rank, bar_floor = offer(machine, index, skipped, value, rank, candidates[i], bar_rank, bar_floor)
    end
  end
  return bar_rank, bar_floor
end

local function search(machine, decision, reach, exact, bar_rank, bar_floor)
  local candidates, bounds, filters = machine.candidates, machine.bounds, decision.filters
  local skipped = decision.index == machine.row.current and machine.current_target or 0
  local total, target, unfiltered = count_options(machine, decision), 0, not filters[1]
  while target < total do
    local count = 0
    while target < total and count < BLOCK do
      target = target + 1
      if target ~= skipped and (unfiltered or not veto(machine, filters, target)) then
        count = count + 1
        candidates[count] = target
      end
    end
    if count == 0 then return end
    local floor = floor_at(bar_rank, bar_floor, decision.most_rank, decision.min_score)
    local bound = multiply(machine, decision.shared, decision.makeup, 1, reach, floor)
    if bound == 0 then return end
    for i = 1, count do
      bounds[i] = bound
    end
    count = sift(machine, decision, count, floor)
    if count > 0 then
      bar_rank, bar_floor = settle(machine, decision, count, skipped, exact, bar_rank, bar_floor)
    end
  end
end

-- Puts a decision's best option in the machine's `scores`, `ranks` and `places`.
local function score_decision(machine, row, decision, bar_rank, bar_floor)
  local index, scores = decision.index, machine.scores
  scores[index], machine.ranks[index], machine.places[index] = 0.0, decision.rank, 1
  if index == row.current then
    local held = machine.held_score
    if held > 0 and held >= decision.min_score then
      scores[index], machine.ranks[index], machine.places[index] =
        held, machine.held_rank, machine.current_target
      bar_rank, bar_floor = raised(bar_rank, bar_floor, machine.held_rank, held)
    end
    if not decision.list then return end
  end

  local priority, mark = row.priorities[index], machine.marks and machine.marks[-index] or 0
  local reach = decision.most_base * ((mark > 0 and priority * mark or priority) * decision.most_rules)
  if reach > DOUBLE_MAX then reach = DOUBLE_MAX end
  local floor = floor_at(bar_rank, bar_floor, decision.most_rank, decision.min_score)
  if reach < floor or not has_passed(row.ended[index], decision.cooldown, machine.now) then return end
  if decision.gates[1] and veto(machine, decision.gates, 1) then return end
  local exact = mark == 0 and decision.plain
  if decision.list then
    search(machine, decision, reach, exact, bar_rank, bar_floor)
  elseif exact then
    scores[index] = multiply(machine, decision.shared, decision.makeup, 1, reach, floor)
  else
    scores[index], machine.ranks[index] = score_option(machine, decision, 1, bar_rank, bar_floor)
  end
end

local function find_current_target(machine, decision)
  if not decision.list then return 1 end
  local wanted, items, has_id = machine.given, machine.lists[decision.list].items, decision.id
  for target = 1, count_options(machine, decision) do
    local key = items[target]
    if has_id then key = option.key(machine, decision, target) end
    if rawequal(key, wanted) and type(key) ~= "nil" then return target end
  end
  return 0
end

local function score_current(machine, decision)
  if not decision or veto(machine, decision.gates, 1) then return 0.0, 0.0 end
  local target = find_current_target(machine, decision)
  machine.current_target = target
  if target == 0 or veto(machine, decision.filters, target) then return 0.0, 0.0 end
  return score_option(machine, decision, target, -huge, 0.0)
end

--- Leaves the best option of each decision in the machine, with `held_score`, `held_rank` and `committed`.
---@param machine whim.portable.Machine
function score.row(machine)
  local row, decisions, scores, ranks = machine.row, machine.plan.decisions, machine.scores, machine.ranks
  local method, current = row.method, decisions[row.current]
  local margin = method.kind == selection.BEST and 1.0 or method.cutoff * A_HAIR_UNDER_ONE
  local takes_first = method.kind == selection.FIRST and margin == 0 and method.top == 0

  local bar_rank, bar_floor = -huge, 0.0
  local held, held_rank = score_current(machine, current)
  local committed = held > 0 and not has_passed(row.started, current.commit, machine.now)
  machine.held_score, machine.held_rank, machine.committed = held, held_rank, committed
  if committed then
    bar_rank, bar_floor = raised(bar_rank, bar_floor, row.start_rank, huge)
  end
  if held > 0 and held >= current.min_score then
    bar_rank, bar_floor = raised(bar_rank, bar_floor, held_rank, held * margin)
  end
  for index = 1, #decisions do
    score_decision(machine, row, decisions[index], bar_rank, bar_floor)
    if scores[index] > 0.0 then
      bar_rank, bar_floor =
        raised(bar_rank, bar_floor, ranks[index], takes_first and huge or scores[index] * margin)
    end
  end
end

return score
