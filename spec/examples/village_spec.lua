local example = require "spec.support.village"
local expect = require "spec.support.expect"
local saves = require "spec.support.saves"
local shell = require "spec.support.shell"
local whim = require "whim"

local function run(arguments)
  local output, status = shell.whim("run examples/village " .. arguments)
  assert.equal(0, status, output)
  return output
end

local function option(world, person, decision, target)
  for _, each in ipairs(world.brains[person.id]:explain(world.now).options) do
    if each.decision == decision and (not target or each.target == target) then return each end
  end
end

describe("the village example", function()
  it("tells one story from one seed, in every process and on every Lua", function()
    local story = run "--ticks 300 --seed 1"
    expect.mentions(story, "the Crooked Goose", "Raiders!", "points at", "fells", "picks up", "Time spent")
    assert.equal(shell.read "spec/fixtures/village.txt", story)
    assert.are_not.equal(story:sub(1, 200), run("--ticks 100 --seed 2"):sub(1, 200))
  end)

  it("offers a drink only inside the tavern", function()
    local world, inside = example.play(example.new(1), 56), 0
    for _, villager in ipairs(world.villagers) do
      local is_inside = (villager.x - 16) ^ 2 + (villager.y - 12) ^ 2 <= 9
      world.door:check(world.brains[villager.id], villager)
      assert.equal(is_inside, option(world, villager, "drink") ~= nil)
      inside = inside + (is_inside and 1 or 0)
    end
    assert.is_true(inside > 5 and inside < 50)
  end)

  it("doubles a guard's score for the raider whom the captain marks", function()
    local world = example.new(1)
    repeat
      example.play(world, world.now + 1)
    until #world.raiders > 0 or world.now > 200
    local guard, raider = world.villagers[2], world.raiders[3]
    for _, each in ipairs(world.raiders) do
      each.x, each.y = 24, 24
    end
    world.brains[guard.id]:emit("marked", raider)
    local marked = option(world, guard, "fight", raider).score
    world.brains[guard.id]:remove_priority "the captain's mark"
    world.raiders = { raider }
    expect.near(2 * option(world, guard, "fight", raider).score, marked, 1e-12)
  end)

  it("goes on from a JSON save exactly, at peace and in a raid", function()
    local copies, in_raids = {}, 0
    local original = example.play(example.new(3), 150, function(world)
      local in_raid = #world.raiders > 0 and world.now % 4 == 0
      if in_raid or world.now == 58 then
        in_raids = in_raids + (in_raid and 1 or 0)
        copies[#copies + 1] = saves.through_json(example.save.write(world))
      end
    end)
    assert.is_true(in_raids >= 2)
    for _, data in ipairs(copies) do
      local restored = example.play(example.save.read(original.content, data), 150)
      assert.equal(example.report(original), example.report(restored))
      assert.same(
        saves.through_json(example.save.write(original)),
        saves.through_json(example.save.write(restored))
      )
    end
  end)

  it("has raid after raid, and keeps neither old raiders nor an endless story", function()
    local world, brains = example.play(example.new(2), 800), 0
    for _ in pairs(world.brains) do
      brains = brains + 1
    end
    assert.is_true(world.raid.number >= 4)
    assert.equal(50 + #world.raiders, brains)
    assert.equal(example.story.LINES, #world.story.lines)
  end)

  it("takes a mod's pastime that has no code", function()
    local world = example.new(1)
    local mod = whim.package {
      name = "swimming",
      decisions = { { name = "swim", weight = 5, action = "visit", params = { place = "pond" } } },
    }
    local swimmer = world.villagers[20]
    world.brains[swimmer.id]:add_package(mod)
    expect.mentions(example.report(example.play(world, 15)), "swim")
    assert.same(world.places.pond, { x = swimmer.x, y = swimmer.y })
  end)
end)
