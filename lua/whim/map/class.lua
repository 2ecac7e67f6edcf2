-- The map object.
local core = require "whim.backend"
local validate = require "whim.support.validate"

---@class whim.Map
---@field width integer in cells
---@field height integer in cells
---@field _core userdata where `sample` in an expression looks for the grid
local Map = { __name = "whim.map" }
Map.__index = Map

--- The value of the cell that holds a point.
---@param x number
---@param y number
---@return number
function Map:at(x, y)
  validate.self("map:at", self, Map)
  return core.map_at(self._core, validate.number("map:at", "x", x), validate.number("map:at", "y", y))
end

--- Sets the cell that holds a point.
---@param x number
---@param y number
---@param value number
function Map:set(x, y, value)
  local place = "map:set"
  validate.self(place, self, Map)
  core.map_set(
    self._core,
    validate.number(place, "x", x),
    validate.number(place, "y", y),
    validate.number(place, "the value", value)
  )
end

return Map
