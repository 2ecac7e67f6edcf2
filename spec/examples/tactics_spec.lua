local expect = require "spec.support.expect"
local maps = require "spec.support.maps"
local shell = require "spec.support.shell"

-- The example's own modules are loaded under their short names, and forgotten afterwards.
local function load_example()
  local path = package.path
  package.path = "examples/tactics/?.lua;" .. path
  local scenario, field, squad = dofile "examples/tactics/scenario.lua", require "field", require "squad"
  package.path = path
  package.loaded.field, package.loaded.squad, package.loaded.soldier = nil, nil, nil
  return scenario, field, squad
end

local scenario, field, squad = load_example()
local walls = field.walls:to_array()

-- Calls `check(state)` after each tick of a whole battle.
local function fight(seed, check)
  local shown = _G.print
  _G.print = function() end
  local ok, problem = pcall(function()
    local state = scenario.setup { seed = seed }
    while scenario.step(state, state.tick + 1) do
      assert(state.tick < scenario.ticks, "the battle does not end")
      check(state)
    end
  end)
  _G.print = shown
  assert(ok, problem)
end

local function index_of(place)
  return math.floor(place.y) * field.walls.width + math.floor(place.x) + 1
end

local function is_beside_wall(place)
  return #maps.moves(field.walls, walls, math.floor(place.x), math.floor(place.y)) < 8
end

local function caught(units, spot)
  local count = 0
  for _, unit in ipairs(units) do
    count = count + (field.distance(unit, spot) <= squad.BLAST_RADIUS and 1 or 0)
  end
  return count
end

describe("the tactics example", function()
  it("ends, with every unit walking a cell at a time and taking cover beside walls", function()
    local taken = {}
    for seed = 1, 3 do
      local last = {}
      fight(seed, function(state)
        local occupied = {}
        for _, unit in ipairs(state.units) do
          assert(walls[index_of(unit)] == 0 and not occupied[index_of(unit)], unit.name)
          assert(field.distance(unit, last[unit] or unit) < 1.5, unit.name)
          occupied[index_of(unit)], last[unit] = true, { x = unit.x, y = unit.y }
          local decision, target = unit.brain:current()
          if decision == "take cover" then assert(walls[index_of(target)] == 0 and is_beside_wall(target)) end
          taken[decision or "nothing"] = true
        end
      end)
    end
    assert(taken["take cover"] and taken["hold the front"])
  end)

  it("finds the fireball that trying every cell finds", function()
    local most = 0
    fight(1, function(state)
      local side = state.red
      if state.tick % 4 ~= 0 then return end
      local caster, best = side.units[1], -math.huge
      for index, column, row in maps.cells(field.walls) do
        local spot = { x = column + 0.5, y = row + 0.5 }
        if walls[index] == 0 and field.distance(caster, spot) <= squad.SPELL_RANGE then
          best = math.max(best, caught(side.enemy.units, spot) - 2 * caught(side.units, spot))
        end
      end
      assert.equal(best, side.fireball:top(1, caster)[1].value)
      most = math.max(most, best)
    end)
    assert(most >= 2)
  end)

  it("puts the front line as far from one squad as from the other", function()
    local function mean_walk(units, distances)
      local total = 0
      for _, unit in ipairs(units) do
        total = total + distances[index_of(unit)]
      end
      return total / #units
    end
    fight(2, function(state)
      if state.tick % 8 ~= 1 or state.tick > 17 then return end
      assert.equal(4, #state.red.posts)
      for _, post in ipairs(state.red.posts) do
        local distances = maps.distances(field.walls, walls, index_of(post))
        expect.near(mean_walk(state.red.units, distances), mean_walk(state.blue.units, distances), 1.5)
      end
    end)
  end)

  it("prints the field, and plays the same from one seed", function()
    local story, status = shell.whim "run examples/tactics --seed 1"
    assert.equal(0, status, story)
    expect.mentions(story, ("#"):rep(field.walls.width), "fireball catches", "are standing")
    for _, mark in ipairs { "r", "B", "|", "%+", "%*" } do
      assert(story:find("\n#[^\n]*" .. mark), mark)
    end
    assert.equal(story, (shell.whim "run examples/tactics --seed 1"))
    assert.are_not.equal(story, (shell.whim "run examples/tactics --seed 2"))
  end)
end)
