-- Hits and misses that never stray far from their rate.
--
-- `_owed` is the hits that the chance has promised, less those given. It tilts the odds by
-- (1 + owed) / (1 - owed), so a hit is certain at 1 and impossible at -1. It therefore stays
-- between p - 2 and p + 1, which bounds both the error in the rate and the length of a streak.
local class = require "whim.chance.filter.class"
local core = require "whim.backend"
local rate = require "whim.chance.filter.rate"
local saved = require "whim.support.saved"
local validate = require "whim.support.validate"

---@class whim.ChanceFilter: whim.RateFilter
---@field _owed number
local Chance = class.define()

local OWED = { min = -2, max = 2 }

local uniform = core.rng_uniform

--- Whether this try is a hit.
---@param chance? number a new chance, for this try and those after it
---@return boolean
function Chance:next(chance)
  if getmetatable(self) ~= Chance then validate.self("filter:next", self, Chance) end
  local p, owed = rate.current(self, chance), self._owed
  if p == 0 or p == 1 then return p == 1 end
  local to_hit, to_miss = p * (1 + owed), (1 - p) * (1 - owed)
  local roll = uniform(self._rng._core)
  local hit = to_miss <= 0 or (to_hit > 0 and roll * (to_hit + to_miss) < to_hit)
  self._owed = owed + (hit and p - 1 or p)
  return hit
end

function Chance:_state()
  return rate.write(self, { owed = saved.write_number(self._owed) })
end

function Chance._read_state(_, place, data)
  return rate.read(place, data, { _owed = saved.read_number(place, "owed", data.owed, OWED) })
end

--- Booleans with no long streaks, at the true long-run rate.
---@param options whim.RateOptions
---@return whim.ChanceFilter
return function(options)
  return rate.new(Chance, "whim.filter.chance", options, { _owed = 0 })
end
