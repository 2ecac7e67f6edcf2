-- Documented fields of whim's objects. Assigning one takes effect or raises, and is never ignored.
--
-- Lua reports an assignment only if the key is absent, so such a field is not kept in the object. One
-- that can be read is kept in a metatable of the object's own, which `getmetatable` reports as the class.
local validate = require "whim.support.validate"

local fields = {}

--- Makes `values` readable as fields of an object, and returns the object. `values` becomes its
--- metatable, and what is not found there is looked up in the class.
---@generic T
---@param object T
---@param class table
---@param values table
---@return T
function fields.show(object, class, values)
  values.__index, values.__metatable = values, class
  values.__name, values.__newindex = class.__name, class.__newindex
  return setmetatable(object, setmetatable(values, class))
end

--- Guards a class's documented fields. Other keys are assigned as in a plain table.
---@param class table
---@param place string what the manual calls such an object, such as "map"
---@param fixed? string[] the fields and options that cannot change; nil for all but whim's private ones
---@param setters? table<string, fun(object: any, value: any)> for those that can: each checks, then applies
function fields.guard(class, place, fixed, setters)
  local is_fixed = {}
  for _, key in ipairs(fixed or {}) do
    is_fixed[key] = true
  end
  function class.__newindex(object, key, value)
    if setters and setters[key] then
      setters[key](object, value)
      if object.__index == class then fields.show(object, class, {}) end
      rawset(object.__index, key, value)
    elseif is_fixed[key] or not fixed and type(key) == "string" and key:sub(1, 1) ~= "_" then
      validate.fail(place .. "." .. key, "it cannot change (make a new %s with the value you want)", place)
    else
      rawset(object, key, value)
    end
  end
end

return fields
