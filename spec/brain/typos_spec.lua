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
