-- What the definitions of all nodes share.
local limits = require "whim.support.limits"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local parts = {}

--- The options of every input in a tree.
parts.WITH_NOW = { now = true }

--- `place`, with the name that a definition gives itself.
---@param place string
---@param definition any
---@return string
function parts.place(place, definition)
  local name = type(definition) == "table" and rawget(definition, "name")
  return type(name) == "string" and name ~= "" and place .. " " .. text.quote(name) or place
end

---@param place string
---@param name any
---@return string?
function parts.name(place, name)
  if name ~= nil then return (validate.name(place, "name", name)) end
end

---@param place string
---@param name string
---@param value any
---@return whim.Tree
function parts.child(place, name, value)
  if type(value) == "function" then validate.fail(place, "%s is a function; wrap it as T.action(f)", name) end
  if text.kind(value) ~= "tree" then validate.refuse(place, name, "a node such as T.action(f)", value) end
  if value._height >= limits.nesting then
    validate.fail(place, "the tree is nested deeper than the limit of %d", limits.nesting)
  end
  return value
end

return parts
