-- An order or an assignment takes effect when it is given.
local brains = require "spec.support.brains"
local expect = require "spec.support.expect"
local minds = require "spec.support.minds"
local whim = require "whim"

local T = whim.tree

local function rivals(options)
  options = options or {}
  options.agent = { a = 0.5, b = 0.4 }
  local on = {
    noise = function(brain)
      brain.agent.b = 1
    end,
  }
  return brains.new({ decisions = { brains.by_field "a", brains.by_field "b" }, on = on }, options)
end

describe("assigning a brain's", function()
  it("interval takes effect", function()
    local brain = rivals { interval = 100 }
    brain:update(0)
    brain.agent.b, brain.interval = 1, 0
    assert.equal("b", (brain:update(1)))
    brain.agent.b, brain.interval = 0.1, 50
    assert.same({ "b", "a", 50 }, { (brain:update(2)), (brain:update(51)), brain.interval })
  end)

  it("momentum takes effect, and keeps what is current", function()
    local brain = rivals()
    brain:think(0)
    brain.agent.b, brain.momentum = 0.6, 0.5
    assert.same({ "a", nil, 0.75 }, { brain:think(1) })
    brain.momentum = nil
    assert.same({ "b", 0 }, { (brain:think(2)), brain.momentum })
  end)

  it("select takes effect", function()
    local brain = rivals()
    brain.agent.b, brain.select = 1, "first"
    assert.equal("a", (brain:think(0)))
  end)

  it("on_error takes effect", function()
    local brain, messages = rivals(), {}
    brain.agent.a = nil
    function brain.on_error(message)
      messages[#messages + 1] = message
    end
    assert.same({ "b", 1 }, { (brain:think(0)), #messages })
    brain.on_error = nil
    expect.error(function()
      brain:think(1)
    end, "agent.a")
  end)

  it("actions takes effect, unless one is missing", function()
    local function says(status)
      return {
        work = function()
          return status
        end,
      }
    end
    local brain = brains.new({ { name = "work", action = "work" } }, { actions = says "running" })
    brain.actions = says "success"
    expect.error(function()
      brain.actions = {}
    end, '"work" is not in')
    assert.equal("success", (select(3, brain:update(0))))
  end)

  it("option to a wrong value is refused, and changes no other brain", function()
    local brain, other = rivals { interval = 5 }, rivals { interval = 5 }
    expect.error(function()
      brain.interval = "soon"
    end, "brain.interval", "soon")
    other.interval = 1
    assert.equal(5, brain.interval)
  end)

  it("seed, rng or packages is refused, as are a crowd's and a tripwire's options", function()
    local package = whim.package { name = "p" }
    for _, case in ipairs {
      { "brain", rivals(), "seed rng packages" },
      {
        "crowd",
        whim.crowd { capacity = 1 },
        "capacity packages optional seed rng select momentum actions on_error",
      },
      {
        "wire",
        whim.tripwire { name = "w", x = 0, y = 0, radius = 1, package = package },
        "name x radius package",
      },
    } do
      for key in case[3]:gmatch "%S+" do
        expect.error(function()
          case[2][key] = 7
        end, case[1] .. "." .. key, "cannot change")
      end
    end
  end)
end)

describe("a brain with an interval", function()
  local tavern = whim.package { name = "tavern", decisions = { { name = "drink", weight = 0.45 } } }

  local function thinks_after(prepare, change)
    local brain = rivals { interval = 100 }
    local key = prepare and prepare(brain)
    assert.equal("a", (brain:update(0)))
    brain.agent.b = 0.9
    change(brain, key)
    local woken = brain:update(1) == "b"
    brain.agent.a, brain.agent.b = woken and 1 or 0.1, woken and 0.1 or 1
    assert.equal(woken and "b" or "a", (brain:update(2)), "it must then sleep")
    return woken
  end

  local function grant(brain)
    brain:add_package(tavern)
  end

  local function boost(brain)
    return brain:add_priority { decision = "b", boost = "small" }
  end

  it("is woken by an event that it handles, and by no other", function()
    for event, wakes in pairs { noise = true, smell = false } do
      assert.equal(
        wakes,
        thinks_after(nil, function(brain)
          brain:emit(event)
        end)
      )
    end
  end)

  it("is woken by a grant or a priority, given or taken back", function()
    assert.is_true(thinks_after(nil, grant))
    assert.is_true(thinks_after(nil, boost))
    assert.is_true(thinks_after(grant, function(brain)
      brain:remove_package "tavern"
    end))
    assert.is_true(thinks_after(boost, function(brain, key)
      brain:remove_priority(key)
    end))
  end)

  it("is not woken by a tripwire that it stays inside", function()
    local wire = whim.tripwire { name = "door", x = 0, y = 0, radius = 1, package = tavern }
    local function check(brain)
      wire:check(brain, 0, 0)
    end
    assert.is_false(thinks_after(check, check))
  end)
end)

local ORDERS = {
  {
    "finish",
    "failure",
    function(run)
      run.brain:finish(run.now, "failure")
    end,
  },
  {
    "force",
    "interrupted",
    function(run)
      run.brain:force(run.now, "idle")
    end,
  },
  {
    "remove_package",
    "interrupted",
    function(run)
      run.brain:remove_package "test"
    end,
  },
}

minds.each(describe, "nothing more of a decision runs", function(new)
  local function play(build)
    local log = {}
    local function step(name, order)
      return function(_, _, run)
        log[#log + 1] = name
        if order then order(run) end
        return "success"
      end
    end
    local decision = build(step)
    decision.name = "work"
    function decision.on_stop(_, _, run)
      log[#log + 1] = run.status
    end
    new({ decision, { name = "idle", weight = 0.1 } }).update(0)
    return log
  end

  for _, case in ipairs(ORDERS) do
    local name, status, order = case[1], case[2], case[3]

    it("after a leaf calls " .. name, function()
      assert.same(
        { "first", status },
        play(function(step)
          return { action = T.sequence { T.action(step("first", order)), T.action(step "second") } }
        end)
      )
    end)

    it("after on_start calls " .. name, function()
      assert.same(
        { "start", status },
        play(function(step)
          return { on_start = step("start", order), action = step "action" }
        end)
      )
    end)

    it(("after a leaf in a utility node calls %s on the outer brain"):format(name), function()
      local function build(step)
        local outer
        local function keep(_, _, run)
          outer = run
        end
        local function order_outer()
          order(outer)
        end
        local leaves = T.sequence { T.action(step("inner", order_outer)), T.action(step "later") }
        local inner = whim.package { name = "inner", decisions = { { name = "i", action = leaves } } }
        return { on_start = keep, action = T.sequence { T.utility(inner), T.action(step "second") } }
      end
      assert.same({ "inner", status }, play(build))
    end)
  end

  it("but all of it does, after an order for what is current", function()
    local function again(run)
      run.brain:force(run.now, "work")
    end
    assert.same(
      { "first", "second", "success" },
      play(function(step)
        return { action = T.sequence { T.action(step("first", again)), T.action(step "second") } }
      end)
    )
  end)
end)

minds.each(describe, "why_not", function(new)
  local near, far = { id = "near", worth = 0.9 }, { id = "far", worth = 0.2 }
  local function brain()
    return new({ brains.by_worth "hit" }, { agent = { id = "self", things = { near, far } } }).brain()
  end

  it("answers for the target that it is given", function()
    assert.equal('"hit" is chosen: it scores 0.9.', brain():why_not(0, "hit", near))
    expect.mentions(brain():why_not(0, "hit", far), "is not chosen: it scores 0.2", "another of its targets")
  end)

  it("answers for a decision that is not held", function()
    expect.mentions(brain():why_not(0, "hti"), "holds no such decision", 'did you mean "hit"')
  end)
end)

minds.each(describe, "explain", function(new)
  it("marks an input that is clamped for want of a range, and a nil field in a when", function()
    local considerations = {
      { input = "agent.health" },
      { input = "agent.health", range = { 0, 1 } },
      { input = "agent.health / 100" },
    }
    local decision =
      { name = "d", when = "not agent.stuned and agent.health > 0", considerations = considerations }
    local explanation = new({ decision }, { agent = { health = 1.2, stunned = true } }).brain():explain(0)
    local option = explanation.options[1]
    assert.same({ "agent.stuned" }, option.missing)
    assert.is_true(option.considerations[1].clamped)
    assert.is_nil(option.considerations[2].clamped or option.considerations[3].clamped)
    expect.mentions(tostring(explanation), "clamped", "agent.stuned is nil")
  end)
end)
