local build = require "whim.curve.build"
local validate = require "whim.support.validate"

--- Builds a response curve from a name, a table `{ name, key = value }` or a function.
---@param spec whim.CurveSpec
---@param extra? nil
---@return whim.Curve
return function(spec, extra)
  local curve = build("whim.curve", spec)
  if extra ~= nil then
    local name = type(spec) == "string" and spec or "name"
    validate.fail(
      "whim.curve",
      'it takes one argument; keys go with the name, as in { "%s", key = value }',
      name
    )
  end
  return curve
end
