-- Turns whatever users write for a curve into a curve object.
local Curve = require "whim.curve.class"
local core = require "whim.backend"
local kinds = require "whim.curve.kinds"
local limits = require "whim.support.limits"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local NAMES = text.names(kinds)
local HEADER_SIZE, POINT_SIZE, COST_OF_LUA = 4, 3, 8

local function clamp(x)
  return x > 0 and (x < 1 and x or 1.0) or 0.0
end

local function from_function(place, shape)
  return setmetatable({
    _nesting = 1,
    _cost = COST_OF_LUA,
    _function = function(x)
      local y = shape(clamp(x))
      if type(y) ~= "number" then validate.refuse(place, "what a curve function returns", "a number", y) end
      return clamp(y)
    end,
  }, Curve)
end

local function from_code(kind, code, nesting)
  local cost = type(kind.cost) == "function" and kind.cost(code[HEADER_SIZE + 1]) or kind.cost
  return setmetatable({ _code = code, _core = core.curve(code), _nesting = nesting, _cost = cost }, Curve)
end

local function read_key(place, spec, key)
  local name = key[1]
  if not key.words then return validate.number(place, name, spec[name], key) end
  local word = validate.word(place, name, spec[name], key.words, key.words[1])
  for i = 1, #key.words do
    if key.words[i] == word then return i - 1 end
  end
end

-- The core cannot call Lua, so here Lua eases x and the core draws the straight segments.
local function eased_in_lua(straight, points)
  return function(x)
    x = x == x and x or 0
    for i = 1, #points - 1 do
      local from, to = points[i], points[i + 1]
      if from.easing and x >= from.x and x < to.x then
        from.segment = from.segment or straight(from.y, to.y)
        return from.segment(from.easing((x - from.x) / (to.x - from.x)))
      end
    end
    return points.curve(x)
  end
end

local build

local function read_points(place, list, depth)
  local points = {}
  for i, point in ipairs(validate.list(place, "points", list)) do
    local here = ("%s, point %d"):format(place, i)
    validate.keys(here, point, {}, "a point { x, y [, curve] }", 3)
    points[i] = {
      x = validate.number(here, "x", point[1]) + 0.0,
      y = validate.number(here, "y", point[2]) + 0.0,
      easing = point[3] ~= nil and build(here, point[3], depth + 1) or nil,
    }
    if i > 1 and points[i].x < points[i - 1].x then
      validate.fail(
        here,
        "x falls from %s to %s (put the points in rising order)",
        text.number(points[i - 1].x),
        text.number(points[i].x)
      )
    end
  end
  if #points < 2 then
    validate.fail(place, "a piecewise curve needs two or more points, as in points = { { 0, 0 }, { 1, 1 } }")
  end
  return points
end

local function piecewise_code(place, header, points)
  local code = { header[1], header[2], header[3], header[4], #points }
  for _, point in ipairs(points) do
    local size = #code
    code[size + 1], code[size + 2], code[size + 3] = point.x, point.y, 0
  end
  for i, point in ipairs(points) do
    if point.easing and point.easing._code then
      code[HEADER_SIZE + 1 + i * POINT_SIZE] = #code
      for _, number in ipairs(point.easing._code) do
        code[#code + 1] = number
      end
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

local function refuse_nesting(place)
  validate.fail(
    place,
    "curves are nested deeper than the limit of %d (does one contain itself?)",
    limits.nesting
  )
end

local function piecewise(place, header, list, depth)
  local points, nesting, scripted = read_points(place, list, depth), 1, false
  for _, point in ipairs(points) do
    if point.easing then
      nesting = math.max(nesting, point.easing._nesting + 1)
      scripted = scripted or not point.easing._code
    end
  end
  if nesting > limits.nesting then refuse_nesting(place) end
  local curve = from_code(kinds.piecewise, piecewise_code(place, header, points), nesting)
  if scripted then
    local function straight(from, to)
      return from_code(
        kinds.piecewise,
        piecewise_code(place, header, { { x = 0, y = from }, { x = 1, y = to } }),
        1
      )
    end
    points.curve = curve
    curve = setmetatable(
      { _function = eased_in_lua(straight, points), _nesting = nesting, _cost = COST_OF_LUA },
      Curve
    )
  end
  curve._domain = { points[1].x, points[#points].x }
  return curve
end

---@param place string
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
  local kind, known = kinds[name], {}
  for i, key in ipairs(kind.keys) do
    known[i] = key[1]
  end
  for _, key in ipairs { "invert", "low", "high", "kind" } do
    known[#known + 1] = key
  end
  validate.keys(place, keys, known, (name:find "^i" and "an %s curve" or "a %s curve"):format(name), 1)

  local code = {
    core.curve_shapes[kind.shape],
    validate.boolean(place, "invert", keys.invert, false) and 1 or 0,
    validate.number(place, "low", keys.low, { default = 0, min = 0, max = 1 }),
    validate.number(place, "high", keys.high, { default = 1, min = 0, max = 1 }),
  }
  if name == "piecewise" then return piecewise(place, code, keys.points, depth) end
  for i, key in ipairs(kind.keys) do
    code[HEADER_SIZE + i] = read_key(place, keys, key)
  end
  for i, number in ipairs(kind.fixed or {}) do
    code[HEADER_SIZE + i] = number
  end
  return from_code(kind, code, 1)
end

return build
