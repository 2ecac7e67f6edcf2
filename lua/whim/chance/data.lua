-- Builds weighted tables and loot from plain data: `{ kind = "weighted", entries = ..., method = ... }` and
-- `{ kind = "loot", pools = ... }`.
local Loot = require "whim.chance.loot"
local Weighted = require "whim.chance.weighted.class"
local entries = require "whim.chance.weighted.entries"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local path = require "whim.support.path"
local validate = require "whim.support.validate"

local TABLE_KEYS, LOOT_KEYS = { "kind", "entries", "method" }, { "kind", "pools" }

local build

-- A copy of `entry` in which an item that is itself such data has been built. Outside loot, an item whose
-- kind is "loot" is the game's own data.
local function with_nested(place, entry, depth, in_loot)
  local key = entry.item ~= nil and "item" or 1
  local kind = type(entry[key]) == "table" and entry[key].kind
  if kind ~= "weighted" and not (in_loot and kind == "loot") then return entry end
  return merge(entry, { [key] = build(path.under(place, key), entry[key], depth + 1, in_loot) })
end

local function build_table(place, given, method, depth, in_loot)
  local listed = given
  if type(given) == "table" and type(given[1]) == "table" then
    local list_place = path.under(place, "entries")
    listed = {}
    for index, entry in ipairs(validate.list(place, "entries", given, limits.weighted_items)) do
      listed[index] = type(entry) == "table"
          and with_nested(entries.place(list_place, index), entry, depth, in_loot)
        or entry
    end
  end
  return (Weighted._new(place, listed, method))
end

function build(place, data, depth, in_loot)
  validate.depth(place, depth, "tables are")
  if data.kind == "weighted" then
    validate.keys(place, data, TABLE_KEYS, "a weighted table")
    return build_table(place, data.entries, data.method, depth, in_loot)
  end
  return Loot._new(
    place,
    validate.keys(place, data, LOOT_KEYS, "loot").pools,
    function(pool_place, given, method)
      return build_table(pool_place, given, method, depth, true)
    end
  )
end

---@param place string such as the name of a file
---@param data table
---@return whim.Weighted|whim.Loot
return function(place, data)
  return (build(place, data, 1, false))
end
