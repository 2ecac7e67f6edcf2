-- Builds a resource tree from plain data, which has the same keys as Lua's, for a loader.
local Resources = require "whim.resources.class"

---@type fun(place: string, data: table): whim.Resources
return Resources._new
