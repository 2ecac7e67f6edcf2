-- Records every option of a row that has been scored, for `explain` (csrc/core/score/record.c).
local machines = require "whim.portable.score.machine"
local option = require "whim.portable.score.option"
local record = require "whim.portable.score.record"
local responses = require "whim.portable.score.responses"

local COOLDOWN = -1
local RESPONDING = { "ranks", "adds", "factors" }

local function trace_terms(machine, decision, target)
  for _, name in ipairs(RESPONDING) do
    for i, id in ipairs(decision[name]) do
      local node, y = machine.nodes[id], machine.value[id](target)
      if y then
        local input, x = responses.input(machine, node[1], target), responses.x(machine, node, target)
        record.add(machine, { record.RESPONSE, record.number(machine, decision[name], i), input, x, y })
      end
    end
  end
end

-- `target` is 0 for a decision that never got as far as having options.
local function trace_option(machine, decision, target, veto)
  local index, row = machine.index, machine.row
  local value, rank, momentum, item, key = 0.0, decision.rank, 0.0, nil, nil
  if target > 0 then
    item, veto =
      machine.value[decision.list or 0](target), veto or option.veto(machine, decision.filters, target)
  end
  if target > 0 and not veto then
    key = option.key(machine, decision, target)
    value, rank, momentum = option.score(machine, decision, target, -math.huge, 0.0)
    trace_terms(machine, decision, target)
  end
  local place, current =
    decision.list and target or 0, index == row.current and target == machine.think.current_target
  record.add(machine, { record.OPTION, index, place, item, key, veto or 0, value, rank, momentum, current })
end

---@param think whim.portable.Think
return function(think)
  think.thorough = true
  for index = 1, think.count do
    local machine, decision = machines.enter(think, index)
    local ready = option.has_passed(machine.row.ended[index], decision.cooldown, machine.now)
    local held = index == machine.row.current and machine.think.current_target or 0
    local veto = not ready and held == 0 and COOLDOWN or option.gate(machine, decision)
    local count = veto and 0 or option.count(machine, decision)
    if count == 0 then trace_option(machine, decision, 0, veto) end
    for target = 1, count do
      trace_option(machine, decision, target, not ready and target ~= held and COOLDOWN)
    end
  end
end
