-- Reads a definition by its table of fields. Packages, decisions, considerations and priorities each have
-- one, which is all that says what they may hold: suggestions and patches go by it too, and `make schema`
-- writes the JSON Schema and the annotations from it.
local merge = require "whim.support.merge"
local order = require "whim.support.order"
local params = require "whim.package.params"
local path = require "whim.support.path"
local source = require "whim.expression.source"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- Takes the place of a definition, a key and its value, the field, the whim.PackageReading, and what is built so
--- far. Returns what it builds, which shares no table that the definition's owner could change later.
---@alias whim.FieldReader fun(place: whim.Where, key: string, value: any, field: whim.Field, ...): any

---@class whim.Field: whim.NumberRule
---@field [1] string its key
---@field [2] string its type: one of READERS, or another that tools/schema.lua knows
---@field [3] string its description, for editors
---@field read? whim.FieldReader in place of its type's
---@field default? any what is built where it is not given
---@field required? boolean
---@field bit? integer a power of 2 of its own, which `new` fills in
---@field is_written? boolean of a case: whether a captured one cannot have it

---@class whim.Fields
---@field [integer] whim.Field in the order in which they are read
---@field what string such as "a decision"
---@field advice table<string, string> the fix for keys of another level, and for other toolkits' words
---@field keys string[]
---@field by_key table<string, whim.Field>
---@field subsets table<integer, whim.Field[]> held weakly
---@field __index table the defaults, since this is the metatable of what is built
---@field required? string the one key that must be given

--- What the readers of one package share.
---@class whim.PackageReading
---@field scope whim.Scope
---@field attempt fun(step: function, ...): any runs a step; `whim.check`'s notes its error, and goes on
---@field read_tree? whim.TreeReader
---@field package_name? string
---@field definitions? whim.DecisionDefinition[] of its decisions
---@field siblings? table<string, whim.DecisionDefinition> the same by name, once one has a `from`

local fields = {}

local getmetatable, pairs, setmetatable, type = getmetatable, pairs, setmetatable, type

--- The types of which false is a value. For the others, false in a patch removes the key.
fields.TAKES_FALSE = { boolean = true, condition = true, commit = true, claim = true }

local READERS = { name = validate.name, number = validate.number, boolean = validate.boolean }

function READERS.text(place, key, value)
  return validate.optional(place, key, value, "string")
end

function READERS.time(place, key, value, field)
  return value == math.huge and value or validate.number(place, key, value, field)
end

function READERS.input(place, key, value, _, reading)
  return source.read(path.key(place, key), value, reading.scope)
end

function READERS.condition(place, key, value, _, reading)
  return source.condition(path.key(place, key), value, reading.scope)
end

function READERS.callback(place, key, value)
  return (validate.callback(place, key, value, "a function or a name"))
end

function READERS.params(place, key, value, _, _, built)
  return merge(built[key], params.read(place, value))
end

fields.READERS = READERS

--- The `attempt` that stops at the first error.
local function directly(step, ...)
  return step(...)
end

fields.directly = directly

---@param what string
---@param list whim.Field[]
---@param advice? table<string, string> fixes, each by the keys that it is for, with spaces between
---@return whim.Fields
function fields.new(what, list, advice)
  local new = merge(list, { what = what, advice = {}, keys = {}, by_key = {}, __index = {} })
  new.subsets = setmetatable({}, { __mode = "v" })
  for i, field in ipairs(list) do
    field.read, field.bit = field.read or READERS[field[2]], math.floor(2 ^ i)
    new.keys[i], new.by_key[field[1]], new.__index[field[1]] = field[1], field, field.default
    new.required = field.required and field[1] or new.required
  end
  for keys, fix in pairs(advice or {}) do
    for key in keys:gmatch "%S+" do
      new.advice[key] = fix
    end
  end
  return new
end

--- The name that a definition gives itself, before it is checked.
---@param definition any
---@return string?
function fields.name_of(definition)
  local name = type(definition) == "table" and definition.name
  return name and type(name) == "string" and name or nil
end

local function refuse_keys(known, place, definition, attempt)
  attempt(validate.keys, place, definition, known.keys, known.what, 0, known.advice)
  -- Errors are being listed, so each unknown key gets its own.
  for _, each in ipairs((order.keys(definition))) do
    attempt(validate.keys, place, { [each] = definition[each] }, known.keys, known.what, 0, known.advice)
  end
end

-- The fields whose bits add up to `given`, and the one that is required. Most definitions give the same few.
local function subset(known, given)
  local list = {}
  for _, field in ipairs(known) do
    if field.required or given % (2 * field.bit) >= field.bit then list[#list + 1] = field end
  end
  known.subsets[given] = list
  return list
end

--- Builds each field that `definition` gives into `built`, which has the defaults behind it.
---@param known whim.Fields
---@param place whim.Where
---@param definition any
---@param reading whim.PackageReading
---@param built table
---@param is_base? boolean whether `definition` is only inherited from
---@return table built
function fields.read(known, place, definition, reading, built, is_base)
  local attempt, by_key = reading.attempt, known.by_key
  local whole, required = is_base and path.step(place, ", from") or place, not is_base and known.required
  local is_table = type(definition) == "table"
  local may_hide_keys = is_table and getmetatable(definition) ~= nil
  if not is_table or may_hide_keys and text.kind(definition) then
    validate.refuse(whole, known.what, "a table", definition)
  end
  local given = 0
  for key in pairs(definition) do
    local field = by_key[key]
    if not field then
      refuse_keys(known, whole, definition, attempt)
      may_hide_keys = true
      break
    end
    given = given + field.bit
  end
  setmetatable(built, known)
  local list = may_hide_keys and known or known.subsets[given] or subset(known, given)
  for i = 1, #list do
    local field = list[i]
    local key = field[1]
    local value = definition[key]
    if value or value == false or key == required and built[key] == nil then
      if attempt == directly then
        value = field.read(place, key, value, field, reading, built)
      else
        value = attempt(field.read, place, key, value, field, reading, built)
      end
      if value or value == false then built[key] = value end
    end
  end
  return built
end

return fields
