-- Momentum, commitment, cooldowns, retries and orders.
local brains = require "spec.support.brains"
local expect = require "spec.support.expect"

local by_field, by_worth, choices = brains.by_field, brains.by_worth, brains.choices

describe("momentum", function()
  it("stops dithering, but yields to a clear winner", function()
    local agent = { a = 0.52, b = 0.5 }
    local brain = brains.new({ by_field "a", by_field "b" }, { agent = agent, momentum = 0.25 })
    for now = 1, 10 do
      assert.equal("a", (brain:think(now)))
      agent.a, agent.b = agent.b, agent.a
    end
    agent.b = 0.9
    assert.equal("b", (brain:think(11)))
  end)

  it("fades in a straight line", function()
    local brain = brains.new { { name = "a", momentum = 1, momentum_fade = 4 } }
    local scores = {}
    for i, now in ipairs { 10, 11, 13, 14, 99 } do
      scores[i] = brains.score(brain, now)
    end
    assert.same({ 1, 1.75, 1.25, 1, 1 }, scores)
  end)

  it("belongs to one target", function()
    local a, b = { worth = 0.5 }, { worth = 0.4 }
    local brain = brains.new({ by_worth("take", { momentum = 0.5 }) }, { agent = { things = { a, b } } })
    brain:think(0)
    b.worth = 0.7
    assert.same({ "take", a, 0.75 }, { brain:think(1) })
    b.worth = 0.8
    assert.same({ "take", b, 0.8 }, { brain:think(2) })
  end)
end)

describe("a commitment", function()
  local function committed(commit)
    local agent = { a = 0.5, b = 0, urgent = 0 }
    local decisions =
      { by_field("a", { commit = commit, min_score = 0.3 }), by_field "b", by_field("urgent", { rank = 1 }) }
    local brain = brains.new(decisions, { agent = agent })
    brain:think(0)
    agent.a, agent.b = 0.1, 1
    return brain, agent
  end

  it("holds for its time, with a tolerance, even under min_score", function()
    assert.equal("a a b", choices(committed(0.3), 0.1, 0.29, 0.3 - 1e-12))
  end)

  it("of true holds until the decision ends", function()
    local brain = committed(true)
    assert.equal("a", choices(brain, 1e9))
    brain:finish(1e9)
    assert.equal("b", choices(brain, 1e9))
  end)

  it("yields to a higher rank, or a score of 0", function()
    local brain, agent = committed(true)
    agent.urgent = 0.01
    assert.equal("urgent", choices(brain, 1))
    brain, agent = committed(true)
    agent.a = 0
    assert.equal("b", choices(brain, 1))
  end)

  it("ends with the loss of its target", function()
    local a, b = { worth = 0.5 }, { worth = 0.1 }
    local agent = { things = { a, b } }
    local brain = brains.new({ by_worth("take", { commit = true }) }, { agent = agent })
    brain:think(0)
    b.worth, agent.things = 1, { b, a }
    assert.equal(a, (select(2, brain:think(1))))
    agent.things = { b }
    assert.equal(b, (select(2, brain:think(2))))
  end)
end)

describe("a cooldown", function()
  local function cooling_since(now)
    local brain = brains.new { { name = "a", cooldown = 5 }, { name = "b", weight = 0.1 } }
    brain:think(now)
    brain:finish(now)
    return brain
  end

  it("passes between thinks", function()
    assert.equal("a", choices(cooling_since(0), 6))
    assert.equal("b b a", choices(cooling_since(0), 0, 4.9, 5))
  end)

  it("means the same after time is rewound", function()
    assert.equal("b b a", choices(cooling_since(3600), 0, 4.9, 5))
  end)

  it("begins when the decision is displaced", function()
    local agent = { a = 0.5, b = 0 }
    local brain = brains.new({ by_field("a", { cooldown = 5 }), by_field "b" }, { agent = agent })
    brain:think(0)
    agent.b = 1
    brain:think(10)
    agent.b = 0
    assert.equal("- a", choices(brain, 14, 15))
  end)

  it("does not begin with a change of target, which is a stop and a start", function()
    local log, things = {}, { { name = "A", worth = 0.4 } }
    local brain = brains.new(
      { brains.logged(log, by_worth("eat", { cooldown = 100 })) },
      { agent = { things = things } }
    )
    brain:think(0)
    things[2] = { name = "B", worth = 0.9 }
    assert.equal("eat eat", choices(brain, 1, 2))
    assert.same({ "start eat A", "stop eat A interrupted", "start eat B" }, log)
  end)
end)

describe("retry", function()
  it("leaves out only the target that failed", function()
    local a, b = { worth = 0.9 }, { worth = 0.4 }
    local brain = brains.new({ by_worth("take", { retry = 5 }) }, { agent = { things = { a, b } } })
    brain:think(0)
    brain:finish(1, "failure")
    assert.equal(b, (select(2, brain:think(5.9))))
    assert.equal(a, (select(2, brain:think(6))))
    brain:finish(6, "success")
    assert.equal(a, (select(2, brain:think(6))))
  end)

  it("leaves out a decision that has no targets", function()
    local brain = brains.new { { name = "a", retry = 2 } }
    brain:think(0)
    brain:finish(0, false)
    assert.equal("- a", choices(brain, 1, 2))
  end)
end)

describe("force", function()
  it("ignores score, rank and cooldown until the decision ends", function()
    local log = {}
    local bow = brains.logged(log, { name = "bow", weight = 0, cooldown = 100 })
    local brain = brains.new { brains.logged(log, { name = "fight", rank = 5 }), bow }
    brain:think(0)
    for now = 1, 2 do
      brain:force(now, "bow")
      assert.equal("bow bow", choices(brain, now, now))
      brain:finish(now)
    end
    assert.equal("fight", choices(brain, 3))
    local expected =
      "start fight,stop fight interrupted,start bow,stop bow success,start bow,stop bow success,start fight"
    assert.equal(expected, table.concat(log, ","))
  end)

  it("takes a target that is in no list", function()
    local brain, stranger = brains.new { by_worth "take" }, {}
    brain:force(0, "take", stranger)
    assert.same({ "take", stranger, "running" }, { brain:update(1) })
  end)

  it("refuses an unknown decision, or a missing target", function()
    local brain = brains.new { by_worth "take" }
    expect.error(function()
      brain:force(0, "taek")
    end, 'did you mean "take"')
    expect.error(function()
      brain:force(0, "take")
    end, "needs a target")
    assert.is_nil(brain:current())
  end)
end)
