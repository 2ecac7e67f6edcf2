local brains = require "spec.support.brains"
local expect = require "spec.support.expect"
local whim = require "whim"

local function tagged(options)
  return brains.new({ { name = "a", tags = { "calm", "quiet" } } }, options)
end

local function score_with(...)
  local brain = tagged()
  for _, rule in ipairs { ... } do
    brain:add_priority(rule)
  end
  return brains.score(brain)
end

describe("a priority", function()
  it("lasts if it replaced a timed one whose clock had not started", function()
    local brain = tagged()
    brain:add_priority { tag = "calm", boost = 2, duration = 1 }
    brain:add_priority { tag = "calm", boost = 3 }
    brain:think(0)
    brain:add_priority { tag = "calm", boost = 5, duration = 1 }
    assert.equal(15, select(3, brain:think(5)))
    assert.equal(3, select(3, brain:think(7)))
  end)

  it("has four named sizes each way, or is the multiplier", function()
    local sizes =
      { small = { 1.1, 0.9 }, medium = { 1.25, 0.75 }, large = { 1.5, 0.5 }, extreme = { 2, 0.25 } }
    for size, multipliers in pairs(sizes) do
      assert.same(
        multipliers,
        { score_with { tag = "calm", boost = size }, score_with { tag = "calm", cut = size } }
      )
    end
    assert.equal(7, score_with { decision = "a", boost = 7 })
    assert.is_nil(score_with { cut = 0 })
  end)

  it("must match in all that it gives", function()
    assert.equal(2, score_with { tag = "calm", decision = "a", boost = 2 })
    assert.equal(1, score_with { tag = "calm", decision = "b", boost = 2 })
    assert.equal(1, score_with { tag = "calm", target = {}, boost = 2 })
  end)

  it("lifts a light decision over one declared before it", function()
    local brain = brains.new {
      decisions = { { name = "heavy", weight = 0.7 }, { name = "light", weight = 0.4, tags = { "t" } } },
      priorities = { { tag = "t", boost = "extreme", when = "now > 0" } },
    }
    assert.equal("heavy light", brains.choices(brain, 0, 1))
  end)

  it("that is added replaces one with the same name, or with no name the same match", function()
    assert.equal(3, score_with({ tag = "calm", boost = 2 }, { tag = "calm", boost = 3 }))
    assert.equal(6, score_with({ tag = "calm", boost = 2 }, { tag = "quiet", boost = 3 }))
    assert.equal(
      3,
      score_with({ name = "n", tag = "calm", boost = 2 }, { name = "n", tag = "quiet", boost = 3 })
    )
    assert.equal(6, score_with({ name = "n", tag = "calm", boost = 2 }, { tag = "calm", boost = 3 }))
  end)

  it("that a package declares stacks, and reaches other packages while its own is awake", function()
    local world = { storm = true }
    local brain, rule = tagged { world = world }, { tag = "calm", boost = 2 }
    brain:add_package(whim.package { name = "storm", when = "world.storm", priorities = { rule, rule } })
    assert.equal(4, brains.score(brain))
    world.storm = false
    assert.equal(1, brains.score(brain))
  end)

  it("runs out, or is removed by its key", function()
    local brain = tagged()
    local timed, lasting =
      brain:add_priority { tag = "calm", boost = 2, duration = 5 }, brain:add_priority { boost = 3 }
    assert.same({ 6, 6, 3 }, { brains.score(brain, 10), brains.score(brain, 14), brains.score(brain, 15) })
    assert.is_false(brain:remove_priority(timed))
    assert.is_true(brain:remove_priority(lasting))
    assert.equal(1, brains.score(brain, 15))
  end)

  it("marks one target, by id where there is one", function()
    local ogre, rat = { worth = 0.3, id = 1 }, { worth = 0.5, id = 2 }
    for id, mark in pairs { [false] = ogre, ["target.id"] = { id = 1 } } do
      for _, when in ipairs { false, "now >= 0" } do
        local brain = brains.new(
          { brains.by_worth("hit", { id = id or nil }) },
          { agent = { things = { rat, ogre } } }
        )
        brain:add_priority { target = mark, boost = "extreme", when = when or nil }
        assert.same({ "hit", ogre, 0.6 }, { brain:think(0) })
      end
    end
  end)

  it("may ask about the target, or be a function", function()
    local ogre, rat = { worth = 0.3, big = true }, { worth = 0.5 }
    local function is_big(_, target)
      return target and target.big
    end
    for _, when in ipairs { "target.big", is_big } do
      local brain = brains.new(
        { { name = "idle", weight = 0.4 }, brains.by_worth "hit" },
        { agent = { things = { rat, ogre } } }
      )
      brain:add_priority { boost = 2, when = when }
      assert.same({ "hit", ogre, 0.6 }, { brain:think(0) })
    end
  end)

  it("that is refused changes nothing", function()
    local brain = tagged()
    for _, rule in ipairs { {}, { boost = 0.5 }, { boost = 2, cut = 0.5 }, { boost = 2, when = "1 +" } } do
      expect.error(function()
        brain:add_priority(rule)
      end, "brain:add_priority")
    end
    assert.equal(1, brains.score(brain))
  end)
end)

it("a priority that has been removed does not keep its target alive", function()
  local brain, targets = tagged(), setmetatable({}, { __mode = "k" })
  for now = 1, 20 do
    local target = {}
    targets[target] = true
    brain:remove_priority(brain:add_priority { target = target, boost = 2 })
    brain:think(now)
  end
  collectgarbage()
  collectgarbage()
  local alive = 0
  for _ in pairs(targets) do
    alive = alive + 1
  end
  -- The stack may still have the last.
  assert(alive <= 1, alive .. " targets are alive")
end)
