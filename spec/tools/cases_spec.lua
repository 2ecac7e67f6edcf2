local cjson = require "cjson"
local expect = require "spec.support.expect"
local random_package = require "spec.support.random_package"
local shell = require "spec.support.shell"
local whim = require "whim"

local GUARD = [[
return {
  name = "guard",
  decisions = {
    { name = "patrol", weight = 0.3, momentum = 0.2 },
    { name = "flee", cooldown = 5, considerations = { { name = "hurt", input = "agent.health", range = { 100, 0 } } } },
    { name = "shoot", when = "agent.armed", targets = "agent.foes", commit = 2,
      considerations = { { input = "target.distance", range = { 10, 0 } } } },
  },
}]]
local guard = whim.load_string(GUARD)

local function agent(health, ...)
  local foes = {}
  for i, distance in ipairs { ... } do
    foes[i] = { distance = distance }
  end
  return { health = health, armed = #foes > 0, foes = foes }
end

local function judge(case, packages)
  local _, _, results = whim.test(packages or guard, { case })
  return results[1].status, results[1].message
end

local function expect_status(status, case, ...)
  local found, message = judge(case)
  assert.equal(status, found, message)
  if ... then expect.mentions(message, ...) end
end

-- A package in which "go" competes with "idle".
local function going(decision, extra)
  decision.name, extra = "go", extra or {}
  extra.name, extra.decisions = "p", { { name = "idle", weight = 0.3 }, decision }
  return whim.package(extra)
end

local function expect_error(package, case, ...)
  local status, message = judge(case, package)
  assert.equal("error", status, message)
  expect.mentions(message, ...)
end

local function through_json(case)
  return whim.load_string(cjson.encode { kind = "cases", cases = { case } })
end

describe("a written case", function()
  it("passes if the brain chooses as it says, and otherwise says why not", function()
    expect_status("pass", { agent = agent(10), should = "flee" })
    expect_status("pass", { agent = agent(10), should = { "patrol", "flee" }, should_not = "shoot" })
    expect_status(
      "fail",
      { agent = agent(80), should = "flee" },
      'it scores 0.2 and loses by 0.1 to "patrol"'
    )
    expect_status("fail", { agent = agent(80), should = "shoot" }, 'its when "agent.armed" is false')
    expect_status(
      "fail",
      { agent = agent(10), should_not = "flee" },
      "should not be chosen",
      '"patrol" is not'
    )
  end)

  it("may speak of one target", function()
    expect_status("pass", { agent = agent(100, 5, 1), should = "shoot", target = 2 })
    expect_status("pass", { agent = agent(100, 5, 1), should_not = "shoot", target = 1 })
    expect_status(
      "fail",
      { agent = agent(100, 5, 1), should = "shoot", target = 1 },
      "another of its targets"
    )
    expect_status(
      "error",
      { agent = agent(100, 5), should_not = "shoot", target = 2 },
      "no target 2 (it has 1)"
    )
    expect_status("error", { agent = agent(10), should = "flee", target = 1 }, "takes no target")
  end)

  it("may give what is current, and what has ended", function()
    expect_status("pass", { agent = agent(60), should = "flee" })
    expect_status("pass", { agent = agent(60), current = "patrol", should = "patrol" })
    expect_status(
      "fail",
      { agent = agent(0, 5), current = "shoot", elapsed = 1, should = "flee" },
      "another 1"
    )
    expect_status("pass", { agent = agent(0, 5), current = "shoot", elapsed = 2, should = "flee" })
    expect_status(
      "fail",
      { agent = agent(0), since = { flee = 2 }, should = "flee" },
      "cooldown for another 3"
    )
  end)

  it("does not pass by the luck of a tie", function()
    local twins = whim.package { name = "twins", decisions = { { name = "a" }, { name = "b" } } }
    assert.equal("fail", (judge({ should = "a" }, twins)))
    assert.equal("fail", (judge({ should = "b" }, twins)))
    assert.equal("pass", (judge({ should = { "a", "b" } }, twins)))
  end)

  it("is an error if it names an unknown decision, or lacks a field that is read", function()
    expect_status("error", { agent = agent(90), should_not = "flea" }, 'did you mean "flee"')
    expect_status(
      "error",
      { agent = agent(90), current = "fly", should = "patrol" },
      "current names no decision"
    )
    expect_status("error", { agent = { armed = false }, should_not = "flee" }, "agent.health")
    expect_status(
      "error",
      { agent = { health = 90, armd = true }, should_not = "shoot" },
      "agent.armed is missing"
    )
    expect_status(
      "error",
      { agent = { health = 90, armed = true }, should_not = "shoot" },
      "agent.foes is missing"
    )
    expect_status("pass", { agent = { health = 90, armed = false }, should_not = "shoot" })
    for _, extra in ipairs {
      { when = "not world.night" },
      { priorities = { { boost = 2, when = "world.night" } } },
      { decisions = { { name = "a", weight = "world.night and 2 or 1" } } },
    } do
      extra.name, extra.decisions = "p", extra.decisions or { { name = "a" } }
      expect.mentions(select(2, judge({ should = "a" }, whim.package(extra))), "world.night is missing")
    end
  end)

  it("is an error if it gives a param that no package declares or reads", function()
    local package = going({ when = "params.on", params = { own = 1 } }, {
      params = { on = false },
      priorities = { { boost = 2, when = "params.keen or params['eager'] or false" } },
    })
    expect_error(package, { params = { onn = true }, should_not = "go" }, '"onn" (did you mean "on"?)')
    expect_error(package, { params = { colour = 1 }, should_not = "go" }, "give it a default")
    local params = { on = true, own = 2, keen = true, eager = true }
    assert.same({ "pass" }, { judge({ params = params, should = "go" }, package) })
    expect.error(function()
      whim.tune(package, { { params = { onn = true }, should_not = "go" } })
    end, 'did you mean "on"')
  end)

  it("is an error if it gives a place in an empty list, or in none", function()
    local package, subject = going { targets = "agent.foes" }, { foes = {} }
    expect_error(package, { agent = subject, should_not = "go", target = 7 }, "no target 7 (it has 0)")
    local case = { agent = subject, should = "idle", current = "go" }
    assert.same({ "pass" }, { judge(case, package) })
    case.current_target = 7
    expect_error(package, case, "no target 7 (it has 0)")
    case.current = "idle"
    expect_error(package, case, "takes no target (remove current_target)")
    case = whim.brain({ agent = subject, packages = { package } }):capture(0)
    case.should_not, case.target = "go", 1
    expect_error(package, case, "no target 1 (it has 0)")
  end)

  it("takes the first of tied targets, as a brain does", function()
    expect_status("pass", { agent = agent(100, 1, 1), should = "shoot", target = 1 })
    expect_status("fail", { agent = agent(100, 1, 1), should = "shoot", target = 2 })
  end)

  it("leaves out a null in a plain list, as in a file, and does not change the list", function()
    local list = cjson.decode '[{ "agent": { "k": null, "luck": null }, "name": null, "should": "go" }]'
    expect_error(going { when = "agent.k" }, list[1], "agent.k is missing")
    assert(whim.test(going { weight = "agent.luck or 1" }, list))
    assert.equal(cjson.null, list[1].agent.k)
  end)

  it("says that a decision is not enabled", function()
    expect_error(going { enabled = false }, { should = "go" }, '"go", which has enabled = false')
  end)

  it("need not give what only a loop over nothing would read", function()
    local picky =
      whim.package { name = "p", decisions = { { name = "a", when = "any(world.food, agent.likes[it])" } } }
    assert.equal("pass", (judge({ world = { food = {} }, should_not = "a" }, picky)))
  end)

  it("is refused if it is malformed", function()
    for message, case in pairs {
      ['did you mean "should"'] = { shuold = "flee" },
      ["captured is empty"] = { should_not = "flee", captured = {} },
      ["contradicts itself"] = { should = "flee", should_not = { "shoot", "flee" } },
      ["since: flee must be"] = { should = "flee", since = { flee = -1 } },
      ["asks for nothing"] = { agent = {} },
      ["a captured case reads no agent"] = { should = "flee", captured = {}, agent = {} },
      ["speaks of the current decision"] = { should = "flee", elapsed = 1 },
    } do
      expect.error(function()
        whim.test(guard, { case })
      end, "case 1", message)
    end
    expect.error(function()
      whim.test(guard, {})
    end, "there are none")
  end)
end)

describe("a captured case", function()
  local function capture(subject, mark, name)
    local case = whim.brain({ agent = subject, packages = { guard } }):capture(0)
    case[mark] = name
    return case
  end

  it("is judged by today's weights, ranges and curves", function()
    local case = capture(agent(80), "should", "flee")
    assert.equal("fail", (judge(case)))
    for _, change in ipairs {
      { weight = 2 },
      { considerations = { hurt = { range = { 100, 50 } } } },
      { considerations = { hurt = { curve = { "power", exponent = 0.5 } } } },
    } do
      assert.equal("pass", (judge(case, whim.patch(guard, { flee = change }))))
    end
  end)

  it("is an error once the package reads what it does not hold", function()
    local case = capture(agent(80), "should", "patrol")
    for message, changes in pairs {
      ['no value for the input "agent.fear"'] = {
        flee = { considerations = { hurt = { input = "agent.fear" } } },
      },
      ['its when was "agent.armed", and is now "true"'] = { shoot = { when = true } },
      ['nothing on the decision "dance"'] = { dance = {} },
      ["has no such decision"] = { shoot = false },
      ["no weight, which is now an input"] = { flee = { weight = "agent.fear" } },
    } do
      local status, said = judge(case, whim.patch(guard, changes))
      assert.equal("error", status)
      expect.mentions(said, message)
    end
  end)

  it("says what ruled an option out, or held the choice", function()
    expect_status("fail", capture(agent(80), "should", "shoot"), "ruled out when this was captured (when)")
    local brain = whim.brain { agent = agent(100, 1), packages = { guard } }
    brain:think(0)
    brain.agent.health = 0
    local case = brain:capture(1)
    case.should = "flee"
    expect_status("fail", case, 'committed to "shoot"')
  end)

  it("is an error if its verdict rests on an input that failed", function()
    local function marked(package, mark, name)
      local case = whim.brain({ agent = {}, packages = { package } }):capture(0)
      case[mark] = name
      return case
    end
    local faulty = { { input = "agent.d" } }
    for _, package in ipairs {
      going { considerations = faulty },
      going { when = "agent.d > 0" },
      going { targets = "agent.d.foes" },
      going({}, { when = "agent.d > 0" }),
      going({}, { priorities = { { boost = 2, when = "agent.d > 0" } } }),
      whim.package {
        name = "p",
        decisions = {
          { name = "idle", weight = 0.3 },
          { name = "first", considerations = faulty },
          { name = "go", considerations = faulty },
        },
      },
    } do
      expect_error(package, marked(package, "should_not", "go"), "failed when this was captured")
      expect_error(package, marked(package, "should", "go"), "failed when this was captured")
      expect_error(package, marked(package, "should", "idle"), "failed when this was captured")
    end
    local listless = going { targets = "agent.d.foes" }
    local case = marked(listless, "should_not", "go")
    case.target = 2
    expect_error(listless, case, "failed when this was captured")
    local lower = going { rank = -1, considerations = faulty }
    assert.same({ "pass" }, { judge(marked(lower, "should", "idle"), lower) })
    local third = whim.patch(going { considerations = faulty }, { nap = { weight = 0.1 } })
    assert.same({ "pass" }, { judge(marked(third, "should_not", "nap"), third) })
  end)

  it("is an error if it names a decision of a package that the brain did not hold", function()
    expect_error({ guard, going {} }, capture(agent(80), "should_not", "go"), "did not hold")
  end)

  it("keeps an infinite input through JSON", function()
    assert(whim.test(guard, through_json(capture(agent(-math.huge), "should", "flee"))))
  end)

  it("multiplies in the brain's order, so that a win by the last bit is a win", function()
    local considerations = { { input = "min(agent.a, 1)" }, { input = "agent.b" }, { input = "agent.c" } }
    local close = whim.package {
      name = "close",
      decisions = {
        { name = "rival", weight = 0.3 * 0.2 * 0.1 },
        { name = "product", compensate = false, considerations = considerations },
      },
    }
    local brain = whim.brain { agent = { a = 0.3, b = 0.2, c = 0.1 }, packages = { close } }
    local case, name, _, score = brain:capture(0), brain:think(0)
    assert.is_true(name == "product" and score == 0.2 * 0.1 * 0.3 and score > 0.3 * 0.2 * 0.1)
    case.should = name
    assert.same({ "pass" }, { judge(case, close) })
  end)

  it("takes a target of a decision whose namesake in an earlier package has none", function()
    local first = whim.package { name = "first", decisions = { { name = "shoot", weight = 0.01 } } }
    local case = whim.brain({ agent = agent(100, 9, 2), packages = { guard } }):capture(0)
    case.should, case.target = "shoot", 2
    assert.same({ "pass" }, { judge(case, { first, guard }) })
    assert.equal(
      "pass",
      (judge({ agent = agent(100, 9, 2), should = "shoot", target = 2 }, { first, guard }))
    )
    local status, message = judge(
      { agent = agent(100, 9, 2), should = "shoot", target = 1 },
      { first, guard }
    )
    assert.equal("fail", status)
    expect.mentions(message, "for target 1: it scores 0.1 ")
  end)

  it("gives the brain's own choice, on random packages in play", function()
    local choices = 0
    for seed = 1, tonumber(os.getenv "WHIM_SEEDS") or 8 do
      local rng, packages = whim.rng(seed), {}
      local agents, world = random_package.scene(rng, 5)
      for i = 1, rng:random(2) do
        packages[i] =
          whim.package(random_package.definition(rng, { name = "p" .. i, functions = seed % 2 == 0 }))
      end
      local brain =
        whim.brain { agent = agents[1], world = world, packages = packages, seed = seed, momentum = 0.2 }
      for now = 1, 6 do
        local case, name = brain:capture(now), brain:think(now)
        case.should = name
        local status, message = "none", nil
        if name then
          status, message = judge(case, packages)
        end
        assert(
          not message or message:find " ties ",
          ("seed %d at %d: %s"):format(seed, now, tostring(message))
        )
        choices = choices + (status == "pass" and 1 or 0)
        if rng:chance(0.2) then brain:finish(now, "failure") end
        if rng:chance(0.2) then brain:add_priority(random_package.priority(rng, agents)) end
        random_package.stir(rng, agents, world)
      end
    end
    assert.is_true(choices > 24)
  end)
end)

describe("whim test", function()
  it("passes the fixture, which every later release must read", function()
    local output, status = shell.whim "test spec/fixtures/mods/package.json spec/fixtures/mods/cases.json"
    assert.same({ "2 cases: 2 passed\n", 0 }, { output, status })
  end)

  it("gives the line of each case that does not pass", function()
    local cases = [[
return { kind = "cases", cases = {
  { agent = { health = 10, armed = false }, should = "flee" },
  { name = "calm", agent = { health = 80, armed = false }, should = "flee" },
  { agent = {},
    should = "flea" },
} }]]
    shell.with_files({ ["guard.lua"] = GUARD, ["cases.lua"] = cases }, function(folder)
      local output, status = shell.whim(("test %s/guard.lua %s/cases.lua"):format(folder, folder))
      expect.mentions(
        output,
        'cases.lua:3: case 2 "calm": "flee" is not',
        "cases.lua:5: case 3: should names no"
      )
      expect.mentions(output, "3 cases: 1 passed, 1 failed, 1 error")
      assert.equal(1, status)
      output = shell.whim((("test @guard.lua @cases.lua @cases.lua"):gsub("@", folder .. "/")))
      expect.mentions(output, "only one file of cases")
    end)
  end)
end)
