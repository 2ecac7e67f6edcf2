-- Nothing that an agent holds is lost on the quiet, and nothing stays that cannot matter.
local cjson = require "cjson"
local expect = require "spec.support.expect"
local minds = require "spec.support.minds"
local whim = require "whim"

local IDLE = { name = "idle", weight = 0.1 }

local function tavern_of(keys)
  keys = keys or {}
  keys.name = "drink"
  return whim.package { name = "tavern", decisions = { keys } }
end

minds.each(describe, "an added priority", function(new)
  local function score(mind, now)
    mind.update(now)
    for _, option in ipairs(mind.brain():explain(now).options) do
      if option.decision == "attack" then return option.score end
    end
  end

  it("that bans is not erased by a short boost, or by a short cut", function()
    for _, rule in ipairs { { boost = "small" }, { cut = "small" }, { cut = 0 } } do
      local mind = new { { name = "attack" }, IDLE }
      rule.decision, rule.duration = "attack", 1
      mind.brain():add_priority { decision = "attack", cut = 0 }
      mind.brain():add_priority(rule)
      assert.same({ "idle", "idle", "idle" }, { (mind.update(0)), (mind.update(0.5)), (mind.update(5)) })
    end
  end)

  it("does not pile up when it is repeated, and lasts from its last time", function()
    local mind = new { { name = "attack" } }
    for now = 1, 20 do
      mind.brain():add_priority { decision = "attack", boost = 2, duration = 5 }
      assert.equal(2, score(mind, now))
    end
    assert.same({ 2, 1 }, { score(mind, 24), score(mind, 25) })
  end)

  it("does not pile up when its size changes each time", function()
    local mind = new { { name = "attack" } }
    for now = 1, 20 do
      mind.brain():add_priority { decision = "attack", boost = 1 + now, duration = 5 }
      assert.equal(1 + now, score(mind, now))
    end
  end)

  it("leaves a lasting boost when a stronger, shorter one has run out", function()
    local mind = new { { name = "attack" } }
    mind.brain():add_priority { decision = "attack", boost = 2 }
    mind.brain():add_priority { decision = "attack", boost = 3, duration = 1 }
    assert.same({ 6, 2 }, { score(mind, 0), score(mind, 1) })
  end)

  local function when(key)
    return function(_, _, world)
      return world[key]
    end
  end

  it("that lasts is not erased by one whose when is another function", function()
    local mind = new({ { name = "attack" }, IDLE }, { world = { night = true } })
    local ban = { decision = "attack", cut = 0, when = when "night" }
    mind.whole:add_priority(ban)
    mind.whole:add_priority(ban)
    expect.error(function()
      mind.whole:add_priority { decision = "attack", cut = 0, when = when "rain" }
    end, "add_priority", "give each a name")
    assert.equal("idle", (mind.update(0)))
  end)

  it("that passes applies beside such a one, and does not pile up from fresh closures", function()
    local mind = new({ { name = "attack" } }, { world = { night = true, rain = true } })
    mind.whole:add_priority { decision = "attack", boost = 2, when = when "night" }
    for now = 1, 5 do
      mind.whole:add_priority { decision = "attack", boost = 2, when = when "rain", duration = 3 }
      assert.equal(4, score(mind, now))
    end
    assert.equal(2, score(mind, 8))
  end)

  it("leaves one with another when", function()
    local mind = new({ { name = "attack" } }, { world = { night = true, rain = true } })
    mind.brain():add_priority { decision = "attack", boost = 2, when = "world.night" }
    mind.brain():add_priority { decision = "attack", boost = 3, when = "world.rain" }
    assert.equal(6, score(mind, 0))
  end)
end)

minds.each(describe, "a grant whose package is missing at a restore", function(new)
  local tavern = tavern_of()

  local function without_the_mod(options)
    local first, second = new { IDLE }, new { IDLE }
    first.brain():add_package(tavern, options)
    assert.equal("drink", (first.update(0)))
    assert.same({ "tavern" }, second.restore(first.save()))
    assert.equal("idle", (second.update(1)))
    return second
  end

  it("sleeps, is saved again, and is back with its source and its clock", function()
    local third = new { IDLE }
    assert.same({}, third.restore(without_the_mod({ source = "door", duration = 10 }).save(), { tavern }))
    assert.same({ "drink", "idle" }, { (third.update(9)), (third.update(10)) })
    third.restore(without_the_mod({ source = "door" }).save(), { tavern })
    assert.is_true(third.brain():remove_package("tavern", "door"))
  end)

  it("wakes when the package is granted again", function()
    local mind = without_the_mod { source = "door" }
    mind.brain():add_package(tavern, { source = "song" })
    mind.brain():remove_package("tavern", "song")
    assert.equal("drink", (mind.update(2)))
  end)

  it("can be taken back, and runs out, while it sleeps", function()
    local removed, expired = without_the_mod {}, without_the_mod { duration = 2 }
    assert.is_true(removed.brain():remove_package "tavern")
    expired.update(3)
    assert.same({}, new({ IDLE }).restore(removed.save()))
    assert.same({}, new({ IDLE }).restore(expired.save()))
  end)

  it("keeps its cooldown", function()
    local slow = tavern_of { cooldown = 10 }
    local first, second, third = new { IDLE }, new { IDLE }, new { IDLE }
    first.brain():add_package(slow)
    first.update(0)
    first.brain():finish(0)
    second.restore(first.save())
    second.update(1)
    third.restore(second.save(), { slow })
    assert.same({ "idle", "drink" }, { (third.update(9)), (third.update(10)) })
  end)
end)

describe("packages that are granted, used and removed", function()
  local function churn(brain, count, keys)
    for i = 1, count do
      local decision = { name = "job", cooldown = keys.cooldown, considerations = keys.considerations }
      brain:add_package(whim.package { name = "quest " .. i, decisions = { decision } })
      assert.equal("job", (brain:think(i)))
      brain:remove_package("quest " .. i)
    end
    brain:think(count + 1)
  end

  local function new_brain()
    return whim.brain { packages = { whim.package { name = "test", decisions = { IDLE } } }, seed = 1 }
  end

  it("leave nothing in the brain or in its save", function()
    local brain, fresh = new_brain(), #cjson.encode(new_brain():save())
    local function kilobytes()
      if jit then jit.flush() end -- its traces count too
      collectgarbage()
      collectgarbage()
      return collectgarbage "count"
    end
    churn(brain, 300, {})
    local before = kilobytes()
    churn(brain, 2000, {})
    assert.is_true(kilobytes() - before < 40)
    assert.is_true(#cjson.encode(brain:save()) < fresh + 300)
  end)

  it("leave a cooldown only while it runs", function()
    local brain = new_brain()
    churn(brain, 100, { cooldown = 3 })
    local text = cjson.encode(brain:save())
    assert.same({ false, true, true }, {
      text:find "quest 98" ~= nil,
      text:find "quest 99" ~= nil,
      text:find "quest 100" ~= nil,
    })
  end)

  it("leave a time that since reads", function()
    local brain = new_brain()
    local tavern = tavern_of { considerations = { { input = "since", range = { 0, 1000 } } } }
    brain:add_package(tavern)
    brain:think(0)
    brain:remove_package "tavern"
    brain:think(400)
    brain:add_package(tavern)
    assert.same({ "drink", nil, 0.5 }, { brain:think(500) })
  end)
end)

minds.each(describe, "a retry on a target that is gone", function(new)
  it("is dropped, and one on a target that is there is not", function()
    local stone = { id = "stone" }
    local world = { things = { stone } }
    local function fail()
      return "failure"
    end
    local mind = new(
      { { name = "eat", targets = "world.things", retry = 1e6, action = fail }, IDLE },
      { world = world }
    )
    mind.update(0)
    for now = 1, 300 do
      world.things = { stone, { id = now } }
      assert.equal(now, select(2, mind.update(now)).id)
    end
    assert.is_true(select(2, cjson.encode(mind.save()):gsub('"key"', "")) <= 65)
  end)
end)

describe("two tripwires with one name and package", function()
  local tavern = tavern_of()
  local function wire(x)
    return whim.tripwire { name = "door", x = x, y = 0, radius = 1, package = tavern }
  end

  it("are an error that names the fix, and the grant stays", function()
    local brain, east, west = whim.brain { seed = 1 }, wire(10), wire(-10)
    assert.is_true(east:check(brain, 10, 0))
    expect.error(function()
      west:check(brain, 10, 0)
    end, 'tripwire "door"', "rename one")
    assert.equal("drink", (brain:think(0)))
  end)

  it("are one wire, if it was built again", function()
    local brain = whim.brain { seed = 1 }
    wire(10):check(brain, 10, 0)
    assert.is_false(wire(10):check(brain, 0, 0))
    assert.is_nil((brain:think(0)))
  end)
end)
