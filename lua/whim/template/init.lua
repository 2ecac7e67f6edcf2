local Template = require "whim.template.class"
local build_curve = require "whim.curve.build"
local fields = require "whim.support.fields"
local merge = require "whim.support.merge"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local PLACE = "whim.template"
local NAMES = { "proximity", "threat", "ring" }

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
return function(options)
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
