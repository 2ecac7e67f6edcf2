-- How a save refers to the game's values. A string or a boolean stands for itself; the rest are
-- tables with one key: `number`, `integer` (as digits), `id`, or `pairs` for a table of plain data,
-- beside which `place` marks one from a map, and `record` one from a memory, with the way to that in `memory`.
local identity = require "whim.support.identity"
local limits = require "whim.support.limits"
local order = require "whim.support.order"
local priority = require "whim.package.priority"
local records = require "whim.agent.records"
local saved = require "whim.support.saved"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

local references = {}

local number_type, to_integer = math.type, math.tointeger -- luacheck: ignore 143
local SPECIAL = { infinity = math.huge, ["-infinity"] = -math.huge, NaN = 0 / 0 }

--- Any number, finite or not.
---@param place string
---@param name string
---@param data any
---@return number
function references.read_number(place, name, data)
  return SPECIAL[data] or saved.read_number(place, name, data) + 0.0
end

local function write_scalar(value)
  if type(value) ~= "number" then return value end
  -- Where all numbers are doubles, a whole one is most likely an id or a count.
  local is_integer = number_type and number_type(value) == "integer"
  if is_integer then return { integer = ("%d"):format(value) } end
  if not number_type and value % 1 == 0 and math.abs(value) <= 2 ^ 53 then
    return { integer = ("%.0f"):format(value) }
  end
  return { number = saved.write_number(value) }
end

local function write_pairs(place, name, value, id, depth, roots)
  local keys, stray = order.keys(value)
  if stray ~= nil or depth > limits.nesting then
    validate.fail(place, "%s is not plain data, and has no id (give it one, or pass id = function)", name)
  end
  local list = {}
  for i, key in ipairs(keys) do
    local inner = ("%s.%s"):format(name, type(key) == "string" and text.plain(key) or text.number(key))
    list[i] = { write_scalar(key), references.write(place, inner, value[key], id, depth + 1, roots) }
  end
  return { pairs = list }
end

---@param place string
---@param name string what the value is to the brain
---@param value any
---@param id? function
---@param depth? integer given where a plain table with no id may be copied
---@param roots? whim.Roots where to look for a record's memory
---@return any
function references.write(place, name, value, id, depth, roots)
  local kind = type(value)
  if kind == "nil" or kind == "string" or kind == "boolean" or kind == "number" then
    return write_scalar(value)
  end
  if getmetatable(value) == identity.Record then
    -- Its age is left out, since that depends on who last looked.
    local written =
      write_pairs(place, name, { x = value.x, y = value.y, z = value.z, time = value.time }, id, 1)
    written.record = references.write(place, "the thing in " .. name, value.thing, id)
    written.memory = roots and records.locate(value, roots)
    return written
  end
  local found = (id or identity.id_field)(value)
  -- An id that has been through JSON may have become a float, and is still the same id.
  if number_type and type(found) == "number" then found = to_integer(found) or found end
  if type(found) == "string" or type(found) == "number" then return { id = write_scalar(found) } end
  if found ~= nil then validate.refuse(place, "the id of " .. name, "a string or a number", found) end
  if depth and kind == "table" and not getmetatable(value) then
    return write_pairs(place, name, value, id, depth, roots)
  end
  if getmetatable(value) == identity.Place then
    return { place = true, pairs = write_pairs(place, name, value, id, 1).pairs }
  end
  validate.fail(
    place,
    "%s is %s with no id (give it an id field, or pass id = function)",
    name,
    text.show(value)
  )
end

--- Whether a copy of a rule's target would do as well: a decision with an `id` goes by what it holds.
---@param rule whim.Rule
---@param holdings whim.Holding[]
---@return boolean
function references.copies_target(rule, holdings)
  local goes_by_identity = false
  for _, holding in ipairs(type(rule.target) == "table" and holdings or {}) do
    for _, decision in ipairs(holding.contents.decisions) do
      if priority.reaches(rule, decision) then
        if decision.id then return true end
        goes_by_identity = true
      end
    end
  end
  return not goes_by_identity
end

--- A table whose keys are params, even if one of them is called `id`.
---@param place string
---@param name string
---@param params? table
---@param id? function
---@param roots whim.Roots
---@return table?
function references.write_params(place, name, params, id, roots)
  return params and write_pairs(place, name, params, id, 1, roots)
end

--- What a claim's `on` gave: false for nothing, and nil if it has no `on`, or that must be read again for want of an id.
---@param ticket? whim.Ticket|false
---@param decision whim.Decision
---@param id? function
---@return any
function references.write_held(ticket, decision, id)
  if not (ticket and decision.claim and decision.claim.on) then return nil end
  local ok, written = try(references.write, "save", "a claim", ticket.object, id)
  if ok then return written end
end

local function read_pairs(place, name, list, find, depth, roots)
  if depth > limits.nesting + 1 then saved.damaged(place, name) end
  local result, lost = {}, 0
  for i, pair in ipairs(validate.list(place, "the save is damaged: its " .. name, list)) do
    if type(pair) ~= "table" or pair[1] == nil or pair[2] == nil then saved.damaged(place, name) end
    if type(pair[1]) == "table" and pair[1].id ~= nil then saved.damaged(place, name) end
    local key = references.read(place, name, pair[1], nil, limits.nesting + 1)
    local value = references.read(place, name, pair[2], find, depth + 1, roots)
    if key ~= key or type(key) == "boolean" then saved.damaged(place, name) end
    -- A list closes up over what is lost.
    result[key == i and i - lost or key] = value
    lost = lost + (key == i and value == nil and 1 or 0)
  end
  return result
end

local function read_record(place, name, data, find, roots)
  local is_nested = type(data.record) == "table" and data.record.pairs ~= nil
  if data.pairs == nil or is_nested or type(data.memory or {}) ~= "table" then saved.damaged(place, name) end
  local record = read_pairs(place, name, data.pairs, find, limits.nesting + 1)
  for key, is_needed in pairs { time = true, x = true, y = false, z = false } do
    if type(record[key]) ~= "number" and (is_needed or record[key] ~= nil) then saved.damaged(place, name) end
  end
  record.thing, record.age = references.read(place, name, data.record, find), 0
  if not record.thing or record.thing ~= record.thing then return nil end
  setmetatable(record, identity.Record)
  return roots and data.memory and records.revive(record, data.memory, roots) or record
end

--- The value that `write` was given; nil for an object that `find` does not find.
---@param place string
---@param name string
---@param data any
---@param find? function
---@param depth? integer
---@param roots? whim.Roots
---@return any
function references.read(place, name, data, find, depth, roots)
  local kind = type(data)
  if kind == "nil" or kind == "string" or kind == "boolean" then return data end
  if kind ~= "table" then saved.damaged(place, name) end
  if data.number ~= nil then return references.read_number(place, name, data.number) end
  if data.record ~= nil then return read_record(place, name, data, find, roots) end
  if data.pairs ~= nil then
    return setmetatable(
      read_pairs(place, name, data.pairs, find, depth or 1, roots),
      data.place and identity.Place or nil
    )
  end
  if type(data.integer) == "string" and data.integer:find "^%-?%d+$" then return tonumber(data.integer) end
  if
    data.id == nil
    or type(data.id) == "boolean"
    or (type(data.id) == "table" and (data.id.id ~= nil or data.id.pairs ~= nil))
  then
    saved.damaged(place, name)
  end
  local id = references.read(place, name, data.id)
  if not find then
    validate.fail(
      place,
      "the save refers to the object %s (pass find = function(id) to look it up)",
      text.show(id)
    )
  end
  return find and find(id) or nil
end

return references
