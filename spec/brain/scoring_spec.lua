local brains = require "spec.support.brains"
local expect = require "spec.support.expect"
local whim = require "whim"

local function score_of(considerations, keys)
  local decision = keys or {}
  decision.name, decision.considerations = "only", considerations
  return brains.score(brains.new { decision })
end

local function repeated(count, input)
  local considerations = {}
  for i = 1, count do
    considerations[i] = { input = input }
  end
  return considerations
end

describe("a score", function()
  it("compensates for the number of factors", function()
    expect.near(0.859068, score_of(repeated(6, "0.9")), 1e-6)
    expect.near(0.296296, score_of(repeated(3, "0.5")), 1e-6)
    assert.equal(0.125, score_of(repeated(3, "0.5"), { compensate = false }))
  end)

  it("counts neither adds nor ranks as factors", function()
    local considerations =
      { { input = "0.5" }, { input = "0.5", add = 4 }, { input = "1", add = -1 }, { input = "1", rank = 1 } }
    assert.equal((2 + 4 * 0.5 - 1) * 0.5, score_of(considerations, { weight = 2 }))
  end)

  it("scales an input by its range, which may run backwards or be worked out", function()
    assert.equal(0.25, score_of { { input = "25", range = { 0, 100 } } })
    assert.equal(0.75, score_of { { input = "7.5", range = { 30, 0 } } })
    assert.equal(1, score_of { { input = "49", range = { 0, 49 } } })
    assert.equal(1, score_of { { input = "1 / 0" } })
    assert.equal(0.5, score_of({ { input = "4", range = { 0, "params.far" } } }, { params = { far = 8 } }))
  end)

  it("takes booleans, curve functions, curve objects and a piecewise curve's own units", function()
    assert.equal(1, score_of { { input = "2 > 1" } })
    assert.is_nil(score_of { { input = "2 < 1" } })
    assert.equal(0.5, score_of { { input = "0.25", curve = math.sqrt } })
    assert.equal(0.25, score_of { { input = "0.5", curve = whim.curve "quadratic" } })
    local hunger = { "piecewise", points = { { 0, 1 }, { 15, 1 }, { 25, 0.75 }, { 40, 0.3 } } }
    assert.equal(0.875, score_of { { input = "20", curve = hunger } })
  end)

  it("of 0 or less, or under min_score, is never chosen", function()
    assert.is_nil(score_of({}, { weight = 0 }))
    assert.is_nil(score_of { { input = "1", add = -2 } })
    assert.is_nil(score_of({ { input = "0.4" } }, { min_score = 0.5 }))
    assert.equal(0.5, score_of({ { input = "0.5" } }, { min_score = 0.5 }))
  end)

  it("stays finite when weights are huge", function()
    assert.is_true(score_of({ { input = "1", add = 1e308 } }, { weight = 1e308 }) < math.huge)
  end)
end)

describe("rank", function()
  it("beats any score while its consideration is at least a half", function()
    local agent = { near = 0.49 }
    local melee = { name = "melee", weight = 0.1, considerations = { { input = "agent.near", rank = 1 } } }
    local brain = brains.new({ { name = "shoot", weight = 100 }, melee }, { agent = agent })
    assert.equal("shoot", (brain:think(0)))
    agent.near = 0.5
    assert.equal("melee", (brain:think(1)))
  end)

  it("is nothing without a score", function()
    assert.equal(
      "b",
      (brains.new({ { name = "a", rank = 2, weight = 0 }, { name = "b", rank = -5 } }):think(0))
    )
  end)
end)

describe("when", function()
  it("follows Lua's truth, and keeps considerations from running", function()
    local agent = {}
    local brain = brains.new(
      { { name = "a", when = "agent.gun", considerations = { { input = "agent.gun.ammo" } } } },
      { agent = agent }
    )
    assert.is_nil(brain:think(0))
    agent.gun = { ammo = 1 }
    assert.equal("a", (brain:think(1)))
  end)

  it("guards each target", function()
    local armed = { gun = { ammo = 0.5 } }
    local decision = {
      name = "a",
      targets = "agent",
      when = "target.gun",
      considerations = { { input = "target.gun.ammo" } },
    }
    assert.same({ "a", armed, 0.5 }, { brains.new({ decision }, { agent = { {}, armed, {} } }):think(0) })
  end)
end)

describe("targets", function()
  it("that are nil, false or empty give no option, and run no consideration", function()
    local agent = {}
    local brain = brains.new(
      { { name = "a", targets = "agent.things", considerations = { { input = "agent.no" } } } },
      { agent = agent }
    )
    assert.is_nil(brain:think(0))
    for _, things in ipairs { false, {} } do
      agent.things = things
      assert.is_nil(brain:think(0))
    end
  end)

  it("tie to the current one, then to the first", function()
    local a, b, c = { worth = 0.4 }, { worth = 0.5 }, { worth = 0.5 }
    local brain = brains.new({ brains.by_worth "take" }, { agent = { things = { a, b, c } } })
    assert.equal(b, (select(2, brain:think(0))))
    a.worth = 0.5
    assert.equal(b, (select(2, brain:think(1))))
    brain:finish(1)
    assert.equal(a, (select(2, brain:think(2))))
  end)

  it("are found at any place in a list of any length", function()
    for count = 1, 70 do
      local things = {}
      for i = 1, count do
        things[i] = setmetatable({}, { __index = { worth = 0.25 } })
      end
      local brain = brains.new({ brains.by_worth "take" }, { agent = { things = things } })
      for _, place in ipairs { count, 1, math.ceil(count / 2) } do
        things[place].worth = 0.5
        assert(select(2, brain:think(0)) == things[place])
        things[place].worth = nil
      end
    end
  end)

  it("may be strings or numbers", function()
    local decision =
      { name = "go", targets = "agent", considerations = { { input = 'target == "inn" or target == 3' } } }
    assert.equal("inn", (select(2, brains.new({ decision }, { agent = { "well", "inn" } }):think(0))))
    assert.equal("3", tostring((select(2, brains.new({ decision }, { agent = { 2, 3 } }):think(0)))))
  end)

  it("that are fresh tables stay the same target by id", function()
    local log, latest = {}, nil
    local function spots()
      latest = { name = "b", x = 2, worth = 0.9 }
      return { { name = "a", x = 1, worth = 0.5 }, latest }
    end
    local decision = brains.logged(log, brains.by_worth("go", { id = "target.x" }))
    decision.targets = spots
    local brain = brains.new { decision }
    assert.equal("go go go", brains.choices(brain, 0, 1, 2))
    assert.same({ "start go b" }, log)
    assert.equal(latest, (select(2, brain:current())))
  end)
end)

describe("from", function()
  local strike = {
    weight = 2,
    compensate = false,
    when = "agent.armed",
    tags = { "attack" },
    params = { reach = 4, power = 0.5 },
    considerations = { { input = "1", range = { 0, "params.reach" } } },
  }
  local smite = {
    name = "smite",
    from = strike,
    weight = 8,
    when = "agent.holy",
    tags = { "magic" },
    params = { reach = 2 },
    considerations = { { input = "params.power" } },
  }

  it("appends considerations and tags, merges params, and overrides the rest", function()
    local brain = brains.new({ smite }, { agent = { armed = true, holy = true } })
    assert.equal(8 * 0.5 * 0.5, brains.score(brain))
    brain:add_priority { tag = "attack", boost = 2 }
    brain:add_priority { tag = "magic", boost = 3 }
    assert.equal(12, brains.score(brain))
  end)

  it("needs both whens", function()
    assert.is_nil(brains.new({ smite }, { agent = { armed = true } }):think(0))
    assert.is_nil(brains.new({ smite }, { agent = { holy = true } }):think(0))
  end)

  it("may name a decision of the same package", function()
    local brain = brains.new { { name = "a", weight = 2, rank = 1 }, { name = "b", from = "a", weight = 3 } }
    assert.same({ "b", nil, 3 }, { brain:think(0) })
  end)
end)
