local expect = require "spec.support.expect"
local fit = require "spec.support.fit"
local whim = require "whim"

local function round(bag, size)
  local dealt = {}
  for i = 1, size do
    dealt[i] = tostring(bag:next())
  end
  return dealt
end

describe("filter.bag", function()
  it("deals every item once before any repeats, from its own copy of the list", function()
    local items = { "a", "b", "b", false, 7 }
    local bag = whim.filter.bag { items = items, seed = 1 }
    items[1] = "changed"
    for _ = 1, 100 do
      local dealt = round(bag, 5)
      table.sort(dealt)
      assert.same({ "7", "a", "b", "b", "false" }, dealt)
    end
  end)

  it("deals every order equally", function()
    local ORDERS, rng = { abc = 1, acb = 2, bac = 3, bca = 4, cab = 5, cba = 6 }, whim.rng(2)
    fit.counts(fit.even(6), 4000, function()
      return ORDERS[table.concat(round(whim.filter.bag { items = { "a", "b", "c" }, rng = rng }, 3))]
    end, function()
      -- The usual mistake: swapping each place with any other.
      local items = { "a", "b", "c" }
      for i = 1, 3 do
        local j = rng:random(3)
        items[i], items[j] = items[j], items[i]
      end
      return ORDERS[table.concat(items)]
    end)
  end)

  it("repeats no item across a refill, unless two would just alternate", function()
    local function dealt(items)
      return table.concat(round(whim.filter.bag { items = items, seed = 3 }, 300))
    end
    assert.is_nil(dealt({ "a", "b", "c" }):find "(.)%1")
    assert.is_truthy(dealt({ "a", "b" }):find "(.)%1")
    assert.equal(("a"):rep(300), dealt { "a" })
  end)

  it("refuses what is not a list of items", function()
    for _, case in ipairs {
      { {}, "at least one item" },
      { { items = {} }, "at least one item" },
      { { items = { sword = 1 } }, "must be a list" },
      { { "a", "b" }, "has no key" },
    } do
      expect.error(function()
        whim.filter.bag(case[1])
      end, "whim.filter.bag", case[2])
    end
  end)
end)
