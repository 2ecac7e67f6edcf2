-- Grants, orders and thinks for some of a crowd's rows.
local expect = require "spec.support.expect"
local whim = require "whim"

local BASE = whim.package {
  name = "base",
  decisions = {
    { name = "idle", weight = 0.1 },
    { name = "follow", targets = "agent.friends", weight = 0.05, retry = 3 },
  },
}
local AURA = whim.package { name = "aura", decisions = { { name = "cheer", weight = 0.5 } } }

local function new(count, options)
  options = options or {}
  options.capacity, options.packages, options.optional =
    count, options.packages or { BASE }, options.optional or { AURA }
  local crowd = whim.crowd(options)
  crowd:resize(count)
  if options.packages[1] == BASE then crowd:link("friends", 1, { 2 }) end
  return crowd
end

local function choices(crowd, now, rows)
  local names = {}
  if now then crowd:think(now, rows) end
  for row = 1, crowd:size() do
    names[row] = crowd:choice(row) or "-"
  end
  return table.concat(names, " ")
end

describe("a crowd's packages", function()
  local function reader(name, count, pattern)
    local decisions = {}
    for i = 1, count do
      local at = math.ceil(i / 30)
      decisions[at] = decisions[at] or { name = "d" .. at, when = "false" }
      decisions[at].when = decisions[at].when .. " and " .. pattern:format(name .. i)
    end
    return whim.package { name = name, decisions = decisions }
  end

  for what, pattern in pairs {
    lists = "any(agent.%s, it)",
    ["keyed tables"] = "#values(agent.%s)",
    ["fields of a shared list"] = "any(world.all, it.%s)",
  } do
    it("read no more than 512 " .. what, function()
      local packages = { reader("a", 500, pattern), reader("b", 13, pattern) }
      expect.error(function()
        whim.crowd { capacity = 1, packages = packages }
      end, "than the limit of 512 (reach each list by one path)")
    end)
  end

  it("have the room of a package that was refused", function()
    local lists, tried = "any(agent.%s, it)", {}
    local function take_up(unit, _, run)
      tried[#tried + 1] = pcall(run.brain.add_package, run.brain, unit.wants)
      return "success"
    end
    local crowd = whim.crowd {
      capacity = 2,
      packages = { whim.package { name = "p", decisions = { { name = "d", action = take_up } } } },
    }
    crowd:gather { { wants = reader("a", 513, lists) }, { wants = reader("b", 512, lists) } }
    crowd:think(0)
    crowd:dispatch(0)
    assert.same({ false, true }, tried)
  end)
end)

describe("crowd:enable", function()
  it("keeps a package while any source grants it, and for a duration from the next think", function()
    local crowd = new(3)
    crowd:enable({ 1, 2 }, AURA, true, { source = "drum" })
    crowd:enable({ 2, 3 }, AURA, true, { source = "flag", duration = 2 })
    assert.equal("cheer cheer cheer", choices(crowd, 10))
    crowd:enable(nil, AURA, false, { source = "drum" })
    assert.equal("- cheer cheer", choices(crowd))
    assert.equal("idle cheer cheer", choices(crowd, 11.5))
    assert.equal("idle - -", choices(crowd, 12, { 1 }))
  end)

  it("counts hundreds of sources for one row, beside rows with few", function()
    local crowd, sources = new(3), 400
    for source = 1, sources do
      crowd:enable(2, AURA, true, { source = source, duration = source % 2 == 0 and 1 or nil })
      crowd:enable({ 1, 3 }, AURA, source % 2 == 1, { source = "drum" })
    end
    assert.equal("idle cheer idle", choices(crowd, 0))
    assert.equal("idle cheer idle", choices(crowd, 1))
    for source = 1, sources - 3, 2 do
      crowd:enable(2, AURA, false, { source = source })
      crowd:enable(3, AURA)
    end
    assert.equal("idle cheer cheer", choices(crowd, 2))
    crowd:enable(2, AURA, false, { source = sources - 1 })
    assert.equal("idle idle cheer", choices(crowd, 3))
  end)

  it("keeps the order in which each row was given its packages", function()
    local function rival(name)
      return whim.package { name = name, decisions = { { name = name } } }
    end
    local crowd = new(8, { optional = { rival "a", rival "b" }, select = "first", packages = {} })
    crowd:enable({ 1, 2, 3, 4 }, "a")
    crowd:enable({ 1, 2, 3, 4, 5, 6, 7, 8 }, "b")
    crowd:enable({ 5, 6, 7, 8 }, "a")
    assert.equal("a a a a b b b b", choices(crowd, 0))
  end)

  it("refuses a bad row, params or a duration of taking away, and changes no row", function()
    local crowd = new(2)
    for words, arguments in pairs {
      ["row 3: the crowd has 2 rows"] = { { 1, 3 }, true },
      ["the row must be a whole number"] = { { 1, 1.5 }, true },
      ["share their params"] = { 1, true, { params = { loud = true } } },
      ["leave out duration"] = { 1, false, { duration = 1 } },
      ['did you mean "duration"'] = { 1, true, { duraton = 1 } },
    } do
      expect.error(function()
        crowd:enable(arguments[1], AURA, arguments[2], arguments[3])
      end, words)
    end
    assert.equal("idle idle", choices(crowd, 0))
  end)

  it("refuses a package that only has the name of its own, but not one that has replaced that", function()
    local own, other =
      whim.package { name = "own" }, whim.package { name = "own", decisions = { { name = "curse" } } }
    local crowd = new(2, { optional = { own } })
    expect.error(function()
      crowd:enable(1, other)
    end, 'crowd:enable: the crowd has a different package named "own"')
    whim.reload(own, other)
    crowd:enable(1, other)
    crowd:enable(2, own)
    assert.equal("curse curse", choices(crowd, 0))
  end)

  it("leaves nothing behind a grant that is taken back", function()
    local crowd, other = new(2, { seed = 1 }), new(2, { seed = 1 })
    crowd:enable(1, AURA, true, { source = "drum" })
    crowd:enable(1, AURA, false)
    assert.same(other:save(), crowd:save())
  end)
end)

describe("a package's timed priority", function()
  it("counts from each unit's first think", function()
    local eager = whim.package {
      name = "eager",
      decisions = { { name = "rush", weight = 0.4 }, { name = "walk", weight = 0.5 } },
      priorities = { { decision = "rush", boost = 2, duration = 3 } },
    }
    local crowd = new(2, { packages = { eager } })
    assert.equal("rush rush", choices(crowd, 0))
    crowd:reset(2)
    assert.equal("rush rush", choices(crowd, 2))
    assert.equal("walk rush", choices(crowd, 3))
    assert.equal("walk walk", choices(crowd, 5))
    assert.is_nil(crowd:save().units[2].own)
  end)
end)

describe("the key of a priority with no name", function()
  local function cut(factor, duration)
    return { decision = "idle", cut = factor, duration = duration }
  end

  it("follows its own through a chain of replacements, and no other", function()
    local crowd = new(2)
    crowd:add_priority(cut(0.75), 1)
    local middle = crowd:add_priority(cut(0.5))
    crowd:add_priority(cut(0.25))
    assert.is_true(crowd:remove_priority(middle))
    crowd:think(0)
    assert.same({ 0.1, 0.1 }, { select(3, crowd:choice(1)), (select(3, crowd:choice(2))) })

    crowd:add_priority(cut(0.25, 10))
    local brief = crowd:add_priority(cut(0.5, 1))
    crowd:think(1)
    crowd:think(3)
    crowd:add_priority(cut(0.5))
    assert.is_false(crowd:remove_priority(brief))
  end)

  it(
    "stands in each row for what it became there, and for nothing in a row that it was not given to",
    function()
      local crowd = new(3)
      crowd:add_priority(cut(0.5))
      crowd:add_priority(cut(0.75), 2)
      crowd:remove_priority(crowd:add_priority(cut(0.5, 3), { 1, 2 }), { 1, 2, 3 })
      crowd:think(0)
      for row, factor in ipairs { 1, 0.75, 0.5 } do
        assert.equal(0.1 * factor, select(3, crowd:choice(row)))
      end
    end
  )

  -- Two are added, at 0 and at 4, and the key of one is then used.
  for story, case in pairs {
    ["leaves a later one alone once its own has run out"] = {
      cut(0.5, 3),
      cut(0.25, 2),
      key = 1,
      left = 0.25,
    },
    ["leaves alone a later one of its own size too"] = { cut(0.5, 1), cut(0.5), key = 1, left = 0.5 },
    ["leaves alone one that outlasts its own"] = {
      cut(0.5),
      cut(0.25, 2),
      key = 2,
      removes = true,
      left = 0.5,
    },
    ["stands for one that took its place"] = { cut(0.5, 5), cut(0.25, 9), key = 1, removes = true, left = 1 },
    ["stands for one whose place it took"] = { cut(0.5, 5), cut(0.25, 9), key = 2, removes = true, left = 1 },
    ["stands for one that it repeated"] = { cut(0.5), cut(0.5, 2), key = 2, removes = true, left = 1 },
  } do
    it(story .. ", as in a brain", function()
      local crowd = new(2)
      for _, agent in ipairs { crowd, whim.brain { agent = {}, packages = { BASE } } } do
        local keys = { agent:add_priority(case[1]) }
        agent:think(0)
        agent:think(4)
        keys[2] = agent:add_priority(case[2])
        assert.equal(case.removes or false, agent:remove_priority(keys[case.key]))
        assert.is_false(agent:remove_priority(keys[case.key]))
        local _, _, score = agent:think(5)
        assert.equal(0.1 * case.left, score or select(3, crowd:choice(2)))
      end
    end)
  end
end)

describe("a priority on a target whose id reads the agent", function()
  it("is each row's own, and is refused for several at once", function()
    local orc, rat = { name = "orc" }, { name = "rat" }
    local go = { name = "go", targets = "world.all", id = "agent.words[target.name]" }
    local crowd = whim.crowd {
      capacity = 2,
      world = { all = { rat, orc } },
      packages = { whim.package { name = "p", decisions = { go } } },
    }
    crowd:gather { { words = { orc = "foe", rat = "pest" } }, { words = { orc = "big", rat = "small" } } }
    expect.error(function()
      crowd:add_priority { target = orc, boost = 2 }
    end, "add the priority to one row at a time")
    local named = whim.package {
      name = "p",
      inputs = { words = "agent.words" },
      decisions = { { name = "go", targets = "world.all", id = "words[target.name]" } },
    }
    expect.error(function()
      whim.crowd({ capacity = 2, packages = { named } }):add_priority { target = orc, boost = 2 }
    end, "add the priority to one row at a time")
    for row = 1, 2 do
      crowd:add_priority({ target = orc, boost = 2 }, row)
    end
    crowd:think(0)
    assert.same({ { "go", orc, 2 }, { "go", orc, 2 } }, { { crowd:choice(1) }, { crowd:choice(2) } })
  end)
end)

describe("a priority's condition", function()
  it("has its column only while some row has the priority", function()
    local crowd = new(2)
    crowd:add_priority({ boost = 2, when = "agent.angry", duration = 1 }, 1)
    crowd:column("angry"):fill { true, true }
    crowd:think(0)
    assert.same({ 0.2, 0.1 }, { select(3, crowd:choice(1)), (select(3, crowd:choice(2))) })
    crowd:think(1)
    assert.same({}, (crowd:columns()))
  end)
end)

describe("crowd:think with a list", function()
  it("thinks for just those rows, in any order", function()
    local crowd = new(5)
    assert.equal("- idle - - idle", choices(crowd, 0, { 5, 2 }))
    assert.same({ 2, 5 }, crowd:changed())
    assert.equal("- idle - - idle", choices(crowd, 1, {}))
    assert.same({}, crowd:changed())
  end)

  it("goes through them in ascending order, however far apart they are", function()
    local broken = whim.package { name = "broken", decisions = { { name = "a", when = "agent.hp.x > 0" } } }
    local rows = {}
    local function note(message)
      rows[#rows + 1] = tonumber(message:match "row (%d+)")
    end
    local crowd = new(66000, { packages = { broken }, on_error = note })
    crowd:think(0, { 65538, 258, 3, 65537, 1, 514, 257 })
    assert.same({ 1, 3, 257, 258, 514, 65537, 65538 }, rows)
  end)

  it("gives a claim to the earlier row", function()
    local grab =
      whim.package { name = "grab", decisions = { { name = "grab", targets = "world.loot", claim = true } } }
    local crowd = new(3, { packages = { grab }, world = { loot = { {} } }, claims = whim.claims() })
    assert.equal("- grab -", choices(crowd, 0, { 3, 2 }))
  end)

  it("refuses a row that is out of range or comes twice, and a list with a gap", function()
    local crowd = new(3)
    for words, rows in pairs {
      ["crowd:think: row 4: the crowd has 3 rows"] = { 1, 4 },
      ["row 1 is in the list twice"] = { 1, 2, 1 },
      ["the rows"] = { [2] = 2 },
      ["__len and __index cannot stand for"] = setmetatable({}, {
        __index = { 1 },
        __len = function()
          return 1
        end,
      }),
    } do
      expect.error(function()
        crowd:think(0, rows)
      end, words)
    end
    assert.equal("- - -", choices(crowd))
  end)
end)

describe("crowd:force", function()
  it("holds a decision and a target until it ends, and a failure then starts its retry", function()
    local crowd = new(3)
    crowd:force(1, 0, "follow", 3)
    crowd:think(1)
    assert.same({ "follow", 3, 0 }, { crowd:choice(1) })
    assert.equal(3, crowd:explain(1, 1).target)
    crowd:force(1, 1, "follow", 2)
    crowd:finish(1, 1, "failure")
    crowd:add_priority { decision = "idle", cut = 0 }
    assert.equal("- - -", choices(crowd, 3.5))
    assert.equal("follow - -", choices(crowd, 4))
  end)

  it("stops the old option at once, and starts the new at the next dispatch", function()
    local log = {}
    local function logged(name, weight)
      local decision = { name = name, weight = weight }
      function decision.on_start()
        log[#log + 1] = "start " .. name
      end
      function decision.on_stop(_, _, run)
        log[#log + 1] = run.reason
      end
      return decision
    end
    local day = whim.package { name = "day", decisions = { logged("work", 1), logged("dance", 0.1) } }
    local crowd = whim.crowd { capacity = 1, packages = { day } }
    crowd:gather { {} }
    crowd:think(0)
    crowd:dispatch(0)
    crowd:force(1, 1, "dance")
    assert.same({ "start work", "forced" }, log)
    crowd:think(2)
    crowd:dispatch(2)
    assert.same({ "start work", "forced", "start dance" }, log)
  end)

  it("refuses a decision that the row does not hold, a missing target and a bad row", function()
    local crowd = new(2)
    for words, arguments in pairs {
      ['crowd:force: the row holds no decision "cheer"'] = { 1, "cheer" },
      ['did you mean "idle"'] = { 1, "idel" },
      ['"follow" needs a target'] = { 1, "follow" },
      ["row 9: the crowd has 2 rows"] = { 1, "follow", 9 },
      ["row 0: the crowd has 2 rows"] = { 0, "idle" },
    } do
      expect.error(function()
        crowd:force(arguments[1], 0, arguments[2], arguments[3])
      end, words)
    end
  end)
end)

describe("an order in a crowd that is filled by hand", function()
  it("ends when its target leaves, as explain foresees", function()
    local decisions = { { name = "idle" }, { name = "help", weight = 0.1, targets = "agent.friends" } }
    local crowd =
      whim.crowd { capacity = 2, packages = { whim.package { name = "p", decisions = decisions } } }
    crowd:resize(2)
    crowd:link("friends", 1, { 2 })
    crowd:force(1, 0, "help", 2)
    crowd:think(1)
    assert.same({ "help", 2, 0 }, { crowd:choice(1) })
    crowd:reset(2)
    assert.equal("idle", crowd:explain(1, 2).choice)
    crowd:think(2)
    assert.equal("idle", (crowd:choice(1)))
  end)
end)

describe("a shared list of fresh copies", function()
  it("keeps a row's commitment to its last thing when it gets shorter", function()
    local go = { name = "go", commit = 100, targets = "world.items", weight = "target.worth" }
    local world = { items = { { id = "a", worth = 1 }, { id = "b", worth = 2 }, { id = "c", worth = 5 } } }
    local crowd = new(1, { packages = { whim.package { name = "p", decisions = { go } } }, world = world })
    crowd:think(0)
    world.items = { { id = "b", worth = 9 }, { id = "c", worth = 5 } }
    crowd:think(1)
    assert.equal(world.items[2], (select(2, crowd:choice(1))))
  end)
end)

describe("a grant that runs out", function()
  it("changes the choice of a row that is left with nothing, whichever rows think", function()
    local none = whim.package { name = "none", decisions = { { name = "never", when = "agent.no" } } }
    local job = whim.package { name = "job", decisions = { { name = "move" } } }
    local crowd = whim.crowd { capacity = 3, packages = { none }, optional = { job } }
    crowd:gather { {}, {}, {} }
    crowd:enable({ 1, 3 }, job, true, { duration = 1 })
    crowd:think(0)
    crowd:think(2, 1, 2)
    assert.same({ 1, 3 }, crowd:changed())
    assert.is_nil(crowd:choice(3))
    crowd:think(3)
    assert.same({}, crowd:changed())
  end)
end)

describe("a retry that reads its target", function()
  it("is read from the target's row, though that is no longer linked", function()
    local hit = { name = "hit", targets = "agent.foes", retry = "target.x - agent.x" }
    local crowd = whim.crowd { capacity = 3, packages = { whim.package { name = "p", decisions = { hit } } } }
    crowd:column("x"):fill { 1, 6, 99 }
    crowd:link("foes", 1, { 2 })
    crowd:think(0)
    crowd:link("foes", 1, { 3 })
    crowd:finish(1, 1, "failure")
    crowd:link("foes", 1, { 2 })
    crowd:think(5.5)
    assert.is_nil(crowd:choice(1))
    crowd:think(6)
    assert.same({ "hit", 2, 1 }, { crowd:choice(1) })
  end)
end)
