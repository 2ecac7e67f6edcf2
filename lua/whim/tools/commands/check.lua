local arguments = require "whim.tools.arguments"
local file = require "whim.tools.check.file"
local json = require "whim.tools.json"
local order = require "whim.support.order"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"
local warnings = require "whim.tools.check.warnings"

local function find_problems(paths, options)
  for _, path in ipairs(paths) do
    file.examine(path, options.trust)
  end
  local is_whole = not file.problems[1]
  for _, each in ipairs(warnings.of(file.packages, { select = options.select, ignore = options.ignore })) do
    -- A package that failed to load may hold the fallback, or the decision that a priority is for.
    if is_whole or each.kind ~= "fallback" and each.kind ~= "unmatched" then
      file.note(file.origins[file.packages[each.index]] --[[@as string]], each)
    end
  end
  file.find_lines()
  return file.problems
end

-- By file and line, each once.
local function arrange(problems)
  local first_of_file, seen, distinct = {}, {}, {}
  for i, each in ipairs(problems) do
    local key = each.file .. "\0" .. each.message
    first_of_file[each.file] = first_of_file[each.file] or i
    distinct[#distinct + 1], seen[key] = not seen[key] and each or nil, true
  end
  return order.sorted(distinct, function(a, b)
    if a.file ~= b.file then return first_of_file[a.file] < first_of_file[b.file] end
    return (a.line or 0) < (b.line or 0)
  end)
end

local function show(problem, paint)
  local is_error = problem.severity == "error"
  return ("%s %s %s%s"):format(
    paint("bold", text.plain(problem.file) .. (problem.line and (":%d:"):format(problem.line) or ":")),
    paint(is_error and "red" or "yellow", problem.severity .. ":"),
    text.lines(problem.message),
    is_error and "" or paint("dim", " [" .. problem.kind .. "]")
  )
end

---@type whim.Command
return {
  summary = "list every problem in packages and other definitions",
  operands = "FILE...",
  least = 1,
  description = [[
Lists every error in Lua or JSON files, and warns of what is legal but looks wrong:

  dead       a decision that can never win
  unmatched  a priority that matches no decision
  constant   a consideration that gives the same for every input
  typo       a claim that is on what looks like a misspelt field
  fallback   packages that may leave a brain with nothing to choose

Packages that are checked together are taken to be held together. A scenario stands for the
packages that it loads, and needs --trust to load them.
It prints nothing if all is well, and otherwise exits with 1.]],
  options = {
    arguments.SELECT,
    {
      name = "ignore",
      value = "KINDS",
      help = "leave out these warnings, as in constant,fallback",
      read = arguments.list(arguments.one_of(warnings.KINDS)),
    },
    arguments.TRUST,
    arguments.JSON,
  },
  run = function(operands, options)
    local problems = arrange(find_problems(operands, options))
    if options.json then terminal.print(json.encode(problems)) end
    for _, problem in ipairs(options.json and {} or problems) do
      terminal.print(show(problem, terminal.painter(io.stdout)))
    end
    return #problems > 0 and 1 or 0
  end,
}
