-- Builds the nodes that can give any value (csrc/core/score/evaluate.c). Each builder takes the evaluator,
-- the node, and the closures of its first two operands.
local grid = require "whim.portable.map.grid"
local host = require "whim.portable.score.host"
local memo = require "whim.portable.score.evaluate.memo"
local text = require "whim.support.text"

local values = {}

local PLAIN, as_value, field, refuse = host.PLAIN, host.value, host.field, host.refuse
local rawget, type, unpack = rawget, type, rawget(_G, "unpack") or table.unpack -- luacheck: ignore 143

local CLAIMED = 5

local function constant(value)
  return function()
    return value
  end
end

local function literal(value)
  return function()
    return constant(value)
  end
end

local function root(name)
  return function(evaluator)
    return function()
      return evaluator.think[name]
    end
  end
end

values.NIL, values.FALSE, values.TRUE = literal(nil), literal(false), literal(true)
values.AGENT, values.WORLD, values.GIVEN = root "agent", root "world", root "given"

function values.CONSTANT(evaluator, node)
  return constant(evaluator.constants[node.data])
end

function values.PARAMS(evaluator, node)
  local slot = node.data
  return function()
    if slot == 0 then return evaluator.think.params end
    return evaluator.think.params[evaluator.part][slot]
  end
end

function values.TARGET(evaluator, node)
  local items = evaluator.lists[node.id].items
  return function(target)
    return items[target]
  end
end

function values.FIELD(evaluator, node, owner_of)
  local id, key = node.id, evaluator.constants[node.data]
  return function(target)
    local owner, fault = owner_of(target)
    local kind = type(owner)
    local number = kind == "table" and rawget(owner, key)
    if type(number) == "number" then return number * 1.0 end
    if PLAIN[kind] then return refuse(fault, host.NEEDS_FIELDS, node[1]) end
    return as_value(id, field(evaluator, id, owner, key))
  end
end

function values.INDEX(evaluator, node, owner_of, key_of)
  return function(target)
    local owner, key, fault
    owner, fault = owner_of(target)
    if fault then return nil, fault end
    key, fault = key_of(target)
    if fault or PLAIN[type(owner)] then return refuse(fault, host.NEEDS_FIELDS, node[1]) end
    return as_value(node.id, field(evaluator, node.id, owner, key))
  end
end

function values.APPLY(evaluator, node, ...)
  local operands, callee, count, arguments = { ... }, evaluator.constants[node.data], 4, {}
  while node[count] == 0 do
    count = count - 1
  end
  return function(target)
    local result, fault
    for i = 1, count do
      if not fault then
        arguments[i], fault = operands[i](target)
      end
    end
    if not fault then
      result, fault = host.call(evaluator, node.id, callee, unpack(arguments, 1, count))
    end
    arguments[1], arguments[2], arguments[3], arguments[4] = nil, nil, nil, nil
    return as_value(node.id, result, fault)
  end
end

function values.CLAIMED(evaluator, node, object_of, name_of)
  return function(target)
    local object, name, fault
    object, fault = object_of(target)
    if fault then return nil, fault end
    name, fault = name_of(target)
    if fault or not object then return not fault and 0.0 or nil, fault end
    local thinker = evaluator.think.thinker
    return as_value(
      node.id,
      host.call(evaluator, node.id, evaluator.constants[CLAIMED], thinker, object, name)
    )
  end
end

function values.CALL(evaluator, node)
  return memo.calls(evaluator, node, { stamps = {}, kept = {} })
end

-- The nodes of one function and params share their answers, whichever lists a target is in.
function values.NAMED_CALL(evaluator, node)
  local named, key = evaluator.named, node.data .. " " .. node[2]
  named[key] = named[key] or { stamps = {}, kept = {}, place_of = memo.numbering(evaluator) }
  return memo.calls(evaluator, node, named[key])
end

function values.LENGTH(evaluator, node, operand)
  return function(target)
    local of, fault = operand(target)
    if not of or type(of) == "number" or type(of) == "boolean" then
      return refuse(fault, host.NEEDS_LENGTH, node[1])
    end
    local size = type(of) == "table" and rawget(of, "_size")
    if size and text.kind(of) == "index" then return size * 1.0 end -- with no need to close its gaps
    return as_value(node.id, host.length(evaluator, node.id, of))
  end
end

function values.ONE(_, _, operand)
  return function(target)
    local item, fault = operand(target)
    return not fault and { item or nil } or nil, fault
  end
end

function values.TRY(_, _, operand)
  return function(target)
    return (operand(target))
  end
end

function values.NOT(_, _, operand)
  return function(target)
    local value, fault = operand(target)
    if fault then return nil, fault end
    return not value
  end
end

function values.AND(_, _, left, right)
  return function(target)
    local value, fault = left(target)
    if value then return right(target) end
    return value, fault
  end
end

function values.OR(_, _, left, right)
  return function(target)
    local value, fault = left(target)
    if value or fault then return value, fault end
    return right(target)
  end
end

-- A function is no value, but an expression may ask whether it is nil.
local function failed_comparison(fault, node, other)
  if fault.problem == host.GAVE_FUNCTION and fault.culprit == node and other == 0 then return false end
  return nil, fault
end

function values.EQUAL(evaluator, node, left, right)
  local id = node.id
  return function(target)
    local a, b, fault
    a, fault = left(target)
    if fault then return failed_comparison(fault, node[1], node[2]) end
    b, fault = right(target)
    if fault then return failed_comparison(fault, node[2], node[1]) end
    return host.equal(evaluator, id, a, b)
  end
end

function values.MAP(evaluator, node, operand)
  return function(target)
    local map, fault = operand(target)
    if grid.is_map(map) then return map end
    return refuse(fault, host.NEEDS_MAP, evaluator.nodes[node[1]][1])
  end
end

return values
