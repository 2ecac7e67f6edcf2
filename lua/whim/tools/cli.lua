-- The `whim` command: finds the subcommand, and turns whatever it raises into a message and a status.
local arguments = require "whim.tools.arguments"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"
local whim = require "whim"

local cli = {}

-- Each is a module in whim.tools.commands that returns a whim.Command.
local COMMANDS = { "run", "check", "explain", "plot", "roll", "selfcheck" }

local USERS_PROBLEM, WRONG_USAGE = 1, 2

---@return whim.Command
local function command_named(name)
  return (require("whim.tools.commands." .. name))
end

local function overview()
  local rows = {}
  for i, name in ipairs(COMMANDS) do
    local command = command_named(name)
    rows[i] = { "", name .. " " .. command.operands, command.summary }
  end
  return ([[
Usage: whim COMMAND [ARGUMENT...]

Runs, checks and explains game AI written with whim.

Commands:
%s

`whim COMMAND --help` lists a command's options, and `whim --version` gives the version.
The exit status is 0, or 1 for a problem in your file, or 2 for wrong usage.]]):format(text.columns(rows))
end

-- Errors begin with the nearest line outside whim, which for a command's own checks is the launcher's.
local function without_launcher(message, launcher)
  local line = launcher and launcher.short_src .. ":" .. launcher.currentline .. ": "
  return line and message:sub(1, #line) == line and message:sub(#line + 1) or message
end

local function complain(speaker, message, advice)
  terminal.end_progress()
  io.stdout:flush()
  local paint = terminal.painter(io.stderr)
  io.stderr:write(
    paint("red", speaker .. ":"),
    " ",
    text.lines(message),
    "\n",
    advice and advice .. "\n" or ""
  )
end

local function run(name, words, launcher)
  local command = command_named(name)
  local ok, result = pcall(function()
    local operands, options = arguments.parse(command, words)
    if options.help then return print(arguments.help(name, command)) end
    return command.run(operands, options)
  end)
  if ok then return result or 0 end
  if not arguments.is_misuse(result) then
    complain("whim " .. name, without_launcher(tostring(result), launcher))
    return USERS_PROBLEM
  end
  local advice = ("%s\n`whim %s --help` says more."):format(arguments.usage(name, command), name)
  complain("whim " .. name, result --[[@as table]].message, advice)
  return WRONG_USAGE
end

---@param arg string[] the words after `whim`
---@return integer status
function cli.main(arg)
  local name, words = arg[1], {}
  for i = 2, #arg do
    words[i - 1] = arg[i]
  end
  if name == "help" and words[1] then
    name, words = words[1], { "--help" }
  end
  if name == nil then
    io.stderr:write(overview(), "\n")
    return WRONG_USAGE
  elseif name == "--help" or name == "-h" or name == "help" then
    print(overview())
    return 0
  elseif name == "--version" then
    local jit = rawget(_G, "jit")
    print(("whim %s (%s, %s back end)"):format(whim.version, jit and jit.version or _VERSION, whim.backend))
    return 0
  end
  for _, known in ipairs(COMMANDS) do
    if name == known then return run(name, words, debug.getinfo(2, "Sl")) end
  end
  complain(
    "whim",
    "unknown command " .. text.quote(name) .. text.hint(name, COMMANDS),
    "`whim --help` says more."
  )
  return WRONG_USAGE
end

return cli
