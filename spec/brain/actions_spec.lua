local brains = require "spec.support.brains"
local expect = require "spec.support.expect"
local whim = require "whim"

local function returning(...)
  local results, count = { ... }, 0
  return function()
    count = count + 1
    return results[count]
  end
end

describe("update", function()
  it("runs the action, and gives its status", function()
    local log = {}
    local brain =
      brains.new { brains.logged(log, { name = "a", action = returning("running", true, false, "blocked") }) }
    for now, status in ipairs { "running", "success", "failure", "blocked" } do
      assert.same({ "a", nil, status }, { brain:update(now) })
    end
    assert.equal(
      "start a,stop a success,start a,stop a failure,start a,stop a blocked",
      table.concat(log, ",")
    )
    assert.is_nil(brain:current())
  end)

  it("gives the action a run that lasts from its start to its stop", function()
    local agent, world, thing, seen = {}, {}, { worth = 1 }, {}
    agent.things = { thing }
    local function action(who, target, run)
      assert(who == agent and target == thing and run.world == world and run.rng:random() < 1)
      run.steps = (run.steps or 0) + 1
      seen[#seen + 1] = { run.now, run.dt, run.steps, run.params.pace, (run.brain:current()) }
      return run.steps == 2 or "running"
    end
    local brain = brains.new(
      { brains.by_worth("a", { action = action, params = { pace = 3 } }) },
      { agent = agent, world = world }
    )
    for _, now in ipairs { 10, 12, 15 } do
      brain:update(now)
    end
    assert.same({ { 10, 0, 1, 3, "a" }, { 12, 2, 2, 3, "a" }, { 15, 3, 1, 3, "a" } }, seen)
  end)

  it("says running for a decision with no action, and nothing when there is no option", function()
    assert.same({ "a", nil, "running" }, { brains.new({ { name = "a" } }):update(0) })
    assert.same({}, { whim.brain({}):update(0) })
  end)

  it("thinks once an interval, and at once when nothing is current", function()
    local agent = { a = 1, b = 0.5 }
    local brain = brains.new({ brains.by_field "a", brains.by_field "b" }, { agent = agent, interval = 5 })
    brain:update(0)
    agent.a = 0.1
    assert.same({ "a", "b" }, { (brain:update(4.9)), (brain:update(5)) })
    agent.a = 1
    brain:finish(6)
    assert.equal("a", (brain:update(6)))
  end)

  it("looks actions and hooks up by name", function()
    local started = 0
    local actions = { wave = returning(true) }
    function actions.count()
      started = started + 1
    end
    local brain = brains.new({ { name = "a", action = "wave", on_start = "count" } }, { actions = actions })
    assert.same({ "a", nil, "success" }, { brain:update(0) })
    assert.equal(1, started)
    expect.error(function()
      brains.new({ { name = "a", action = "wvae" } }, { actions = actions })
    end, 'did you mean "wave"')
  end)

  it("says what to return when an action returns nothing, or nonsense", function()
    for _, action in ipairs { returning(), returning "runing", returning(3) } do
      expect.error(function()
        brains.new({ { name = "a", action = action } }):update(0)
      end, 'decision "a"', '"running"')
    end
  end)
end)

describe("think", function()
  it("starts and stops, but runs no action", function()
    local log, agent = {}, { a = 1, b = 0.5 }
    local a = brains.logged(log, brains.by_field("a", { action = error }))
    local brain = brains.new({ a, brains.logged(log, brains.by_field "b") }, { agent = agent })
    brain:think(0)
    agent.a = 0
    brain:think(0)
    agent.b = 0
    brain:think(0)
    assert.same({ "start a", "stop a interrupted", "start b", "stop b interrupted" }, log)
  end)
end)

describe("a brain refuses", function()
  it("wrong options", function()
    local wrong = {
      ['did you mean "packages"'] = { pakages = {} },
      ["packages[1] must be made by whim.package"] = { packages = { { name = "raw" } } },
      ['did you mean "weighted"'] = { select = "weigted" },
      ["interval must be"] = { interval = -1 },
      ["on_error must be"] = { on_error = true },
      ["not both"] = { seed = 1, rng = whim.rng(1) },
    }
    for fragment, options in pairs(wrong) do
      expect.error(function()
        whim.brain(options)
      end, "whim.brain", fragment)
    end
  end)

  it("a time that is missing or not finite, and a dot for a colon", function()
    local brain = brains.new { { name = "a" } }
    brain:think(0)
    for _, method in ipairs { "think", "update", "finish", "explain" } do
      for _, now in ipairs { { nil }, { 0 / 0 }, { math.huge }, { -math.huge }, { "1" } } do
        expect.error(function()
          brain[method](brain, now[1])
        end, "brain:" .. method, "now", "a finite number")
      end
      expect.error(function()
        brain[method](1)
      end, "brain:" .. method, "colon")
      expect.error(function()
        brain[method]({}, 1)
      end, "brain:" .. method, "colon")
    end
    assert.equal("a", (brain:current()))
  end)
end)
