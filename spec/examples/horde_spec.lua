local expect = require "spec.support.expect"
local shell = require "spec.support.shell"

local function play(arguments)
  local output, status = shell.whim("run examples/horde " .. arguments)
  assert.equal(0, status, output)
  return output
end

describe("the horde example", function()
  it("varies its surges, sometimes does nothing, and plays the same from one seed", function()
    local story = play "--seed 1"
    expect.mentions(story, "a mob pours", "an ambush springs", "a brute drops", "nothing comes")
    assert.equal(story, play "--seed 1")
    assert.are_not.equal(story, play "--seed 2")
  end)

  it("falls back within a tick when a spawn fails, and never to the same surge", function()
    local failed, failed_at, failures = {}, nil, 0
    for minutes, seconds, words in play("--ticks 20000"):gmatch "(%d+):(%d%d)  ([^\n]+)" do
      local now = minutes * 60 + seconds
      assert(not failed_at or now - failed_at <= 1, words)
      for name in pairs(failed) do
        assert.is_nil(words:find(name))
      end
      local name = words:match "^%(no (%a+)"
      if name then
        failed[name], failed_at, failures = true, now, failures + 1
      else
        failed, failed_at = {}, nil
      end
    end
    assert.is_true(failures > 50)
  end)
end)
