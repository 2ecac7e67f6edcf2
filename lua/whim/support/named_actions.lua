-- Actions that are given by name, and that the host supplies in a table of `actions`.
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- The mark on what a file that is not trusted has made: the first action that it gives by name.
---@class whim.ModAction
---@field file string
---@field name string

local named_actions = {}

-- A class has every method of the game's objects. Only a plain table is a list that the host has chosen.
local function is_class(actions, agent)
  if getmetatable(actions) ~= nil or rawget(actions, "__index") ~= nil then return true end
  local metatable = type(agent) == "table" and getmetatable(agent)
  return rawequal(actions, agent) or type(metatable) == "table" and rawget(metatable, "__index") == actions
end

--- Raises if a mod gives an action by name, and `actions` is a class or an instance of one.
---@param place whim.Where
---@param actions? table
---@param mark? whim.ModAction
---@param agent? any
function named_actions.permit(place, actions, mark, agent)
  if not (mark and actions and is_class(actions, agent)) then return end
  validate.fail(
    place,
    "%s names the action %s, and actions is a whole class or object, any method of which a mod could call"
      .. " (list the actions that mods may use in a plain table, or load the file with trusted = true)",
    text.plain(mark.file),
    text.quote(mark.name)
  )
end

--- The function that a name stands for.
---@param place whim.Where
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
---@param place whim.Where
---@param known? table
---@param names string[]
---@return table<string, function>?
function named_actions.check(place, known, names)
  for _, name in ipairs(names) do
    named_actions.find(place, known, name)
  end
  return known
end

return named_actions
