local expect = require "spec.support.expect"
local shell = require "spec.support.shell"

local COLUMNS = { "infantry", "cavalry", "towers", "miners", "harvesters" }

local function play(arguments)
  local output, status = shell.whim("run examples/rts " .. arguments)
  assert.equal(0, status, output)
  local players = {}
  for name, counts in output:gmatch "\n(%a+)( +%d+ +%d+ +%d+ +%d+ +%d+)" do
    local column = 0
    players[name] = {}
    for count in counts:gmatch "%d+" do
      column = column + 1
      players[name][COLUMNS[column]] = tonumber(count)
    end
  end
  return players, output
end

describe("the rts example", function()
  it("ends with three plainly different armies and economies", function()
    local players = play ""
    for leader, column in pairs { rusher = "infantry", turtle = "towers", baron = "cavalry" } do
      for name, other in pairs(players) do
        assert(name == leader or players[leader][column] > 2 * other[column], column)
      end
    end
    assert.is_true(players.baron.miners > 1.5 * players.turtle.miners)
    assert.is_true(players.turtle.miners > 1.5 * players.rusher.miners)
    assert.is_true(players.baron.harvesters > 2 * players.turtle.harvesters)
    assert.equal(0, players.rusher.harvesters)
  end)

  it("counts an order before it arrives, and so does not give it twice", function()
    local players, output = play "--ticks 3"
    assert.equal(0, players.turtle.towers + players.turtle.infantry)
    expect.mentions(output, "The turtle opens with tower, infantry")
  end)
end)
