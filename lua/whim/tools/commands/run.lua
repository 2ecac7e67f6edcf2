local arguments = require "whim.tools.arguments"
local files = require "whim.tools.files"
local scenario = require "whim.tools.scenario"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"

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
  local file = files.scenario_in(path) or path
  if files.is_folder(file) then
    error(text.plain(path) .. " has no scenario.lua (a scenario is a Lua file, or a folder that has one)", 0)
  end
  local write = options.html and files.output(options.html, { file })
  local capture = write and require("whim.tools.capture").new(options.watch)
  local game, state, ticks = scenario.start(file, options.seed or 1, options.ticks)
  if capture then
    local bytes = options.megabytes and options.megabytes * 1000000
    capture:start(state, { title = title_of(path), ticks = math.max(ticks, 1), bytes = bytes })
  end
  local report, tick, ok, result = terminal.progress("ticks", ticks), 0, true, true
  while ok and result ~= false and tick < ticks do
    tick = tick + 1
    -- The page of a run that failed is the one most wanted, up to the tick that failed.
    ok, result = pcall(scenario.call, "at tick", game.step, state, tick)
    if capture then capture:end_tick(tick) end
    report(tick)
  end
  terminal.end_progress()
  if capture then
    if tick == 0 then capture:end_tick(1) end
    capture.recorder:stop()
  end
  if ok and game.summary then
    ok, result = pcall(scenario.call, "in summary", game.summary, state)
  end
  if capture then
    for _, note in ipairs(capture:finish(not ok and tostring(result) or nil)) do
      io.stderr:write("whim run: ", text.plain(note), "\n")
    end
    write(capture.recorder:html())
  end
  if not ok then error(result, 0) end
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
    {
      name = "watch",
      value = "NAMES",
      help = "record only these agents, as in Ada,Bram",
      read = arguments.list(),
    },
    {
      name = "megabytes",
      value = "N",
      help = "the most that the page may take (default 8)",
      read = arguments.whole(1, 250),
    },
  },
  run = function(operands, options)
    if (options.watch or options.megabytes) and not options.html then
      arguments.misuse "--watch and --megabytes need --html FILE"
    end
    play(operands[1], options)
  end,
}
