local expect = require "spec.support.expect"
local shell = require "spec.support.shell"

describe("the fair play example", function()
  local output

  setup(function()
    local status
    output, status = shell.whim "run examples/fair_play"
    assert.equal(0, status, output)
  end)

  local function tally(name)
    local percent, misses = output:match("\n" .. name .. " +[X.]+ +([%d.]+)%% +(%d+)\n")
    return tonumber(percent), tonumber(misses)
  end

  it("shows the same rate with and without filters, and long droughts only without", function()
    for _, name in ipairs { "plain", "chance", "crit" } do
      local percent, misses = tally(name)
      expect.near(25, percent, 2.5, name)
      assert.equal(name == "plain", misses > 11, name)
    end
  end)

  it("shows a die that repeats itself only without a filter", function()
    for _, name in ipairs { "plain", "integer", "bag" } do
      local rolls = output:match("\n" .. name .. " +([1-6]+)\n")
      assert.equal(60, #rolls)
      assert.equal(name == "plain", rolls:find "(%d)%1" ~= nil, name)
    end
  end)

  it("shows a guard whose state holds for seconds at a time", function()
    local deeds, changes = output:match " ([zo!]+)\n$", 0
    for second = 2, #deeds do
      if deeds:byte(second) ~= deeds:byte(second - 1) then changes = changes + 1 end
    end
    assert(#deeds == 60 and changes >= 2 and changes <= 15, deeds)
  end)

  it("prints the same from the same seed, and something else from another", function()
    assert.equal(output, (shell.whim "run examples/fair_play --seed 1"))
    assert.not_equal(output, (shell.whim "run examples/fair_play --seed 2"))
  end)
end)
