-- The functions and operators of expressions. Most are a formula over the operations of
-- csrc/core/score/operations.h, from which plans, recipes and the bounds of `whim.check` are all made.

--- Applies the operation of that name. `op("NUMBER", 0.5)` is a constant.
---@alias whim.Operate fun(name: string, a: any, b?: any, c?: any): any

---@class whim.Function
---@field usage string
---@field min integer how many arguments it takes
---@field max number with no limit, the formula is of two, and is applied from the left
---@field formula? string|fun(op: whim.Operate, ...): any an operation, or a chain of up to 3 more than its arguments
---@field gives? number[] the least and greatest result of one that has no formula, and that compile.lua builds

local functions = {}

local huge = math.huge

-- stylua: ignore
---@type table<string, whim.Function>
functions.BY_NAME = {
  min = { usage = "min(a, b, ...)", min = 1, max = huge, formula = "MIN" },
  max = { usage = "max(a, b, ...)", min = 1, max = huge, formula = "MAX" },
  abs = { usage = "abs(x)", min = 1, max = 1, formula = "ABS" },
  sqrt = { usage = "sqrt(x)", min = 1, max = 1, formula = "SQRT" },
  floor = { usage = "floor(x)", min = 1, max = 1, formula = "FLOOR" },
  ceil = {
    usage = "ceil(x)", min = 1, max = 1,
    formula = function(op, x) return op("NEGATE", op("FLOOR", op("NEGATE", x))) end,
  },
  share = { usage = "share(a, b)", min = 2, max = 2, formula = "SHARE" },
  clamp = {
    usage = "clamp(x, lo, hi)", min = 3, max = 3,
    formula = function(op, x, lo, hi) return op("MIN", op("MAX", x, lo), hi) end,
  },
  distance = { usage = "distance(a, b)", min = 2, max = 2, gives = { 0.0, huge } },
  sample = { usage = "sample(map, x, y) or sample(map, position)", min = 2, max = 3 },
  values = { usage = "values(t)", min = 1, max = 1 },
  random = { usage = "random()", min = 0, max = 0, gives = { 0.0, 1.0 } },
}

-- stylua: ignore
local OPERATORS = {
  unary = { ["-"] = "NEGATE", ["not"] = "NOT", ["#"] = "LENGTH" },
  binary = {
    ["+"] = "ADD", ["-"] = "SUBTRACT", ["*"] = "MULTIPLY", ["/"] = "DIVIDE", ["%"] = "MODULO", ["^"] = "POWER",
    ["<"] = "LESS", ["<="] = "AT_MOST", ["=="] = "EQUAL", ["and"] = "AND", ["or"] = "OR",
    [">"] = function(op, a, b) return op("LESS", b, a) end,
    [">="] = function(op, a, b) return op("AT_MOST", b, a) end,
    ["~="] = function(op, a, b) return op("NOT", op("EQUAL", a, b)) end,
  },
}

local function run(formula, op, ...)
  if type(formula) == "string" then return op(formula, ...) end
  return formula(op, ...)
end

--- What `op` makes of an operator or a call; nil if the node has no formula.
---@param tree whim.Syntax
---@param op whim.Operate
---@param operands any[] what it has made of the node's operands
---@return any
function functions.apply(tree, op, operands)
  local callee = tree.callee
  local formula = callee and callee.formula or tree.operator and OPERATORS[tree.kind][tree.operator]
  if not formula then return nil end
  if not callee or callee.max < huge then return run(formula, op, operands[1], operands[2], operands[3]) end
  -- A lone argument meets itself, and so has its type checked.
  local result = operands[1]
  for i = math.min(2, #operands), #operands do
    result = run(formula, op, result, operands[i])
  end
  return result
end

return functions
