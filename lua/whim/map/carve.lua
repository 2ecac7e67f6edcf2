-- Caves. csrc/core/map/carve.h says how they are dug.
local core = require "whim.backend"
local limits = require "whim.support.limits"
local new_map = require "whim.map"
local streams = require "whim.chance.streams"
local validate = require "whim.support.validate"

local PLACE = "whim.carve"
local KEYS =
  { "width", "height", "coverage", "seed", "rng", "center_bias", "straight_bias", "cell", "x", "y", "plane" }
local SIDE = { whole = true, min = 1, max = limits.map_side }

local function share(options, name, default)
  return validate.number(PLACE, name, options[name], { default = default, min = 0, max = 1 })
end

---@class whim.CarveOptions: whim.SeedOptions
---@field width integer in cells
---@field height integer in cells
---@field coverage? number the share of all cells that are floor; 0.4 unless given
---@field center_bias? number from 0 (sprawling) to 1 (one round hall); 0.1 unless given
---@field straight_bias? number from 0 (caverns) to 1 (long galleries); 0.3 unless given
---@field cell? number as for `whim.map`
---@field x? number
---@field y? number
---@field plane? "xy"|"xz"

--- A cave dug by a drunkard's walk: 1 for wall and outside, 0 for floor, with all floor connected.
---@param options whim.CarveOptions
---@return whim.Map
return function(options)
  validate.keys(PLACE, options, KEYS)
  local width = validate.number(PLACE, "width", options.width, SIDE)
  local height = validate.number(PLACE, "height", options.height, SIDE)
  local floor = math.floor(share(options, "coverage", 0.4) * (width * height) + 0.5)
  local center_bias, straight_bias = share(options, "center_bias", 0.1), share(options, "straight_bias", 0.3)
  local map = new_map {
    width = width,
    height = height,
    outside = 1,
    cell = options.cell,
    x = options.x,
    y = options.y,
    plane = options.plane,
  }
  core.carve(map._core, streams.private(PLACE, options)._core, floor, center_bias, straight_bias)
  return map
end
