local core = require "whim.core"
local expect = require "spec.support.expect"
local whim = require "whim"

local huge = math.huge

describe("whim's own", function()
  local rng = whim.rng(1)
  local function between(low, high)
    return low + (high - low) * rng:random()
  end

  it("exp matches the system's", function()
    for _ = 1, 5000 do
      local x = between(-700, 709.7) * rng:random() ^ 3
      expect.near(1, core.exp(x) / math.exp(x), 1e-11)
    end
    assert.same(
      { 1, 0, 0, huge, huge },
      { core.exp(0), core.exp(-800), core.exp(-huge), core.exp(710), core.exp(huge) }
    )
  end)

  it("log matches the system's", function()
    for _ = 1, 5000 do
      local x = math.exp(between(-740, 709) * rng:random() ^ 5)
      expect.near(math.log(x), core.log(x), 1e-12 * math.abs(math.log(x)))
    end
    assert.same({ 0, -huge, huge }, { core.log(1), core.log(0), core.log(huge) })
    assert.not_equal(core.log(-1), core.log(-1))
  end)

  it("pow matches the system's", function()
    for _ = 1, 5000 do
      local base, exponent = between(0, 50), between(-20, 20)
      expect.near(1, core.pow(base, exponent) / base ^ exponent, 1e-10)
    end
  end)

  it("pow has the system's special cases", function()
    local specials = { 0, 1, -1, 2, -2, 0.5, -0.5, 3, 100001, -100001, 1e300, huge, -huge, 0 / 0 }
    for _, base in ipairs(specials) do
      for _, exponent in ipairs(specials) do
        local expected, actual = (base + 0.0) ^ exponent, core.pow(base, exponent)
        -- LuaJIT turns a power of 0.5 into sqrt, which differs from pow at minus infinity.
        if base == -huge and math.abs(exponent) == 0.5 then expected = huge ^ exponent end
        if expected ~= expected then
          assert.not_equal(actual, actual)
        else
          expect.near(expected, actual, math.min(1e-10 * math.abs(expected), 1e300), base .. "^" .. exponent)
        end
      end
    end
  end)

  it("sin matches the system's, and is exact at quarter turns", function()
    for _ = 1, 5000 do
      local turns = between(-20, 20)
      expect.near(math.sin(2 * math.pi * turns), core.sin_turns(turns), 1e-12)
    end
    assert.same(
      { 0, 1, 0, -1 },
      { core.sin_turns(0), core.sin_turns(0.25), core.sin_turns(0.5), core.sin_turns(-0.25) }
    )
  end)
end)
