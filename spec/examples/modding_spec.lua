local expect = require "spec.support.expect"
local shell = require "spec.support.shell"
local whim = require "whim"

-- Its Lua mod is sandboxed.
if whim.backend ~= "c" then return end

describe("the modding example", function()
  local output, tallies
  setup(function()
    local status
    output, status = shell.whim "run examples/modding"
    assert.equal(0, status, output)
    tallies = {}
    for block in (output .. "\n"):gmatch "tales\n(.-)\n\n" do
      local tally = {}
      for name, logs, fish, tales in block:gmatch "(%a+) +(%d+) +(%d+) +(%d+)" do
        tally[name] = { logs = tonumber(logs), fish = tonumber(fish), tales = tonumber(tales) }
      end
      tallies[#tallies + 1] = tally
    end
  end)

  it("runs the JSON mod as the Lua mod has patched it", function()
    -- Bram's 0.6 * 7 / 10 loses to chopping, at 0.5. The patch makes it 0.6 * 7 / 8.
    assert.is_true(tallies[1].Bram.fish > 0)
    assert.is_true(tallies[3].Cora.tales > tallies[2].Cora.tales)
  end)

  it("keeps the old mods after a slip, and takes the new ones after its fix", function()
    expect.mentions(
      output,
      "Tick 40: Kept the old mods. mods/fishing.json:8: 0,9 has a decimal comma",
      "Tick 50: Reloaded"
    )
    assert.equal(0, tallies[2].Ada.fish)
    assert.is_true(tallies[3].Ada.fish > 0)
  end)

  it("ends the same from its save", function()
    assert.equal(4, #tallies)
    assert.same(tallies[3], tallies[4])
  end)
end)
