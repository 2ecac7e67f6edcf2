local expect = require "spec.support.expect"
local fit = require "spec.support.fit"
local whim = require "whim"

local function take(filter, count)
  local values = {}
  for i = 1, count do
    values[i] = filter:next()
  end
  return values
end

-- How many of the last `length` values, up to position `i`, pass `test`.
local function among(values, i, length, test)
  local count = 0
  for j = math.max(1, i - length + 1), i do
    if test(values[j], j) then count = count + 1 end
  end
  return count
end

local function all(length, test)
  return function(v, i)
    return i > length
      and among(v, i, length, function(_, j)
        return test(v[j], v[j - 1])
      end) == length
  end
end

local function either(first, second)
  return function(v, i)
    return first(v, i) or second(v, i)
  end
end

local function lopsided(middle)
  return function(v, i)
    return among(v, i, 10, function(x)
      return (x - middle) * (v[i] - middle) > 0
    end) >= 8
  end
end

-- The patterns as the manual words them: whether one ends at position `i`. Integers are 1 to 7.
-- stylua: ignore
local INTEGER = {
  repeats = function(v, i) return v[i] == v[i - 1] end,
  near_repeats = function(v, i) return v[i] == v[i - 2] end,
  counting = either(all(3, function(x, last) return x == last + 1 end), all(3, function(x, last) return x == last - 1 end)),
  lopsided = lopsided(4),
  pairs = function(v, i) return among(v, i, 9, function(x, j) return x == v[i] and v[j - 1] == v[i - 1] end) > 1 end,
  frequent = function(v, i) return among(v, i, 10, function(x) return x == v[i] end) > 3 end,
}

-- These read percentiles. The margin allows for the filter's own approximation to them.
local MARGIN = 1e-6
-- stylua: ignore
local FLOAT = {
  close_two = all(1, function(x, last) return math.abs(x - last) < 0.02 - MARGIN end),
  close_three = function(v, i)
    return i > 2 and math.max(v[i], v[i - 1], v[i - 2]) - math.min(v[i], v[i - 1], v[i - 2]) < 0.1 - MARGIN
  end,
  trend = either(all(4, function(x, last) return x > last end), all(4, function(x, last) return x < last end)),
  lopsided = lopsided(0.5),
}
-- stylua: ignore
local NORMAL = {
  one_side = either(all(4, function(x) return x > 0.5 end), all(4, function(x) return x < 0.5 end)),
  wide_four = all(4, function(x) return math.abs(x - 0.5) > fit.normal(1) - 0.5 + MARGIN end),
  wide_two = all(2, function(x) return math.abs(x - 0.5) > fit.normal(2) - 0.5 + MARGIN end),
}
for name, pattern in pairs(FLOAT) do
  NORMAL[name] = pattern
end

-- stylua: ignore
local KINDS = {
  integer = { patterns = INTEGER, options = { min = 1, max = 7 }, read = function(x) return x end },
  float = { patterns = FLOAT, options = { min = -10, max = 30 }, read = function(x) return (x + 10) / 40 end },
  normal = { patterns = NORMAL, options = { mean = 5, sd = 2 }, read = function(x) return fit.normal((x - 5) / 2) end },
}

local function sample(kind, rules, count)
  local options = { rules = rules, seed = kind }
  for key, value in pairs(KINDS[kind].options) do
    options[key] = value
  end
  local values = take(whim.filter[kind](options), count)
  for i, value in ipairs(values) do
    values[i] = KINDS[kind].read(value)
  end
  return values
end

local function only(kind, kept)
  local rules = {}
  for name in pairs(KINDS[kind].patterns) do
    rules[name] = name == kept
  end
  return rules
end

local function occurrences(pattern, values)
  local count = 0
  for i = 1, #values do
    if pattern(values, i) then count = count + 1 end
  end
  return count
end

local function expect_even_shares(values, bins, bin_of)
  local counts = {}
  for _, value in ipairs(values) do
    counts[bin_of(value)] = (counts[bin_of(value)] or 0) + 1
  end
  for bin = 1, bins do
    expect.near(1, counts[bin] * bins / #values, 0.1, ("value %d of %d"):format(bin, bins))
  end
end

for _, kind in ipairs { "integer", "float", "normal" } do
  describe("filter." .. kind, function()
    local patterns = KINDS[kind].patterns

    it("has rules that each reject their own pattern and nothing else", function()
      local plain = sample(kind, only(kind), 3000)
      for name, pattern in pairs(patterns) do
        assert(occurrences(pattern, plain) > 0, name)
        -- Plain rolls, less those that would complete the pattern.
        local kept = {}
        for _, roll in ipairs(plain) do
          kept[#kept + 1] = roll
          if pattern(kept, #kept) then kept[#kept] = nil end
        end
        assert.same(kept, sample(kind, only(kind, name), #kept), name)
      end
    end)

    it("applies them all by default, giving way only rarely", function()
      local values = sample(kind, nil, 3000)
      for name, pattern in pairs(patterns) do
        assert(occurrences(pattern, values) <= 2, name)
      end
    end)
  end)
end

describe("a rerolled filter", function()
  it("keeps every whole number's share to within a tenth", function()
    for _, max in ipairs { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 13, 20 } do
      expect_even_shares(take(whim.filter.integer { max = max, seed = max }, 600 * max), max, math.floor)
    end
  end)

  it("keeps every tenth of a float or normal range its share to within a tenth", function()
    for _, kind in ipairs { "float", "normal" } do
      expect_even_shares(sample(kind, nil, 20000), 10, function(percentile)
        return math.floor(percentile * 10) + 1
      end)
    end
  end)

  it("is plain chance with every rule off", function()
    for _, kind in ipairs { "float", "normal" } do
      local values = sample(kind, only(kind), 10000)
      local function draw()
        return table.remove(values)
      end
      fit.curve(fit.uniform, 5000, draw, fit.scaled(draw, 0.95))
    end
  end)

  it("leaves out the rules that a small range has no room for, unless asked", function()
    local function count(name, max, rules)
      return occurrences(INTEGER[name], take(whim.filter.integer { max = max, rules = rules, seed = 1 }, 300))
    end
    for name, smallest in pairs { repeats = 3, near_repeats = 6, pairs = 6 } do
      assert(count(name, smallest - 1) > 0, name)
      assert.equal(0, count(name, smallest), name)
    end
    assert.equal(0, count("repeats", 2, { repeats = true }))
    assert.equal(0, count("near_repeats", 5, { near_repeats = true }))
  end)

  it("gives integers, anywhere up to 2^53", function()
    for _, ends in ipairs { { -3, 3 }, { 2 ^ 53 - 9, 2 ^ 53 }, { -2 ^ 52, 2 ^ 52 - 1 } } do
      for _, value in ipairs(take(whim.filter.integer { min = ends[1], max = ends[2], seed = 1 }, 100)) do
        assert(value >= ends[1] and value <= ends[2] and value % 1 == 0)
        assert(not math.type or math.type(value) == "integer")
      end
    end
  end)

  it("shows a user's rule the value and the last nine, newest first", function()
    local given = {}
    local function high_twice(value, recent)
      assert.equal(math.min(#given, 9), #recent)
      for i, earlier in ipairs(recent) do
        assert.equal(given[#given + 1 - i], earlier)
      end
      return value > 100 and (recent[1] or 0) > 100
    end
    local filter = whim.filter.normal { mean = 100, sd = 15, seed = 1, rules = { high_twice = high_twice } }
    for i = 1, 200 do
      given[i] = filter:next()
      assert(given[i] <= 100 or (given[i - 1] or 0) <= 100)
    end
  end)

  it("lets a function stand in for a named rule", function()
    local filter = whim.filter.integer { max = 3, seed = 1, rules = { repeats = function() end } }
    assert(occurrences(INTEGER.repeats, take(filter, 100)) > 0)
  end)

  it("gives way from the last rule to the first, and a user's rule last of all", function()
    local function all_but_two(value)
      return value ~= 1 and value ~= 1000
    end
    local values = take(whim.filter.integer { max = 1000, seed = 1, rules = { all_but_two } }, 30)
    assert.equal(0, occurrences(INTEGER.repeats, values))
    for _, value in ipairs(values) do
      assert.is_false(all_but_two(value))
    end
  end)

  it("ends when a rule cannot be met, and keeps the others", function()
    local rules = {
      everything = function()
        return true
      end,
    }
    assert.equal(0, occurrences(INTEGER.repeats, sample("integer", rules, 200)))
    assert.equal(0, occurrences(FLOAT.close_two, sample("float", rules, 30)))
    assert.equal(0, occurrences(FLOAT.close_two, sample("normal", rules, 30)))
    assert(whim.filter.integer({ max = 1e15, rules = rules, seed = 1 }):next() <= 1e15)
    assert.same({ 4, 4, 4 }, take(whim.filter.integer { min = 4, max = 4, rules = { repeats = true } }, 3))
    assert.same({ 4, 4, 4 }, take(whim.filter.float { min = 4, max = 4 }, 3))
    assert.same({ 4, 4, 4 }, take(whim.filter.normal { mean = 4, sd = 0 }, 3))
  end)

  it("refuses a wrong definition", function()
    local many = {}
    for i = 1, 33 do
      many[i] = print
    end
    for _, case in ipairs {
      { "integer", { min = 1 }, "max is missing" },
      { "integer", { min = 6, max = 1 }, "min is 6 and max is 1" },
      { "integer", { max = 2.5 }, "whole number" },
      { "integer", { min = -1, max = 2 ^ 53 }, "limit of 2^53" },
      { "integer", { max = 6, rules = { repeat_ = false } }, 'did you mean "repeats"' },
      {
        "integer",
        { max = 6, rules = { repeats = "no" } },
        "rules.repeats must be true, false or a function",
      },
      { "integer", { max = 6, rules = { "repeats" } }, "has no key" },
      { "integer", { max = 6, rules = false }, "rules must be a table" },
      { "integer", { max = 6, rules = many }, "limit of 32" },
      { "float", { rules = { one_side = true } }, 'unknown rule "one_side"' },
      { "float", { min = -1e308, max = 1e308 }, "max - min must be a finite number" },
      { "normal", { sd = -1 }, "sd must be" },
      { "normal", { maen = 1 }, 'did you mean "mean"' },
      { "normal", { seed = 1, rng = whim.rng(1) }, "not both" },
    } do
      expect.error(function()
        whim.filter[case[1]](case[2])
      end, "whim.filter." .. case[1], case[3])
    end
  end)

  it("passes on what a rule raises, and remembers no value", function()
    local is_broken = true
    local function fragile()
      assert(not is_broken, "the rule broke")
    end
    local die = whim.filter.integer { max = 6, seed = 1, rules = { fragile = fragile } }
    assert.matches("the rule broke", select(2, pcall(die.next, die)))
    assert.same({}, die:save().recent)
    is_broken = false
    local roll = die:next()
    assert.same({ roll - 1 }, die:save().recent)
  end)
end)
