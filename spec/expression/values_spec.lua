local brains = require "spec.support.brains"
local expect = require "spec.support.expect"
local lua_expression = require "spec.support.lua_expression"
local whim = require "whim"

-- A brain shows a value as its target, but for the three that cannot be one.
local function value_of(source, agent)
  local name, target = brains
    .new({
      inputs = { value = source },
      decisions = {
        { name = "nil", when = "value == nil" },
        { name = "false", when = "value == false" },
        { name = "nan", when = "value ~= value" },
        { name = "other", when = "value == value", targets = "{ value }" },
      },
    }, { agent = agent })
    :think(0)
  if name == "other" then return target end
  return ({ ["false"] = false, nan = 0 / 0 })[name]
end

describe("an expression", function()
  describe("gives what Lua gives", function()
    -- Fractions only, so that Lua never does integer arithmetic.
    local NUMBERS =
      { "agent.a", "agent.b", "agent.pack.c", "2.5", ".5", "1e1", "0.0", "3.", "(#agent.list * 1.0)" }
    local OTHERS =
      { "true", "false", "nil", "agent.yes", "agent.none", "agent.name", '"ann"', "'bo\\'b'", "agent.pack" }
    local ARITHMETIC = { "+", "-", "*", "/" }
    local ANY = { "and", "or", "==", "~=", "<", "<=", ">", ">=", "+", "*" }
    local CALLS = {
      "min(%s, %s)",
      "max(%s, %s, 1.5)",
      "abs(%s)",
      "sqrt(abs(%s))",
      "share(%s, %s)",
      "clamp(%s, -1.5, %s)",
    }

    local function one_of(rng, choices)
      return choices[rng:random(#choices)]
    end

    -- Brackets are rare, so that precedence decides the meaning.
    local function random_source(rng, depth, numeric)
      local roll = depth == 0 and 0 or rng:random(12)
      if roll <= 1 then return one_of(rng, (numeric or rng:chance(0.6)) and NUMBERS or OTHERS) end
      numeric = numeric or roll == 4
      local a, b = random_source(rng, depth - 1, numeric), random_source(rng, depth - 1, numeric)
      if roll == 2 then return "(" .. a .. ")" end
      if roll == 3 then return (numeric and "- " or "not ") .. a end
      if roll == 4 then return one_of(rng, CALLS):format(a, b) end
      if roll == 5 then return one_of(rng, NUMBERS) .. one_of(rng, { " ^ 2", " ^ -2", " ^ 2 ^ 2" }) end
      return a .. " " .. one_of(rng, numeric and ARITHMETIC or ANY) .. " " .. b
    end

    it("on random sources, and fails where Lua fails", function()
      local rng, counts = whim.rng(1), { number = 0, boolean = 0, failed = 0 }
      for _ = 1, 2500 do
        local agent = {
          a = rng:random() * 8 - 4,
          b = 1.25,
          pack = { c = -0.75 },
          list = { 1, 2 },
          name = "ann",
          yes = true,
        }
        local source = random_source(rng, 3, rng:chance(0.3))
        local lua_ok, wanted = pcall(lua_expression, source, { agent = agent })
        local ok, got = pcall(value_of, source, agent)
        -- Lua's min and max depend on order when given NaN, and Lua can order strings.
        local differs = source:find "/" and source:find "m[ai][xn]%("
          or source:find "clamp" and source:find "/"
        if not lua_ok then
          assert(not ok, source .. " should fail")
          counts.failed = counts.failed + 1
        elseif not ok then
          -- whim refuses a constant of the wrong type even where Lua would never reach it.
          assert(got:find "a number is needed, not" or got:find '"ann", but a number', source .. ": " .. got)
        elseif type(wanted) == "number" and not (differs and got ~= got) then
          if wanted == wanted or got == got then
            expect.near(wanted, got, math.abs(wanted) * 1e-12, source)
          end
          counts.number = counts.number + 1
        elseif type(wanted) ~= "number" then
          assert(rawequal(wanted, got), source)
          counts.boolean = counts.boolean + 1
        end
      end
      assert.is_true(counts.number > 800 and counts.boolean > 300 and counts.failed > 200)
    end)

    it("for %, fractional powers and floor", function()
      for _, source in ipairs {
        "7.5 % 2",
        "-7.5 % 2",
        "7.5 % -2",
        "2 ^ 0.3",
        "-2 ^ 2",
        "floor(-1.5)",
        "0x10 + 1",
      } do
        expect.near(lua_expression(source, {}), value_of(source), 1e-9, source)
      end
    end)
  end)

  it("works in doubles, whatever the Lua", function()
    assert.equal(2 ^ 64, value_of("agent.big * agent.big", { big = 4294967296 }))
    assert.equal(0.5, value_of "1 / 2")
    assert.equal(1.1 * 1.1 * 1.1, value_of "1.1 ^ 3")
  end)

  it("gives a share of 0 when both parts are 0", function()
    assert.equal(0, value_of "share(0, 0)")
    assert.equal(0.75, value_of "share(3, 1)")
  end)

  it("counts z in a distance only when both points have it", function()
    local agent = { a = { x = 1, y = 2, z = 2 }, b = { x = 4, y = 6, z = 14 }, flat = { x = 4, y = 6 } }
    assert.equal(13, value_of("distance(agent.a, agent.b)", agent))
    assert.equal(5, value_of("distance(agent.a, agent.flat)", agent))
    assert.equal(5, value_of("distance(agent.flat, agent.a)", agent))
  end)

  it("samples a map at coordinates or a position, in the map's own plane", function()
    local flat, upright = whim.map { width = 4, height = 4 }, whim.map { width = 4, height = 4, plane = "xz" }
    flat:set(1.5, 2.5, 7)
    upright:set(1.5, 3.5, 9)
    local agent = { x = 1.5, y = 2.5, z = 3.5, flat = flat, upright = upright }
    assert.equal(7, value_of("sample(agent.flat, agent)", agent))
    assert.equal(7, value_of("sample(agent.flat, 1, 2)", agent))
    assert.equal(9, value_of("sample(agent.upright, agent)", agent))
    assert.equal(0, value_of("sample(agent.flat, -1e300, 2)", agent))
  end)

  it("honours __index tables, functions and userdata", function()
    local Base = { speed = 3 }
    local Class = setmetatable({ health = 5 }, { __index = Base })
    local computed = setmetatable({}, {
      __index = function(_, key)
        return #key
      end,
    })
    local agent = setmetatable({ own = 1, computed = computed, file = io.stdout }, { __index = Class })
    assert.equal(
      1 + 5 + 3 + 4,
      value_of("agent.own + agent.health + agent.speed + agent.computed.four", agent)
    )
    assert.is_true(value_of("agent.file.write ~= nil and agent.missing == nil", agent))
  end)

  it("gives an __index function further up a chain the table that Lua would", function()
    local Class = setmetatable({ size = 2 }, {
      __index = function(owner)
        return rawget(owner, "size")
      end,
    })
    assert.equal(2, value_of("agent.anything", setmetatable({ size = 1 }, { __index = Class })))
  end)

  it("fails, and does not hang, on a class that is its own parent", function()
    local Class = {}
    Class.__index = setmetatable(Class, Class)
    expect.error(function()
      value_of("agent.missing", setmetatable({}, Class))
    end, "loop")
  end)

  it("honours __eq", function()
    local Class = {
      __eq = function(a, b)
        return a.id == b.id
      end,
    }
    assert.is_true(
      value_of(
        "agent.a == agent.b",
        { a = setmetatable({ id = 1 }, Class), b = setmetatable({ id = 1 }, Class) }
      )
    )
  end)

  it("reads fields named in any language", function()
    assert.equal(3, value_of("agent.здоровье", { ["здоровье"] = 3 }))
  end)
end)

describe("in a package,", function()
  local function added(input, keys)
    local decision = keys or {}
    decision.name, decision.considerations = "only", { { input = input, range = { 0, 1024 }, add = 1024 } }
    return decision
  end

  it("elapsed is the time that the option has been current", function()
    local brain = brains.new { added "elapsed" }
    assert.same({ 1, 4, 11 }, { brains.score(brain, 10), brains.score(brain, 13), brains.score(brain, 20) })
    brain:finish(20)
    assert.equal(1, brains.score(brain, 25))
  end)

  it("since is the time from the decision's last end, and 1e30 before the first", function()
    local brain = brains.new { added "since == 1e30 and 100 or since" }
    assert.equal(101, brains.score(brain, 10))
    brain:finish(12)
    assert.equal(1 + 7, brains.score(brain, 19))
  end)

  it("random() holds still until a decision ends, and is uniform over seeds", function()
    local package = whim.package { name = "test", decisions = { added "random() * 4" } }
    local seed = 0
    expect.shares({ 0.25, 0.25, 0.25, 0.25 }, 1000, function()
      seed = seed + 1
      local brain = whim.brain { packages = { package }, seed = seed }
      local first = brains.score(brain, 0)
      assert(brains.score(brain, 1) == first)
      brain:finish(1)
      assert(brains.score(brain, 2) ~= first)
      return math.floor(first)
    end)
  end)

  it("random() differs by place and by target, and ignores other decisions", function()
    local alone = brains.score(brains.new { added "random()" })
    local other = { name = "other", weight = 0.1, considerations = { { input = "random()" } } }
    assert.equal(alone, brains.score(brains.new { other, added "random()" }))
    assert.not_equal(1, brains.score(brains.new { added "abs(random() - random())" }))
    local brain = brains.new(
      { added("random()", { targets = "agent.things" }) },
      { agent = { things = { {}, {} } } }
    )
    local options = brain:explain(0).options
    assert.not_equal(options[1].score, options[2].score)
  end)

  it("named inputs compose, and a lone agent is no error", function()
    local agent = { allies = {}, ally_power = 0, enemies = {}, enemy_power = 0 }
    local brain = brains.new({
      inputs = {
        allied_strength = "#agent.allies * agent.ally_power",
        enemy_strength = "#agent.enemies * agent.enemy_power",
        threat = "share(enemy_strength, allied_strength)",
      },
      decisions = { added "threat" },
    }, { agent = agent })
    assert.equal(1, brains.score(brain))
    agent.allies, agent.ally_power, agent.enemies, agent.enemy_power = { 1 }, 2, { 1, 2 }, 3
    assert.equal(1.75, brains.score(brain))
  end)

  it("a named function may give a table, and runs once for each target", function()
    local calls, shared = {}, { name = "b" }
    local function decision(name, list)
      return { name = name, targets = list, considerations = { { input = "spot.x" } } }
    end
    local brain = brains.new({
      params = { scale = 0.5 },
      inputs = {
        spot = function(_, target, _, params)
          calls[target.name] = (calls[target.name] or 0) + 1
          return { x = params.scale }
        end,
      },
      decisions = {
        decision("one", "agent.near"),
        decision("two", "agent.near"),
        decision("three", "agent.far"),
      },
    }, { agent = { near = { { name = "a" }, shared }, far = { shared, { name = "c" } } } })
    assert.equal(0.5, brains.score(brain))
    assert.same({ a = 1, b = 1, c = 1 }, calls)
  end)
end)
