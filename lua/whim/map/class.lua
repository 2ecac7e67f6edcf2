-- The map object.
local core = require "whim.backend"
local validate = require "whim.support.validate"

---@class whim.Map
---@field width integer in cells
---@field height integer in cells
---@field _core userdata where `sample` in an expression looks for the grid
local Map = { __name = "whim.map" }
Map.__index = Map

local function point(place, self, x, y, ...)
  validate.self(place, self, Map)
  if type(x) == "table" or type(x) == "userdata" then
    local second = self.plane == "xz" and "z" or "y"
    return validate.number(place, "x", x.x), validate.number(place, second, x[second]), y, ...
  end
  return validate.number(place, "x", x), validate.number(place, "y", y), ...
end

--- The value of the cell that holds a point.
function Map:at(...)
  return core.map_at(self._core, point("map:at", self, ...))
end

--- Sets the cell that holds a point.
function Map:set(...)
  local x, y, value = point("map:set", self, ...)
  core.map_set(self._core, x, y, validate.number("map:set", "the value", value))
  return self
end

--- The centre of a cell.
function Map:center(column, row)
  return self.x + (column - 0.5) * self.cell, self.y + (row - 0.5) * self.cell
end

--- Adds a template, centred on the cell that holds a point.
function Map:stamp(template, ...)
  local x, y, strength = point("map:stamp", self, ...)
  validate.object("map:stamp", "the template", template, "template")
  strength = validate.number("map:stamp", "strength", strength, { default = 1 })
  core.map_stamp(self._core, template:_shape(self.cell), x, y, strength)
  return self
end

function Map:clear()
  core.map_clear(self._core)
  return self
end

function Map:scale(factor)
  core.map_scale(self._core, validate.number("map:scale", "the factor", factor))
  return self
end

local function extreme(self, sign, x, y, radius)
  local best_x, best_y, best, nearest
  for row = 1, self.height do
    for column = 1, self.width do
      local cx, cy = self:center(column, row)
      local away = x and math.sqrt((cx - x) * (cx - x) + (cy - y) * (cy - y)) or 0
      local value = sign * core.map_at(self._core, cx, cy)
      if away <= (radius or away) and (not best or value > best or (value == best and away < nearest)) then
        best_x, best_y, best, nearest = cx, cy, value, away
      end
    end
  end
  return best_x, best_y, best and best * sign
end

--- The centre and value of the greatest cell.
function Map:best(...)
  if ... == nil then return extreme(self, 1) end
  return extreme(self, 1, point("map:best", self, ...))
end

--- The centre and value of the least cell.
function Map:worst(...)
  if ... == nil then return extreme(self, -1) end
  return extreme(self, -1, point("map:worst", self, ...))
end

return Map
