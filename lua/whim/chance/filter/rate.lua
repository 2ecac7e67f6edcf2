-- The chance of a filter of hits and misses. `next` may change it, and only such a change is saved,
-- so that a retuned definition reaches old saves.
local class = require "whim.chance.filter.class"
local saved = require "whim.support.saved"
local validate = require "whim.support.validate"

---@class whim.RateOptions: whim.FilterOptions
---@field chance number from 0 to 1

---@class whim.RateFilter: whim.Filter
---@field _defined number
---@field _changed number|false

local rate = {}

local KEYS = { "chance", "seed", "rng" }
local PROBABILITY = { min = 0, max = 1 }

---@param Kind table
---@param place string
---@param options whim.RateOptions
---@param fields table
---@return any
function rate.new(Kind, place, options, fields)
  validate.keys(place, options, KEYS)
  fields._defined, fields._changed = validate.number(place, "chance", options.chance, PROBABILITY), false
  return class.new(Kind, place, options, fields)
end

--- The chance for this try, given the argument of `next`.
---@param filter whim.RateFilter
---@param chance any
---@return number
function rate.current(filter, chance)
  if chance ~= nil then filter._changed = validate.number("filter:next", "chance", chance, PROBABILITY) end
  return filter._changed or filter._defined
end

---@param filter whim.RateFilter
---@param data table
---@return table data
function rate.write(filter, data)
  if filter._changed then
    data.chance = saved.write_number(filter._changed --[[@as number]])
  end
  return data
end

---@param place string
---@param data table
---@param fields table
---@return table fields
function rate.read(place, data, fields)
  fields._changed = data.chance ~= nil and saved.read_number(place, "chance", data.chance, PROBABILITY)
  return fields
end

return rate
