-- Writes nodes as Lua source, for the case that nothing is faulty. Any fault raises, in any words, and the
-- closures then do the think again. An operation with no writer here is asked of its closure, which keeps
-- its answer, so the game's functions are not called twice.
local Writer = require "whim.portable.score.generate.writer"
local compensate = require("whim.support.compensation").factor
local curve = require "whim.portable.curve"
local elementary = require "whim.portable.base.elementary"
local formulas = require "whim.portable.score.operations"
local host = require "whim.portable.score.host"
local responses = require "whim.portable.score.evaluate.responses"

local nodes = {}

local decline, max, min, sqrt, type = host.decline, math.max, math.min, math.sqrt, type

local NAN, CLAIMED = math.huge - math.huge, 5
local LITERALS = { NIL = "nil", FALSE = "false", TRUE = "true" }
local NUMBERS =
  { NUMBER = true, NOW = true, GAP = true, CLAIMED = true, RESPONSE = true, COUNT = true, SUM = true }

local function sound(value, fault)
  if fault then decline() end
  return value
end

local function as_number(value)
  return type(value) == "number" and value * 1.0 or decline()
end

local function as_input(value)
  return responses.as_input(0, value) or decline()
end

-- LuaJIT puts these in line itself, and their callers are shorter to write and to load. It makes a trace for each way
-- through a function, so they seldom branch.

local function clamped(y)
  return y == y and min(max(y, 0.0), 1.0) + 0.0 or 0.0
end

local function scaled(x, from, span)
  if type(x) ~= "number" or x ~= x then x = as_input(x) end
  return min(max((x - from) / span, 0.0), 1.0) + 0.0
end

local function distance(a, b)
  local dx, dy, az = as_number(a.x) - as_number(b.x), as_number(a.y) - as_number(b.y), a.z
  local dz = type(az) == "number" and type(b.z) == "number" and az * 1.0 - b.z or 0.0
  return (sqrt(dx * dx + dy * dy + dz * dz))
end

--- Each takes the writer and the node, and returns the name of its value.
---@type table<string, fun(out: whim.portable.Writer, node: table): string>
local WRITERS = {}

local function ask_closure(out, node)
  out.has_asked = true
  return out:declare("@1(@2(target))", sound, out.evaluator.value[node.id])
end

--- Whether a node is written out, and not asked of its closure.
---@param out whim.portable.Writer
---@param node table
---@return boolean
function nodes.is_written(out, node)
  local view = out.evaluator.plan.view
  if node.op == "TRY" then return not out.is_careful end -- which matters only after a fault
  return WRITERS[node.op] ~= nil and not (view and view.live[node.id])
end

---@param node table
---@return boolean
function nodes.gives_number(node)
  return NUMBERS[node.op] or node.arithmetic and not formulas[node.op].gives_boolean
end

--- A node's value. That of a field is as the game has it: it may be an integer, or a function.
---@param out whim.portable.Writer
---@param id integer
---@return string
local function unchecked(out, id)
  local node = out.nodes[id]
  if out:is_full() then return "nil" end
  if node.op == "TRY" and not out.is_careful then return unchecked(out, node[1]) end
  out.known[id] = out.known[id]
    or LITERALS[node.op]
    or (nodes.is_written(out, node) and WRITERS[node.op] or ask_closure)(out, node)
  return out.known[id]
end
nodes.unchecked = unchecked

local function is_field(out, node)
  return (node.op == "FIELD" or node.op == "INDEX") and nodes.is_written(out, node)
end

-- A string has no fields, but Lua gives nil for them.
local function check_owner(out, node, name)
  out:put('if not $1 and @2($3) == "string" then @4() end', name, type, unchecked(out, node[1]), decline)
end

--- A node's value, as its closure gives it.
---@param out whim.portable.Writer
---@param id integer
---@return string
local function value(out, id)
  local node = out.nodes[id]
  if node.op == "TRY" and not out.is_careful then return value(out, node[1]) end
  local name = unchecked(out, id)
  if not is_field(out, node) then return name end
  check_owner(out, node, name)
  local checked = out:declare("$1", name)
  out:put("if $1 and $1 ~= true then local kind = @2($1)", checked, type)
  out:put(
    'if kind == "number" then $1 = $1 * 1.0 elseif kind == "function" then @2() end end',
    checked,
    decline
  )
  return checked
end
nodes.value = value

--- Where a call of `type` is dear, a value is told from a number in two steps. This is the first: a comparison
--- raises for all but numbers and objects that have arithmetic. What that gives is an object again.
---@param out whim.portable.Writer
---@param id integer
---@return string
local function numeric(out, id)
  local name = unchecked(out, id)
  if not nodes.gives_number(out.nodes[id]) then out:put("if $1 < 0 then end", name) end
  return name
end
nodes.numeric = numeric

-- The second step: no object's product is 0.
local function refuse_object(out, name)
  out:put("if $1 * 0.0 ~= 0 then $1 = @2($1) end", name, as_number)
  return name
end

local function asks_type(out)
  return out.is_lenient or out.inlines_builtins
end

local function number(out, id)
  local name, key = unchecked(out, id), "number " .. id
  if nodes.gives_number(out.nodes[id]) then return name end
  if out.known[key] then return out.known[key] end
  if out.is_lenient then
    out.known[key] = out:declare('@2($1) == "number" and $1 * 1.0 or @3', name, type, NAN)
  elseif out.inlines_builtins then
    out.known[key] = out:declare("@2($1)", name, as_number)
  else
    out.known[key] = refuse_object(out, out:declare("$1 * 1.0", numeric(out, id)))
  end
  return out.known[key]
end
nodes.number = number

local function of_think(name)
  return function(out)
    return out:declare("think." .. name)
  end
end

WRITERS.AGENT, WRITERS.WORLD = of_think "agent", of_think "world"
WRITERS.GIVEN, WRITERS.NOW = of_think "given", of_think "now"

function WRITERS.NUMBER(out, node)
  return out:constant(out.evaluator.plan.numbers[node.data + 1] * 1.0)
end

function WRITERS.CONSTANT(out, node)
  return out:constant(out.evaluator.constants[node.data])
end

function WRITERS.PARAMS(out, node)
  return out:declare(
    node.data == 0 and "think.params" or "think.params[@1.part][@2]",
    out.evaluator,
    node.data
  )
end

function WRITERS.TARGET(out, node)
  return out:declare("@1[target]", out.evaluator.lists[node.id].items)
end

function WRITERS.ITEM(out)
  return out.item or out:declare("@1.item", out.evaluator)
end

function WRITERS.FIELD(out, node)
  local template = out.is_lenient and out.nodes[node[1]].op ~= "AGENT" and "$1 and ($1)[@2] or nil"
    or "($1)[@2]"
  return out:declare(template, unchecked(out, node[1]), out.evaluator.constants[node.data])
end

function WRITERS.INDEX(out, node)
  local owner = unchecked(out, node[1])
  out:put('if @1($2) == "string" then @3() end', type, owner, decline)
  return out:declare("($1)[$2]", owner, value(out, node[2]))
end

function WRITERS.NOT(out, node)
  return out:declare("not $1", value(out, node[1]))
end

local function either(test)
  return function(out, node)
    local name = out:declare("$1", value(out, node[1]))
    local depth = out:open(test, name)
    out:put("$1 = $2", name, value(out, node[2]))
    out:close(depth)
    return name
  end
end

WRITERS.AND, WRITERS.OR = either "if $1 then", either "if not $1 then"

local function is_plain(node)
  return LITERALS[node.op] or node.op == "CONSTANT" or nodes.gives_number(node)
end

function WRITERS.EQUAL(out, node)
  local left, right = out.nodes[node[1]], out.nodes[node[2]]
  local other = left.id == 0 and right or right.id == 0 and left
  if other and is_field(out, other) then -- which may be a function
    check_owner(out, other, unchecked(out, other.id))
    return out:declare("not $1 and $1 ~= false", unchecked(out, other.id))
  end
  local a, b = value(out, left.id), value(out, right.id)
  -- Only two objects can have an `__eq`, but to LuaJIT's FFI one is enough.
  if is_plain(left) or is_plain(right) then
    return out:declare(out.inlines_builtins and "@3($1, $2)" or "$1 == $2", a, b, rawequal)
  end
  return out:declare("@3(@4(@5, 0, $1, $2))", a, b, sound, host.equal, out.evaluator)
end

function WRITERS.GAP(out, node)
  local name, a = out:declare "0.0", unchecked(out, node[1])
  local depth = out:open('if $1 and @2($1) == "number" then', a, type)
  out:put('if @4($3) == "number" then $1 = $2 * 1.0 - $3 end', name, a, unchecked(out, node[2]), type)
  out:close(depth)
  return name
end

function WRITERS.CLAIMED(out, node)
  local object, name, evaluator = value(out, node[1]), value(out, node[2]), out.evaluator
  local template = "$1 and @3(think.thinker, $1, $2) * 1.0 or 0.0"
  return out:declare(template, object, name, evaluator.constants[CLAIMED])
end

-- Writes out a formula, and those that only it uses. The second step of telling numbers is left to the caller.
local function inline(out, node)
  local formula, operands = formulas[node.op], {}
  for i = 1, formula[1] do
    local operand = out.nodes[node[i]]
    local gives_number, is_private =
      nodes.gives_number(operand), operand.uses == 1 and not out.known[operand.id]
    if asks_type(out) or formula.gives_boolean or out.known["number " .. operand.id] or out:is_full() then
      operands[i] = number(out, operand.id)
    elseif is_private and operand.arithmetic and gives_number and formulas[operand.op].source then
      operands[i] = inline(out, operand)
    elseif gives_number or i == 2 and formula[1] == 2 then -- one float among two is enough
      operands[i] = numeric(out, operand.id)
    else
      operands[i] = out:declare("$1 * 1.0", numeric(out, operand.id))
    end
  end
  return out:declare(formula.source, operands[1], operands[2], operands[3], math.sqrt)
end

for name, formula in pairs(formulas) do
  local is_sound = formula.gives_boolean or name == "DISTANCE" -- as `sqrt` takes no object
  WRITERS[name] = function(out, node)
    if formula.source then
      return (is_sound or asks_type(out)) and inline(out, node) or refuse_object(out, inline(out, node))
    end
    local operands = {}
    for i = 1, formula[1] do
      operands[i] = number(out, node[i])
    end
    return out:declare("@1($2)", formula[2], table.concat(operands, ", "))
  end
end

local write_length = WRITERS.DISTANCE

function WRITERS.DISTANCE(out, node)
  local across = out.nodes[node[1]] -- between two things, the one's x less the other's
  local may_raise = not (out.is_careful or out.is_lenient or out.evaluator.plan.view)
  if not (across.op == "SUBTRACT" and out.inlines_builtins and may_raise) then
    return write_length(out, node)
  end
  local a, b = out.nodes[across[1]][1], out.nodes[across[2]][1]
  return out:declare("@1($2, $3)", distance, unchecked(out, a), unchecked(out, b))
end

-- Holds a local to [0, 1], as curve.clamp does.
local function clamp(out, name)
  if out.inlines_builtins then
    out:put("$1 = @2($1)", name, clamped)
  else
    out:put("if not ($1 > 0.0) then $1 = 0.0 elseif $1 > 1.0 then $1 = 1.0 end", name)
  end
end

--- Whether a response may raise unless its input is a number. A boolean is seldom given a wide range.
---@param out whim.portable.Writer
---@param node table
---@return boolean
function nodes.expects_number(out, node)
  local input, _, span = out.nodes[node[1]], responses.fixed_range(out.evaluator, node)
  return nodes.gives_number(input) or math.abs(span) > 2 and not (out.is_careful or out.is_lenient)
end

-- A response's input, as a number other than NaN.
local function input_of(out, node)
  local x = unchecked(out, node[1])
  if nodes.gives_number(out.nodes[node[1]]) then
    out:put("if $1 ~= $1 then @2() end", x, decline)
    return x
  elseif out.inlines_builtins then
    return out:declare('@2($1) == "number" and $1 == $1 and $1 or @3($1)', x, type, as_input)
  elseif nodes.expects_number(out, node) then
    out:put("if $1 * 0.0 ~= 0 then @2($1) end", numeric(out, node[1]), as_input)
    return x
  end
  return out:declare("$1 ~= true and $1 and $1 * 1.0 == $1 and $1 * 0.0 == 0 and $1 or @2($1)", x, as_input)
end

function WRITERS.RESPONSE(out, node)
  local code = out.evaluator.plan.numbers
  local shape, takes_any, template, is_inside = curve.unclamped(code, node.data)
  local from, span = responses.fixed_range(out.evaluator, node)
  local is_clamped = node[2] ~= 0 or not takes_any
  local is_called = from and is_clamped and out.inlines_builtins
  local x = is_called and unchecked(out, node[1]) or input_of(out, node)
  if is_called then
    x = out:declare("@1($2, @3, @4)", scaled, x, from, span)
  elseif from then
    x = out:declare(from == 0 and "$1 / @3" or "($1 - @2) / @3", x, from, span)
  else
    local start = number(out, node[2])
    local width = out:declare("$1 - $2", number(out, node[3]), start)
    out:put("if $1 == 0 or $1 * 0.0 ~= 0 then @2() end", width, decline)
    x = out:declare("($1 - $2) / $3", x, start, width)
  end
  if is_clamped and not is_called then clamp(out, x) end
  local first, second = code[node.data + 5], code[node.data + 6]
  out:put("$1 = " .. (template or "@6($1)"), x, first, second, elementary.exp, elementary.log, shape)
  if not is_inside then clamp(out, x) end
  return x
end

--- Writes a function that stands for a node's closure.
---@param out whim.portable.Writer
---@param id integer
---@return string? parameters nil if the closure does as well
function nodes.write(out, id)
  local node = out.nodes[id]
  if not nodes.is_written(out, node) then return nil end
  out:put("local think = @1.think", out.evaluator)
  if node.is_list and node.uses == 1 and is_field(out, node) then -- which is checked as it is read
    check_owner(out, node, unchecked(out, id))
    out:put("return $1", unchecked(out, id))
  else
    out:put("return $1", value(out, id))
  end
  return "target"
end

local COMPENSATED = Writer.template(compensate, "$1", "@2")

--- Multiplies `score` by a decision's i-th factor.
---@param out whim.portable.Writer
---@param decision table
---@param i integer
function nodes.write_factor(out, decision, i)
  local template = out.inlines_builtins and "score = score * @3($1, @2)" or "score = score * " .. COMPENSATED
  out:put(template, value(out, decision.factors[i]), decision.makeup, compensate)
end

--- Writes what stands for `multiply` in score.lua.
---@param out whim.portable.Writer
---@param decision table
---@return string parameters
function nodes.write_product(out, decision)
  for i = 1, #decision.factors do
    -- An option that gets here seldom falls short, so only what may call the game is worth a test.
    if i > #decision.shared + #decision.varying then out:put "if score < floor then return 0.0 end" end
    nodes.write_factor(out, decision, i)
  end
  out:put "return score >= floor and score or 0.0"
  return "target, score, floor, think"
end

return nodes
