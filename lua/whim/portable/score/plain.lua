-- The common think, in few steps: select is "best", the loadout `is_plain`, and no target has a mark. It declines a
-- current option that is lost or vetoed, and a tie between two decisions. search.lua and choose.lua then decide.
local evaluators = require "whim.portable.score.evaluate"
local floats = require "whim.portable.base.floats"
local scoring = require "whim.portable.score.score"
local search = require "whim.portable.score.search"
local targets = require "whim.portable.score.evaluate.targets"

local admit, find_veto, load, open = scoring.admit, scoring.find_veto, targets.load, evaluators.open
local min, multiply, rawequal, scan = math.min, scoring.multiply, rawequal, search.scan

local DOUBLE_MIN, DOUBLE_MAX, NO_RANK, huge = floats.DOUBLE_MIN, floats.DOUBLE_MAX, -math.huge, math.huge
local OUTSCORED, OUTRANKED = 1, 2
local ALONE = { count = 1, items = { false } }

---@param think whim.portable.Think
---@param row table
---@param loadout table
---@return number? score
---@return any target
---@return integer|false|nil decision false if the option is the same as before; nil if it declines
---@return integer? reason
---@return number? rank
return function(think, row, loadout)
  local current, parts, priorities = row.current, loadout.size, loadout.has_priorities and loadout.priorities
  local top_rank, top_floor = NO_RANK, DOUBLE_MIN
  local home, best, held_rank, target, chosen, is_tied
  for part = 1, parts do
    local evaluator = open(think, part)
    if current > evaluator.before then home = evaluator end
  end

  if home then
    local decision, place = home.decisions[current - home.before], 1
    local base, list, has_conditions = decision.weight, home.lists[decision.list], decision.has_conditions
    held_rank = decision.rank
    home.index = current
    if has_conditions and find_veto(home, decision.gates, 1) then return end
    if decision.momentum > 0 or row.momentum > 0 then
      base = min(base + scoring.current_momentum(home, decision), DOUBLE_MAX)
    end
    local rival = decision.bound / base
    if priorities then base = min(base * (priorities[current] or 1.0), DOUBLE_MAX) end
    if base == 0 then return end
    local is_committed = decision.commit > 0
      and held_rank <= row.start_rank
      and scoring.is_committed(think, row, decision)
    if decision.keeps and (is_committed or rival < 1) and base < DOUBLE_MAX and home.code.alone[decision] then
      best = home.code.alone[decision](base, is_committed and 0.0 or rival, think)
    end
    if best and best >= decision.least then
      target = think.given
      ALONE.items[1] = target
      load(home, list, ALONE)
      ALONE.items[1] = false
      think.current_target = 1
    else
      if list then
        local items, wanted = list.items, think.given
        for i = 1, load(home, list) do
          if items[i] == wanted and rawequal(items[i], wanted) then -- `==` is quick, but may ask an `__eq`
            place = i
            target = items[i]
            break
          end
        end
        if not target then return end
      end
      think.current_target = place
      if has_conditions and find_veto(home, decision.filters, place) then return end
      best = (home.code.products[decision] or multiply)(place, base, decision.least, think, decision, home)
      if best == 0 then return end
    end
    top_rank = held_rank
    top_floor = best
    if is_committed then
      top_rank, top_floor = row.start_rank, huge
    end
  end

  for part = 1, parts do
    local evaluator = think.evaluators[part] --[[@as whim.portable.Evaluator]]
    local decisions, before, own = evaluator.decisions, evaluator.before, 1
    local bounds = priorities and search.prioritize(think, evaluator) or evaluator.plan.bounds
    while decisions[own] do
      local rank, floor, queued = decisions[own].rank, top_floor, 0
      if rank > top_rank then floor = DOUBLE_MIN end
      if rank < top_rank or floor == huge then
        own = own + 1
      else
        local scan_of = evaluator.code.scans[own] or scan
        queued, floor, own =
          scan_of(evaluator, think, current - before, floor, bounds, bounds, 1.0, admit, own)
      end
      local queue = evaluator.queue
      for at = 3, queued, 3 do
        if not (queue[at] < floor) then -- luacheck: ignore 581
          local index, decision, place = before + queue[at - 2], decisions[queue[at - 2]], queue[at - 1]
          local score, least = decision.weight, decision.least
          if priorities then score = min(score * (priorities[index] or 1.0), DOUBLE_MAX) end
          if floor > least then least = floor end
          if score >= least and (index ~= current or place ~= think.current_target) then
            evaluator.index = index
            score = (evaluator.code.products[decision] or multiply)(
              place,
              score,
              least,
              think,
              decision,
              evaluator
            )
            if score > 0.0 and (rank > top_rank or score > top_floor) then
              best = score
              floor = score
              top_floor = score
              top_rank = rank
              chosen = index
              is_tied = false
              target = nil
              if decision.list then target = evaluator.lists[decision.list].items[place] end
            elseif score == best and chosen and index ~= chosen then
              is_tied = true
            end
          end
        end
      end
    end
  end
  if not chosen then return best, target, false end
  if is_tied then return end
  local reason = not held_rank and 0 or top_rank > held_rank and OUTRANKED or OUTSCORED
  return best, target, chosen, reason, top_rank
end
