-- Turns whatever users write for a curve into a curve object.
local Curve = require "whim.curve.class"
local core = require "whim.backend"
local kinds = require "whim.curve.kinds"
local limits = require "whim.support.limits"
local path = require "whim.support.path"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local NAMES = text.names(kinds)
local HEADER_SIZE, POINT_SIZE, COST_OF_LUA = 4, 3, 8
local LOW, HIGH = { default = 0, min = 0, max = 1 }, { default = 1, min = 0, max = 1 }

local KNOWN_KEYS = {}
for name, kind in pairs(kinds) do
  KNOWN_KEYS[name] = { "invert", "low", "high", "kind" }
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
    if type(y) ~= "number" then validate.refuse(place, "what a curve function returns", "a number", y) end
    return clamp(y)
  end)
end

-- Appends a curve to `code`, in the layout of csrc/core/curve/curve.h.
local function encode(place, spec, code)
  local kind, start, points = kinds[spec.kind], #code, spec.points
  code[start + 1], code[start + 2] = core.curve_shapes[kind.shape], spec.invert and 1 or 0
  code[start + 3], code[start + 4] = spec.low, spec.high
  for _, key in ipairs(kind.keys) do
    local value = spec[key[1]]
    for i = 1, key.words and #key.words or 0 do
      if key.words[i] == value then value = i - 1 end
    end
    code[#code + 1] = points and #points or value
  end
  if not points then return code end
  for _, point in ipairs(points) do
    code[#code + 1], code[#code + 2], code[#code + 3] = point[1], point[2], 0
  end
  for i, point in ipairs(points) do
    if point[3] then
      code[start + HEADER_SIZE + 1 + i * POINT_SIZE] = #code - start
      encode(place, point[3], code)
    end
    -- Easings are copied into their curve, so sharing one at every level doubles the size each time.
    if #code > limits.curve_numbers then
      validate.fail(
        place,
        "the curve takes more than the limit of %d numbers; use fewer points",
        limits.curve_numbers
      )
    end
  end
  return code
end

local function from_spec(place, spec)
  local code, cost = encode(place, spec, {}), kinds[spec.kind].cost
  cost = type(cost) == "function" and cost(spec) or cost
  return setmetatable({ _spec = spec, _code = code, _core = core.curve(code), _cost = cost }, Curve)
end

-- The core cannot call Lua, so here Lua draws the segments that a function eases.
local function eased_in_lua(place, spec, easings)
  local points, others = spec.points, from_spec(place, spec)
  local reshape = from_spec(
    place,
    { kind = "linear", slope = 1, offset = 0, invert = spec.invert, low = spec.low, high = spec.high }
  )
  return in_lua(function(x)
    x = x == x and x or 0
    for i = 1, #points - 1 do
      local from, to = points[i], points[i + 1]
      if easings[i] and x >= from[1] and x < to[1] then
        local along = easings[i]((x - from[1]) / (to[1] - from[1]))
        return reshape(along == 1 and to[2] or from[2] + (to[2] - from[2]) * along)
      end
    end
    return others(x)
  end)
end

local function refuse_nesting(place)
  validate.fail(
    place,
    "curves are nested deeper than the limit of %d (does one contain itself?)",
    limits.nesting
  )
end

local build

local function piecewise(place, spec, list, depth)
  local points, scripted, nesting = {}, {}, 1
  for i, point in ipairs(validate.list(place, "points", list)) do
    local here = path.step(path.step(place, "", "points"), ", point " .. i, i)
    validate.keys(here, point, {}, "a point { x, y [, curve] }", 3)
    local x, y = validate.number(here, "x", point[1]) + 0.0, validate.number(here, "y", point[2]) + 0.0
    local easing = point[3] ~= nil and build(here, point[3], depth + 1) or {}
    if i > 1 and x < points[i - 1][1] then
      local before = text.number(points[i - 1][1])
      validate.fail(here, "x falls from %s to %s (put the points in rising order)", before, text.number(x))
    end
    points[i], scripted[i] = { x, y, easing._spec }, easing._function
    nesting = math.max(nesting, point[3] and (easing._nesting or 1) + 1 or 1)
  end
  if #points < 2 then
    validate.fail(place, "a piecewise curve needs two or more points, as in points = { { 0, 0 }, { 1, 1 } }")
  end
  if nesting > limits.nesting then refuse_nesting(place) end
  spec.points = points
  local curve = next(scripted) and eased_in_lua(place, spec, scripted) or from_spec(place, spec)
  curve._nesting, curve._domain = nesting, { points[1][1], points[#points][1] }
  return curve
end

---@param place whim.Where
---@param spec whim.CurveSpec
---@param depth? integer
---@return whim.Curve
function build(place, spec, depth)
  depth = depth or 1
  if depth > limits.nesting then refuse_nesting(place) end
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
  local kind = kinds[name]
  validate.keys(
    place,
    keys,
    KNOWN_KEYS[name],
    (name:find "^[aeiou]" and "an " or "a ") .. name .. " curve",
    1
  )

  local full = {
    kind = kind.same_as or name,
    invert = validate.boolean(place, "invert", keys.invert, false),
    low = validate.number(place, "low", keys.low, LOW),
    high = validate.number(place, "high", keys.high, HIGH),
  }
  if name == "piecewise" then return piecewise(place, full, keys.points, depth) end
  for i, key in ipairs(kinds[full.kind].keys) do
    full[key[1]] = kind.fixed and kind.fixed[i]
      or key.words and validate.word(place, key[1], keys[key[1]], key.words, key.words[1])
      or validate.number(place, key[1], keys[key[1]], key)
  end
  return from_spec(place, full)
end

return build
