local Map = require "whim.map.class"
local check = require "whim.map.check"
local core = require "whim.backend"
local fields = require "whim.support.fields"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local picture = require "whim.map.picture"
local validate = require "whim.support.validate"

local PLACE = "whim.map"
local KEYS = { "width", "height", "cell", "x", "y", "outside", "plane", "like", "text", "legend" }
local DEFAULTS = { cell = 1, x = 0, y = 0, plane = "xy" }

local function side(options, name, default)
  local rule = { whole = true, min = 1, max = limits.map_side }
  return validate.number(PLACE, name, options[name] == nil and default or options[name], rule)
end

local function grid_of(options, like, width, height)
  local grid = {
    width = side(options, "width", like.width or width),
    height = side(options, "height", like.height or height),
    cell = validate.number(PLACE, "cell", options.cell, { default = like.cell, above = 0 }),
    x = validate.number(PLACE, "x", options.x, { default = like.x }),
    y = validate.number(PLACE, "y", options.y, { default = like.y }),
    plane = validate.word(PLACE, "plane", options.plane, { "xy", "xz" }, like.plane),
  }
  if grid.width * grid.height > limits.map_cells then
    local wording = "%d by %d is past the limit of %d cells (use larger cells)"
    validate.fail(PLACE, wording, grid.width, grid.height, limits.map_cells)
  end
  if math.max(grid.x, grid.y) + math.max(grid.width, grid.height) * (grid.cell + 0.0) == math.huge then
    validate.fail(PLACE, "the far corner is past the largest number (use smaller cells)")
  end
  return grid
end

---@class whim.MapOptions
---@field width? integer in cells
---@field height? integer in cells
---@field cell? number a cell's side in world units; 1 unless given
---@field x? number the low corner; 0 unless given
---@field y? number
---@field plane? "xy"|"xz" which fields of a position are read
---@field outside? number the value off the map; 0 unless given
---@field like? whim.Map gives whichever of the size, cell, corner and plane are left out
---@field text? string|string[] the cells, as `from_text` reads them; it gives the size too
---@field legend? table<string, number>

--- An influence map. Every cell is 0, unless there is a `text`.
---@param options whim.MapOptions
---@return whim.Map
return function(options)
  validate.keys(PLACE, options, KEYS)
  local like = options.like == nil and DEFAULTS or validate.object(PLACE, "like", options.like, "map")
  local values, width, height
  if options.text ~= nil or options.legend ~= nil then
    values, width, height = picture.read(PLACE, options.text, options.legend)
  end
  local grid = grid_of(options, like, width, height)
  if values and (width ~= grid.width or height ~= grid.height) then
    validate.fail(PLACE, "the text is %d by %d cells, not %d by %d", width, height, grid.width, grid.height)
  end
  local outside = check.float(PLACE, "outside", options.outside, 0)
  local cells = core.map(grid.width, grid.height, grid.cell, grid.x, grid.y, outside, grid.plane == "xz")
  if values then core.map_write(cells, values) end
  local map = { _core = cells, _grid = grid, _second = grid.plane:sub(2) }
  Map._cores[map] = cells
  -- With the methods beside the fields, a call finds its method in one step.
  return fields.show(map, Map, merge(Map, grid))
end
