-- Params: tables of settings that packages, decisions and grants lay over one another.
local merge = require "whim.support.merge"
local validate = require "whim.support.validate"

local params = {}

--- A copy of what was given for `params`, or nil.
---@param place whim.Where
---@param value any
---@return table?
function params.read(place, value)
  if value == nil then return nil end
  return merge(validate.table(place, "params", value, "a table, as in { far = 30 }"))
end

return params
