-- The trace of a think, as csrc/core/score/trace.h lays it out. Here its numbers are an array.
local DOUBLE_MIN = require("whim.portable.base.floats").DOUBLE_MIN
local evaluators = require "whim.portable.score.evaluate"
local scoring = require "whim.portable.score.score"
local responses = require "whim.portable.score.evaluate.responses"

local COOLDOWN, NAN = -1, math.huge - math.huge
local SCORED_KEYS = { "weight", "rank" }

local function put(array, ...)
  local size = #array
  for i = 1, select("#", ...) do
    array[size + i] = select(i, ...)
  end
end

local function put_responses(evaluator, numbers, decision, target)
  for _, id in ipairs(decision.responses) do
    local node, y = evaluator.nodes[id], evaluator.value[id](target)
    local input = y and responses.input(evaluator, node[1], target)
    put(numbers, input or 0, y and responses.x(evaluator, node, target) or 0, y or NAN)
  end
end

local function put_option(evaluator, trace, decision, target, veto)
  local think, values, id = evaluator.think, trace.values, 0
  local is_current = evaluator.index == think.row.current and target == think.current_target
  veto = veto or scoring.find_veto(evaluator, is_current and decision.filters or decision.tests, target)
  if veto then return put(trace.numbers, 0, #think.faults, veto) end
  local base = decision.weight + (is_current and scoring.current_momentum(evaluator, decision) or 0.0)
  local score, rank =
    scoring.score_option(evaluator, decision, target, base, -math.huge, -math.huge, -math.huge)
  score = score >= DOUBLE_MIN and score or 0.0
  if decision.has_id then
    local key = scoring.target_key(evaluator, decision, target)
    id = type(key) ~= "nil" and #values + 1 or 0
    values[#values + 1] = key
  end
  put(trace.numbers, 0, #think.faults, 0, id, score, rank)
  for _, key in ipairs(SCORED_KEYS) do
    local node = decision.inputs[decision.input_of[key]]
    local value = node and evaluator.value[node](target)
    if node then put(trace.numbers, type(value) == "number" and value or NAN) end
  end
  put_responses(evaluator, trace.numbers, decision, target)
end

-- `places` has, for each list that is in the trace's `values`, where it starts.
local function put_decision(think, trace, places, index)
  local evaluator, decision = evaluators.enter(think, index)
  local ended, list = think.row.ended[index], evaluator.lists[decision.list]
  local ready = scoring.is_ready(think, decision, index)
  local current = index == think.row.current and think.current_target or 0
  local veto = not ready and current == 0 and COOLDOWN or scoring.find_gate(evaluator, decision)
  local count = veto and 0 or scoring.count_options(evaluator, decision)
  if list and count > 0 and not places[list] then
    places[list] = #trace.values + 1
    for target = 1, count do
      trace.values[places[list] + target - 1] = list.items[target]
    end
  end
  local term = scoring.term_number(evaluator, decision.responses, 1)
  put(trace.numbers, ended or -math.huge, term, places[list] or 0, count)
  if decision.has_times then put(trace.numbers, think.row.lengths and think.row.lengths[index] or NAN) end
  if count == 0 then put(trace.numbers, 0, #think.faults, veto or 0) end
  for target = 1, count do
    put_option(evaluator, trace, decision, target, not ready and target ~= current and COOLDOWN)
  end
end

--- Leaves the trace in the think's `answer`.
---@param think whim.portable.Think that has made its choice
return function(think)
  local row, faults, trace, places = think.row, think.faults, { numbers = {}, values = {} }, {}
  trace.held = row.forced and "force" or think.committed and not think.changed and "commit" or nil
  think.trace, think.faults = trace, {}
  local momentum = row.current > 0 and scoring.current_momentum(evaluators.enter(think, row.current)) or 0.0
  put(trace.numbers, think.now, row.current, think.current_target, momentum, row.started, row.start_rank)
  put(trace.numbers, row.running and row.start_share or -1, think.chosen, think.chosen_place)
  for index = 1, think.loadout.decision_count do
    put_decision(think, trace, places, index)
  end
  trace.faults, think.faults = think.faults[1] and think.faults, faults
  think.answer, think.trace = trace, false
end
