-- The least and greatest that an expression, a curve or a consideration can give. A bound may be
-- looser than the truth, but never tighter: the warnings rest on that.
local functions = require "whim.expression.functions"
local kinds = require "whim.curve.kinds"

local bounds = {}

local huge, max, min = math.huge, math.max, math.min

local function hull(a, b, c, d)
  if a ~= a or b ~= b or c ~= c or d ~= d then return -huge, huge end
  return min(a, b, c, d), max(a, b, c, d)
end

local ANY, NOT_NEGATIVE, UNIT = { -huge, huge }, { 0.0, huge }, { 0.0, 1.0 }

-- Each gives an operation's bounds from those of its operands, a to b and c to d. False and true count as
-- 0 and 1. One that is in neither table may give anything.
-- stylua: ignore
local COMBINE = {
  NEGATE = function(a, b) return -b, -a end,
  FLOOR = function(a, b) return math.floor(a) + 0.0, math.floor(b) + 0.0 end,
  ADD = function(a, b, c, d) return hull(a + c, a + c, b + d, b + d) end,
  SUBTRACT = function(a, b, c, d) return hull(a - d, a - d, b - c, b - c) end,
  MULTIPLY = function(a, b, c, d) return hull(a * c, a * d, b * c, b * d) end,
  DIVIDE = function(a, b, c, d)
    if c <= 0 and d >= 0 then return -huge, huge end
    return hull(a / c, a / d, b / c, b / d)
  end,
  AND = function(_, _, c, d) return hull(0, 0, c, d) end,
  OR = hull,
  MIN = function(a, b, c, d) return min(a, c), min(b, d) end,
  MAX = function(a, b, c, d) return max(a, c), max(b, d) end,
}
-- stylua: ignore
local FIXED = {
  LESS = UNIT, AT_MOST = UNIT, EQUAL = UNIT, NOT = UNIT,
  LENGTH = NOT_NEGATIVE, ABS = NOT_NEGATIVE, SQRT = NOT_NEGATIVE,
}

local function of_constant(value)
  if type(value) == "boolean" then value = value and 1 or 0 end
  return type(value) == "number" and { value + 0.0, value + 0.0 } or ANY
end

local function of_operation(name, left, right)
  if name == "NUMBER" then return of_constant(left) end
  if not COMBINE[name] then return FIXED[name] or ANY end
  right = right or ANY
  return { COMBINE[name](left[1], left[2], right[1], right[2]) }
end

local function of_tree(tree, scope, known)
  if tree.kind == "constant" then return of_constant(tree.value) end
  local named = tree.kind == "name" and scope.named[tree.name]
  if named and named.tree then
    known[named] = known[named] or of_tree(named.tree, scope, known)
    return known[named]
  end
  local operands = {}
  for i, operand in ipairs(tree) do
    operands[i] = of_tree(operand, scope, known)
  end
  return functions.apply(tree, of_operation, operands) or tree.callee and tree.callee.gives or ANY
end

---@param input whim.Source
---@return number low
---@return number high
function bounds.input(input)
  local found = input.tree and of_tree(input.tree, input.scope, {}) or ANY
  return found[1], found[2]
end

--- Of a key that takes a number or an input.
---@param amount number|whim.Source
---@return number low
---@return number high
function bounds.amount(amount)
  if type(amount) == "table" then return bounds.input(amount) end
  return amount + 0.0, amount + 0.0
end

local function clamp(x)
  return max(0, min(x, 1))
end

local function reshaped(spec, y)
  y = spec.invert and 1 - clamp(y) or clamp(y)
  return spec.low * (1 - y) + spec.high * y
end

local function extremes(curve, spec, from, to)
  local values = { curve(from), curve(to) }
  if spec.points then
    for i, point in ipairs(spec.points) do
      local before, after = spec.points[i - 1] or point, spec.points[i + 1] or point
      if before[1] <= to and after[1] >= from then values[#values + 1] = reshaped(spec, point[2]) end
    end
    return values
  end
  local kind = kinds[spec.kind]
  local form = kind.types and kind.types[spec.type] or kind
  local turns = form.turns and form.turns(spec, from, to)
  for _, x in ipairs(turns or {}) do
    if x > from and x < to then values[#values + 1] = curve(x) end
  end
  return turns and values or { spec.low, spec.high }
end

--- The bounds of y while x is between `from` and `to`.
---@param curve whim.Curve
---@param from number
---@param to number
---@return number low
---@return number high
function bounds.curve(curve, from, to)
  local spec = curve._spec
  if not spec then return 0, 1 end
  if from == to then return curve(from), curve(from) end
  local low, high = 1, 0
  for _, y in ipairs(extremes(curve, spec, from, to)) do
    low, high = min(low, y), max(high, y)
  end
  return low, high
end

---@param consideration whim.Consideration
---@return number low of y
---@return number high
function bounds.consideration(consideration)
  local low, high = bounds.input(consideration.input)
  if consideration.from then
    local from, most_from = bounds.input(consideration.from)
    local to, most_to = bounds.input(consideration.to)
    local is_fixed = from == most_from and to == most_to and from ~= to
    local a, b = (low - from) / (to - from), (high - from) / (to - from)
    low, high = hull(a, a, b, b)
    low, high = is_fixed and clamp(low) or 0, is_fixed and clamp(high) or 1
  end
  return bounds.curve(consideration.curve, low, high)
end

return bounds
