-- Loops, searches and t[k], in brains and in crowds. Scores show what an expression gave.
local says = require("spec.support.expect").mentions
local minds = require "spec.support.minds"
local whim = require "whim"

local function at(x, y, fields)
  local thing = fields or {}
  thing.x, thing.y = x, y
  return thing
end

local function failure(work, ...)
  local ok, message = pcall(work, ...)
  assert.is_false(ok)
  return message
end

minds.each(describe, "an expression", function(new)
  local function holds(expression, agent, world)
    return new({ { name = "yes", when = expression } }, { agent = agent, world = world }).update(0) == "yes"
  end

  it("reads t[k]", function()
    local agent = { skills = { axe = 3, [2] = { level = 7 } }, tool = "axe", slot = 2, list = { 5, 6 } }
    assert.is_true(holds("agent.skills[agent.tool] == 3 and agent['tool'] == 'axe'", agent))
    assert.is_true(holds("agent.skills[agent.slot].level == 7 and agent.list[1 + 1] == 6", agent))
    assert.is_true(holds("agent.skills[agent.missing] == nil and agent.skills[0 / 0] == nil", agent))
    assert.is_true(holds("world.owner[agent] == agent.skills", agent, { owner = { [agent] = agent.skills } }))
    assert.is_true(
      holds(
        "({ agent.missing, agent.skills })[1].axe == 3 and #agent[world.key] == 2",
        agent,
        { key = "list" }
      )
    )
    agent.skills = setmetatable({}, {
      __index = function(_, key)
        return #key
      end,
    })
    assert.is_true(holds("agent.skills[agent.tool] == 3", agent))
    says(failure(holds, "agent.skils[agent.tool]", agent), "agent.skils is nil")
  end)

  it("folds a list", function()
    local bag = { { kind = "food", mass = 2 }, { kind = "ore", mass = 9 }, { kind = "food", mass = 1 } }
    local agent = { bag = bag, none = {}, numbers = { 4, 5 } }
    assert.is_true(holds("count(agent.bag) == 3 and count(agent.bag, it.kind == 'food') == 2", agent))
    assert.is_true(holds("any(agent.bag, it.mass > 8) and not any(agent.bag, it.mass > 9)", agent))
    assert.is_true(holds("sum(agent.bag, it.mass * 2) == 24 and sum(agent.numbers, it) == 9", agent))
    assert.is_true(holds("least(agent.bag, it.mass) == 1 and most(agent.bag, -it.mass) == -1", agent))
    assert.is_true(holds("sum(agent.none, it) == 0 and least(agent.none, it) == nil", agent))
    assert.is_true(holds("most(agent.absent, it) == nil and count(agent.absent) == 0", agent))
    assert.is_true(
      holds("sum({ agent.bag[1], agent.absent, world.rock }, it.mass) == 52", agent, { rock = { mass = 50 } })
    )
    assert.is_true(
      holds("sum(values(world.stock), it.mass) == 11", agent, { stock = { a = bag[1], b = bag[2] } })
    )
  end)

  it("nests loops, each with its own it", function()
    local world = { squads = { { men = { { hp = 1 }, { hp = 9 } } }, { men = { { hp = 8 } } }, {} } }
    assert.is_true(holds("count(world.squads, any(it.men, it.hp < 5)) == 1", {}, world))
    assert.is_true(holds("sum(world.squads, sum(it.men, it.hp) * count(it.men)) == 28", {}, world))
    world = { all = { { n = 1 }, { n = 2 }, { n = 6 } } }
    assert.is_true(holds("count(world.all, sum(world.all, it.n) / 3 < it.n) == 1", {}, world))
  end)

  it("still has the option's target inside a loop", function()
    local a, b = { id = "a", team = 1, friends = {} }, { id = "b", team = 2 }
    b.friends = { a, b }
    local world = { all = { a, b, { team = 2 } } }
    for _, input in ipairs { "count(world.all, it.team == target.team)", "count(target.friends, it.team)" } do
      local decision =
        { name = "join", targets = "agent.options", considerations = { { input = input, range = { 0, 4 } } } }
      local _, target = new({ decision }, { agent = { options = { a, b } }, world = world }).update(0)
      assert.equal(b, target)
    end
  end)

  it("reads the lists of an item that is the agent itself", function()
    local agent = { hp = 1, bag = { { hp = 5 } } }
    agent.friends = { agent }
    assert.is_true(holds("agent.hp + count(agent.bag) + sum(agent.friends, sum(it.bag, it.hp)) == 7", agent))
  end)

  it("names the item that is at fault", function()
    local world = { food = { at(1, 1, { mass = 1 }), at(0 / 0, 2, { id = "plum" }) } }
    says(
      failure(holds, "sum(world.food, it.mass) > 0", {}, world),
      'item 2 ("plum") of world.food: it.mass is nil'
    )
    local message = failure(holds, "#nearest(world.food, agent, 1) > 0", at(0, 0), world)
    says(message, 'item 2 ("plum") of world.food: it.x is NaN, but a finite coordinate is needed')
    says(failure(holds, "#within(world.food, agent, 1) > 0", { x = 1 }, world), "agent.y is nil")
    says(failure(holds, "count(agent.name) > 0", { name = "Bo" }), 'agent.name is "Bo", but a list')
  end)

  it("stops loops that would hang the game", function()
    local all = {}
    for i = 1, 300 do
      all[i] = at(i, 0)
    end
    local test = "it.x > 0 or " .. ("it.x + "):rep(200) .. "1 > 0"
    local deep = ("count(world.all, #within(world.all, it, 1e9, %s) > 0) > 0"):format(test)
    says(failure(holds, deep, {}, { all = all }), "past the limit of 1000000 steps")
  end)

  it("reads the index and the memory that a confined mod has made", function()
    local agent = at(0, 0, { z = 0 })
    local fill = [[
      return { name = "mod", decisions = { { name = "fill", action = function(agent)
        local near, far = { x = 1, y = 50, z = 0, id = "near" }, { x = 3, y = 0, z = 0, id = "far" }
        agent.flat = whim.index({ plane = "xz" }):update { far, near }
        agent.numbers = whim.index({ position = function(n) return n, 0 end }):update { 9, 4, 1 }
        agent.memory = whim.memory()
        agent.memory:note(far, 0)
        return true
      end } } }]]
    for _, sandbox in ipairs { false, whim.backend == "c" } do
      whim.brain({ agent = agent, packages = { whim.load_string(fill, { sandbox = sandbox }) } }):update(0)
      assert.is_true(holds("nearest(agent.flat, agent, 1)[1].id == 'near'", agent))
      assert.is_true(holds("nearest(agent.numbers, 5, 1)[1] == 4 and #agent.numbers == 3", agent))
      assert.is_true(
        holds("any(recall(agent.memory), it.x == 3) and sum(values(agent.numbers), it) == 14", agent)
      )
    end
  end)

  it("takes the things of an index for its values, as for a list", function()
    local world = { food = whim.index():update { at(1, 0), at(2, 0) } }
    assert.is_true(holds("#values(world.food) == 2 and sum(values(world.food), it.x) == 3", {}, world))
  end)

  it("keeps a target's luck as the order of the nearest changes", function()
    local agent, spots = at(0, 0), {}
    for i = 1, 9 do
      spots[i] = at(i, 0, { id = i % 2 == 0 and i or "spot " .. i })
    end
    local wander = {
      name = "wander",
      targets = "nearest(world.spots, agent, 9)",
      considerations = { { input = "random()" } },
    }
    local mind, chosen, count = new({ wander }, { agent = agent, world = { spots = spots } }), {}, 0
    for round = 1, 100 do
      local _, goal = mind.update(round)
      agent.x = (agent.x + 3) % 10
      assert.equal(goal, select(2, mind.update(round)))
      count, chosen[goal] = count + (chosen[goal] and 0 or 1), true
      mind.brain():finish(round)
    end
    assert.equal(9, count)
  end)

  it("refuses to search a keyed table", function()
    local world = { food = { plum = at(1, 1) } }
    says(failure(holds, "#nearest(world.food, agent, 1) > 0", at(0, 0), world), "write values(world.food)")
  end)

  it("recalls what has changed since it last asked at the same time", function()
    local agent = { memory = whim.memory() }
    local function recalls(count)
      return holds("#recall(agent.memory) == " .. count, agent)
    end
    local empty = agent.memory:save()
    assert.is_true(recalls(0))
    agent.memory:note("a", 0, at(0, 0))
    agent.memory:note("b", 0, at(0, 0))
    assert.is_true(recalls(2))
    table.remove(agent.memory:recall(0))
    assert.is_true(recalls(2))
    agent.memory:forget "a"
    assert.is_true(recalls(1))
    agent.memory:restore(empty)
    assert.is_true(recalls(0))
  end)

  it("gives the cosine of facing", function()
    local agent = at(1, 1, { heading = at(0, 5) })
    local world = { ahead = at(1, 9), behind = at(1, -2), aside = at(4, 5), still = at(0, 0) }
    local function facing(to, heading)
      return ("facing(%s, agent, %s)"):format(heading or "agent.heading", to)
    end
    assert.is_true(
      holds(facing "world.ahead" .. " == 1 and " .. facing "world.behind" .. " == -1", agent, world)
    )
    assert.is_true(holds(facing "world.aside" .. " == 4 / 5 and " .. facing "agent" .. " == 1", agent, world))
    assert.is_true(holds(facing("world.behind", "world.still") .. " == 1", agent, world))
    agent.z, agent.heading.z, world.ahead.z = 0, 12, 0
    assert.is_true(holds(facing "world.ahead" .. " == 5 / 13", agent, world))
  end)

  it("sees as its map does", function()
    for _, plane in ipairs { "xy", "xz" } do
      local walls, second = whim.map { width = 9, height = 9, plane = plane }, plane:sub(2)
      walls:set(4.5, 4.5, 1)
      local agent, world = { x = 0.5, [second] = 4.5 }, { walls = walls }
      world.hidden, world.open = { x = 8.5, [second] = 4.5 }, { x = 8.5, [second] = 0.5 }
      assert.is_true(
        holds(
          "sees(world.walls, agent, world.open) and not sees(world.walls, agent, world.hidden)",
          agent,
          world
        )
      )
      says(
        failure(holds, "sees(world.open, agent, agent)", agent, world),
        "world.open is a table, but a whim.map"
      )
    end
  end)

  it("has a guard go where it last saw a thief, and give up after the span", function()
    local thief, guard = at(5, 5, { id = "thief" }), at(0, 0, { memory = whim.memory { span = 10 } })
    local mind = new({
      { name = "patrol", weight = 0.1 },
      {
        name = "search",
        targets = "recall(agent.memory)",
        considerations = { { input = "target.age", range = { 20, 0 } } },
      },
    }, { agent = guard })
    assert.equal("patrol", (mind.update(0)))
    guard.memory:note(thief, 1)
    thief.x = 50
    local name, place = mind.update(9)
    assert.same({ "search", 5, 8 }, { name, place.x, place.age })
    assert.equal(thief, place.thing)
    assert.equal("patrol", (mind.update(11.5)))
    says(failure(holds, "#recall(agent.memry) > 0", guard), "recall needs a whim.memory, not nil")
    assert.is_true(holds("count(recall(agent.memory)) == 0", { memory = false }))
  end)
end)

local SOURCES = {
  ["a list"] = function(list)
    return list
  end,
  ["an index"] = function(list)
    return whim.index():update(list)
  end,
}

for kind, as_source in pairs(SOURCES) do
  minds.each(describe, "nearest, on " .. kind, function(new)
    local NEAR = { { input = "distance(agent, target)", range = { 100, 0 } } }

    it("finds the ripe one behind ten unripe ones", function()
      local food = {}
      for i = 1, 12 do
        food[i] = at(i, 0, { ripe = i > 10 })
      end
      local decision = { name = "eat", targets = "nearest(world.food, agent, 1, 30, it.ripe)" }
      local _, target = new({ decision }, { agent = at(0, 0), world = { food = as_source(food) } }).update(0)
      assert.equal(food[11], target)
    end)

    it("leaves out from, includes the radius, and breaks ties by order", function()
      local agent = at(0, 0)
      local all = { agent, at(3, 4, { n = 1 }), at(0, 0, { n = 2 }), at(-4, 3, { n = 3 }), at(0, 5.01) }
      local when = "#within(world.all, agent, 5) == 3 and within(world.all, agent, 5)[1].n == 2"
        .. " and nearest(world.all, agent, 2)[2].n == 1 and nearest(world.all, agent, 2)[3] == nil"
        .. " and #nearest(world.all, agent, 0) == 0 and #nearest(world.none, agent, 3) == 0"
      local world = { all = as_source(all), none = as_source {} }
      assert.equal(
        "yes",
        (new({ { name = "yes", when = when } }, { agent = agent, world = world }).update(0))
      )
    end)

    it("copes with a thousand things at one point, and with things far apart", function()
      local all = { at(1e9, 0), at(-1e9, 1e9) }
      for i = 3, 1002 do
        all[i] = at(7, 7, { n = i })
      end
      local when = "nearest(world.all, agent, 2)[2].n == 4 and #within(world.all, agent, 1e9) == 1001"
      assert.equal(
        "yes",
        (
          new({ { name = "yes", when = when } }, { agent = at(0, 0), world = { all = as_source(all) } }).update(
            0
          )
        )
      )
    end)

    for _, id in ipairs { false, "target.name" } do
      it("keeps the current target while it passes, " .. (id and "by its id" or "as itself"), function()
        local agent, all = at(0, 0), { at(10, 0, { name = "first", ripe = true }) }
        for i = 2, 40 do
          all[i] = at(-20, i, { name = i, ripe = true })
        end
        local world = { all = as_source(all) }
        local targets = "agent.x and nearest(world.all, agent, 2, 60, it.ripe)"
        local mind = new({
          { name = "eat", targets = targets, id = id or nil, commit = true, considerations = NEAR },
          { name = "other", targets = targets, rank = 1, when = "agent.x < 0 and target.name == 'first'" },
        }, { agent = agent, world = world })
        local function choice(now)
          local name, target = mind.update(now)
          return name .. " " .. target.name
        end
        assert.equal("eat first", choice(0))
        agent.x, agent.y = -20, 20
        assert.equal("eat first", choice(1))
        all[1].ripe = false
        assert.equal("eat 20", choice(2))
        agent.x, agent.y = -20, 82
        assert.equal("eat 40", choice(3))
        all[40] = nil
        world.all = as_source(all)
        assert.equal("eat 39", choice(4))
      end)
    end

    it("keeps the current target when the test of another thing is faulty", function()
      for _, momentum in ipairs { 0, 5 } do
        local all, errors = { at(1, 0, { size = 1 }), at(2, 0, { size = 1 }), at(3, 0, { size = 1 }) }, {}
        local eat = { name = "eat", momentum = momentum, considerations = NEAR }
        eat.targets = "nearest(world.all, agent, 3, 9, it.size > 0)"
        local function on_error(message)
          errors[#errors + 1] = message
        end
        local mind = new({ eat }, { agent = at(0, 0), world = { all = as_source(all) }, on_error = on_error })
        assert.same({ "eat", all[1] }, { mind.update(0) })
        all[2].size = nil
        assert.same({ "eat", all[1] }, { mind.update(1) })
        if momentum == 0 then says(errors[1], "item 2 of world.all: it.size is nil") end
        local explanation = mind.brain():explain(1)
        assert.same({ "chosen", 1 }, { explanation.options[1].status, #explanation.errors })
        all[1].size = 0
        assert.is_nil((mind.update(2)))
      end
    end)

    it("is not upset by a test that counts its source", function()
      local all = { at(1, 0), at(2, 0), at(3, 0, { ripe = true }), at(4, 0) }
      local source, gone = as_source(all), all[1]
      if source.remove then source:remove(gone) end
      local decision = {
        name = "eat",
        targets = "nearest(world.all, agent, 1, 9, #world.all == count(world.all) and it.ripe)",
      }
      assert.equal(
        all[3],
        select(2, new({ decision }, { agent = at(0, 0), world = { all = source } }).update(0))
      )
    end)
  end)
end

minds.each(describe, "nearest", function(new)
  it("measures in an index's plane, and with its position function", function()
    local high, far = { x = 1, y = 50, z = 1 }, { x = 9, y = 0, z = 0 }
    local decision = { name = "go", targets = "nearest(world.all, agent, 1)" }
    local world = { all = whim.index({ plane = "xz" }):update { far, high } }
    assert.equal(high, select(2, new({ decision }, { agent = { x = 0, z = 0 }, world = world }).update(0)))
    local function position(thing)
      return thing.at[1], thing.at[2]
    end
    local agent, other = { at = { 5, 5 } }, { at = { 6, 5 } }
    world = { all = whim.index({ position = position }):update { { at = { 0, 0 } }, agent, other } }
    assert.equal(other, select(2, new({ decision }, { agent = agent, world = world }).update(0)))
  end)

  it("searches what t[k] gives, and calls function inputs for the nearest alone", function()
    local ore, asked = { at(9, 9), at(1, 1), at(2, 2) }, {}
    local function worth(_, target)
      asked[target] = true
      return target.x / 10
    end
    for _, targets in ipairs { "world.by_job[agent.job]", "world.ore", "agent.ore" } do
      local decision = {
        name = "dig",
        targets = ("nearest(%s, agent, 2)"):format(targets),
        considerations = { { input = worth } },
      }
      local options =
        { agent = at(0, 0, { job = "miner", ore = ore }), world = { by_job = { miner = ore }, ore = ore } }
      assert.equal(ore[3], select(2, new({ decision }, options).update(0)))
    end
    assert.is_nil(asked[ore[1]])
  end)
end)

describe("a package's functions", function()
  local JSON = [[{ "name": "scout", "functions": ["path_cost"], "decisions": [
    { "name": "go", "targets": "agent.goals",
      "considerations": [{ "input": "path_cost(agent, target, 1 + 1)", "range": [20, 0] }] } ] }]]
  local function path_cost(agent, target, factor)
    return (agent.toll + target.toll) * factor
  end

  it("come from the loader, and serve brains, crowds and patches", function()
    local package = whim.load_string(JSON, { functions = { path_cost = path_cost } })
    local agent = { toll = 1, goals = { { toll = 7 }, { toll = 4 } } }
    local expected = { "go", agent.goals[2], 0.5 }
    assert.same(expected, { whim.brain({ agent = agent, packages = { package } }):think(0) })
    local crowd = whim.crowd { capacity = 1, packages = { whim.patch(package, {}) } }
    crowd:gather { agent }
    crowd:think(0)
    assert.same(expected, { crowd:choice(1) })
  end)

  it("are called once a think with the same arguments", function()
    local calls = 0
    local function cost()
      calls = calls + 1
      return 0.5
    end
    local decisions = { { name = "a", when = "cost(agent) > 1" }, { name = "b", when = "cost(agent) < 1" } }
    local package = whim.package { name = "p", functions = { cost = cost }, decisions = decisions }
    assert.same({ "b", 1 }, { whim.brain({ agent = {}, packages = { package } }):think(0), calls })
  end)

  it("get every argument that is written, a last nil too", function()
    local function arity(...)
      return select("#", ...) + 1
    end
    for call, count in pairs { ["f()"] = 0, ["f(nil)"] = 1, ["f(1, nil)"] = 2, ["f(nil, 1, nil, nil)"] = 4 } do
      local package =
        whim.package { name = "p", functions = { f = arity }, decisions = { { name = "d", weight = call } } }
      assert.equal(count + 1, select(3, whim.brain({ agent = {}, packages = { package } }):think(0)), call)
    end
  end)

  it("must be given, and must not hide whim's own", function()
    says(failure(whim.load_string, JSON), ":1: ", 'no function "path_cost"', "pass it to whim.load")
    says(failure(whim.load_string, JSON, { functions = { pathcost = path_cost } }), 'did you mean "pathcost"')
    says(
      failure(whim.package, { name = "p", functions = { min = path_cost } }),
      '"min" cannot name a function'
    )
    says(failure(whim.package, { name = "p", functions = { f = 3 } }), "f must be a function")
  end)
end)

describe("a decision that searches", function()
  local function think(agent, bushes)
    local hungry = { input = "agent.needs.hunger" }
    local eat = { name = "eat", targets = "nearest(world.bushes, agent, 2)", considerations = { hungry } }
    local package = whim.package { name = "p", decisions = { { name = "idle", weight = 0.5 }, eat } }
    return (whim.brain({ agent = agent, world = { bushes = bushes }, packages = { package } }):think(0))
  end

  it("is chosen by what it needs of the agent, and in C searches only if that leaves it a chance", function()
    local reads = 0
    local bush = setmetatable({}, {
      __index = function()
        reads = reads + 1
        return 1
      end,
    })
    assert.equal("idle", think({ x = 0, y = 0, needs = { hunger = 0.4 } }, { bush }))
    if require("spec.support.backend").is_c then assert.equal(0, reads) end
    assert.equal("eat", think({ x = 0, y = 0, needs = { hunger = 0.6 } }, { bush }))
    assert(reads > 0)
  end)

  it("in C tests no other thing, while its current target is beyond them all", function()
    local tested, things, agent = 0, {}, at(0, 0)
    for i = 1, 9 do
      things[i] = at(10 * i, 0)
    end
    local function is_fit()
      tested = tested + 1
      return true
    end
    local near = { input = "distance(agent, target)", range = { 100, 0 } }
    local go = { name = "go", momentum = 0.25, considerations = { near } }
    go.targets = "nearest(world.all, agent, 3, nil, is_fit(it))"
    local package = whim.package { name = "p", functions = { is_fit = is_fit }, decisions = { go } }
    local brain =
      whim.brain { agent = agent, world = { all = whim.index():update(things) }, packages = { package } }
    brain:think(0)
    tested, agent.x = 0, 20
    assert.same({ "go", things[1], 1.25 * 0.9 }, { brain:think(1) })
    if require("spec.support.backend").is_c then assert.equal(1, tested) end
    agent.x = 40
    assert.same({ "go", things[4], 1 }, { brain:think(2) })
  end)

  it("meets a fault in a consideration only if it finds something", function()
    assert.equal("idle", think({ x = 0, y = 0 }, {}))
    says(failure(think, { x = 0, y = 0 }, { { x = 1, y = 1 } }), "agent.needs is nil")
  end)
end)

describe("an input that is read beside a search", function()
  it("may give any small number, or any word", function()
    for _, value in ipairs { 1, 2, "count" } do
      local T, found = whim.tree, nil
      local note = T.action(function(_, _, run)
        found = run.job.id
        return true
      end)
      local tree = T.sequence { T.set { id = "nearest(world.all, agent, 1)[1].id" }, note }
      tree:start({ agent = at(0, 0), world = { all = { at(1, 1, { id = value }) } } }):tick(0)
      assert.equal(value, found)
    end
  end)
end)

describe("a crowd that reads some things through Lua", function()
  local function scores(decisions, world, before_think, unit)
    local package = whim.package { name = "p", decisions = decisions }
    local crowd = whim.crowd { capacity = 1, packages = { package }, world = world, claims = whim.claims() }
    local list = {}
    for now = 1, 3 do
      before_think(now)
      crowd:gather { unit }
      crowd:think(now)
      list[now] = select(3, crowd:choice(1)) or 0
    end
    return list
  end

  it("finds an index's things where the index has them, from its first think", function()
    local coin = at(1, 0)
    local world, loot =
      { items = whim.index():update { coin } }, { name = "loot", targets = "within(world.items, agent, 5)" }
    coin.x = 100
    assert.same({ 1, 1, 1 }, scores({ loot }, world, function() end, at(0, 0)))
  end)

  it("takes its targets from a field of what a search has found", function()
    local ann, bo, cy = { worth = 1 }, { worth = 2 }, { worth = 3 }
    local items = {
      at(5, 0, { owner = ann, n = 1 }),
      at(1, 0, { owner = bo, heirs = { ann, bo }, n = 2 }),
      at(9, 0, { owner = cy, n = 3 }),
    }
    local unit, world =
      at(0, 0, { seen = items, owner = cy, heirs = { cy }, n = 4 }),
      { items = items, index = whim.index():update(items) }
    local own =
      { name = "own", targets = "agent.n > 9 and { agent.owner, agent.n } or agent.heirs", weight = 0.1 }
    for _, source in ipairs { "world.items", "world.index", "agent.seen" } do
      for targets, weight in pairs {
        ["{ nearest(%s, agent, 1)[1].owner }"] = "target.worth",
        ["{ within(%s, agent, 9)[1].n }"] = "target",
        ["{ nearest(%s, agent, 1)[1] }"] = "target.n",
        ["nearest(%s, agent, 1)[1].heirs"] = function(_, target)
          return target.worth
        end,
      } do
        local ask = { name = "ask", targets = targets:format(source), weight = weight }
        assert.same({ 2, 2, 2 }, scores({ own, ask }, world, function() end, unit), ask.targets)
      end
    end
  end)

  -- Each has a decision that scores 2, and may have another that leads the crowd to a column.
  local function stats(_, target)
    return target.stats
  end
  -- stylua: ignore
  for what, decisions in pairs {
    ["an item of a search or a list"] = {
      { weight = "(agent.x and nearest(agent.foes, agent, 2) or world.all)[1].hp" }, { weight = "agent.hp" },
    },
    ["a length in braces"] = { { targets = "{ 1, #agent.bag }", weight = "target" } },
    ["a target that is a list"] = {
      { targets = "{ nearest(agent.foes, agent, 1)[1].bag }", weight = "#target * sum(target, it) / 3" },
    },
    ["a function's result that another decision has in a column"] = {
      { targets = "nearest(agent.foes, agent, 1)", weight = "stats.hp" }, { targets = "agent.foes", weight = "stats.gold" },
    },
  } do
    it("reads " .. what, function()
      local foe = at(1, 0, { hp = 2, bag = { 1, 2 }, stats = { hp = 2, gold = 1 } })
      for i, decision in ipairs(decisions) do
        decision.name = "d" .. i
      end
      local package = whim.package { name = "p", inputs = { stats = stats }, decisions = decisions }
      local crowd = whim.crowd { capacity = 1, packages = { package }, world = { all = { foe } } }
      crowd:gather { at(0, 0, { hp = 1, foes = { foe }, bag = { 5, 6 } }) }
      crowd:think(0)
      assert.equal(2, select(3, crowd:choice(1)))
    end)
  end

  it("has one column for a list that is both looped over in braces and a decision's targets", function()
    local attack = { name = "attack", targets = "world.orcs", cooldown = "sum({ world.orcs }, sum(it, 2))" }
    local package = whim.package { name = "p", decisions = { attack } }
    local crowd = whim.crowd { capacity = 1, packages = { package }, world = { orcs = { { near = true } } } }
    crowd:gather { {} }
    crowd:add_priority { boost = 2, when = "target.near" }
    crowd:think(0)
    assert.equal(2, select(3, crowd:choice(1)))
  end)

  it("counts claims in the `on` of a claim", function()
    local beds, claims = { at(1, 0), at(2, 0) }, whim.claims()
    local sleep =
      { name = "sleep", claim = { on = "nearest(world.beds, agent, 1, nil, claimed(it) == 0)[1]" } }
    local package = whim.package { name = "p", decisions = { sleep } }
    local crowd =
      whim.crowd { capacity = 2, packages = { package }, world = { beds = beds }, claims = claims }
    crowd:gather { at(0, 0), at(0, 0) }
    crowd:think(0)
    assert.same({ 1, 1 }, { claims:count(beds[1]), claims:count(beds[2]) })
  end)

  it("knows a copy of its target after a reload that leaves Lua nothing to read", function()
    local function looter(targets)
      return whim.package { name = "p", decisions = { { name = "loot", targets = targets, momentum = 1 } } }
    end
    local old, world =
      looter "nearest(world.items, agent, 1)", { items = whim.index():update { at(1, 0, { id = "coin" }) } }
    local crowd = whim.crowd { capacity = 1, packages = { old }, world = world }
    crowd:gather { at(0, 0) }
    crowd:think(0)
    world.items = { at(1, 0, { id = "coin" }) }
    whim.reload(old, looter "world.items")
    crowd:think(1)
    assert.equal(2, select(3, crowd:choice(1)))
  end)

  it("knows a copy in a list of a target that it found in an index", function()
    local world, unit = { items = whim.index() }, at(0, 0)
    local loot = { name = "loot", targets = "agent.seen or within(world.items, agent, 5)", momentum = 0.5 }
    local function renew(now)
      world.items:update { at(1, 0, { id = "coin" }) }
      unit.seen = now > 1 and { at(1, 0, { id = "coin" }) }
    end
    assert.same({ 1, 1.5, 1.5 }, scores({ loot }, world, renew, unit))
  end)

  it("gives an index's position function a unit's row, if it is filled by hand", function()
    local xs = { 0, 50, 60 }
    local world = {
      index = whim
        .index({
          position = function(row)
            return xs[row], 0
          end,
        })
        :update { 1, 3 },
    }
    local go = { name = "go", targets = "nearest(world.index, agent, 1)" }
    local crowd = whim.crowd {
      capacity = 2,
      world = world,
      packages = { whim.package { name = "p", decisions = { go } } },
    }
    crowd:resize(2)
    crowd:think(0)
    assert.equal(3, (select(2, crowd:choice(2))))
  end)

  it("knows a copy of its target in an index", function()
    local world, loot =
      { items = whim.index() }, { name = "loot", targets = "within(world.items, agent, 5)", momentum = 0.5 }
    local function renew()
      world.items:update { at(1, 0, { id = "coin" }) }
    end
    assert.same({ 1, 1.5, 1.5 }, scores({ loot }, world, renew, at(0, 0)))
  end)

  it("knows a copy in a list, though a memory has led it to the original too", function()
    local world, unit = {}, { memory = whim.memory() }
    local search =
      { name = "search", weight = 5, targets = "recall(agent.memory)", when = "target.thing.hostile" }
    local function renew(now)
      world.items = { at(1, 0, { id = "coin" }) }
      unit.memory:note(world.items[1], now)
    end
    assert.same(
      { 1, 1.5, 1.5 },
      scores({ search, { name = "loot", targets = "world.items", momentum = 0.5 } }, world, renew, unit)
    )
  end)
end)

describe("a crowd's loop that no unit changes", function()
  it("is worked out again at each think", function()
    local world, units = { all = { { n = 1 }, { n = 2 } } }, { { n = 1 }, { n = 2 }, { n = 4 } }
    local input = "(sum(world.all, it.n) + sum(world.all, it.n * agent.n)) / 64"
    local package =
      whim.package { name = "p", decisions = { { name = "d", considerations = { { input = input } } } } }
    local crowd = whim.crowd { capacity = 3, packages = { package }, world = world }
    crowd:gather(units)
    for now, total in ipairs { 3, 8 } do
      crowd:think(now)
      for row, unit in ipairs(units) do
        assert.equal(total * (1 + unit.n) / 64, select(3, crowd:choice(row)))
      end
      world.all[3] = { n = 5 }
    end
  end)
end)

describe("it", function()
  it("is only in the body of a loop", function()
    local function read(when)
      return failure(whim.package, { name = "p", decisions = { { name = "d", when = when } } })
    end
    says(read "it.ripe", 'unknown name "it"', "last argument of count")
    says(read "#nearest(world.all, agent, it.n) > 0", 'unknown name "it"')
    says(read "#nearest(world.all, agent, 3, it.ripe) > 0", "a test comes after the radius, which may be nil")
    says(read "#nearest(world.all, job.site, 3) > 0", "a job only in a tree's inputs")
    says(read "nearest(world.all, agent, 1) == 1", "a list can only be")
    says(read "agent.a[1", 'expected "]"')
  end)
end)
