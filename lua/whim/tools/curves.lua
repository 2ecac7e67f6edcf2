-- Reads a curve object back into what a user would write for it.
local core = require "whim.backend"
local kinds = require "whim.curve.kinds"
local source = require "whim.expression.source"
local text = require "whim.support.text"

local curves = {}

-- The layout of csrc/core/curve/curve.h.
local KIND, INVERT, LOW, HIGH, HEADER_SIZE, POINT_SIZE = 1, 2, 3, 4, 4, 3

local NAME_OF_CODE = {}
for name, kind in pairs(kinds) do
  NAME_OF_CODE[core.curve_shapes[kind.shape]] = kind.same_as or name
end

local function decode(code, offset)
  local name, first = NAME_OF_CODE[code[offset + KIND]], offset + HEADER_SIZE
  local spec =
    { kind = name, invert = code[offset + INVERT] == 1, low = code[offset + LOW], high = code[offset + HIGH] }
  if name == "piecewise" then
    spec.points = {}
    for i = 1, code[first + 1] do
      local at = first + 1 + (i - 1) * POINT_SIZE
      local easing = code[at + 3]
      spec.points[i] = { code[at + 1], code[at + 2], easing ~= 0 and decode(code, offset + easing) or nil }
    end
    return spec
  end
  for i, key in ipairs(kinds[name].keys) do
    spec[key[1]] = key.words and key.words[code[first + i] + 1] or code[first + i]
  end
  return spec
end

--- The curve as a table with `kind` and every key; nil if a Lua function is part of it.
---@param curve whim.Curve
---@return table?
function curves.spec(curve)
  return curve._code and decode(curve._code, 0)
end

local function in_words(spec)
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

--- Such as "logistic" and "midpoint 0.3, inverted". Keys at their defaults are left out.
---@param curve whim.Curve
---@return string name
---@return string keys
function curves.describe(curve)
  local spec = curves.spec(curve)
  if not spec then return "function", "" end
  return in_words(spec)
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
