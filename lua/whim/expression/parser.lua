-- Parses an expression into a tree, with Lua's precedence. Inputs and recipes share it: each gives
-- a dialect, which says what names and functions exist.
local lexer = require "whim.expression.lexer"
local limits = require "whim.support.limits"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- A node's operands are its array part.
---@class whim.Syntax
---@field kind "constant"|"name"|"field"|"call"|"unary"|"binary"
---@field value? number|string|boolean a constant's; nil for `nil`
---@field name? string of a name, a field or a called function
---@field operator? string as written
---@field source string the whole expression
---@field first integer the span of this node in it
---@field last integer
---@field [integer] whim.Syntax

---@class whim.Dialect
---@field names table<string, any> has a true value for each name
---@field functions table<string, { min: integer, max: number, usage: string }>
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

--- The functions that every dialect has.
parser.FUNCTIONS = {
  min = { min = 1, max = math.huge, usage = "min(a, b, ...)" },
  max = { min = 1, max = math.huge, usage = "max(a, b, ...)" },
  abs = { min = 1, max = 1, usage = "abs(x)" },
  sqrt = { min = 1, max = 1, usage = "sqrt(x)" },
  floor = { min = 1, max = 1, usage = "floor(x)" },
  clamp = { min = 3, max = 3, usage = "clamp(x, lo, hi)" },
  share = { min = 2, max = 2, usage = "share(a, b)" },
}

--- A node as it was written.
---@param tree whim.Syntax
---@return string
function parser.written(tree)
  return tree.source:sub(tree.first, tree.last)
end

--- Raises an error about one spot in an expression.
---@param place string
---@param at { source: string, first: integer }
---@param problem string
function parser.fail(place, at, problem)
  validate.fail(place, "%s, at character %d of %s", problem, at.first, text.quote(at.source))
end

local function fail(state, position, problem)
  parser.fail(state.place, { source = state.source, first = position }, problem)
end

local function take(state)
  state.next = state.next + 1
  return state.tokens[state.next - 1]
end

local function accept(state, kind)
  return state.tokens[state.next].kind == kind and take(state)
end

local function expected(state, wanted)
  local token = state.tokens[state.next]
  local found = token.kind == "end" and "the end" or text.quote(state.source:sub(token.first, token.last))
  fail(state, token.first, ("expected %s but found %s"):format(wanted, found))
end

local function take_name(state, wanted)
  if state.tokens[state.next].kind ~= "name" then expected(state, wanted) end
  return take(state)
end

local function finish(state, node, first)
  node.source, node.first, node.last = state.source, first, state.tokens[state.next - 1].last
  return node
end

local parse_expression

local function parse_call(state, token)
  local functions = state.dialect.functions
  local signature = functions[token.value]
  if not signature then
    fail(
      state,
      token.first,
      ("unknown function %s%s"):format(text.quote(token.value), text.hint(token.value, text.names(functions)))
    )
  end
  local call = { kind = "call", name = token.value }
  if not accept(state, ")") then
    repeat
      call[#call + 1] = parse_expression(state, 0)
    until not accept(state, ",")
    if not accept(state, ")") then expected(state, '"," or ")"') end
  end
  if #call < signature.min or #call > signature.max then
    fail(state, token.first, ("wrong number of arguments (write %s)"):format(signature.usage))
  end
  return finish(state, call, token.first)
end

local function unknown_name(state, token)
  local name, dialect = token.value, state.dialect
  local advice = dialect.functions[name] and "write " .. dialect.functions[name].usage
    or name == "math" and 'leave out "math."'
    or dialect.advice and dialect.advice(name)
  local hint = advice and (" (%s)"):format(advice) or text.hint(name, text.names(dialect.names))
  fail(state, token.first, ("unknown name %s%s"):format(text.quote(name), hint))
end

local function parse_prefix(state)
  local open = accept(state, "(")
  if open then
    local inner = parse_expression(state, 0)
    if not accept(state, ")") then expected(state, '")"') end
    return inner
  end
  local token = take_name(state, "a value")
  if accept(state, "(") then return parse_call(state, token) end
  if not state.dialect.names[token.value] then unknown_name(state, token) end
  return finish(state, { kind = "name", name = token.value }, token.first)
end

local function parse_operand(state)
  local token = state.tokens[state.next]
  if LITERALS[token.kind] then
    local constant = { kind = "constant" }
    if token.kind == "number" or token.kind == "string" then
      constant.value = token.value
    elseif token.kind ~= "nil" then
      constant.value = token.kind == "true"
    end
    return finish(state, constant, take(state).first)
  end
  if UNARY[token.kind] then
    take(state)
    return finish(
      state,
      { kind = "unary", operator = token.kind, parse_expression(state, UNARY_PRECEDENCE) },
      token.first
    )
  end
  local node = parse_prefix(state)
  while accept(state, ".") do
    local field = take_name(state, "a field's name")
    node = finish(state, { kind = "field", name = field.value, node }, token.first)
  end
  local call = accept(state, "(")
  if call then fail(state, call.first, "fields cannot be called here (use a function input)") end
  return node
end

function parse_expression(state, floor)
  local first = state.tokens[state.next].first
  if state.depth > limits.nesting then
    fail(state, first, ("nested deeper than the limit of %d (split it up)"):format(limits.nesting))
  end
  state.depth = state.depth + 1
  local left = parse_operand(state)
  while (PRECEDENCE[state.tokens[state.next].kind] or 0) > floor do
    local operator = take(state).kind
    local right = parse_expression(state, PRECEDENCE[operator] - (operator == "^" and 1 or 0))
    left = finish(state, { kind = "binary", operator = operator, left, right }, first)
  end
  state.depth = state.depth - 1
  return left
end

---@param place string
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
  local state = { place = place, source = source, dialect = dialect, next = 1, depth = 0 }
  state.tokens = lexer.tokenize(source, function(position, problem)
    fail(state, position, problem)
  end)
  local tree = parse_expression(state, 0)
  if not accept(state, "end") then expected(state, "an operator") end
  return tree
end

return parser
