-- A recipe holds no cells: each question reads the maps as they are then.
local Map = require "whim.map.class"
local build_curve = require "whim.curve.build"
local check = require "whim.map.check"
local compile = require "whim.map.recipe.code"
local core = require "whim.backend"
local fields = require "whim.support.fields"
local functions = require "whim.expression.functions"
local order = require "whim.support.order"
local parser = require "whim.expression.parser"
local queries = require "whim.map.queries"
local sampled = require "whim.curve.sampled"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Recipe
---@field _core userdata
---@field _grid whim.Map one of its maps
---@field _second "y"|"z" as its maps have it
---@field _centred? string the name of a template that it uses
local Recipe = { __name = "whim.recipe" }
Recipe.__index = Recipe
fields.guard(Recipe, "recipe")
-- Each recipe's `_core`, as Map keeps its own.
Recipe._cores = setmetatable({}, { __mode = "k" })

--- The centre and value of the window's greatest cell that is no wall.
Recipe.best = queries.extreme("recipe:best", Recipe, false)
--- The centre and value of the window's least cell that is no wall.
Recipe.worst = queries.extreme("recipe:worst", Recipe, true)
--- The window's best few places, `spacing` apart.
Recipe.top = queries.top("recipe:top", Recipe)
--- The window's connected patches of cells of at least a threshold, strongest first.
Recipe.regions = queries.regions("recipe:regions", Recipe)

--- The value in the cell that holds a point.
---@param x whim.Position
---@param y? number
---@param radius? number bounds the window that `normalize` measures
---@return number
function Recipe:at(x, y, radius, extra)
  validate.self("recipe:at", self, Recipe)
  x, y, radius = check.point("recipe:at", self._grid, x, y, radius, extra)
  return core.query_at(self._core, x, y, check.distance("recipe:at", "radius", radius))
end

--- Writes the window's cells to a map, which may be one of the recipe's own.
---@param map whim.Map
---@param x? whim.Position
---@param y? number
---@param radius? number
---@return whim.Map map
function Recipe:into(map, x, y, radius, extra)
  local place = "recipe:into"
  validate.self(place, self, Recipe)
  local into = Map._cores[map] and map or validate.object(place, "the map", map, "map")
  check.same_grid(place, "the recipe and the map", self._grid, into)
  x, y, radius = queries.window(place, self, x, y, radius, extra)
  core.query_into(self._core, x, y, radius, into._core)
  return map
end

local PLACE = "whim.recipe"
local CURVE_SPECS = { string = true, table = true, ["function"] = true }

local function place_of(name)
  return ("%s, layer %s"):format(PLACE, text.quote(name))
end

local function read_layer(name, layer)
  local kind = text.kind(layer)
  if kind == "map" or kind == "template" or kind == "curve" then return layer end
  if type(layer) == "number" then return check.float(place_of(name), "it", layer) end
  if kind or not CURVE_SPECS[type(layer)] then
    validate.refuse(place_of(name), "it", "a map, a template, a number or a curve", layer)
  end
  return build_curve(place_of(name), layer)
end

local function read_layers(given)
  validate.table(PLACE, "the second argument", given, "a table of layers, as in { threat = map }")
  local layers, names = {}, {}
  local callable = { normalize = { usage = "normalize(x)", min = 1, max = 1, formula = "NORMALIZE" } }
  for name, callee in pairs(functions.BY_NAME) do
    callable[name] = callee.formula and callee or nil
  end
  for _, name in ipairs((order.keys(given))) do
    if type(name) ~= "string" then validate.fail(PLACE, "each layer needs a name, as in { threat = map }") end
    layers[name] = read_layer(name, given[name])
    if text.kind(layers[name]) == "curve" then
      callable[name] = { usage = name .. "(x)", min = 1, max = 1 }
    else
      names[name] = true
    end
  end
  return layers, { names = names, functions = callable }
end

local function common_grid(sources, layers)
  local first
  for _, name in ipairs(sources) do
    if text.kind(layers[name]) == "map" then
      first = first or name
      check.same_grid(PLACE, text.quote(first) .. " and " .. text.quote(name), layers[first], layers[name])
    end
  end
  if not first then validate.fail(PLACE, "the recipe uses no map, so it has no cells (use at least one)") end
  return layers[first]
end

--- An expression over maps, templates, numbers and curves, which is worked out only where asked.
---@param source string
---@param layers table<string, whim.Map|whim.Template|number|whim.CurveSpec>
---@return whim.Recipe
return function(source, layers)
  if type(source) ~= "string" then
    validate.refuse(PLACE, "the recipe", "an expression in a string", source)
  end
  local named, dialect = read_layers(layers)
  local tree = parser.parse(PLACE, source, dialect)
  local code, sources = compile(PLACE, tree)
  local recipe, operands = { _grid = common_grid(sources, named) }, {}
  for i, name in ipairs(sources) do
    local layer = named[name] or name ---@type any
    local kind = text.kind(layer)
    if kind == "template" then recipe._centred = recipe._centred or name end
    operands[i] = kind == "map" and layer._core
      or kind == "template" and layer:_shape(place_of(name), recipe._grid.cell)
      or kind == "curve" and sampled(place_of(name), layer)
      or layer
  end
  recipe._second = recipe._grid._second
  recipe._core = core.recipe(code, operands)
  if not recipe._core then parser.fail(PLACE, tree, "nested too deeply to work out (split it up)") end
  Recipe._cores[recipe] = recipe._core
  return setmetatable(recipe, Recipe)
end
