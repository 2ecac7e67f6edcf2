-- Ceilings on factors. One is looked up in a table, and so costs far less than its curve. A faulty input has NaN.
local compensate = require("whim.support.compensation").factor
local curve = require "whim.portable.curve"
local responses = require "whim.portable.score.evaluate.responses"

local ceilings = {}

local max, min, type = math.max, math.min, type

local PARTS, NAN = 511, math.huge - math.huge
ceilings.PARTS = PARTS

-- The curves that only rise or only fall.
local MONOTONIC = {}
for _, name in ipairs { "LINEAR", "POWER", "LOGISTIC", "LOGIT", "SMOOTHSTEP", "STEP", "DECAY" } do
  MONOTONIC[curve.curve_shapes[name]] = true
end

-- Outside a table is an end of its curve.
local Table = {}
function Table:__index(place)
  if type(place) ~= "number" or place ~= place then return NAN end
  return self[place < 0 and 0 or PARTS]
end

-- At `i`, a factor that the curve does not pass while x * PARTS is within a half of i + shift, nor fall more than `slack` below.
local function tabulate(at, makeup, shift)
  local list, slack, half = {}, 0.0, at(1) >= at(0) and 0.5001 or -0.5001
  for i = 0, PARTS do
    -- The margins are for the rounding of x, and for exp and log, which do not quite keep order.
    local most = compensate(min(at((i + shift + half) / PARTS) + 1e-9, 1.0), makeup) + 1e-15
    list[i], slack = most, max(slack, most - compensate(at((i + shift - half) / PARTS) - 1e-9, makeup))
  end
  list.slack = slack
  return setmetatable(list, Table)
end

--- Whether a factor has a table: its curve is monotonic, and its range is fixed.
---@param evaluator whim.portable.Evaluator
---@param node table
---@return boolean
function ceilings.exist(evaluator, node)
  local from, span = responses.fixed_range(evaluator, node)
  local is_monotonic = node.op == "RESPONSE" and MONOTONIC[evaluator.plan.numbers[node.data + 1]]
  return is_monotonic and from ~= nil and math.abs(span) >= 1e-300
end

--- The table of a factor that has one.
---@param plan table
---@param node table
---@param makeup number
---@param rounds_down? boolean whether places in it are found so, and not by rounding to the nearest
---@return { [number]: number, slack: number }
function ceilings.table(plan, node, makeup, rounds_down)
  local shift = rounds_down and 0.5 or 0.0
  local key = ("%d %.17g %g"):format(node.data, makeup, shift)
  plan.ceilings[key] = plan.ceilings[key] or tabulate(curve.curve(plan.numbers, node.data), makeup, shift)
  return plan.ceilings[key]
end

--- An input as a number, which is NaN if it is faulty.
---@param input any
---@return number
function ceilings.as_number(input)
  return responses.as_input(0, input) or NAN
end

--- Makes a closure that gives a factor's ceiling: the factor itself, if it has no table.
---@param evaluator whim.portable.Evaluator
---@param node table
---@param makeup number
---@return fun(target: integer): number
---@return number slack
function ceilings.closure(evaluator, node, makeup)
  if not ceilings.exist(evaluator, node) then
    return function(target)
      return compensate(evaluator.ask[node.id](target) or NAN, makeup)
    end,
      0.0
  end
  local list, input_of = ceilings.table(evaluator.plan, node, makeup), responses.reader(evaluator, node[1])
  local from, span = responses.fixed_range(evaluator, node)
  local key, root, items = responses.field_of(evaluator, evaluator.nodes[node[1]])
  local scale, varies, stamp, kept = PARTS / span, node.list, nil, nil
  local function look_up(target)
    if stamp == evaluator.tick then return kept end
    local x
    if key and evaluator.may_raise then
      x = (root and evaluator.think or items)[root or target][key]
    else
      x = input_of(target)
    end
    if type(x) ~= "number" then x = ceilings.as_number(x) end
    x = list[(x - from) * scale + 6755399441055744.0 - 6755399441055744.0]
    if not varies then
      stamp = evaluator.tick
      kept = x
    end
    return x
  end
  local known = evaluator.ceilings[node] or {}
  known[list] = known[list] or look_up
  evaluator.ceilings[node] = known
  return known[list], list.slack
end

return ceilings
