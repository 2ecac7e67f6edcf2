-- A Gaussian random walk that can be read at any time.
--
-- The core gives a free walk, a pure function of the seed. A pin is met by adding an offset, which
-- runs straight from one pin to the next; that turns a free walk into exactly a Brownian bridge.
-- The start is a pin at time 0.
local core = require "whim.backend"
local fields = require "whim.support.fields"
local limits = require "whim.support.limits"
local saved = require "whim.support.saved"
local streams = require "whim.chance.streams"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Walk
---@field _rng whim.Rng only its seed is used
---@field _step number
---@field _step_sd number
---@field _times number[] of the pins, rising
---@field _values number[]
---@field _free number[] where the free walk is at each pin
local Walk = { __name = "whim.walk" }
Walk.__index = Walk

local PLACE = "whim.walk"
local KEYS = { "seed", "rng", "start", "sd", "step" }
local SAVE_VERSION = 1
local MOST_STEPS = limits.walk_steps
local TOLERANCE = limits.time_tolerance

fields.guard(Walk, "walk", KEYS)

local function check_time(self, place, name, t)
  if math.abs(validate.number(place, name, t) / self._step) > MOST_STEPS then
    validate.fail(
      place,
      "%s is %s, past the limit of 2^52 steps from 0 (use a larger step)",
      name,
      text.number(t)
    )
  end
  return t + 0.0
end

local function free_at(self, t)
  return self._step_sd * core.walk_at(self._rng._core, t / self._step)
end

-- The last pin at or before `t`, or 0; and whether it is at `t`.
local function find(times, t)
  local low, high = 0, #times
  while low < high do
    local middle = math.ceil((low + high) / 2)
    if times[middle] - t <= TOLERANCE then
      low = middle
    else
      high = middle - 1
    end
  end
  return low, low > 0 and t - times[low] <= TOLERANCE
end

--- Where the walk is at time `t`, whatever was asked before.
---@param t number
---@return number
function Walk:at(t)
  validate.self("walk:at", self, Walk)
  t = check_time(self, "walk:at", "t", t)
  local times, values, free = self._times, self._values, self._free
  local before, pinned = find(times, t)
  if pinned then return values[before] end
  local from, after = math.max(before, 1), before + 1
  local value = values[from] + (free_at(self, t) - free[from])
  if before == 0 or not times[after] then return value end
  local miss = (values[after] - values[before]) - (free[after] - free[before])
  return value + miss * ((t - times[before]) / (times[after] - times[before]))
end

--- Makes the walk pass through `value` at time `t`. It moves only between the pins on either side.
---@param t number
---@param value number
---@return whim.Walk self
function Walk:pin(t, value)
  validate.self("walk:pin", self, Walk)
  t = check_time(self, "walk:pin", "t", t)
  value = validate.number("walk:pin", "the value", value) + 0.0
  local before, pinned = find(self._times, t)
  if pinned then
    self._values[before] = value
    return self
  end
  local times, values, free, free_here = self._times, self._values, self._free, free_at(self, t)
  -- Only `times` says how many pins there are, so it grows last, in case memory runs out.
  local count = #times
  values[count + 1], free[count + 1] = values[count], free[count]
  times[count + 1] = t
  for i = count, before + 1, -1 do
    times[i + 1], values[i + 1], free[i + 1] = times[i], values[i], free[i]
  end
  times[before + 1], values[before + 1], free[before + 1] = t, value, free_here
  return self
end

--- Plain data that `restore` takes: the seed and the pins.
---@return table
function Walk:save()
  validate.self("walk:save", self, Walk)
  self._values[#self._times + 1] = nil -- left by a pin that ran out of memory
  return {
    whim = "walk",
    version = SAVE_VERSION,
    rng = self._rng:save(),
    times = saved.write_numbers(self._times),
    values = saved.write_numbers(self._values),
  }
end

--- Becomes the walk that was saved.
---@param data table
---@return whim.Walk self
function Walk:restore(data)
  local place = "walk:restore"
  validate.self(place, self, Walk)
  validate.save(place, data, "walk", SAVE_VERSION)
  local times = saved.read_numbers(place, "times", data.times)
  local values, free = saved.read_numbers(place, "values", data.values), {}
  if #times == 0 or #values ~= #times then saved.damaged(place, "list of pins") end
  for i, t in ipairs(times) do
    times[i], values[i] = check_time(self, place, "a pin's time", t), values[i] + 0.0
    if i > 1 and t <= times[i - 1] then saved.damaged(place, "list of pins") end
  end
  self._rng = streams.restore(place, self._rng, data)
  for i, t in ipairs(times) do
    free[i] = free_at(self, t)
  end
  self._times, self._values, self._free = times, values, free
  return self
end

---@class whim.WalkOptions
---@field seed? number|string
---@field rng? whim.Rng in place of `seed`
---@field start? number the value at time 0; 0 unless given
---@field sd? number the spread after one unit of time; 1 unless given
---@field step? number the finest detail in time, with straight lines between; 1 unless given

--- A random walk, for prices, stocks and whatever else changes while nobody is looking.
---@param options? whim.WalkOptions
---@return whim.Walk
return function(options)
  options = validate.keys(PLACE, options == nil and {} or options, KEYS)
  local start = validate.number(PLACE, "start", options.start, { default = 0 })
  local sd = validate.number(PLACE, "sd", options.sd, { default = 1, min = 0 })
  local step = validate.number(PLACE, "step", options.step, { default = 1, above = 0 })
  -- The margin keeps the walk finite out to its last step.
  if sd * math.sqrt(step) > 1e290 then validate.fail(PLACE, "sd is too large (use smaller units)") end
  return setmetatable({
    _rng = streams.private(PLACE, options),
    _step = step,
    _step_sd = sd * math.sqrt(step),
    _times = { 0.0 },
    _values = { start + 0.0 },
    _free = { 0.0 },
  }, Walk)
end
