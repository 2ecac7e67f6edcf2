local Resources = require "whim.resources.class"

--- A resource tree: it spends on whatever is furthest below its goal share.
---@param definition { root: string, nodes: table<string, table> }
---@return whim.Resources
return function(definition)
  return (Resources._new("whim.resources", definition))
end
