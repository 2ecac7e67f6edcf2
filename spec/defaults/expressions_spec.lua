local expect = require "spec.support.expect"
local shell = require "spec.support.shell"
local whim = require "whim"

describe("a named function", function()
  local calls

  local function package(targets)
    calls = {}
    local function decision(name, params)
      return { name = name, params = params, targets = targets, considerations = { { input = "f" } } }
    end
    return whim.package {
      name = "p",
      params = { k = 0.1 },
      inputs = {
        f = function(_, target, _, params)
          local key = (target and target.name or "") .. params.k
          calls[key] = (calls[key] or 0) + 1
          return params.k
        end,
      },
      decisions = {
        decision "plain",
        decision("high", { k = 0.9 }),
        decision "also_plain",
        decision("low", { k = 0.5 }),
      },
    }
  end

  local function scores(explanation)
    local found = {}
    for _, option in ipairs(explanation.options) do
      found[option.decision] = option.score
    end
    return found
  end

  for _, case in ipairs {
    { "no targets", nil, { ["0.1"] = 1, ["0.5"] = 1, ["0.9"] = 1 } },
    {
      "targets",
      "world.foes",
      { ["a0.1"] = 1, ["a0.5"] = 1, ["a0.9"] = 1, ["b0.1"] = 1, ["b0.5"] = 1, ["b0.9"] = 1 },
    },
  } do
    local world = { foes = { { name = "a" }, { name = "b" } } }

    it("sees its decision's params in a brain, once for each, with " .. case[1], function()
      local brain = whim.brain { world = world, packages = { package(case[2]) } }
      local name, _, score = brain:think(0)
      assert.same({ "high", 0.9, case[3] }, { name, score, calls })
      brain:finish(0)
      assert.same({ plain = 0.1, high = 0.9, also_plain = 0.1, low = 0.5 }, scores(brain:explain(1)))
    end)

    it("sees its decision's params in a crowd, once for each, with " .. case[1], function()
      local crowd = whim.crowd { world = world, packages = { package(case[2]) }, capacity = 1 }
      crowd:gather { {} }
      crowd:think(0)
      local name, _, score = crowd:choice(1)
      assert.same({ "high", 0.9, case[3] }, { name, score, calls })
    end)
  end

  it("sees a grant's params on top", function()
    local brain = whim.brain {}
    brain:add_package(package(), { params = { k = 0.25 } })
    assert.same({ plain = 0.25, high = 0.25, also_plain = 0.25, low = 0.25 }, scores(brain:explain(0)))
  end)
end)

describe("a function in a when", function()
  it("guards the targets, where Lua does not tell what it takes", function()
    local script = [[
      debug = nil
      local whim = require "whim"
      local function armed(agent) return agent.weapon ~= nil end
      for _, when in ipairs { armed, "armed", "armed and true", function(_, target) return target.near end } do
        local hit = { name = "hit", when = when, targets = "agent.weapon.foes" }
        local package = whim.package { name = "p", inputs = { armed = armed }, decisions = { hit } }
        for _, agent in ipairs { {}, { weapon = { foes = { { near = true } } } } } do
          local ok, name = pcall(function() return whim.brain({ agent = agent, packages = { package } }):think(0) end)
          local crowd = whim.crowd { packages = { package }, capacity = 1 }
          crowd:gather { agent }
          assert(pcall(crowd.think, crowd, 0) == ok and (not ok or crowd:choice(1) == name))
          io.write(ok and (name or "idle") or "error", " ")
        end
      end]]
    assert.equal("idle hit idle hit idle hit error hit ", (shell.script(script)))
  end)
end)

describe("a curve refuses", function()
  it("NaN, as its x or from its function", function()
    local function broken()
      return 0 / 0
    end
    for _, curve in ipairs { whim.curve "inverse", whim.curve(math.sqrt) } do
      assert.error_matches(function()
        curve(0 / 0)
      end, "x must be a number, not NaN")
      assert.error_matches(function()
        curve:map { 0.5, 0 / 0 }
      end, "entry 2 must be a number, not NaN")
    end
    local decisions = { { name = "d", considerations = { { input = "1", curve = broken } } } }
    local brain = whim.brain { packages = { whim.package { name = "p", decisions = decisions } } }
    assert.error_matches(function()
      brain:think(0)
    end, "what a curve function returns must be a number, not NaN")
  end)

  local bell, line = whim.curve "bell", { { 0, 0 }, { 1, 1 } }
  -- stylua: ignore
  local CASES = {
    { "keys after its name", function() whim.curve("bell", { width = 0.3 }) end, '{ "bell", key = value }' },
    { "a second x", function() bell(0.5, 0.7) end, "one x" },
    { "a third argument to map", function() bell:map({ 1 }, {}, {}) end, "too many" },
    { "an array with keys", function() bell:map { a = 0.5 } end, "list" },
    { "an array with a gap", function() bell:map { 0.1, 0.2, [7] = 0.3 } end, "entry 3" },
    { "points with a gap", function() whim.curve { "piecewise", points = { line[1], line[2], [7] = {} } } end, "entry 3" },
    { "a long point", function() whim.curve { "piecewise", points = { line[1], { 1, 1, "bell", 2 } } } end, "point 2" },
    { "two names", function() whim.curve { "bell", kind = "sine" } end, "kind" },
  }
  for _, case in ipairs(CASES) do
    it(case[1], function()
      expect.error(case[2], case[3])
    end)
  end
end)

describe("an expression refuses", function()
  for _, input in ipairs { "abs(1, 2)", "random(6)", "distance(agent, world, 1)", "sample(world.map, 1, 2, 3)" } do
    it("the extra argument of " .. input, function()
      expect.error(function()
        whim.package { name = "p", decisions = { { name = "d", considerations = { { input = input } } } } }
      end, "wrong number of arguments")
    end)
  end

  it("named inputs that are a list", function()
    expect.error(function()
      whim.package { name = "p", inputs = { "agent.x" }, decisions = { { name = "d" } } }
    end, "cannot name an input")
  end)
end)
