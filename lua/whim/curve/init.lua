local build = require "whim.curve.build"

--- Builds a response curve from a name, a table `{ name, key = value }` or a function.
---@param spec whim.CurveSpec
---@return whim.Curve
return function(spec)
  return (build("whim.curve", spec))
end
