-- The common think, in few steps: select is "best", the loadout `is_plain`, and no target has a mark. It declines a
-- current option that is lost or vetoed, a tie between two decisions, and a plan's first think. search.lua and
-- choose.lua then decide.
local floats = require "whim.portable.base.floats"
local scoring = require "whim.portable.score.score"
local search = require "whim.portable.score.search"
local targets = require "whim.portable.score.evaluate.targets"

local admit, find_veto, load = scoring.admit, scoring.find_veto, targets.load
local min, multiply, rawequal, scan = math.min, scoring.multiply, rawequal, search.scan

local DOUBLE_MIN, DOUBLE_MAX, NO_RANK, huge = floats.DOUBLE_MIN, floats.DOUBLE_MAX, -math.huge, math.huge
local OUTSCORED, OUTRANKED = 1, 2
local ONE = { count = 1, items = { false } }

-- What the current option starts from, and whether it is committed. Then its score too, if that needs no search.
local function hold(think, row, home, decision, priority)
  local base = min(decision.weight + scoring.current_momentum(home, decision), DOUBLE_MAX)
  local is_committed = decision.commit > 0
    and decision.rank <= row.start_rank
    and scoring.is_committed(think, row, decision)
  local rival = is_committed and 0.0 or decision.bound / base
  base = min(base * priority, DOUBLE_MAX)
  local alone = decision.keeps and rival < 1 and base > 0 and base < DOUBLE_MAX and home.code.alone[decision]
  local score = alone and alone(base, rival, think)
  if not (score and score >= decision.least) then return base, is_committed end
  local list = home.lists[decision.list]
  load(home, list, ONE)
  list.items[1] = think.given
  return base, is_committed, score
end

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
  local opened, top_rank, top_floor = think.evaluators, NO_RANK, DOUBLE_MIN
  local home, best, held_rank, target, chosen, is_tied, is_committed
  for part = 1, parts do -- evaluators.open, written out
    local plan, before = loadout.plans[part], loadout.decisions_before[part]
    local evaluator = plan.idle
    if not evaluator then return end
    plan.idle = false
    opened[part] = evaluator
    evaluator.tick = evaluator.tick + 1
    evaluator.think = think
    evaluator.part = part
    evaluator.before = before
    if current > before then home = evaluator end
  end

  if home then
    local decision, place = home.decisions[current - home.before], 1
    local base, list, has_conditions = decision.weight, home.lists[decision.list], decision.has_conditions
    home.index = current
    if has_conditions and find_veto(home, decision.gates, 1) then return end
    if decision.is_sticky or priorities or row.momentum > 0 then
      base, is_committed, best = hold(think, row, home, decision, priorities and priorities[current] or 1.0)
    end
    if best then
      target = think.given
    elseif base == 0 then
      return
    elseif list then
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
    if not best then
      if has_conditions and find_veto(home, decision.filters, place) then return end
      best = (home.code.products[decision] or multiply)(place, base, decision.least, think, decision, home)
      if best == 0 then return end
    end
    held_rank = decision.rank
    top_rank = held_rank
    top_floor = best
    if is_committed then
      top_rank, top_floor = row.start_rank, huge
    end
  end

  for part = 1, parts do
    local evaluator = opened[part] --[[@as whim.portable.Evaluator]]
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
