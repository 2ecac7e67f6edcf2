-- Marks what a file that is not trusted has made, if it gives an action by name. The mark travels with
-- the object, and support/named_actions.lua holds the rule that it stands for.
local decision = require "whim.package.decision"
local packages = require "whim.package.class"
local text = require "whim.support.text"

local marks = {}

local NONE = {}

-- Adds the names that a callback gives: itself, or all those in a package, a tree or a resource tree.
-- Returns its number of nodes and decisions, counting each use of a shared one.
local function gather(value, names, sizes)
  if value == nil or sizes[value] then return sizes[value] or 0 end
  local kind, size = text.kind(value), 0.0
  if type(value) == "string" then
    names[#names + 1] = value
  elseif kind == "package" then
    local contents = packages.contents(value)
    size = 1.0 + #contents.decisions
    for _, each in ipairs(contents.all_decisions or {}) do -- all that a patch could bring back
      for _, key in ipairs(each.has_callbacks ~= false and decision.CALLBACKS or NONE) do
        size = size + (each[key] and gather(each[key], names, sizes) or 0)
      end
    end
    for _, event in ipairs(text.names(contents.on)) do
      gather(contents.on[event], names, sizes)
    end
  elseif kind == "tree" then
    size = 1.0
    for _, parts in ipairs { value._uses, value._children } do
      for _, part in ipairs(parts) do
        size = size + gather(part, names, sizes)
      end
    end
  elseif kind == "resources" then
    gather(value._graph.action_names[1], names, sizes)
  end
  sizes[value] = size
  return size
end

--- The actions that an object gives by name, and its size.
---@param object any
---@param base? whim.Package what it is a patch of, whose names are left out
---@return string[]
---@return number
function marks.names(object, base)
  local names, sizes = {}, {}
  gather(base, {}, sizes)
  return names, gather(object, names, sizes)
end

--- Marks an object, and returns it. Lua can use one tree twice in another, sixty times over, and so make
--- what whim would take for ever to tick, later and outside the mod's limits: hence `most`.
---@param object any
---@param file string
---@param most? integer nodes and decisions
---@param base? whim.Package
---@return any
function marks.add(object, file, most, base)
  local kind, names, size = text.kind(object), marks.names(object, base)
  if most and size > most then
    local message =
      "this %s has more nodes and decisions than the sandbox's limit of %d, counting each use of a shared one"
    error(message:format(kind, most), 0)
  end
  local mark = kind and names[1] and { file = file, name = names[1] }
  if mark and kind == "package" then
    packages.contents(object).mod_action = mark
  elseif mark then
    object._mod_action = mark
  end
  return object
end

return marks
