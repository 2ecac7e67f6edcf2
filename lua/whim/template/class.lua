-- The template object. It is in world units, so it is drawn once for each size of cell that it meets.
local core = require "whim.backend"
local fields = require "whim.support.fields"
local limits = require "whim.support.limits"
local sampled = require "whim.curve.sampled"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Template
---@field radius number in world units
---@field _curve whim.Curve
---@field _shapes table<number, userdata> by cell size
---@field _falloffs table<number, userdata> by cell size
local Template = { __name = "whim.template" }
Template.__index = Template
fields.guard(Template, "template", { "radius", "curve", "kind", "inner" })

local MAX_REACH = limits.template_radius_cells
-- In cells. With it, a radius of 0.3 reaches three cells of 0.1.
local TOLERANCE = 1e-9

local function draw(place, curve, radius)
  if radius + TOLERANCE >= MAX_REACH + 1 then
    local wording = "the template's radius is %s cells, past the limit of %d (use larger cells, or flood)"
    validate.fail(place, wording, text.number(radius), MAX_REACH)
  end
  local reach, quarter = math.floor(radius + TOLERANCE), {}
  for down = 0, reach do
    for across = 0, reach do
      local distance, value = math.sqrt(across * across + down * down), 0
      if across < down then
        value = quarter[across * (reach + 1) + down + 1]
      elseif distance == 0 or distance < radius - TOLERANCE then
        value = curve(distance > 0 and distance / radius or 0)
      elseif distance <= radius + TOLERANCE then
        value = curve(1)
      end
      quarter[down * (reach + 1) + across + 1] = value
    end
  end
  return core.shape(reach, quarter)
end

--- The cells that a stamp adds.
---@param place string
---@param cell number
---@return userdata
function Template:_shape(place, cell)
  local shape = self._shapes[cell] or draw(place, self._curve, self.radius / cell)
  self._shapes[cell] = shape
  return shape
end

--- The curve that a flood follows.
---@param place string
---@param cell number
---@return userdata
function Template:_falloff(place, cell)
  local falloff = self._falloffs[cell] or sampled(place, self._curve, self.radius / cell)
  self._falloffs[cell] = falloff
  return falloff
end

return Template
