local expect = require "spec.support.expect"
local maps = require "spec.support.maps"
local whim = require "whim"

local f, NAN = maps.float, 0 / 0

local function either_nan(a, b)
  return (a ~= a or b ~= b) and NAN
end

local function floor(a)
  return a - a == 0 and a - a % 1 or a
end

-- How each operation is written, and what it gives before rounding. Sums and products come often,
-- since the core fuses them.
local OPERATIONS = {
  {
    "(-%s)",
    function(a)
      return -a
    end,
  },
  { "abs(%s)", math.abs },
  { "sqrt(%s)", math.sqrt },
  { "floor(%s)", floor },
  {
    "(%s ^ 2)",
    function(a)
      return a * a
    end,
  },
  {
    "(%s / (%s + 9))",
    function(a, b)
      return a / f(b + 9)
    end,
  },
  {
    "(%s %% 0.75)",
    function(a)
      return a - f(floor(f(a / 0.75)) * 0.75)
    end,
  },
  {
    "min(%s, %s)",
    function(a, b)
      return either_nan(a, b) or math.min(a, b)
    end,
  },
  {
    "max(%s, %s)",
    function(a, b)
      return either_nan(a, b) or math.max(a, b)
    end,
  },
  {
    "clamp(%s, -0.25, %s)",
    function(a, b)
      return either_nan(a, b) or math.min(math.max(a, -0.25), b)
    end,
  },
  {
    "share(abs(%s), abs(%s))",
    function(a, b)
      return a == 0 and b == 0 and 0 or math.abs(a) / f(math.abs(a) + math.abs(b))
    end,
  },
  {
    "(%s > %s)",
    function(a, b)
      return a > b and 1 or 0
    end,
  },
  {
    "(%s <= %s or not (%s ~= 0))",
    function(a, b, c)
      return (a <= b or c == 0) and 1 or 0
    end,
  },
  {
    "(%s >= 0 and %s + 0 or %s)",
    function(a, b, c)
      return a >= 0 and b or c
    end,
  },
}
for _ = 1, 5 do
  OPERATIONS[#OPERATIONS + 1] = {
    "(%s + %s)",
    function(a, b)
      return a + b
    end,
  }
  OPERATIONS[#OPERATIONS + 1] = {
    "(%s - %s)",
    function(a, b)
      return a - b
    end,
  }
  OPERATIONS[#OPERATIONS + 1] = {
    "(%s * %s)",
    function(a, b)
      return a * b
    end,
  }
  OPERATIONS[#OPERATIONS + 1] = OPERATIONS[#OPERATIONS]
end

-- A random expression, and its value in each cell.
local function invent(rng, depth, leaves)
  if depth == 0 or rng:chance(0.15) then
    local leaf = leaves[rng:random(#leaves)]
    return leaf[1], leaf[2]
  end
  local operation, written, operands, values = OPERATIONS[rng:random(#OPERATIONS)], {}, {}, {}
  for i = 1, select(2, operation[1]:gsub("%%s", "")) do
    written[i], operands[i] = invent(rng, depth - 1, leaves)
  end
  local b, c = operands[2] or operands[1], operands[3] or operands[1]
  for i, a in ipairs(operands[1]) do
    values[i] = f(operation[2](a, b[i], c[i]) + 0.0)
  end
  return operation[1]:format(written[1], written[2], written[3]), values
end

local function row(source, layers)
  layers = layers or {}
  layers.a = whim.map { text = "01234" }
  return whim.recipe(source, layers):into(whim.map { like = layers.a })
end

describe("a recipe's value", function()
  it("is that of plain 32-bit arithmetic, to the bit, at every vector width", function()
    local rng, grid = whim.rng "recipes", { width = 11, height = 2 }
    local layers, leaves, out = {}, {}, whim.map(grid)
    for i, name in ipairs { "a", "b", "c" } do
      leaves[i] = { name, maps.values(rng, 22, name == "c" and 4 or nil) }
      layers[name] = maps.make(grid, leaves[i][2])
    end
    for _, number in ipairs { "1", "0.3" } do
      leaves[#leaves + 1] = { number, {} }
      for i = 1, 22 do
        leaves[#leaves][2][i] = f(tonumber(number))
      end
    end
    for _ = 1, 400 do
      local source, values = invent(rng, rng:random(4), leaves)
      if source:find "%f[%a][abc]%f[%A]" then
        local recipe, greatest = whim.recipe(source, layers), nil
        for _, value in ipairs(values) do
          greatest = value == value and math.max(greatest or value, value) or greatest
        end
        maps.each_width(function()
          maps.same(values, recipe:into(out), source)
          assert(select(3, recipe:best()) == greatest, source)
        end)
      end
    end
  end)

  it("keeps the sign of zero through floor and %, on both back ends", function()
    local layers = { a = whim.map { text = "0" } }
    maps.each_width(function()
      assert.equal(-math.huge, whim.recipe("1 / floor(-a)", layers):at(0, 0))
      assert.equal(math.huge, whim.recipe("1 / (-a % 2)", layers):at(0, 0))
    end)
  end)

  it("takes numbers and curves by name", function()
    maps.same({ 0, 3, 6, 9, 12 }, row("a * k", { k = 3, unused = whim.template { radius = 1 } }), "number")
    local squares = { 0, 1 / 16, 4 / 16, 9 / 16, 1 }
    maps.same(squares, row("c(a / 4)", { c = whim.curve "quadratic" }), "object")
    maps.same(squares, row("c(a / 4)", { c = { "power", exponent = 2 } }), "table")
    maps.same(
      squares,
      row("c(a / 4)", {
        c = function(x)
          return x * x
        end,
      }),
      "function"
    )
    local eased = {
      "piecewise",
      points = {
        {
          0,
          0,
          function(x)
            return x * x
          end,
        },
        {
          4,
          1,
        },
      },
    }
    maps.same(squares, row("c(a)", { c = eased }), "own units")
    maps.same({ NAN, 1, 1, 1, 1 }, row("c(a / a)", { c = "linear" }), "NaN")
  end)

  it("takes any power", function()
    maps.same({ 0, 1, 2 ^ 0.5, 3 ^ 0.5, 2 }, row "a ^ 0.5", "root", 2e-7)
    maps.same({ 1, 2, 4, 8, 16 }, row "2 ^ a", "exponent")
    maps.same({ math.huge, 1, 1 / 8, 1 / 27, 1 / 64 }, row "a ^ -3", "negative", 1e-8)
  end)

  it("follows Lua's and, or and not, with no value where a number's condition fails", function()
    maps.same({ NAN, NAN, 2, 3, NAN }, row "a > 1 and a < 4 and a", "filter")
    maps.same({ 7, 0, 0, 8, 8 }, row "a == 0 and 7 or a > 2 and 8 or 0", "chain")
    maps.same({ 1, 5, 5, 5, 5 }, row "a == 0 or 5", "or")
    maps.same({ 1, 1, 1, 0, 0 }, row "not (a > 2 and a) and true", "not")
    maps.same({ 9, 9, 9, 3, 4 }, row "a > 1 and (a > 2 and a) or 9", "nested")
  end)

  it("at a point centres templates there, and off the grid reads each map's outside", function()
    local a = whim.map { text = "13579", outside = 10 }
    local near = whim.template { radius = 2 }
    assert.equal(6, whim.recipe("2 * a * near", { a = a, near = near }):at(1, 0))
    assert.equal(21, whim.recipe("2 * a + near", { a = a, near = near }):at(-50, 0))
    assert.equal(0.25, whim.recipe("normalize(a)", { a = a }):at { x = 1, y = 0 })
    assert.equal(0.5, whim.recipe("normalize(a)", { a = a }):at(1.5, 0.5, 1))
    assert.equal(0.5, whim.recipe("normalize(a) * near", { a = a, near = near }):at(1, 0))
  end)

  it("comes from the maps as they are now, which the recipe keeps alive", function()
    local a = whim.map { text = "1" }
    local recipe = whim.recipe("a + c(b)", { a = a, b = whim.map { text = "1" }, c = math.sqrt })
    collectgarbage()
    a:set(0, 0, 5)
    assert.equal(6, recipe:at(0, 0))
  end)

  it("can be as long and as deep as an expression", function()
    maps.same({ 0, 2000, 4000, 6000, 8000 }, row("a" .. ("+a"):rep(1999)), "long")
    maps.same({ 0, 31, 62, 93, 124 }, row(("abs(a) + ("):rep(30) .. "a" .. (")"):rep(30)), "deep")
  end)
end)

describe("a wrong recipe", function()
  local a, near = whim.map { text = "12" }, whim.template { radius = 1 }

  it("is refused with the place and the fix", function()
    local doubling = ("("):rep(20) .. "a > 0" .. (" and a or a > 1 or 2) > 0"):rep(20)
    for _, case in ipairs {
      { "thraet", { threat = a }, 'did you mean "threat"?' },
      {
        "a + b",
        { a = a, b = whim.map { like = a, cell = 2 } },
        '"a" and "b" are on different grids',
        "cell (1 against 2)",
      },
      { "near * 2", { a = a, near = near }, "uses no map" },
      { "a and 1", { a = a }, "compare it, as in a > 0" },
      { "a.width", { a = a }, "no fields" },
      { "#a", { a = a }, "no lists" },
      { "a + 'b'", { a = a }, "without quotes" },
      { "a + c", { a = a, c = "linear" }, "write c(x)" },
      { "a", { a = a, c = "liner" }, 'layer "c"', 'did you mean "linear"?' },
      { "a", { a = a, c = true }, "a map, a template, a number or a curve" },
      { "a", { a }, "needs a name" },
      { "a", a, "a table of layers" },
      { a, {}, "an expression in a string" },
      { "a" .. (" + normalize(a)"):rep(65), { a = a }, "limit of 64" },
      { doubling, { a = a }, "limit of 16384" },
    } do
      expect.error(function()
        whim.recipe(case[1], case[2])
      end, "whim.recipe", case[3], case[4])
    end
  end)

  it("question is refused too", function()
    local recipe = whim.recipe("a * near", { a = a, near = near })
    expect.error(function()
      recipe:best()
    end, 'the template "near" is centred on the asker')
    expect.error(function()
      recipe:into(a)
    end, "pass x, y")
    expect.error(function()
      recipe:into(whim.map { text = "1" }, 0, 0)
    end, "size (2 by 1 against 1 by 1)")
    expect.error(function()
      recipe:top(1, 0, 0, { spaceing = 1 })
    end, 'did you mean "spacing"?')
    expect.error(function()
      recipe:at(0 / 0, 0)
    end, "not NaN")
    expect.error(function()
      recipe.best(0, 0)
    end, "colon")
  end)
end)
