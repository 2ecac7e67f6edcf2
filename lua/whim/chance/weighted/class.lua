-- The weighted table. The core holds one number for each entry. For a "live" entry, whose weight
-- depends on the context or on a nested table, that number is rewritten before every use.
local Rng = require "whim.chance.rng"
local amount = require "whim.expression.amount"
local core = require "whim.backend"
local entries = require "whim.chance.weighted.entries"
local fields = require "whim.support.fields"
local limits = require "whim.support.limits"
local methods = require "whim.chance.method"
local new_nest = require "whim.chance.weighted.nest"
local streams = require "whim.chance.streams"
local switch = require "whim.expression.switch"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Weighted
---@field _core userdata
---@field _items any[]
---@field _live whim.LiveEntry[]|false
---@field _nesting integer
---@field _refreshed integer the last refresh that reached it
---@field _index? table<any, integer> each item's first entry, made when it is needed
---@field _repeats? table<integer, integer> from an entry to the next that has the same item
---@field _nest? whim.Nest made when it is needed
---@field _counts? table<integer, whim.Quantity> of the entries that have one
---@field _heeds_order? true whether its method prefers the earlier of equal weights
---@field _live_at? table<integer, whim.LiveEntry>
local Weighted = { __name = "whim.weighted" }
Weighted.__index = Weighted
fields.guard(Weighted, "weighted", { "entries", "method" })

local CONTEXT_KEYS = { "agent", "target", "world", "params" }
local NO_CONTEXT, NO_ENTRIES = {}, {}
local PICKS = { whole = true, min = 0, max = limits.weighted_items }
local COUNT = { whole = true, min = 0 }

local any, draw, set_weight = core.weighted_any, core.weighted_draw, core.weighted_set
local default_source = streams.default._core
local getmetatable, is_number = getmetatable, amount.is_number

-- The cores of generators that have passed the check, and of tables with no live entry. Looking any
-- value up here is safe, and is much quicker than asking for its metatable.
local sources, fixed = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })

local refreshes = 0

-- A table that several others hold is refreshed once a call.
local function refresh(self, context, stamp)
  local live = self._live
  for i = 1, #live do
    local entry = live[i]
    local is_in = entry.when == true or switch.read(entry.when, context)
    local weight, nested = is_in and amount.read(entry.weight, context) or 0, entry.nested
    if nested and weight > 0 then
      if nested._live and nested._refreshed ~= stamp then refresh(nested, context, stamp) end
      if not any(nested._core) then weight = 0 end
    end
    set_weight(self._core, entry.index, weight)
  end
  self._refreshed = stamp
end

local function check_context(place, context)
  if context ~= nil then validate.keys(place, context, CONTEXT_KEYS, "the context") end
end

-- With no place, the context has been checked already.
local function prepare(place, self, context)
  if context ~= nil and place then check_context(place, context) end
  refreshes = refreshes + 1
  if self._live then refresh(self, context or NO_CONTEXT, refreshes) end
end

local function generator(place, rng)
  if rng == nil or sources[rng] then return sources[rng] or default_source end
  rng = validate.open(rng)
  if getmetatable(rng) ~= Rng then
    validate.fail(
      place,
      "rng must be made by whim.rng, not %s (for the default generator, put nil before the context)",
      text.show(rng)
    )
  end
  sources[rng] = rng._core
  return rng._core
end

-- For loot, which draws from tables as they do themselves.
Weighted._check_context, Weighted._prepare, Weighted._generator = check_context, prepare, generator

local function pick_through(self, source)
  local item = self._items[draw(self._core, source)]
  if self._nesting > 1 and getmetatable(item) == Weighted then return pick_through(item, source) end
  return item
end

--- One item; nil if nothing can be picked.
---@param rng? whim.Rng `whim.random` unless given
---@param context? whim.Context
---@return any
function Weighted:pick(rng, context, extra)
  local weights, source = fixed[self], rng == nil and default_source or sources[rng]
  if weights and source and context == nil and not extra then return self._items[draw(weights, source)] end
  validate.self("weighted:pick", self, Weighted, extra)
  source = source or generator("weighted:pick", rng)
  prepare("weighted:pick", self, context)
  return pick_through(self, source)
end

--- What `n` picks would give; an empty list if nothing can be picked.
---@param n integer
---@param rng? whim.Rng
---@param context? whim.Context
---@return any[]
function Weighted:pick_many(n, rng, context, extra)
  local place = "weighted:pick_many"
  validate.self(place, self, Weighted, extra)
  local count, source = validate.number(place, "n", n, PICKS), generator(place, rng)
  prepare(place, self, context)
  local picked = {}
  for i = 1, any(self._core) and count or 0 do
    picked[i] = pick_through(self, source)
  end
  return picked
end

--- Up to `n` different items. Each is a pick in which those before it weigh 0. The table is left as it was.
---@param n integer
---@param rng? whim.Rng
---@param context? whim.Context
---@return any[]
function Weighted:take(n, rng, context, extra)
  local place = "weighted:take"
  validate.self(place, self, Weighted, extra)
  local count, source = validate.number(place, "n", n, COUNT), generator(place, rng)
  prepare(place, self, context)
  local nest = self._nest or new_nest(self)
  local items, targets = nest.items, nest.targets
  local taken = core.nest_draw(nest.core, source, count < #items and count or #items, true)
  for i = 1, #taken do
    taken[i] = items[targets[taken[i]]]
  end
  return taken
end

local function build_index(self)
  local index, repeats, live_at = {}, {}, {}
  for i = #self._items, 1, -1 do
    local item = self._items[i]
    index[item], repeats[i] = i, index[item]
  end
  for _, entry in ipairs(self._live or NO_ENTRIES) do
    live_at[entry.index] = entry
  end
  self._repeats, self._live_at = repeats, live_at
  self._index = index -- last, since memory may run out on the way
  return index
end

local function set_live(self, index, item, weight)
  local parsed = amount.parse(entries.place("weighted:set", nil, item), "weight", weight)
  local entry = self._live_at[index]
  if entry then
    entry.weight = parsed
    return
  end
  entry = { index = index, weight = parsed, when = true }
  self._live, fixed[self] = self._live or {}, nil
  self._live[#self._live + 1], self._live_at[index] = entry, entry
end

--- Changes the weight of the entry for `item`. Its `when` stays.
---@param item any
---@param weight whim.AmountSpec
---@return whim.Weighted self
function Weighted:set(item, weight, extra)
  if not fixed[self] and getmetatable(self) ~= Weighted or extra ~= nil then
    validate.self("weighted:set", self, Weighted, extra)
  end
  local index = (self._index or build_index(self))[item]
  if not index then
    local hint = text.hint(item, self._items, "to add an item later, list it with a weight of 0")
    validate.fail("weighted:set", "no entry has the item %s%s", text.show(item), hint)
  elseif self._repeats[index] then
    validate.fail(
      "weighted:set",
      "entries %d and %d both have the item %s (merge them, or give them weights that are expressions)",
      index,
      self._repeats[index],
      text.show(item)
    )
  elseif not is_number(weight) then
    set_live(self, index, item, weight)
  elseif self._live_at[index] then
    self._live_at[index].weight = weight --[[@as number]]
  else
    set_weight(self._core, index, weight)
  end
  return self
end

local function chance_of(self, item, known)
  if known[self] then return known[self] end
  local index, chance = (self._index or build_index(self))[item], 0
  while index do
    index, chance = self._repeats[index], chance + core.weighted_chance(self._core, index)
  end
  for _, entry in ipairs(self._live or NO_ENTRIES) do
    if entry.nested then
      chance = chance + core.weighted_chance(self._core, entry.index) * chance_of(entry.nested, item, known)
    end
  end
  known[self] = chance
  return chance
end

--- The chance that a pick gives `item`, from this table or a nested one.
---@param item any
---@param context? whim.Context
---@return number
function Weighted:chance(item, context, extra)
  validate.self("weighted:chance", self, Weighted, extra)
  if item == nil then validate.fail("weighted:chance", "the item is missing (no drop is false)") end
  prepare("weighted:chance", self, context)
  return chance_of(self, item, {})
end

local function chances_of(self, known)
  if known[self] then return known[self] end
  local rows, row_of = {}, {}
  local function add(item, chance)
    if not row_of[item] then
      row_of[item] = { item = item, chance = 0 }
      rows[#rows + 1] = row_of[item]
    end
    row_of[item].chance = row_of[item].chance + chance
  end
  for index, item in ipairs(self._items) do
    local chance = core.weighted_chance(self._core, index)
    if getmetatable(item) == Weighted then
      for _, row in ipairs(chances_of(item, known)) do
        add(row.item, chance * row.chance)
      end
    else
      add(item, chance)
    end
  end
  known[self] = rows
  return rows
end

--- Every item once, nested ones too, in the order that they first appear.
---@param context? whim.Context
---@return { item: any, chance: number }[]
function Weighted:chances(context, extra)
  validate.self("weighted:chances", self, Weighted, extra)
  prepare("weighted:chances", self, context)
  return chances_of(self, {})
end

---@param place whim.Where
---@param definition table
---@param spec? whim.MethodSpec
---@return whim.Weighted
function Weighted._new(place, definition, spec)
  local read, method = entries.read(place, definition), methods.parse(place, spec, "weighted")
  local self = setmetatable({
    _core = core.weighted(read.weights, method.kind, method.ties_first, method.cutoff, method.top),
    _items = read.items,
    _live = #read.live > 0 and read.live,
    _nesting = read.nesting,
    _refreshed = 0,
  }, Weighted)
  if read.counts then self._counts = read.counts end
  if method.top > 0 or method.ties_first then self._heeds_order = true end
  if not self._live then fixed[self] = self._core end
  return self
end

return Weighted
