-- The template object. It is in world units, so it is drawn once for each size of cell that it meets.
local build_curve = require "whim.curve.build"
local core = require "whim.backend"
local fields = require "whim.support.fields"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local sampled = require "whim.curve.sampled"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Template
---@field radius number in world units
---@field _curve whim.Curve
---@field _shapes table<number, userdata> by cell size
---@field _falloffs table<number, userdata> by cell size
local Template = { __name = "whim.template" }
Template.__index = Template
fields.guard(Template, "template", { "radius", "curve", "kind", "inner" })

local PLACE = "whim.template"
local NAMES = { "proximity", "threat", "ring" }
local MAX_REACH = limits.template_radius_cells
-- In cells. With it, a radius of 0.3 reaches three cells of 0.1.
local TOLERANCE = 1e-9

local function draw(place, curve, radius)
  if radius + TOLERANCE >= MAX_REACH + 1 then
    local wording = "the template's radius is %s cells, past the limit of %d (use larger cells, or flood)"
    validate.fail(place, wording, text.number(radius), MAX_REACH)
  end
  -- Most curves end at 0, and a border of zeros is in no window and adds nothing to a map.
  local reach, eighth = 0, {}
  for across = 0, math.floor(radius + TOLERANCE) do
    for down = 0, across do
      local distance, value = math.sqrt(across * across + down * down), 0
      if distance == 0 or distance < radius - TOLERANCE then
        value = curve(distance > 0 and distance / radius or 0)
      elseif distance <= radius + TOLERANCE then
        value = curve(1)
      end
      eighth[#eighth + 1], reach = value, value > 0 and across or reach
    end
  end
  return core.shape(reach, eighth)
end

--- The cells that a stamp adds.
---@param place string
---@param cell number
---@return userdata
function Template:_shape(place, cell)
  local shape = self._shapes[cell] or draw(place, self._curve, self.radius / cell)
  self._shapes[cell] = shape
  return shape
end

--- The curve that a flood follows.
---@param place string
---@param cell number
---@return userdata
function Template:_falloff(place, cell)
  local falloff = self._falloffs[cell] or sampled(place, self._curve, self.radius / cell)
  self._falloffs[cell] = falloff
  return falloff
end

local function ring(radius, inner)
  inner = validate.number(PLACE, "inner", inner, { default = radius / 2, min = 0 })
  if inner >= radius then
    validate.fail(
      PLACE,
      "a ring's inner (%s) must be below its radius (%s)",
      text.number(inner),
      text.number(radius)
    )
  end
  local start = inner / radius
  return { "piecewise", points = { { start, 0 }, { (start + 1) / 2, 1 }, { 1, 0 } } }
end

local function check_keys(options)
  if type(options) ~= "table" or (options.kind == nil and type(options[1]) ~= "string") then
    validate.keys(PLACE, options, { "radius", "curve", "kind" })
    return nil
  end
  local name = validate.kind(PLACE, "template", options, NAMES)
  local keys = { "radius", "kind", name == "ring" and "inner" or nil }
  validate.keys(PLACE, options, keys, ("a %s template"):format(name), 1)
  return name
end

---@class whim.TemplateOptions
---@field [1]? "proximity"|"threat"|"ring" a ready-made curve
---@field kind? "proximity"|"threat"|"ring" the same
---@field radius number in world units
---@field curve? whim.CurveSpec of distance / radius; "inverse" unless given
---@field inner? number where a ring starts; half the radius unless given

--- A round patch of influence.
---@param options whim.TemplateOptions
---@return whim.Template
function Template._new(options)
  local name = check_keys(options)
  local radius = validate.number(PLACE, "radius", options.radius, { min = 0 })
  local spec = name == "ring" and ring(radius, options.inner)
    or name == "threat" and { "power", exponent = 4, invert = true }
    or options.curve
  if spec == nil then spec = "inverse" end
  local curve = build_curve(PLACE, spec)
  if curve._domain and (curve._domain[1] < 0 or curve._domain[2] > 1) then
    validate.fail(PLACE, "the curve's points must have x from 0 to 1 (divide each distance by the radius)")
  end
  return fields.show(
    { _curve = curve, _shapes = {}, _falloffs = {} },
    Template,
    merge(Template, { radius = radius })
  )
end

return Template
