local Map = require "whim.map.class"
local core = require "whim.backend"
local limits = require "whim.support.limits"
local validate = require "whim.support.validate"

local PLACE = "whim.map"
local KEYS = { "width", "height", "cell", "x", "y", "outside", "plane" }
local SIDE = { whole = true, min = 1, max = limits.map_side }

--- An influence map, with every cell 0.
---@param options table
---@return whim.Map
return function(options)
  validate.keys(PLACE, options, KEYS)
  local width = validate.number(PLACE, "width", options.width, SIDE)
  local height = validate.number(PLACE, "height", options.height, SIDE)
  if width * height > limits.map_cells then
    validate.fail(
      PLACE,
      "%d by %d is past the limit of %d cells (use larger cells)",
      width,
      height,
      limits.map_cells
    )
  end
  local map = {
    width = width,
    height = height,
    cell = validate.number(PLACE, "cell", options.cell, { default = 1, above = 0 }),
    x = validate.number(PLACE, "x", options.x, { default = 0 }),
    y = validate.number(PLACE, "y", options.y, { default = 0 }),
    plane = validate.word(PLACE, "plane", options.plane, { "xy", "xz" }, "xy"),
  }
  local outside = validate.number(PLACE, "outside", options.outside, { default = 0 })
  map._core = core.map(width, height, map.cell, map.x, map.y, outside, map.plane == "xz")
  return setmetatable(map, Map)
end
