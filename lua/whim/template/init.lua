local build_curve = require "whim.curve.build"
local core = require "whim.backend"
local validate = require "whim.support.validate"

local Template = { __name = "whim.template" }
Template.__index = Template

function Template:_shape(cell)
  if self._shapes[cell] then return self._shapes[cell] end
  local reach = math.floor(self.radius / cell)
  local shape = core.map(2 * reach + 1, 2 * reach + 1, 1, -reach, -reach, 0)
  for j = -reach, reach do
    for i = -reach, reach do
      local distance = math.sqrt(i * i + j * j) * cell
      if distance <= self.radius then core.map_set(shape, i, j, self._curve(distance / self.radius)) end
    end
  end
  self._shapes[cell] = shape
  return shape
end

--- A round patch of influence.
return function(options)
  validate.keys("whim.template", options, { "radius", "curve" })
  return setmetatable({
    radius = validate.number("whim.template", "radius", options.radius, { min = 0 }),
    _curve = build_curve("whim.template", options.curve or "inverse"),
    _shapes = {},
  }, Template)
end
