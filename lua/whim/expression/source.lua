-- Reads what users write for an input, and works out what it depends on.
local functions = require "whim.expression.functions"
local host = require "whim.support.host"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local parser = require "whim.expression.parser"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- An input that has been checked. It has `tree` or `fn`.
---@class whim.Source
---@field place? whim.Where a number has none
---@field tree? whim.Syntax
---@field fn? function
---@field arity? integer
---@field scope whim.Scope
---@field uses table<string, boolean> any of "agent", "target", "elapsed", "since", "random", "costly" and "unknown_arity"
---@field needs_target? boolean whether it is sure to fail without one
---@field is_target? boolean
---@field is_list? boolean whether it may be a list that the expression makes
---@field depth integer
---@field luck? table<whim.Syntax, integer> what tells each call of random() from all others

--- What an expression may name.
---@class whim.Scope
---@field dialect whim.Dialect
---@field named table<string, whim.Source>
---@field trees table<string, whim.Syntax> parsed already

---@alias whim.InputSpec string|fun(agent: any, target: any, world: any, params: table): any

local source = {}

local ROOTS = { "agent", "target", "world", "params" }
local USES = {
  agent = { agent = true },
  target = { target = true },
  elapsed = { elapsed = true },
  since = { since = true },
  random = { random = true },
}
-- Sources share their tables of `uses`, which never change. A function's goes by its arity.
local NO_USES, OF_AGENT, OF_TARGET = {}, { costly = true }, { costly = true, target = true }
local OF_ANY = { costly = true, target = true, unknown_arity = true }
local REORDERS = { reorders = true }
local NO_SCOPE = { named = {} }
local LOGICAL = { ["and"] = true, ["or"] = true, ["not"] = true, ["=="] = true, ["~="] = true }

local ADVICE = {
  self = 'write "agent"',
  time = 'the time is "now"',
  it = "it is the item only in the last argument of count, any, sum, least, most, nearest and within;"
    .. " there a test comes after the radius, which may be nil",
  job = "there is a job only in a tree's inputs; for a field, write agent.job",
  ["return"] = "leave it out",
  ["if"] = 'write "condition and a or b"',
  ["function"] = "a function is written without quotes, in Lua",
}

--- A scope with the four roots, and whichever of "now", "elapsed", "since" and "random" are given.
---@param extras string[]
---@return whim.Scope
function source.scope(extras)
  local names, callable = {}, {}
  for _, name in ipairs(ROOTS) do
    names[name] = parser.name(name)
  end
  for _, name in ipairs(extras) do
    callable[name], names[name] = functions.BY_NAME[name], not functions.BY_NAME[name] or nil
  end
  for name, callee in pairs(functions.BY_NAME) do
    if not callee.needs or names[callee.needs] then callable[name] = callee end
  end
  local function advice(name)
    if ADVICE[name] or text.nearest(name, text.names(names)) then return ADVICE[name] end
    return ("a field needs its owner, as in agent.%s, and a string needs quotes"):format(text.plain(name))
  end
  return {
    dialect = { names = names, functions = callable, elsewhere = functions.BY_NAME, advice = advice },
    named = {},
    trees = {},
  }
end

local function refuse_operand(place, operand)
  local hint = type(operand.value) == "string" and " (strings only compare with == and ~=)" or ""
  parser.fail(place, operand, ("a number is needed, not %s%s"):format(text.show(operand.value), hint))
end

local ONLY_COUNTED = "a list can only be counted, looped over, indexed, or be a decision's targets"

-- Returns a bound on the depth of the tree's nodes, then its `needs_target`, `is_target` and `is_list`.
local function analyse(result, tree)
  local kind, operator = tree.kind, tree.operator
  if kind == "constant" or kind == "item" then return 1, false, false, false end
  if kind == "field" then
    local depth, needs, is_target, is_list = analyse(result, tree[1])
    if is_list then parser.fail(result.place, tree[1], ONLY_COUNTED) end
    return depth + 1, needs or is_target, false, false
  end
  local word = (kind == "name" or kind == "call") and tree.name
  local named = kind == "name" and result.scope.named[word]
  local more = named and named.uses or USES[word]
  if more and more ~= result.uses then
    result.uses = next(result.uses) and merge(result.uses, more) or more
  end
  if named then return named.depth, named.needs_target, named.is_target, named.is_list end
  if kind == "name" then return 1, false, word == "target", false end
  local chooses, callee = operator == "and" or operator == "or", tree.callee or NO_USES
  if callee.is_costly then result.uses = merge(result.uses, OF_AGENT) end
  if callee.reorders then result.uses = merge(result.uses, REORDERS) end
  local is_numeric = operator and operator ~= "#" and not LOGICAL[operator] or callee.formula
  local deepest, needs_target, is_list = 0, false, kind == "list" or callee.gives_list or false
  for i = 1, #tree do
    local operand = tree[i]
    if is_numeric and operand.kind == "constant" and type(operand.value) ~= "number" then
      refuse_operand(result.place, operand)
    end
    local depth, needs, is_target, gives_list = analyse(result, operand)
    local takes_list = operator == "#" or operator == "not" or i == 1 and (callee.body or kind == "index")
    if gives_list and not takes_list then
      if not chooses then parser.fail(result.place, operand, ONLY_COUNTED) end
      is_list = is_list or i == 2 or operator == "or"
    end
    if depth > deepest then deepest = depth end
    if (needs or is_target and not LOGICAL[operator]) and (i == 1 or not chooses) then needs_target = true end
  end
  local own = callee.depth or (kind == "call" or kind == "list") and #tree + 3 or operator == "~=" and 2 or 1
  return deepest + own, needs_target, false, is_list
end

-- In long traces through this, the LuaJIT of March 2022 now and then miscompiles the `pairs` of `merge`, and crashes.
host.interpret(analyse)

--- Parses an expression, without looking into the named inputs that it uses.
---@param place whim.Where
---@param written string
---@param scope whim.Scope
---@return whim.Syntax
function source.parse(place, written, scope)
  scope.trees[written] = scope.trees[written] or parser.parse(place, written, scope.dialect)
  return scope.trees[written]
end

local function from_tree(place, tree, scope)
  local result = { place = place, tree = tree, scope = scope, uses = NO_USES, depth = 0 }
  local depth, needs_target, is_target, is_list = analyse(result, tree)
  result.depth = depth
  if needs_target or is_target or is_list then
    result.needs_target, result.is_target, result.is_list = needs_target, is_target, is_list
  end
  if depth > limits.expression_depth then
    local message =
      "with its named inputs, the expression chains more steps than the limit of %d (use a function)"
    validate.fail(place, message, limits.expression_depth)
  end
  return result
end

--- A number, as an input.
---@param value number
---@return whim.Source
function source.constant(value)
  return { tree = { kind = "constant", value = value }, scope = NO_SCOPE, uses = NO_USES, depth = 1 }
end

-- How many of (agent, target, world, params) a function may see. One that cannot see the target is called
-- once a think, not once a target. It is nil on Lua 5.1, and without `debug`.
local function arity(fn)
  local info = host.getinfo and host.getinfo(fn, "u")
  return info and (info.isvararg and #ROOTS or info.nparams)
end

source.arity = arity

---@param place whim.Where ends with the key that `spec` was given for
---@param spec any
---@param scope whim.Scope
---@param may_be_list? boolean
---@return whim.Source
function source.read(place, spec, scope, may_be_list)
  if type(spec) == "string" then
    local result = from_tree(place, source.parse(place, spec, scope), scope)
    if result.is_list and not may_be_list then parser.fail(place, result.tree, ONLY_COUNTED) end
    return result
  end
  if type(spec) ~= "function" then
    local message = 'expected an expression in quotes, such as "agent.health", or a function, but found %s'
    validate.fail(place, message, spec == nil and "nothing" or text.show(spec))
  end
  local count = arity(spec)
  local uses = not count and OF_ANY or count >= 2 and OF_TARGET or OF_AGENT
  return { place = place, fn = spec, arity = count or #ROOTS, scope = scope, uses = uses, depth = 2 }
end

--- Like `read`, but true and false will do too.
---@param place whim.Where
---@param spec any
---@param scope whim.Scope
---@return whim.Source
function source.condition(place, spec, scope)
  return source.read(place, type(spec) == "boolean" and tostring(spec) or spec, scope)
end

local function hash(words)
  local sum = 0
  for i = 1, #words do
    sum = (sum * 65599.0 + words:byte(i)) % 2147483647
  end
  return math.floor(sum)
end

--- Gives each call of random() in an input a luck of its own. An input that may hold one needs this.
---@param input whim.Source
---@param ... string|integer whose input it is, in terms that no rewording or added decision changes
---@return whim.Source input
function source.identify(input, ...)
  if not input.uses.random then return input end
  local identity, calls = table.concat({ ... }, "/"), 0
  local function visit(tree)
    if tree.kind == "call" and tree.name == "random" then
      calls = calls + 1
      input.luck[tree] = hash(calls .. "/" .. identity)
    end
    for _, operand in ipairs(tree) do
      visit(operand)
    end
  end
  input.luck = {}
  visit(input.tree)
  return input
end

--- The parts of a condition that `and` joins, in order.
---@param condition whim.Source
---@return whim.Source[]
function source.conjuncts(condition)
  local parts = {}
  local function split(tree)
    if tree.operator == "and" then
      split(tree[1])
      split(tree[2])
    else
      parts[#parts + 1] = from_tree(condition.place, tree, condition.scope)
      parts[#parts].luck = condition.luck
    end
  end
  if not condition.tree then return { condition } end
  split(condition.tree)
  return parts
end

--- Whether it can differ between the targets of one decision.
---@param input whim.Source
---@return boolean
function source.varies(input)
  return input.uses.target or input.uses.elapsed or input.uses.random or false
end

--- The expression as it was written, or nil for a function.
---@param input whim.Source
---@return string?
function source.written(input)
  return input.tree and parser.written(input.tree)
end

--- What was given for an input.
---@param input whim.Source
---@return any
function source.spec(input)
  return input.fn or input.tree.source or input.tree.value
end

--- Raises if an expression uses any of `words`.
---@param input whim.Source
---@param words string[]
---@param reason string
function source.forbid(input, words, reason)
  for _, word in ipairs(words) do
    -- A function may take a target and ignore it, and an expression may ask whether there is one.
    for _, part in ipairs(input.uses[word] and source.conjuncts(input) or {}) do
      local used = word ~= "target" or part.needs_target or part.is_target
      if used then validate.fail(input.place, "%s cannot be used here: %s", word, reason) end
    end
  end
end

return source
