local arguments = require "whim.tools.arguments"
local files = require "whim.tools.files"
local scenario = require "whim.tools.scenario"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"

local RATE, IDLE_SECONDS = 10, 0.002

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

-- Ctrl+C comes as an error, wherever the program is.
local function is_interruption(problem)
  return type(problem) == "string" and problem:find "interrupted!" ~= nil
end

local function warn(lines)
  for _, line in ipairs(lines) do
    io.stderr:write("whim run: ", text.plain(line), "\n")
  end
end

-- Answers the page until a time, and for as long as it has the game paused. Returns the time then.
local function serve_until(recorder, due)
  local server = recorder._live.server
  io.stdout:flush()
  while not recorder:serve() or server.clock() < due do
    server.sleep(IDLE_SECONDS)
  end
  return server.clock()
end

local function play(path, options)
  local file = files.scenario_in(path) or path
  if files.is_folder(file) then
    error(text.plain(path) .. " has no scenario.lua (a scenario is a Lua file, or a folder that has one)", 0)
  end
  local write, live = options.html and files.output(options.html, { file }, files.is_page), options.live
  local capture = (write or live) and require("whim.tools.capture").new(options.watch)
  local game, state, ticks = scenario.start(file, options.seed or 1, options.ticks)
  if capture then
    local bytes = options.megabytes and options.megabytes * 1000000
    capture:start(state, { title = title_of(path), ticks = write and math.max(ticks, 1), bytes = bytes })
  end
  if live then
    capture.recorder:serve(options.port)
    ticks = game.step and (options.ticks or scenario.MOST_TICKS) or 0
  end
  local report, tick, ok, result, due = not live and terminal.progress("ticks", ticks), 0, true, true, 0
  while ok and result ~= false and tick < ticks do
    if live then due = serve_until(capture.recorder, due) + 1 / (options.rate or RATE) end
    tick = tick + 1
    -- The page of a run that failed is the one most wanted, up to the tick that failed.
    ok, result = pcall(scenario.call, "at tick", game.step, state, tick)
    if capture then capture:end_tick(tick) end
    if live and tick == 1 then warn(capture:take_stock()) end
    if report then report(tick) end
  end
  terminal.end_progress()
  if capture and tick == 0 then capture:end_tick(1) end
  if write then capture.recorder:stop() end
  if ok and game.summary then
    ok, result = pcall(scenario.call, "in summary", game.summary, state)
  end
  local notes = capture and capture:take_stock(not ok and tostring(result) or nil)
  if write then
    warn(notes)
    local is_written, problem = pcall(write, capture.recorder:html())
    if not is_written then error((ok and "" or tostring(result) .. "\n") .. problem, 0) end
  end
  if live and not is_interruption(result) then
    io.stderr:write(
      ok and "" or tostring(result) .. "\n",
      "whim run: the game has ended; Ctrl+C ends its page\n"
    )
    capture.recorder._live.has_ended = true
    local _, problem = pcall(serve_until, capture.recorder, math.huge)
    error(ok and problem or "the game ended in an error", 0)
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
    { name = "live", help = "show the inspector on the running game, until Ctrl+C" },
    {
      name = "rate",
      value = "N",
      help = "steps a second, when live (default 10)",
      read = arguments.whole(1, 1000),
    },
    {
      name = "port",
      value = "N",
      help = "where to listen, when live (default any)",
      read = arguments.whole(0, 65535),
    },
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
    if options.html and options.live then arguments.misuse "give --html FILE or --live, not both" end
    if (options.rate or options.port) and not options.live then
      arguments.misuse "--rate and --port need --live"
    end
    if (options.watch or options.megabytes) and not (options.html or options.live) then
      arguments.misuse "--watch and --megabytes need --html FILE or --live"
    end
    local ok, problem = pcall(play, operands[1], options)
    if not (ok or options.live and is_interruption(problem)) then error(problem, 0) end
  end,
}
