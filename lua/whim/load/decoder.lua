-- The one place that reaches a JSON library. It is given only standard JSON, with no null in it.
local try = require "whim.support.try"

local decoder = {}

--- A function from JSON text to a Lua value; or nil, and why there is none.
---@return (fun(json: string): any)?
---@return string?
function decoder.open()
  local found, cjson = try(require, "cjson")
  if not found then
    return nil, "reading JSON needs lua-cjson (luarocks install lua-cjson), or the json option of whim.lua"
  end
  -- A new instance has default settings, and looks again at the locale's decimal point.
  return cjson.new().decode
end

return decoder
