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

--- A node of an AA tree (Andersson), which stays balanced in whatever order pins come.
---@class whim.Pin
---@field time number
---@field value number
---@field free number where the free walk is then
---@field earlier whim.Pin|false
---@field later whim.Pin|false
---@field level integer

---@class whim.Walk
---@field _rng whim.Rng only its seed is used
---@field _step number
---@field _step_sd number
---@field _pins whim.Pin the root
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

local function free_at(self, rng, t)
  return self._step_sd * core.walk_at(rng._core, t / self._step)
end

local function new_pin(time, value, free)
  return { time = time, value = value + 0.0, free = free, earlier = false, later = false, level = 1 }
end

-- Returns the new root.
local function insert(root, pin)
  if not root then return pin end
  local side = pin.time < root.time and "earlier" or "later"
  root[side] = insert(root[side], pin)
  local earlier = root.earlier
  if earlier and earlier.level == root.level then
    root.earlier, earlier.later = earlier.later, root
    root = earlier
  end
  local later = root.later
  if not (later and later.later and later.later.level == root.level) then return root end
  root.later, later.earlier, later.level = later.earlier, root, later.level + 1
  return later
end

-- The last pin at or before `t`, the first after it, and whether the former is at `t`.
local function find(pin, t)
  local before, after
  while pin do
    if pin.time - t <= TOLERANCE then
      before, pin = pin, pin.later
    else
      after, pin = pin, pin.earlier
    end
  end
  return before, after, before and t - before.time <= TOLERANCE
end

--- Where the walk is at time `t`, whatever was asked before.
---@param t number
---@return number
function Walk:at(t, extra)
  validate.self("walk:at", self, Walk, extra)
  t = check_time(self, "walk:at", "t", t)
  local before, after, pinned = find(self._pins, t)
  if pinned then return before.value end
  local from = before or after
  local value = from.value + (free_at(self, self._rng, t) - from.free)
  if not (before and after) then return value end
  local miss = (after.value - before.value) - (after.free - before.free)
  return value + miss * ((t - before.time) / (after.time - before.time))
end

--- Makes the walk pass through `value` at time `t`. It moves only between the pins on either side.
---@param t number
---@param value number
---@return whim.Walk self
function Walk:pin(t, value, extra)
  validate.self("walk:pin", self, Walk, extra)
  t = check_time(self, "walk:pin", "t", t)
  value = validate.number("walk:pin", "the value", value) + 0.0
  local before, _, pinned = find(self._pins, t)
  if pinned then
    before.value = value
  else
    self._pins = insert(self._pins, new_pin(t, value, free_at(self, self._rng, t)))
  end
  return self
end

local function write_pins(pin, times, values)
  if not pin then return end
  write_pins(pin.earlier, times, values)
  times[#times + 1], values[#values + 1] = saved.write_number(pin.time), saved.write_number(pin.value)
  write_pins(pin.later, times, values)
end

--- Plain data that `restore` takes: the seed and the pins.
---@return table
function Walk:save()
  validate.self("walk:save", self, Walk)
  local data = { whim = "walk", version = SAVE_VERSION, rng = self._rng:save(), times = {}, values = {} }
  write_pins(self._pins, data.times, data.values)
  return data
end

--- Becomes the walk that was saved.
---@param data table
---@return whim.Walk self
function Walk:restore(data)
  local place = "walk:restore"
  validate.self(place, self, Walk)
  validate.save(place, data, "walk", SAVE_VERSION)
  local times, values =
    saved.read_numbers(place, "times", data.times), saved.read_numbers(place, "values", data.values)
  if #times == 0 or #values ~= #times then saved.damaged(place, "list of pins") end
  local rng, pins = streams.restore(place, self._rng, data), nil
  for i, saved_time in ipairs(times) do
    local t = check_time(self, place, "a pin's time", saved_time)
    if i > 1 and t <= times[i - 1] then saved.damaged(place, "list of pins") end
    pins = insert(pins, new_pin(t, values[i], free_at(self, rng, t)))
  end
  self._rng, self._pins = rng, pins
  return self
end

---@class whim.WalkOptions: whim.SeedOptions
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
    _pins = new_pin(0.0, start, 0.0),
  }, Walk)
end
