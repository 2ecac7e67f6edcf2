-- Describes and samples curves, for plots and recordings.
local kinds = require "whim.curve.kinds"
local source = require "whim.expression.source"
local text = require "whim.support.text"

local curves = {}

--- Such as "logistic" and "midpoint 0.3, inverted". Keys at their defaults are left out.
---@param curve whim.Curve
---@return string name
---@return string keys
function curves.describe(curve)
  local spec = curve._spec
  if not spec then return "function", "" end
  local keys = {}
  local function add(name, default)
    local value = spec[name]
    if value ~= default then
      keys[#keys + 1] = name .. " " .. (type(value) == "number" and text.number(value, "%.6g") or value)
    end
  end
  local name = spec.kind
  if name == "piecewise" then
    keys[1] = #spec.points .. " points"
  elseif name == "linear" and spec.slope == -1 and spec.offset == 1 then
    name = "inverse"
  else
    for _, key in ipairs(kinds[name].keys) do
      add(key[1], key.default)
    end
  end
  if spec.invert then keys[#keys + 1] = "inverted" end
  add("low", 0)
  add("high", 1)
  return name, table.concat(keys, ", ")
end

--- One end of a range, as an axis shows it.
---@param input whim.Source
---@return string
function curves.end_label(input)
  return source.written(input) or "function"
end

--- The least and greatest x that matter.
---@param curve whim.Curve
---@return number
---@return number
function curves.domain(curve)
  local domain = curve._domain
  if not domain or (domain[1] >= 0 and domain[2] <= 1) then return 0, 1 end
  if domain[1] == domain[2] then return domain[1] - 1, domain[2] + 1 end
  return domain[1], domain[2]
end

--- The curve at `count` evenly spaced points, from one x to another.
---@param curve whim.Curve
---@param count integer
---@param from number
---@param to number
---@return number[]
function curves.sample(curve, count, from, to)
  local values = {}
  for i = 1, count do
    local along = (i - 1) / (count - 1)
    values[i] = curve(from * (1 - along) + to * along)
  end
  return values
end

return curves
