-- Tests of fit at the 0.1% level. Each takes the source under test and a slightly biased one, and
-- fails unless it accepts the first and rejects the second, so that no check is too weak to fail.
local assert = require "luassert"

local fit = {}

local function judge(name, statistic, critical, draw, biased)
  local honest, crooked = statistic(draw), statistic(biased)
  assert(honest < critical, ("%s is %g, past %g"):format(name, honest, critical))
  assert(crooked > critical, ("%s of the biased source is only %g, under %g"):format(name, crooked, critical))
end

--- Kolmogorov-Smirnov: `count` draws follow the cumulative distribution `cdf`.
function fit.curve(cdf, count, draw, biased)
  judge("the Kolmogorov-Smirnov distance", function(source)
    local values, distance = {}, 0
    for i = 1, count do
      values[i] = source()
    end
    table.sort(values)
    for i, value in ipairs(values) do
      local expected = cdf(value)
      distance = math.max(distance, i / count - expected, expected - (i - 1) / count)
    end
    return distance
  end, 1.9495 / math.sqrt(count), draw, biased)
end

--- Chi-square: `count` draws give each index of `chances` at its rate.
function fit.counts(chances, count, draw, biased)
  -- Wilson and Hilferty's approximation to the critical value.
  local freedom = #chances - 1
  local critical = freedom * (1 - 2 / (9 * freedom) + 3.0902 * math.sqrt(2 / (9 * freedom))) ^ 3
  judge("chi-square", function(source)
    local seen, sum = {}, 0
    for _ = 1, count do
      local index = source()
      if not chances[index] then return math.huge end
      seen[index] = (seen[index] or 0) + 1
    end
    for index, chance in ipairs(chances) do
      sum = sum + ((seen[index] or 0) - chance * count) ^ 2 / (chance * count)
    end
    return sum
  end, critical, draw, biased)
end

--- `count` equal chances.
function fit.even(count)
  local chances = {}
  for i = 1, count do
    chances[i] = 1 / count
  end
  return chances
end

--- The cumulative distribution of numbers spread evenly from 0 to 1.
function fit.uniform(x)
  return math.max(0, math.min(1, x))
end

--- The cumulative standard normal distribution, by its Taylor series.
function fit.normal(z)
  local sum, term, n = 0, z, 1
  while sum + term ~= sum do
    sum, n = sum + term, n + 2
    term = term * z * z / n
  end
  return 0.5 + sum * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
end

--- `draw`, times a factor.
function fit.scaled(draw, factor)
  return function()
    return draw() * factor
  end
end

return fit
