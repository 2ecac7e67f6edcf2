local chances = require "spec.support.chances"
local expect = require "spec.support.expect"
local whim = require "whim"

local rigged = chances.rigged
local pick = whim.random.pick

describe("rng:pick", function()
  it("lands a roll of 0.9 on the fourth of 3, 5, 7, 8 by odds", function()
    local sum = 3 / 20 + 5 / 18 + 7 / 16 + 8 / 15
    assert.equal(4, pick(rigged(0.9 / sum), { 3, 5, 7, 8 }, "odds"))
    assert.equal(3, pick(rigged(0.86 / sum), { 3, 5, 7, 8 }, "odds"))
  end)

  it("never picks a weight of 0, at either end of the draw", function()
    for _, method in ipairs { "weighted", "odds", "best" } do
      for _, uniform in ipairs { 0, chances.LARGEST_UNIFORM } do
        assert.equal(2, pick(rigged(uniform), { 0, 1 }, method))
        assert.equal(1, pick(rigged(uniform), { 100, 0 }, method))
        assert.equal(1, pick(rigged(uniform), { 1 / 13 }, method))
      end
    end
  end)

  it("gives nil, and leaves the generator alone, when no weight is above 0", function()
    local rng = whim.rng(1)
    assert.is_nil(pick(rng, { 0, 0 }))
    assert.is_nil(pick(rng, {}, "odds"))
    assert.is_nil(pick(rng, { a = 0 }))
    assert.same(whim.rng(1):save(), rng:save())
  end)

  it("splits evenly between the largest and between the smallest numbers", function()
    for _, method in ipairs { "weighted", "odds" } do
      for _, weight in ipairs { 1e308, 5e-324 } do
        assert.equal(1, pick(rigged(0.499), { weight, weight }, method))
        assert.equal(2, pick(rigged(0.501), { weight, weight }, method))
      end
      assert.equal(2, pick(rigged(0.001), { 1e-308, 1e308, 1 }, method))
    end
  end)

  it("keeps a weight that is exactly at the cutoff", function()
    assert.equal(1, pick(rigged(0), { 7, 100 }, { "weighted", cutoff = 0.07 }))
    assert.equal(2, pick(rigged(0), { 6.99, 100 }, { kind = "weighted", cutoff = 0.07 }))
  end)

  it("takes keys in byte order, numbers first", function()
    for i, key in ipairs { 7, "B", "a", "b" } do
      assert.equal(key, pick(rigged((i - 0.5) / 4), { b = 1, a = 1, B = 1, [7] = 1 }))
    end
  end)

  it("agrees with the definitions of the methods, for one value a pick", function()
    local cases, rng = whim.rng "cases", whim.rng(1)
    for round = 1, 1500 do
      local weights, method = chances.random_case(cases, round % 100 == 0 and 400 or 12)
      local twin = whim.rng(1):restore(rng:save())
      local expected = chances.landing(chances.of(weights, method), twin:random())
      assert.equal(expected, pick(rng, weights, method))
      if expected then assert.equal(twin:random(), rng:random()) end
    end
  end)

  it("says what is wrong with its arguments", function()
    for _, case in ipairs {
      { { 1, -5, 2 }, nil, "the weight of entry 2 must be a number of at least 0, not -5" },
      { { 1, 0 / 0 }, nil, "entry 2 must be a number of at least 0, not NaN" },
      { { bow = math.huge }, nil, 'entry "bow" must be a number of at least 0, not infinity' },
      { { "3" }, nil, "remove the quotes" },
      { { [{}] = 1 }, nil, "a key must be a string or a number" },
      { 3, nil, "the weights must be a table" },
      { { 1 }, "wieghted", 'did you mean "weighted"?' },
      { { 1 }, "first", 'unknown method "first"' },
      { { 1 }, { top = 2 }, "starts with its name" },
      { { 1 }, { "odds", cutof = 1 }, 'did you mean "cutoff"?' },
      { { 1 }, { "odds", cutoff = 80 }, "cutoff must be a number from 0 to 1" },
      { { 1 }, { "odds", top = 0 }, "top must be a whole number of at least 1" },
      { { 1 }, { "odds", ties = "first" }, 'unknown key "ties" for the method "odds"' },
      { { 1 }, { "best", ties = "last" }, 'unknown ties "last"' },
    } do
      expect.error(function()
        pick(whim.rng(1), case[1], case[2])
      end, "rng:pick: ", case[3])
    end
  end)
end)
