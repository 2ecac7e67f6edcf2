local expect = require "spec.support.expect"
local saved = require "whim.support.saved"
local saves = require "spec.support.saves"
local whim = require "whim"

local DEFINITIONS = {
  chance = { chance = 1 / 3 },
  crit = { chance = 0.1 },
  integer = { min = 1, max = 6 },
  float = {},
  normal = {},
  bag = { items = { "a", "b", "c" } },
}

local function opened(kind, version)
  return whim.filter
    [kind](DEFINITIONS[kind])
    :restore(saves.fixture("filter-" .. kind .. "-" .. (version or 1)))
end

local function expect_same_future(original, copy)
  for _ = 1, 30 do
    assert.equal(original:next(), copy:next())
  end
  assert.same(original:save(), copy:save())
end

describe("a filter's save", function()
  before_each(function()
    whim.seed(1)
  end)

  it("goes on exactly after JSON, from any point", function()
    for kind, definition in pairs(DEFINITIONS) do
      for tries = 0, 12 do
        local original = whim.filter[kind](definition)
        for _ = 1, tries do
          original:next()
        end
        expect_same_future(
          original,
          whim.filter[kind](definition):restore(saves.through_json(original:save()))
        )
      end
    end
  end)

  it("holds a chance given to next, but not the definition's", function()
    for _, new in ipairs { whim.filter.chance, whim.filter.crit } do
      local original = new { chance = 0 }
      local early = original:save()
      original:next(2 / 7)
      expect_same_future(original, new({ chance = 0 }):restore(saves.through_json(original:save())))
      assert.is_false(original:restore(early):next())
      assert.is_true(new({ chance = 1 }):restore(early):next())
    end
  end)

  it("keeps every bit of any number", function()
    local rng = whim.rng(1)
    local numbers =
      { 0, -1, 0.1, 1e14 - 1, 1e14 + 1, 2 ^ 53 - 1, -2 ^ 53, 1e300, 5e-324, -1.7976931348623157e308 }
    for i = 1, 200 do
      numbers[#numbers + 1] = rng:normal() * 2 ^ (i - 100)
    end
    assert.same(numbers, saved.read_numbers("spec", "list", saves.through_json(saved.write_numbers(numbers))))
  end)

  -- The state {1, 2, 3, 4} gives the words 11520, 0, 5927040, 70819200, 2031721883, 1637235492.
  it("opens in version 1", function()
    local chance = opened "chance"
    assert.same({ false, false, false }, { chance:next(), chance:next(), chance:next() })
    assert.equal("-1p-1", chance:save().owed)
    -- The roll is 0.94, which only a 12th try at 25% beats.
    assert.is_true(opened("crit"):next())
    -- The first four words would all repeat a 1.
    assert.equal(2031721883 % 6 + 1, opened("integer"):next())
    -- The first two rolls are within 0.02 of 1/128.
    expect.near(2031721883 / 2 ^ 32, opened("float"):next(), 1e-8)
    -- The first roll is in the tail, and follows one of 2.5.
    assert(whim.rng():restore(saves.fixture "rng-1"):normal() < -3)
    assert(math.abs(opened("normal"):next()) < 2)
    assert.equal("a", opened("bag"):next())
  end)

  it("opens in version 2", function()
    -- Once the chance has varied, a try that would not bring the hits owed above 0 misses, whatever the roll.
    assert.is_false(opened("chance", 2):next())
    assert.is_true(opened("crit", 2):next())
    for _, kind in ipairs { "chance", "crit" } do
      local data, fixture = opened(kind, 2):save(), saves.fixture("filter-" .. kind .. "-2")
      assert.same(fixture, data)
    end
  end)

  it("is refused when damaged, and the filter stays as it was", function()
    for _, case in ipairs {
      { "chance", "whim", "filter.crit", 'a save of "filter.crit"' },
      { "chance", "version", 3, "upgrade whim" },
      { "chance", "varied", nil, "its varied" },
      { "crit", "last", 2, "its last must be" },
      { "chance", "owed", 50, "its owed must be" },
      { "chance", "chance", "3p0", "its chance must be" },
      { "crit", "misses", nil, "its misses is missing" },
      { "crit", "rng", nil, "its rng" },
      { "integer", "recent", { 0.5 }, "recent[1]" },
      { "integer", "recent", { 1, 2, 3, 4, 5, 1, 2, 3, 4, 5 }, "its recent" },
      { "float", "recent", { "1p9999" }, "not infinity" },
      { "float", "recent", { "half" }, "recent[1]" },
      { "normal", "recent", nil, "its recent" },
      { "normal", "rng", { whim = "rng", version = 1 }, "damaged" },
      { "bag", "order", { 1, 2 }, "a bag of 2 items, and this one has 3" },
      { "bag", "order", { 1, 1, 2 }, "its order" },
      { "bag", "order", { 1, 2, 4 }, "its order" },
      { "bag", "dealt", 4, "its dealt" },
    } do
      local filter, data = whim.filter[case[1]](DEFINITIONS[case[1]]), opened(case[1]):save()
      local before = filter:save()
      data[case[2]] = case[3]
      expect.error(function()
        filter:restore(data)
      end, ":restore", case[4])
      assert.same(before, filter:save())
    end
  end)

  it("needs a colon, as does next", function()
    for kind, definition in pairs(DEFINITIONS) do
      for _, method in ipairs { "next", "save", "restore" } do
        expect.error(whim.filter[kind](definition)[method], "with a colon")
      end
    end
  end)
end)
