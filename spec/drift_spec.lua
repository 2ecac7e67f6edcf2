local expect = require "spec.support.expect"
local fit = require "spec.support.fit"
local whim = require "whim"

describe("a drift", function()
  it("fades by 6t^5 - 15t^4 + 10t^3 from one seeded level to the next, in any order of asking", function()
    local drift, rng = whim.drift { seed = 1, period = 8, min = -2, max = 6 }, whim.rng(1)
    local phase = rng:random()
    for _, index in ipairs { 3, -1, 0, 3e7, 3, -3e7 } do
      local from, to = rng:split(index):random(), rng:split(index + 1):random()
      for t = 0, 1, 0.125 do
        local level = from + (to - from) * (6 * t ^ 5 - 15 * t ^ 4 + 10 * t ^ 3)
        expect.near(-2 + 8 * level, drift:at((index + t - phase) * 8), 1e-6)
      end
    end
  end)

  it("is smooth, and uses its whole range", function()
    local drift = whim.drift { seed = 2, period = 10, min = 20, max = 30 }
    local least, most, last = 30, 20, drift:at(-1000)
    for now = -1000, 1000, 0.25 do
      local value = drift:at(now)
      -- The fade's steepest slope is 15/8.
      assert(math.abs(value - last) <= 15 / 8 * 0.25)
      least, most, last = math.min(least, value), math.max(most, value), value
    end
    assert(least >= 20 and least < 20.5 and most > 29.5 and most <= 30)
  end)

  it("starts somewhere else for each seed", function()
    local seed = 0
    local function half(middle)
      return function()
        seed = seed + 1
        return whim.drift({ seed = seed }):at(0) < middle and 1 or 2
      end
    end
    fit.counts(fit.even(2), 2000, half(0.5), half(0.55))
    assert.not_equal(whim.drift({ seed = 1 }):at(0), whim.drift({ seed = 2 }):at(0))
  end)

  it("refuses wrong arguments", function()
    -- stylua: ignore
    for _, case in ipairs {
      { function() whim.drift { period = 0 } end, "period must be a number above 0" },
      { function() whim.drift { min = 2 } end, "min is 2 and max is 1" },
      { function() whim.drift { peroid = 2 } end, 'did you mean "period"' },
      { function() whim.drift():at() end, "now is missing" },
      { function() whim.drift():at(math.huge) end, "now must be a finite number" },
      { function() whim.drift({ period = 1e-300 }):at(1e300) end, "now / period" },
      { function() whim.drift().at(1) end, "with a colon" },
    } do
      expect.error(case[1], case[2])
    end
  end)
end)
