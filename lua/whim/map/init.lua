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
  local grid = core.map(
    width,
    height,
    validate.number(PLACE, "cell", options.cell, { default = 1, above = 0 }),
    validate.number(PLACE, "x", options.x, { default = 0 }),
    validate.number(PLACE, "y", options.y, { default = 0 }),
    validate.number(PLACE, "outside", options.outside, { default = 0 }),
    validate.word(PLACE, "plane", options.plane, { "xy", "xz" }, "xy") == "xz"
  )
  return setmetatable({ width = width, height = height, _core = grid }, Map)
end
