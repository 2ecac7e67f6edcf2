-- Builds the nodes of considerations: an input, through a range, through a curve.
local compensate = require("whim.support.compensation").factor
local curve = require "whim.portable.curve"
local host = require "whim.portable.score.host"

local responses = {}

local clamp, huge, refuse, type = curve.clamp, math.huge, host.refuse, type

local NOTHING = {}

local function as_input(id, value, fault)
  local kind = type(value)
  if kind == "number" and value == value then return value * 1.0 end
  if kind == "boolean" then return value and 1.0 or 0.0 end
  return refuse(fault, host.NEEDS_INPUT, id)
end

--- A node as a consideration's input: a number other than NaN, or a fault.
---@param evaluator whim.portable.Evaluator
---@param id integer
---@param target integer
function responses.input(evaluator, id, target)
  return as_input(id, evaluator.value[id](target))
end

local function is_span(span)
  return span ~= 0 and span > -huge and span < huge
end

--- The x of a response node, or a fault.
---@param evaluator whim.portable.Evaluator
---@param node table
---@param target integer
function responses.x(evaluator, node, target)
  local input, from, to, fault
  input, fault = responses.input(evaluator, node[1], target)
  if not input or node[2] == 0 then return input, fault end
  from, fault = evaluator.number[node[2]](target)
  if not from then return nil, fault end
  to, fault = evaluator.number[node[3]](target)
  if not to then return nil, fault end
  if is_span(to - from) then return clamp((input - from) / (to - from)) end
  return refuse(nil, host.EMPTY_RANGE, node[from > -huge and from < huge and 3 or 2])
end

local function fixed_range(evaluator, node)
  if node[2] == 0 then return 0.0, 1.0 end
  local from, to = evaluator.known[node[2]], evaluator.known[node[3]]
  if from and to and is_span(to - from) then return from, to - from end
end

-- For a range that has to be worked out, or a curve whose points are in the input's own units.
local function in_full(evaluator, node)
  local at, known, id, varies =
    curve.curve(evaluator.plan.numbers, node.data), evaluator.known, node.id, node.list
  return function(target)
    local x, fault = responses.x(evaluator, node, target)
    if not x then return nil, fault end
    local y = at(x)
    if not varies then known[id] = y end
    return y
  end
end

-- Most of a think is spent here, so a field of the agent or the target is read with no call.
local function respond(evaluator, node, slot, ceilings)
  local shape, takes_any, slope, offset = curve.unclamped(evaluator.plan.numbers, node.data)
  local from, span = fixed_range(evaluator, node)
  if not from or takes_any and node[2] == 0 then return nil end

  local source, known = evaluator.nodes[node[1]], evaluator.known
  local owners = source.op == "FIELD" and evaluator.plain_tables[source[1]] or NOTHING
  local key, input_of, is_square =
    evaluator.constants[source.data], evaluator.value[source.id], shape == curve.square
  return function(target)
    local x, fault
    local owner = owners[target]
    if owner then
      x = owner[key]
    else
      x, fault = input_of(target)
    end
    if type(x) ~= "number" or x ~= x then
      x, fault = as_input(source.id, host.value(source.id, x, fault))
      if not x then return nil, fault end
    end
    x = (x - from) / span
    local y
    if ceilings then -- the sum rounds x to a whole number
      y = ceilings[x * 128.0 + 6755399441055745.0 - 6755399441055744.0] or ceilings[x > 0.0 and 129 or 1]
    else
      x = x >= 1.0 and 1.0 or x > 0.0 and x or 0.0
      y = slope and slope * x + offset or is_square and x * x or shape(x)
      if not (y > 0.0 and y < 1.0) then y = y > 0.0 and 1.0 or 0.0 end
    end
    if slot then known[slot] = y end
    return y
  end
end

function responses.of_curve(evaluator, node)
  return respond(evaluator, node, not node.list and node.id) or in_full(evaluator, node)
end

--- Looks up a little more than the factor that a response makes, which is cheaper than working that out.
---@param evaluator whim.portable.Evaluator
---@param node table
---@param makeup number
---@param slot integer|false its place in `known`
---@return whim.portable.Node?
function responses.ceiling(evaluator, node, makeup, slot)
  local tables, key = evaluator.plan.ceilings, ("%d %.17g"):format(node.data, makeup)
  if not tables[key] then
    tables[key] = curve.ceilings(evaluator.plan.numbers, node.data, 128)
    for i, y in ipairs(tables[key] or NOTHING) do
      tables[key][i] = compensate(math.min(y, 1.0), makeup)
    end
  end
  return tables[key] and respond(evaluator, node, slot, tables[key])
end

function responses.of_function(evaluator, node)
  local shape = evaluator.constants[node.data]
  return function(target)
    local x, y, fault
    x, fault = responses.x(evaluator, node, target)
    if not x then return nil, fault end
    y, fault = host.call(evaluator, node.id, shape, x)
    if fault then return nil, fault end
    return type(y) == "number" and clamp(y) or 0.0
  end
end

return responses
