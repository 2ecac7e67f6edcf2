-- This machine's vector widths. No public call changes the width within one process.
local core = require "whim.backend"

local widths = { use = core.simd }

widths.USUAL, widths.ALL = core.simd()

--- Calls `check(name, index)` with each width in use.
function widths.each(check)
  for index, name in ipairs(widths.ALL) do
    widths.use(name)
    local ok, problem = pcall(check, name, index)
    widths.use(widths.USUAL)
    if not ok then error(name .. ": " .. tostring(problem), 0) end
  end
end

return widths
