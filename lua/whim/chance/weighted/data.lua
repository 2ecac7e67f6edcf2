-- Builds a weighted table from plain data: `{ kind = "weighted", entries = ..., method = ... }`.
local Weighted = require "whim.chance.weighted.class"
local entries = require "whim.chance.weighted.entries"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local path = require "whim.support.path"
local validate = require "whim.support.validate"

local KEYS = { "kind", "entries", "method" }

local build

-- A copy of `entry` in which an item that is itself such data has been built.
local function with_nested(place, entry, depth)
  local key = entry.item ~= nil and "item" or 1
  if type(entry[key]) ~= "table" or entry[key].kind ~= "weighted" then return entry end
  return merge(entry, { [key] = build(path.step(place, "", key), entry[key], depth + 1) })
end

function build(place, data, depth)
  if depth > limits.nesting then
    validate.fail(place, "tables are nested deeper than the limit of %d", limits.nesting)
  end
  local listed = validate.keys(place, data, KEYS, "a weighted table").entries
  if type(listed) == "table" and type(listed[1]) == "table" then
    local list_place = path.step(place, "", "entries")
    listed = {}
    for index, entry in ipairs(validate.list(place, "entries", data.entries, limits.weighted_items)) do
      listed[index] = type(entry) == "table" and with_nested(entries.place(list_place, index), entry, depth)
        or entry
    end
  end
  return (Weighted._new(place, listed, data.method))
end

---@param place string such as the name of a file
---@param data table
---@return whim.Weighted
return function(place, data)
  return (build(place, data, 1))
end
