-- What specs need to know of any value.
local values = {}

local function before(a, b)
  if type(a) ~= type(b) then return type(a) == "number" end
  return a < b
end

--- A table's keys in order: numbers, then strings. With `only`, just those of that type.
function values.keys(map, only)
  local keys = {}
  for key in pairs(map) do
    local kind = type(key)
    if kind == only or not only and (kind == "number" or kind == "string") then keys[#keys + 1] = key end
  end
  table.sort(keys, before)
  return keys
end

--- What one of whim's objects is, such as "map"; nil for any other value.
function values.kind(value)
  local class = type(value) == "table" and getmetatable(value)
  local name = type(class) == "table" and rawget(class, "__name")
  return type(name) == "string" and name:match "^whim%.(.+)" or nil
end

--- A value as text, with no address.
function values.show(value)
  if value == nil or type(value) == "boolean" then return tostring(value) end
  if type(value) == "number" then return ("%.17g"):format(value) end
  return type(value) == "string" and value or "a " .. (values.kind(value) or type(value))
end

return values
