-- The plain tables that an action keeps, as a numbered list in its save. `{ table = n }` refers to one, so those that
-- are shared or cyclic come back so. The agent, its target and its world go by those names, and are never copied.
-- A table that one of those holds too has its `home` there, and its copy serves only if that is empty at a restore.
local identity = require "whim.support.identity"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local order = require "whim.support.order"
local references = require "whim.agent.references"
local saved = require "whim.support.saved"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

---@class whim.Tables
---@field list any[][] each table's keys and values, in turn
---@field unsaved string[] why each thing that will start again does
---@field id? function
---@field private roots table
---@field private homes? table<table, table>
---@field private numbers table<any, integer|string>
---@field private met { value: table, name: string, skip: table, home: table? }[] by number
local Tables = {}
Tables.__index = Tables

local ROOTS, NONE = { "world", "target", "agent" }, {}
local SCALAR = { boolean = true, number = true, string = true }
-- Of a name in a message, where a linked list would make it endless.
local LONGEST = 60

---@param id? function
---@param roots whim.Roots
---@return whim.Tables
function Tables.new(id, roots)
  local numbers = {}
  for _, name in ipairs(ROOTS) do
    if roots[name] and not SCALAR[type(roots[name])] then numbers[roots[name]] = name end
  end
  return setmetatable(
    { list = {}, unsaved = {}, id = id, roots = roots, numbers = numbers, met = {} },
    Tables
  )
end

local function add(self, name, value, skip, home)
  self.met[#self.met + 1] = { value = value, name = name, skip = skip, home = home }
  self.numbers[value] = #self.met
end

local function is_plain(self, value)
  return type(value) == "table" and not getmetatable(value) and (self.id or identity.id_field)(value) == nil
end

-- The tables in the roots' fields, and in the lists of plain tables there. A longer search would make each
-- agent's save cost as much as the world's.
local function find_homes(self)
  local homes = {}
  for _, root in ipairs(ROOTS) do
    local owner, fields = self.roots[root], {}
    for field, value in next, type(owner) == "table" and owner or NONE do
      if type(field) == "string" and type(value) == "table" then fields[#fields + 1] = field end
    end
    table.sort(fields, order.bytewise)
    for _, field in ipairs(fields) do
      local list = owner[field]
      homes[list] = { root = root, field = field }
      for i = 1, is_plain(self, rawget(list, 1)) and limits.searched_entries or 0 do
        if type(rawget(list, i)) ~= "table" then break end
        homes[list[i]] = homes[list[i]] or { root = root, field = field, index = i }
      end
    end
  end
  return homes
end

local function refer(self, place, name, value)
  if type(value) == "table" and not self.numbers[value] and is_plain(self, value) then
    self.homes = self.homes or find_homes(self)
    add(self, name, value, NONE, self.homes[value])
  end
  local number = self.numbers[value]
  if not number then return self:write_object(place, name, value) end
  local home = self.met[number] and self.met[number].home
  return { table = number, home = home and merge(home) }
end

-- The keys that are booleans or objects, in the order of their ids.
local function add_other_keys(self, place, met, keys)
  local others, words = {}, {}
  for key in next, met.value do
    if type(key) ~= "string" and type(key) ~= "number" then
      local id = type(key) == "boolean" and tostring(key) or (self.id or identity.id_field)(key)
      if type(id) ~= "string" and type(id) ~= "number" then
        validate.fail(place, "%s has a key with no id (give it an id field, or pass id = function)", met.name)
      end
      others[#others + 1], words[key] = key, type(key) .. (type(id) == "string" and id or text.number(id))
    end
  end
  table.sort(others, function(a, b)
    return order.bytewise(words[a], words[b])
  end)
  for _, key in ipairs(others) do
    keys[#keys + 1] = key
  end
end

local function write_table(self, place, met)
  local entry, keys, stray = {}, order.keys(met.value)
  if stray ~= nil then add_other_keys(self, place, met, keys) end
  for _, key in ipairs(keys) do
    if not met.skip[key] then
      local value, name = met.value[key], met.name
      if not SCALAR[type(value)] and #name < LONGEST then
        name = name .. "." .. (type(key) == "string" and text.plain(key) or text.show(key))
      end
      entry[#entry + 1] = refer(self, place, name, key)
      entry[#entry + 1] = refer(self, place, name, value)
    end
  end
  return entry
end

--- A reference to a value. Raises if anything in it cannot be saved.
---@param place string
---@param name string what the value is to the action
---@param value any
---@param skip? table<string, boolean> given for a table that is data even if it has an `id`: the keys to leave out
---@return any
function Tables:write(place, name, value, skip)
  if skip and type(self.numbers[value]) ~= "number" then add(self, name, value, skip) end
  local reference = refer(self, place, name, value)
  while #self.list < #self.met do
    self.list[#self.list + 1] = write_table(self, place, self.met[#self.list + 1])
  end
  return reference
end

--- The same for a value that a copy would not do for.
---@param place string
---@param name string
---@param value any
---@return any
function Tables:write_object(place, name, value)
  if type(self.numbers[value]) == "string" then return { table = self.numbers[value] } end
  return references.write(place, name, value, self.id, nil, self.roots)
end

--- Returns `work(...)`. If that raises, it notes why, forgets what was written meanwhile, and returns nil.
---@param work function
---@return any
function Tables:attempt(work, ...)
  local count = #self.met
  local ok, result = try(work, ...)
  if ok then return result end
  for number = #self.met, count + 1, -1 do
    self.numbers[table.remove(self.met).value], self.list[number] = nil, nil
  end
  local failure = validate.failure(result)
  self.unsaved[#self.unsaved + 1] = failure and failure.message
    or "the id function raised: " .. text.show(result)
end

local function fill(place, made, entry, read)
  local lost = 0
  if #validate.list(place, "the save is damaged: its tables", entry) % 2 == 1 then
    saved.damaged(place, "tables")
  end
  for i = 1, #entry / 2 do
    local key, value = read("tables", entry[2 * i - 1]), read("tables", entry[2 * i])
    if key ~= key then saved.damaged(place, "tables") end
    -- A list closes up over what is lost.
    if key ~= nil then made[key == i and i - lost or key] = value end
    lost = lost + (key == i and value == nil and 1 or 0)
  end
end

local function at_home(place, roots, home)
  local is_root = type(home) == "table"
    and (home.root == "agent" or home.root == "target" or home.root == "world")
  if not is_root or type(home.field) ~= "string" then saved.damaged(place, "tables") end
  local found = type(roots[home.root]) == "table" and rawget(roots[home.root], home.field)
  if home.index ~= nil then
    local index = saved.read_number(place, "index", home.index, { whole = true, min = 1 })
    found = type(found) == "table" and rawget(found, index)
  end
  return type(found) == "table" and found
end

--- Makes the tables of a save, and returns what reads a reference. That gives nil for an object that is gone.
---@param place string
---@param list any nil in a format that had none
---@param find? function
---@param roots whim.Roots
---@return fun(name: string, data: any, is_data?: boolean): any
function Tables.open(place, list, find, roots)
  local made = {}
  local function read(name, data, is_data)
    local number = type(data) == "table" and data.table
    if
      is_data and not (type(number) == "number" or type(data) == "table" and data.pairs and not data.number)
    then
      saved.damaged(place, name)
    end
    if not number then return references.read(place, name, data, find, nil, roots) end
    if number == "agent" or number == "target" or number == "world" then return roots[number] end
    if not made[number] then saved.damaged(place, name) end
    return data.home ~= nil and not is_data and at_home(place, roots, data.home) or made[number]
  end
  for number in ipairs(saved.read_records(place, "tables", list == nil and NONE or list)) do
    made[number] = {}
  end
  for number = 1, #made do
    fill(place, made[number], list[number], read)
  end
  return read
end

return Tables
