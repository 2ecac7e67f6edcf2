-- Assigning a documented field is never ignored.
local whim = require "whim"

local T = whim.tree

local function column()
  local package = whim.package {
    name = "p",
    decisions = { { name = "eat", considerations = { { input = "agent.hunger" } } } },
  }
  return whim.crowd({ packages = { package }, capacity = 1 }):column "hunger"
end

local function resources()
  return whim.resources { root = "all", nodes = { all = { children = { "gold" } }, gold = { value = 1 } } }
end

describe("a field that cannot change", function()
  local map = whim.map { width = 3, height = 2, cell = 4, x = 5, y = 6 }
  local CASES = {
    { "map", map, "width height cell x y plane outside" },
    { "template", whim.template { radius = 2 }, "radius curve" },
    { "recipe", whim.recipe("a * k", { a = map, k = 2 }), "a k" },
    { "rng", whim.rng(1), "seed" },
    { "noise", whim.noise { seed = 1 }, "seed frequency octaves lacunarity persistence" },
    { "drift", whim.drift { seed = 1 }, "period min max" },
    { "walk", whim.walk { seed = 1 }, "start sd step" },
    { "weighted", whim.weighted { a = 1 }, "method" },
    { "filter", whim.filter.crit { chance = 0.5, seed = 1 }, "chance rng" },
    { "filter", whim.filter.bag { items = { 1 }, seed = 1 }, "items" },
    { "filter", whim.filter.integer { max = 6, seed = 1 }, "min max rules" },
    { "curve", whim.curve "logistic", "midpoint invert" },
    { "tree", T.wait(1), "name" },
    { "run", T.wait(1):start { seed = 1 }, "agent target world params actions" },
    { "resources", resources(), "root" },
    { "ai", resources():start(), "agent goals" },
    { "recorder", whim.recorder(), "title ticks" },
    { "column", column(), "name" },
  }
  for _, case in ipairs(CASES) do
    it(("is refused on a %s: %s"):format(case[1], case[3]), function()
      local object = case[2]
      for key in case[3]:gmatch "%S+" do
        local before = object[key]
        assert.error_matches(function()
          object[key] = 7
        end, ("%s%%.%s: it cannot change"):format(case[1], key))
        assert.equal(before, object[key])
      end
    end)
  end

  it("can still be read", function()
    assert.same({ 3, 2, 4, 5, 6, "xy" }, { map.width, map.height, map.cell, map.x, map.y, map.plane })
    assert.equal(2, whim.template({ radius = 2 }).radius)
    assert.equal("hunger", column().name)
  end)

  it("leaves other keys to the game", function()
    local own, other = whim.map { like = map }, whim.map { like = map }
    own.label = "threat"
    assert.equal("threat", own.label)
    assert.is_nil(other.label)
  end)
end)
