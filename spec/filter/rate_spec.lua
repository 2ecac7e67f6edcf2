local crit_constant = require("whim.chance.filter.crit").constant
local expect = require "spec.support.expect"
local fit = require "spec.support.fit"
local whim = require "whim"

-- The share of hits, and the longest run of each outcome.
local function tally(filter, tries, chance)
  local hits, run, last, longest = 0, 0, nil, { [true] = 0, [false] = 0 }
  for _ = 1, tries do
    local hit = filter:next(chance)
    hits, run, last = hits + (hit and 1 or 0), hit == last and run + 1 or 1, hit
    if run > longest[hit] then longest[hit] = run end
  end
  return hits / tries, longest[true], longest[false]
end

describe("filter.chance", function()
  it("keeps every rate from 1% to 99% to within 2 hits, with no run of 3/p misses or 3/(1-p) hits", function()
    for percent = 1, 99 do
      local p = percent / 100
      local share, hits, misses = tally(whim.filter.chance { chance = p, seed = percent }, 3000)
      expect.near(p, share, 2 / 3000)
      assert(misses < 3 / p and hits < 3 / (1 - p), percent)
    end
  end)

  it("gives the first try its plain chance", function()
    local rng = whim.rng(1)
    local function first_try(chance)
      return function()
        return whim.filter.chance({ chance = chance, rng = rng }):next() and 1 or 2
      end
    end
    fit.counts({ 0.3, 0.7 }, 3000, first_try(0.3), first_try(0.35))
  end)

  it("is no fixed pattern: a fair coin gives all 8 runs of three", function()
    local filter, seen, count, window = whim.filter.chance { chance = 0.5, seed = 1 }, {}, 0, 0
    for _ = 1, 1000 do
      window = (window * 2 + (filter:next() and 1 or 0)) % 8
      count, seen[window] = count + (seen[window] and 0 or 1), true
    end
    assert.equal(8, count)
  end)

  it("pays what a changing chance has promised", function()
    local filter, rng, owed = whim.filter.chance { chance = 0.5, seed = 2 }, whim.rng(2), 0
    for _ = 1, 5000 do
      local chance = rng:random(0, 10) / 10
      owed = owed + chance - (filter:next(chance) and 1 or 0)
      assert(math.abs(owed) < 2)
    end
  end)
end)

describe("filter.crit", function()
  it("has the published constants", function()
    for p, c in pairs { [0.05] = 0.003801658304, [0.25] = 0.084744091852, [0.5] = 0.302103025349, [0.8] = 0.75 } do
      expect.near(c, crit_constant(p), 1e-12)
    end
  end)

  it("solves for any rate", function()
    local rates = { 1e-5, 0.001, 0.00999, 0.666, 2 / 3, 0.999, 1 }
    for percent = 1, 99 do
      rates[#rates + 1] = percent / 100
    end
    for _, p in ipairs(rates) do
      local c, mean, unhit, n = crit_constant(p), 0, 1, 0
      while unhit > 1e-20 do
        n = n + 1
        local hit = math.min(1, c * n)
        mean, unhit = mean + n * unhit * hit, unhit * (1 - hit)
      end
      expect.near(1, mean * p, 1e-10, p)
    end
    expect.near(math.pi / 2, crit_constant(1e-100) * 1e200)
  end)

  it("keeps every rate from 1% to 99%", function()
    for percent = 1, 99 do
      local p = percent / 100
      local share = tally(whim.filter.crit { chance = p, seed = percent }, 4000)
      expect.near(p, share, 3.5 * math.sqrt(p * (1 - p) / 4000), percent)
    end
  end)

  it("at 25% hits on the n-th try with chance C n, and always by the 12th", function()
    local waits, unhit = {}, 1
    for n = 1, 9 do
      waits[n] = unhit * 0.084744091852 * n
      unhit = unhit - waits[n]
    end
    waits[10] = unhit
    local function wait(chance)
      local filter = whim.filter.crit { chance = chance, seed = 1 }
      return function()
        local n = 1
        while not filter:next() do
          n = n + 1
        end
        assert(n <= 12)
        return math.min(n, 10)
      end
    end
    fit.counts(waits, 10000, wait(0.25), wait(0.26))
  end)

  it("banks nothing while the chance is 0", function()
    local hits = 0
    for seed = 1, 100 do
      local filter = whim.filter.crit { chance = 0, seed = seed }
      tally(filter, 100)
      if filter:next(0.1) then hits = hits + 1 end
    end
    assert(hits < 10)
  end)
end)

for _, kind in ipairs { "chance", "crit" } do
  describe("filter." .. kind, function()
    local new = whim.filter[kind]

    it("never hits at 0 and always hits at 1, whatever came before", function()
      assert.equal(0, (tally(new { chance = 0, seed = 1 }, 500)))
      assert.equal(1, (tally(new { chance = 1, seed = 1 }, 500)))
      local filter = new { chance = 0.5, seed = 1 }
      for _ = 1, 200 do
        filter:next(0.5)
        assert.is_false(filter:next(0))
        filter:next(0.5)
        assert.is_true(filter:next(1))
      end
    end)

    it("answers at once for the rarest chances", function()
      assert.equal(0, (tally(new { chance = 1e-15, seed = 1 }, 100)))
      assert.equal(0, (tally(new { chance = 5e-324, seed = 1 }, 100)))
    end)

    it("keeps a chance given to next", function()
      local filter = new { chance = 0.1, seed = 3 }
      filter:next(0.6)
      expect.near(0.6, (tally(filter, 5000)), 0.02)
    end)

    it("refuses a chance outside 0 to 1", function()
      local filter = new { chance = 0.5, seed = 1 }
      for _, chance in ipairs { -0.1, 25, 0 / 0, math.huge, "0.5" } do
        expect.error(function()
          new { chance = chance }
        end, "whim.filter." .. kind, "chance must be a number from 0 to 1")
        expect.error(function()
          filter:next(chance)
        end, "filter:next: chance must be a number from 0 to 1")
      end
      assert.same(new({ chance = 0.5, seed = 1 }):save(), filter:save())
    end)
  end)
end
