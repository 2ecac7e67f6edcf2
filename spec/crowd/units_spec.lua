-- Units that come, go and are told things of their own.
local saves = require "spec.support.saves"
local whim = require "whim"

local IDLE = { name = "idle", weight = 0.1 }

-- Lets a spec reach a unit's brain: `crowd:emit(row, "run", errand)`.
local BASE = whim.package {
  name = "base",
  decisions = { IDLE },
  on = {
    run = function(brain, errand)
      errand(brain)
    end,
  },
}

local function new(decisions, world)
  local job = whim.package { name = "job", decisions = decisions }
  local crowd = whim.crowd { capacity = 2, packages = { BASE, job }, world = world, seed = 1 }
  local units = { { id = 1 }, { id = 2 } }
  crowd:gather(units)
  return crowd, units
end

local function brain_of(crowd, row)
  local found
  crowd:emit(row, "run", function(brain)
    found = brain
  end)
  return found
end

local function reopen(crowd, units)
  local function find(id)
    return units[id]
  end
  crowd:restore(saves.through_json(crowd:save()), { find = find })
end

-- A decision whose hooks write in a log.
local function logged(name, log)
  local function note(word)
    return function(agent, target)
      log[#log + 1] = ("%s %s %d%s"):format(word, name, agent.id, target and " at " .. target.id or "")
    end
  end
  return { name = name, on_start = note "start", on_stop = note "stop" }
end

describe("a unit that is set apart", function()
  it("keeps an option from a package that all were given after it was last spoken to", function()
    local job = whim.package { name = "job", decisions = { { name = "work", cooldown = 10 } } }
    local crowd = whim.crowd { capacity = 1, packages = { BASE }, optional = { job } }
    crowd:gather { {} }
    crowd:emit(1, "nothing")
    crowd:enable(nil, job)
    crowd:think(0)
    crowd:add_priority({ boost = 2 }, 1)
    crowd:think(1)
    assert.same({ "work", nil, 2 }, { crowd:choice(1) })
  end)

  it("keeps what its stop did when a package was taken from all", function()
    local work = { name = "work", retry = 1 }
    function work.on_stop(_, _, run)
      if run.status == "interrupted" then run.brain:add_priority { decision = "idle", boost = 2 } end
    end
    local crowd = new { work, { name = "fail", weight = 2, retry = 5 } }
    crowd:think(0)
    crowd:finish(1, 0, "failure")
    crowd:think(1)
    crowd:dispatch(1)
    crowd:enable(nil, "job", false)
    assert.is_nil(crowd:choice(1))
    crowd:dispatch(1)
    crowd:think(10)
    assert.same({ "idle", nil, 0.2 }, { crowd:choice(1) })
  end)

  it("gains no priority from another that was like it", function()
    local crowd = new {}
    crowd:add_priority({ name = "first", boost = 2 }, { 1, 2 })
    crowd:think(0)
    for now = 1, 2 do
      crowd:add_priority({ name = "more " .. now, boost = 2 }, now)
      crowd:think(now)
      assert.same({ 0.4, 0.2 * now }, { select(3, crowd:choice(1)), (select(3, crowd:choice(2))) })
    end
  end)
end)

describe("a unit that has left", function()
  it("starts nothing more", function()
    local log = {}
    local work = logged("work", log)
    local function flee(_, _, run)
      run.brain:force(run.now, "work")
    end
    local crowd = new { { name = "fight", weight = 2, on_stop = flee }, work }
    crowd:think(0)
    crowd:dispatch(0)
    crowd:gather {}
    crowd:dispatch(1)
    assert.same({}, log)
  end)

  it("is not saved once it has had its stop", function()
    local log = {}
    local crowd, units = new { logged("work", log) }
    crowd:think(0, 1, 1)
    crowd:dispatch(0)
    local brain = brain_of(crowd, 1)
    crowd:gather { units[2] }
    brain:finish(1)
    reopen(crowd, units)
    crowd:dispatch(2)
    assert.same({ "start work 1", "stop work 1" }, log)
  end)

  it("draws from its own generator, even just after a restore", function()
    local draws = {}
    local function draw(agent, _, run)
      draws[agent.id] = run.rng:random()
    end
    local function play(is_restored)
      local crowd, units = new { { name = "work", on_stop = draw } }
      crowd:think(0)
      crowd:dispatch(0)
      if is_restored then reopen(crowd, units) end
      crowd:gather {}
      crowd:dispatch(1)
      return { draws[1], draws[2] }
    end
    assert.same(play(false), play(true))
  end)
end)

describe("after a restore", function()
  it("a unit's brain from before it does not reach the unit", function()
    local crowd, units = new { { name = "work" } }
    crowd:think(0)
    local old = brain_of(crowd, 1)
    reopen(crowd, units)
    old:finish(1)
    assert.equal("work", (crowd:choice(1)))
  end)

  it("an owed stop has the target of its order", function()
    local log = {}
    local crowd, units = new { logged("work", log) }
    brain_of(crowd, 1):force(0, "work", units[2])
    crowd:gather { units[2] }
    reopen(crowd, units)
    crowd:dispatch(1)
    assert.same({ "start work 1 at 2", "stop work 1 at 2" }, log)
  end)
end)

it("a crowd that has forgotten a package can be saved and explained", function()
  local crowd, units = new {}
  local quest =
    whim.package { name = "quest", decisions = { { name = "plan", weight = 0.5 }, { name = "go" } } }
  brain_of(crowd, 1):add_package(quest)
  crowd:think(0)
  crowd:enable(1, quest, false)
  crowd:think(1)
  brain_of(crowd, 2):add_package(whim.package { name = "errand", decisions = { { name = "fetch" } } })
  assert.equal("idle", crowd:explain(1, 2).choice)
  reopen(crowd, units)
  crowd:think(2)
  assert.same({ "idle", "fetch" }, { (crowd:choice(1)), (crowd:choice(2)) })
end)

for _, owner in ipairs { "agent", "world" } do
  describe(("a copy of a unit, in a list of the %s's,"):format(owner), function()
    local crowd, units, world

    local function think(now)
      world.seen = { { id = "rock" }, { id = 2 } }
      units[1].seen = world.seen
      crowd:gather(units)
      crowd:think(now)
      return select(2, crowd:choice(1)).id
    end

    before_each(function()
      world = {}
      crowd, units = new({ { name = "watch", targets = owner .. ".seen", commit = true } }, world)
    end)

    it("has the priority that is on the unit", function()
      crowd:add_priority { target = units[2], boost = 2 }
      assert.equal(2, think(0))
    end)

    it("is still the current target after a restore", function()
      local key = crowd:add_priority { target = { id = 2 }, boost = 2 }
      assert.equal(2, think(0))
      crowd:remove_priority(key)
      reopen(crowd, units)
      assert.equal(2, think(1))
    end)
  end)
end
