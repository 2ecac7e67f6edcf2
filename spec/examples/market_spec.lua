local expect = require "spec.support.expect"
local shell = require "spec.support.shell"

local market = dofile "examples/market/scenario.lua"

local function play(seed, visits)
  local state = market.setup { seed = seed }
  for tick = 1, visits do
    market.step(state, tick)
  end
  return state
end

-- A price is its usual one times exp(asinh(level)), so the level is sinh(log(price / usual)).
local function level_of(good, price)
  local logarithm = math.log(price / good.usual)
  return (math.exp(logarithm) - math.exp(-logarithm)) / 2
end

describe("the market example", function()
  it("finds the prices of earlier visits unchanged, siege or no siege", function()
    for seed = 1, 10 do
      local state = play(seed, 14)
      for tick = #state.visits, 1, -1 do
        local visit = state.visits[tick]
        for i, good in ipairs(state.goods) do
          expect.near(level_of(good, visit[i]), good.walk:at(visit.day))
        end
      end
    end
  end)

  it("triples grain 40 days into the siege, and brings it back by 100", function()
    local state = play(1, 5)
    local grain = state.goods[1]
    expect.near(level_of(grain, 30), grain.walk:at(state.day + 40))
    expect.near(level_of(grain, 10), grain.walk:at(state.day + 100))
  end)

  it("prints each visit and a chart", function()
    local output, status = shell.whim "run examples/market --seed 2"
    assert.equal(0, status, output)
    for _, visit in ipairs(play(2, 14).visits) do
      expect.mentions(output, ("%d %7.2f"):format(visit.day, visit[1]))
    end
    assert.equal(70, select(2, output:gsub("%*", "")))
  end)
end)
