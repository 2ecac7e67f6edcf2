local cjson = require "cjson"
local expect = require "spec.support.expect"
local pupils = require "spec.support.pupils"
local shell = require "spec.support.shell"
local whim = require "whim"

local GUARD = [[
return {
  name = "guard",
  decisions = {
    { name = "patrol", weight = 0.3 },
    { name = "flee", considerations = { { name = "hurt", input = "agent.health", range = { 100, 0 } } } },
    { name = "shoot", when = "agent.health > 200" },
  },
}]]
local guard = whim.load_string(GUARD)

local function mark(health, should, name)
  return { name = name, agent = { health = health }, should = should }
end

local function package_of(decision)
  decision.name = "a"
  return whim.package { name = "p", decisions = { decision, { name = "b", weight = 0.5 } } }
end

describe("whim.tune", function()
  it("changes nothing if every case is met", function()
    local result = whim.tune(guard, { mark(69.9, "flee"), mark(70.1, "patrol") })
    assert.same({ true, {}, {} }, { result.ok, result.changes, result.patches })
    assert.equal(guard, result.packages[1])
    assert.same({}, whim.tune(package_of { weight = 0.5 }, { { current = "a", should = "a" } }).changes)
  end)

  it("makes one small, round change where one will do, and says who asked", function()
    local cases = { mark(80, "flee", "scared"), mark(90, "patrol") }
    local result = whim.tune(guard, cases, { only = { "patrol" } })
    local change = result.changes[1]
    assert.same(
      { 1, "patrol", "weight", 0.3, { "scared" } },
      { #result.changes, change.decision, change.key, change.from, change.cases }
    )
    -- It must be under 0.2.
    assert.is_true(change.to == 0.19 or change.to == 0.18)
    assert(whim.test(whim.load_string(cjson.encode(result.patches[1]), { packages = { guard } }), cases))
    assert.equal("flee", whim.tune(guard, cases, { keep = { "patrol" } }).changes[1].decision)
  end)

  it("reaches every kind of number", function()
    for key, consideration in pairs {
      ["range start"] = { range = { 0.6, 1 } },
      threshold = { curve = "step" },
      midpoint = { curve = { "logistic", steepness = 60 } },
      ["point 2, y"] = {
        curve = { "piecewise", points = { { 0, 0 }, { 0.45, 0, "smoothstep" }, { 0.8, 1 } } },
      },
    } do
      consideration.input = "agent.health"
      local package = package_of { weight = "1000 * agent.health", considerations = { consideration } }
      local result = whim.tune(package, { mark(0.3, "a"), mark(0.1, "b") }, { only = { "a" } })
      assert.same({ true, 1, key }, { result.ok, #result.changes, result.changes[1].key })
    end
    local adding = package_of {
      weight = 0,
      considerations = { { input = "agent.health", curve = "smoothstep", add = 0.4 } },
    }
    assert.equal("add", whim.tune(adding, { mark(1, "a") }, { only = { "a" } }).changes[1].key)
  end)

  it("takes a higher rank under its min_score, and says so where nothing can", function()
    local considerations = { { input = "agent.health", curve = "smoothstep" } }
    assert.is_true(
      whim.tune(
        package_of { rank = 1, min_score = 0.4, considerations = considerations },
        { mark(0.5, "b"), mark(1, "a") }
      ).ok
    )
    local result = whim.tune(package_of { rank = 1 }, { mark(0, "b") })
    assert.same({ false, {} }, { result.ok, result.changes })
    expect.mentions(result.unmet[1].message, 'its rank of 0 is below the 1 of "a"', "Ranks are not tuned")
  end)

  it("names vetoes and contradictions, keeps what passes today, and meets the rest", function()
    local result = whim.tune(
      guard,
      { mark(20, "patrol", "brave"), mark(20, "flee", "wise"), mark(50, "shoot"), mark(75, "flee") }
    )
    assert.same({ false, 1, 2 }, { result.ok, #result.changes, #result.unmet })
    expect.mentions(result.unmet[1].message, '"brave"', 'conflicts with "wise"')
    expect.mentions(
      result.unmet[2].message,
      'its when "agent.health > 200" is false',
      "No weight, range or curve"
    )
  end)

  it("says when only or keep is in the way", function()
    for _, options in ipairs { { only = { "shoot" } }, { keep = { "flee", "patrol" } } } do
      local message = whim.tune(guard, { mark(80, "flee") }, options).unmet[1].message
      expect.mentions(message, '"only" or "keep"', '"patrol", "flee" may not change')
    end
    assert.is_true(whim.tune(package_of { enabled = false }, { mark(0, "b") }, { keep = { "a" } }).ok)
  end)

  it("tells two considerations of one input apart", function()
    local considerations = { { input = "agent.health" }, { input = "agent.health", curve = "step" } }
    local package = package_of { weight = "1000 * agent.health", considerations = considerations }
    local result = whim.tune(package, { mark(0.3, "a") }, { only = { "a" } })
    assert.equal("#2 agent.health", result.changes[1].consideration)
  end)

  it("raises for a case that is an error, and for an unknown decision", function()
    expect.error(function()
      whim.tune(guard, { mark(nil, "flee") })
    end, "case 1", "agent.health")
    expect.error(function()
      whim.tune(guard, { mark(1, "flee") }, { keep = { "flea" } })
    end, 'did you mean "flee"')
  end)

  it("gives no result for a package that was reloaded in a pause", function()
    local old = package_of {}
    expect.error(function()
      whim.tune(old, { mark(1, "b") }, {
        pause = function()
          whim.reload(old, package_of { weight = 2 })
        end,
      })
    end, 'package "p" was reloaded')
  end)

  it("meets a teacher's marks, written or captured, and the same in slices", function()
    local rng = whim.rng(5)
    local teacher, pupil = pupils.pair(rng, { size = 4 })
    local cases, captured = pupils.marks(rng, teacher, 10), {}
    for i, case in ipairs(cases) do
      captured[i] = whim.brain({ agent = case.agent, packages = { pupil } }):capture(0)
      captured[i].should = case.should
    end
    local result, slices, sliced = whim.tune(pupil, cases), 0
    assert.is_true(pupils.agreement(pupil, cases) < 0.8)
    assert.equal(1, pupils.agreement(result.packages[1], cases))
    local step = coroutine.wrap(function()
      return whim.tune(pupil, captured, { pause = coroutine.yield })
    end)
    repeat
      slices, sliced = slices + 1, step()
    until sliced
    assert.same(result.patches, sliced.patches)
    assert.is_true(slices > 2 * #cases + 10)
  end)
end)

describe("whim tune", function()
  it("writes a patch that whim test passes, and replaces no file but its own", function()
    local cases = cjson.encode { kind = "cases", cases = { mark(80, "flee", "scared") } }
    shell.with_files({ ["guard.lua"] = GUARD, ["cases.json"] = cases }, function(folder)
      local function run(words)
        return shell.whim((words:gsub("@", folder .. "/")))
      end
      for _ = 1, 2 do -- the second time, over its own file
        local output, status = run "tune @guard.lua @cases.json --out @tuned.json"
        expect.mentions(output, 'for "scared"', "1 of 1 case met, and 0 before")
        assert.equal(0, status)
      end
      assert.same({ "1 case: 1 passed\n", 0 }, { run "test @guard.lua @tuned.json @cases.json" })
      expect.mentions(run "tune @guard.lua @tuned.json @cases.json --out @tuned.json", "cannot write")
      expect.mentions(run "tune @guard.lua @cases.json --out @cases.json", "cannot write")
      expect.mentions(run "tune @guard.lua @cases.json --out -", "takes a .json file")
      local edited = shell.read(folder .. "/tuned.json"):gsub('"weight":', '"rank":1,%0')
      local file = assert(io.open(folder .. "/tuned.json", "wb"))
      assert(file:write(edited) and file:close())
      expect.mentions(run "tune @guard.lua @cases.json --out @tuned.json", "has been edited")
      assert.equal(edited, shell.read(folder .. "/tuned.json"))
    end)
  end)

  it("gives each of several packages a file of its own, changed or not", function()
    local given = {
      ["1.json"] = cjson.encode { name = "A b/c", decisions = { { name = "a", weight = 0.5 } } },
      ["2.json"] = cjson.encode { name = "a b_c", decisions = { { name = "b", weight = 0.4 } } },
      ["cases.json"] = cjson.encode { kind = "cases", cases = { { should = "b" } } },
    }
    shell.with_files(given, function(folder)
      for _, only in ipairs { "a", "b" } do
        shell.whim(
          (("tune @1.json @2.json @cases.json --out @t.json --only " .. only):gsub("@", folder .. "/"))
        )
        local first, second =
          cjson.decode(shell.read(folder .. "/t.A_b_c.json")),
          cjson.decode(shell.read(folder .. "/t.a_b_c.2.json"))
        assert.same({ "A b/c", "a b_c" }, { first.package, second.package })
        assert.same({ only == "a", only == "b" }, { first.decisions ~= nil, second.decisions ~= nil })
      end
    end)
  end)
end)
