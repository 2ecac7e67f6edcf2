-- Checks row numbers, and changes how many rows there are.
local access = require "whim.support.access"
local core = require "whim.backend"
local text = require "whim.support.text"
local try = require "whim.support.try"
local upkeep = require "whim.crowd.upkeep"
local validate = require "whim.support.validate"

local rows = {}

local WHOLE, COUNT = { whole = true }, { whole = true, min = 0 }

---@param place string
---@param crowd whim.Crowd
---@param row any
---@param column? string
---@return integer
function rows.check(place, crowd, row, column)
  local count = core.crowd_state(crowd._core)
  if type(row) == "number" and row >= 1 and row <= count and row % 1 == 0 then return math.floor(row) end
  local where = column and ", column " .. text.quote(column) or ""
  local message = "row %s%s: the crowd has %d rows, from 1 (gather or resize gives it more)"
  validate.fail(place, message, text.number(validate.number(place, "the row", row, WHOLE)), where, count)
  return row
end

--- Checks one row or a list of them.
---@param place string
---@param crowd whim.Crowd
---@param given any
---@param to_think? boolean whether the core is to keep the list for a think, which takes each row once
---@return integer least of those
---@return integer greatest
function rows.check_some(place, crowd, given, to_think)
  if type(given) ~= "table" then
    local row = rows.check(place, crowd, given)
    return row, row
  end
  local ok, count = try(access.length, given)
  if not (ok and access.is_list(given, count)) then
    validate.list(place, "the rows", given)
    validate.fail(
      place,
      "the rows must be a table's own entries, which __len and __index cannot stand for (copy them)"
    )
  end
  local are_sound, row, greatest = core.crowd_find_rows(crowd._core, given, to_think)
  if are_sound == false then
    validate.fail(place, "row %d is in the list twice (list each once)", rows.check(place, crowd, row))
  end
  return row, greatest
end

--- Raises if the crowd's rows were gathered. Returns how many there are.
---@param place string
---@param crowd whim.Crowd
---@return integer
function rows.by_hand(place, crowd)
  local count, _, _, _, gathered = core.crowd_state(crowd._core)
  if gathered then
    validate.fail(
      place,
      "the crowd's rows were gathered (change the units and gather again, or call crowd:resize(0) first)"
    )
  end
  return count
end

---@param place string
---@param crowd whim.Crowd
---@param count integer
function rows.check_room(place, crowd, count)
  if count <= crowd.capacity then return end
  local message =
    "the crowd is full: row %d is past its capacity of %d (make it with a capacity of at least %s)"
  validate.fail(place, message, crowd.capacity + 1, crowd.capacity, text.number(count))
end

---@param place string
---@param crowd whim.Crowd
---@param count any
function rows.resize(place, crowd, count)
  count = validate.number(place, "the number of rows", count, COUNT)
  upkeep.refuse_reentry(place, crowd)
  rows.check_room(place, crowd, count)
  if count > 0 then rows.by_hand(place, crowd) end
  core.crowd_resize(crowd._core, count)
end

return rows
