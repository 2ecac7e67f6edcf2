-- Parses an expression into a tree, with Lua's precedence. Inputs and recipes share it: each gives
-- a dialect, which says what names and functions exist.
local lexer = require "whim.expression.lexer"
local limits = require "whim.support.limits"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- A node's operands are its array part.
---@class whim.Syntax
---@field kind "constant"|"name"|"field"|"call"|"list"|"unary"|"binary"
---@field value? number|string|boolean a constant's; nil for `nil`
---@field name? string of a name, a field or a called function
---@field callee? whim.Function
---@field operator? string as written
---@field source string the whole expression
---@field first integer the span of this node in it
---@field last integer
---@field [integer] whim.Syntax

---@class whim.Dialect
---@field names table<string, any> has a true value for each name
---@field functions table<string, whim.Function>
---@field advice? fun(name: string): string? the fix for an unknown name, where it knows a better one

local parser = {}

local UNARY = { ["not"] = true, ["-"] = true, ["#"] = true }
local UNARY_PRECEDENCE = 6
local PRECEDENCE =
  { ["or"] = 1, ["and"] = 2, ["+"] = 4, ["-"] = 4, ["*"] = 5, ["/"] = 5, ["%"] = 5, ["^"] = 7 }
for _, comparison in ipairs { "<", ">", "<=", ">=", "==", "~=" } do
  PRECEDENCE[comparison] = 3
end
local LITERALS = { number = true, string = true, ["true"] = true, ["false"] = true, ["nil"] = true }
local BOOLEANS = { ["true"] = true, ["false"] = false }

--- A node as it was written.
---@param tree whim.Syntax
---@return string
function parser.written(tree)
  return tree.source:sub(tree.first, tree.last)
end

--- Raises an error about one spot in an expression.
---@param place whim.Where
---@param at { source: string, first: integer }
---@param problem string
function parser.fail(place, at, problem)
  validate.blame(place, nil, at.source, "%s, at character %d of %s", problem, at.first, text.quote(at.source))
end

local function fail(state, position, problem)
  parser.fail(state.place, { source = state.source, first = position }, problem)
end

-- The state holds one token: `first`, `kind`, `last` and `value`. `taken` is where the one before it ends.
local function take(state)
  state.taken = state.last
  state.first, state.kind, state.last, state.value = lexer.read(state.source, state.last + 1, state.fail)
  return true
end

local function accept(state, kind)
  return state.kind == kind and take(state)
end

local function expected(state, wanted)
  local found = state.kind == "end" and "the end" or text.quote(state.source:sub(state.first, state.last))
  local decimal = state.kind == "," and state.source:match "%d+,%d+"
  local hint = decimal
    and (" (if %s has a decimal comma, write %s)"):format(decimal, (decimal:gsub(",", ".")))
  fail(state, state.first, ("expected %s but found %s%s"):format(wanted, found, hint or ""))
end

local function take_name(state, wanted)
  local name = state.value
  if state.kind ~= "name" then expected(state, wanted) end
  take(state)
  return name
end

local parse_expression

local function parse_operands(state, node, closing)
  if accept(state, closing) then return end
  repeat
    node[#node + 1] = parse_expression(state, 0)
  until not accept(state, ",") or closing == "}" and state.kind == "}"
  if not accept(state, closing) then expected(state, ('"," or "%s"'):format(closing)) end
end

local function parse_call(state, name, first)
  local functions = state.dialect.functions
  local signature = functions[name]
  if not signature then
    fail(
      state,
      first,
      ("unknown function %s%s"):format(text.quote(name), text.hint(name, text.names(functions)))
    )
  end
  local call = { kind = "call", name = name, callee = signature, source = state.source, first = first }
  take(state)
  parse_operands(state, call, ")")
  if #call < signature.min or #call > signature.max then
    fail(state, first, ("wrong number of arguments (write %s)"):format(signature.usage))
  end
  call.last = state.taken
  return call
end

local function unknown_name(state, name, first)
  local dialect = state.dialect
  local advice = dialect.functions[name] and "write " .. dialect.functions[name].usage
    or name == "math" and 'leave out "math."'
    or dialect.advice and dialect.advice(name)
  local hint = advice and (" (%s)"):format(advice) or text.hint(name, text.names(dialect.names))
  fail(state, first, ("unknown name %s%s"):format(text.quote(name), hint))
end

local function parse_prefix(state)
  if state.kind == "(" then
    take(state)
    local inner = parse_expression(state, 0)
    if not accept(state, ")") then expected(state, '")"') end
    return inner
  end
  local first = state.first
  local name = take_name(state, "a value")
  if state.kind == "(" then return parse_call(state, name, first) end
  if not state.dialect.names[name] then unknown_name(state, name, first) end
  return { kind = "name", name = name, source = state.source, first = first, last = state.taken }
end

-- Each node is made whole in one constructor, since growing a table costs more than all the parsing.
local function parse_operand(state)
  local kind, value, source, first = state.kind, state.value, state.source, state.first
  if LITERALS[kind] then
    if lexer.KEYWORDS[kind] then value = BOOLEANS[kind] end
    take(state)
    return { kind = "constant", value = value, source = source, first = first, last = state.taken }
  end
  if kind == "{" then
    if not state.dialect.functions.values then fail(state, first, "there are no lists here") end
    local list = { kind = "list", source = source, first = first }
    take(state)
    parse_operands(state, list, "}")
    list.last = state.taken
    return list
  end
  if UNARY[kind] then
    take(state)
    local operand = parse_expression(state, UNARY_PRECEDENCE)
    return { operand, kind = "unary", operator = kind, source = source, first = first, last = state.taken }
  end
  local node = parse_prefix(state)
  while state.kind == "." do
    take(state)
    local name = take_name(state, "a field's name")
    node = { node, kind = "field", name = name, source = source, first = first, last = state.taken }
  end
  if state.kind == "(" then
    fail(state, state.first, "fields cannot be called here (use a function input)")
  end
  return node
end

function parse_expression(state, floor)
  local source, first = state.source, state.first
  if state.depth > limits.nesting then
    fail(state, first, ("nested deeper than the limit of %d (split it up)"):format(limits.nesting))
  end
  state.depth = state.depth + 1
  local left = parse_operand(state)
  while (PRECEDENCE[state.kind] or 0) > floor do
    local operator = state.kind
    take(state)
    local right = parse_expression(state, PRECEDENCE[operator] - (operator == "^" and 1 or 0))
    left = {
      left,
      right,
      kind = "binary",
      operator = operator,
      source = source,
      first = first,
      last = state.taken,
    }
  end
  state.depth = state.depth - 1
  return left
end

---@param place whim.Where
---@param source string
---@param dialect whim.Dialect
---@return whim.Syntax
function parser.parse(place, source, dialect)
  if #source > limits.expression_bytes then
    validate.fail(
      place,
      "the expression has %d bytes, past the limit of %d (split it up)",
      #source,
      limits.expression_bytes
    )
  end
  -- stylua: ignore
  local state = {
    place = place, source = source, dialect = dialect, depth = 0,
    first = 0, kind = "", last = 0, value = false, taken = 0,
  }
  function state.fail(position, problem)
    fail(state, position, problem)
  end
  take(state)
  local tree = parse_expression(state, 0)
  if state.kind ~= "end" then expected(state, "an operator") end
  return tree
end

return parser
