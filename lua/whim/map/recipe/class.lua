-- The recipe object. It holds no cells: each question reads the maps as they are then.
local Map = require "whim.map.class"
local check = require "whim.map.check"
local core = require "whim.backend"
local fields = require "whim.support.fields"
local queries = require "whim.map.queries"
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
  local into = getmetatable(map) == Map and map or validate.object(place, "the map", map, "map")
  check.same_grid(place, "the recipe and the map", self._grid, into)
  x, y, radius = queries.window(place, self, x, y, radius, extra)
  core.query_into(self._core, x, y, radius, into._core)
  return map
end

return Recipe
