-- Builds the nodes of considerations: an input, through a range, through a curve.
local curve = require "whim.portable.curve"
local host = require "whim.portable.score.host"

local responses = {}

local clamp, huge, refuse, sqrt, type = curve.clamp, math.huge, host.refuse, math.sqrt, type

local function as_input(id, value, fault)
  local kind = type(value)
  if kind == "number" and value == value then return value * 1.0 end
  if kind == "boolean" then return value and 1.0 or 0.0 end
  return refuse(fault, host.NEEDS_INPUT, id)
end
responses.as_input = as_input

--- A node as a consideration's input: a number other than NaN, or a fault.
---@param evaluator whim.portable.Evaluator
---@param id integer
---@param target integer
function responses.input(evaluator, id, target)
  return as_input(id, evaluator.value[id](target))
end

local ROOTS = { AGENT = "agent", WORLD = "world" }

--- For a field of the agent, the world or a target: its key, and either the think's key for its owner, or the targets.
---@param evaluator whim.portable.Evaluator
---@param node table
---@return any key nil for any other node
---@return string? root
---@return any[]? items
local function field_of(evaluator, node)
  local owner = evaluator.nodes[node[1]]
  local list = evaluator.lists[owner.id]
  if node.op ~= "FIELD" or evaluator.plan.view or not (ROOTS[owner.op] or list) then return nil end
  return evaluator.constants[node.data], ROOTS[owner.op], list and list.items
end
responses.field_of = field_of

--- What gives a consideration's input. It reads the commonest distance, from the agent to a target, in one go.
---@param evaluator whim.portable.Evaluator
---@param id integer
---@return whim.portable.Node
function responses.reader(evaluator, id)
  local nodes, in_full = evaluator.nodes, evaluator.value[id]
  local across = nodes[nodes[id].op == "DISTANCE" and nodes[id][1] or 0] -- the one's x less the other's
  local _, root = field_of(evaluator, nodes[across[1]])
  local _, _, items = field_of(evaluator, nodes[across[2]])
  if not (root and items) then return in_full end
  return function(target)
    if not evaluator.may_raise then return in_full(target) end
    local a, b = evaluator.think[root], items[target]
    local ax, ay, az, bx, by = a.x, a.y, a.z, b.x, b.y
    -- A comparison raises for a string, and `sqrt` for an object that has arithmetic.
    if not (ax < huge and ay < huge and bx < huge and by < huge) then return in_full(target) end
    local dx, dy = ax * 1.0 - bx, ay * 1.0 - by
    local dz = az and type(az) == "number" and type(b.z) == "number" and az * 1.0 - b.z or 0.0
    return (sqrt(dx * dx + dy * dy + dz * dz))
  end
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

--- The start and the span of a response's range, if those are sound and the same in every think.
---@param evaluator whim.portable.Evaluator
---@param node table
---@return number?
---@return number
function responses.fixed_range(evaluator, node)
  if node[2] == 0 then return 0.0, 1.0 end
  local from, to, numbers = evaluator.nodes[node[2]], evaluator.nodes[node[3]], evaluator.plan.numbers
  if from.op ~= "NUMBER" or to.op ~= "NUMBER" then return nil, 0 end
  local start = numbers[from.data + 1] * 1.0
  local span = numbers[to.data + 1] - start
  return is_span(span) and start or nil, span
end

function responses.of_curve(evaluator, node)
  local at, input_of = curve.curve(evaluator.plan.numbers, node.data), responses.reader(evaluator, node[1])
  local from, span = responses.fixed_range(evaluator, node)
  local key, root, items = field_of(evaluator, evaluator.nodes[node[1]])
  if not from then
    return function(target)
      local x, fault = responses.x(evaluator, node, target)
      return x and at(x), fault
    end
  end
  local has_range = node[2] ~= 0
  return function(target)
    local x, fault
    if key and evaluator.may_raise then x = (root and evaluator.think or items)[root or target][key] end
    if type(x) ~= "number" or x ~= x then
      x, fault = as_input(node[1], input_of(target))
      if not x then return nil, fault end
    end
    x = (x - from) / span
    return at(has_range and (x >= 1.0 and 1.0 or x <= 0.0 and 0.0) or x)
  end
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
