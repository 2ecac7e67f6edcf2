-- Reads the entries of a weighted table, from a list or from a table of item to weight.
local amount = require "whim.expression.amount"
local limits = require "whim.support.limits"
local order = require "whim.support.order"
local path = require "whim.support.path"
local quantity = require "whim.chance.quantity"
local switch = require "whim.expression.switch"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

--- An entry that must be weighed again before each use.
---@class whim.LiveEntry
---@field index integer
---@field weight whim.Amount
---@field when whim.Switch
---@field nested? whim.Weighted

---@class whim.Entries
---@field items any[]
---@field weights number[] 0 for a live entry
---@field live whim.LiveEntry[]
---@field nesting integer
---@field counts? table<integer, whim.Quantity> of the entries that have one

local entries = {}

local KEYS = { "item", "weight", "when", "count" }

--- Where an entry is, for messages.
---@param place whim.Where
---@param index? integer nil for an entry that is known by its item alone
---@param item any
---@return whim.Path
function entries.place(place, index, item)
  local name = index and type(item) == "string" and (" (%s)"):format(text.quote(item)) or ""
  return path.step(place, ", entry " .. (index or text.show(item)) .. name, index or item)
end

local function add(read, place, position, item, weight, when)
  if text.kind(validate.open(item)) == "weighted" then item = validate.open(item) end
  local index, nested = #read.items + 1, text.kind(item) == "weighted" and item or nil
  read.items[index] = item
  if when == nil and not nested and amount.is_number(weight) then
    read.weights[index] = weight
    return
  end
  place = entries.place(place, position, item)
  if nested then
    validate.depth(place, nested._nesting + 1, "tables are")
    read.nesting = math.max(read.nesting, nested._nesting + 1)
  end
  read.weights[index] = 0
  read.live[#read.live + 1] = {
    index = index,
    weight = amount.parse(place, "weight", weight),
    when = switch.parse(place, "when", when),
    nested = nested,
  }
end

-- A number is a fair item, so it takes a weight that is no weight, and no attempt at an expression.
local function is_swapped(item, weight)
  if type(item) ~= "number" or weight == nil or type(weight) == "number" then return false end
  return not (type(weight) == "string" and weight:find "[.(]" or try(amount.parse, "", "weight", weight))
end

local function add_listed(read, owner, index, entry)
  local place = entries.place(owner, index)
  validate.table(place, "an entry", entry, 'an item and its weight, as in { "sword", 3 }')
  validate.keys(place, entry, KEYS, "an entry", 2)
  local item = validate.either(place, entry, 1, "item")
  if item == nil or item ~= item then
    validate.fail(place, "the item is %s (is a variable misspelt? For no drop, write false)", text.show(item))
  end
  local weight = validate.either(place, entry, 2, "weight")
  if is_swapped(item, weight) then
    local message = "%s is no weight (are the item and its weight swapped? The item comes first, then %s)"
    validate.fail(place, message, text.show(weight), text.number(item))
  end
  add(read, owner, index, item, weight, entry.when)
  if entry.count ~= nil then
    read.counts = read.counts or {}
    read.counts[index] = quantity.parse(entries.place(owner, index, item), "count", entry.count)
  end
end

local function add_keyed(read, place, map)
  local keyed, count = {}, 0
  for item, weight in pairs(map) do
    if item then keyed[item] = weight end
    count = count + 1
  end
  if count > limits.weighted_items then
    validate.fail(place, "the table has more entries than the limit of %d", limits.weighted_items)
  end
  local items, stray = order.keys(keyed)
  if stray then
    validate.fail(
      place,
      "%s cannot be a key, as it has no order (write a list of { item, weight })",
      text.show(stray)
    )
  end
  if map[false] ~= nil then items[#items + 1] = false end
  for _, item in ipairs(items) do
    add(read, place, nil, item, map[item])
  end
end

---@param place whim.Where
---@param definition any
---@return whim.Entries
function entries.read(place, definition)
  validate.table(place, "the entries", definition, 'a table such as { { "sword", 3 }, { "bow", 1 } }')
  place = path.under(place, "entries")
  local read = { items = {}, weights = {}, live = {}, nesting = 1 }
  if definition[1] == nil or type(definition[1]) == "number" then
    add_keyed(read, place, definition)
  else
    for index, entry in ipairs(validate.list(place, "the table", definition, limits.weighted_items)) do
      add_listed(read, place, index, entry)
    end
  end
  return read
end

return entries
