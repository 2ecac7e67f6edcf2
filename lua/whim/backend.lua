-- The private, narrow interface that does the arithmetic. csrc/bind documents each function.

local INTERFACE_VERSION = 1

---@type table<string, any>
local core = require "whim.core"

if core.interface_version ~= INTERFACE_VERSION then
  error("whim: whim.core comes from another version of whim; reinstall whim so that both halves match", 0)
end

return core
