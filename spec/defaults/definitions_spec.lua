local whim = require "whim"

local function refused(words, work, ...)
  local ok, message = pcall(work, ...)
  assert.is_false(ok)
  assert.matches(words, message, 1, true)
end

local function one(decision)
  decision.name = decision.name or "act"
  return { name = "test", decisions = { decision } }
end

describe("the luck of random()", function()
  local function scores(definition)
    local package, found = whim.package(definition), {}
    for seed = 1, 20 do
      local brain = whim.brain { agent = { on = true }, packages = { package }, seed = seed }
      found[seed] = select(3, brain:think(0)) or 0
    end
    return found
  end

  local function scored_by(consideration)
    return scores(one { considerations = { consideration } })
  end

  it("stays when a consideration gains a name", function()
    assert.same(scored_by { input = "random()" }, scored_by { name = "mood", input = "random()" })
  end)

  it("stays when the expression is spaced or padded otherwise", function()
    local plain = scored_by { input = "random()*random()" }
    assert.same(plain, scored_by { input = "  1 * ( random( )  *  random() ) -- twice" })
  end)

  it("stays when a condition gains a part", function()
    assert.same(scores(one { when = "random() < 0.5" }), scores(one { when = "agent.on and random() < 0.5" }))
  end)

  it("differs between calls, conditions, and names that a message would cut short", function()
    local long = ("x"):rep(200)
    local function named(name)
      return scores(one { name = name, considerations = { { input = "random()" } } })
    end
    assert.not_same(named(long .. "a"), named(long .. "b"))
    local half = scores(one { when = "random() < 0.5" })
    assert.not_same(half, scores(one { when = "random() < 0.5 and random() < 0.5" }))
    assert.not_same(half, scores(one { when = "random() < 0.5", from = { when = "random() < 0.5" } }))
  end)

  it("is the same for an added priority in a crowd and in brains", function()
    local function new_package()
      return whim.package { name = "test", decisions = { { name = "rest" }, { name = "work", weight = 0.8 } } }
    end
    local rule, units = { decision = "work", boost = 2, when = "random() < 0.5" }, {}
    for k = 1, 200 do
      units[k] = {}
    end
    local crowd = whim.crowd { capacity = 200, packages = { new_package() }, seed = 7 }
    crowd:gather(units)
    crowd:add_priority(rule)
    crowd:think(0)
    local package, working = new_package(), 0
    for k = 1, 200 do
      local brain = whim.brain { agent = units[k], packages = { package }, rng = whim.rng(7):split(k) }
      brain:add_priority(rule)
      local name = brain:think(0)
      assert.equal(name, (crowd:choice(k)))
      working = working + (name == "work" and 1 or 0)
    end
    assert.near(100, working, 25)
  end)
end)

describe("a decision with no targets", function()
  it("refuses every input that needs one", function()
    for place, decision in pairs {
      ["range[1]"] = { considerations = { { input = "agent.hp", range = { "target.min", 9 } } } },
      ["range[2]"] = { considerations = { { input = "agent.hp", range = { 0, "target.max" } } } },
      input = { considerations = { { input = "target" } } },
      when = { when = "agent.ready and target.alive" },
    } do
      refused(
        place .. ": target cannot be used here: the decision has no targets",
        whim.package,
        one(decision)
      )
    end
  end)

  it("accepts an input that does without", function()
    local package = whim.package(one { considerations = { { input = "target and target.hp or 0.5" } } })
    assert.equal(0.5, (select(3, whim.brain({ agent = {}, packages = { package } }):think(0))))
  end)
end)
