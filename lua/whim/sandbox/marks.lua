-- Marks what a file that is not trusted has made, if it gives an action by name. The mark travels with
-- the object, and support/named_actions.lua holds the rule that it stands for.
local decision = require "whim.package.decision"
local packages = require "whim.package.class"
local text = require "whim.support.text"

local marks = {}

-- Adds the names that a callback gives: itself, or all those in a package, a tree or a resource tree.
local function gather(value, names, seen)
  if value == nil or seen[value] then return end
  seen[value] = true
  local kind = text.kind(value)
  if type(value) == "string" then
    names[#names + 1] = value
  elseif kind == "package" then
    local contents = packages.contents(value)
    for _, each in ipairs(contents.decisions) do
      for _, key in ipairs(decision.CALLBACKS) do
        gather(each[key], names, seen)
      end
    end
    for _, event in ipairs(text.names(contents.on)) do
      gather(contents.on[event], names, seen)
    end
  elseif kind == "tree" then
    for _, used in ipairs(value._uses) do
      gather(used, names, seen)
    end
    for _, child in ipairs(value._children) do
      gather(child, names, seen)
    end
  elseif kind == "resources" then
    gather(value._graph.action_names[1], names, seen)
  end
end

--- The actions that an object gives by name.
---@param object any
---@param base? whim.Package what it is a patch of, whose names are left out
---@return string[]
function marks.names(object, base)
  local names, seen = {}, {}
  gather(base, {}, seen)
  gather(object, names, seen)
  return names
end

---@param object any
---@param file string
---@param base? whim.Package
---@return any object
function marks.add(object, file, base)
  local kind, name = text.kind(object), marks.names(object, base)[1]
  if kind and name then
    local mark = { file = file, name = name }
    if kind == "package" then
      packages.contents(object).mod_action = mark
    else
      object._mod_action = mark
    end
  end
  return object
end

return marks
