-- Standard output, with colour and progress only where a person is watching.
local terminal = {}

local STYLES = { bold = "1", dim = "2", red = "1;31", green = "32", yellow = "1;33", cyan = "36" }
local QUIET_SECONDS, REDRAW_SECONDS, BAR_WIDTH = 0.5, 0.1, 30

local function is_set(variable)
  return (os.getenv(variable) or "") ~= ""
end

local attached = {}

-- Lua has no isatty, but a shell inherits the stream and can ask.
local function is_terminal(stream)
  if attached[stream] == nil then
    local can_ask = package.config:sub(1, 1) == "/" and os.getenv "TERM" ~= "dumb"
    local result = can_ask and os.execute(stream == io.stderr and "test -t 2" or "test -t 1")
    attached[stream] = result == true or result == 0
  end
  return attached[stream]
end

--- Whether NO_COLOR is not set, and the stream is a terminal or FORCE_COLOR is set.
---@param stream file*
---@return boolean
function terminal.has_colour(stream)
  return not is_set "NO_COLOR" and (is_set "FORCE_COLOR" or is_terminal(stream))
end

--- `paint(style, words)`, which adds colour if the stream has it.
---@param stream file*
---@return fun(style: string, words: string): string
function terminal.painter(stream)
  local coloured = terminal.has_colour(stream)
  return function(style, words)
    return coloured and words ~= "" and ("\27[%sm%s\27[0m"):format(STYLES[style], words) or words
  end
end

local write_problem

--- Writes to standard output, and returns what has gone wrong there, now or earlier. Lua's `print` never says.
---@param words string
---@return string? problem
function terminal.write(words)
  write_problem = write_problem or select(2, io.stdout:write(words)) or select(2, io.stdout:flush())
  return write_problem
end

--- `print`, through `terminal.write`.
---@param ... any
function terminal.print(...)
  local words = {}
  for i = 1, select("#", ...) do
    words[i] = tostring((select(i, ...)))
  end
  terminal.write(table.concat(words, "\t") .. "\n")
end

local shown_width = 0

--- Wipes the progress bar, if one is showing.
function terminal.end_progress()
  if shown_width > 0 then io.stderr:write("\r", (" "):rep(shown_width), "\r") end
  shown_width = 0
end

--- `report(done)`, which draws a bar on standard error once the work has proved long.
---@param unit string such as "ticks"
---@param total integer
---@return fun(done: integer)
function terminal.progress(unit, total)
  local due = os.clock() + QUIET_SECONDS
  return function(done)
    if os.clock() < due then return end
    due = is_terminal(io.stderr) and os.clock() + REDRAW_SECONDS or math.huge
    if due == math.huge then return end
    local filled = math.floor(BAR_WIDTH * done / total)
    local line = ("[%s%s] %d of %d %s"):format(
      ("#"):rep(filled),
      ("-"):rep(BAR_WIDTH - filled),
      done,
      total,
      unit
    )
    io.stderr:write(line, "\r")
    shown_width = #line
  end
end

return terminal
