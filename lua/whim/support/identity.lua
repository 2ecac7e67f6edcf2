-- When two values are the same target. Games hand targets over as fresh tables and handles, so being
-- the very same value is too much to ask.
local try = require "whim.support.try"

local identity = {}

--- The metatable of what a map's `top` and `regions` give. Such a place goes by its cell.
identity.Place = {}

--- The metatable of a memory's records. A record goes by its `thing`, wherever that was seen.
identity.Record = {}

--- The memory of each record, even of one that it has dropped.
---@type table<whim.Record, whim.Memory>
identity.memories = setmetatable({}, { __mode = "kv" })

local getmetatable, next, rawequal, type = getmetatable, next, rawequal, type

local NONE = {}
local PLAIN = { ["nil"] = true, boolean = true, number = true, string = true }

local function index(object, key)
  return object[key]
end

-- Functions, and some userdata, raise when they are indexed.
local function read(object, key)
  if type(object) == "table" and not getmetatable(object) then return object[key] end
  local ok, value = try(index, object, key)
  if ok then return value end
end

--- An object's `id` field, if it has one.
---@param object any
---@return any
function identity.id_field(object)
  return read(object, "id")
end

--- The same, if it is a string or a number.
---@param object any
---@return string|number|nil
function identity.id(object)
  local id = read(object, "id")
  return (type(id) == "string" or type(id) == "number") and id or nil
end

--- What a memory knows a thing by: its `id`, or else itself.
---@param thing any
---@return any
function identity.key(thing)
  local id = not PLAIN[type(thing)] and identity.id(thing)
  return id == id and id or thing
end

local function is_record(value)
  return getmetatable(value) == identity.Record
end

--- Brings a record's age up to date, and returns whether the value is one.
---@param value any
---@param now number
---@return boolean
function identity.age(value, now)
  if not is_record(value) then return false end
  local memory = identity.memories[value]
  value.age = math.max((memory and memory:_read_clock(now) or now) - value.time, 0.0)
  return true
end

-- A table that has the id itself is no class, but what a proxy stands for.
local function class_of(object)
  local metatable = type(object) == "table" and getmetatable(object)
  local class = type(metatable) == "table" and rawget(metatable, "__index")
  return type(class) == "table" and not rawget(class, "id") and class
end

local function differ(a, b, wanted)
  return type(a) == wanted and type(b) == wanted and not rawequal(a, b)
end

--- Whether two objects show that they are of different kinds, which games often number apart: by their
--- classes, or by a `kind` or `type` field.
---@param a any
---@param b any
---@return boolean
function identity.kinds_differ(a, b)
  a, b = is_record(a) and a.thing or a, is_record(b) and b.thing or b
  if rawequal(a, b) or PLAIN[type(a)] or PLAIN[type(b)] then return false end
  return differ(class_of(a), class_of(b), "table")
    or differ(read(a, "kind"), read(b, "kind"), "string")
    or differ(read(a, "type"), read(b, "type"), "string")
end

local function is_data(value)
  return type(value) == "table" and (getmetatable(value) or identity.Place) == identity.Place
end

-- `met` has the pairs of inner tables that are being compared or have been, so that a cycle ends.
local function compare(a, b, met)
  if PLAIN[type(a)] or PLAIN[type(b)] then return rawequal(a, b) end
  if a == b then return true end
  local id, other = identity.id(a), identity.id(b)
  if is_record(a) and is_record(b) then
    id, other = identity.key(a.thing), identity.key(b.thing)
  end
  if id or other then return id == other and not identity.kinds_differ(a, b) end
  -- An empty target has no contents to go by, and is most likely a token.
  if not (is_data(a) and is_data(b)) or next(a) == nil and not met then return false end
  if getmetatable(a) or getmetatable(b) then return a.x == b.x and a.y == b.y and a.z == b.z end
  if met then
    met[a] = met[a] or {}
    if met[a][b] then return true end
    met[a][b] = true
  end
  for key, value in next, a do
    if PLAIN[type(value)] and not rawequal(value, b[key]) then return false end
  end
  for key in next, b do
    if a[key] == nil then return false end
  end
  for key, value in next, a do
    if not PLAIN[type(value)] then
      met = met or {}
      if not compare(value, b[key], met) then return false end
    end
  end
  return true
end

--- Whether two values are `==`, have one `id` and kind, are places in one cell or records of one thing, or are plain
--- tables with equal contents.
---@param a any
---@param b any
---@return boolean
function identity.same(a, b)
  local ok, same = pcall(compare, a, b)
  return ok and same
end

local function search(list, copy)
  for i = 1, #list do
    if identity.same(list[i], copy) then return list[i] end
  end
end

--- The entry of a list that is the same as a copy, or else the copy.
---@param list any
---@param copy any
---@return any
function identity.find(list, copy)
  local ok, found = pcall(search, list, copy)
  return ok and found or copy
end

local function summarize(data)
  local second = data.y or data.z
  if type(data.x) == "number" and type(second) == "number" then return data.x * 65599.0 + second end
  local sum, word = 0, ""
  for _, value in next, data do
    -- Whole and small, so that the order of the sum does not matter.
    if type(value) == "number" then sum = sum + math.floor(value * 1024.0 % 16777216) end
    if type(value) == "string" and value > word then word = value end
  end
  return word .. sum
end

--- A table key that is equal for objects that are the same. Nil for one that is only ever itself.
---@param object any
---@return any
function identity.hash(object)
  if PLAIN[type(object)] then return nil end
  if is_record(object) then return identity.key(object.thing) end
  local hash, metatable = identity.id(object), getmetatable(object)
  if not hash and is_data(object) then
    local ok, summary = pcall(summarize, object)
    return not ok or summary ~= summary or summary
  end
  if hash then return hash ~= hash or hash end
  return metatable ~= nil and (type(metatable) ~= "table" or rawget(metatable, "__eq") ~= nil) or nil
end

--- What `put` has kept for an object that is the same as this one.
---@param map table
---@param object any
---@return any
function identity.get(map, object)
  for _, entry in ipairs(map[identity.hash(object) or map] or NONE) do
    if identity.same(entry.object, object) then return entry.value end
  end
end

--- Keeps a value for an object's copies, unless it can have none.
---@param map table
---@param object any
---@param value any
function identity.put(map, object, value)
  local hash = identity.hash(object)
  if not hash then return end
  map[hash] = map[hash] or {}
  table.insert(map[hash], { object = object, value = value })
end

return identity
