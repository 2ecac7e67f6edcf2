-- whim.package. It stands above trees, because an action may be a tree written as plain data.
local build = require "whim.package.build"
local read_tree = require "whim.tree.data"

--- Builds a package of decisions, priorities and event handlers. Any number of brains can share it.
---@param definition whim.PackageDefinition
---@return whim.Package
return function(definition)
  return (build.package(definition, read_tree))
end
