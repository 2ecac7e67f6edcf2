-- Luck is exact: filters keep their chances, `take` repeats nothing, and a restore rewinds no shared generator.
local expect = require "spec.support.expect"
local saves = require "spec.support.saves"
local whim = require "whim"

local function cycle(...)
  local chances = { ... }
  return function(try)
    return chances[try % #chances + 1]
  end
end

local PATTERNS = {
  ["0.3 each tenth try, and 0.05 otherwise"] = function(try)
    return try % 10 == 0 and 0.3 or 0.05
  end,
  ["0.9 and 0.1 in turn"] = cycle(0.9, 0.1),
  ["a cycle with 0, 1 and a rare one"] = cycle(0.5, 0, 0.25, 1, 0.002, 0.7),
  ["runs of seven"] = function(try)
    return try % 14 < 7 and 0.6 or 0.15
  end,
}

local function draws(source, count)
  local list = {}
  for i = 1, count do
    list[i] = source:next()
  end
  return list
end

for _, kind in ipairs { "chance", "crit" } do
  describe("filter." .. kind .. " with a chance that changes", function()
    for name, chance_of in pairs(PATTERNS) do
      it("keeps each of " .. name, function()
        local filter, tries, hits = whim.filter[kind] { chance = 0.05, seed = 1 }, {}, {}
        for try = 1, 120000 do
          local p = chance_of(try)
          tries[p], hits[p] = (tries[p] or 0) + 1, (hits[p] or 0) + (filter:next(p) and 1 or 0)
        end
        for p, count in pairs(tries) do
          expect.near(p, hits[p] / count, 0.01, p)
        end
      end)
    end

    it("keeps chances that never repeat, and still has no long wait", function()
      local filter, rng = whim.filter[kind] { chance = 0.5, seed = 2 }, whim.rng(3)
      local excess, wait = { [true] = 0, [false] = 0 }, 0
      for _ = 1, 20000 do
        local p = 0.3 + 0.5 * rng:random()
        local hit = filter:next(p)
        excess[p > 0.55], wait = excess[p > 0.55] + (hit and 1 or 0) - p, hit and 0 or wait + 1
        assert(wait <= 9) -- plain chance would miss ten in a row about four times
      end
      expect.near(0, excess[true] / 10000, 0.01)
      expect.near(0, excess[false] / 10000, 0.01)
    end)

    it("keeps a chance between tries at the rarest", function()
      local filter, hits = whim.filter[kind] { chance = 0.5, seed = 4 }, 0
      for try = 1, 8000 do
        assert.is_false(filter:next(try % 2 == 0 and 1e-12 or 1e-200))
        hits = hits + (filter:next(0.4) and 1 or 0)
      end
      expect.near(0.4, hits / 8000, 0.01)
    end)

    it("gives one steady chance the same tries, however it is asked", function()
      local defined, asked =
        whim.filter[kind] { chance = 0.3, seed = 5 }, whim.filter[kind] { chance = 0.9, seed = 5 }
      for _ = 1, 300 do
        asked:next(0)
        assert.equal(defined:next(), asked:next(0.3))
      end
    end)

    it("goes on exactly from a save between any two changes", function()
      local original, chance_of = whim.filter[kind] { chance = 0.5, seed = 6 }, cycle(0.2, 0.2, 0, 1e-17, 0.7)
      for try = 1, 100 do
        local copy =
          whim.filter[kind]({ chance = 0.5, seed = 7 }):restore(saves.through_json(original:save()))
        assert.equal(original:next(chance_of(try)), copy:next(chance_of(try)))
        assert.same(original:save(), copy:save())
      end
    end)
  end)
end

describe("take", function()
  it("gives no item twice, from nested tables or from two entries", function()
    local rng, gems = whim.rng(1), whim.weighted { ruby = 1 }
    for _, first in ipairs { gems, "ruby" } do
      local loot = whim.weighted { { first, 1 }, { "ruby", 1 }, { "gold", 0.001 } }
      for _ = 1, 20 do
        local taken = loot:take(2, rng)
        table.sort(taken)
        assert.same({ "gold", "ruby" }, taken)
      end
    end
  end)

  it("gives all that there are, and leaves every table as it was", function()
    local gems = whim.weighted { jet = 1, opal = 2, ruby = 3, glass = 0 }
    local loot = whim.weighted { { gems, 1 }, { "gold", 1 }, { whim.weighted { { gems, 1 } }, 2 } }
    local before = loot:chances()
    for _, count in ipairs { 4, 1e9 } do
      local taken = loot:take(count, whim.rng(count))
      table.sort(taken)
      assert.same({ "gold", "jet", "opal", "ruby" }, taken)
    end
    assert.same(before, loot:chances())
    assert.equal(0.5, gems:chance "ruby")
  end)

  it("picks each as if those before it weighed 0", function()
    local rng, loot = whim.rng(2), whim.weighted { { whim.weighted { a = 3, b = 1 }, 1 }, { "c", 1 } }
    local chances = { ab = 3 / 16, ac = 3 / 16, ba = 1 / 16, bc = 1 / 16, ca = 3 / 8, cb = 1 / 8 }
    expect.shares(chances, 5000, function()
      return table.concat(loot:take(2, rng))
    end)
  end)
end)

describe("restoring what was given an rng", function()
  local function die(rng)
    return whim.filter.integer { max = 100, rng = rng }
  end

  it("leaves the generator alone", function()
    for _, make in ipairs {
      die,
      function(rng)
        return whim.walk { rng = rng }
      end,
    } do
      local rng = whim.rng(1)
      local object = make(rng)
      local data = object:save()
      rng:random()
      local before = rng:save()
      object:restore(data)
      assert.same(before, rng:save())
    end
  end)

  it("goes on exactly if nothing else uses it, in this game or a new one", function()
    local filter = die(whim.rng(1):split "die")
    draws(filter, 5)
    local data, expected = filter:save(), draws(filter, 20)
    for _ = 1, 2 do
      assert.same(expected, draws(filter:restore(data), 20))
    end
    assert.same(expected, draws(die(whim.rng(1):split "die"):restore(data), 20))
  end)

  it("goes on sharing it, wherever the game restores it among the others", function()
    local function game()
      local rng = whim.rng(1)
      return { rng, die(rng), die(rng) }
    end
    local function play(parts)
      return { parts[2]:next(), parts[1]:random(), parts[3]:next(), parts[2]:next(), parts[1]:random() }
    end
    for _, order in ipairs { { 1, 2, 3 }, { 2, 1, 3 }, { 3, 2, 1 } } do
      local original, loaded = game(), game()
      play(original)
      for _, i in ipairs(order) do
        loaded[i]:restore(original[i]:save())
      end
      assert.same(play(original), play(loaded))
    end
  end)

  it("keeps two filters on one stream that the game does not save", function()
    local old, new = whim.rng(1), whim.rng(2)
    local a, b = die(old), die(old)
    local loaded_a, loaded_b = die(new):restore(a:save()), die(new):restore(b:save())
    assert.same({ draws(a, 9), draws(b, 9) }, { draws(loaded_a, 9), draws(loaded_b, 9) })
  end)
end)
