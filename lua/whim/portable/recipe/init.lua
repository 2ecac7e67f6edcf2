-- Recipes (csrc/core/map/recipe_ops.h). The postfix code runs on a stack of arrays, each of which has a
-- value for every cell of the window, and then one for the asker's cell.
local floats = require "whim.portable.base.floats"
local formulas = require "whim.portable.score.operations"
local grid = require "whim.portable.map.grid"
local maps = require "whim.portable.map"

local recipes = {}

local abs, floor, single = math.abs, floats.floor, floats.single
local SINGLE_MIN, SINGLE_MAX, SPLITTER = floats.SINGLE_MIN, floats.SINGLE_MAX, floats.SPLITTER

local OPERANDS = { NORMALIZE = 1, EQUAL = 2, NOT_EQUAL = 2, CURVE = 2, SELECT = 3 }
local MAX_DEPTH, MAX_WHOLE_POWER = 512, 64

-- The operations of a cell that differ from those of a plan, before rounding.
-- stylua: ignore
local OF_A_CELL = {
  MODULO = function(a, b) return a - single(floor(single(a / b)) * b) end,
  SHARE = function(a, b) return a == 0 and b == 0 and 0.0 or a / single(a + b) end,
  LESS = function(a, b) return a < b and 1.0 or 0.0 end,
  AT_MOST = function(a, b) return a <= b and 1.0 or 0.0 end,
  EQUAL = function(a, b) return a == b and 1.0 or 0.0 end,
  NOT_EQUAL = function(a, b) return a ~= b and 1.0 or 0.0 end,
}
for op in ("NEGATE ABS SQRT FLOOR DIVIDE POWER MIN MAX"):gmatch "%S+" do
  OF_A_CELL[op] = formulas[op][2]
end

-- A step is a function of (scan, count, a, b, c), and leaves its result in `a`.
local STEPS = {}

local function each_cell(operate)
  return function(_, count, a, b)
    for i = 1, count do
      a[i] = single(operate(a[i], b[i]))
    end
  end
end

for op, operate in pairs(OF_A_CELL) do
  STEPS[op] = each_cell(operate)
end

local function sum(sign)
  return function(_, count, a, b)
    for i = 1, count do
      local value = a[i] + sign * b[i]
      local c = value * SPLITTER
      a[i] = value <= SINGLE_MAX and value >= -SINGLE_MAX and c - (c - value) or single(value)
    end
  end
end
STEPS.ADD, STEPS.SUBTRACT = sum(1.0), sum(-1.0)

STEPS.MULTIPLY = function(_, count, a, b)
  for i = 1, count do
    local value = a[i] * b[i]
    local c, size = value * SPLITTER, value < 0.0 and -value or value
    a[i] = size <= SINGLE_MAX and (size >= SINGLE_MIN or size == 0.0) and c - (c - value) or single(value)
  end
end

STEPS.NORMALIZE = function(scan, count, a)
  maps.normalize(a, scan.count, count)
end

STEPS.SELECT = function(_, count, a, b, c)
  for i = 1, count do
    a[i] = c[i] > 0.0 and a[i] or b[i]
  end
end

STEPS.CURVE = false -- `through` makes each curve's

--- Here an operation's code is its name.
recipes.recipe_operations = {}
for op in pairs(STEPS) do
  recipes.recipe_operations[op] = op
end

local function whole_power(base, exponent)
  local power, left = 1.0, abs(exponent)
  while left > 0 do
    if left % 2 == 1 then power = single(power * base) end
    base, left = single(base * base), floor(left / 2)
  end
  return exponent < 0 and 1 / power or power
end

local function through(curve)
  return each_cell(function(a)
    return a ~= a and a or curve(a)
  end)
end

local function load_number(number)
  return function(_, count, out)
    for i = 1, count do
      out[i] = number
    end
  end
end

local function load_map(map)
  return function(scan, count, out)
    local cells, indexes = map.cells, scan.indexes
    for i = 1, count - 1 do
      out[i] = cells[indexes[i]]
    end
    local is_on = grid.holds(map, scan.column, scan.row)
    out[count] = is_on and cells[scan.row * map.width + scan.column + 1] or map.outside
  end
end

local function load_shape(shape)
  return function(scan, count, out)
    local indexes, width, row_end, values, shift = scan.indexes, scan.grid.width, 0, shape.rows[1], 0
    for i = 1, count - 1 do
      if indexes[i] > row_end then
        local row = math.floor((indexes[i] - 1) / width)
        values, shift = shape.rows[abs(row - scan.row) + 1], shape.reach - scan.column - row * width
        row_end = (row + 1) * width
      end
      out[i] = values[indexes[i] + shift]
    end
    out[count] = shape.rows[1][shape.reach + 1]
  end
end

local function add_step(recipe, step, register)
  recipe.steps[#recipe.steps + 1], recipe.registers[#recipe.registers + 1] = step, register
end

-- The stack says what is known of each value: a number, a curve, or true for anything else.
local function push(recipe, stack, source)
  local kind = type(source)
  stack[#stack + 1] = kind == "number" and single(source * 1.0) or kind == "function" and source or true
  if kind == "number" then add_step(recipe, load_number(stack[#stack]), #stack) end
  if kind == "table" then add_step(recipe, (source.cells and load_map or load_shape)(source), #stack) end
end

local function operate(recipe, stack, op)
  local first = #stack - (OPERANDS[op] or formulas[op][1]) + 1
  local a, b = stack[first], stack[first + 1]
  stack[first + 1], stack[first + 2] = nil, nil
  local is_whole = op == "POWER" and type(b) == "number" and abs(b) <= MAX_WHOLE_POWER and b == floor(b)
  add_step(recipe, op == "CURVE" and through(b) or is_whole and each_cell(whole_power) or STEPS[op], first)
  if op == "NORMALIZE" then recipe.ranges = recipe.ranges + 1 end
  local is_constant = type(a) == "number" and (op == "NEGATE" or op == "MULTIPLY" and type(b) == "number")
  stack[first] = not is_constant or op == "NEGATE" and -a or single(a * b)
end

function recipes.recipe(code, sources)
  local recipe, stack = { steps = {}, registers = {}, maps = {}, shapes = {}, ranges = 0 }, {}
  for _, source in ipairs(sources) do
    if type(source) == "table" then table.insert(source.cells and recipe.maps or recipe.shapes, source) end
  end
  for _, word in ipairs(code) do
    if type(word) == "number" then
      push(recipe, stack, sources[-word])
    else
      operate(recipe, stack, word)
    end
    if #stack > MAX_DEPTH then return nil end
  end
  return recipe
end

--- The recipe's values in a scan's window, and after them its value in the asker's cell.
---@return number[]
function recipes.run(recipe, scan)
  local stack = scan.stack
  for i, step in ipairs(recipe.steps) do
    local at = recipe.registers[i]
    for needed = #stack + 1, at + 2 do
      stack[needed] = {}
    end
    step(scan, scan.count + 1, stack[at], stack[at + 1], stack[at + 2])
  end
  return stack[1]
end

return recipes
