-- The `whim` command: finds the subcommand, and turns whatever it raises into a message and a status.
local arguments = require "whim.tools.arguments"
local loader = require "whim.tools.loader"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"
local whim = require "whim"

local cli = {}

-- Each is a module in whim.tools.commands that returns a whim.Command.
local COMMANDS = { "run", "check", "explain", "test", "tune", "plot", "roll", "compile", "selfcheck" }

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

local function complain(speaker, message, advice)
  terminal.end_progress()
  local paint = terminal.painter(io.stderr)
  io.stderr:write(paint("red", speaker .. ":"), " ", text.lines(message), "\n", advice or "")
end

-- What `whim` does when the first word is no command.
local function run_without_command(name, extra)
  if name ~= "--version" and name ~= "--help" and name ~= "-h" and name ~= "help" then
    arguments.misuse("unknown command %s%s", text.quote(name), text.hint(name, COMMANDS))
  end
  if extra then arguments.misuse("%s is one argument too many", text.quote(extra)) end
  if name ~= "--version" then return print(overview()) end
  local jit = rawget(_G, "jit")
  print(("whim %s (%s, %s back end)"):format(whim.version, jit and jit.version or _VERSION, whim.backend))
end

---@param arg string[] the words after `whim`
---@return integer status
function cli.main(arg)
  local name, words = arg[1], {}
  if name == nil then
    io.stderr:write(overview(), "\n")
    return WRONG_USAGE
  end
  for i = 2, #arg do
    words[i - 1] = arg[i]
  end
  if name == "help" and words[1] then
    name, words[1] = words[1], "--help"
  end
  local command = arguments.one_of(COMMANDS)(name) and command_named(name)
  local speaker = command and "whim " .. name or "whim"
  rawset(_G, "print", terminal.print)
  local ok, result = pcall(function()
    if not command then return run_without_command(name, words[1]) end
    local operands, options = arguments.parse(command, words)
    if options.help then return print(arguments.help(name, command)) end
    return command.run(operands, options)
  end)
  local problem = terminal.write ""
  if ok and not problem then return result or 0 end
  if arguments.is_misuse(result) then
    local usage = command and arguments.usage(name, command) .. "\n" or ""
    complain(speaker, result --[[@as table]].message, ("%s`%s --help` says more.\n"):format(usage, speaker))
    return WRONG_USAGE
  end
  local message = ok and "cannot write to standard output: " .. problem or tostring(result)
  complain(speaker, loader.advise(message))
  return USERS_PROBLEM
end

---@param arg string[]
function cli.exit(arg)
  os.exit(cli.main(arg))
end

return cli
