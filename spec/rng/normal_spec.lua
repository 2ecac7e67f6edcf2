local expect = require "spec.support.expect"
local fit = require "spec.support.fit"
local saves = require "spec.support.saves"
local whim = require "whim"

-- The ziggurat as Marsaglia and Tsang give it, on the system's own exp and log.
local function reference_ziggurat(rng)
  local function density(x)
    return math.exp(-x * x / 2)
  end
  local tail, area = 3.442619855896652, 9.912563035336461e-3
  local edges = { [0] = area / density(tail), tail, [128] = 0 }
  for i = 2, 127 do
    edges[i] = math.sqrt(-2 * math.log(area / edges[i - 1] + density(edges[i - 1])))
  end
  return function()
    while true do
      local word = rng:random(0, 2 ^ 32 - 1)
      local layer = word % 128
      local x = ((math.floor(word / 128) + 0.5) / 2 ^ 24 - 1) * edges[layer]
      if math.abs(x) < edges[layer + 1] then return x end
      while layer == 0 do
        local beyond = -math.log(1 - rng:random()) / tail
        if -2 * math.log(1 - rng:random()) >= beyond * beyond then
          return (tail + beyond) * (x < 0 and -1 or 1)
        end
      end
      local bottom, top = density(edges[layer]), density(edges[layer + 1])
      if bottom + rng:random() * (top - bottom) < density(x) then return x end
    end
  end
end

-- Draws the number of whole standard deviations from 0, plus 1, up to `most`.
local function bands(draw, most)
  return function()
    return math.min(math.floor(math.abs(draw())) + 1, most)
  end
end

describe("a uniform draw", function()
  it("is even over [0, 1) and over whole numbers", function()
    local rng = whim.rng(1)
    local function draw()
      return rng:random()
    end
    fit.curve(fit.uniform, 10000, draw, fit.scaled(draw, 0.97))
    fit.counts(fit.even(20), 20000, function()
      return rng:random(20)
    end, function()
      return rng:random(0, 127) % 20 + 1
    end)
  end)
end)

describe("rng:normal", function()
  local function standard(seed)
    local rng = whim.rng(seed)
    return function()
      return (rng:normal(10, 2) - 10) / 2
    end
  end

  it("follows the bell curve", function()
    fit.curve(fit.normal, 20000, standard(1), fit.scaled(standard(1), 1.08))
  end)

  it("has 68.27%, 95.45% and 99.73% within 1, 2 and 3 sd", function()
    local rng = whim.rng(2)
    local shares = { 0.6827, 0.9545 - 0.6827, 0.9973 - 0.9545, 1 - 0.9973 }
    fit.counts(
      shares,
      30000,
      bands(standard(2), 4),
      bands(function()
        return rng:bounded_normal()
      end, 4)
    )
  end)

  it("is the published ziggurat, draw for draw, into the tail", function()
    local rng, reference, in_tail = whim.rng(3), reference_ziggurat(whim.rng(3)), 0
    for _ = 1, 30000 do
      local draw = rng:normal()
      expect.near(reference(), draw, 1e-8)
      if math.abs(draw) > 3.45 then in_tail = in_tail + 1 end
    end
    assert(in_tail > 5)
  end)

  it("is finite when the generator gives zeros", function()
    -- A second word of 0 makes an output of 0. These states put zeros at each of the first draws.
    for _, state in ipairs { { 1, 0, 0, 0 }, { 0, 0, 0, 1 }, { 1, 0, 1, 0 }, { 1, 2, 3, 4 }, { 0, 2, 2, 0 } } do
      local rng = whim.rng():restore { whim = "rng", version = 1, state = state, origin = state }
      for _ = 1, 10 do
        assert(math.abs(rng:normal()) < 10)
      end
    end
  end)

  it("keeps no spare draw past a restore", function()
    local rng = whim.rng(4)
    rng:normal()
    local data, expected = saves.through_json(rng:save()), rng:normal()
    rng:normal()
    assert.equal(expected, rng:restore(data):normal())
    assert.equal(expected, whim.rng():restore(data):normal())
  end)
end)

describe("rng:bounded_normal", function()
  it("has 66.7% within 1 sd, 95.8% within 2, and all within 3", function()
    local rng = whim.rng(5)
    local function draw()
      return (rng:bounded_normal(-4, 3) + 4) / 3
    end
    fit.counts({ 2 / 3, 23 / 24 - 2 / 3, 1 / 24 }, 30000, bands(draw, 4), bands(fit.scaled(draw, 0.96), 4))
    -- The Irwin-Hall distribution of three.
    fit.curve(function(x)
      local sum = (3 - math.abs(x)) / 2
      local lower = (sum ^ 3 - 3 * math.max(0, sum - 1) ^ 3) / 6
      return x < 0 and lower or 1 - lower
    end, 10000, draw, fit.scaled(draw, 1.12))
  end)
end)

describe("rng:scatter", function()
  local rng = whim.rng(6)

  it("lands at the distances of a normal spread", function()
    local function distance()
      local x, y = rng:scatter(3)
      return math.sqrt(x * x + y * y) / 3
    end
    fit.curve(function(r)
      return 1 - math.exp(-r * r / 2)
    end, 10000, distance, fit.scaled(distance, 1.05))
  end)

  it("favours no direction", function()
    local function turns(x, y)
      return (math.atan2 or math.atan)(y, x) / (2 * math.pi) % 0.25 * 4
    end
    fit.curve(fit.uniform, 10000, function()
      return turns(rng:scatter(3))
    end, function()
      return turns(rng:random() - 0.5, rng:random() - 0.5)
    end)
  end)
end)

describe("every bell curve", function()
  it("is its mean when sd is 0", function()
    local rng = whim.rng(7)
    assert.same({ 5, 5, 0, 0 }, { rng:normal(5, 0), rng:bounded_normal(5, 0), rng:scatter(0) })
  end)

  it("refuses wrong arguments, and draws nothing", function()
    local rng = whim.rng(8)
    -- stylua: ignore
    for _, case in ipairs {
      { function() rng:normal(0, -1) end, "rng:normal: sd must be a number of at least 0" },
      { function() rng:normal(0 / 0, 1) end, "mean must be a finite number, not NaN" },
      { function() rng:bounded_normal("1", 1) end, "remove the quotes" },
      { function() rng:scatter(math.huge) end, "rng:scatter: sd must be" },
      { function() rng.normal(0, 1) end, "with a colon" },
    } do
      expect.error(case[1], case[2])
    end
    assert.same(whim.rng(8):save(), rng:save())
  end)
end)
