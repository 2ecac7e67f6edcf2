-- Filters that roll a number again while it breaks a rule.
--
-- A roll is the draw itself: an offset from `min`, a number from 0 to 1, or a standard normal.
-- Only rolls are saved. The value that the user gets is `_base + _scale * roll`.
local class = require "whim.chance.filter.class"
local core = require "whim.backend"
local limits = require "whim.support.limits"
local range = require "whim.chance.range"
local rules = require "whim.chance.filter.rules"
local saved = require "whim.support.saved"
local validate = require "whim.support.validate"

---@class whim.RerolledFilter: whim.Filter
---@field _draw fun(generator: userdata, count: number?): number
---@field _mark? fun(roll: number): number what the built-in rules see, if not the roll
---@field _count? number how many values there are, if they are whole
---@field _base number
---@field _scale number
---@field _built_in whim.FilterRule[]
---@field _own whim.FilterRule[]
---@field _rolls number[] the newest first
---@field _marks number[] likewise; the same table if there is no `_mark`
local Rerolled = class.define(1)

-- A filter settles for the least bad of this many rolls. A range no larger is tried in full instead,
-- once a few rolls have failed, so that a rule gives way only if it must.
local MOST_ROLLS, FEW_ROLLS = 1000, 24

local LARGEST_WHOLE = limits.whole_number
local BOUND = { whole = true, min = -LARGEST_WHOLE, max = LARGEST_WHOLE }
local OFFSET = { whole = true, min = 0, max = LARGEST_WHOLE }
local NO_RULES = {}

local function value_of(self, roll)
  return self._base + self._scale * roll
end

local function convert(rolls, converter, filter)
  local converted = {}
  for i, roll in ipairs(rolls) do
    converted[i] = converter(filter, roll)
  end
  return converted
end

local function mark_of(self, roll)
  return self._mark and self._mark(roll) or roll
end

-- A broken rule costs more than all those after it together. Stops adding at `enough`.
local function add_faults(list, candidate, recent, faults, cost, enough)
  for i = 1, #list do
    if faults >= enough then break end
    if list[i](candidate, recent) then faults = faults + cost end
    cost = cost / 2
  end
  return faults, cost
end

local function every_offset(self)
  local offsets = {}
  for i = 1, self._count do
    offsets[i] = i - 1
  end
  return self._rng:shuffle(offsets)
end

local function choose(self)
  local own, count, generator = self._own, self._count, self._rng._core
  local values = own[1] and convert(self._rolls, value_of, self) or NO_RULES
  local small = count and count <= MOST_ROLLS
  local best, best_mark, fewest, offsets = 0, 0, 2, nil
  for try = 1, small and FEW_ROLLS + count or MOST_ROLLS do
    if small and try == FEW_ROLLS + 1 then offsets = every_offset(self) end
    local roll = offsets and offsets[try - FEW_ROLLS] or self._draw(generator, count)
    local mark, faults, cost = mark_of(self, roll), 0, 1
    if own[1] then
      faults, cost = add_faults(own, value_of(self, roll), values, faults, cost, fewest)
    end
    faults = add_faults(self._built_in, mark, self._marks, faults, cost, fewest)
    if faults == 0 then return roll, mark end
    if faults < fewest then
      best, best_mark, fewest = roll, mark, faults
    end
  end
  return best, best_mark
end

-- A list that has to grow is copied, so that rolls and marks stay in step if memory runs out.
local function remember(list, newest)
  local kept = #list < rules.MEMORY and {} or list
  for i = 1, math.min(#list + 1, rules.MEMORY) do
    kept[i], newest = newest, list[i]
  end
  return kept
end

--- The next value.
---@return number
function Rerolled:next(extra)
  if getmetatable(self) ~= Rerolled or extra ~= nil then
    validate.self("filter:next", self, Rerolled, extra)
  end
  local roll, mark = choose(self)
  local rolls = remember(self._rolls, roll)
  self._rolls, self._marks = rolls, self._mark and remember(self._marks, mark) or rolls
  return value_of(self, roll)
end

function Rerolled:_state()
  return { recent = saved.write_numbers(self._rolls) }
end

function Rerolled:_read_state(place, data)
  local rolls = saved.read_numbers(place, "recent", data.recent, self._count and OFFSET)
  if #rolls > rules.MEMORY then saved.damaged(place, "recent") end
  return { _rolls = rolls, _marks = self._mark and convert(rolls, mark_of, self) or rolls }
end

local function new(place, options, named_rules, fields)
  fields._built_in, fields._own = rules.choose(place, named_rules, options.rules)
  fields._rolls = {}
  fields._marks = fields._mark and {} or fields._rolls
  return class.new(Rerolled, place, options, fields)
end

local function draw_offset(generator, count)
  return core.rng_whole(generator, 0, count)
end

-- Formula 26.2.17 of Abramowitz and Stegun, which is good to 7.5e-8.
local function percentile(z)
  local t = 1 / (1 + 0.2316419 * math.abs(z))
  local series = t
    * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))))
  local tail = 0.3989422804014327 * core.exp(-0.5 * z * z) * series
  return z < 0 and tail or 1 - tail
end

---@class whim.RangeFilterOptions: whim.SeedOptions
---@field min? number
---@field max? number
---@field rules? table<string|integer, boolean|whim.FilterRule>

---@class whim.NormalFilterOptions: whim.SeedOptions
---@field mean? number 0 unless given
---@field sd? number 1 unless given
---@field rules? table<string|integer, boolean|whim.FilterRule>

local RANGE_KEYS = { "min", "max", "rules", "seed", "rng" }

local rerolled = {}

--- Whole numbers from `min` (1 unless given) to `max`, without the patterns that look rigged.
---@param options whim.RangeFilterOptions
---@return whim.RerolledFilter
function rerolled.integer(options)
  local place = "whim.filter.integer"
  validate.keys(place, options, RANGE_KEYS)
  local min = validate.number(place, "min", options.min == nil and 1 or options.min, BOUND)
  local span = range.span(place, min, validate.number(place, "max", options.max, BOUND))
  if span >= LARGEST_WHOLE then
    validate.fail(place, "min to max spans more than the limit of 2^53 numbers")
  end
  local fields = { _draw = draw_offset, _count = span + 1, _base = min, _scale = 1 }
  return new(place, options, rules.integer(span + 1), fields)
end

--- Numbers from `min` to `max` (0 and 1 unless given), without the patterns that look rigged.
---@param options? whim.RangeFilterOptions
---@return whim.RerolledFilter
function rerolled.float(options)
  local place = "whim.filter.float"
  options = validate.keys(place, options == nil and {} or options, RANGE_KEYS)
  local min, span = range.of(place, options)
  return new(place, options, rules.FLOAT, { _draw = core.rng_uniform, _base = min, _scale = span })
end

--- Numbers on a bell curve, without the patterns that look rigged.
---@param options? whim.NormalFilterOptions
---@return whim.RerolledFilter
function rerolled.normal(options)
  local place = "whim.filter.normal"
  options = validate.keys(place, options == nil and {} or options, { "mean", "sd", "rules", "seed", "rng" })
  return new(place, options, rules.NORMAL, {
    _draw = core.rng_normal,
    _mark = percentile,
    _base = validate.number(place, "mean", options.mean, { default = 0 }),
    _scale = validate.number(place, "sd", options.sd, { default = 1, min = 0 }),
  })
end

return rerolled
