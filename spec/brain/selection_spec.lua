local brains = require "spec.support.brains"
local expect = require "spec.support.expect"
local whim = require "whim"

local function weights(...)
  local decisions = {}
  for i, weight in ipairs { ... } do
    decisions[i] = { name = string.char(96 + i), weight = weight }
  end
  return decisions
end

local function expect_shares(chances, decisions, select, agent)
  local brain = brains.new(decisions, { select = select, agent = agent })
  expect.shares(chances, 4000, function()
    brain:finish(0)
    return (brain:think(0))
  end)
end

describe("selection", function()
  it("is among the highest rank that scores, above the cutoff", function()
    local decisions = weights(0, 10, 5, 1, 100)
    decisions[1].rank, decisions[2].rank, decisions[3].rank, decisions[4].rank = 2, 1, 1, 1
    expect_shares({ b = 2 / 3, c = 1 / 3 }, decisions, { "weighted", cutoff = 0.5 })
  end)

  it("gives a decision with eight targets no more chance than one with none", function()
    local decisions = weights(1, 1)
    decisions[1].targets = "agent"
    expect_shares({ a = 0.5, b = 0.5 }, decisions, "weighted", { 1, 2, 3, 4, 5, 6, 7, 8 })
  end)

  it("by odds, and among the top few", function()
    local total = 3 / 20 + 5 / 18 + 7 / 16 + 8 / 15
    local odds = { a = 3 / 20 / total, b = 5 / 18 / total, c = 7 / 16 / total, d = 8 / 15 / total }
    expect_shares(odds, weights(3, 5, 7, 8), "odds")
    expect_shares({ c = 7 / 15, d = 8 / 15 }, weights(3, 5, 7, 8), { "weighted", top = 2 })
  end)

  it("of the best draws a tie, unless ties go to the first", function()
    expect_shares({ b = 0.5, c = 0.5 }, weights(1, 2, 2), "best")
    expect_shares({ b = 1 }, weights(1, 2, 2), { "best", ties = "first" })
  end)

  it("of the best lets the current option win a tie", function()
    local agent = { a = 0.4, b = 0.5 }
    local brain = brains.new(
      { brains.by_field "a", brains.by_field "b" },
      { agent = agent, select = { "best", ties = "first" } }
    )
    brain:think(0)
    agent.a = 0.5
    assert.equal("b b b", brains.choices(brain, 1, 2, 3))
  end)

  it("of the first takes the first that scores", function()
    local agent = { a = 0, b = 0.1, c = 1 }
    local brain = brains.new(
      { brains.by_field "a", brains.by_field "b", brains.by_field "c" },
      { agent = agent, select = "first" }
    )
    assert.equal("b", (brain:think(0)))
    agent.a = 0.01
    assert.equal("a", (brain:think(1)))
  end)

  it("repeats with a seed, and takes a generator", function()
    local function story(options)
      options.select = "weighted"
      return brains.choices(brains.new(weights(1, 1, 1), options), 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)
    end
    assert.equal(story { seed = 5 }, story { rng = whim.rng(5) })
    assert.not_equal(story { seed = 5 }, story { seed = 6 })
  end)
end)

describe("a random method", function()
  local function running()
    return "running"
  end

  -- A brain that is running "a", which scores as much as the best.
  local function running_a(select)
    local agent = { a = 0.4, b = 0, c = 0, urgent = 0 }
    local decisions = {}
    for i, name in ipairs { "a", "b", "c", "urgent" } do
      decisions[i] = brains.by_field(name, { action = running, rank = name == "urgent" and 1 or 0 })
    end
    local brain = brains.new(decisions, { agent = agent, select = select })
    brain:update(0)
    return brain, agent
  end

  local function stays(brain)
    for now = 1, 40 do
      if brain:update(now) ~= "a" then return false end
    end
    return true
  end

  it("draws afresh at every think when no action is running", function()
    local brain = brains.new(weights(1, 3), { select = "weighted" })
    expect.shares({ a = 0.25, b = 0.75 }, 2000, function()
      return (brain:think(0))
    end)
  end)

  it("keeps a running option until its share of the best halves", function()
    local brain, agent = running_a "weighted"
    agent.b = 0.79
    assert.is_true(stays(brain))
    agent.a = 0.001
    assert.is_false(stays(brain))
  end)

  it("drops a running option that is outranked, or leaves the cutoff or the top", function()
    local brain, agent = running_a "weighted"
    agent.urgent = 0.01
    assert.equal("urgent", (brain:update(1)))
    brain, agent = running_a { "weighted", cutoff = 0.9 }
    agent.b = 0.5
    assert.equal("b", (brain:update(1)))
    brain, agent = running_a { "weighted", top = 2 }
    agent.b = 0.5
    assert.is_true(stays(brain))
    agent.c = 0.5
    assert.not_equal("a", (brain:update(50)))
  end)
end)
