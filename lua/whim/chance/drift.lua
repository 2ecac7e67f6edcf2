-- A value that wanders smoothly in time: one random level a period, joined by Perlin's fade.
-- Gradient noise would come back to the middle of its range once every period, like a clock.
local core = require "whim.backend"
local fields = require "whim.support.fields"
local range = require "whim.chance.range"
local streams = require "whim.chance.streams"
local validate = require "whim.support.validate"

---@class whim.Drift
---@field _rng whim.Rng each level is a stream split from it
---@field _scratch userdata
---@field _period number
---@field _phase number
---@field _min number
---@field _max number
---@field _span number
---@field _index? number the period that `_from` and `_to` belong to
---@field _from number
---@field _to number
local Drift = { __name = "whim.drift" }
Drift.__index = Drift

local PLACE = "whim.drift"
local KEYS = { "seed", "rng", "period", "min", "max" }

fields.guard(Drift, "drift", KEYS)

local function level(self, index)
  core.rng_seed(self._scratch, index, self._rng._core)
  return self._min + self._span * core.rng_uniform(self._scratch)
end

--- The value at a time, from `min` to `max`. Times may be asked in any order.
---@param now number
---@return number
function Drift:at(now, extra)
  if getmetatable(self) ~= Drift or extra ~= nil then validate.self("drift:at", self, Drift, extra) end
  if type(now) ~= "number" or now - now ~= 0 then validate.number("drift:at", "now", now) end
  local position = now / self._period + self._phase
  local index = math.floor(position) + 0.0
  if index ~= self._index then
    validate.number("drift:at", "now / period", position)
    self._index, self._from, self._to = index, level(self, index), level(self, index + 1)
  end
  local t = position - index
  local value = self._from + (self._to - self._from) * (t * t * t * (t * (t * 6 - 15) + 10))
  return value < self._min and self._min or value > self._max and self._max or value
end

---@class whim.DriftOptions: whim.SeedOptions
---@field period? number the time from one level to the next; 1 unless given
---@field min? number 0 unless given
---@field max? number 1 unless given

--- A smooth, aimless change over time, for moods and attention.
---@param options? whim.DriftOptions
---@return whim.Drift
return function(options)
  options = validate.keys(PLACE, options == nil and {} or options, KEYS)
  local period = validate.number(PLACE, "period", options.period, { default = 1, above = 0 })
  local min, span, max = range.of(PLACE, options)
  local rng = streams.private(PLACE, options)
  return setmetatable({
    _rng = rng,
    _scratch = core.rng(),
    _period = period,
    _phase = rng:random(),
    _min = min,
    _max = max,
    _span = span,
  }, Drift)
end
