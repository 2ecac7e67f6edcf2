local arguments = require "whim.tools.arguments"
local file = require "whim.tools.check.file"
local json = require "whim.tools.json"
local loader = require "whim.tools.loader"
local order = require "whim.support.order"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"
local warnings = require "whim.tools.check.warnings"

local function read_kinds(word)
  local kinds = {}
  for kind in word:gmatch "[^,]+" do
    kinds[#kinds + 1] = arguments.one_of(warnings.KINDS)(kind)
    if kinds[#kinds] ~= kind then return nil, "one or more of " .. table.concat(warnings.KINDS, ",") end
  end
  return kinds[1] and kinds, "a kind of warning"
end

local function find_problems(paths, options)
  local findings, problems = file.findings(), {}
  for _, path in ipairs(paths) do
    file.examine(findings, path, options.trust)
  end
  for i, each in ipairs(findings.errors) do
    problems[i] = {
      file = each.file,
      line = each.line,
      severity = "error",
      kind = "error",
      message = loader.advise(each.message),
    }
  end
  if #findings.packages == 0 then return problems end
  for _, each in ipairs(warnings.of(findings.packages, { select = options.select, ignore = options.ignore })) do
    local path = findings.origins[each.index]
    -- A package that failed to load may hold the fallback, or the decision that a priority is for.
    if #findings.errors == 0 or each.kind == "dead" or each.kind == "constant" then
      local line = file.line(path, each)
      problems[#problems + 1] =
        { file = path, line = line, severity = "warning", kind = each.kind, message = each.message }
    end
  end
  return problems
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
      read = read_kinds,
    },
    arguments.TRUST,
    arguments.JSON,
  },
  run = function(operands, options)
    local problems = arrange(terminal.silently(find_problems, operands, options))
    if options.json then print(json.encode(problems)) end
    for _, problem in ipairs(options.json and {} or problems) do
      print(show(problem, terminal.painter(io.stdout)))
    end
    return #problems > 0 and 1 or 0
  end,
}
