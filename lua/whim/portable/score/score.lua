-- Scores a row's options, as far as choosing needs (csrc/core/score/score.c). The bar is what an option
-- must reach to matter: a higher rank, or its rank and at least its floor.
--
-- A call costs Lua as much as a dozen operators, so the common case is written out in few functions.
local floats = require "whim.portable.base.floats"
local option = require "whim.portable.score.option"
local SLACK = require("whim.portable.score.screens").SLACK
local selection = require "whim.portable.chance.select"

local count_options, has_passed, veto = option.count, option.has_passed, option.veto
local DOUBLE_MAX, huge, rawequal, score_option = floats.DOUBLE_MAX, math.huge, rawequal, option.score

local A_HAIR_UNDER_ONE = 1 - 2 ^ -50

local function raised(bar_rank, bar_floor, rank, floor)
  if rank < bar_rank or rank == bar_rank and floor <= bar_floor then return bar_rank, bar_floor end
  return rank, floor
end

-- The first target after `target` that no filter vetoes, or one past the last.
local function next_target(machine, decision, target, count, skipped)
  repeat
    target = target + 1
  until target > count or target ~= skipped and not veto(machine, decision.filters, target)
  return target
end

local function floor_for(decision, bar_rank, bar_floor)
  local rank = decision.most_rank
  local floor = rank == bar_rank and bar_floor or rank > bar_rank and 0.0 or huge
  return floor < decision.least and decision.least or floor
end

-- Screens each target from `first` on, starting from `bound`, and scores those that pass.
local function search(machine, decision, first, count, skipped, bound, bar_rank, bar_floor)
  local own, makeup, filters = machine.screens[decision.index].own, decision.makeup, decision.filters
  local best, best_rank, place, floor = 0.0, -huge, 0, floor_for(decision, bar_rank, bar_floor)
  for target = first, count do
    if target ~= skipped and (target == first or not filters[1] or not veto(machine, filters, target)) then
      local most, link = bound, own
      while link and most >= floor do
        local y = link[1](target)
        if not y then break end
        most, link = most * (y + (1.0 - y) * makeup * y), link[3]
      end
      if most >= floor then
        local score, rank = score_option(machine, decision, target, bar_rank, bar_floor)
        if score > 0.0 and (rank > best_rank or score > best) then
          best, best_rank, place, bar_rank, bar_floor = score, rank, target, rank, score
          floor = floor_for(decision, rank, score)
        end
      end
    end
  end
  return best, best_rank, place
end

-- The score, rank and target of a decision's best option, leaving out the target `skipped`.
local function best_option(machine, decision, bar_rank, bar_floor, skipped)
  local floor, priority = floor_for(decision, bar_rank, bar_floor), machine.row.priorities[decision.index]
  local mark = machine.marks and machine.marks[-decision.index]
  if mark and mark > 0 then priority = priority * mark end
  local bound = decision.most_base * priority * decision.most_rules * SLACK
  if bound > DOUBLE_MAX then bound = DOUBLE_MAX end
  if bound < floor then return 0.0, 0.0, 0 end
  if decision.guarded then
    local is_ready = has_passed(machine.row.ended[decision.index], decision.cooldown, machine.now)
    if not is_ready or veto(machine, decision.gates, 1) then return 0.0, 0.0, 0 end
  end
  if not decision.list then
    local score, rank = score_option(machine, decision, 1, bar_rank, bar_floor)
    return score, rank, 1
  end

  -- The factors that all targets share may rely on there being one.
  local count, first = count_options(machine, decision), skipped == 1 and 2 or 1
  if decision.filters[1] then first = next_target(machine, decision, 0, count, skipped) end
  local link, makeup = first <= count and machine.screens[decision.index].common, decision.makeup
  while link and bound >= floor do
    local y = machine.known[link[2]] or link[1](1)
    if not y then break end
    bound, link = bound * (y + (1.0 - y) * makeup * y), link[3]
  end
  if bound < floor then return 0.0, 0.0, 0 end
  return search(machine, decision, first, count, skipped, bound, bar_rank, bar_floor)
end

-- The same for the current decision, whose held option wins a tie.
local function best_of_current(machine, decision, bar_rank, bar_floor)
  local held, held_rank, target = machine.held_score, machine.held_rank, machine.current_target
  if held < decision.least then held = 0.0 end
  if not decision.list then return held, held_rank, target end
  if held > 0 then
    bar_rank, bar_floor = raised(bar_rank, bar_floor, held_rank, held)
  end
  local score, rank, place = best_option(machine, decision, bar_rank, bar_floor, target)
  if score > 0 and (rank > held_rank or score > held) then return score, rank, place end
  return held, held_rank, target
end

local function find_current_target(machine, decision)
  if not decision.list then return 1 end
  local wanted, items, has_id = machine.given, machine.lists[decision.list].items, decision.has_id
  for target = 1, count_options(machine, decision) do
    local key = items[target]
    if has_id then key = option.key(machine, decision, target) end
    if rawequal(key, wanted) and (key or key == false) then return target end
  end
  return 0
end

local function score_current(machine, decision)
  if not decision or decision.guarded and veto(machine, decision.gates, 1) then return 0.0, 0.0 end
  local target = find_current_target(machine, decision)
  machine.current_target = target
  if target == 0 or decision.filters[1] and veto(machine, decision.filters, target) then return 0.0, 0.0 end
  return score_option(machine, decision, target, -huge, 0.0)
end

local function first_bar(machine, row, margin)
  local current, bar_rank, bar_floor = machine.plan.decisions[row.current], -huge, 0.0
  local held, held_rank = score_current(machine, current)
  local committed = held > 0 and not has_passed(row.started, current.commit, machine.now)
  machine.held_score, machine.held_rank, machine.committed = held, held_rank, committed
  if committed then
    bar_rank, bar_floor = row.start_rank, huge
  end
  if held == 0 or held < current.least then return bar_rank, bar_floor end
  return raised(bar_rank, bar_floor, held_rank, held * margin)
end

--- Leaves the best option of each decision in the machine's `scores`, `ranks` and `places`, and
--- sets `leader`, the first of the best, `is_tied`, `held_score`, `held_rank` and `committed`.
---@param machine whim.portable.Machine
return function(machine)
  local row, decisions, scores = machine.row, machine.plan.decisions, machine.scores
  local method, current, priorities = row.method, row.current, row.priorities
  local margin = method.kind == selection.BEST and 1.0 or method.cutoff * A_HAIR_UNDER_ONE
  local takes_first = method.kind == selection.FIRST and margin == 0 and method.top == 0
  local bar_rank, bar_floor = first_bar(machine, row, margin)
  local leader, best, best_rank, is_tied = 0, 0.0, -huge, false
  local known, screens, is_unmarked = machine.known, machine.screens, not machine.marks
  for index = 1, #decisions do
    -- Most decisions fall short on the factors that need no target.
    local screen, bound = screens[index], huge
    if screen[1] == bar_rank and index ~= current and is_unmarked then
      local link, makeup = screen[4], screen[3]
      bound = screen[2] * priorities[index]
      while link and bound >= bar_floor do
        local y = known[link[2]] or link[1](1)
        if not y then break end
        bound, link = bound * (y + (1.0 - y) * makeup * y), link[3]
      end
    end
    if bound < bar_floor then
      scores[index] = 0.0
    else
      local find = index == current and best_of_current or best_option
      local score, rank, place = find(machine, decisions[index], bar_rank, bar_floor)
      scores[index] = score
      if score > 0.0 then
        machine.ranks[index], machine.places[index] = rank, place
        bar_rank, bar_floor = raised(bar_rank, bar_floor, rank, takes_first and huge or score * margin)
        if rank > best_rank or rank == best_rank and score > best then
          leader, best, best_rank, is_tied = index, score, rank, false
        elseif rank == best_rank and score == best then
          is_tied = true
        end
      end
    end
  end
  machine.leader, machine.is_tied = leader > 0 and leader, is_tied
end
