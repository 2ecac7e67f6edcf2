-- Params: tables of settings that packages, decisions and grants lay over one another.
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local params = {}

--- A new table of `over` on top of `under`. The values themselves are shared.
---@param under? table
---@param over? table
---@return table
function params.merge(under, over)
  local merged = {}
  for key, value in pairs(under or merged) do
    merged[key] = value
  end
  for key, value in pairs(over or {}) do
    merged[key] = value
  end
  return merged
end

--- A copy of what was given for `params`, or nil.
---@param place string
---@param value any
---@return table?
function params.read(place, value)
  if value == nil then return nil end
  if type(value) ~= "table" or text.kind(value) then
    validate.refuse(place, "params", "a table, as in { far = 30 }", value)
  end
  return params.merge(value)
end

return params
