-- Turns whatever users write for a curve into a curve object.
local Curve = require "whim.curve.class"
local core = require "whim.backend"
local kinds = require "whim.curve.kinds"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local path = require "whim.support.path"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local NAMES, NONE = text.names(kinds), {}
local HEADER_SIZE, POINT_SIZE, COST_OF_LUA = 4, 3, 8
local LOW, HIGH = { default = 0, min = 0, max = 1 }, { default = 1, min = 0, max = 1 }

-- For each kind, its keys, and what messages call it.
local KNOWN_KEYS, TITLES = {}, {}
for name, kind in pairs(kinds) do
  KNOWN_KEYS[name] = { "invert", "low", "high", "kind" }
  TITLES[name] = (name:find "^[aeiou]" and "an " or "a ") .. name .. " curve"
  for i, key in ipairs(kind.keys) do
    table.insert(KNOWN_KEYS[name], i, key[1])
  end
end

local function clamp(x)
  return x > 0 and (x < 1 and x or 1.0) or 0.0
end

local function in_lua(evaluate)
  return setmetatable({ _function = evaluate, _cost = COST_OF_LUA }, Curve)
end

local function from_function(place, shape)
  return in_lua(function(x)
    local y = shape(clamp(x))
    if type(y) ~= "number" or y ~= y then
      validate.refuse(place, "what a curve function returns", "a number", y)
    end
    return clamp(y)
  end)
end

-- The start of a curve in the layout of csrc/core/curve/curve.h, with room for the parameters that follow.
local function header(spec)
  return { core.curve_shapes[kinds[spec.kind].shape], spec.invert and 1 or 0, spec.low, spec.high, nil, nil }
end

local function in_core(spec, code)
  local cost = kinds[spec.kind].cost
  cost = type(cost) == "function" and cost(spec) or cost
  return setmetatable({ _spec = spec, _code = code, _core = core.curve(code), _cost = cost }, Curve)
end

local function encode_points(place, spec, easings)
  local code = header(spec)
  code[#code + 1] = #spec.points
  for _, point in ipairs(spec.points) do
    code[#code + 1], code[#code + 2], code[#code + 3] = point[1], point[2], 0
  end
  for i = 1, #spec.points do
    local easing = easings[i]._code or NONE
    code[HEADER_SIZE + 1 + i * POINT_SIZE] = easing[1] and #code or 0
    -- Easings are copied into their curve, so sharing one at every level doubles the size each time.
    if #code + #easing > limits.curve_numbers then
      validate.fail(
        place,
        "the curve takes more than the limit of %d numbers; use fewer points",
        limits.curve_numbers
      )
    end
    for _, number in ipairs(easing) do
      code[#code + 1] = number
    end
  end
  return code
end

local build

-- The core cannot call Lua, so here Lua draws the segments that a function eases.
local function eased_in_lua(place, others, easings)
  local spec, points = others._spec, others._spec.points
  local reshape = build(place, { "linear", invert = spec.invert, low = spec.low, high = spec.high })
  return in_lua(function(x)
    x = x == x and x or 0
    for i = 1, #points - 1 do
      local from, to = points[i], points[i + 1]
      if easings[i]._function and x >= from[1] and x < to[1] then
        local along = easings[i]._function((x - from[1]) / (to[1] - from[1]))
        return reshape(along == 1 and to[2] or from[2] + (to[2] - from[2]) * along)
      end
    end
    return others(x)
  end)
end

local function check_nesting(place, depth)
  validate.depth(place, depth, "curves are", "does one contain itself?")
end

local function piecewise(place, spec, list, depth)
  local points, written, easings, nesting, needs_lua = {}, {}, {}, 1, false
  for i, point in ipairs(validate.list(place, "points", list)) do
    local here = path.step(path.under(place, "points"), ", point " .. i, i)
    validate.keys(here, point, NONE, "a point { x, y [, curve] }", 3)
    local x, y = validate.number(here, "x", point[1]) + 0.0, validate.number(here, "y", point[2]) + 0.0
    local easing = point[3] ~= nil and build(here, point[3], depth + 1) or NONE
    if i > 1 and x < points[i - 1][1] then
      local before = text.number(points[i - 1][1])
      validate.fail(here, "x falls from %s to %s (put the points in rising order)", before, text.number(x))
    end
    points[i], written[i], easings[i] = { x, y, easing._spec }, { x, y, point[3] and easing }, easing
    nesting = math.max(nesting, point[3] and (easing._nesting or 1) + 1 or 1)
    needs_lua = needs_lua or easing._function
  end
  if #points < 2 then
    validate.fail(place, "a piecewise curve needs two or more points, as in points = { { 0, 0 }, { 1, 1 } }")
  end
  check_nesting(place, nesting)
  spec.points = points
  local curve = in_core(spec, encode_points(place, spec, easings))
  if needs_lua then
    curve = eased_in_lua(place, curve, easings)
    curve._eased = merge(spec, { points = written })
  end
  curve._nesting, curve._domain = nesting, { points[1][1], points[#points][1] }
  return curve
end

---@param place whim.Where
---@param spec whim.CurveSpec
---@param depth? integer
---@return whim.Curve
function build(place, spec, depth)
  if depth then check_nesting(place, depth) end
  if getmetatable(spec) == Curve then
    return spec --[[@as whim.Curve]]
  end
  if type(spec) == "function" then return from_function(place, spec) end

  if type(spec) == "table" and type(spec[1]) == "table" and type(spec[1][1]) == "number" then
    validate.fail(place, 'points need a curve to hold them, as in { "piecewise", points = { ... } }')
  end

  local name, keys = validate.kind(place, "curve", spec, NAMES)
  if type(keys[2]) == "table" then
    local forms = '{ "%s", key = value }, or in JSON { "kind": "%s", "key": value }'
    validate.fail(place, "a curve's name and keys go in one table: " .. forms, name, name)
  end
  validate.keys(place, keys, KNOWN_KEYS[name], TITLES[name], 1)

  local kind = kinds[name]
  local full = {
    kind = kind.same_as or name,
    invert = validate.boolean(place, "invert", keys.invert, false),
    low = validate.number(place, "low", keys.low, LOW),
    high = validate.number(place, "high", keys.high, HIGH),
    points = nil, -- which makes room for its own keys
  }
  if name == "piecewise" then return piecewise(place, full, keys.points, depth or 1) end
  local code, own_keys = header(full), kinds[full.kind].keys
  for i = 1, #own_keys do
    local key = own_keys[i]
    local value = kind.fixed and kind.fixed[i]
      or key.words and validate.word(place, key[1], keys[key[1]], key.words, key.words[1])
      or validate.number(place, key[1], keys[key[1]], key)
    full[key[1]], code[HEADER_SIZE + i] = value, value --[[@as integer]]
    for position = 1, key.words and #key.words or 0 do
      if key.words[position] == value then code[HEADER_SIZE + i] = position - 1 end
    end
  end
  return in_core(full, code)
end

return build
