-- Looks at what a plain chain of fields holds, for `explain`. The core tells only whether it passed.
local parser = require "whim.expression.parser"
local try = require "whim.support.try"

---@class whim.Peeked
---@field value any
---@field written? string the chain, past any named input; nil for a function
---@field owner? any the value's table, and its key there
---@field key? string

local peek = {}

local ROOTS = { agent = true, target = true, world = true, params = true }
local LOGICAL = { ["and"] = true, ["or"] = true, ["not"] = true }

local function call(fn, context, params)
  return { value = fn(context.agent, context.target, context.world, params) }
end

local function walk(tree, scope, context, package_params)
  if tree.kind == "field" then
    local owner = walk(tree[1], scope, context, package_params)
    return owner
      and {
        value = owner.value[tree.name],
        written = parser.written(tree),
        owner = owner.value,
        key = tree.name,
      }
  end
  if tree.kind ~= "name" then return nil end
  local named = scope.named[tree.name]
  if not named then return ROOTS[tree.name] and { value = context[tree.name], written = tree.name } or nil end
  if named.tree then return walk(named.tree, scope, context, package_params) end
  return package_params and call(named.fn, context, context.params)
end

local function protected(...)
  local ok, found = try(...)
  return ok and found or nil
end

--- Nil if the input is more than a chain, or cannot be read.
---@param input whim.Source
---@param context whim.Context
---@param package_params? table without it, no function is called
---@return whim.Peeked?
function peek.value(input, context, package_params)
  if input.tree then return protected(walk, input.tree, input.scope, context, package_params) end
  return package_params and protected(call, input.fn, context, context.params)
end

--- The first side of an `==` that is a chain, and nil.
---@param condition whim.Source
---@param context whim.Context
---@return whim.Peeked?
function peek.nil_side(condition, context)
  local tree = condition.tree
  for _, side in ipairs(tree and tree.operator == "==" and tree or {}) do
    local found = protected(walk, side, condition.scope, context)
    if found and found.value == nil then return found end
  end
end

local function find_method(tree, scope, context)
  local named = tree.kind == "name" and scope.named[tree.name]
  if named then return named.tree and find_method(named.tree, scope, context) end
  if LOGICAL[tree.operator] then
    return find_method(tree[1], scope, context) or tree[2] and find_method(tree[2], scope, context)
  end
  local found = tree.kind == "field" and protected(walk, tree, scope, context)
  return found and type(found.value) == "function" and found or nil
end

--- The first function that a condition takes for a truth value.
---@param condition whim.Source
---@param context whim.Context
---@return whim.Peeked?
function peek.method(condition, context)
  return condition.tree and find_method(condition.tree, condition.scope, context)
end

return peek
