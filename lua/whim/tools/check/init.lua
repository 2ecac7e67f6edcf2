-- whim.check: the errors of definitions, or failing those, the warnings of the packages that they make.
local errors = require "whim.tools.check.errors"
local text = require "whim.support.text"
local validate = require "whim.support.validate"
local warnings = require "whim.tools.check.warnings"

---@class whim.CheckOptions
---@field select? whim.MethodSpec of the brains that will hold the packages; "best" unless given
---@field ignore? string[] kinds of warning to leave out

---@class whim.Problem
---@field kind "error"|"dead"|"unmatched"|"constant"|"typo"|"fallback"
---@field message string
---@field index integer of its package, in the list that was checked

local function is_list(given)
  return type(given) == "table" and not text.kind(given) and given[1] ~= nil and #text.names(given) == 0
end

---@param given any
---@param options? whim.CheckOptions
---@return string[] messages
---@return whim.Problem[] problems
return function(given, options)
  local list = is_list(given) and validate.list("whim.check", "the packages", given) or { given }
  local built, problems, messages = {}, {}, {}
  for index = 1, math.max(#list, 1) do
    local package, failures = errors(list[index])
    built[index] = package
    for _, failure in ipairs(failures) do
      problems[#problems + 1] = { kind = "error", message = failure.message, index = index }
    end
  end
  for _, warning in ipairs(warnings.of(problems[1] and {} or built, options)) do
    problems[#problems + 1] = { kind = warning.kind, message = warning.message, index = warning.index }
  end
  for i, problem in ipairs(problems) do
    messages[i] = problem.message
  end
  return messages, problems
end
