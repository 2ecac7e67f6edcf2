-- Params: tables of settings that packages, decisions and grants lay over one another.
local merge = require "whim.support.merge"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local params = {}

--- A copy of what was given for `params`, or nil.
---@param place whim.Where
---@param value any
---@return table?
function params.read(place, value)
  if value == nil then return nil end
  if type(value) ~= "table" or text.kind(value) then
    validate.refuse(place, "params", "a table, as in { far = 30 }", value)
  end
  return merge(value)
end

return params
