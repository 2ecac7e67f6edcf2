-- Scores a row's options, as far as choosing needs (csrc/core/score/score.c). The threshold is what an option
-- must reach to matter: a higher rank, or its rank and at least its floor.
--
-- A call costs Lua as much as a dozen operators, so the common case is written out in few functions.
local floats = require "whim.portable.base.floats"
local host = require "whim.portable.score.host"
local evaluators = require "whim.portable.score.evaluate"
local option = require "whim.portable.score.option"
local bounds = require "whim.portable.score.bounds"
local selection = require "whim.portable.chance.select"

local count_options, has_passed, veto = option.count, option.has_passed, option.veto
local DOUBLE_MAX, huge, rawequal, score_option = floats.DOUBLE_MAX, math.huge, rawequal, option.score

local A_HAIR_UNDER_ONE, SLACK = 1 - 2 ^ -50, bounds.SLACK

local function raised(top_rank, top_floor, rank, floor)
  if rank < top_rank or rank == top_rank and floor <= top_floor then return top_rank, top_floor end
  return rank, floor
end

-- The first target after `target` that no filter vetoes, or one past the last.
local function next_target(evaluator, decision, target, count, skipped)
  repeat
    target = target + 1
  until target > count or target ~= skipped and not veto(evaluator, decision.filters, target)
  return target
end

local function floor_for(decision, top_rank, top_floor)
  local rank = decision.most_rank
  local floor = rank == top_rank and top_floor or rank > top_rank and 0.0 or huge
  return floor < decision.least and decision.least or floor
end

-- Bounds each target from `first` on, starting from `bound`, and scores those that pass.
local function search(evaluator, decision, first, count, skipped, bound, top_rank, top_floor)
  local own, filters = evaluator.bounds[decision.index].own, decision.filters
  local best, best_rank, place, floor = 0.0, -huge, 0, floor_for(decision, top_rank, top_floor)
  for target = first, count do
    if target ~= skipped and (target == first or not filters[1] or not veto(evaluator, filters, target)) then
      local most, link = bound, own
      while link and most >= floor do
        most, link = most * (link[1](target) or huge), link[3]
      end
      if not (most < floor) then -- luacheck: ignore 581
        local score, rank = score_option(evaluator, decision, target, top_rank, top_floor)
        if score > 0.0 and (rank > best_rank or score > best) then
          best, best_rank, place, top_rank, top_floor = score, rank, target, rank, score
          floor = floor_for(decision, rank, score)
        end
      end
    end
  end
  return best, best_rank, place
end

-- The score, rank and target of a decision's best option, leaving out the target `skipped`.
local function best_option(evaluator, decision, top_rank, top_floor, skipped)
  local think, index = evaluator.think, evaluator.index
  local floor, priority = floor_for(decision, top_rank, top_floor), think.loadout.priorities[index] or 1.0
  local mark, conditions = think.marks and think.marks[-index], think.loadout.conditions[index]
  if mark and mark > 0 then priority = priority * mark end
  local bound = decision.most_base * priority * (conditions and conditions.most or 1.0) * SLACK
  if bound > DOUBLE_MAX then bound = DOUBLE_MAX end
  if bound < floor then return 0.0, 0.0, 0 end
  if decision.guarded or conditions then
    local is_ready = has_passed(evaluator.row.ended[index], decision.cooldown, evaluator.now)
    if not is_ready or option.gate(evaluator, decision) then return 0.0, 0.0, 0 end
  end
  if not decision.list then
    local score, rank = score_option(evaluator, decision, 1, top_rank, top_floor)
    return score, rank, 1
  end

  -- The factors that all targets share may rely on there being one.
  local count, first = count_options(evaluator, decision), skipped == 1 and 2 or 1
  if decision.filters[1] then first = next_target(evaluator, decision, 0, count, skipped) end
  local link = first <= count and evaluator.bounds[decision.index].common
  while link and bound >= floor do
    bound, link = bound * (evaluator.known[link[2]] or link[1](1) or huge), link[3]
  end
  if bound < floor then return 0.0, 0.0, 0 end
  return search(evaluator, decision, first, count, skipped, bound, top_rank, top_floor)
end

-- The same for the current decision, whose held option wins a tie.
local function best_of_current(evaluator, decision, top_rank, top_floor)
  local think = evaluator.think
  local held, held_rank, target = think.held_score, think.held_rank, think.current_target
  if held < decision.least then held = 0.0 end
  if not decision.list then return held, held_rank, target end
  if held > 0 then
    top_rank, top_floor = raised(top_rank, top_floor, held_rank, held)
  end
  local score, rank, place = best_option(evaluator, decision, top_rank, top_floor, target)
  if score > 0 and (rank > held_rank or score > held) then return score, rank, place end
  return held, held_rank, target
end

local function find_current_target(evaluator, decision)
  if not decision.list then return 1 end
  local wanted, items, has_id = evaluator.given, evaluator.lists[decision.list].items, decision.has_id
  for target = 1, count_options(evaluator, decision) do
    local key = items[target]
    if has_id then key = option.key(evaluator, decision, target) end
    if rawequal(key, wanted) and (key or key == false) then return target end
  end
  for target = 1, host.PLAIN[type(wanted)] and 0 or count_options(evaluator, decision) do
    if option.is_copy(evaluator, option.key(evaluator, decision, target), wanted) then return target end
  end
  return 0
end

local function score_current(evaluator, decision)
  if option.gate(evaluator, decision) then return 0.0, 0.0 end
  local target = find_current_target(evaluator, decision)
  evaluator.think.current_target = target
  if target == 0 or decision.filters[1] and veto(evaluator, decision.filters, target) then return 0.0, 0.0 end
  return score_option(evaluator, decision, target, -huge, 0.0)
end

local function first_threshold(think, row, margin)
  local top_rank, top_floor = -huge, 0.0
  think.held_score, think.held_rank, think.committed = 0.0, 0.0, false
  if row.current == 0 then return top_rank, top_floor end
  local evaluator, current = evaluators.enter(think, row.current)
  local held, held_rank = score_current(evaluator, current)
  think.held_score, think.held_rank, think.min_score = held, held_rank, current.min_score
  if held > 0 and not has_passed(row.started, current.commit, think.now) then
    think.committed, top_rank, top_floor = true, row.start_rank, huge
  end
  if held == 0 or held < current.least then return top_rank, top_floor end
  return raised(top_rank, top_floor, held_rank, held * margin)
end

--- Leaves the best option of each decision in the think's `scores`, `ranks` and `places`, and sets
--- `count`, `leader`, the first of the best, `is_tied`, `held_score`, `held_rank` and `committed`.
---@param think whim.portable.Think
return function(think)
  local row, loadout, scores = think.row, think.loadout, think.scores
  local method, current, priorities = row.method, row.current, loadout.priorities
  local margin = method.kind == selection.BEST and 1.0 or method.cutoff * A_HAIR_UNDER_ONE
  local takes_first = method.kind == selection.FIRST and margin == 0 and method.top == 0
  local top_rank, top_floor = first_threshold(think, row, margin)
  local leader, best, best_rank, is_tied, index = 0, 0.0, -huge, false, 0
  local is_plain = not think.marks and next(loadout.conditions) == nil
  for part = 1, #loadout.plans do
    local decisions = loadout.plans[part].decisions
    local evaluator = decisions[1] and (think.evaluators[part] or evaluators.open(think, part))
    local known, all_bounds = evaluator and evaluator.known, evaluator and evaluator.bounds
    for own = 1, #decisions do
      index = index + 1
      scores[index] = 0.0
      -- Most decisions fall short on the factors that need no target.
      local first, bound = all_bounds[own], huge
      evaluator.index = index
      if first[1] == top_rank and index ~= current and is_plain then
        local link = first[3]
        bound = first[2] * (priorities[index] or 1.0)
        while link and bound >= top_floor do
          bound, link = bound * (known[link[2]] or link[1](1) or huge), link[3]
        end
      end
      if not (bound < top_floor) then -- luacheck: ignore 581
        local find = index == current and best_of_current or best_option
        local score, rank, place = find(evaluator, decisions[own], top_rank, top_floor)
        if score > 0.0 then
          scores[index], think.ranks[index], think.places[index] = score, rank, place
          top_rank, top_floor = raised(top_rank, top_floor, rank, takes_first and huge or score * margin)
          if rank > best_rank or rank == best_rank and score > best then
            leader, best, best_rank, is_tied = index, score, rank, false
          elseif rank == best_rank and score == best then
            is_tied = true
          end
        end
      end
    end
  end
  think.count, think.leader, think.is_tied = index, leader > 0 and leader, is_tied
end
