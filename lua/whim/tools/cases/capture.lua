-- brain:capture: what the inputs gave in an explained think, as plain data.
local CONDITIONS = require("whim.package.decision").CONDITIONS
local inputs = require "whim.tools.cases.inputs"
local order = require "whim.support.order"
local reasons = require "whim.explain.reasons"
local report = require "whim.explain.report"

local INFINITE = { [math.huge] = "inf", [-math.huge] = "-inf" }

-- An order makes an option "chosen" even if it was never scored.
local function out_of(option)
  if not reasons.SCORED[option.status] then return option.status end
  if option.error then return "error" end
  if option._veto or option._is_cooling or not option._place then return "unscored" end
end

local function capture_option(option, keys)
  local decision = option._decision
  local kept = { out = out_of(option), current = option.current or nil }
  if option._position > 0 then
    local name = report.target_name(option)
    kept.target, kept.name = math.floor(option._position), name ~= "#" .. option._position and name or nil
  end
  if kept.out then return kept end
  kept.inputs = keys[1] and {}
  for i, each in ipairs(keys) do
    local value = option.considerations[i][each.is_x and "x" or "input"]
    kept.inputs[each.key] = INFINITE[value] or value
  end
  kept.weight, kept.rank = type(decision.weight) == "table" and option.weight or nil, option._first_rank
  kept.momentum = option.momentum > 0 and option.momentum or nil
  kept.priority = option.priority ~= 1 and option.priority or nil
  return kept
end

local function is_earlier(a, b)
  return a._position < b._position
end

---@param brain whim.Brain
---@param now number
---@return whim.Case
return function(brain, now)
  local explanation, captured, keys = brain:_explain("brain:capture", now), {}, {}
  for _, option in ipairs(order.sorted(explanation.options, is_earlier)) do
    local decision = option._decision
    local decisions = captured[option.package] or {}
    if not keys[decision] then
      captured[option.package], keys[decision] = decisions, inputs.keys(decision)
      decisions[decision.name] = { options = {} }
      for key, list in pairs(CONDITIONS) do
        decisions[decision.name][key] = inputs.conditions(decision[list])
      end
    end
    table.insert(decisions[decision.name].options, capture_option(option, keys[decision]))
  end
  local stray = reasons.stray_error(explanation.options, explanation.errors)
  return { captured = captured, held = explanation.held, error = stray }
end
