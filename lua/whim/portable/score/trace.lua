-- Records every option of a row that has been scored, for `explain` (csrc/core/score/record.c).
local evaluators = require "whim.portable.score.evaluate"
local option = require "whim.portable.score.option"
local record = require "whim.portable.score.record"
local responses = require "whim.portable.score.responses"

local COOLDOWN = -1
local RESPONDING = { "ranks", "adds", "factors" }

local function trace_terms(evaluator, decision, target)
  for _, name in ipairs(RESPONDING) do
    for i, id in ipairs(decision[name]) do
      local node, y = evaluator.nodes[id], evaluator.value[id](target)
      if y then
        local input, x = responses.input(evaluator, node[1], target), responses.x(evaluator, node, target)
        record.add(evaluator, { record.RESPONSE, record.number(evaluator, decision[name], i), input, x, y })
      end
    end
  end
end

-- `target` is 0 for a decision that never got as far as having options.
local function trace_option(evaluator, decision, target, veto)
  local index, row = evaluator.index, evaluator.row
  local value, rank, momentum, item, key = 0.0, decision.rank, 0.0, nil, nil
  if target > 0 then
    item, veto =
      evaluator.value[decision.list or 0](target), veto or option.veto(evaluator, decision.filters, target)
  end
  if target > 0 and not veto then
    key = option.key(evaluator, decision, target)
    value, rank, momentum = option.score(evaluator, decision, target, -math.huge, 0.0)
    trace_terms(evaluator, decision, target)
  end
  local place, current =
    decision.list and target or 0, index == row.current and target == evaluator.think.current_target
  record.add(evaluator, { record.OPTION, index, place, item, key, veto or 0, value, rank, momentum, current })
end

---@param think whim.portable.Think
return function(think)
  think.thorough = true
  for index = 1, think.count do
    local evaluator, decision = evaluators.enter(think, index)
    local ready = option.has_passed(evaluator.row.ended[index], decision.cooldown, evaluator.now)
    local held = index == evaluator.row.current and evaluator.think.current_target or 0
    local veto = not ready and held == 0 and COOLDOWN or option.gate(evaluator, decision)
    local count = veto and 0 or option.count(evaluator, decision)
    if count == 0 then trace_option(evaluator, decision, 0, veto) end
    for target = 1, count do
      trace_option(evaluator, decision, target, not ready and target ~= held and COOLDOWN)
    end
  end
end
