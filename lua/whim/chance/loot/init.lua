-- Loot: pools, each a weighted table and how often it is drawn from. It never changes.
local Weighted = require "whim.chance.weighted.class"
local core = require "whim.backend"
local fields = require "whim.support.fields"
local limits = require "whim.support.limits"
local means_of = require "whim.chance.loot.means"
local new_nest = require "whim.chance.weighted.nest"
local path = require "whim.support.path"
local quantity = require "whim.chance.quantity"
local switch = require "whim.expression.switch"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Pool
---@field place whim.Path
---@field table whim.Weighted
---@field rolls whim.Quantity
---@field when whim.Switch
---@field unique boolean

--- One call of `roll` or `expected`.
---@class whim.LootCall
---@field context table
---@field spent number towards its limit
---@field source? userdata the generator's core
---@field known? table<whim.Loot, whim.Drop[]> the means of loot that has been met

---@alias whim.Drop { item: any, count: number }

---@class whim.Loot
---@field _pools whim.Pool[]
local Loot = { __name = "whim.loot" }
Loot.__index = Loot
fields.guard(Loot, "loot")

local POOL_KEYS = { "entries", "method", "rolls", "when", "unique" }
local ADVICE = { count = "an entry has a count, and a pool has rolls" }
local NO_CONTEXT = {}

-- An item that is loot, perhaps behind a mod's handle.
local function as_loot(pool, item, depth)
  item = validate.open(item)
  if getmetatable(item) ~= Loot then return nil end
  validate.depth(pool.place, depth + 1, "loot is")
  return item
end

-- Adds to `drops`, a list in which `rows` finds each item. False is no drop.
local function add(pool, drops, rows, item, count)
  if item == false or count == 0 then return end
  if not rows[item] then
    rows[item] = { item = item, count = 0.0 }
    drops[#drops + 1] = rows[item]
  end
  rows[item].count = rows[item].count + count
  if rows[item].count >= limits.whole_number or count ~= count then
    validate.fail(pool.place, "the count of %s reaches the limit of 2^53", text.show(item))
  end
end

-- Reads the weights of a pool's table. It comes just before the draws, since pools may share tables.
local function weigh(pool, context)
  Weighted._prepare(nil, pool.table, context)
  return pool.table._nest or new_nest(pool.table)
end

local function spend(pool, call, draws)
  call.spent = call.spent + draws
  if call.spent > limits.loot_draws then
    validate.fail(
      pool.place,
      "one roll takes more draws than the limit of %d (use a count)",
      limits.loot_draws
    )
  end
end

local function roll(self, call, depth, drops, rows)
  local context, source = call.context, call.source
  for _, pool in ipairs(self._pools) do
    local rolls = switch.read(pool.when, context) and quantity.draw(pool.rolls, context, source) or 0
    if rolls > 0 then
      spend(pool, call, rolls)
      local nest, count = weigh(pool, context), 1.0
      for _, entry in ipairs(core.nest_draw(nest.core, source, rolls, pool.unique, nest.numbers[false], true)) do
        if nest.counts[entry] then
          count = math.min(count * quantity.draw(nest.counts[entry], context, source), limits.whole_number)
        end
        local item = nest.items[nest.targets[entry]]
        local inner = as_loot(pool, item, depth)
        if inner then
          spend(pool, call, count * math.max(1, #inner._pools))
          for _ = 1, count do
            roll(inner, call, depth + 1, drops, rows)
          end
        elseif item then
          add(pool, drops, rows, item, count)
        end
        if item ~= nil then count = 1.0 end -- else the entry is a table, and the draw goes on
      end
    end
  end
end

--- What drops: each item once, in the order that they first came up. After an error, `rng` is as it was.
---@param rng? whim.Rng `whim.random` unless given
---@param context? whim.Context
---@return { item: any, count: integer }[]
function Loot:roll(rng, context, extra)
  validate.self("loot:roll", self, Loot, extra)
  local source, drops = Weighted._generator("loot:roll", rng), {}
  Weighted._check_context("loot:roll", context)
  local call = { context = context or NO_CONTEXT, source = source, spent = 0 }
  local a, b, c, d, e, f, g, h = core.rng_read(source)
  local ok, problem = pcall(roll, self, call, 1, drops, {})
  if not ok then
    core.rng_write(source, a, b, c, d, e, f, g, h)
    error(problem, 0)
  end
  for _, drop in ipairs(drops) do
    drop.count = math.floor(drop.count)
  end
  return drops
end

local function expect(self, call, depth)
  if call.known[self] then return call.known[self] end
  local drops, rows = {}, {}
  for _, pool in ipairs(self._pools) do
    local low, high = 0, 0
    if switch.read(pool.when, call.context) then
      low, high = quantity.ends(pool.rolls, call.context)
    end
    if high > 0 then
      local nest = weigh(pool, call.context)
      local means = means_of(pool, nest, call, low, high)
      for number, item in ipairs(nest.items) do
        local inner = means[number] and as_loot(pool, item, depth)
        for _, drop in ipairs(inner and expect(inner, call, depth + 1) or { { item = item, count = 1 } }) do
          add(pool, drops, rows, drop.item, drop.count * (means[number] or 0))
        end
      end
    end
  end
  call.known[self] = drops
  return drops
end

--- The exact mean count of each item that can drop, in the order that they first appear.
---@param context? whim.Context
---@return whim.Drop[]
function Loot:expected(context, extra)
  validate.self("loot:expected", self, Loot, extra)
  Weighted._check_context("loot:expected", context)
  return expect(self, { context = context or NO_CONTEXT, spent = 0, known = {} }, 1)
end

local function read_pool(place, pool, new_table)
  if type(pool) ~= "table" or text.kind(validate.open(pool)) then
    validate.refuse(place, "a pool", "a table such as { coins, rolls = 2 }", validate.open(pool))
  end
  validate.keys(place, pool, POOL_KEYS, "a pool", 1, ADVICE)
  if (pool[1] == nil) == (pool.entries == nil) or pool[1] ~= nil and pool.method ~= nil then
    validate.fail(place, "give a weighted table first, or else entries and perhaps a method")
  end
  return {
    place = place,
    table = pool[1] == nil and new_table(place, pool.entries, pool.method)
      or validate.object(place, "its table", pool[1], "weighted"),
    rolls = quantity.parse(place, "rolls", pool.rolls == nil and 1 or pool.rolls),
    when = switch.parse(place, "when", pool.when),
    unique = validate.boolean(place, "unique", pool.unique, false),
  }
end

---@param place whim.Where
---@param pools any
---@param new_table fun(place: whim.Where, entries: any, method: any): whim.Weighted
---@return whim.Loot
function Loot._new(place, pools, new_table)
  if pools == nil then validate.refuse(place, "pools", "a list such as { { coins, rolls = 2 } }", pools) end
  local read, list_place = {}, path.under(place, "pools")
  for i, pool in ipairs(validate.list(place, "pools", pools)) do
    read[i] = read_pool(path.step(list_place, ", pool " .. i, i), pool, new_table)
  end
  return setmetatable({ _pools = read }, Loot)
end

---@class whim.PoolDefinition
---@field [1]? whim.Weighted
---@field entries? table in place of a table, as `whim.weighted` takes them
---@field method? whim.MethodSpec for `entries`
---@field rolls? whim.QuantitySpec 1 unless given
---@field when? whim.SwitchSpec
---@field unique? boolean whether no item comes twice

--- Loot: pools, each a weighted table and how often it is drawn from.
---@param pools whim.PoolDefinition[]
---@return whim.Loot
function Loot._define(pools, extra)
  local loot = Loot._new("whim.loot", pools, Weighted._new)
  validate.no_more("whim.loot", extra)
  return loot
end

return Loot
