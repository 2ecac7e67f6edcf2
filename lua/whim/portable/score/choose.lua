-- The rules of choosing: ranks, commitment, ties and selection methods (csrc/core/score/choose.c).
local selection = require "whim.portable.chance.select"
local uniform = require("whim.portable.chance.rng").rng_uniform

local OUTSCORED, OUTRANKED, VETOED, LOST_TARGET = 1, 2, 3, 4

local function reason_for(think, rank)
  if think.row.current == 0 then return 0 end
  if think.held_score == 0 then return think.is_lost and LOST_TARGET or VETOED end
  return rank > think.held_rank and OUTRANKED or think.held_score < think.min_score and VETOED or OUTSCORED
end

-- The score of a decision's best option, if that has the leader's rank.
local function contending(think, index)
  local has_rank = think.stamps[index] == think.tick and think.ranks[index] == think.ranks[think.leader]
  return has_rank and think.scores[index] or 0.0
end

local function is_in_top(think, row)
  local ahead = 0
  for index = 1, think.loadout.decision_count do
    if index ~= row.current and contending(think, index) > think.held_score then ahead = ahead + 1 end
  end
  return ahead < row.method.top
end

local function keeps_current(think, row, leader)
  local held, method = think.held_score, row.method
  if think.committed and (not leader or think.ranks[leader] <= row.start_rank) then return true end
  if not leader or held == 0 or think.held_rank ~= think.ranks[leader] then return false end
  if held < think.min_score or method.kind == selection.FIRST then return false end
  local best = think.scores[leader]
  if method.kind == selection.BEST then return held == best end
  return row.running
    and held / best >= method.cutoff
    and held / best > row.start_share / 2
    and (method.top == 0 or is_in_top(think, row))
end

local function select_decision(think, method, leader, rng)
  if method.kind == selection.BEST and not think.is_tied then return leader end
  local weights, count = think.weights, think.loadout.decision_count
  for index = 1, count do
    weights[index] = contending(think, index)
  end
  selection.apply(weights, count, method.kind, method.ties_first, method.cutoff, method.top)
  local total, with_chance = selection.total(weights, count)
  return selection.land(weights, count, with_chance > 1 and uniform(rng._core) * total or 0.0) or leader
end

--- Chooses among what search.lua found. It draws only if more than one option has a chance.
---@param think whim.portable.Think
---@param rng whim.Rng
---@return integer decision 0 for none
---@return integer|false changed the whim_reason, if it has
---@return integer target
---@return number? score
---@return number rank
---@return number share of the best score
local function choose(think, rng)
  local row, leader = think.row, think.leader
  local current, held, held_target = row.current, think.held_score, think.current_target
  if current ~= 0 and keeps_current(think, row, leader) then
    return current, false, held_target, held, think.held_rank, 1.0
  end
  if not leader then
    return 0, current ~= 0 and reason_for(think, think.held_rank), 0, nil, think.held_rank, 1.0
  end
  local chosen = select_decision(think, row.method, leader, rng)
  local target, score, rank = think.places[chosen], think.scores[chosen], think.ranks[chosen]
  local changed = (chosen ~= current or held == 0 or target ~= held_target) and reason_for(think, rank)
  local share = row.method.kind == selection.FIRST and 1.0 or score / think.scores[leader]
  return chosen, changed, target, score, rank, share
end

return choose
