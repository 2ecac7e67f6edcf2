-- What is no list is refused wherever one is needed, and a function wherever a value is.
local brains = require "spec.support.brains"
local expect = require "spec.support.expect"
local whim = require "whim"

local T = whim.tree
local FIRST = { "best", ties = "first" }

local function foe(worth)
  return { worth = worth }
end

local function package_of(decision, keys)
  local definition = keys or {}
  decision.name = "d"
  definition.name, definition.decisions = "test", { decision }
  return whim.package(definition)
end

-- Each gives what the agent chooses. A crowd has enough others like it to be scored with vectors.
local THINKERS = {
  brain = function(package, agent, world)
    return whim.brain({ packages = { package }, agent = agent, world = world, select = FIRST }):think(0)
  end,
  crowd = function(package, agent, world)
    local crowd, units =
      whim.crowd { capacity = 8, packages = { package }, world = world, select = FIRST }, {}
    for row = 1, 8 do
      units[row] = setmetatable({}, { __index = agent })
    end
    crowd:gather(units)
    crowd:think(0)
    return crowd:choice(8)
  end,
}

local function by_worth(targets)
  return { targets = targets, considerations = { { input = "target.worth", range = { 0, 10 } } } }
end

local function no_lists()
  local a, b, c = foe(1), foe(2), foe(3)
  local emptied, filled_late = { a, b, c, a }, { x = 1, y = 2, z = 3 }
  emptied[2], filled_late[1], filled_late[2] = nil, a, b
  return {
    { [1] = a, [2] = b, [7] = c },
    { [7] = c, [2] = b, [1] = a },
    { a, b, [7] = c },
    { a, b, [0] = c },
    { a, b, [1.5] = c },
    { a, b, [4] = c },
    { a, b, ann = c },
    { a, n = 1, ann = c },
    { [101] = a, [205] = b },
    { ann = a, bo = b },
    { [a] = true },
    a,
    setmetatable({ worth = 1 }, { __index = {} }),
    emptied,
    filled_late,
  }
end

for kind, think in pairs(THINKERS) do
  describe("in a " .. kind .. ",", function()
    local function refused(package, agent, world, ...)
      expect.error(function()
        think(package, agent, world)
      end, ...)
    end

    it("targets that are no list are an error that names the fixes", function()
      local function foes(_, _, world)
        return world.foes
      end
      for _, value in ipairs(no_lists()) do
        for _, root in ipairs { "world", "agent" } do
          local path, owner = root .. ".foes", { foes = value }
          local fixes = { "values(" .. path .. ")", "{ " .. path .. " }" }
          refused(package_of(by_worth(path)), owner, owner, 'decision "d", targets', fixes[1], fixes[2])
        end
        refused(package_of(by_worth(foes)), {}, { foes = value }, "is not a list")
      end
    end)

    it("one userdata is no list either", function()
      refused(package_of(by_worth "world.player"), {}, { player = io.stdout }, "{ world.player }")
    end)

    it("the length of a keyed table is an error", function()
      for _, bag in ipairs { { ann = 1 }, { [101] = 1 }, { 1, 2, [7] = 3 } } do
        refused(package_of { when = "#agent.bag == 0" }, { bag = bag }, {}, "values(agent.bag)")
      end
    end)

    it("nil, false and an empty list are no targets", function()
      for _, owner in ipairs { {}, { foes = false }, { foes = {} }, { foes = { n = 0 } } } do
        assert.is_nil((think(package_of(by_worth "world.foes"), {}, owner)))
        assert.is_nil((think(package_of(by_worth "agent.foes"), owner, {})))
      end
    end)

    it("lists of every build are read whole", function()
      local a, b, c = foe(1), foe(2), foe(5)
      local backwards = {}
      backwards[3], backwards[2], backwards[1] = c, b, a
      local function three()
        return 3
      end
      for _, list in ipairs {
        { a, b, c },
        { a, b, c, n = 3 },
        { [1] = a, [2] = b, [3] = c },
        backwards,
        setmetatable({ a, b, c }, { __index = { size = three } }),
        setmetatable({ a, b, c, owner = "ann" }, { __len = three }),
        setmetatable({}, { __index = { a, b, c }, __len = three }),
      } do
        for _, root in ipairs { "world", "agent" } do
          local decision, owner = by_worth(root .. ".foes"), { foes = list }
          decision.when = ("#%s.foes == 3"):format(root)
          local name, target, score = think(package_of(decision), owner, owner)
          assert.same({ "d", true, 0.5 }, { name, target == c, score })
        end
      end
    end)

    it("values(t) lists a keyed table, numbers first and then strings bytewise", function()
      local foes = { b = foe(1), B = foe(1), a = foe(1), [10] = foe(1), [9.5] = foe(1), [-1] = foe(1) }
      for _, root in ipairs { "world", "agent" } do
        local decision, left = by_worth(("values(%s.foes)"):format(root)), {}
        decision.when = ("#values(%s.foes) == agent.count"):format(root)
        local package, owner = package_of(decision), { foes = left, count = 6 }
        for key, each in pairs(foes) do
          left[key] = each
        end
        for _, key in ipairs { -1, 9.5, 10, "B", "a", "b" } do
          local _, target = think(package, owner, owner)
          assert.equal(foes[key], target)
          left[key], owner.count = nil, owner.count - 1
        end
        assert.is_nil((think(package, owner, owner)))
      end
    end)

    it("values(t) follows its table as values and keys change", function()
      local package, world = package_of(by_worth "values(world.foes)"), { foes = { a = foe(1), b = foe(2) } }
      assert.equal(world.foes.b, (select(2, think(package, {}, world))))
      world.foes.a = foe(3)
      assert.equal(world.foes.a, (select(2, think(package, {}, world))))
      world.foes.a, world.foes.c = nil, foe(4)
      assert.equal(world.foes.c, (select(2, think(package, {}, world))))
      local hidden = world.foes
      world.foes = setmetatable({}, {
        __pairs = function()
          return next, hidden
        end,
      })
      assert.equal(hidden.c, (select(2, think(package, {}, world))))
    end)

    it("values(t) has nothing for nil and false, and refuses what has no order", function()
      local package = package_of(by_worth "values(world.foes)")
      assert.is_nil((think(package, {}, {})))
      assert.is_nil((think(package, {}, { foes = false })))
      refused(package, {}, { foes = 3 }, "world.foes is 3, but a table is needed")
      refused(package, {}, { foes = { [{}] = true } }, "numbers or strings for keys", "one is a table")
      refused(package, {}, { foes = io.stdout }, "values needs a table")
    end)

    it("braces list their items, less any nil or false", function()
      local player, boss, leader = foe(2), foe(6), foe(4)
      local agent = { leader = leader, armed = true, shy = false, worth = 1, pets = { foe(3) } }
      for targets, best in pairs {
        ["{ world.player }"] = player,
        ["{ agent.leader }"] = leader,
        ["{ world.player, agent.leader, }"] = leader,
        ["{ world.player, world.ghost, agent.shy, world.boss, agent.leader }"] = boss,
        ["agent.armed and { world.player }"] = player,
        ["agent.shy and { world.boss } or agent.pets"] = agent.pets[1],
        ["agent.armed and { world.boss } or agent.pets"] = boss,
        ["{ agent.shy and world.boss, agent.ghost or agent.leader }"] = leader,
        ["{ named }"] = leader,
        ["both"] = boss,
        ["{}"] = false,
        ["{ world.ghost }"] = false,
        ["{ agent.shy and world.boss }"] = false,
        ["agent.shy and { world.player }"] = false,
      } do
        local inputs = { both = "{ world.boss, agent.leader }" }
        function inputs.named(unit)
          return unit.leader
        end
        local scripted = { targets = targets, considerations = { { range = { 0, 10 } } } }
        scripted.considerations[1].input = function(_, target)
          return target.worth
        end
        for _, decision in ipairs { by_worth(targets), scripted } do
          local world = { player = player, boss = boss }
          local _, target, score = think(package_of(decision, { inputs = inputs }), agent, world)
          assert.equal(best or nil, target, targets)
          assert.equal(best and best.worth / 10 or nil, score, targets)
        end
      end
    end)

    it("braces may hold numbers and strings, and be counted", function()
      local agent = { level = 4, bag = { 1, 2, 3 } }
      local by_size = { targets = "{ 1, agent.level + 3, agent.level }" }
      by_size.considerations = { { input = "target", range = { 0, 10 } } }
      assert.same({ "d", 7, 0.7 }, { think(package_of(by_size), agent, {}) })
      local by_word = { targets = "{ 'up', 'down' }", when = "target == 'down'" }
      assert.same({ "d", "down", 1 }, { think(package_of(by_word), agent, {}) })
      for _, when in ipairs {
        "#{} == 0",
        "#{ agent.bag, agent.ghost, 2 } == 2",
        "#(agent.level > 9 and agent.bag or { agent.bag }) == 1",
        "#(agent.level < 9 and agent.bag or { agent.bag }) == 3",
      } do
        assert.equal("d", (think(package_of { when = when }, agent, {})), when)
      end
      local decision = { targets = "world.all", when = "#values(target.bag) + #{ target.bag } == 3" }
      local all = { { bag = { a = 1 } }, { bag = { a = 1, b = 2 } } }
      assert.equal(all[2], (select(2, think(package_of(decision), agent, { all = all }))))
    end)

    local Shop = { open = true }
    function Shop.is_open()
      return false
    end
    local function method(agent)
      return agent.is_open
    end

    it("an input that gives a function is an error", function()
      for _, when in ipairs {
        "agent.is_open",
        "not agent.is_open",
        "agent.open and agent.is_open",
        "agent.is_open and agent.open",
        "agent.shut or agent.is_open",
        "agent.is_open == true",
        "agent.is_open > 1",
        "world.is_open",
      } do
        refused(package_of { when = when }, Shop, Shop, 'decision "d", when', ".is_open is a function")
      end
      refused(package_of { when = method }, Shop, {}, "is a function, but a value is needed")
      refused(package_of({ when = "open" }, { inputs = { open = method } }), Shop, {}, "is a function")
      refused(
        package_of { targets = "world.shops", when = "target.is_open" },
        {},
        { shops = { Shop } },
        "is a function"
      )
      refused(package_of { considerations = { { input = "agent.is_open" } } }, Shop, {}, "is a function")
    end)

    it("so is the when of a package or of a priority", function()
      refused(package_of({}, { when = "agent.is_open" }), Shop, {}, "agent.is_open is a function")
      local priorities = { { decision = "d", boost = 2, when = "agent.is_open" } }
      refused(package_of({}, { priorities = priorities }), Shop, {}, "agent.is_open is a function")
    end)

    it("a function may be compared with nil", function()
      assert.equal("d", (think(package_of { when = "agent.is_open ~= nil and nil == agent.shut" }, Shop, {})))
      assert.is_nil((think(package_of { when = "nil == agent.is_open" }, Shop, {})))
      refused(package_of { when = "(agent.is_open and 1) == nil" }, Shop, {}, "is a function")
    end)
  end)
end

it("a list that an expression makes is refused where it means nothing", function()
  for _, decision in ipairs {
    { when = "{ agent.a }" },
    { when = "agent.a and values(agent.b)" },
    { when = "{ agent.a } == agent.b" },
    { when = "({ agent.a }).x" },
    { targets = "{ { agent.a } }" },
    { targets = "values({ agent.a })" },
    { targets = "agent.foes", id = "{ target.x, target.y }" },
    { considerations = { { input = "pair + 1" } } },
  } do
    expect.error(function()
      package_of(decision, { inputs = { pair = "agent.c or { 1, 2 }" } })
    end, "a list can only be counted")
  end
  expect.error(function()
    whim.recipe("{ a }", { a = whim.map { width = 1, height = 1 } })
  end, "there are no lists here")
end)

it("values(t) keeps nothing alive, and a steady think with it allocates nothing", function()
  local world, seen = { foes = { a = foe(1), b = foe(2) } }, setmetatable({}, { __mode = "v" })
  local brain =
    whim.brain { packages = { package_of(by_worth "values(world.foes)") }, world = world, seed = 1 }
  brain:think(0)
  if whim.backend == "c" and not rawget(_G, "jit") then
    collectgarbage "stop"
    brain:think(1)
    local before = collectgarbage "count"
    brain:think(2)
    local after = collectgarbage "count"
    collectgarbage "restart"
    assert.equal(before, after)
  end
  seen[1], world.foes.a = world.foes.a, nil
  collectgarbage()
  assert.is_nil(seen[1])
end)

it("explain lists the targets in braces, and check accepts them", function()
  local package = package_of(by_worth "world.late and { world.player, world.boss } or values(world.foes)")
  local world = { late = true, player = foe(2), boss = foe(6) }
  local crowd = whim.crowd { capacity = 1, packages = { package }, world = world }
  crowd:gather { {} }
  for _, explanation in ipairs {
    whim.brain({ packages = { package }, world = world }):explain(0),
    crowd:explain(1, 0),
  } do
    local first, second = explanation.options[1], explanation.options[2]
    assert.same(
      { world.boss, 0.6, world.player, 0.2 },
      { first.target, first.score, second.target, second.score }
    )
  end
  assert.same(
    {},
    whim.check { package, whim.package { name = "idle", decisions = { { name = "idle", weight = 0.1 } } } }
  )
end)

it("explain reports both mistakes beside their options", function()
  local brain = brains.new(
    { { name = "a", targets = "agent.foe" }, { name = "b", when = "agent.is_open" } },
    { agent = { foe = foe(1), is_open = print } }
  )
  expect.mentions(tostring(brain:explain(0)), "{ agent.foe }", "agent.is_open is a function")
end)

it("a function is no value in a tree, a loot table or a resource tree", function()
  local agent = { is_open = print }
  expect.error(function()
    T.condition("agent.is_open"):start({ agent = agent, seed = 1 }):tick(0)
  end, "agent.is_open is a function")
  expect.error(function()
    whim.weighted({ { "gold", 1, when = "agent.is_open" } }):pick(whim.rng(1), { agent = agent })
  end, "agent.is_open is a function")
  expect.error(function()
    local nodes = { total = { "wall" }, wall = { value = "agent.is_open and 1 or 2", action = print } }
    whim.resources({ root = "total", nodes = nodes }):start({ agent = agent }):act()
  end, "agent.is_open is a function")
end)

describe("a crowd", function()
  local package = package_of(by_worth "agent.foes")

  it("refuses to gather what is no list, and stays as it was", function()
    local crowd, target = whim.crowd { capacity = 8, packages = { package } }, foe(5)
    crowd:gather { { foes = { target } } }
    crowd:think(0)
    local proxy = setmetatable({}, {
      __index = { foe(1) },
      __len = function()
        return 1
      end,
    })
    for _, units in ipairs { proxy, (table.unpack or unpack)(no_lists()) } do
      expect.error(function()
        crowd:gather(units)
      end, "crowd:gather: the unit")
      assert.same({ 1, "d", target }, { crowd:size(), (crowd:choice(1)), (select(2, crowd:choice(1))) })
    end
  end)

  it("refuses a row's list that has gained a key since the last gather, until it loses it", function()
    local foes, target = { foe(1), foe(2) }, foe(5)
    local crowd, units = whim.crowd { capacity = 1, packages = { package } }, { { foes = foes } }
    local function step()
      crowd:gather(units)
      crowd:think(0)
      return (select(2, crowd:choice(1)))
    end
    for _, key in ipairs { 7, "ann" } do
      assert.equal(foes[2], step())
      foes[key] = target
      expect.error(step, "values(agent.foes)")
      expect.error(step, "values(agent.foes)")
      foes[key] = nil
    end
  end)

  it("refuses to fill or link from what is no list", function()
    local crowd = whim.crowd { capacity = 8, packages = { package } }
    crowd:column("worth"):fill { 1, 2, 3 }
    crowd:link("foes", 1, { 3 })
    for _, numbers in ipairs { { [2] = 2 }, { 2, [3] = 2 }, { ann = 2 }, { 2, ann = 2 } } do
      expect.error(function()
        crowd:column("worth"):fill(numbers)
      end, "column:fill", "must be a plain list")
      expect.error(function()
        crowd:link("foes", 1, numbers)
      end, "crowd:link", "must be a plain list")
    end
    crowd:think(0)
    assert.same({ "d", 3, 0.3 }, { crowd:choice(1) })
  end)

  it("that is filled by hand reads shared braces, and links values(t) by that name", function()
    local world = { player = foe(5) }
    local decisions = { by_worth "{ world.player }", by_worth "values(agent.foes)", by_worth "{ agent }" }
    decisions[1].name, decisions[2].name, decisions[3].name = "player", "foe", "self"
    local packages = { whim.package { name = "test", decisions = decisions } }
    local crowd = whim.crowd { capacity = 8, packages = packages, world = world }
    crowd:column("worth"):fill { 1, 2, 3, 4, 9 }
    crowd:link("values(foes)", 1, { 2, 5 })
    crowd:think(0)
    assert.same({ "foe", 5, 0.9 }, { crowd:choice(1) })
    assert.same({ "player", world.player, 0.5 }, { crowd:choice(2) })
    assert.same({ "self", 5, 0.9 }, { crowd:choice(5) })
  end)

  it("that is filled by hand refuses a unit's own table in braces, by name", function()
    local crowd = whim.crowd { capacity = 1, packages = { package_of(by_worth "{ agent.leader }") } }
    crowd:column("leader"):fill { foe(1) }
    expect.error(function()
      crowd:think(0)
    end, 'a target in braces must be a row (bind "leader" as WHIM_ROW')
  end)

  it("says that it cannot call a function of a target that it works out", function()
    local decision = { targets = "{ 1, 2 }" }
    decision.when = function(_, target)
      return target
    end
    expect.error(function()
      THINKERS.crowd(package_of(decision), {}, {})
    end, "function of the target (write it as an expression)")
  end)

  it("keeps what was filled by hand while a reload leaves it unread", function()
    local function version(reads)
      local decision = { targets = reads and "agent.near" or nil }
      decision.considerations = { reads and { input = "distance(agent, target)", range = { 0, 14 } } or nil }
      local function mood()
        return decision -- which makes it a new function each time
      end
      return package_of(decision, { inputs = { mood = mood }, when = reads and "mood == 2" or nil })
    end
    local mod = version(true)
    local crowd = whim.crowd { capacity = 2, packages = { mod } }
    for name, values in pairs { x = { 0, 2 }, y = { 0, 3 }, z = { 0, 6 }, ["mood()"] = { 2, 2 } } do
      crowd:column(name):fill(values)
    end
    crowd:link("near", 1, { 2 })
    for now, reads in ipairs { true, true, false, false, true, false, true } do
      whim.reload(mod, version(reads))
      crowd:think(now)
      assert.same(reads and { "d", 2, 7 / 14 } or { "d", nil, 1 }, { crowd:choice(1) })
      assert.equal(reads and 4 or 0, #crowd:columns())
      crowd:restore(crowd:save())
    end
  end)

  it("takes a function that is set by hand for no value", function()
    local crowd = whim.crowd { capacity = 1, packages = { package_of { when = "agent.is_open" } } }
    crowd:column("is_open"):fill { print }
    expect.error(function()
      crowd:think(0)
    end, "agent.is_open is a function")
  end)
end)

it("C has the same table of faults as Lua", function()
  local file = assert(io.open "csrc/core/score/faults.h")
  local header = file:read "*a"
  file:close()
  assert.equal(dofile "tools/faults.lua", header, "run make faults")
end)
