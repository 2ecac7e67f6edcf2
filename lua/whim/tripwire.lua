-- whim.tripwire: a place that grants a package to whoever is inside it.
local fields = require "whim.support.fields"
local grants = require "whim.agent.grants"
local host = require "whim.support.host"
local packages = require "whim.package.class"
local params = require "whim.package.params"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.TripwireDefinition
---@field name string the source of its grants, so no two wires of one package may share it
---@field package whim.Package
---@field params? table
---@field x? number the centre of a circle
---@field y? number
---@field z? number in place of `y`, with `plane = "xz"`
---@field radius? number
---@field contains? fun(x: number, y: number): any in place of a circle
---@field plane? "xy"|"xz" which two fields of a position count

---@class whim.Tripwire
---@field name string
---@field package _place string
---@field package _package whim.Package
---@field package _grant whim.GrantOptions
---@field package _second "y"|"z"
---@field package _contains fun(x: number, y: number): any
local Tripwire = { __name = "whim.tripwire" }
Tripwire.__index = Tripwire

local KEYS = { "name", "package", "params", "x", "y", "z", "radius", "contains", "plane" }

fields.guard(Tripwire, "wire", KEYS)

--- Grants the package if the position is inside, and takes it back if not.
---@param brain whim.Brain
---@param x number|table a coordinate, or a position
---@param y? number
---@param extra? nil
---@return boolean inside
function Tripwire:check(brain, x, y, extra)
  validate.self("wire:check", self, Tripwire, extra)
  local place, name = self._place, self._package.name
  brain = validate.object(place, "the brain", brain, "brain")
  if host.is_object(x) then
    validate.no_more("wire:check", y)
    x, y = x.x, x[self._second]
  end
  x, y = validate.number(place, "x", x), validate.number(place, self._second, y)
  local inside = self._contains(x, y)
  local grant = brain:_find_grant(name, self._grant.source)
  if inside and not grant then
    grant =
      brain:_grant(place, packages.check(place, "package", self._package), grants.read(place, self._grant))
  end
  if inside then
    grant.wire = self
  elseif grant then
    -- A wire that is built again is the same wire. One that is elsewhere is another.
    if grant.wire and grant.wire ~= self and grant.wire._contains(x, y) then
      validate.fail(place, "another wire has this name and grants the same package here (rename one)")
    end
    brain:_revoke(name, self._grant.source)
  end
  return inside and true or false
end

local function read_shape(place, definition, second)
  if definition.contains ~= nil then
    if definition.x or definition.y or definition.z or definition.radius then
      validate.fail(place, "give contains, or x, y and radius, not both")
    end
    return validate.optional(place, "contains", definition.contains, "function")
  end
  if second == "y" and definition.z ~= nil then validate.fail(place, 'z needs plane = "xz"') end
  local center_x = validate.number(place, "x", definition.x) + 0.0
  local center_y = validate.number(place, second, definition[second] or definition.y) + 0.0
  local radius = validate.number(place, "radius", definition.radius, { min = 0 }) + 0.0
  return function(x, y)
    return (x - center_x) * (x - center_x) + (y - center_y) * (y - center_y) <= radius * radius
  end
end

--- Makes a place that grants a package. It keeps no state, so it needs no saving.
---@param definition whim.TripwireDefinition
---@return whim.Tripwire
return function(definition)
  validate.keys("whim.tripwire", definition, KEYS)
  local name = validate.name("whim.tripwire", "name", definition.name)
  local place = "tripwire " .. text.quote(name)
  packages.check(place, "package", definition.package)
  local second = validate.word(place, "plane", definition.plane, { "xy", "xz" }, "xy"):sub(2)
  return fields.show({
    _place = place,
    _package = definition.package,
    _grant = { source = name, params = params.read(place, definition.params) },
    _second = second,
    _contains = read_shape(place, definition, second),
  }, Tripwire, { name = name, check = Tripwire.check })
end
