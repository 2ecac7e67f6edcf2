local brains = require "spec.support.brains"
local expect = require "spec.support.expect"
local whim = require "whim"

local function reason(definition, options)
  local brain = brains.new(definition, options)
  local words = brain:explain(0).options[1].reason
  expect.mentions(brain:why_not(0, "d"), words)
  expect.mentions(tostring(brain:explain(0)), words)
  assert.is_nil((brain:think(0)))
  return words
end

describe("explain says of targets", function()
  local function why(targets, world, inputs)
    local definition = { inputs = inputs, decisions = { { name = "d", targets = targets } } }
    return reason(definition, { world = world })
  end

  it("that they are nil, and what may have been meant", function()
    assert.equal(
      'it has no targets: "world.shop.custmers" is nil (did you mean "customers"?)',
      why("world.shop.custmers", { shop = { customers = {} } })
    )
    assert.equal('it has no targets: "world.foes" is nil', why("world.foes", {}))
  end)

  it("no more than that there are none, for an empty list", function()
    assert.equal("it has no targets", why("world.all", { all = {} }))
    assert.equal("it has no targets", why("world.all", { all = { n = 0 } }))
    assert.equal("it has no targets", why("world.few or world.all", { all = {} }))
  end)

  it("the same through named inputs and functions", function()
    local function all(_, _, world)
      return world.all
    end
    local world = { all = { ann = {} } }
    expect.mentions(why("near", world, { near = "world.alll" }), '"world.alll" is nil (did you mean "all"?)')
    expect.mentions(why(all, {}), "the function's result is nil")
  end)
end)

describe("explain says of a when", function()
  it("whether it is nil or false", function()
    local function why(when)
      local decision = { name = "d", when = when, params = { greedy = true } }
      return reason({ decision }, { agent = { stock = 1, open = false } })
    end
    assert.equal('its when "agent.stok" is nil (did you mean "stock"?)', why "agent.stock and agent.stok")
    assert.equal('its when "params.gredy" is nil (did you mean "greedy"?)', why "params.gredy")
    assert.equal('its when "agent.open" is false', why "agent.open")
    assert.equal('its when "agent.stock == 2" is false', why "agent.stock == 2")
    assert.equal('its when "agent.stock == nil" is false', why "agent.stock == nil")
    local hint = ' is false: agent.stok is nil (did you mean "stock"?)'
    assert.equal('its when "agent.stok == 1"' .. hint, why "agent.stok == 1")
    assert.equal('its when "1 == agent.stok"' .. hint, why "1 == agent.stok")
  end)

  it("the same for a target's field, and for a package", function()
    local decision = { name = "d", targets = "agent.foes", when = "target.alve" }
    expect.mentions(reason({ decision }, { agent = { foes = { { alive = true } } } }), 'mean "alive"?')
    local package = { when = "params.awak", params = { awake = true }, decisions = { { name = "d" } } }
    expect.mentions(reason(package), 'sleeps: its when "params.awak" is nil (did you mean "awake"?)')
  end)

  it("what it can, if reading it again raises", function()
    local reads = 0
    local agent = setmetatable({}, {
      __index = function()
        reads = reads + 1
        assert(reads == 1)
      end,
    })
    local brain = brains.new({ { name = "d", when = "agent.x" } }, { agent = agent })
    assert.equal("when", brain:explain(0).options[1].status)
  end)
end)

it("a recorder does not read an input again to say why it is nil, as explain does", function()
  local function reads_of(look, foes)
    local reads = 0
    local agent = setmetatable({}, {
      __index = function(_, key)
        reads = reads + (key == "foes" and 1 or 0)
        return key == "foes" and foes or nil
      end,
    })
    look(brains.new({ { name = "d", targets = "agent.foes" } }, { agent = agent }))
    return reads
  end
  local function record(brain)
    local recorder = whim.recorder()
    recorder:watch(brain)
    brain:think(0)
    recorder:tick()
    recorder:stop()
  end
  local function explain(brain)
    brain:explain(0)
  end
  assert.equal(reads_of(record, { {} }), reads_of(record, nil))
  assert.is_true(reads_of(explain, { {} }) < reads_of(explain, nil))
end)

describe("explain says of loops and lookups", function()
  local function why(key, input)
    local memory = whim.memory()
    memory:note("thud", 0, { x = 1, y = 1 })
    local agent = { x = 0, y = 0, likes = { plum = true }, kind = "plun", other = "ore", memory = memory }
    local food = { { x = 1, y = 0, ripe = false }, { x = 2, y = 0, ripe = false, rare = false } }
    local world = { food = food, index = whim.index():update(food), shops = { a = { food = food } } }
    return reason({ { name = "d", [key] = input } }, { agent = agent, world = world })
  end

  it("which field no item has", function()
    local hint = ' is nil (did you mean "ripe"?)'
    expect.mentions(why("when", "any(world.food, it.rip)"), "it.rip" .. hint)
    expect.mentions(why("when", "any(values(world.shops), any(it.food, it.rip))"), "it.rip" .. hint)
    expect.mentions(why("when", "any(recall(agent.memory), it.thng)"), 'did you mean "thing"?')
    expect.mentions(why("targets", "nearest(world.index, agent, 1, 9, it.rip)"), '"it.rip"' .. hint)
    assert.equal("it has no targets", why("targets", "within(world.food, agent, 9, it.rare)"))
  end)

  it("that a source or an item in braces is nil", function()
    expect.mentions(
      why("targets", "nearest(world.fod, agent, 1)"),
      '"world.fod" is nil (did you mean "food"?)'
    )
    expect.mentions(why("targets", "{ agent.mate }"), '"agent.mate" is nil')
  end)

  it("what is nil after t[k], and a key that looks misspelt", function()
    expect.mentions(why("when", "world.food[1].rip"), 'is nil (did you mean "ripe"?)')
    expect.mentions(why("when", "agent.likes[agent.kind]"), 'is nil (did you mean "plum"?)')
    assert.equal('its when "agent.likes[agent.other]" is false', why("when", "agent.likes[agent.other]"))
  end)

  it("an error's hint only once", function()
    local brain = brains.new({ { name = "d", when = "agent.like[1]" } }, { agent = { likes = {} } })
    assert.equal(1, select(2, brain:why_not(0, "d"):gsub("did you mean", "")))
  end)
end)

describe("explain says of a time that is an input", function()
  it("that it is faulty, before it is first read", function()
    for key, kind in pairs { commit = "error", cooldown = "warning", retry = "warning" } do
      local package = whim.package { name = "p", decisions = { { name = "d", [key] = "agent.haste" } } }
      local agent = {}
      local brain, crowd =
        whim.brain { agent = agent, packages = { package } },
        whim.crowd { capacity = 1, packages = { package } }
      crowd:gather { agent }
      local words = ('%s: package "p", decision "d", %s: agent.haste is nil'):format(kind, key)
      expect.mentions(tostring(brain:explain(0)), words)
      expect.mentions(tostring(crowd:explain(1, 0)), words)
      agent.haste = 2
      assert.is_nil(tostring(brain:explain(0)):find(kind))
    end
  end)
end)

describe("a misspelt on of a claim", function()
  local function package(on)
    local attack = { name = "attack", when = "agent.squad", params = { door = 1 }, claim = { on = on } }
    return { name = "p", decisions = { { name = "idle", weight = 0.1 }, attack } }
  end

  it("is shown by explain", function()
    local function explain(on)
      local packages = { whim.package(package(on)) }
      return whim.brain({ agent = { squad = {} }, packages = packages, claims = whim.claims() }):explain(0)
    end
    assert.same({ "agent.sqad" }, explain("agent.sqad").options[1].missing)
    expect.mentions(tostring(explain "agent.sqad"), 'claim: agent.sqad is nil (did you mean "squad"?)')
    assert.is_nil(explain("agent.squad").options[1].missing)
  end)

  it("is found by whim.check, once", function()
    for on, words in pairs {
      ["agent.sqad.leader"] = 'nothing else has agent.sqad (did you mean "squad"?)',
      ["params.dor"] = 'nothing else has params.dor (did you mean "door"?)',
      ["agnt.squad"] = 'unknown name "agnt"',
    } do
      local messages = whim.check(package(on))
      assert.equal(1, #messages)
      expect.mentions(messages[1], 'decision "attack", claim, on', words)
    end
    for _, on in ipairs { "agent.squad", "agent.squad.leader", "agent.home", "params.door" } do
      assert.same({}, (whim.check(package(on))))
    end
  end)

  it("is found in a pick too", function()
    local function check(on)
      local definition = package "agent.squad"
      local pick =
        { kind = "pick", targets = "world.doors", claim = { on = on }, child = { kind = "wait", time = 1 } }
      definition.decisions[2].action = { kind = "sequence", children = { pick, pick } }
      return (whim.check(definition))
    end
    expect.mentions(
      check("agent.sqad")[1],
      "claim, on",
      'nothing else has agent.sqad (did you mean "squad"?)'
    )
    assert.same({ {}, {} }, { check "agent.squad", check "params.door" })
  end)
end)
