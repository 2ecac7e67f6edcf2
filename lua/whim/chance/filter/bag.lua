-- The shuffle bag. `_order` holds each item's position: first those dealt this round, then the rest.
local class = require "whim.chance.filter.class"
local core = require "whim.backend"
local saved = require "whim.support.saved"
local validate = require "whim.support.validate"

---@class whim.BagFilter: whim.Filter
---@field _items any[]
---@field _order integer[]
---@field _dealt integer
local Bag = class.define(1)

local PLACE = "whim.filter.bag"
local KEYS = { "items", "seed", "rng" }

local whole = core.rng_whole

--- The next item.
---@return any
function Bag:next(extra)
  if getmetatable(self) ~= Bag or extra ~= nil then validate.self("filter:next", self, Bag, extra) end
  local order, dealt = self._order, self._dealt
  local choices = #order - dealt
  if choices == 0 then
    -- A round does not open with the item that closed the last, unless two would just alternate.
    dealt, choices = 0, #order > 2 and #order - 1 or #order
  end
  local slot = dealt + 1
  local drawn = whole(self._rng._core, slot, choices)
  order[slot], order[drawn] = order[drawn], order[slot]
  self._dealt = slot
  return self._items[order[slot]]
end

function Bag:_state()
  return { order = saved.write_numbers(self._order), dealt = self._dealt }
end

function Bag:_read_state(place, data)
  local order, count, seen = saved.read_numbers(place, "order", data.order), #self._items, {}
  if #order ~= count then
    validate.fail(
      place,
      "the save is of a bag of %d items, and this one has %d (start it afresh)",
      #order,
      count
    )
  end
  for _, position in ipairs(order) do
    if seen[position] or self._items[position] == nil then saved.damaged(place, "order") end
    seen[position] = true
  end
  local dealt = saved.read_number(place, "dealt", data.dealt, { whole = true, min = 0, max = count })
  return { _order = order, _dealt = dealt }
end

---@class whim.BagOptions: whim.SeedOptions
---@field items any[] list an item twice to have it twice as often

--- Deals every item once before any repeats.
---@param options whim.BagOptions
---@return whim.BagFilter
return function(options)
  validate.keys(PLACE, options, KEYS)
  local items, order = {}, {}
  for i, item in ipairs(validate.list(PLACE, "items", options.items)) do
    items[i], order[i] = item, i
  end
  if #items == 0 then
    validate.fail(PLACE, 'items must list at least one item, as in items = { "a", "b" }')
  end
  return class.new(Bag, PLACE, options, { _items = items, _order = order, _dealt = 0 })
end
