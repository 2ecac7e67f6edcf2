-- Callbacks that raise, re-enter, yield or change what is being scored.
local brains = require "spec.support.brains"
local expect = require "spec.support.expect"
local whim = require "whim"

local choices = brains.choices

local function tolerant(definition, agent)
  local messages = {}
  local function on_error(message)
    messages[#messages + 1] = message
  end
  return brains.new(definition, { agent = agent, on_error = on_error }), messages
end

local function boom()
  error("boom", 0)
end

local function refused(brain, method, now, ...)
  return expect.error(function()
    brain[method](brain, now)
  end, ...)
end

describe("a failing input", function()
  it("raises, and leaves the brain as it was", function()
    local log, agent = {}, { a = 0.5, b = 0 }
    local brain = brains.new(
      { brains.logged(log, brains.by_field "a"), brains.by_field "b" },
      { agent = agent }
    )
    brain:think(0)
    agent.a, agent.b = nil, 1
    refused(brain, "think", 1, "agent.a is nil")
    refused(brain, "update", 1, "agent.a is nil")
    assert.same({ "a", { "start a" } }, { brain:current(), log })
    agent.a = 0
    assert.equal("b", choices(brain, 2))
  end)

  it("that reads into a function says so, and names no line of whim's", function()
    for _, input in ipairs { "agent.position.x", "#agent.position" } do
      local brain = brains.new(
        { { name = "a", considerations = { { input = input } } } },
        { agent = { position = boom } }
      )
      local message = refused(brain, "think", 0, "agent.position is a function")
      assert.is_nil(message:find "%.lua")
    end
  end)

  it("with on_error costs only its own option, and is told once a think", function()
    local sound = { worth = 0.3 }
    local decisions = { brains.by_field "broken", brains.by_worth "take", { name = "idle", weight = 0.1 } }
    local brain, messages = tolerant(decisions, { things = { {}, 7, sound, { worth = 0 / 0 } } })
    assert.same({ "take", sound, 0.3 }, { brain:think(0) })
    assert.equal(2, #messages)
    expect.mentions(messages[1], 'decision "broken"', "agent.broken is nil")
    expect.mentions(messages[2], 'decision "take"', "target 1", "target.worth is nil")
  end)

  it("in a priority's when costs only the priority", function()
    local brain, messages =
      tolerant { decisions = { { name = "a" } }, priorities = { { boost = 2, when = boom } } }
    assert.equal(1, brains.score(brain))
    expect.mentions(messages[1], "priority 1", "boom")
  end)

  it("that yields is an error, not a wedge", function()
    local brain = brains.new { { name = "a", considerations = { { input = coroutine.yield } } } }
    for now = 1, 2 do
      local ok, message = coroutine.resume(coroutine.create(brain.think), brain, now)
      assert.is_false(ok)
      expect.mentions(message, 'decision "a"', "yield")
    end
  end)
end)

describe("an action that raises", function()
  it("has failed, gets its stop, and sits out 1, 2, 4 ... 64 thinks", function()
    local log = {}
    local brain, messages = tolerant { brains.logged(log, { name = "a", action = boom }) }
    local gaps, last = {}, nil
    for now = 1, 200 do
      if brain:update(now) then
        gaps[#gaps + 1], last = last and now - last - 1, now
      end
    end
    assert.same({ 1, 2, 4, 8, 16, 32, 64, 64 }, gaps)
    assert.same({ 9, 18, "stop a failure" }, { #messages, #log, log[2] })
    expect.mentions(messages[1], 'decision "a", action: boom')
  end)

  it("sits out no longer once it has worked under an order", function()
    local brain = tolerant { { name = "a", action = boom } }
    brain:update(0)
    brain:force(1, "a")
    brain:finish(1)
    assert.equal("a", (brain:think(2)))
  end)

  it("starts from 1 again once it has worked", function()
    local results = { boom, boom, tostring, boom, tostring }
    local function action()
      return table.remove(results, 1)("success")
    end
    local brain, ran = tolerant { { name = "a", action = action } }, {}
    for now = 1, 9 do
      ran[now] = brain:update(now) or "-"
    end
    assert.equal("a-a--aa-a", table.concat(ran))
  end)

  it("without on_error raises once the brain is in order, and keeps an error object", function()
    local log, problem = {}, {}
    local function action()
      error(problem)
    end
    local brain =
      brains.new { brains.logged(log, { name = "a", action = action }), { name = "b", weight = 0.1 } }
    assert.equal(problem, (select(2, pcall(brain.update, brain, 0))))
    assert.same({ "start a", "stop a failure" }, log)
    assert.equal("b a", choices(brain, 1, 2))
  end)
end)

describe("a hook that raises", function()
  it("at the start fails the decision, which gets its stop and no action", function()
    local log = {}
    local decision = brains.logged(log, { name = "a", action = print })
    decision.on_start = boom
    local brain, messages = tolerant { decision }
    assert.same({ "a", nil, "failure" }, { brain:update(0) })
    assert.same({ "stop a failure" }, log)
    expect.mentions(messages[1], "on_start: boom")
  end)

  it("at the stop does not keep the next from starting", function()
    local log, agent = {}, { a = 1 }
    local b = brains.logged(log, { name = "b", weight = 0.5 })
    local brain = brains.new({ brains.by_field("a", { on_stop = boom }), b }, { agent = agent })
    brain:think(0)
    agent.a = 0
    refused(brain, "think", 1, "on_stop: boom")
    assert.equal("b", choices(brain, 2))
    assert.same({ "start b" }, log)
  end)

  it("as on_error itself raises, and leaves the brain usable", function()
    local agent = {}
    local brain = brains.new({ brains.by_field "a" }, { agent = agent, on_error = boom })
    refused(brain, "think", 0, "boom")
    agent.a = 1
    assert.equal("a", choices(brain, 1))
  end)
end)

describe("a callback", function()
  it("cannot think its own brain", function()
    for _, method in ipairs { "think", "update" } do
      for _, key in ipairs { "when", "on_start", "action" } do
        local brain, armed = nil, false
        local function again()
          return not armed or brain[method](brain, 0)
        end
        brain = brains.new { { name = "a", [key] = again } }
        brain:update(0)
        brain:finish(0)
        armed = true
        refused(brain, "update", 0, "brain:" .. method, "from inside")
        armed = false
        brain:think(1)
        assert.equal("a", choices(brain, 2))
      end
    end
  end)

  it("may think another brain, but not without end", function()
    local package
    local function ask(agent)
      if agent.depth == 0 then return 0.5 end
      return brains.score(whim.brain { agent = { depth = agent.depth - 1 }, packages = { package } })
    end
    package =
      whim.package { name = "p", decisions = { { name = "a", considerations = { { input = ask } } } } }
    assert.equal(0.5, ask { depth = 20 })
    expect.error(function()
      ask { depth = math.huge }
    end, "too deeply")
    assert.equal(0.5, ask { depth = 20 })
  end)

  it("may empty the list that is being scored", function()
    local agent = {}
    local function input(_, target)
      for i = #agent.things, 1, -1 do
        agent.things[i] = nil
      end
      if target.worth % 100 == 0 then collectgarbage() end
      return target.worth / 1000
    end
    local brain = brains.new(
      { { name = "a", targets = "agent.things", considerations = { { input = input } } } },
      { agent = agent }
    )
    agent.things = {}
    for i = 1, 500 do
      agent.things[i] = { worth = i }
    end
    assert.same({ "a", { worth = 500 }, 0.5 }, { brain:think(0) })
    assert.is_nil(brain:think(1))
  end)

  it("makes changes that take effect when the current call ends", function()
    local log = {}
    local function action(_, _, run)
      run.brain:finish(run.now, "failure")
      run.brain:force(run.now, "b")
      log[#log + 1] = "still " .. run.brain:current()
      return "running"
    end
    local brain = brains.new {
      brains.logged(log, { name = "a", action = action }),
      brains.logged(log, { name = "b", weight = 0 }),
    }
    brain:update(0)
    assert.same({ "start a", "still a", "stop a failure", "start b" }, log)
  end)

  it("that is an input may give orders too", function()
    local brain
    local function when()
      brain:remove_package "test"
      brain:finish(0)
      return true
    end
    brain = brains.new { { name = "a", when = when } }
    assert.equal("a -", choices(brain, 0, 1))
  end)

  it("that yields and is never resumed leaves the brain usable", function()
    local yields = true
    local function action()
      if yields then coroutine.yield() end
      return true
    end
    local brain = brains.new { { name = "a", action = action } }
    coroutine.resume(coroutine.create(brain.update), brain, 0)
    yields = false
    brain:update(1)
    assert.same({ "a", nil, "success" }, { brain:update(2) })
  end)
end)

describe("whatever callbacks do at random", function()
  local function play(seed)
    local rng, open, brain, now, starts = whim.rng(seed), nil, nil, 0, 0
    local extra
    -- stylua: ignore
    local mischief = {
      boom,
      function() brain:think(now) end,
      function() brain:finish(now, rng:chance(0.5)) end,
      function() brain:force(now, "a") end,
      function() brain:add_package(extra, { duration = 3 }) end,
      function() brain:remove_package "extra" end,
      function() brain:add_priority { decision = "b", boost = 3, duration = 2 } end,
      function() brain:emit "bell" end,
      function() brain:explain(now) end,
    }
    local function misbehave()
      if rng:chance(0.08) then mischief[rng:random(#mischief)]() end
      return rng:random()
    end
    local faults = {}
    local function decision(name)
      return {
        name = name,
        considerations = { { input = misbehave } },
        on_start = function(_, _, run)
          if open then faults[#faults + 1] = "two starts" end
          open, starts = run, starts + 1
          misbehave()
        end,
        on_stop = function(_, _, run)
          if open ~= run then faults[#faults + 1] = "a stop without its start" end
          open = nil
          misbehave()
        end,
        action = function(_, _, run)
          if open ~= run then faults[#faults + 1] = "an action outside its run" end
          return misbehave() < 0.3 or "running"
        end,
      }
    end
    extra = whim.package { name = "extra", decisions = { decision "c" }, on = { bell = misbehave } }
    brain = brains.new({ decision "a", decision "b" }, { on_error = seed % 2 == 0 and misbehave or nil })
    for _ = 1, 60 do
      now = now + 1
      local ok, problem =
        pcall(rng:chance(0.2) and mischief[rng:random(#mischief)] or brain.update, brain, now)
      assert(ok or problem:find "boom" or problem:find "from inside" or problem:find "too deeply", problem)
      assert((open ~= nil) == (brain:current() ~= nil), ("seed %d, tick %d"):format(seed, now))
    end
    assert.same({}, faults)
    return starts
  end

  it("every start gets exactly one stop", function()
    local starts, seeds = 0, tonumber(os.getenv "WHIM_SEEDS") or 100
    for seed = 1, seeds do
      starts = starts + play(seed)
    end
    assert.is_true(starts > 10 * seeds)
  end)
end)
