-- Calls a function of Lua's library for a mod, so that a complaint gives the mod's line and not ours.
local core = require "whim.backend"

local function finish(ok, ...)
  if ok then return ... end
  core.sandbox_spend(0)
  local problem = ...
  error(problem, type(problem) == "string" and not string.find(problem, ":%d") and 2 or 0)
end

---@param work function
---@param ... any
---@return any ...
return function(work, ...)
  return finish(pcall(work, ...))
end
