-- The core cannot call Lua, so floods and recipes use a curve that is a function through samples.
local build_curve = require "whim.curve.build"

local LEAST_STEPS = 1024

--- The core's form of a curve.
---@param place string
---@param curve whim.Curve
---@param parts? number each whole multiple of 1 / parts gets a sample, if that is practical
---@return userdata
return function(place, curve, parts)
  if curve._core then return curve._core end
  local steps = LEAST_STEPS
  if parts and parts >= 1 and parts <= LEAST_STEPS and parts % 1 == 0 then
    steps = math.ceil(LEAST_STEPS / parts) * parts
  end
  local domain, points = curve._domain or { 0, 1 }, {}
  for i = 0, steps do
    local x = domain[1] + (domain[2] - domain[1]) * (i / steps)
    points[#points + 1] = { x, curve(x) }
  end
  local spec = { "piecewise", points = points }
  return build_curve(place, spec)._core
end
