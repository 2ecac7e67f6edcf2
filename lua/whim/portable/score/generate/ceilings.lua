-- Writes a ceiling on a factor, which is looked up in a table and so costs far less than its curve. A faulty input
-- has a ceiling of NaN, or raises.
local compensate = require("whim.support.compensation").factor
local curve = require "whim.portable.curve"
local nodes = require "whim.portable.score.generate.nodes"
local responses = require "whim.portable.score.evaluate.responses"

local ceilings = {}

local max, min, type = math.max, math.min, type

local PARTS, NAN = 511, math.huge - math.huge

-- Adding this and taking it away rounds to a whole number. From Lua 5.3 on, `//` rounds down in one step.
local ROUNDED, CAN_DIVIDE = " + 6755399441055744.0 - 6755399441055744.0", rawget(math, "tointeger") ~= nil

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

--- Whether a response has ceilings: its curve is monotonic, and its range is fixed.
---@param out whim.portable.Writer
---@param node table
---@return boolean
function ceilings.exist(out, node)
  local from, span = responses.fixed_range(out.evaluator, node)
  local is_monotonic = node.op == "RESPONSE" and MONOTONIC[out.evaluator.plan.numbers[node.data + 1]]
  return is_monotonic and from ~= nil and math.abs(span) >= 1e-300
end

local function odd_input(input)
  return responses.as_input(0, input) or NAN
end

-- Where an input is in a table. It may be outside, or no number at all.
local function write_place(out, node)
  local from, span = responses.fixed_range(out.evaluator, node)
  local input, x = nodes.unchecked(out, node[1]), "($1 ~= true and $1 and $1 * 1.0 == $1 and $1 or @7($1))"
  if out.inlines_builtins then
    x = '(@4($1) == "number" and $1 or @7($1))'
  elseif nodes.expects_number(out, node) then
    input, x = nodes.numeric(out, node[1]), "$1"
  end
  if from ~= 0 then x = "(" .. x .. " - @2)" end
  if out.inlines_builtins then
    local place = out:declare(x .. " * @3", input, from, PARTS / span, type, nil, nil, odd_input)
    return out:declare("$1 == $1 and @2(@3($1, 0.0), " .. PARTS .. ")" .. ROUNDED, place, min, max)
  end
  return out:declare(
    CAN_DIVIDE and x .. " // @3" or x .. " * @4" .. ROUNDED,
    input,
    from,
    span / PARTS,
    PARTS / span,
    nil,
    nil,
    odd_input
  )
end

---@param out whim.portable.Writer
---@param node table a response that has ceilings
---@param makeup number
---@return string name
---@return number slack how far below it the factor may be
function ceilings.write(out, node, makeup)
  local plan, known = out.evaluator.plan, out.known
  local kind, place = ("%d %.17g"):format(node.data, makeup), ("%d %d %d"):format(node[1], node[2], node[3])
  local key = kind .. " at " .. place
  plan.ceilings[kind] = plan.ceilings[kind]
    or tabulate(
      curve.curve(plan.numbers, node.data),
      makeup,
      CAN_DIVIDE and not out.inlines_builtins and 0.5 or 0.0
    )
  known[place] = known[place] or write_place(out, node)
  known[key] = known[key] or out:declare("@1[$2]", plan.ceilings[kind], known[place])
  return known[key], plan.ceilings[kind].slack
end

return ceilings
