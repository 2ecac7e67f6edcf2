-- Prices that move while nobody is looking. Each tick is a visit, days or weeks after the last,
-- and nothing is simulated in between.
local whim = require "whim"

local GOODS = {
  { name = "grain", usual = 10, sd = 0.02 },
  { name = "iron", usual = 45, sd = 0.01 },
  { name = "silk", usual = 120, sd = 0.04 },
}
local SIEGE_VISIT, CHART_WIDTH, CHART_HEIGHT = 5, 70, 12

-- A walk may go below 0, and a price may not. This multiplier is 1 at 0, and a fall divides it by
-- as much as an equal rise multiplies it. So does math.exp, but not with the same bits everywhere.
local function price(good, day)
  local level = good.walk:at(day)
  return good.usual * (level + math.sqrt(level * level + 1))
end

-- The first pin keeps the days that the player has seen as they were.
local function besiege(grain, today)
  grain.walk:pin(today, grain.walk:at(today))
  grain.walk:pin(today + 40, 4 / 3) -- three times the usual price
  grain.walk:pin(today + 100, 0)
end

local function print_chart(good, last_day)
  local prices, highest = {}, 0
  for column = 1, CHART_WIDTH do
    prices[column] = price(good, last_day * column / CHART_WIDTH)
    highest = math.max(highest, prices[column])
  end
  print(("\n%s up to day %d, looked up afterwards"):format(good.name, last_day))
  for row = CHART_HEIGHT, 1, -1 do
    local line = {}
    for column, value in ipairs(prices) do
      line[column] = math.ceil(value / highest * CHART_HEIGHT) == row and "*" or " "
    end
    print((("%6.1f |%s"):format(highest * row / CHART_HEIGHT, table.concat(line)):gsub(" +$", "")))
  end
end

return {
  ticks = 14,

  setup = function(options)
    local rng, goods = whim.rng(options.seed), {}
    for i, good in ipairs(GOODS) do
      local walk = whim.walk { sd = good.sd, rng = rng:split(good.name) }
      goods[i] = { name = good.name, usual = good.usual, walk = walk }
    end
    return { goods = goods, travel = rng:split "travel", day = 0, visits = {} }
  end,

  step = function(state, tick)
    state.day = state.day + state.travel:random(2, 40)
    local visit = { day = state.day }
    for i, good in ipairs(state.goods) do
      visit[i] = price(good, state.day)
    end
    state.visits[tick] = visit
    if tick == SIEGE_VISIT then besiege(state.goods[1], state.day) end
  end,

  summary = function(state)
    print "   day   grain    iron    silk"
    for tick, visit in ipairs(state.visits) do
      local news = tick == SIEGE_VISIT and "  a siege begins: grain will triple in 40 days" or ""
      print(("%6d %7.2f %7.2f %7.2f%s"):format(visit.day, visit[1], visit[2], visit[3], news))
    end
    print_chart(state.goods[1], state.day)
  end,
}
