local expect = require "spec.support.expect"
local random_package = require "spec.support.random_package"
local whim = require "whim"

local function brain_of(decisions, options, priorities)
  options = options or {}
  options.agent, options.seed = options.agent or {}, 1
  options.packages = { whim.package { name = "test", decisions = decisions, priorities = priorities } }
  return whim.brain(options)
end

local IDLE = { name = "idle", weight = 0.2 }

local function status_of(brain, now, name)
  for _, option in ipairs(brain:explain(now).options) do
    if option.decision == name then return option.status end
  end
end

describe("brain:explain", function()
  it("gives every term of every option, best first", function()
    local near, far = { name = "near", x = 6, y = 0 }, { name = "far", x = 24, y = 0 }
    local brain = brain_of(
      {
        IDLE,
        {
          name = "attack",
          targets = "agent.enemies",
          weight = 2,
          considerations = {
            { name = "close", input = "distance(agent, target)", range = { 30, 0 }, curve = "quadratic" },
            { input = "agent.rage", add = 0.5 },
          },
        },
      },
      { agent = { x = 0, y = 0, rage = 0.4, enemies = { far, near } } },
      { { decision = "attack", boost = "large" } }
    )
    local explanation = brain:explain(0)
    local first, second, third = explanation.options[1], explanation.options[2], explanation.options[3]
    assert.same(
      { "attack", near, near, "idle", far },
      { explanation.choice, explanation.target, first.target, second.decision, third.target }
    )
    expect.near((2 + 0.5 * 0.4) * 0.8 ^ 2 * 1.5, first.score)
    expect.near((2 + 0.5 * 0.4) * 0.2 ^ 2 * 1.5, third.score)
    assert.same(
      { "test", "chosen", "outscored", 0, 1.5 },
      { first.package, first.status, third.status, first.rank, first.priority }
    )
    assert.same({ { name = 'decision "attack"', multiplier = 1.5 } }, first.priorities)
    local close = first.considerations[1]
    assert.same({ "close", 6, "agent.rage" }, { close.name, close.input, first.considerations[2].name })
    expect.near(0.8, close.x)
    expect.near(0.64, close.y)
    expect.mentions(
      tostring(explanation),
      "attack    near       0  2.112  chosen     close: 6 -> 0.640; agent.rage"
    )
  end)

  it("changes nothing, not even the generator, at whatever time it is asked", function()
    for seed = 1, 12 do
      local rng = whim.rng(seed)
      local agents, world = random_package.scene(rng, 5)
      local package = whim.package(random_package.definition(rng, { noise = true, functions = true }))
      local gift = whim.package(random_package.definition(rng, { name = "gift" }))
      local asked, left = {}, {}
      for _, side in ipairs { asked, left } do
        side.rng = whim.rng(seed)
        side.brain = whim.brain {
          agent = agents[1],
          world = world,
          packages = { package },
          rng = side.rng,
          select = "weighted",
        }
      end
      for now = 1, 20 do
        local rule = rng:chance(0.2) and random_package.priority(rng, agents)
        for _, side in ipairs { asked, left } do
          if rule then side.brain:add_priority(rule) end
          if now == 5 then side.brain:add_package(gift, { duration = 6 }) end
        end
        asked.brain:explain(now + rng:random(-30, 30))
        asked.brain:why_not(now + 100, "d1")
        local foretold = asked.brain:explain(now)
        local name, target, score = left.brain:think(now)
        local asked_name, asked_target, asked_score = asked.brain:think(now)
        assert(name == asked_name and target == asked_target and score == asked_score, "seed " .. seed)
        assert(name == foretold.choice and target == foretold.target, "seed " .. seed)
        random_package.stir(rng, agents, world)
      end
      assert.same(left.rng:save(), asked.rng:save())
      assert.same(left.brain:save(), asked.brain:save())
    end
  end)

  it("runs no callback, even for a grant that has run out", function()
    local calls = 0
    local function count()
      calls = calls + 1
    end
    local brain = brain_of({ { name = "idle", weight = 0.1, on_start = count } }, { on_error = count })
    local broken = { name = "broken", considerations = { { input = "agent.none" } } }
    brain:add_package(
      whim.package { name = "gift", decisions = { { name = "dance", on_stop = count }, broken } },
      { duration = 1 }
    )
    brain:think(0)
    calls = 0
    assert.same(
      { "dance", "idle", "dance", 0 },
      { brain:explain(0).choice, brain:explain(5).choice, (brain:current()), calls }
    )
  end)

  it("reports each error without raising, and still scores the rest", function()
    local brain = brain_of {
      IDLE,
      { name = "missing", considerations = { { input = "agent.health" } } },
      { name = "raising", when = error },
      { name = "listless", targets = "1" },
    }
    local explanation = brain:explain(0)
    assert.same({ "idle", 3 }, { explanation.choice, #explanation.errors })
    for i = 2, 4 do
      assert.equal("error", explanation.options[i].status)
    end
    expect.mentions(tostring(explanation), 'error: package "test", decision "missing"', "agent.health is nil")
  end)

  it("names the fix for an input that the default range clamps, and for no other", function()
    local function printed(health, range)
      local considerations = { { input = "agent.health", range = range } }
      local brain = brain_of(
        { { name = "rest", considerations = considerations } },
        { agent = { health = health } }
      )
      return tostring(brain:explain(0))
    end
    expect.mentions(printed(80), "agent.health: 80 -> 1.000 (clamped: give it a range)")
    assert.is_nil(printed(1):find "range")
    assert.is_nil(printed(80, { 0, 1 }):find "range")
  end)

  it("warns of a priority that matches nothing, and says why a decision has no options", function()
    local decisions = { { name = "nap", tags = { "rest" }, targets = "agent.beds" } }
    local brain = brain_of(decisions, nil, { { tag = "rest", boost = 2 }, { tag = "rset", boost = 2 } })
    brain:add_priority { decision = "dance", cut = 0 }
    local printed = tostring(brain:explain(0))
    assert.equal(2, select(2, printed:gsub("warning: ", "")))
    expect.mentions(
      printed,
      "no_targets  it has no targets",
      'priority 2: it matches no decision: none has the tag "rset" (did you mean "rest"?)',
      'none is named "dance"'
    )
  end)

  it("prints escapes as text", function()
    local evil = "\27[2J\194\155"
    local decision =
      { name = evil, targets = "agent.foes", considerations = { { name = evil, input = "9" } } }
    local brain = brain_of(
      { decision },
      { agent = { foes = { { name = evil } } } },
      { { name = evil, cut = 0.5 } }
    )
    assert.is_nil((tostring(brain:explain(0)) .. brain:why_not(0, evil)):find "[\27\155]")
  end)
end)

describe("brain:why_not names", function()
  local function check(brain, now, name, status, reason)
    assert.equal(('"%s" is not chosen: %s.'):format(name, reason), brain:why_not(now, name))
    assert.equal(status, (status_of(brain, now, name)))
  end

  it("the part of a when that is false", function()
    local brain = brain_of(
      { IDLE, { name = "shoot", when = "agent.armed and agent.ammo > 0" } },
      { agent = { armed = true, ammo = 0 } }
    )
    check(brain, 0, "shoot", "when", 'its when "agent.ammo > 0" is false')
    assert.equal('"idle" is chosen: it scores 0.2.', brain:why_not(0, "idle"))
  end)

  it("a cooldown, and a retry", function()
    local brain =
      brain_of { IDLE, { name = "roar", cooldown = 10, weight = 2 }, { name = "climb", retry = 4 } }
    brain:think(0)
    brain:finish(1)
    check(brain, 4, "roar", "cooldown", "it is on cooldown for another 7")
    brain:think(4)
    brain:finish(4, "failure")
    check(brain, 5, "climb", "retry", "it failed, and waits to retry for another 3")
  end)

  it("an action that raised", function()
    local brain = brain_of({ IDLE, { name = "trip", action = error } }, { on_error = function() end })
    brain:update(0)
    check(brain, 1, "trip", "retry", "its action raised an error, and it sits out 1 more think")
  end)

  it("a rank", function()
    local brain = brain_of { { name = "eat", weight = 9 }, { name = "flee", rank = 2 } }
    check(brain, 0, "eat", "outranked", 'its rank of 0 is below the 2 of "flee"')
  end)

  it("a commitment, and an order", function()
    local agent = {}
    local brain = brain_of(
      { { name = "cast", commit = 5 }, { name = "dodge", weight = 3, when = "agent.shot" } },
      { agent = agent }
    )
    brain:think(0)
    agent.shot = true
    check(brain, 2, "dodge", "waiting", 'the brain is committed to "cast" for another 3')
    brain:force(9, "cast")
    check(brain, 20, "dodge", "waiting", '"cast" was forced, and has not ended')
  end)

  it("a cut", function()
    local brain = brain_of { { name = "work", weight = 0.8 }, { name = "drink" } }
    brain:add_priority { name = "lent", decision = "drink", cut = "large" }
    check(
      brain,
      0,
      "drink",
      "outscored",
      'it scores 0.5 and loses by 0.3 to "work" at 0.8; a cut (lent) multiplies it by 0.5'
    )
    brain:add_priority { name = "lent", decision = "drink", cut = 0 }
    check(brain, 0, "drink", "zero", "it scores 0; a cut (lent) multiplies it by 0")
  end)

  it("the weakest consideration, by how much it lost, and the winner's momentum", function()
    local considerations =
      { { name = "armed", input = "0.8" }, { name = "angry", input = "agent.rage", range = { 0, 100 } } }
    local brain = brain_of({
      { name = "work", weight = 0.5, momentum = 0.25 },
      { name = "fight", compensate = false, considerations = considerations },
    }, { agent = { rage = 25 } })
    brain:think(0)
    local scores = 'it scores 0.2 and loses by 0.55 to "work" at 0.75 (with a momentum of 0.25)'
    check(
      brain,
      1,
      "fight",
      "outscored",
      scores .. '; its weakest consideration is "angry", which gives 0.25 for an input of 25'
    )
  end)

  it("a min_score, no targets, and the selection method", function()
    local brain = brain_of({
      { name = "nap", weight = 0.3, min_score = 0.5 },
      { name = "hunt", targets = "agent.prey" },
      IDLE,
      { name = "work" },
    }, { select = "first" })
    check(brain, 0, "nap", "min_score", "it scores 0.3, under its min_score of 0.5")
    check(brain, 0, "hunt", "no_targets", 'it has no targets: "agent.prey" is nil')
    check(brain, 0, "work", "outscored", 'it scores 1, but the selection method took "idle"')
  end)

  it("a package that sleeps or has run out, and looks past a decision that is replaced", function()
    local brain = brain_of { IDLE, { name = "flee" } }
    brain:add_package(
      whim.package { name = "inn", when = "agent.inside", decisions = { { name = "sing" } } },
      { duration = 2 }
    )
    brain:add_package(
      whim.package { name = "brave", decisions = { { name = "flee", replace = true, weight = 0.1 } } }
    )
    brain:think(0)
    check(brain, 0, "sing", "asleep", 'its package sleeps: its when "agent.inside" is nil')
    check(brain, 0, "flee", "outscored", 'it scores 0.1 and loses by 0.1 to "idle" at 0.2')
    check(brain, 9, "sing", nil, "its package has run out")
    expect.mentions(tostring(brain:explain(0)), 'it is replaced by the package "brave"')
  end)

  it("the nearest decision, for one that is not held, and does not raise", function()
    local brain, reason = brain_of { IDLE }, "the brain holds no such decision "
    check(brain, 0, "idel", nil, reason .. '(did you mean "idle"?)')
    check(brain, 0, "drink", nil, reason .. "(is its package not granted just now?)")
    expect.error(function()
      brain:why_not(0)
    end, "the decision's name is missing")
  end)
end)
