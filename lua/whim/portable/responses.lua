-- Builds the nodes of considerations: an input, through a range, through a curve.
local curve = require "whim.portable.curve"
local host = require "whim.portable.host"

local responses = {}

local clamp, huge, refuse, type = curve.clamp, math.huge, host.refuse, type

--- A node as a consideration's input: a number other than NaN, or a fault.
---@param machine whim.portable.Machine
---@param id integer
---@param target integer
function responses.input(machine, id, target)
  local value, fault = machine.value[id](target)
  local kind = type(value)
  if kind == "number" and value == value then return value * 1.0 end
  if kind == "boolean" then return value and 1.0 or 0.0 end
  return refuse(fault, host.NEEDS_INPUT, id)
end

local function is_span(span)
  return span ~= 0 and span > -huge and span < huge
end

--- The x of a response node, or a fault.
---@param machine whim.portable.Machine
---@param node table
---@param target integer
function responses.x(machine, node, target)
  local input, from, to, fault
  input, fault = responses.input(machine, node[1], target)
  if not input or node[2] == 0 then return input, fault end
  from, fault = machine.number[node[2]](target)
  if not from then return nil, fault end
  to, fault = machine.number[node[3]](target)
  if not to then return nil, fault end
  if is_span(to - from) then return clamp((input - from) / (to - from)) end
  return refuse(nil, host.EMPTY_RANGE, node[from > -huge and from < huge and 3 or 2])
end

local function fixed_range(machine, node)
  if node[2] == 0 then return 0.0, 1.0 end
  if machine.nodes[node[2]].op ~= "NUMBER" or machine.nodes[node[3]].op ~= "NUMBER" then return nil end
  local from = machine.number[node[2]](1)
  local span = machine.number[node[3]](1) - from
  return is_span(span) and from or nil, span
end

function responses.of_curve(machine, node)
  local at = curve.curve(machine.plan.numbers, node.data)
  local function in_full(target)
    local x, fault = responses.x(machine, node, target)
    if not x then return nil, fault end
    return at(x)
  end

  local shape, takes_any = curve.unclamped(machine.plan.numbers, node.data)
  local input_of, from, span = machine.quick[node[1]], fixed_range(machine, node)
  if not (input_of and from) or takes_any then return in_full end
  return function(target)
    local x = input_of(target)
    if not x or x ~= x then return in_full(target) end
    x = (x - from) / span
    local y = shape(x > 0.0 and (x < 1.0 and x or 1.0) or 0.0)
    return y > 0.0 and (y < 1.0 and y or 1.0) or 0.0
  end
end

local function apply(shape, x)
  return (shape(x))
end

function responses.of_function(machine, node)
  local shape = machine.constants[node.data]
  return function(target)
    local x, y, fault
    x, fault = responses.x(machine, node, target)
    if not x then return nil, fault end
    y, fault = host.call(machine, node.id, apply, shape, x)
    if fault then return nil, fault end
    return type(y) == "number" and clamp(y) or 0.0
  end
end

return responses
