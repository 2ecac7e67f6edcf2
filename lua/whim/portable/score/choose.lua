-- The rules of choosing: ranks, commitment, ties and selection methods (csrc/core/score/choose.c).
local selection = require "whim.portable.chance.select"
local uniform = require("whim.portable.chance.rng").rng_uniform

local function is_in_top(machine, row)
  local ahead = 0
  for i, score in ipairs(machine.scores) do
    if i ~= row.current and machine.ranks[i] == machine.held_rank and score > machine.held_score then
      ahead = ahead + 1
    end
  end
  return ahead < row.method.top
end

local function keeps_current(machine, row, leader)
  local held, method = machine.held_score, row.method
  if machine.committed and (not leader or machine.ranks[leader] <= row.start_rank) then return true end
  if not leader or held == 0 or machine.held_rank ~= machine.ranks[leader] then return false end
  if held < machine.plan.decisions[row.current].min_score or method.kind == selection.FIRST then
    return false
  end
  local best = machine.scores[leader]
  if method.kind == selection.BEST then return held == best end
  return row.running
    and held / best >= method.cutoff
    and held / best > row.start_share / 2
    and (method.top == 0 or is_in_top(machine, row))
end

local function select_decision(machine, method, leader, rng)
  if method.kind == selection.BEST and not machine.is_tied then return leader end
  local scores, ranks, weights, count = machine.scores, machine.ranks, machine.weights, #machine.scores
  for i = 1, count do
    weights[i] = ranks[i] == ranks[leader] and scores[i] or 0.0
  end
  selection.apply(weights, count, method.kind, method.ties_first, method.cutoff, method.top)
  local total, with_chance = selection.total(weights, count)
  return selection.land(weights, count, with_chance > 1 and uniform(rng._core) * total or 0.0) or leader
end

--- Chooses among what `score.row` left. It draws only if more than one option has a chance.
---@param machine whim.portable.Machine
---@param rng whim.Rng
---@return integer decision 0 for none
---@return boolean changed
---@return integer target
---@return number? score
---@return number rank
---@return number share of the best score
return function(machine, rng)
  local row, leader = machine.row, machine.leader
  local current, held, held_target = row.current, machine.held_score, machine.current_target
  if current ~= 0 and keeps_current(machine, row, leader) then
    return current, false, held_target, held, machine.held_rank, 1.0
  end
  if not leader then return 0, current ~= 0, 0, nil, machine.held_rank, 1.0 end
  local chosen = select_decision(machine, row.method, leader, rng)
  local target, score = machine.places[chosen], machine.scores[chosen]
  local changed = chosen ~= current or held == 0 or target ~= held_target
  return chosen, changed, target, score, machine.ranks[chosen], score / machine.scores[leader]
end
