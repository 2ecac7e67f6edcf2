-- For `whim.tune`: a random package to learn from, a disturbed copy of it, and situations marked by the first.
local whim = require "whim"

local pupils = {}

local FIELDS = { "health", "hunger", "ammo", "danger", "distance", "gold" }
local DECISIONS = 8

local function between(rng, low, high)
  return math.floor((low + (high - low) * rng:random()) * 100 + 0.5) / 100
end

local function random_curve(rng, first, last)
  local curves = {
    { "linear" },
    { "power", exponent = between(rng, 0.5, 3) },
    { "logistic", midpoint = between(rng, 0.3, 0.7), steepness = between(rng, 6, 14) },
    { "bell", center = between(rng, 0.2, 0.8), width = between(rng, 0.15, 0.35) },
  }
  return curves[rng:random(first, last)]
end

-- With ranges, a decision has two curves of any kind and 5 to 9 numbers. Without, it has a power, a logistic or a
-- bell, and 4 numbers.
local function random_decision(rng, name, has_ranges)
  local considerations = {}
  for i, field in ipairs(rng:sample(FIELDS, 2)) do
    local is_rising = rng:chance(0.5)
    considerations[i] = has_ranges
        and {
          input = "agent." .. field,
          range = is_rising and { 0, 100 } or { 100, 0 },
          curve = random_curve(rng, 1, 4),
        }
      or {
        input = (is_rising and "agent.%s / 100" or "1 - agent.%s / 100"):format(field),
        curve = i == 1 and random_curve(rng, 2, 2) or random_curve(rng, 3, 4),
      }
  end
  return { name = name, weight = between(rng, 0.8, 1.2), considerations = considerations }
end

-- A number is moved by a factor of e to this power, or by this amount.
local FACTORS = { weight = 0.2, exponent = 0.2, steepness = 0.2, width = 0.2 }
local SHIFTS = { 5, 5, midpoint = 0.05, center = 0.05 }

local function numbers_of(definition)
  local numbers = {}
  for _, decision in ipairs(definition.decisions) do
    numbers[#numbers + 1] = { decision, "weight" }
    for _, each in ipairs(decision.considerations) do
      for side in ipairs(each.range or {}) do
        numbers[#numbers + 1] = { each.range, side }
      end
      for _, key in ipairs { "exponent", "midpoint", "steepness", "center", "width" } do
        numbers[#numbers + 1] = each.curve[key] and { each.curve, key } or nil
      end
    end
  end
  return numbers
end

local function disturb(number, amount)
  local holder, key = number[1], number[2]
  local value = FACTORS[key] and holder[key] * math.exp(FACTORS[key] * amount)
    or holder[key] + SHIFTS[key] * amount
  holder[key] = math.floor(value * 100 + 0.5) / 100
end

--- A teacher of 8 decisions, and a pupil whose every number is moved by up to `size` times those amounts.
--- With `only_one`, one number is moved, by just that much.
function pupils.pair(rng, options)
  local definition = { name = "mind", decisions = {} }
  for i = 1, DECISIONS do
    definition.decisions[i] = random_decision(rng, "d" .. i, options.has_ranges)
  end
  local teacher, numbers = whim.package(definition), numbers_of(definition)
  for _, number in ipairs(options.only_one and rng:sample(numbers, 1) or numbers) do
    local share = 2 * rng:random() - 1
    disturb(number, options.size * (not options.only_one and share or share < 0 and -1 or 1))
  end
  return teacher, whim.package(definition)
end

local function choice(package, agent)
  return (whim.brain({ agent = agent, packages = { package }, seed = 1 }):think(0))
end

--- Random situations, each marked with what the teacher chooses.
function pupils.marks(rng, teacher, count)
  local cases = {}
  while #cases < count do
    local agent = {}
    for _, field in ipairs(FIELDS) do
      agent[field] = 100 * rng:random()
    end
    local should = choice(teacher, agent)
    cases[#cases + 1] = should and { agent = agent, should = should }
  end
  return cases
end

--- The share of the cases in which a package chooses as marked.
function pupils.agreement(package, cases)
  local count = 0
  for _, case in ipairs(cases) do
    count = count + (choice(package, case.agent) == case.should and 1 or 0)
  end
  return count / #cases
end

return pupils
