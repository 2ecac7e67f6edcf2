-- Finds the best option of each decision that can matter (whim_score_row, in csrc/core/score/score.c).
--
-- The current option goes first. Then a *scan* puts in the evaluator's `queue` the options of some decisions that
-- may reach the threshold, each as its decision, its target and a bound on its score. Only those are scored exactly.
-- The threshold, the think's `top_rank` and `top_floor`, is the best so far.
local ceilings = require "whim.portable.score.ceilings"
local evaluators = require "whim.portable.score.evaluate"
local field_of = require("whim.portable.score.evaluate.responses").field_of
local floats = require "whim.portable.base.floats"
local scoring = require "whim.portable.score.score"
local selection = require "whim.portable.chance.select"

local admit, find_gate, find_veto = scoring.admit, scoring.find_gate, scoring.find_veto
local find_current_target, score_option = scoring.find_current_target, scoring.score_option
local enter, open = evaluators.enter, evaluators.open

local DOUBLE_MIN, huge = floats.DOUBLE_MIN, math.huge
local A_HAIR_UNDER_ONE, BEST, FIRST = 1 - 2 ^ -50, selection.BEST, selection.FIRST

local search = {}

-- The ceilings of a decision's factors. The first few, `early`, go before its conditions, and those up to `common` are
-- the same for all its targets. A function that ignores the target still waits for the factors that call none.
local function ceilings_of(evaluator, decision)
  local list = { early = decision.list and #decision.shared or 0, common = 0, slack = 1e-9 }
  for i, id in ipairs(decision.factors) do
    local node = evaluator.nodes[id]
    local ceiling, slack = ceilings.closure(evaluator, node, decision.makeup)
    local _, root = field_of(evaluator, evaluator.nodes[node[1]])
    if root and i == list.early + 1 and ceilings.exist(evaluator, node) then list.early = i end
    local is_common = i <= list.early or decision.list and not (node.list or decision.varying[1])
    list.common, list.slack = list.common + (is_common and 1 or 0), list.slack + slack
    table.insert(list, is_common and list.common or i, ceiling)
  end
  if not decision.is_bound_exact then list.slack = huge end
  evaluator.ceilings[decision] = list
  return list
end

-- Returns how many numbers it has queued, and `need` as they have raised it.
local function scan_options(evaluator, decision, factors, skipped, bound, need, slack)
  local queued, own, tests = 0, decision.index, decision.tests[1] and decision.tests
  local done, common, last = factors.early, factors.common, #factors
  for target = 1, admit(evaluator, own) do
    if target ~= skipped and not (tests and find_veto(evaluator, tests, target)) then
      while done < common do
        done = done + 1
        bound = bound * factors[done](target)
        if bound < need then return 0, need end
      end
      local most = bound
      for i = done + 1, last do
        most = most * factors[i](target)
        if most < need then break end
      end
      if not (most < need) then -- luacheck: ignore 581
        local queue = evaluator.queue
        queue[queued + 1], queue[queued + 2], queue[queued + 3], queued = own, target, most, queued + 3
        if most - slack > need then need = most - slack end
      end
    end
  end
  return queued, need
end

--- The closures' scan, which goes through decisions of one rank until it has queued some of one's options. A generated
--- one goes on, and raises the floor to `margin` times any score that it is sure of. Decisions are numbered within the plan.
---@param evaluator whim.portable.Evaluator
---@param think whim.portable.Think
---@param current integer
---@param floor number
---@param bounds number[] as `prioritize` gives them, and then its second result, `margin` and `admit`
---@param first integer the decision
---@return integer queued how many numbers
---@return number floor
---@return integer next the first decision that is left
local function scan(evaluator, think, current, floor, bounds, sure, _, _, first)
  local decisions, lists, scans = evaluator.decisions, evaluator.ceilings, evaluator.code.scans
  local rank = decisions[first].most_rank
  for own = first, #decisions do
    local decision, bound = decisions[own], bounds[own]
    if decision.most_rank ~= rank or scans[own] then return 0, floor, own end
    local factors = lists[decision] or ceilings_of(evaluator, decision)
    local need = decision.least
    if floor > need then need = floor end
    evaluator.index = evaluator.before + own
    for i = 1, factors.early do
      if bound < need then break end
      bound = bound * factors[i](1)
    end
    if not (bound < need or own == current and not decision.list) then
      local skipped, slack = own == current and think.current_target, sure[own] * factors.slack
      local queued, least = scan_options(evaluator, decision, factors, skipped, bound, need, slack)
      if queued > 0 then return queued, least, own + 1 end
    end
  end
  return 0, floor, #decisions + 1
end
search.scan = scan

-- Makes an option its decision's best, and raises the threshold. Under "first", no decision after `last` matters.
local function note(think, index, score, rank, target)
  local leader, scores, ranks = think.leader, think.scores, think.ranks
  if not leader or rank > ranks[leader] or score > scores[leader] and rank == ranks[leader] then
    think.leader = index
    think.is_tied = false
  elseif score == scores[leader] then
    think.is_tied = true
  end
  think.stamps[index] = think.tick
  think.places[index] = target
  scores[index] = score
  ranks[index] = rank
  local floor = score * think.margin
  if rank > think.top_rank or floor > think.top_floor and rank == think.top_rank then
    if rank > think.top_rank then think.last = huge end
    think.top_rank = rank
    think.top_floor = floor
  end
  if think.takes_first and rank == think.top_rank and index < think.last then think.last = index end
end

local function score_queue(think, evaluator, before, queued, floor)
  local queue = evaluator.queue
  for at = 3, queued, 3 do
    local own, target = queue[at - 2], queue[at - 1]
    if not (queue[at] < floor or before + own == think.row.current and target == think.current_target) then
      local index, decision, top_rank = before + own, evaluator.plan.decisions[own], think.top_rank
      local top_floor, best = index > think.last and huge or think.top_floor, 0.0
      -- The current option wins a tie, and otherwise the earlier target.
      if think.stamps[index] == think.tick and think.ranks[index] == top_rank then
        best = think.scores[index]
        if best > top_floor then top_floor = best end
      end
      if not (queue[at] < top_floor and decision.most_rank == top_rank) then
        evaluator.index = index
        local score, rank =
          score_option(evaluator, decision, target, decision.weight, decision.least, top_rank, top_floor)
        if score > best or score > 0.0 and rank > top_rank then note(think, index, score, rank, target) end
      end
    end
  end
end

local function score_current(think, row, index)
  local evaluator, decision = enter(think, index)
  if (think.has_rules or decision.gates[1]) and find_gate(evaluator, decision) then return end
  local target = decision.list and find_current_target(evaluator, decision) or 1
  think.current_target = target
  think.is_lost = target == 0
  if target == 0 or decision.filters[1] and find_veto(evaluator, decision.filters, target) then return end
  -- A commitment outlasts min_score, so the score is needed in any case.
  local base = decision.weight + scoring.current_momentum(evaluator, decision)
  local held, rank = score_option(evaluator, decision, target, base, DOUBLE_MIN, -huge, 0.0)
  think.held_score = held
  think.held_rank = rank
  think.min_score = decision.min_score
  if decision.commit > 0 and held > 0 and scoring.is_committed(think, row, decision) then
    think.committed = true
    think.top_rank = row.start_rank
    think.top_floor = huge
  end
  if held >= decision.least then note(think, index, held, rank, target) end
end

--- The most that each decision of a plan starts from, with its priority. And the same again, but for infinity where
--- a rule may make it less.
---@param think whim.portable.Think
---@param evaluator whim.portable.Evaluator
---@return number[]
---@return number[]
function search.prioritize(think, evaluator)
  local before = evaluator.before
  local loadout, marks, bounds, sure = think.loadout, think.marks, evaluator.bounds, evaluator.sure_bounds
  for own = 1, #evaluator.plan.bounds do
    local index = before + own
    local conditions, mark = loadout.conditions[index], marks and marks[-index]
    local most = (loadout.priorities[index] or 1.0) * (mark or 1.0) * (conditions and conditions.most or 1.0)
    bounds[own] = evaluator.plan.bounds[own] * most
    sure[own] = (conditions or marks and marks[index]) and huge or bounds[own]
  end
  return bounds, sure
end

--- Leaves the best option of each decision in the think's `scores`, `ranks` and `places`, where its entry in
--- `stamps` is the `tick`. It also sets `leader`, the best of them, `is_tied`, `held_score`, `held_rank`, `is_lost`
--- and `committed`.
---@param think whim.portable.Think
function search.row(think)
  local row, loadout = think.row, think.loadout
  local method, has_rules = row.method, think.marks or loadout.has_conditions
  local margin = method.kind == BEST and 1.0 or method.cutoff * A_HAIR_UNDER_ONE
  local takes_first = margin == 0 and method.kind == FIRST and method.top == 0
  local raise = takes_first and huge or margin
  think.tick = think.tick + 1
  think.margin = margin
  think.takes_first = takes_first
  think.last = huge
  think.has_rules = has_rules
  think.top_rank = -huge
  think.top_floor = 0.0
  think.leader = false
  think.current_target = 0
  think.held_score = 0.0
  think.held_rank = 0.0
  think.committed = false
  think.is_lost = false
  if loadout.has_times then scoring.read_unread_cooldowns(think, row) end
  if row.current ~= 0 then score_current(think, row, row.current) end
  local plans = loadout.plans
  for part = 1, #plans do
    local plan, before, own = plans[part], loadout.decisions_before[part], 1
    local decision, bounds, sure = plan.decisions[1], plan.bounds, plan.bounds
    local evaluator = decision and (think.evaluators[part] or open(think, part))
    if decision and (has_rules or loadout.has_priorities) then
      bounds, sure = search.prioritize(think, evaluator)
    end
    while decision do
      local is_late = before + own > think.last or before + own == think.last and not decision.list
      local floor = is_late and huge or think.top_floor
      if decision.most_rank > think.top_rank or floor < DOUBLE_MIN then floor = DOUBLE_MIN end
      if decision.most_rank < think.top_rank or floor == huge then
        own = own + 1
      else
        local queued
        local scan_of, current = evaluator.code.scans[own] or scan, row.current - before
        queued, floor, own = scan_of(evaluator, think, current, floor, bounds, sure, raise, admit, own)
        if queued > 0 then score_queue(think, evaluator, before, queued, floor < huge and floor or 0.0) end
      end
      decision = plan.decisions[own]
    end
  end
end

return search
