-- The sanitized build is what gives this file its teeth.
local backend = require "spec.support.backend"
local core = require "whim.backend"
local expect = require "spec.support.expect"
local layout = require "whim.crowd.layout"

backend.c_only(describe)("the core's crowds", function()
  it("refuse columns in a loop, where a call's result would move the list that it is called for", function()
    local crowd = core.crowd(4, core.rng(), 0, 0, false, 0, 0)
    local columns = {
      false,
      { name = "world", source = layout.WORLD, domain = layout.JUST_ONE, parent = 4 },
      { name = "list", source = layout.ITEMS, domain = layout.EACH_PAIR, parent = 2 },
      { name = "call", source = layout.CALL, domain = layout.EACH_PAIR, parent = 3, value = error },
    }
    expect.mentions(select(2, pcall(core.crowd_layout, crowd, columns)), "forest expected")
    core.crowd_gather(crowd, { {}, {} }, { {}, {} })
    assert.equal(2, (core.crowd_state(crowd)))
  end)
end)
