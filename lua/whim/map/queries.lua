-- The questions that maps and recipes both answer. Both have `_core` and `_second`. A recipe
-- also has `_centred`, the name of a template, if it uses one.
local check = require "whim.map.check"
local core = require "whim.backend"
local identity = require "whim.support.identity"
local limits = require "whim.support.limits"
local order = require "whim.support.order"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- A cell's centre and value. On an "xz" map it has `z` in place of `y`.
---@class whim.Place
---@field x number
---@field y? number
---@field z? number
---@field value number

--- Its position is that of its peak.
---@class whim.Region
---@field cells integer
---@field total number
---@field peak number
---@field x number
---@field y? number
---@field z? number

local queries = {}

local type, point, query_best = type, check.point, core.query_best
-- LuaJIT compiles the checks away, and then reads a position faster than C can.
local map_shortcut = not rawget(_G or {}, "jit") and core.map_shortcut
local TOP_COUNT = { whole = true, min = 0, max = limits.top_places }
local TOP_KEYS, NO_OPTIONS = { "radius", "spacing" }, {}

local function asker(place, subject, x, y, after, extra)
  if x ~= nil or y ~= nil or extra ~= nil then return point(place, subject, x, y, after, extra) end
  if subject._centred then
    validate.fail(place, "the template %s is centred on the asker (pass x, y)", text.quote(subject._centred))
  end
  return nil, nil, after
end

local function check_radius(place, x, radius)
  if radius ~= nil and not x then validate.fail(place, "a radius needs a centre (pass x, y)") end
  return check.distance(place, "radius", radius)
end

--- Checks `[x, y [, radius]]`.
---@param place string
---@param subject whim.Map|whim.Recipe
---@return number? x
---@return number? y
---@return number? radius
local function window(place, subject, x, y, radius, extra)
  x, y, radius = asker(place, subject, x, y, radius, extra)
  return x, y, check_radius(place, x, radius)
end
queries.window = window

--- A method, behind the core's quicker form of it where the core has one.
---@generic Method: function
---@param name "at"|"best"|"worst"
---@param class table
---@param checked Method
---@return Method
function queries.shortcut(name, class, checked)
  return map_shortcut and map_shortcut(name, class._cores, checked) or checked
end

--- Makes `best`, or `worst`.
---@param place string
---@param class table
---@param least boolean
---@return fun(self: table, x?: whim.Position, y?: number, radius?: number): number?, number?, number?
function queries.extreme(place, class, least)
  return queries.shortcut(least and "worst" or "best", class, function(self, x, y, radius, extra)
    validate.self(place, self, class)
    x, y, radius = window(place, self, x, y, radius, extra)
    return query_best(self._core, x, y, radius, least)
  end)
end

-- As a target, a place is the same as an earlier one in its cell, whatever its value is now.
local function as_places(list)
  for i = 1, #list do
    setmetatable(list[i], identity.Place)
  end
  return list
end

local function is_options(value)
  return type(value) == "table" and value.x == nil and (value.radius or value.spacing or not next(value))
end

--- Makes `top`.
---@param place string
---@param class table
---@return fun(self: table, count: integer, x?: whim.Position, y?: number|table, options?: table, _?: nil): whim.Place[]
function queries.top(place, class)
  return function(self, count, x, y, options, extra)
    validate.self(place, self, class)
    count = validate.number(place, "the count", count, TOP_COUNT)
    if y == nil and options == nil and is_options(x) then
      x, options = nil, x
    end
    x, y, options = asker(place, self, x, y, options, extra)
    options = validate.keys(place, options == nil and NO_OPTIONS or options, TOP_KEYS, "the options")
    local spacing = check.distance(place, "spacing", options.spacing) or 0
    return as_places(core.query_top(self._core, x, y, check_radius(place, x, options.radius), count, spacing))
  end
end

-- Infinities of both signs total NaN, which goes last so that the order stays an order.
local function stronger(a, b)
  return a.total > b.total or (a.total == a.total and b.total ~= b.total)
end

--- Makes `regions`.
---@param place string
---@param class table
---@return fun(self: table, threshold: number, x?: whim.Position, y?: number, radius?: number, _?: nil): whim.Region[]
function queries.regions(place, class)
  return function(self, threshold, x, y, radius, extra)
    validate.self(place, self, class)
    threshold = check.float(place, "the threshold", threshold)
    x, y, radius = window(place, self, x, y, radius, extra)
    return as_places(order.sorted(core.query_regions(self._core, x, y, radius, threshold), stronger))
  end
end

return queries
