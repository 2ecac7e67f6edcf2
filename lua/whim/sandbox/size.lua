-- Lua can use one tree twice in another, sixty times over, and so make in a few lines
-- what whim would take for ever to tick. whim does that later, outside the mod's limits.
local limits = require "whim.support.limits"
local packages = require "whim.package.class"
local text = require "whim.support.text"

local sizes = setmetatable({}, { __mode = "k" })

local function size_of(object)
  local kind = text.kind(object)
  if not kind or sizes[object] then return sizes[object] or 0 end
  local size = 1
  if kind == "package" then
    for _, decision in ipairs(packages.contents(object).decisions) do
      size = size + 1 + size_of(decision.action)
    end
  elseif kind == "tree" then
    size = size + size_of(object._package)
    for _, child in ipairs(object._children) do
      size = size + size_of(child)
    end
  end
  sizes[object] = size
  return size
end

--- Returns what a mod has made, unless it has too many nodes.
---@param object any
---@return any
return function(object)
  if size_of(object) > limits.sandbox_nodes then
    local message =
      "this %s has more nodes and decisions than the sandbox's limit of %d, counting each use of a shared one"
    error(message:format(text.kind(object), limits.sandbox_nodes), 0)
  end
  return object
end
