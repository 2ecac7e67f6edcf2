-- A function means the same in an input, a crowd, a recipe and whim.check.
local brains = require "spec.support.brains"
local whim = require "whim"

local function scoring(input)
  return { name = "only", considerations = { { input = input, range = { -8, 8 } } } }
end

describe("each function and operator", function()
  local XS = { -2.5, -1, -0.25, 0, 0.25, 1, 2.5 }
  -- stylua: ignore
  local CASES = {
    ["floor(%s)"] = math.floor,
    ["ceil(%s)"] = math.ceil,
    ["abs(%s)"] = math.abs,
    ["min(%s)"] = function(x) return x end,
    ["max(-1, %s, -2)"] = function(x) return math.max(x, -1) end,
    ["clamp(%s, -1, 0.5)"] = function(x) return math.min(math.max(x, -1), 0.5) end,
    ["(%s) ^ 3 / 2"] = function(x) return x * x * x / 2 end,
    ["%s > 0 and 2 or 3"] = function(x) return x > 0 and 2 or 3 end,
    ["%s >= 0 and 2 or 3"] = function(x) return x >= 0 and 2 or 3 end,
    ["%s ~= 1 and 2 or 3"] = function(x) return x ~= 1 and 2 or 3 end,
  }
  for form, reference in pairs(CASES) do
    it(("gives %s in a brain, a crowd and a recipe"):format(form:format "x"), function()
      local package = whim.package { name = "p", decisions = { scoring(form:format "agent.x") } }
      local crowd = whim.crowd { packages = { package }, capacity = #XS }
      local map, agents = whim.map { width = #XS, height = 1 }, {}
      for i, x in ipairs(XS) do
        agents[i] = { x = x }
        map:set(i - 0.5, 0.5, x)
      end
      crowd:gather(agents)
      crowd:think(0)
      local recipe = whim.recipe(form:format "x", { x = map })
      for i, x in ipairs(XS) do
        local score = (reference(x) + 8) / 16
        assert.equal(score, brains.score(whim.brain { agent = agents[i], packages = { package } }))
        assert.equal(score, (select(3, crowd:choice(i))))
        assert.equal(reference(x), recipe:at(i - 0.5, 0.5))
      end
    end)
  end

  it("is bounded by whim.check", function()
    local function is_dead(input)
      local decision = { name = "only", considerations = { { input = input } } }
      return table.concat((whim.check(whim.package { name = "p", decisions = { decision } }))):find "never"
        ~= nil
    end
    assert.is_true(is_dead "floor(clamp(agent.x, 0, 0.9))")
    assert.is_false(is_dead "floor(clamp(agent.x, 0, 1))")
    assert.is_true(is_dead "ceil(clamp(agent.x, -0.9, 0))")
    assert.is_false(is_dead "ceil(clamp(agent.x, -0.9, 0.1))")
  end)
end)

describe("a function's name", function()
  it("may also name an input, so that a new function breaks no package", function()
    local brain = brains.new { inputs = { floor = "2.5" }, decisions = { scoring "floor(floor)" } }
    assert.equal((2 + 8) / 16, brains.score(brain))
  end)

  it("may also name a layer, and a curve of that name takes its place", function()
    local map = whim.map { width = 1, height = 1 }
    map:set(0.5, 0.5, 0.25)
    assert.equal(0, whim.recipe("floor(floor)", { floor = map }):at(0.5, 0.5))
    assert.equal(0.75, whim.recipe("abs(a)", { a = map, abs = "inverse" }):at(0.5, 0.5))
  end)
end)
