local arguments = require "whim.tools.arguments"
local files = require "whim.tools.files"
local scenario = require "whim.tools.scenario"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"

local function read_names(word)
  local names = {}
  for name in word:gmatch "[^,]+" do
    names[#names + 1] = name
  end
  return names[1] and names, "names with commas between them"
end

-- The name of the file, or of a scenario.lua's folder. Only the shell can tell that of ".".
local function title_of(path)
  local names = {}
  for name in ((os.getenv "PWD" or "") .. "/" .. path):gmatch "[^/\\]+" do
    if name == ".." then
      names[#names] = nil
    elseif name ~= "." and name ~= "scenario.lua" then
      names[#names + 1] = name
    end
  end
  return names[#names] or "scenario"
end

local function play(path, options)
  local playing = { seed = options.seed, ticks = options.ticks, ended = terminal.end_progress }
  function playing.started(_, _, ticks)
    playing.stepped = terminal.progress("ticks", ticks)
  end
  scenario.play(path, playing)
end

local function record(path, options)
  local write = files.output(options.html, { scenario.file(path) })
  local capture, recorded = require("whim.tools.capture").new(options.watch), 0
  local playing = { seed = options.seed, ticks = options.ticks }
  local bytes = options.megabytes and options.megabytes * 1000000
  function playing.started(_, state, ticks)
    local report = terminal.progress("ticks", ticks)
    capture:start(state, { title = title_of(path), ticks = math.max(ticks, 1), bytes = bytes })
    function playing.stepped(tick)
      capture:end_tick(tick)
      recorded = tick
      report(tick)
    end
  end
  local ended
  function playing.ended()
    terminal.end_progress()
    ended = true
    if recorded == 0 then capture:end_tick(1) end
    capture.recorder:stop()
  end
  local ok, problem = pcall(scenario.play, path, playing)
  if capture.recorder then
    -- The page of a run that failed is the one most wanted, up to the tick that failed.
    if not ended then capture:end_tick(recorded + 1) end
    terminal.end_progress()
    for _, note in ipairs(capture:finish()) do
      io.stderr:write("whim run: ", text.plain(note), "\n")
    end
    write(capture.recorder:html())
  end
  if not ok then error(problem, 0) end
end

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
    { name = "html", value = "FILE", help = "record the run, and write the inspector's page" },
    { name = "watch", value = "NAMES", help = "record only these agents, as in Ada,Bram", read = read_names },
    {
      name = "megabytes",
      value = "N",
      help = "the most that the page may take (default 8)",
      read = arguments.whole(1, 250),
    },
  },
  run = function(operands, options)
    if options.html then return record(operands[1], options) end
    if options.watch or options.megabytes then arguments.misuse "--watch and --megabytes need --html FILE" end
    play(operands[1], options)
  end,
}
