-- The map object. Whatever changes a map checks all its arguments first, and returns the map.
local Template = require "whim.map.template"
local check = require "whim.map.check"
local core = require "whim.backend"
local fields = require "whim.support.fields"
local merge = require "whim.support.merge"
local picture = require "whim.map.picture"
local queries = require "whim.map.queries"
local saved = require "whim.support.saved"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- An x, which a y then follows, or anything with the fields `x` and `y` (`z` on an "xz" map).
---@alias whim.Position number|table|userdata

---@class whim.Grid
---@field width integer in cells
---@field height integer in cells
---@field cell number a cell's side in world units
---@field x number the low corner
---@field y number
---@field plane "xy"|"xz"

---@class whim.Map: whim.Grid
---@field _grid whim.Grid the same fields, which are quicker to read here
---@field _second "y"|"z" the key of a position's second coordinate
---@field _walls? whim.Map
---@field _core userdata where `sample` in an expression looks for the grid
local Map = { __name = "whim.map" }
Map.__index = Map
fields.guard(
  Map,
  "map",
  { "width", "height", "cell", "x", "y", "plane", "outside", "like", "text", "legend" }
)

-- Each map's `_core`. Looking here tells a map from anything else sooner than getmetatable does.
local cores = setmetatable({}, { __mode = "k" })
Map._cores = cores

local floor, type = math.floor, type
local getmetatable, point, float, map_at = getmetatable, check.point, check.float, core.map_at
local map_shine = core.map_shine

local SAVE_VERSION = 2
local WHOLE = { whole = true }
local DIRECTIONS = { "up", "down" }
local STAMP_ALL_KEYS, SPREAD_KEYS, NO_OPTIONS = { "strength" }, { "decay", "keep" }, {}
local CONE_KEYS, DISTANCES_KEYS = { "facing", "angle" }, { "cost", "limit", "flee" }
local ANGLE, FLEE = { min = 0, max = 360 }, { default = 0, above = 0, max = 1000 }
-- A cell that lies on a cone's edge is in it, however the cosine rounds.
local EDGE_TOLERANCE = 1e-9
local DECAY, KEEP = { default = 0.1, min = 0 }, { default = 0.5, min = 0, max = 1 }

local function own_core(place, self, extra)
  if not cores[self] or extra ~= nil then validate.self(place, self, Map, extra) end
  return self._core
end

-- `x, y` or a position. A value may follow `x, y`, so that the results of `best` can be passed on.
local function only_point(place, self, x, y, value, extra)
  if not cores[self] then validate.self(place, self, Map) end
  local point_x, point_y, after = point(place, self, x, y, value, extra)
  if after and type(x) ~= "number" then validate.no_more(place, after) end
  return point_x, point_y
end

local function core_on_grid(place, self, other, extra)
  own_core(place, self, extra)
  if getmetatable(other) ~= Map then other = validate.object(place, "the other map", other, "map") end
  check.same_grid(place, "the two maps", self._grid, other._grid)
  return other._core
end

local function check_template(place, template)
  return getmetatable(template) == Template and template
    or validate.object(place, "the template", template, "template")
end

local function shape_for(place, self, template)
  local cell = self._grid.cell
  return getmetatable(template) == Template and template._shapes[cell]
    or check_template(place, template):_shape(place, cell)
end

local function check_options(place, options, keys)
  return options == nil and NO_OPTIONS or validate.keys(place, options, keys, "the options")
end

---@param self whim.Map
---@param x whim.Position
---@param y? number
---@return number
local function at(self, x, y, value, extra)
  local own = cores[self] or own_core("map:at", self)
  return y and extra == nil and map_at(own, x, y)
    or map_at(own, only_point("map:at", self, x, y, value, extra))
end

--- The value of the cell that holds a point, or `outside`.
Map.at = queries.shortcut("at", Map, at)

--- Sets the cell that holds a point, if there is one.
---@param x whim.Position
---@param y number
---@param value? number
---@return whim.Map
function Map:set(x, y, value, extra)
  if not cores[self] then validate.self("map:set", self, Map) end
  x, y, value = point("map:set", self, x, y, value, extra)
  core.map_set(self._core, x, y, float("map:set", "the value", value))
  return self
end

--- The centre of a cell. Cells count from 1.
---@param column integer
---@param row integer
---@return number x
---@return number y
function Map:center(column, row, extra)
  own_core("map:center", self, extra)
  column = validate.number("map:center", "column", column, WHOLE)
  row = validate.number("map:center", "row", row, WHOLE)
  return self.x + (column - 0.5) * self.cell, self.y + (row - 0.5) * self.cell
end

--- The cell that holds a point, or nil off the map.
---@param x whim.Position
---@param y? number
---@return integer? column
---@return integer? row
function Map:locate(x, y, value, extra)
  x, y = only_point("map:locate", self, x, y, value, extra)
  local grid = self._grid
  local column, row = (x + 0.0 - grid.x) / grid.cell, (y + 0.0 - grid.y) / grid.cell
  if column < 0 or column >= grid.width or row < 0 or row >= grid.height then return nil end
  return floor(column) + 1, floor(row) + 1
end

--- Shares a map whose nonzero cells are walls. Nil takes the walls away.
---@param walls? whim.Map
---@return whim.Map
function Map:set_walls(walls, extra)
  local own = own_core("map:set_walls", self, extra)
  core.map_set_walls(own, walls ~= nil and core_on_grid("map:set_walls", self, walls) or nil)
  self._walls = validate.open(walls)
  return self
end

--- Adds a template, centred on the cell that holds a point.
---@param template whim.Template
---@param x whim.Position
---@param y? number
---@param strength? number 1 unless given
---@return whim.Map
function Map:stamp(template, x, y, strength, extra)
  local place = "map:stamp"
  if not cores[self] then validate.self(place, self, Map) end
  local shape = shape_for(place, self, template)
  x, y, strength = point(place, self, x, y, strength, extra)
  core.map_stamp(self._core, shape, x, y, float(place, "strength", strength, 1))
  return self
end

local function refuse_unit(self, wording, units, index, strength)
  local place, unit = wording:format(index), rawget(units, index)
  check.fields(place, self, unit)
  if type(strength) == "string" then float(place, text.quote(strength), unit[strength]) end
  validate.fail(place, "its position and strength must be finite numbers each time they are read")
end

--- Stamps a template at each of a list of positions.
---@param template whim.Template
---@param units any[]
---@param options? { strength?: number|string } a number, or the name of each unit's field
---@return whim.Map
function Map:stamp_all(template, units, options, extra)
  local place = "map:stamp_all"
  local own = own_core(place, self, extra)
  local shape = shape_for(place, self, template)
  validate.long_list(place, "units", units)
  local strength = check_options(place, options, STAMP_ALL_KEYS).strength
  if type(strength) ~= "string" then strength = float(place, "strength", strength, 1) end
  local unusable = core.map_stamp_all(own, shape, units, strength, "x", self._second)
  if unusable then refuse_unit(self, "map:stamp_all, unit %d", units, unusable, strength) end
  return self
end

--- Like `stamp`, but by walking distance round walls.
---@param template whim.Template
---@param x whim.Position
---@param y? number
---@param strength? number 1 unless given
---@return whim.Map
function Map:flood(template, x, y, strength, extra)
  local place = "map:flood"
  local own = own_core(place, self)
  local curve = check_template(place, template):_falloff(place, self._grid.cell)
  x, y, strength = point(place, self, x, y, strength, extra)
  core.map_flood(own, curve, template.radius / self.cell, x, y, float(place, "strength", strength, 1))
  return self
end

-- A cone as csrc/core/map/sight.h has it. With no direction, there is no angle to be outside.
local function read_cone(place, self, options)
  if options == nil then return end
  validate.keys(place, options, CONE_KEYS, "the options")
  local angle = validate.number(place, "angle", options.angle, ANGLE)
  local across, down = check.fields(place, self, options.facing, "facing")
  local size = math.max(math.abs(across + 0.0), math.abs(down + 0.0))
  if size == 0 then return end
  across, down = across / size, down / size
  local length, cosine = math.sqrt(across * across + down * down), core.sin_turns(0.25 - angle / 720)
  return across / length, down / length, cosine * math.abs(cosine) - EDGE_TOLERANCE
end

---@class whim.Cone
---@field facing table|userdata a direction, such as `{ x = 1, y = 0 }`
---@field angle number the full width, in degrees

--- Like `stamp`, but on only the cells that are seen from there, past this map's walls.
---@param template whim.Template
---@param x whim.Position
---@param y? number
---@param strength? number|whim.Cone 1 unless given
---@param cone? whim.Cone
---@return whim.Map
function Map:shine(template, x, y, strength, cone, extra)
  local place = "map:shine"
  local own = extra == nil and cores[self] or own_core(place, self, extra)
  local shape = shape_for(place, self, template)
  if cone == nil and map_shine(own, shape, x, y, strength == nil and 1 or strength) then return self end
  if type(x) ~= "number" then
    y, strength, cone, extra = nil, y, strength, cone
  end
  x, y = point(place, self, x, y, nil, extra)
  map_shine(own, shape, x, y, float(place, "strength", strength, 1), read_cone(place, self, cone))
  return self
end

---@class whim.DistanceOptions
---@field cost? whim.Map what a world unit of walking costs in each cell; 1 unless given
---@field limit? number cells that are further are left at `math.huge`
---@field flee? number makes a field that leads away; 1.2 is usual

--- Sets each cell to its walking distance from the nearest goal, or to `math.huge` if there is no way.
---@param goals any[] positions
---@param options? whim.DistanceOptions
---@return whim.Map
function Map:distances(goals, options, extra)
  local place = "map:distances"
  local own = own_core(place, self, extra)
  validate.long_list(place, "goals", goals)
  options = check_options(place, options, DISTANCES_KEYS)
  local cost = options.cost ~= nil
    and core_on_grid(place, self, validate.object(place, "cost", options.cost, "map"))
  if cost == own then validate.fail(place, "cost is the map that would be overwritten (use another)") end
  local limit = check.distance(place, "limit", options.limit) or math.huge
  local flee = validate.number(place, "flee", options.flee, FLEE)
  local x, y, value = core.map_distances(own, cost, goals, flee, "x", self._second, limit / self._grid.cell)
  if value then
    local wording = "the cost at %s, %s is %s (make every cell of floor above 0; invert turns a new map to 1)"
    validate.fail(place, wording, text.number(x), text.number(y), text.number(value))
  end
  if x then refuse_unit(self, "map:distances, goal %d", goals, x) end
  return self
end

---@return whim.Map
function Map:clear(extra)
  core.map_clear(own_core("map:clear", self, extra))
  return self
end

---@param factor number
---@return whim.Map
function Map:scale(factor, extra)
  local own = own_core("map:scale", self, extra)
  if float("map:scale", "the factor", factor) == 0 then return self:clear() end -- infinite cells too
  core.map_scale(own, factor)
  return self
end

---@param other whim.Map
---@param factor? number what `other` is multiplied by; 1 unless given
---@return whim.Map
function Map:add(other, factor, extra)
  local cells = core_on_grid("map:add", self, other, extra)
  factor = float("map:add", "the factor", factor, 1)
  if factor ~= 0 then core.map_add(self._core, cells, factor) end -- 0 times an infinite cell is NaN
  return self
end

---@param other whim.Map
---@return whim.Map
function Map:multiply(other, extra)
  local cells = core_on_grid("map:multiply", self, other, extra)
  core.map_multiply(self._core, cells)
  return self
end

--- Rescales so that the least cell is 0 and the greatest 1. A flat map becomes 0.
---@return whim.Map
function Map:normalize(extra)
  core.map_normalize(own_core("map:normalize", self, extra))
  return self
end

--- Replaces each value v with 1 - v.
---@return whim.Map
function Map:invert(extra)
  core.map_invert(own_core("map:invert", self, extra))
  return self
end

--- Averages each cell with its neighbours, by weights of 1 2 1 along each axis.
---@return whim.Map
function Map:blur(extra)
  core.map_blur(own_core("map:blur", self, extra))
  return self
end

--- Moves influence one cell outwards, never through walls.
---@param options? { decay?: number, keep?: number } 0.1 for each world unit, and 0.5, unless given
---@return whim.Map
function Map:spread(options, extra)
  local place = "map:spread"
  local own = own_core(place, self, extra)
  options = check_options(place, options, SPREAD_KEYS)
  local decay = validate.number(place, "decay", options.decay, DECAY)
  core.map_spread(own, decay, validate.number(place, "keep", options.keep, KEEP))
  return self
end

--- The centre and value of the walkable neighbour that climbs, or falls, most. Nil if none does.
---@param x whim.Position
---@param y? number|"up"|"down"
---@param direction? "up"|"down"
---@return number? x
---@return number? y
---@return number? value
function Map:step(x, y, direction, extra)
  if not cores[self] then validate.self("map:step", self, Map) end
  x, y, direction = point("map:step", self, x, y, direction, extra)
  local down = validate.word("map:step", "direction", direction, DIRECTIONS, "up") == "down"
  return core.map_step(self._core, x, y, down)
end

--- Whether no nonzero cell of this map lies between the cells of two points. False if one is off the map.
---@param x whim.Position
---@param y whim.Position the second point, if the first is a table
---@param to_x? any
---@param to_y? any
---@return boolean
function Map:sees(x, y, to_x, to_y, extra)
  if not cores[self] then validate.self("map:sees", self, Map) end
  if type(x) == "number" then
    x, y = point("map:sees", self, x, y)
  else
    to_x, to_y, extra = y, to_x, to_y
    x, y = check.fields("map:sees", self, x)
  end
  return core.sees(self._core, x, y, only_point("map:sees", self, to_x, to_y, extra))
end

--- The centre and value of the greatest cell that is no wall.
Map.best = queries.extreme("map:best", Map, false)
--- The centre and value of the least cell that is no wall.
Map.worst = queries.extreme("map:worst", Map, true)
--- The best few places, `spacing` apart.
Map.top = queries.top("map:top", Map)
--- The connected patches of cells of at least a threshold, strongest first.
Map.regions = queries.regions("map:regions", Map)

--- Every cell, row by row.
---@param out? number[] where to write
---@return number[]
function Map:to_array(out, extra)
  local own = own_core("map:to_array", self, extra)
  out = core.map_read(own, validate.optional("map:to_array", "out", out, "table"))
  for i = #out, self.width * self.height + 1, -1 do
    out[i] = nil
  end
  return out
end

--- Sets every cell, row by row.
---@param array number[]
---@return whim.Map
function Map:from_array(array, extra)
  local place = "map:from_array"
  local own = own_core(place, self, extra)
  if validate.long_list(place, "the array", array) ~= self.width * self.height then
    local wording = "the array has %d entries, and a map of %d by %d needs %d (one flat list, row by row)"
    validate.fail(place, wording, #array, self.width, self.height, self.width * self.height)
  end
  local unusable = core.map_write(own, array)
  if unusable then float(place, "entry " .. unusable, rawget(array, unusable)) end
  return self
end

--- The map as lines of text.
---@param options? whim.PictureOptions
---@return string
function Map:to_text(options, extra)
  own_core("map:to_text", self, extra)
  return picture.draw("map:to_text", self, options)
end

--- Sets every cell from lines of text.
---@param source string|string[]
---@param legend? table<string, number> "." is 0, "#" is 1 and digits are themselves, unless given
---@return whim.Map
function Map:from_text(source, legend, extra)
  local own = own_core("map:from_text", self, extra)
  local values, width, height = picture.read("map:from_text", source, legend)
  if width ~= self.width or height ~= self.height then
    local wording = "the text is %d by %d cells, and this map is %d by %d (make a map of that size)"
    validate.fail("map:from_text", wording, width, height, self.width, self.height)
  end
  core.map_write(own, values)
  return self
end

--- The cells, to the bit, as plain data. Walls are a map of their own, and are not in it.
---@return table
function Map:save()
  local data = { whim = "map", version = SAVE_VERSION, cells = core.map_pack(own_core("map:save", self)) }
  data.width, data.height, data.plane = self.width, self.height, self.plane
  data.cell, data.x, data.y =
    saved.write_number(self.cell), saved.write_number(self.x), saved.write_number(self.y)
  return data
end

---@param data table what `save` returned
---@return whim.Map
function Map:restore(data)
  local place = "map:restore"
  local own = own_core(place, self)
  local version = validate.save(place, data, "map", SAVE_VERSION)
  local grid = merge(self._grid)
  grid.width, grid.height = data.width, data.height
  if version > 1 then -- version 1 has only the size
    grid.plane, grid.cell = data.plane, saved.read_number(place, "cell", data.cell)
    grid.x, grid.y = saved.read_number(place, "x", data.x), saved.read_number(place, "y", data.y)
  end
  check.same_grid(place, "the save and this map", grid, self, "make a map like the saved one")
  if type(data.cells) ~= "string" or not core.map_unpack(own, data.cells) then
    validate.fail(place, "the save is damaged: its cells are not what save wrote")
  end
  return self
end

return Map
