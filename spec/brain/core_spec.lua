-- The sanitized build is what gives this file its teeth.
local backend = require "spec.support.backend"
local core = require "whim.backend"
local expect = require "spec.support.expect"
local whim = require "whim"

backend.c_only(describe)("the core's think", function()
  -- A finalizer can do this with brain:force, but no spec can say when one runs.
  it("raises if its row is switched to another decision meanwhile", function()
    local meddle
    local function worth(_, target)
      if meddle then meddle() end
      return target.worth
    end
    local decisions = {
      { name = "hit", targets = "agent.foes", commit = 9, considerations = { { input = worth } } },
      { name = "loot", targets = "agent.chests", when = "agent.greedy" },
    }
    local brain = whim.brain {
      agent = { foes = { { worth = 0.1 }, { worth = 0.9 } } },
      packages = { whim.package { name = "test", decisions = decisions } },
    }
    assert.equal("hit", (brain:think(0)))
    function meddle()
      core.row_force(brain._row, 2, 0, true)
    end
    expect.mentions(select(2, pcall(brain.think, brain, 1)), "in the middle of its think")
  end)
end)
