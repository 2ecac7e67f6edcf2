-- Filters of hits and misses. `next` may change the chance, and only such a change is saved, so that a
-- retuned definition reaches old saves.
local class = require "whim.chance.filter.class"
local core = require "whim.backend"
local crit = require "whim.chance.filter.crit"
local saved = require "whim.support.saved"
local validate = require "whim.support.validate"

---@class whim.RateOptions: whim.SeedOptions
---@field chance number from 0 to 1

---@class whim.RateFilter: whim.Filter
---@field _defined number
---@field _changed number|false
---@field _last number the chance of the last try that counted; 0 before the first

---@class whim.ChanceFilter: whim.RateFilter
---@field _owed number the hits that the chances have promised, less those given
---@field _varied boolean whether it has been asked more than one chance
local Chance = class.define(2)

---@class whim.CritFilter: whim.RateFilter
---@field _misses number since the last hit
---@field _constant number the C of `_last`
local Crit = class.define(2)

local KEYS = { "chance", "seed", "rng" }
local PROBABILITY, OWED, MISSES = { min = 0, max = 1 }, { min = -2, max = 2 }, { whole = true, min = 0 }

local uniform = core.rng_uniform

-- Checks the arguments of `next`, and takes its new chance.
local function change(self, Kind, chance, extra)
  if getmetatable(self) ~= Kind or extra ~= nil then validate.self("filter:next", self, Kind, extra) end
  self._changed = validate.number("filter:next", "chance", chance, PROBABILITY)
end

local function write(self, data)
  data.chance = self._changed and saved.write_number(self._changed) or nil
  data.last = saved.write_number(self._last)
  return data
end

local function read(place, data, state)
  state._changed = data.chance ~= nil and saved.read_number(place, "chance", data.chance, PROBABILITY)
  state._last = data.version == 1 and 0 or saved.read_number(place, "last", data.last, PROBABILITY)
  return state
end

local function new(Kind, place, options, state)
  validate.keys(place, options, KEYS)
  state._defined = validate.number(place, "chance", options.chance, PROBABILITY)
  state._changed, state._last = false, 0
  return class.new(Kind, place, options, state)
end

--- Whether this try is a hit.
---@param chance? number a new chance, for this try and those after it
---@return boolean
function Chance:next(chance, extra)
  if chance ~= nil or getmetatable(self) ~= Chance then change(self, Chance, chance, extra) end
  local p = self._changed or self._defined
  if p == 0 or p == 1 then return p == 1 end
  if p ~= self._last then
    self._varied, self._last = self._last ~= 0, p
  end
  local owed, roll = self._owed, uniform(self._rng._core)
  local hit
  if not self._varied then
    -- The odds tilt by (1 + owed) / (1 - owed), so `owed` stays between p - 2 and p + 1. That bounds both
    -- the error in the rate and the length of a streak.
    local to_hit, to_miss = p * (1 + owed), (1 - p) * (1 - owed)
    hit = to_miss <= 0 or (to_hit > 0 and roll * (to_hit + to_miss) < to_hit)
  elseif owed >= 0 then
    -- The tilt would pay what one chance owes on the tries of another. Chromy's sequential sampling keeps
    -- the mean of `owed` at 0 before every try, so each has exactly its own chance.
    hit = roll * (1 - owed) < p
  else
    hit = roll * (1 + owed) < owed + p
  end
  self._owed = owed + (hit and p - 1 or p)
  return hit
end

function Chance:_state()
  return write(self, { owed = saved.write_number(self._owed), varied = self._varied })
end

function Chance._read_state(_, place, data)
  if data.version > 1 and type(data.varied) ~= "boolean" then saved.damaged(place, "varied") end
  local owed = saved.read_number(place, "owed", data.owed, OWED)
  return read(place, data, { _owed = owed, _varied = data.varied == true })
end

--- Whether this try is a hit.
---@param chance? number a new chance, for this try and those after it
---@return boolean
function Crit:next(chance, extra)
  if chance ~= nil or getmetatable(self) ~= Crit then change(self, Crit, chance, extra) end
  local p = self._changed or self._defined
  -- A try that could not hit is no miss, or swinging a stick would bank a certain crit.
  if p == 0 then return false end
  local generator = self._rng._core
  if p ~= self._last then
    local constant = crit.constant(p)
    if self._last ~= 0 then
      self._misses = crit.convert(self._misses + uniform(generator), self._last, self._constant, p, constant)
    end
    self._last, self._constant = p, constant
  end
  local tries = self._misses + 1.0
  local hit = uniform(generator) < self._constant * tries
  self._misses = hit and 0 or tries
  return hit
end

function Crit:_state()
  return write(self, { misses = saved.write_number(self._misses) })
end

function Crit._read_state(_, place, data)
  local state = read(place, data, { _misses = saved.read_number(place, "misses", data.misses, MISSES) })
  state._constant = crit.constant(state._last)
  return state
end

local hits = {}

--- Booleans with no long streaks, at the true long-run rate.
---@param options whim.RateOptions
---@return whim.ChanceFilter
function hits.chance(options)
  return new(Chance, "whim.filter.chance", options, { _owed = 0, _varied = false })
end

--- Booleans where the n-th try since a hit succeeds with chance C n, and C makes the rate true.
---@param options whim.RateOptions
---@return whim.CritFilter
function hits.crit(options)
  return new(Crit, "whim.filter.crit", options, { _misses = 0, _constant = 0 })
end

return hits
