-- Puts plans together into a loadout (csrc/bind/score/loadout.c).
local copy = require "whim.support.merge"
local limits = require "whim.support.limits"

local loadouts = {}

local LOAD_OF_A_THINK = 100

local function read_conditions(flat)
  local list = { most = 1.0 }
  for at = 1, #flat, 4 do
    list[#list + 1] =
      { part = flat[at], term = flat[at + 1], multiplier = flat[at + 2] * 1.0, slot = flat[at + 3] }
    list.most = list.most * math.max(flat[at + 2], 1)
  end
  return list
end

-- The most targets of each decision, and steps of each loop.
local function share_steps(plans, decisions_before, conditions)
  local loops, breadth = 0, 0
  for part, plan in ipairs(plans) do
    loops, breadth = loops + plan.loop_count, breadth + plan.breadth
    for own = 1, next(conditions) and #plan.decisions or 0 do
      local list = plan.decisions[own].list and conditions[decisions_before[part] + own]
      if list then breadth = breadth + #list end
    end
  end
  local most_targets = math.min(math.floor(limits.all_target_steps / math.max(breadth, 1)), limits.targets)
  return most_targets, math.floor(limits.all_loop_steps / math.max(loops, 1))
end

function loadouts.loadout(plans, priorities, conditions)
  -- How many decisions and terms come before each plan, and then how many there are.
  local decisions, terms, depth, lists, has_times = { 0 }, { 0 }, 0, {}, false
  local is_plain = next(conditions) == nil
  for part, plan in ipairs(plans) do
    decisions[part + 1], terms[part + 1] = decisions[part] + #plan.decisions, terms[part] + #plan.terms
    depth, has_times = math.max(depth, plan.depth), has_times or plan.has_times
    is_plain = is_plain and plan.is_plain
  end
  for index, flat in pairs(conditions) do
    lists[index] = read_conditions(flat)
  end
  local most_targets, loop_steps = share_steps(plans, decisions, lists)
  return {
    most_targets = most_targets,
    loop_steps = loop_steps,
    plans = copy(plans),
    size = #plans,
    decisions_before = decisions,
    decision_count = decisions[#decisions],
    terms_before = terms,
    load = LOAD_OF_A_THINK + depth, -- on the C stack
    has_times = has_times,
    is_plain = is_plain,
    priorities = copy(priorities),
    has_priorities = next(priorities) ~= nil,
    conditions = lists,
    has_conditions = next(lists) ~= nil,
  }
end

return loadouts
