-- Parses an expression into a tree, with Lua's precedence. Inputs and recipes share it: each gives
-- a dialect, which says what names and functions exist.
local lexer = require "whim.expression.lexer"
local limits = require "whim.support.limits"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- A node's operands are its array part.
---@class whim.Syntax
---@field kind "constant"|"name"|"item"|"field"|"index"|"call"|"list"|"unary"|"binary"
---@field value? number|string|boolean a constant's; nil for `nil`
---@field name? string of a name, a field or a called function
---@field callee? whim.Function
---@field operator? string as written
---@field source? string the whole expression; nil for a number that was given as one
---@field span integer where this node starts in it, times SPAN, and where it ends: a fifth key would double its size
---@field [integer] whim.Syntax

---@class whim.Dialect
---@field names table<string, any> for each name, true, or a node that all its fields can share
---@field functions table<string, whim.Function>
---@field elsewhere? table<string, whim.Function> those that other kinds of input have
---@field tokens? whim.Tokens|table
---@field advice? fun(name: string): string? the fix for an unknown name, where it knows a better one

local parser = {}

local UNARY = { ["not"] = true, ["-"] = true, ["#"] = true }
local UNARY_PRECEDENCE = 6
local PRECEDENCE =
  { ["or"] = 1, ["and"] = 2, ["+"] = 4, ["-"] = 4, ["*"] = 5, ["/"] = 5, ["%"] = 5, ["^"] = 7 }
for _, comparison in ipairs { "<", ">", "<=", ">=", "==", "~=" } do
  PRECEDENCE[comparison] = 3
end

local SPAN = limits.expression_bytes + 1

local fail, take = lexer.fail, lexer.take

--- A node as it was written.
---@param tree whim.Syntax
---@return string
function parser.written(tree)
  return tree.source and tree.source:sub(math.floor(tree.span / SPAN), tree.span % SPAN)
    or text.show(tree.value)
end

--- What follows a node in its expression.
---@param tree whim.Syntax
---@return string
function parser.after(tree)
  return tree.source:sub(tree.span % SPAN + 1)
end

--- Raises an error about a node.
---@param place whim.Where
---@param tree whim.Syntax
---@param problem string
function parser.fail(place, tree, problem)
  fail({ place = place, source = tree.source }, problem, math.floor(tree.span / SPAN))
end

--- The node of a name that is a whole expression.
---@param name string
---@return whim.Syntax
function parser.name(name)
  return { kind = "name", name = name, source = name, span = SPAN + #name }
end

local function expected(state, wanted)
  local found = state.kind == "end" and "the end" or text.quote(state.source:sub(state.first, state.last))
  local decimal = state.kind == "," and state.source:match "%d+,%d+"
  local hint = decimal
    and (" (if %s has a decimal comma, write %s)"):format(decimal, (decimal:gsub(",", ".")))
  fail(state, ("expected %s but found %s%s"):format(wanted, found, hint or ""))
end

local parse_expression

-- Reads from an opening bracket to its closing one.
local function parse_operands(state, node, closing)
  take(state)
  local in_loop, body = state.in_loop, node.callee and node.callee.body
  while state.kind ~= closing do
    state.in_loop = in_loop or body == #node + 1
    node[#node + 1] = parse_expression(state, 0)
    state.in_loop = in_loop
    if state.kind ~= "," then break end
    take(state)
    if closing == ")" and state.kind == ")" then expected(state, "a value") end
  end
  if state.kind ~= closing then expected(state, ('"," or "%s"'):format(closing)) end
  node.span = node.span + state.last
  take(state)
  return node
end

local function parse_call(state, name, first)
  local functions = state.dialect.functions
  local callee = functions[name]
  if not callee then
    local elsewhere = state.dialect.elsewhere and state.dialect.elsewhere[name]
    if elsewhere then
      fail(
        state,
        ("%s cannot be used in this kind of input (use a function here)"):format(elsewhere.usage),
        first
      )
    end
    fail(state, "unknown function " .. text.quote(name) .. text.hint(name, text.names(functions)), first)
  end
  local call =
    { nil, nil, kind = "call", name = name, callee = callee, source = state.source, span = first * SPAN }
  if #parse_operands(state, call, ")") < callee.min or #call > callee.max then
    fail(state, ("wrong number of arguments (write %s)"):format(callee.usage), first)
  end
  return call
end

local function unknown_name(state, name, first)
  local dialect = state.dialect
  local advice = dialect.functions[name] and "write " .. dialect.functions[name].usage
    or name == "math" and 'leave out "math."'
    or dialect.advice and dialect.advice(name)
  local hint = advice and (" (%s)"):format(advice) or text.hint(name, text.names(dialect.names))
  fail(state, "unknown name " .. text.quote(name) .. hint, first)
end

local function parse_index(state, owner, first)
  if not state.dialect.functions.values then
    fail(state, 'unexpected "[" (only .field reads a table here)')
  end
  take(state)
  local key = parse_expression(state, 0)
  if state.kind ~= "]" then expected(state, '"]"') end
  local node =
    { owner, kind = "field", name = key.value, source = state.source, span = first * SPAN + state.last }
  if type(key.value) ~= "string" then
    node[2], node.kind, node.name = key, "index", nil
  end
  return node
end

-- Each node is made whole in one constructor, since growing a table costs more than all the parsing.
local function parse_operand(state)
  local kind, value, source, first = state.kind, state.value, state.source, state.first
  if kind == "{" then
    if not state.dialect.functions.values then fail(state, "there are no lists here") end
    return parse_operands(state, { kind = "list", source = source, span = first * SPAN }, "}")
  end
  if not (kind == "name" or kind == "constant" or kind == "(" or UNARY[kind]) then
    expected(state, "a value")
  end
  take(state)
  local node
  if kind == "constant" then
    return { kind = kind, value = value, source = source, span = first * SPAN + state.taken }
  elseif UNARY[kind] then
    node = parse_expression(state, UNARY_PRECEDENCE)
    return { node, kind = "unary", operator = kind, source = source, span = first * SPAN + state.taken }
  elseif kind == "(" then
    node = parse_expression(state, 0)
    if state.kind ~= ")" then expected(state, '")"') end
    take(state)
  elseif state.kind == "(" then
    node = parse_call(state, value, first)
  elseif state.in_loop and value == "it" then
    node = { kind = "item", source = source, span = first * SPAN + state.taken }
  else
    node = state.dialect.names[value] or unknown_name(state, value, first)
    if node == true or state.kind ~= "field" then
      node = { kind = kind, name = value, source = source, span = first * SPAN + state.taken }
    end
  end
  while state.kind == "field" or state.kind == "." or state.kind == "[" do
    if state.kind == "." then
      take(state)
      if state.kind ~= "name" then expected(state, "a field's name") end
    end
    node = state.kind == "[" and parse_index(state, node, first)
      or { node, kind = "field", name = state.value, source = source, span = first * SPAN + state.last }
    take(state)
  end
  if state.kind == "(" then fail(state, "fields cannot be called here (use a function input)") end
  return node
end

function parse_expression(state, floor)
  local source, first, depth = state.source, state.first, state.depth
  if depth > limits.nesting then
    fail(state, ("nested deeper than the limit of %d (split it up)"):format(limits.nesting))
  end
  state.depth = depth + 1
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
      span = first * SPAN + state.taken,
    }
  end
  state.depth = depth
  return left
end

---@param place whim.Where
---@param source string
---@param dialect whim.Dialect
---@return whim.Syntax
function parser.parse(place, source, dialect)
  if #source > limits.expression_bytes then
    local message = "the expression has %d bytes, past the limit of %d (split it up)"
    validate.fail(place, message, #source, limits.expression_bytes)
  end
  -- One table serves all of a dialect's expressions, since making it costs as much as reading a short one.
  local state = dialect.tokens or { dialect = dialect }
  dialect.tokens, state.place, state.source = state, place, source
  state.depth, state.last, state.in_loop = 0, 0, false
  take(state)
  local tree = parse_expression(state, 0)
  if state.kind ~= "end" then expected(state, "an operator") end
  return tree --[[@as whim.Syntax]]
end

return parser
