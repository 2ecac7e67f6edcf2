-- whim.check: the errors of definitions, or failing those, the warnings of the packages that they make.
local errors = require "whim.tools.check.errors"
local method = require "whim.chance.method"
local packages = require "whim.package.class"
local text = require "whim.support.text"
local validate = require "whim.support.validate"
local warnings = require "whim.tools.check.warnings"

---@class whim.CheckOptions
---@field select? whim.MethodSpec of the brains that will hold the packages; "best" unless given
---@field ignore? string[] kinds of warning to leave out

---@class whim.Problem
---@field kind "error"|"dead"|"unmatched"|"constant"|"fallback"
---@field message string
---@field index integer of its package, in the list that was checked

local PLACE = "whim.check"
local KEYS = { "select", "ignore" }

local function read_options(options)
  options = validate.keys(PLACE, options == nil and {} or options, KEYS, "the options")
  local ignored = {}
  for _, kind in ipairs(validate.list(PLACE, "ignore", options.ignore)) do
    ignored[validate.word(PLACE, "warning", kind, warnings.KINDS)] = true
  end
  return method.parse(PLACE .. ", select", options.select, "best", true), ignored
end

local function is_list(given)
  return type(given) == "table" and not text.kind(given) and given[1] ~= nil and #text.names(given) == 0
end

---@param given any
---@param options? whim.CheckOptions
---@return string[] messages
---@return whim.Problem[] problems
return function(given, options)
  local how, ignored = read_options(options)
  local list = is_list(given) and validate.list(PLACE, "the packages", given) or { given }
  local built, problems, messages = {}, {}, {}
  for index = 1, math.max(#list, 1) do
    local package, found = errors(list[index])
    built[index] = package and packages.contents(package)
    for _, message in ipairs(found) do
      problems[#problems + 1] = { kind = "error", message = message, index = index }
    end
  end
  for _, warning in ipairs(#problems == 0 and warnings.of(built, how) or {}) do
    if not ignored[warning.kind] then problems[#problems + 1] = warning end
  end
  for i, problem in ipairs(problems) do
    messages[i] = problem.message
  end
  return messages, problems
end
