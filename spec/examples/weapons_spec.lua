local expect = require "spec.support.expect"
local shell = require "spec.support.shell"
local whim = require "whim"

local weapons = whim.load "examples/weapons/weapons.lua"

local function soldier(range, seed)
  local agent = { x = 0, y = 0, enemy = { x = range, y = 0 }, ammo = { pistol = 1, rifle = 1, grenade = 1 } }
  return whim.brain { agent = agent, packages = { weapons }, seed = seed }, agent
end

describe("the weapons example", function()
  it("follows a fight from the ridge to the knife", function()
    local output, status = shell.whim "run examples/weapons"
    assert.equal(0, status, output)
    local chosen = {}
    for weapon in output:gmatch "%d m  [^\n]*%. +(%a+)" do
      chosen[#chosen + 1] = weapon
    end
    assert.equal("sniper grenade pistol pistol pistol knife pistol knife", table.concat(chosen, " "))
    expect.mentions(output, '"pistol" is not chosen', "agent.ammo.pistol > 0")
  end)

  it("adds tuning, range, up to 0.5 of noise, and 1 for the weapon in hand", function()
    local scores = {}
    for seed = 1, 20 do
      local brain = soldier(80, seed)
      local name, _, score = brain:think(0)
      assert.equal("sniper rifle", name)
      expect.near(5 + 3 + 0.25, score, 0.25)
      expect.near(score + 1, select(3, brain:think(1)))
      assert.is_nil(scores[score])
      scores[score] = true
    end
  end)

  it("vetoes an empty gun, and the grenade indoors", function()
    local brain, agent = soldier(22, 1)
    assert.equal("grenade", (brain:think(0)))
    agent.indoors, agent.ammo.pistol = true, 0
    assert.equal("sniper rifle", (brain:think(1)))
  end)

  it("forces the knife at arm's length by rank, though the pistol scores more", function()
    local brain, agent = soldier(3, 1)
    assert.equal("pistol", (brain:think(0)))
    agent.enemy.x = 2
    local name, _, score = brain:think(1)
    assert.equal("knife", name)
    assert.is_true(score < 3)
  end)
end)
