-- Turns a recipe's tree into the postfix code that the core runs.
--
-- Every value is a number. A condition is 1 or 0, and `and` and `or` follow Lua, where a number is
-- always true. So `condition and number` has no number to give where it fails: there it is NaN.
local core = require "whim.backend"
local functions = require "whim.expression.functions"
local limits = require "whim.support.limits"
local parser = require "whim.expression.parser"
local text = require "whim.support.text"

local MAX_CODE, MAX_NORMALIZES = limits.recipe_steps, limits.recipe_normalizes
local NAN = 0 / 0

-- The codes of csrc/core/map/recipe_ops.h.
local OP = core.recipe_operations
local CONDITIONS =
  { ["<"] = true, ["<="] = true, [">"] = true, [">="] = true, ["=="] = true, ["~="] = true, ["not"] = true }

local function is_logic(node)
  return node.operator == "and" or node.operator == "or"
end

--- "condition", "number", or "optional" for a number that may be false instead.
local function type_of(state, node)
  if not is_logic(node) then
    return (CONDITIONS[node.operator] or type(node.value) == "boolean") and "condition" or "number"
  end
  if not state.types[node] then
    local left, right = type_of(state, node[1]), type_of(state, node[2])
    if node.operator == "and" then
      state.types[node] = right == "condition" and right or "optional"
    else
      state.types[node] = (right == "number" or right == left) and right or "optional"
    end
  end
  return state.types[node]
end

local function emit(state, word)
  if #state.code >= MAX_CODE then
    parser.fail(state.place, state.root, ("more steps than the limit of %d (split it up)"):format(MAX_CODE))
  end
  state.code[#state.code + 1] = word
end

--- A source is a number, or the name of a layer.
local function push(state, source)
  local key = source ~= source and "(NaN)" or source
  if not state.slots[key] then
    state.sources[#state.sources + 1] = source
    state.slots[key] = #state.sources
  end
  emit(state, -state.slots[key])
end

local value

--- Code for 1 where a node is true, and 0 elsewhere.
local function truth(state, node)
  if type_of(state, node) == "number" then
    local written = text.plain(parser.written(node))
    parser.fail(state.place, node, ("a number is always true (compare it, as in %s > 0)"):format(written))
  end
  if not is_logic(node) then return value(state, node) end
  truth(state, node[1])
  local always = node.operator == "and" and type_of(state, node[2]) == "number"
  if always then return end
  truth(state, node[2])
  emit(state, node.operator == "and" and OP.MIN or OP.MAX)
end

--- Code for a node's value, good only where the node is true.
local function value_if_true(state, node)
  if node.operator == "and" then return value_if_true(state, node[2]) end
  return value(state, node)
end

local function logic(state, node)
  if type_of(state, node) == "condition" then return truth(state, node) end
  if node.operator == "and" then
    value(state, node[2])
    push(state, NAN)
  else
    value_if_true(state, node[1])
    value(state, node[2])
  end
  truth(state, node[1])
  emit(state, OP.SELECT)
end

-- A node for one step of a formula.
local function step(name, ...)
  if name == "NUMBER" then return { kind = "constant", value = (...) } end
  return { kind = "step", name = name, ... }
end

local function constant(state, node)
  if type(node.value) == "boolean" then return push(state, node.value and 1 or 0) end
  if type(node.value) ~= "number" then
    parser.fail(state.place, node, "a recipe has only numbers and conditions (name a layer without quotes)")
  end
  push(state, node.value)
end

function value(state, node)
  if node.kind == "constant" then return constant(state, node) end
  if node.kind == "name" then return push(state, node.name) end
  if node.kind == "field" then
    parser.fail(state.place, node, "a layer has no fields (give the value a name of its own)")
  end
  if node.operator == "#" then parser.fail(state.place, node, "a recipe has no lists for # to count") end
  if is_logic(node) then return logic(state, node) end
  if node.operator == "not" then
    truth(state, node[1])
    push(state, 0)
    return emit(state, OP.EQUAL)
  end
  local last = node.kind == "step" and node
    or node.operator == "~=" and step("NOT_EQUAL", node[1], node[2])
    or functions.apply(node, step, node)
    or step("CURVE", node[1], { kind = "name", name = node.name })
  if not OP[last.name] then
    parser.fail(
      state.place,
      state.root,
      ("a recipe cannot work out %s (use a curve)"):format(last.name:lower())
    )
  end
  for _, operand in ipairs(last) do
    value(state, operand)
  end
  emit(state, OP[last.name])
end

---@param place string
---@param tree whim.Syntax
---@return integer[] code
---@return (number|string)[] sources numbers, and the names of layers, in order of first use
return function(place, tree)
  local state = { place = place, root = tree, code = {}, sources = {}, slots = {}, types = {} }
  value(state, tree)
  local normalizes = 0
  for _, word in ipairs(state.code) do
    normalizes = normalizes + (word == OP.NORMALIZE and 1 or 0)
  end
  if normalizes > MAX_NORMALIZES then
    parser.fail(
      place,
      tree,
      ("more uses of normalize than the limit of %d (split it up)"):format(MAX_NORMALIZES)
    )
  end
  return state.code, state.sources
end
