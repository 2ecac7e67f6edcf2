local backend = require "spec.support.backend"
local core = require "whim.backend"
local expect = require "spec.support.expect"
local grid = require "spec.support.grid"
local whim = require "whim"

-- The sum of `measure(x, y)` over the floor.
local function over_floor(cave, measure)
  local total = 0
  for y = 0, cave.height - 1 do
    for x = 0, cave.width - 1 do
      local value = cave:at(x, y)
      assert(value == 0 or value == 1)
      if value == 0 then total = total + (measure and measure(x, y) or 1) end
    end
  end
  return total
end

local function reachable_from_middle(cave)
  return grid.reachable(math.floor(cave.width / 2), math.floor(cave.height / 2), function(x, y)
    return cave:at(x, y) == 0
  end)
end

describe("a cave", function()
  it("has its coverage to the nearest cell, all joined to the middle, at any size and bias", function()
    local rng = whim.rng(1)
    local function extreme_or_any()
      return rng:chance(0.4) and rng:random(0, 1) or rng:random()
    end
    for seed = 1, 200 do
      local options = { width = rng:random(20), height = rng:random(20), seed = seed }
      options.coverage, options.center_bias, options.straight_bias =
        extreme_or_any(), extreme_or_any(), extreme_or_any()
      local cave = whim.carve(options)
      local floor = over_floor(cave)
      expect.near(options.coverage * options.width * options.height, floor, 0.5)
      assert.equal(floor, reachable_from_middle(cave))
    end
  end)

  it("ends at a coverage of 1, and in one cell or one row", function()
    for _, bias in ipairs { 0, 1 } do
      for _, size in ipairs { { 1, 1 }, { 4000, 1 }, { 100, 100 } } do
        local options =
          { width = size[1], height = size[2], coverage = 1, center_bias = bias, straight_bias = 1 - bias }
        assert.equal(size[1] * size[2], over_floor(whim.carve(options)))
      end
    end
    assert.equal(0, over_floor(whim.carve { width = 1, height = 1 }))
  end)

  it("is wall outside, and round its rim while the floor fits within", function()
    local cave = whim.carve { width = 10, height = 10, coverage = 0.64, seed = 1 }
    assert.equal(1, cave:at(-1, 5))
    assert.equal(
      64,
      over_floor(cave, function(x, y)
        return x % 9 > 0 and y % 9 > 0 and 1 or 0
      end)
    )
  end)

  it("huddles with center_bias, and runs in galleries with straight_bias", function()
    local function average(center_bias, straight_bias, measure)
      local total = 0
      for seed = 1, 5 do
        local cave = whim.carve {
          width = 61,
          height = 61,
          coverage = 0.2,
          seed = seed,
          center_bias = center_bias,
          straight_bias = straight_bias,
        }
        total = total + over_floor(cave, function(x, y)
          return measure(x, y, cave)
        end)
      end
      return total
    end
    local function distance(x, y)
      return math.abs(x - 30) + math.abs(y - 30)
    end
    local function walls_beside(x, y, cave)
      return cave:at(x + 1, y) + cave:at(x - 1, y) + cave:at(x, y + 1) + cave:at(x, y - 1)
    end
    assert(average(1, 0, distance) < 0.8 * average(0, 0, distance))
    assert(average(0, 0.9, walls_beside) > 1.5 * average(0, 0, walls_beside))
  end)

  it("depends on its seed alone, and can be placed in the world", function()
    local function fingerprint(seed)
      return over_floor(whim.carve { width = 30, height = 20, seed = seed }, function(x, y)
        return (x + 31 * y) ^ 2
      end)
    end
    assert.equal(fingerprint(1), fingerprint(1))
    assert.not_equal(fingerprint(1), fingerprint(2))
    local placed = whim.carve { width = 3, height = 3, coverage = 0.1, cell = 10, x = 100, y = -30 }
    assert.same({ 0, 1 }, { placed:at(115, -15), placed:at(105, -15) })
  end)

  it("refuses wrong arguments", function()
    for _, case in ipairs {
      { { width = 5 }, "height is missing" },
      { { width = 0, height = 5 }, "width must be a whole number from 1" },
      { { width = 5, height = 5, coverage = 40 }, "coverage must be a number from 0 to 1" },
      { { width = 5, height = 5, centre_bias = 1 }, 'did you mean "center_bias"' },
      { { width = 16384, height = 16384 }, "past the limit" },
    } do
      expect.error(function()
        whim.carve(case[1])
      end, case[2])
    end
  end)

  backend.c_only(it)("has a core that refuses what would be unsafe", function()
    expect.error(function()
      core.carve(whim.map({ width = 2, height = 2 })._core, core.rng(), 5, 0, 0)
    end, "in range")
  end)
end)
