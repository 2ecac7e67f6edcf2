-- Records every option of a row that has been scored, for `explain` (csrc/core/score/record.c).
local option = require "whim.portable.score.option"
local record = require "whim.portable.score.record"
local responses = require "whim.portable.score.responses"

local COOLDOWN = -1
local RESPONDING = { "ranks", "adds", "factors" }

local function trace_terms(machine, decision, target)
  for i, id in ipairs(decision.rules) do
    if machine.value[id](target) then record.add(machine, { record.RULE, decision.rules.before + i }) end
  end
  for _, name in ipairs(RESPONDING) do
    for i, id in ipairs(decision[name]) do
      local node, y = machine.nodes[id], machine.value[id](target)
      if y then
        local input, x = responses.input(machine, node[1], target), responses.x(machine, node, target)
        record.add(machine, { record.RESPONSE, decision[name].before + i, input, x, y })
      end
    end
  end
end

-- `target` is 0 for a decision that never got as far as having options.
local function trace_option(machine, decision, target, veto)
  local index, row = decision.index, machine.row
  local value, rank, priority, momentum, item, key = 0.0, decision.rank, row.priorities[index], 0.0, nil, nil
  if target > 0 then
    item, veto =
      machine.value[decision.list or 0](target), veto or option.veto(machine, decision.filters, target)
  end
  if target > 0 and not veto then
    key = option.key(machine, decision, target)
    value, rank, priority, momentum = option.score(machine, decision, target, -math.huge, 0.0)
    trace_terms(machine, decision, target)
  end
  local place, current =
    decision.list and target or 0, index == row.current and target == machine.current_target
  record.add(
    machine,
    { record.OPTION, index, place, item, key, veto or 0, value, rank, priority, momentum, current }
  )
end

---@param machine whim.portable.Machine
return function(machine)
  machine.thorough = true
  for index, decision in ipairs(machine.plan.decisions) do
    local ready = option.has_passed(machine.row.ended[index], decision.cooldown, machine.now)
    local held = index == machine.row.current and machine.current_target or 0
    local veto = not ready and held == 0 and COOLDOWN or option.veto(machine, decision.gates, 1)
    local count = veto and 0 or option.count(machine, decision)
    if count == 0 then trace_option(machine, decision, 0, veto) end
    for target = 1, count do
      trace_option(machine, decision, target, not ready and target ~= held and COOLDOWN)
    end
  end
end
