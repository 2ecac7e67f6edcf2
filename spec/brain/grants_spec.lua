-- Packages that come and go, events and tripwires.
local brains = require "spec.support.brains"
local expect = require "spec.support.expect"
local whim = require "whim"

local choices = brains.choices

local function villager(options)
  return brains.new({ { name = "work", weight = 0.1 } }, options)
end

local function tavern_with(keys)
  local drink = keys or {}
  drink.name, drink.considerations = "drink", { { input = "params.seats", range = { 0, 8 } } }
  return whim.package { name = "tavern", params = { seats = 8 }, decisions = { drink } }
end

local tavern = tavern_with()

describe("a grant", function()
  it("lasts for a duration that counts from the next think", function()
    local brain = villager()
    brain:think(0)
    brain:add_package(tavern, { duration = 5 })
    assert.equal("drink drink work", choices(brain, 100, 104.9, 105))
  end)

  it("keeps what is left of its duration when time is rewound", function()
    local brain = villager()
    brain:add_package(tavern, { duration = 5 })
    assert.equal("drink drink drink drink work", choices(brain, 100, 102, 0, 2.9, 3))
  end)

  it("stays while any source gives it, with the latest params", function()
    local brain = villager()
    brain:add_package(tavern, { source = "north", params = { seats = 2 } })
    brain:add_package(tavern, { source = "south", params = { seats = 4 } })
    assert.equal(0.5, brains.score(brain))
    assert.is_true(brain:remove_package("tavern", "south"))
    assert.is_false(brain:remove_package("tavern", "south"))
    assert.equal(0.25, brains.score(brain))
    brain:add_package(tavern, { source = "south" })
    assert.is_true(brain:remove_package "tavern")
    assert.equal("work", choices(brain, 1))
  end)

  it("lays its params over the decision's, which lie over the package's", function()
    local brain = villager()
    local package = tavern_with { params = { seats = 4 } }
    brain:add_package(package)
    assert.equal(0.5, brains.score(brain))
    brain:add_package(package, { params = { seats = 6 } })
    assert.equal(0.75, brains.score(brain))
  end)

  it("stops its decision when it is taken back, even a committed or forced one", function()
    local log, brain = {}, villager()
    local package = tavern_with(brains.logged(log, { commit = true }))
    brain:add_package(package)
    brain:think(0)
    brain:remove_package(package)
    brain:add_package(package, { duration = 2 })
    brain:force(1, "drink")
    assert.equal("drink work", choices(brain, 1, 3))
    assert.equal(
      "start drink,stop drink interrupted,start drink,stop drink interrupted",
      table.concat(log, ",")
    )
  end)

  it("does not disturb what is current, or reset a cooldown by leaving and coming back", function()
    local log = {}
    local brain = brains.new { brains.logged(log, { name = "work", weight = 0.1 }) }
    local package = tavern_with { cooldown = 10 }
    brain:add_package(package)
    brain:think(0)
    brain:finish(0)
    brain:remove_package "tavern"
    brain:think(1)
    brain:add_package(package)
    assert.equal("work", choices(brain, 9))
    assert.same({ "start work" }, log)
    assert.equal("drink", choices(brain, 10))
  end)

  it("of another package with the same name is refused", function()
    local brain = villager()
    brain:add_package(tavern)
    expect.error(function()
      brain:add_package(tavern_with())
    end, "a different package", "whim.reload")
  end)

  it("is refused past the limits of one brain", function()
    local function filled(name, decision_count, rule_count)
      local definition = { name = name, decisions = {}, priorities = {} }
      for i = 1, decision_count do
        definition.decisions[i] = { name = "d" .. i }
      end
      for i = 1, rule_count do
        definition.priorities[i] = { boost = 2, when = "now > 1" }
      end
      return whim.package(definition)
    end
    local brain = villager()
    brain:add_package(filled("large", 2048, 0))
    expect.error(function()
      brain:add_package(filled("larger", 2048, 0))
    end, 'package "larger"', "4097 decisions")
    expect.error(function()
      brain:add_package(filled("moody", 0, 32))
    end, "limit of 65536")
  end)

  it("that is refused changes nothing", function()
    local brain = villager()
    for _, options in ipairs { { duraton = 1 }, { duration = -1 }, { params = 3 }, { source = 0 / 0 } } do
      expect.error(function()
        brain:add_package(tavern, options)
      end, "brain:add_package")
    end
    assert.equal("work", choices(brain, 0))
  end)
end)

describe("brains that are made with the same packages", function()
  local ogre = { worth = 0.5 }
  local hit = brains.by_worth("hit", { action = "hit" })
  local base, actions = whim.package { name = "base", decisions = { hit } }, { hit = print }

  local function score_with(...)
    return brains.score(whim.brain { agent = { things = { ogre } }, packages = { ... }, actions = actions })
  end

  it("each get those packages' priorities, and no others", function()
    local rules = { { boost = 2 }, { boost = 2, target = ogre }, { boost = 2, target = ogre, when = true } }
    for _, rule in ipairs(rules) do
      local mood = whim.package { name = "mood", priorities = { rule } }
      assert.same(
        { 1, 1, 0.5, 0.5 },
        { score_with(base, mood), score_with(base, mood), score_with(base), score_with(base) }
      )
    end
  end)

  it("each have their actions checked", function()
    score_with(base)
    expect.error(function()
      whim.brain { packages = { base } }
    end, "not in the brain's actions")
  end)

  it("start on the new version after a reload", function()
    local old = whim.package { name = "mood", priorities = { { boost = 2 } } }
    score_with(base, old)
    whim.reload(old, whim.package { name = "mood", priorities = { { boost = 4 } } })
    assert.equal(2, score_with(base, old))
  end)
end)

describe("replace", function()
  it("hides the decision of that name in earlier packages, while its own is awake", function()
    local agent = { drunk = true }
    local brain = villager { agent = agent }
    brain:add_package(whim.package {
      name = "drunk",
      when = "agent.drunk",
      decisions = { { name = "work", weight = 0.01, replace = true } },
    })
    assert.equal(0.01, brains.score(brain))
    agent.drunk = false
    assert.equal(0.1, brains.score(brain))
  end)
end)

describe("an event", function()
  local function listener(name, heard, when)
    local function hear(brain, data)
      heard[#heard + 1] = name .. " " .. data
      brain:remove_package(name)
    end
    return whim.package { name = name, when = when, on = { bell = hear } }
  end

  it("reaches each package that is held and awake, in order", function()
    local heard = {}
    local packages = { listener("a", heard), listener("asleep", heard, false), listener("b", heard) }
    local brain = whim.brain { packages = packages }
    brain:emit("unheard_of", "x")
    brain:emit("bell", "one")
    brain:emit("bell", "two")
    assert.same({ "a one", "b one" }, heard)
  end)

  it("that its own handler emits for ever is stopped", function()
    local function echo(brain)
      brain:emit "bell"
    end
    local brain = brains.new { on = { bell = echo }, decisions = { { name = "a" } } }
    expect.error(function()
      brain:emit "bell"
    end, "limit of 1000")
    assert.equal("a", choices(brain, 0))
  end)
end)

describe("a tripwire", function()
  local function wire(name, x, seats)
    return whim.tripwire { name = name, x = x, y = 0, radius = 5, package = tavern, params = { seats = seats } }
  end

  it("grants its package inside, edge included, and takes it back outside", function()
    local brain, door = villager(), wire("door", 0)
    assert.is_true(door:check(brain, 3, 4))
    assert.equal("drink", choices(brain, 0))
    assert.is_false(door:check(brain, { x = 3, y = 4.1 }))
    assert.equal("work", choices(brain, 1))
  end)

  it("leaves an overlapping tavern's grant, with its seats", function()
    local brain, north, south = villager(), wire("north", 0, 2), wire("south", 6, 4)
    local function score_at(x)
      north:check(brain, x, 0)
      south:check(brain, x, 0)
      return brains.score(brain)
    end
    assert.same(
      { 0.25, 0.5, 0.5, 0.25, 0.1 },
      { score_at(0), score_at(3), score_at(3), score_at(0), score_at(-9) }
    )
  end)

  it("takes any shape, and the xz plane", function()
    local function east(x, z)
      return x > z
    end
    local border = whim.tripwire { name = "border", contains = east, package = tavern, plane = "xz" }
    assert.is_true(border:check(villager(), { x = 1, y = 9, z = 0 }))
    assert.is_false(border:check(villager(), { x = 1, y = 0, z = 9 }))
  end)

  it("names itself in errors", function()
    expect.error(function()
      whim.tripwire { name = "door", x = 0, y = 0, package = tavern }
    end, 'tripwire "door"', "radius")
    expect.error(function()
      wire("door", 0):check(villager(), 0 / 0, 0)
    end, 'tripwire "door"', "x must be")
  end)
end)

it("the hint for an unknown decision lists once a name that two packages have", function()
  local function package(name)
    return whim.package { name = name, decisions = { { name = "rest" } } }
  end
  local brain = whim.brain { packages = { package "inn", package "camp" } }
  local _, message = pcall(brain.force, brain, 0, "attack")
  assert.equal(1, select(2, message:gsub('"rest"', "")), message)
end)
