-- Actions that a tree or a resource tree gives by name, and that `start` supplies.
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local named_actions = {}

--- The function that a name stands for.
---@param place string
---@param known? table<string, any>
---@param name string
---@return function
function named_actions.find(place, known, name)
  local found = known and known[name]
  if type(found) == "function" then return found end
  if found ~= nil then validate.refuse(place, "the action " .. text.quote(name), "a function", found) end
  local hint = known and text.hint(name, text.names(known)) or ""
  if hint == "" then hint = " (pass a table of actions that has it)" end
  validate.fail(place, "unknown action %s%s", text.quote(name), hint)
  return found
end

--- The `actions` given to `start`, which must have each of `names`.
---@param place string
---@param known any
---@param names string[]
---@return table<string, function>?
function named_actions.check(place, known, names)
  validate.optional(place, "actions", known, "table")
  for _, name in ipairs(names) do
    named_actions.find(place, known, name)
  end
  return known
end

return named_actions
