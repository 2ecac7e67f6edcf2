-- Hits that grow likelier with every miss.
local class = require "whim.chance.filter.class"
local core = require "whim.backend"
local crit_constant = require "whim.chance.filter.crit_constant"
local rate = require "whim.chance.filter.rate"
local saved = require "whim.support.saved"
local validate = require "whim.support.validate"

---@class whim.CritFilter: whim.RateFilter
---@field _misses integer since the last hit
---@field _solved_for number the chance that `_constant` belongs to
---@field _constant number
local Crit = class.define()

local MISSES = { whole = true, min = 0, max = 2 ^ 53 }

local uniform = core.rng_uniform

--- Whether this try is a hit.
---@param chance? number a new chance, for this try and those after it
---@return boolean
function Crit:next(chance)
  if getmetatable(self) ~= Crit then validate.self("filter:next", self, Crit) end
  local p = rate.current(self, chance)
  -- A try that could not hit is no miss, or swinging a stick would bank a certain crit.
  if p == 0 then return false end
  if p ~= self._solved_for then
    self._solved_for, self._constant = p, crit_constant(p)
  end
  local tries = self._misses + 1
  local hit = uniform(self._rng._core) < self._constant * tries
  self._misses = hit and 0 or tries
  return hit
end

function Crit:_state()
  return rate.write(self, { misses = saved.write_number(self._misses) })
end

function Crit._read_state(_, place, data)
  return rate.read(place, data, { _misses = saved.read_number(place, "misses", data.misses, MISSES) })
end

--- Booleans where the n-th try since a hit succeeds with chance C n, and C makes the rate true.
---@param options whim.RateOptions
---@return whim.CritFilter
return function(options)
  return rate.new(Crit, "whim.filter.crit", options, { _misses = 0, _solved_for = 0, _constant = 0 })
end
