local arguments = require "whim.tools.arguments"
local scenario = require "whim.tools.scenario"
local terminal = require "whim.tools.terminal"

---@type whim.Command
return {
  summary = "play a scenario",
  operands = "SCENARIO",
  least = 1,
  most = 1,
  description = [[
Plays a scenario: a Lua file, or a folder with a scenario.lua, that returns

  { ticks = 100,                       -- optional
    setup = function(options) end,     -- gets seed, ticks and folder; returns the state
    step = function(state, tick) end,  -- optional; returning false ends the run
    summary = function(state) end }    -- optional; prints]],
  options = {
    {
      name = "ticks",
      value = "N",
      help = "how many steps to take",
      read = arguments.whole(0, scenario.MOST_TICKS),
    },
    arguments.SEED,
  },
  run = function(operands, options)
    local playing = { seed = options.seed, ticks = options.ticks, ended = terminal.end_progress }
    function playing.started(_, _, ticks)
      playing.stepped = terminal.progress("ticks", ticks)
    end
    scenario.play(operands[1], playing)
  end,
}
