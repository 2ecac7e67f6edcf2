local expect = require "spec.support.expect"
local patrol = require "spec.support.patrol"
local saves = require "spec.support.saves"
local whim = require "whim"

local function package_of(decisions, more)
  local definition = { name = "test", decisions = decisions }
  for key, value in pairs(more or {}) do
    definition[key] = value
  end
  return whim.package(definition)
end

local FIGHT = package_of {
  { name = "rest", weight = 0.25 },
  { name = "flee", considerations = { { input = "agent.health", range = { 100, 0 } } } },
  { name = "attack", targets = "agent.enemies", considerations = { { input = "target.value" } } },
}

local function choices(crowd)
  local all = {}
  for row = 1, crowd:size() do
    local name, target = crowd:choice(row)
    all[row] = tostring(name)
      .. (target and " " .. (type(target) ~= "table" and target or target.id or "?") or "")
  end
  return table.concat(all, ", ")
end

local function by_hand(options)
  local crowd =
    whim.crowd { capacity = 8, packages = { FIGHT }, seed = 1, on_error = options and options.on_error }
  crowd:column("health"):fill { 100, 10, 100, 100, 100 }
  crowd:column("value"):fill { 0.1, 0.5, 0.75, 0, 0 }
  crowd:link("enemies", 1, { 2, 3 })
  crowd:link("enemies", 4, { 1, 2 })
  return crowd
end

describe("a crowd that is filled by hand", function()
  it("lists what it needs, and chooses", function()
    local crowd = by_hand()
    assert.same({ { "health", "value" }, { "enemies" } }, { crowd:columns() })
    crowd:think(0)
    assert.equal("attack 3, flee, rest, attack 2, rest", choices(crowd))
    assert.same({ "flee", nil, 0.9 }, { crowd:choice(2) })
    assert.equal(10, crowd:column("health"):get(2))
    assert.same({ 1, 2, 3, 4, 5 }, crowd:changed())
    crowd:column("health"):set(5, 0)
    crowd:think(1)
    assert.same({ 5 }, crowd:changed())
  end)

  it("thinks only the rows asked for", function()
    local crowd = by_hand()
    crowd:think(0, 2, 3)
    assert.equal("nil, flee, rest, nil, nil", choices(crowd))
    crowd:think(0, 4, 99)
    assert.same({ 4, 5 }, crowd:changed())
  end)

  it("follows a target that changes rows, and loses one whose row is reset", function()
    local crowd = by_hand()
    crowd:think(0)
    crowd:swap(3, 5)
    assert.equal("attack 5, flee, rest, attack 2, rest", choices(crowd))
    crowd:column("value"):fill { 0.1, 0.5, 0, 0, 0.75 }
    crowd:link("enemies", 1, { 2, 5 })
    crowd:think(1)
    assert.same({}, crowd:changed())
    crowd:reset(2)
    assert.equal("attack 5, nil, rest, nil, rest", choices(crowd))
    crowd:think(2)
    assert.same({ 2, 4 }, crowd:changed())
  end)

  it("takes a row as the target of a priority, and explains in rows", function()
    local crowd = by_hand()
    crowd:add_priority({ target = 2, boost = "extreme" }, { 1 })
    local explanation = crowd:explain(1, 0)
    assert.same({ "attack", 2, 3 }, { explanation.choice, explanation.target, explanation.options[2].target })
    crowd:think(0)
    assert.same({ "attack", 2, 1 }, { crowd:choice(1) })
  end)

  it("takes paths, words, lengths and named functions as columns", function()
    local package = package_of({
      {
        name = "go",
        when = 'agent.state == "idle" and agent.weapon',
        considerations = { { input = "agent.weapon.range * #agent.bag * mood" } },
      },
    }, { inputs = { mood = error } })
    local crowd = whim.crowd { capacity = 5, packages = { package } }
    assert.same({ "#bag", "bag", "mood()", "state", "weapon", "weapon.range" }, (crowd:columns()))
    crowd:column("state"):fill { "idle", "busy", "idle", "idle", "idle" }
    crowd:column("weapon.range"):fill { 0.5, 0.5, 0.5, 0.25, 0 }
    crowd:column("#bag"):fill { 2, 2, 2, 2, 2 }
    crowd:column("mood()"):fill { 0.5, 0.5, 0.5, 0.5, 0.5 }
    crowd:column("weapon"):set(3, nil)
    crowd:think(0)
    assert.equal("go, nil, nil, go, nil", choices(crowd))
    assert.equal(0.25, select(3, crowd:choice(4)))
  end)

  it("takes any number for a length, and goes by a list's links whatever its length column says", function()
    local package = package_of {
      {
        name = "go",
        targets = "agent.foes",
        considerations = { { input = "#agent.foes * #agent.bag / 8" } },
      },
    }
    local crowd = whim.crowd { capacity = 2, packages = { package } }
    crowd:column("#bag"):fill { 2.5, 1 }
    crowd:column("#foes"):fill { 3, 3 }
    crowd:link("foes", 1, { 2 })
    crowd:think(0)
    assert.same({ "go", 2, 2.5 / 8 }, { crowd:choice(1) })
    assert.is_nil((crowd:choice(2)))
  end)

  it("keeps lists through many changes of length", function()
    local crowd, rng, lists = by_hand(), whim.rng(1), { { 2, 3 }, {}, {}, { 1, 2 }, {} }
    crowd:column("health"):set(2, 100)
    crowd:column("value"):fill { 0.3, 0.4, 0.5, 0.6, 0.7 }
    for now = 1, 200 do
      local row = rng:random(5)
      lists[row] = rng:sample({ 1, 2, 3, 4, 5 }, rng:random(0, 5))
      crowd:link("enemies", row, lists[row])
      crowd:think(now)
      for i, list in ipairs(lists) do
        table.sort(list)
        assert.equal(list[#list], (select(2, crowd:choice(i))))
      end
    end
  end)

  it("is saved without its columns", function()
    local crowd, other = by_hand(), by_hand()
    crowd:swap(2, 3)
    crowd:think(0)
    other:restore(saves.through_json(crowd:save()))
    assert.equal(choices(crowd), choices(other))
    other:think(1)
    assert.same({}, other:changed())
  end)
end)

describe("a fault names its row and column, and harms no other row:", function()
  local function thinking(crowd)
    return function()
      crowd:think(0)
    end
  end

  it("a column that is not bound", function()
    local crowd = whim.crowd { capacity = 5, packages = { FIGHT } }
    crowd:resize(5)
    crowd:link("enemies", 1, {})
    expect.error(thinking(crowd), 'row 1, column "health"', 'decision "flee"', "not bound", "4 more rows")
    crowd:column("health"):fill { 0, 0, 0, 0 }
    expect.error(thinking(crowd), 'row 5, column "health"', 'crowd:column("health")')
    assert.equal("flee, flee, flee, flee, rest", choices(crowd))
  end)

  it("a list that is not bound", function()
    local crowd = whim.crowd { capacity = 5, packages = { FIGHT } }
    crowd:column("health"):fill { 100 }
    expect.error(thinking(crowd), 'row 1, column "enemies"', 'crowd:link("enemies"')
  end)

  it("a target that is out of range", function()
    local crowd = by_hand()
    expect.error(function()
      crowd:link("enemies", 2, { 1, 6 })
    end, 'row 2, column "enemies"', "target 2 is 6", "1 to 5")
    crowd:link("enemies", 3, { 1, 5 })
    crowd:resize(4)
    expect.error(thinking(crowd), 'row 3, column "enemies"', "target 2", "row 5, but the crowd has 4 rows")
    assert.equal("attack 3, flee, rest, attack 2", choices(crowd))
  end)

  it("NaN, in a row's own column or in its target's", function()
    local messages = {}
    local crowd = by_hand {
      on_error = function(message)
        messages[#messages + 1] = message
      end,
    }
    crowd:column("health"):set(2, 0 / 0)
    crowd:column("value"):set(3, 0 / 0)
    crowd:think(0)
    assert.equal(2, #messages)
    expect.mentions(messages[1], 'row 1, column "value" of its target in row 3', "target.value is NaN")
    expect.mentions(messages[2], 'row 2, column "health"', "agent.health is NaN")
    assert.equal("attack 2, rest, rest, attack 2, rest", choices(crowd))
    expect.mentions(crowd:explain(2, 0).errors[1], "agent.health is NaN")
  end)

  it("a crowd that is full", function()
    local crowd, units =
      whim.crowd { capacity = 2, packages = { FIGHT } }, { { health = 0 }, { health = 100 } }
    crowd:gather(units)
    crowd:think(0)
    expect.error(function()
      crowd:gather { units[2], units[1], { health = 1 } }
    end, "full", "row 3", "capacity of 2")
    assert.equal("flee, rest", choices(crowd))
    expect.error(function()
      by_hand():column("health"):fill { 1, 2, 3, 4, 5, 6, 7, 8, 9 }
    end, "full", "row 9", 'column "health"')
  end)

  it("a unit that is twice in the list, or is no table", function()
    local crowd, unit = whim.crowd { capacity = 3, packages = { FIGHT } }, { health = 0 }
    crowd:gather { unit }
    crowd:think(0)
    expect.error(function()
      crowd:gather { {}, unit, unit }
    end, "row 3 has the same unit as row 2")
    expect.error(function()
      crowd:gather { unit, 7 }
    end, "row 2", "not 7")
    crowd:gather { unit }
    crowd:think(1)
    assert.same({ "flee", {} }, { choices(crowd), crowd:changed() })
  end)
end)

describe("a gathered crowd", function()
  -- Eight rows, so that vector code meets them.
  local function agree(package, make_unit, world)
    local units, errors = {}, 0
    for id = 1, 8 do
      units[id] = make_unit(id, units)
    end
    local function count_error()
      errors = errors + 1
    end
    local crowd = whim.crowd { capacity = 8, packages = { package }, world = world, on_error = count_error }
    local brains = {}
    for now = 1, 2 do
      crowd:gather(units)
      crowd:think(now)
      for row, unit in ipairs(units) do
        brains[row] = brains[row]
          or whim.brain { agent = unit, packages = { package }, world = world, on_error = tostring }
        local name, target, score = brains[row]:think(now)
        local its_name, its_target, its_score = crowd:choice(row)
        assert.same({ row, name, score }, { row, its_name, its_score })
        assert(rawequal(target, its_target))
      end
    end
    return choices(crowd), errors
  end

  it("reads through __index, and keeps what raises for when it is needed", function()
    local Class = {
      __index = function(self, key)
        if key == "health" and self.id == 3 then error "no such thing" end
        return key == "health" and self.id * 10 or nil
      end,
    }
    local function make(id)
      return setmetatable({ id = id }, Class)
    end
    assert.same({ "flee, flee, rest, flee, flee, flee, flee, rest", 2 }, { agree(FIGHT, make) })
    local guarded =
      package_of { { name = "a", when = "agent.id ~= 3", considerations = { { input = "agent.health" } } } }
    assert.equal(0, select(2, agree(guarded, make)))
  end)

  it("takes numbers, strings and fresh tables for targets", function()
    agree(
      package_of {
        { name = "number", targets = "agent.numbers", considerations = { { input = "target / 10" } } },
        { name = "word", targets = "agent.words", weight = 0.55, when = 'target ~= "no"' },
        {
          name = "spot",
          targets = "agent.spots",
          id = "target.x",
          considerations = { { input = "target.x" } },
        },
      },
      function(id)
        return {
          numbers = { 1, id, 3 },
          words = id > 2 and { "no", ("y"):rep(50) },
          spots = { { x = 1 / id } },
        }
      end
    )
  end)

  it("follows and, or, identity and functions that give tables", function()
    local world = { home = { x = 0.3 }, spots = { { x = 0.2, y = 0.9 }, { x = 0.6, y = 0.1 } } }
    local inputs = {
      place = function(_, target)
        return { x = target.x, y = target.y }
      end,
    }
    local decisions = {
      { name = "either", considerations = { { input = "(agent.home or world.home).x" } } },
      {
        name = "lists",
        targets = "agent.armed and agent.near or world.spots",
        considerations = { { input = "place.x" } },
      },
      { name = "shared", targets = "world.spots", weight = 0.5, considerations = { { input = "place.y" } } },
      { name = "leader", targets = "agent.near", when = "target == agent.leader and #target.near > 1" },
    }
    local all = agree(package_of(decisions, { inputs = inputs }), function(id, units)
      local near = { units[id - 1], units[id - 2] }
      return {
        id = id,
        x = id / 10,
        y = 0,
        home = id == 2 and { x = 0.9 },
        armed = id % 2 == 0,
        near = near,
        leader = id > 6 and near[2],
      }
    end, world)
    for _, name in ipairs { "either", "lists", "shared", "leader" } do
      expect.mentions(all, name)
    end
  end)

  it("scores lists that are longer than a block", function()
    local outsiders = {}
    for id = 1, 700 do
      outsiders[id] = { id = id, value = id % 311 / 400 }
    end
    local all = agree(FIGHT, function(id)
      return { health = 100, enemies = whim.rng(id):sample(outsiders, id * 80) }
    end)
    expect.mentions(all, "attack")
  end)

  it("thinks with units as they were gathered, and the world as it is", function()
    local unit = { mood = 0.5 }
    local world = { chief = unit }
    local package =
      package_of { { name = "a", considerations = { { input = "agent.mood * world.chief.mood" } } } }
    local crowd = whim.crowd { capacity = 1, packages = { package }, world = world }
    crowd:gather { unit }
    unit.mood = 0.25
    crowd:think(0)
    assert.same({ "a", nil, 0.125 }, { crowd:choice(1) })
    assert.equal(0.5, crowd:column("mood"):get(1))
    crowd:column("mood"):set(1, 1)
    crowd:think(0)
    assert.same({ "a", nil, 0.25 }, { crowd:choice(1) })
  end)

  it("measures to where a target from the world is now, even if it is a unit", function()
    local scout, chief = { x = 0, y = 0 }, { x = 1, y = 0 }
    local package = package_of {
      {
        name = "a",
        targets = "world.chiefs",
        considerations = { { input = "distance(agent, target) / 8" } },
      },
    }
    local crowd = whim.crowd { capacity = 2, packages = { package }, world = { chiefs = { chief } } }
    crowd:gather { scout, chief }
    chief.x = 4
    crowd:think(0)
    assert.equal(0.5, select(3, crowd:choice(1)))
  end)

  it("keeps a list of the world's as it was gathered, if its targets go to a function", function()
    local world = { wells = { { id = "old" } } }
    local function depth(_, target)
      return target and 0.5
    end
    local package = package_of {
      {
        name = "a",
        targets = "world.wells",
        considerations = { { input = depth }, { input = "#world.wells" } },
      },
    }
    local crowd = whim.crowd { capacity = 1, packages = { package }, world = world }
    crowd:gather { {} }
    world.wells[2] = { id = "added" }
    crowd:think(0)
    assert.equal("a old", choices(crowd))
    world.wells = { { id = "new" } }
    crowd:think(1)
    assert.equal("a old", choices(crowd))
  end)

  it("sets one row's cell, even in a table that rows share", function()
    local bow = { range = 0.5 }
    local package = package_of { { name = "a", considerations = { { input = "agent.weapon.range" } } } }
    local crowd = whim.crowd { capacity = 2, packages = { package } }
    crowd:gather { { weapon = bow }, { weapon = bow } }
    crowd:column("weapon.range"):set(1, 0.25)
    crowd:column("weapon"):set(2, {})
    crowd:think(0)
    assert.same({ 0.25, 0.5 }, { select(3, crowd:choice(1)), (select(3, crowd:choice(2))) })
  end)

  it("lets go of the function of a priority that has gone", function()
    local crowd, seen = whim.crowd { capacity = 1, packages = { FIGHT } }, setmetatable({}, { __mode = "k" })
    crowd:gather { { health = 100 } }
    for now = 1, 20 do
      local function when()
        return now
      end
      seen[when] = true
      crowd:add_priority { name = "mood", boost = 2, when = when }
      crowd:think(now)
    end
    local count = 0
    for _ = 1, 3 do
      collectgarbage()
    end
    for _ in pairs(seen) do
      count = count + 1
    end
    assert.is_true(count <= 2)
  end)

  it("goes on after refusing a unit a package that is past a limit", function()
    local function give(brain, package)
      brain:add_package(package)
    end
    local deep =
      whim.package { name = "deep", decisions = { { name = "b", when = "agent" .. (".a"):rep(70) } } }
    local crowd =
      whim.crowd { capacity = 1, packages = { package_of({ { name = "a" } }, { on = { give = give } }) } }
    crowd:gather { {} }
    expect.error(function()
      crowd:emit(1, "give", deep)
    end, "a path longer than the limit")
    assert.same({}, (crowd:columns()))
    crowd:think(0)
    assert.equal("a", choices(crowd))
  end)

  it("refuses a priority that is past a limit, from the game or from a unit, and goes on", function()
    local deep = { boost = 2, when = "target" .. (".a"):rep(40) }
    local function boost(brain)
      brain:add_priority(deep)
    end
    local decisions = { { name = "a" }, { name = "b", weight = 0.5, targets = "world" .. (".a"):rep(40) } }
    local package = package_of(decisions, { on = { boost = boost } })
    local crowd = whim.crowd { capacity = 1, packages = { package }, on_error = error }
    crowd:gather { {} }
    crowd.world = {}
    crowd.world.a = crowd.world
    expect.error(function()
      crowd:add_priority(deep)
    end, "a path longer than the limit")
    expect.error(function()
      crowd:emit(1, "boost")
    end, "a path longer than the limit")
    crowd:think(0)
    assert.equal("a", choices(crowd))
  end)

  it("passes an event to the packages that all its units were just given, and not those taken", function()
    local heard = 0
    local function hear()
      heard = heard + 1
    end
    local ears = whim.package { name = "ears", on = { noise = hear } }
    local crowd = whim.crowd { capacity = 1, optional = { ears } }
    crowd:gather { {} }
    crowd:enable(nil, ears)
    crowd:emit(1, "noise")
    assert.equal(1, heard)
    crowd:think(0)
    crowd:enable(nil, ears, false)
    crowd:emit(1, "noise")
    assert.equal(1, heard)
  end)

  it("changes nothing when a unit's brain refuses an event", function()
    local member
    local function keep(brain)
      member = brain
    end
    local crowd =
      whim.crowd { capacity = 2, packages = { package_of({ { name = "a" } }, { on = { keep = keep } }) } }
    crowd:gather { {}, {} }
    crowd:emit(1, "keep")
    crowd:add_priority { cut = 0, duration = 2 }
    crowd:think(0)
    crowd:finish(2, 3)
    local before = crowd:save { id = tostring }
    expect.error(function()
      member:emit {}
    end, "brain:emit: the event must be a string")
    assert.same(before, crowd:save { id = tostring })
  end)

  it("ends a retry or a priority that runs out at an event, between thinks", function()
    local crowd = whim.crowd { capacity = 2, packages = { package_of { { name = "a", retry = 2 } } } }
    crowd:gather { {}, {} }
    crowd:think(0)
    crowd:finish(1, 0, "failure")
    crowd:add_priority({ cut = 0, duration = 2 }, 2)
    crowd:think(0)
    assert.equal("nil, nil", choices(crowd))
    crowd:dispatch(3)
    crowd:emit(1, "noise")
    crowd:emit(2, "noise")
    crowd:think(3)
    assert.equal("a, a", choices(crowd))
  end)

  it("lets go of units that have left", function()
    local crowd, seen = whim.crowd { capacity = 2, packages = { FIGHT } }, setmetatable({}, { __mode = "k" })
    for now = 1, 50 do
      local units = { { health = 100, value = 1 }, { health = 100, value = 1 } }
      units[1].enemies, seen[units[1]], seen[units[2]] = { units[2] }, true, true
      crowd:gather(units)
      crowd:think(now)
    end
    collectgarbage()
    local count = 0
    for _ in pairs(seen) do
      count = count + 1
    end
    assert.equal(2, count)
  end)

  it("refuses what it cannot run", function()
    expect.error(function()
      whim.crowd {
        capacity = 1,
        optional = { package_of { { name = "a", considerations = { { input = "1", curve = math.sqrt } } } } },
      }
    end, 'decision "a", consideration 1', "a curve that is a function")
    local Alike = { __eq = rawequal }
    local crowd =
      whim.crowd { capacity = 1, packages = { package_of { { name = "a", when = "agent.a == agent.b" } } } }
    crowd:gather { { a = setmetatable({}, Alike), b = setmetatable({}, Alike) } }
    expect.error(function()
      crowd:think(0)
    end, "row 1", "__eq")
  end)

  it("refuses a call from one of its own inputs", function()
    local crowd
    local function meddle()
      crowd:gather {}
    end
    crowd = whim.crowd { capacity = 1, packages = { package_of { { name = "a", when = meddle } } } }
    crowd:gather { {} }
    expect.error(function()
      crowd:think(0)
    end, "when: crowd: called from inside one of its own inputs")
    assert.equal(1, crowd:size())
  end)

  it("changes nothing when a call to a unit's brain is refused", function()
    local brain
    local function keep(_, _, run)
      brain = run.brain
      return "running"
    end
    local crowd = whim.crowd { capacity = 1, packages = { package_of { { name = "a", action = keep } } } }
    crowd:gather { { id = 1 } }
    crowd:think(0)
    crowd:dispatch(0)
    local before = crowd:save()
    local wrong = {
      force = 9,
      finish = 9,
      why_not = "soon",
      add_package = FIGHT,
      add_priority = {},
      remove_priority = {},
      remove_package = {},
    }
    for method, first in pairs(wrong) do
      expect.error(function()
        brain[method](brain, first, "nonsense")
      end, "brain:" .. method)
      expect.error(function()
        brain[method](print, first)
      end, "colon")
      assert.same(before, crowd:save())
    end
  end)

  it("ends an order whose decision a reload has taken away", function()
    local function order(brain)
      brain:force(0, "a")
    end
    local old = package_of({ { name = "a" } }, { on = { order = order } })
    local crowd = whim.crowd { capacity = 1, packages = { old } }
    crowd:gather { {} }
    crowd:emit(1, "order")
    crowd:think(0)
    whim.reload(old, package_of { { name = "b" } })
    crowd:think(1)
    assert.equal("b", choices(crowd))
  end)

  it("drops the targets of a decision that has none after a reload", function()
    local old = package_of { { name = "a", targets = "agent.foes" } }
    local crowd, units = whim.crowd { capacity = 4, packages = { old } }, {}
    for id = 1, 4 do
      units[id] = { foes = { { id = id } } }
    end
    crowd:gather(units)
    crowd:think(0)
    assert.equal("a 1, a 2, a 3, a 4", choices(crowd))
    whim.reload(old, package_of { { name = "a" } })
    crowd:think(1)
    assert.equal("a, a, a, a", choices(crowd))
  end)

  it("moves to a package that is reloaded, and reads its new fields", function()
    local old = package_of { { name = "a", cooldown = 5 }, { name = "b", weight = 0.5 } }
    local crowd = whim.crowd { capacity = 2, packages = { old } }
    crowd:gather { { zeal = 0.75 }, { zeal = 0.25 } }
    crowd:think(0)
    crowd:finish(1, 0)
    crowd:add_priority({ decision = "a", cut = 0 }, 2)
    crowd:think(1)
    whim.reload(
      old,
      package_of { { name = "c", considerations = { { input = "agent.zeal" } } }, { name = "a", cooldown = 5 } }
    )
    crowd:think(2)
    assert.equal("c, c", choices(crowd))
    crowd:think(5)
    assert.equal("a, c", choices(crowd))
  end)
end)

describe("dispatch", function()
  local function crowd_with(action, options)
    local log = {}
    local function noting(word)
      return function(agent, _, run)
        log[#log + 1] = ("%s %s %s"):format(word, agent.id, run.status or run.dt == 0 and 0 or "?")
      end
    end
    local work = {
      name = "work",
      tags = { "busy" },
      action = action,
      on_start = noting "start",
      on_stop = noting "stop",
    }
    local on = {
      alarm = function(brain)
        brain:add_priority { tag = "busy", cut = 0, duration = 2 }
      end,
    }
    options = options or {}
    options.capacity, options.packages =
      3, { package_of({ work, { name = "idle", weight = 0.1 } }, { on = on }) }
    local crowd, units = whim.crowd(options), { { id = "a" }, { id = "b" } }
    crowd:gather(units)
    return crowd, log, units
  end

  local function step(crowd, now)
    crowd:think(now)
    crowd:dispatch(now)
  end

  it("gives every start one stop, even when the unit leaves", function()
    local crowd, log, units = crowd_with(function()
      return "running"
    end)
    step(crowd, 0)
    crowd:gather { units[2] }
    step(crowd, 1)
    crowd:finish(1, 2, "failure")
    assert.same({ "start a 0", "start b 0", "stop a interrupted", "stop b failure" }, log)
  end)

  it("goes on after an action that raises, which sits out a think", function()
    local crowd, log = crowd_with(function(agent)
      return agent.id == "b" or error "broken"
    end)
    expect.error(function()
      step(crowd, 0)
    end, "row 1", 'decision "work"', "broken")
    assert.same({ "start a 0", "stop a failure", "start b 0", "stop b success" }, log)
    crowd:think(1)
    assert.equal("idle, work", choices(crowd))
    crowd:think(2)
    assert.equal("work, work", choices(crowd))
  end)

  it("gives callbacks a brain that is their unit's", function()
    local kept
    local extra =
      whim.package { name = "extra", decisions = { { name = "sing", weight = 2, when = "agent.id" } } }
    local crowd = crowd_with(function(agent, _, run)
      kept = run.brain
      if agent.id == "a" then run.brain:add_package(extra, { duration = 2 }) end
      return "running"
    end)
    step(crowd, 0)
    crowd:emit(2, "alarm")
    crowd:think(1)
    assert.equal("sing, idle", choices(crowd))
    assert.equal("idle", (kept:current()))
    expect.mentions(kept:why_not(1, "work"), "busy")
    crowd:think(3)
    assert.equal("work, work", choices(crowd))
    kept:force(3, "idle")
    crowd:think(4)
    assert.equal("work, idle", choices(crowd))
    kept:finish(5)
    crowd:think(5)
    assert.equal("work, work", choices(crowd))
    expect.error(function()
      kept:think(6)
    end, "crowd:think")
  end)

  it("runs trees and named actions", function()
    local T = whim.tree
    local crowd, log = crowd_with("job", { actions = { job = T.wait(2) } })
    for now = 0, 2 do
      step(crowd, now)
    end
    assert.same({ "start a 0", "start b 0", "stop a success", "stop b success" }, log)
  end)

  it("refuses a think from a callback", function()
    local crowd
    crowd = crowd_with(function()
      crowd:think(0)
    end)
    expect.error(function()
      step(crowd, 0)
    end, "inside one of this crowd's own callbacks")
  end)

  it("takes back a priority from some rows or from all", function()
    local crowd = crowd_with(nil)
    local key = crowd:add_priority { tag = "busy", cut = 0 }
    assert.is_true(crowd:remove_priority(key, 2))
    crowd:think(0)
    assert.equal("idle, work", choices(crowd))
    assert.same({ true, false }, { crowd:remove_priority(key), crowd:remove_priority(key) })
    crowd:think(1)
    assert.equal("work, work", choices(crowd))
  end)
end)

describe("a crowd's save", function()
  it("of format 1 goes on as the crowd did that wrote it", function()
    local fixture, game = saves.fixture "crowd-1", patrol.new(2, patrol.STEADY_GUARD)
    local after = saves.fixture("crowd-1-steady").after -- as the release that wrote the save went on
    game.crowd:restore(fixture.save, game.options)
    assert.equal(#fixture.after, #after)
    for i, expected in ipairs(after) do
      assert.equal(expected, patrol.step(game, 1 + i))
    end
  end)

  it("keeps an order's target, so that the same order again is no change", function()
    local log, unit = {}, { id = 1 }
    local function order(brain)
      brain:force(0, "a", unit)
    end
    local function stop()
      log[#log + 1] = "stop"
    end
    local package = package_of({ { name = "a", on_stop = stop } }, { on = { order = order } })
    local crowd = whim.crowd { capacity = 1, packages = { package } }
    crowd:gather { unit }
    crowd:emit(1, "order")
    crowd:restore(crowd:save(), {
      find = function()
        return unit
      end,
    })
    crowd:emit(1, "order")
    assert.same({ "a 1", {} }, { choices(crowd), log })
  end)

  it("keeps no target for a decision that has since lost its targets", function()
    local old = by_hand()
    old:think(0)
    local crowd = whim.crowd { capacity = 8, packages = { package_of { { name = "attack" } } } }
    assert.equal("attack, nil, nil, attack, nil", choices(crowd:restore(old:save())))
  end)

  it("keeps the cooldowns of a package that a unit was once given", function()
    local unit, horn =
      { id = 1 }, whim.package { name = "horn", decisions = { { name = "blow", cooldown = 5 } } }
    local function give(brain)
      brain:add_package(horn, { duration = 1 })
    end
    local options = { capacity = 1, packages = { package_of({}, { on = { give = give } }) } }
    local old = whim.crowd(options)
    old:gather { unit }
    old:emit(1, "give")
    old:think(0)
    old:think(1)
    local function find()
      return unit
    end
    local crowd = whim.crowd(options):restore(old:save(), { packages = { horn }, find = find })
    crowd:emit(1, "give")
    crowd:restore(crowd:save(), { find = find })
    crowd:think(5.5)
    assert.equal("nil", choices(crowd))
    crowd:think(6)
    assert.equal("blow", choices(crowd))
  end)

  it("outlives its packages, and names them", function()
    local game, crowd = patrol.new(1), whim.crowd { capacity = 3, packages = { FIGHT } }
    assert.same({ "guard", "tavern" }, select(2, crowd:restore(game.crowd:save(), game.options)))
    crowd:column("health"):fill { 100, 0, 100 }
    crowd:think(9)
    assert.equal("rest, flee, rest", choices(crowd))
  end)

  it("leaves out a unit that is not found, and whoever aimed at it chooses again", function()
    local game, other = patrol.new(1), patrol.new(2)
    local data = game.crowd:save()
    expect.mentions(choices(game.crowd), "follow bo")
    other.by_id.bo = nil
    other.crowd:restore(data, other.options)
    assert.equal(2, other.crowd:size())
    assert.is_nil(choices(other.crowd):find "bo")
  end)
end)
