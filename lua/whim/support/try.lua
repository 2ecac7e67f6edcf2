-- Lua's words for a failed allocation, in every version.
local NO_MEMORY = "not enough memory"

local function unless_out_of_memory(ok, ...)
  if not ok and ... == NO_MEMORY then error(NO_MEMORY, 0) end
  return ok, ...
end

--- As pcall, where an error is taken to mean that the arguments were wrong. Running out of memory does not
--- mean that, so it is raised again.
---@param work function
---@return boolean ok
---@return any result
return function(work, ...)
  return unless_out_of_memory(pcall(work, ...))
end
