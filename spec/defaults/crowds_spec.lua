-- A crowd loses no stop, and gives no choice that has lost its target.
local saves = require "spec.support.saves"
local whim = require "whim"

describe("a stop that is owed when a crowd is saved", function()
  it("is in `unsaved` if a reload has removed its decision", function()
    local old = whim.package { name = "p", decisions = { { name = "dig", on_stop = function() end } } }
    local crowd = whim.crowd { capacity = 1, packages = { old } }
    crowd:gather { { id = 1 } }
    crowd:think(0)
    crowd:dispatch(0)
    assert.is_nil(crowd:save().unsaved)
    whim.reload(old, whim.package { name = "p", decisions = { { name = "mine" } } })
    assert.matches('decision "dig": a reload has removed it', crowd:save().unsaved[1])
  end)

  local function game(keep)
    local log, unit = {}, { id = "ann", busy = true }
    local work = { name = "work", when = "agent.busy" }
    function work.on_start(_, _, run)
      log[#log + 1], run.tool = "start", keep
    end
    function work.on_stop(agent, _, run)
      log[#log + 1] = ("stop %s %s %s"):format(agent.id, run.status, type(run.tool))
    end
    local package = whim.package { name = "p", decisions = { work, { name = "idle", weight = 0.1 } } }
    local crowd = whim.crowd { capacity = 2, packages = { package }, seed = 1 }
    return crowd, unit, log
  end

  -- What a new game logs, once it has restored a save that was made after `change`.
  local function resume(change, keep)
    local crowd, unit = game(keep)
    crowd:gather { unit }
    crowd:think(0)
    crowd:dispatch(0)
    change(crowd, unit)
    local loaded, _, log = game(keep)
    local options = {
      find = function()
        return unit
      end,
    }
    local data = crowd:save()
    loaded:restore(saves.through_json(data), options)
    data.unsaved = nil
    assert.same(data, loaded:save())
    loaded:dispatch(1)
    loaded:dispatch(2)
    return log
  end

  local function displace(crowd, unit)
    unit.busy = false
    crowd:gather { unit }
    crowd:think(1)
  end

  it("comes once, with what its run held", function()
    assert.same({ "stop ann interrupted string" }, resume(displace, "axe"))
  end)

  it("comes for a unit that has left", function()
    assert.same(
      { "stop ann interrupted string" },
      resume(function(crowd)
        crowd:gather {}
      end, "axe")
    )
  end)

  it("comes after a start, if its run could not be saved", function()
    assert.same({ "start", "stop ann interrupted function" }, resume(displace, print))
  end)

  it("comes from the fixture of format 2", function()
    local crowd, unit, log = game()
    local units = { ann = unit, bo = { id = "bo" } }
    crowd:restore(saves.fixture "crowd-2", {
      find = function(id)
        return units[id]
      end,
    })
    assert.same({ 1, "idle" }, { crowd:size(), (crowd:choice(1)) })
    crowd:dispatch(1)
    assert.same({ "stop bo interrupted string", "stop ann interrupted string" }, log)
  end)
end)

it("a row whose target is reset has no choice until it thinks", function()
  local decisions = { { name = "attack", targets = "agent.foes" }, { name = "idle", weight = 0.1 } }
  local crowd = whim.crowd { capacity = 2, packages = { whim.package { name = "p", decisions = decisions } } }
  crowd:resize(2)
  crowd:link("foes", 1, { 2 })
  crowd:think(0)
  assert.same({ "attack", 2, 1 }, { crowd:choice(1) })
  crowd:reset(2)
  assert.same({}, { crowd:choice(1) })
  crowd:think(1)
  assert.same({ "attack", 2, 1 }, { crowd:choice(1) })
end)

it("restoring a brain or a crowd leaves a generator that the game shares alone", function()
  for _, new in ipairs { whim.brain, whim.crowd } do
    local rng = whim.rng(1)
    local mind = new { rng = rng, capacity = new == whim.crowd and 1 or nil }
    local data = mind:save()
    rng:random()
    local before = rng:save()
    mind:restore(data)
    assert.same(before, rng:save())
  end
end)

describe("packages that a unit is given, uses and loses", function()
  local function new()
    local on = {
      give = function(brain, package)
        brain:add_package(package)
      end,
    }
    local base = whim.package { name = "base", decisions = { { name = "idle", weight = 0.1 } }, on = on }
    local crowd = whim.crowd { capacity = 2, packages = { base }, seed = 1 }
    crowd:gather { { id = "ann" }, { id = "bo" } }
    local function use(package, now)
      crowd:emit(1, "give", package)
      crowd:think(now)
      local name = crowd:choice(1)
      crowd:enable(1, package, false)
      crowd:think(now)
      return name
    end
    return use
  end

  local function quest(name, keys)
    local decisions = { keys or {} }
    for i = 2, 100 do
      decisions[i] = { name = "spare " .. i, weight = 0.01 }
    end
    decisions[1].name = "job"
    return whim.package { name = name, decisions = decisions }
  end

  it("do not count towards the limit of decisions, or keep their names", function()
    local use = new()
    for now = 1, 45 do
      assert.equal("job", use(quest("quest " .. now), now))
      assert.equal("job", use(quest "daily", now))
    end
  end)

  it("keep a cooldown that runs and a time that since reads, and pass on neither", function()
    local use = new()
    local slow = quest("slow", { cooldown = 10 })
    local stale = quest("stale", { when = "since > 50" })
    assert.same({ "job", "job" }, { use(slow, 0), use(stale, 0) })
    assert.equal("job", use(quest("other", { cooldown = 1 }), 1))
    assert.equal("job", use(quest("another", { cooldown = 5 }), 3))
    assert.same({ "idle", "job" }, { use(slow, 9), use(slow, 10) })
    assert.equal("job", use(quest "last", 30))
    assert.same({ "idle", "job" }, { use(stale, 40), use(stale, 51) })
  end)
end)

it("setting one row's field of a table that rows share and compare changes no other row", function()
  local sword = { range = 0.5 }
  local hit = {
    name = "hit",
    when = "agent.weapon == world.sword",
    considerations = { { input = "agent.weapon.range" } },
  }
  local packages = { whim.package { name = "p", decisions = { hit } } }
  local crowd = whim.crowd { capacity = 2, packages = packages, world = { sword = sword } }
  crowd:gather { { weapon = sword }, { weapon = sword } }
  local column = crowd:column "weapon.range"
  local ok, message = pcall(column.set, column, 1, 0.9)
  assert.equal(whim.backend == "c", ok, message)
  crowd:think(0)
  assert.same({ ok and 0.9 or 0.5, 0.5 }, { select(3, crowd:choice(1)), (select(3, crowd:choice(2))) })
end)
