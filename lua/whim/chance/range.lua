-- The `min` and `max` of a definition.
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local range = {}

--- How far `max` is above `min`.
---@param place string
---@param min number
---@param max number
---@return number
function range.span(place, min, max)
  if max < min then
    validate.fail(
      place,
      "min is %s and max is %s (min must not be above max)",
      text.number(min),
      text.number(max)
    )
  end
  return validate.number(place, "max - min", max - min)
end

--- A range that is 0 to 1 unless `options` says otherwise.
---@param place string
---@param options { min?: number, max?: number }
---@return number min
---@return number span
---@return number max
function range.of(place, options)
  local min = validate.number(place, "min", options.min, { default = 0 }) + 0.0
  local max = validate.number(place, "max", options.max, { default = 1 }) + 0.0
  return min, range.span(place, min, max), max
end

return range
