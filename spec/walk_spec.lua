local backend = require "spec.support.backend"
local core = require "whim.backend"
local expect = require "spec.support.expect"
local fit = require "spec.support.fit"
local saves = require "spec.support.saves"
local whim = require "whim"
local words = require "spec.support.words"

local function expect_standard_normal(count, draw)
  fit.curve(fit.normal, count, draw, fit.scaled(draw, 1.3))
end

-- Draws `measure` of a fresh walk each time.
local function over_seeds(measure)
  local seed = 0
  return function()
    seed = seed + 1
    return measure(whim.walk { seed = seed, start = 100, sd = 3 })
  end
end

-- Levy's construction by recursion, for a walk whose generator has this origin.
local function reference(origin, n)
  local function mix(x)
    x = words.times(words.xor(x, math.floor(x / 2 ^ 16)), 0x85EBCA6B)
    x = words.times(words.xor(x, math.floor(x / 2 ^ 13)), 0xC2B2AE35)
    return words.xor(x, math.floor(x / 2 ^ 16))
  end
  local state = {}
  for i = 1, 4 do
    state[i] = mix((mix((n + origin[i]) % 2 ^ 32) + math.floor(n / 2 ^ 32) + origin[i % 4 + 1]) % 2 ^ 32)
  end
  state[1] = state[1] + 1 - state[1] % 2
  local draw = whim.rng(0):restore({ whim = "rng", version = 1, state = state, origin = state }):normal()
  local half = 1
  while n % (2 * half) == 0 do
    half = 2 * half
  end
  if math.abs(n) == 1 then return draw end
  if math.abs(n) == half then return reference(origin, n / 2) + math.sqrt(half / 2) * draw end
  return (reference(origin, n - half) + reference(origin, n + half)) / 2 + math.sqrt(half / 2) * draw
end

describe("a walk", function()
  it("takes independent normal steps with variance sd^2 for each unit of time", function()
    for _, case in ipairs { { 1, 0, 1 }, { 1, 1e9, 1 }, { 1, -5000, 7 }, { 0.25, 0, 0.25 }, { 60, 0, 180 } } do
      local step, t, gap = case[1], case[2], case[3]
      local walk = whim.walk { seed = 1, sd = 3, step = step }
      local function change()
        t = t + gap
        return (walk:at(t) - walk:at(t - gap)) / (3 * math.sqrt(gap))
      end
      expect_standard_normal(backend.rounds(2500, 1000), change)
      fit.counts(fit.even(4), 1000, function()
        return (change() > 0 and 1 or 2) + (change() > 0 and 0 or 2)
      end, function()
        local first = change()
        return (first > 0 and 1 or 2) + (change() + 0.4 * first > 0 and 0 or 2)
      end)
    end
  end)

  it("spreads from its start by sd sqrt(t), however far off t is", function()
    assert.equal(100, whim.walk({ start = 100 }):at(0))
    for _, t in ipairs { 1, 6, -37, 1e9, 2 ^ 52 } do
      expect_standard_normal(
        2000,
        over_seeds(function(walk)
          return (walk:at(t) - 100) / (3 * math.sqrt(math.abs(t)))
        end)
      )
    end
  end)

  it("is the same in whatever order it is asked", function()
    local first, second, times, values = whim.walk { seed = 2 }, whim.walk { seed = 2 }, {}, {}
    for i = 1, 200 do
      times[i] = (i - 50) * 7.3
      values[times[i]] = first:at(times[i])
    end
    for _, t in ipairs(whim.rng(2):shuffle(times)) do
      assert.equal(values[t], second:at(t))
    end
  end)

  it("runs straight between steps", function()
    local walk = whim.walk { seed = 3, step = 2 }
    for t = -10, 40, 2 do
      expect.near(0.75 * walk:at(t) + 0.25 * walk:at(t + 2), walk:at(t + 0.5))
    end
  end)

  it("is a Brownian bridge between two pins, and walks on freely from the last", function()
    for _, case in ipairs {
      { t = 15, mean = 55, variance = 5 * 15 / 20 },
      { t = 4, mean = 80, variance = 4 * 6 / 10 },
      { t = 39, mean = 70, variance = 9 },
    } do
      expect_standard_normal(
        2000,
        over_seeds(function(walk)
          return (walk:pin(30, 70):pin(10, 50):at(case.t) - case.mean) / (3 * math.sqrt(case.variance))
        end)
      )
    end
  end)

  it("passes through its pins without a jump, and moves only between a pin's neighbours", function()
    local walk = whim.walk({ seed = 4 }):pin(10, 1):pin(20, 2)
    local early, late = walk:at(7), walk:at(25)
    for t, value in pairs { [12.5] = 0.1, [17] = -40 } do
      assert.equal(value, walk:pin(t, value):at(t))
      expect.near(value, walk:at(t - 1e-6), 1e-4)
      expect.near(value, walk:at(t + 1e-6), 1e-4)
    end
    assert.same({ early, late }, { walk:at(7), walk:at(25) })
    expect.near(9, walk:pin(-5, 9):at(-5.000001), 1e-4)
  end)

  it("replaces a pin at the same time, the start included", function()
    local walk = whim.walk({ sd = 0 }):pin(0.3, 1):pin(0.1 + 0.2, 8):pin(0, 2)
    assert.same({ 2, 8 }, { walk:at(0), walk:at(0.3) })
    expect.near(5, walk:at(0.15))
  end)

  it("goes on exactly from a save that went through JSON", function()
    local walk = whim.walk({ seed = 5, sd = 0.7 }):pin(1 / 3, math.pi):pin(-1e15 - 1, 1e-20)
    local copy = whim.walk({ sd = 0.7 }):pin(5, 5):restore(saves.through_json(walk:save()))
    for _, t in ipairs { -2e15, -7, 0, 0.2, 1 / 3, 5, 1e9 } do
      assert.equal(walk:at(t), copy:at(t))
    end
  end)

  it("opens a version 1 save", function()
    local walk = whim.walk({ sd = 0 }):restore(saves.fixture "walk-1")
    assert.same({ 100, 0.1, 0.1 }, { walk:at(0), walk:at(10.5), walk:at(99) })
    expect.near(50.05, walk:at(5.25))
    walk = whim.walk():restore(saves.fixture "walk-1")
    for _, n in ipairs { -1, -6, -21, -2 ^ 33 } do
      expect.near(100 + reference({ 1, 2, 3, 4 }, n), walk:at(n))
    end
    expect.near(reference({ 1, 2, 3, 4 }, 29) - reference({ 1, 2, 3, 4 }, 16), walk:at(29) - walk:at(16))
  end)

  it("refuses a damaged save, and stays as it was", function()
    local walk = whim.walk({ seed = 6 }):pin(3, 3)
    local before = walk:save()
    for _, case in ipairs {
      { "whim", "rng", 'a save of "rng"' },
      { "times", { 5, 0 }, "damaged" },
      { "times", { 0, 1e300 }, "limit of 2^52" },
      { "values", { 1 }, "damaged" },
      { "rng", nil, "damaged" },
    } do
      local data = saves.fixture "walk-1"
      data[case[1]] = case[2]
      expect.error(function()
        walk:restore(data)
      end, "walk:restore", case[3])
      assert.same(before, walk:save())
    end
  end)

  it("refuses wrong arguments", function()
    local walk = whim.walk { seed = 1 }
    -- stylua: ignore
    for _, case in ipairs {
      { function() whim.walk { sd = -1 } end, "sd must be" },
      { function() whim.walk { sd = 1e300 } end, "sd is too large" },
      { function() whim.walk { step = 0 } end, "step must be a number above 0" },
      { function() whim.walk { strat = 0 } end, 'did you mean "start"' },
      { function() walk:at(0 / 0) end, "t must be a finite number" },
      { function() walk:at(-1e16) end, "limit of 2^52 steps" },
      { function() walk:pin(1) end, "the value is missing" },
      { function() walk.at(1) end, "with a colon" },
    } do
      expect.error(case[1], case[2])
    end
  end)

  backend.c_only(it)("has a core that refuses what would be unsafe", function()
    expect.error(function()
      core.walk_at(core.rng(), 0 / 0)
    end, "fewer steps")
  end)
end)
