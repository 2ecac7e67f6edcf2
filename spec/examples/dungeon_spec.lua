local expect = require "spec.support.expect"
local grid = require "spec.support.grid"
local shell = require "spec.support.shell"
local whim = require "whim"

local new_level = dofile "examples/dungeon/rogue.lua"

local function picture(level)
  local rows = {}
  for y, row in ipairs(level.tiles) do
    rows[y] = table.concat(row)
  end
  return table.concat(rows, "\n")
end

local function count(words, pattern)
  return select(2, words:gsub(pattern, ""))
end

describe("the dungeon example", function()
  it("lets the hero walk to every floor, door and thing, in six to nine rooms", function()
    for seed = 1, 60 do
      local level = new_level(whim.rng(seed), seed)
      local drawn = picture(level)
      local hero, line = drawn:find("@", 1, true), #level.tiles[1] + 1
      local reached = grid.reachable(hero % line, math.ceil(hero / line), function(x, y)
        return level.tiles[y] and (level.tiles[y][x] or " "):find "[^-| ]"
      end)
      assert.equal(count(drawn, "[^-| \n]"), reached)
      assert(#level.rooms >= 6 and #level.rooms <= 9)
      assert.same({ 1, 1 }, { count(drawn, "@"), count(drawn, ">") })
      for kind, pattern in pairs { gold = "%*", monsters = "%u", items = "[!?:)%]=/]", traps = "%^" } do
        assert.equal(level.counts[kind] or 0, count(drawn, pattern), kind)
      end
    end
  end)

  it("sets 0.4 traps for each level of depth", function()
    for _, depth in ipairs { 1, 6, 18 } do
      local traps = 0
      for seed = 1, 40 do
        traps = traps + count(picture(new_level(whim.rng(seed), depth)), "%^")
      end
      expect.near(0.4 * depth, traps / 40, 4 * math.sqrt(depth * 0.4 * 0.6 / 40))
    end
  end)

  it("prints a cave and the deepest level, which depend on the seed alone", function()
    local output, status = shell.whim "run examples/dungeon --seed 5 --ticks 3"
    assert.equal(0, status, output)
    assert.equal(0.4 * 78 * 20, count(output:match "\n(.-)\n\n", " "))
    local level = picture(new_level(whim.rng(5):split(3), 3)) .. "\n"
    expect.mentions(output, "Depth 3", (level:gsub(" +\n", "\n")))
  end)
end)
