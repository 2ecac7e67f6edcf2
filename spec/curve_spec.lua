local expect = require "spec.support.expect"
local whim = require "whim"

local exp, log, sin, pi = math.exp, math.log, math.sin, math.pi

local function clamp(y)
  return y ~= y and 0 or math.max(0, math.min(1, y))
end

local function follows(spec, formula)
  local curve = whim.curve(spec)
  for i = -8, 136 do
    expect.near(clamp(formula(clamp(i / 128))), curve(i / 128), 1e-10, "at " .. i / 128)
  end
end

local function iaus(name)
  return { "iaus", type = name, slope = 0.9, exponent = 1.5, x_shift = 0.1, y_shift = 0.05 }
end

local function refuses(spec, ...)
  expect.error(function()
    whim.curve(spec)
  end, ...)
end

local HUNGER = { { 0, 1 }, { 15, 1 }, { 25, 0.75 }, { 40, 0.3 }, { 60, 0.05 }, { 80, 0 }, { 100, 0 } }

describe("a curve", function()
  local m, k, c, b = 0.9, 1.5, 0.1, 0.05
  -- stylua: ignore
  local formulas = {
    { "linear", function(x) return x end },
    { { "linear", slope = -2, offset = 1.5 }, function(x) return 1.5 - 2 * x end },
    { "inverse", function(x) return 1 - x end },
    { "power", function(x) return x * x end },
    { "quadratic", function(x) return x * x end },
    { { kind = "power", exponent = 0.7 }, function(x) return x ^ 0.7 end },
    { { "power", exponent = 5 }, function(x) return x ^ 5 end },
    { "logistic", function(x) return 1 / (1 + exp(-10 * (x - 0.5))) end },
    { { "logistic", midpoint = 0.3, steepness = -12 }, function(x) return 1 / (1 + exp(12 * (x - 0.3))) end },
    { { "logistic", steepness = -12 * log(2 * exp(1)) }, function(x) return 1 - 1 / (1 + (2 * exp(1)) ^ (6 - 12 * x)) end },
    { { "logistic", steepness = 1e9 }, function(x) return 1 / (1 + exp(-1e9 * (x - 0.5))) end },
    { "logit", function(x) return (log(x / (1 - x)) + 5) / 10 end },
    { "bell", function(x) return exp(-(x - 0.5) ^ 2 / (2 * 0.15 ^ 2)) end },
    { { "bell", center = 0.2, width = 0.4 }, function(x) return exp(-(x - 0.2) ^ 2 / (2 * 0.4 ^ 2)) end },
    { "sine", function(x) return 0.5 + 0.5 * sin(2 * pi * x) end },
    { { "sine", periods = 2.5, phase = -0.3 }, function(x) return 0.5 + 0.5 * sin(2 * pi * (2.5 * x - 0.3)) end },
    { "smoothstep", function(x) return 3 * x ^ 2 - 2 * x ^ 3 end },
    { "step", function(x) return x >= 0.5 and 1 or 0 end },
    { "decay", function(x) return 2 ^ (-4 * x) end },
    { { "decay", half_life = 1e-300 }, function(x) return x == 0 and 1 or 0 end },
    { { "power", invert = true, low = 0.2, high = 0.7 }, function(x) return 0.2 + 0.5 * (1 - x * x) end },
    { iaus "linear", function(x) return m * (x - c) + b end },
    { iaus "polynomial", function(x) return m * (x - c) ^ k + b end },
    { iaus "logistic", function(x) return m / (1 + exp(-10 * k * (x - 0.5 - c))) + b end },
    { iaus "logit", function(x) return m * log((x - c) / (1 - (x - c))) / 5 + 0.5 + b end },
    { iaus "normal", function(x) return m * exp(-30 * k * (x - c - 0.5) ^ 2) + b end },
    { iaus "sine", function(x) return 0.5 * m * sin(2 * pi * (x - c)) + 0.5 + b end },
  }
  for i, case in ipairs(formulas) do
    local spec = case[1]
    it(
      ("follows formula %d, %s"):format(i, type(spec) == "table" and (spec[1] or spec.kind) or spec),
      function()
        follows(spec, case[2])
      end
    )
  end

  it("has a formula for the inspector that gives the same y", function()
    local names = "local exp, log, sin, pi = math.exp, math.log, math.sin, math.pi "
      .. "local function pow(a, b) return a ^ b end local function at_least(a, b) return a >= b and 1 or 0 end "
    for name, kind in pairs(require "whim.curve.kinds") do
      for word, form in pairs((kind.same_as or name == "piecewise") and {} or kind.types or { kind }) do
        local spec, source = { name }, names
        for i, key in ipairs(kind.keys) do
          spec[key[1]] = key.words and word or key.default + i / 16
          source = source .. (key.words and "" or ("local %s = %.17g "):format(key[1], spec[key[1]]))
        end
        follows(spec, assert((loadstring or load)(source .. "local x = ... return " .. form.formula)))
      end
    end
  end)

  it("that is a rising logit ends at 0 and 1", function()
    for _, spec in ipairs { "logit", { "iaus", type = "logit" } } do
      assert.same({ 0, 1 }, { whim.curve(spec)(0), whim.curve(spec)(1) })
    end
  end)

  it("stays in [0, 1] for an infinite x", function()
    for _, case in ipairs(formulas) do
      local curve = whim.curve(case[1])
      assert.same({ curve(0), curve(1) }, { curve(-math.huge), curve(math.huge) })
    end
  end)

  it("may be a function, clamped like any other", function()
    local function steep(x)
      return 3 * x - 1
    end
    follows(steep, steep)
    expect.error(function()
      whim.curve(function() end)(1)
    end, "what a curve function returns")
  end)

  it("may be a curve object", function()
    local curve = whim.curve "bell"
    assert.equal(curve, whim.curve(curve))
  end)

  it("maps an array to the same bits, in place or not", function()
    local xs = {}
    for i = 1, 150 do
      xs[i] = i / 140
    end
    for _, spec in ipairs { "linear", "logistic", { "bell", invert = true }, math.sqrt } do
      local curve = whim.curve(spec)
      local ys = curve:map(xs)
      for i, x in ipairs(xs) do
        assert.equal(curve(x), ys[i])
      end
      local out = { 0.25, 9, 9 }
      assert.equal(out, curve:map({ 0.25 }, out))
      assert.same({ curve(curve(0.25)) }, curve:map(out, out))
    end
  end)

  it("leaves the output alone when an entry is no number", function()
    for _, spec in ipairs { "linear", math.sqrt } do
      local out = { 7 }
      expect.error(function()
        whim.curve(spec):map({ 0.5, "x" }, out)
      end, "entry 2 must be a number")
      assert.same({ 7 }, out)
    end
  end)

  it("names a mistake and its fix", function()
    refuses(
      { "logistic", steepnes = 3 },
      'unknown key "steepnes" for a logistic curve (did you mean "steepness"?)'
    )
    refuses("logistc", 'unknown curve "logistc" (did you mean "logistic"?)')
    refuses({ exponent = 2 }, "starts with its name")
    refuses({ "power", 3 }, "3 has no key", "exponent")
    refuses({ "power", exponent = "3" }, "remove the quotes")
    refuses({ "bell", width = 0 }, "width must be a number above 0")
    refuses({ "linear", high = 2 }, "high must be a number from 0 to 1")
    refuses({ "iaus", type = "cubic" }, 'unknown type "cubic"', '"polynomial"')
    refuses({ "piecewise", points = { { 0, 1 } } }, "two or more points")
    refuses({ "piecewise", points = { { 5, 1 }, { 2, 0 } } }, "point 2", "rising order")
  end)

  it("points at the line of the user's call", function()
    refuses("nope", "curve_spec.lua:")
  end)
end)

describe("a piecewise curve", function()
  it("works in its input's own units", function()
    local hunger = whim.curve { "piecewise", points = HUNGER }
    expect.near(0.875, hunger(20))
    expect.near(0.175, hunger(50))
    assert.same({ 0, 1 }, { hunger(120), hunger(-5) })
  end)

  it("jumps where two points share an x", function()
    local jump = whim.curve { "piecewise", points = { { 0, 0 }, { 2, 0.2 }, { 2, 0.8 }, { 4, 1 } } }
    expect.near(0.1, jump(1))
    expect.near(0.8, jump(2))
  end)

  it("eases a segment by a named curve or a function", function()
    local function square(x)
      return x * x
    end
    for _, easing in ipairs { "power", square } do
      local points = { { 0, 0 }, { 10, 0.2, easing }, { 20, 1, "smoothstep" }, { 30, 0 } }
      local curve = whim.curve { "piecewise", points = points, invert = true }
      expect.near(0.9, curve(5))
      expect.near(0.6, curve(15))
      expect.near(3 / 16 - 2 / 64, curve(22.5))
    end
  end)

  it("may not contain itself", function()
    local spec = { "piecewise", points = { { 0, 0 }, { 1, 1 } } }
    spec.points[1][3] = spec
    refuses(spec, "limit of 64")
  end)
end)
