-- What one agent or squad has noticed. Its entries form a ring in order of time, so a note costs the
-- same however many there are, and a recall only reads.
local fields = require "whim.support.fields"
local host = require "whim.support.host"
local identity = require "whim.support.identity"
local limits = require "whim.support.limits"
local references = require "whim.agent.references"
local saved = require "whim.support.saved"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- Where a thing was last noticed.
---@class whim.Record
---@field thing any
---@field x number
---@field y? number
---@field z? number
---@field time number when that was
---@field age number the time since then, as of the last `recall`, or tick of an action whose target it is

---@class whim.MemoryEntry
---@field key any
---@field record whim.Record
---@field newer whim.MemoryEntry
---@field older whim.MemoryEntry

---@class whim.Memory
---@field _span number with the tolerance of times
---@field _ring whim.MemoryEntry holds no record: the newest entry is `older` than it, and the oldest `newer`
---@field _entries table<any, whim.MemoryEntry> by `key_of`
---@field _records table<any, whim.Record> the same. Weak, so a dropped record comes back if the game kept it
---@field _now number the time of the last note
---@field _list whim.Record[]
---@field _listed_at number|false the time for which `_list` is right, if only expressions have had it since
local Memory = { __name = "whim.memory" }
Memory.__index = Memory

local PLACE, KEYS, SAVE_VERSION = "whim.memory", { "span" }, 1
local SPAN, WEAK_VALUES, NONE = { default = 10, min = 0 }, { __mode = "v" }, {}
local AXES = { "x", "y", "z" }

fields.guard(Memory, "memory", KEYS)

local getmetatable, type = getmetatable, type

-- Where things of several kinds have one id, each has the record before it for its key.
local function key_of(self, thing)
  local key, records = identity.key(thing), self._records
  local record = records[key]
  while record and identity.kinds_differ(record.thing, thing) do
    key, record = record, records[record]
  end
  return key
end

local function new_ring()
  local ring = {}
  ring.newer, ring.older = ring, ring
  return ring
end

local function unlink(entry)
  entry.newer.older, entry.older.newer = entry.older, entry.newer
end

local function drop(self, entry)
  unlink(entry)
  self._entries[entry.key] = nil
end

-- Makes a thing's entry the newest, and returns its record.
local function enter(self, thing, owner)
  local key, ring = key_of(self, thing), self._ring
  local entry = self._entries[key]
  if entry then
    unlink(entry)
  else
    local record = self._records[key] or { thing = thing, x = 0, y = 0, z = 0, time = 0, age = 0 }
    entry = { key = key, record = record, newer = ring, older = ring }
    identity.memories[record] = owner
    self._records[key] = setmetatable(record, identity.Record)
    self._entries[key] = entry
  end
  entry.newer, entry.older = ring, ring.older
  ring.older.newer, ring.older = entry, entry
  return entry.record
end

local function fill(record, thing, time, x, y, z)
  record.time = time
  record.thing, record.x, record.y, record.z = thing, x + 0.0, y and y + 0.0, z and z + 0.0
end

local function check_thing(place, thing)
  if getmetatable(thing) == identity.Record then thing = thing.thing end
  if not thing or thing ~= thing or text.kind(thing) then
    validate.refuse(place, "the thing", "an object of the game's, a string or a number", thing)
  end
  return thing
end

local function is_finite(value)
  return type(value) == "number" and value - value == 0
end

local function read_position(place, thing, position)
  local x, y, z
  if host.is_object(position) then
    x, y, z = position.x, position.y, position.z
  end
  if is_finite(x) and is_finite(y or z) and (z == nil or is_finite(z)) then return x, y or nil, z end
  local wording =
    "the position of %s needs a finite x, and y or z, and has %s, %s and %s (pass one that does)"
  validate.fail(place, wording, text.show(identity.key(thing)), text.show(x), text.show(y), text.show(z))
end

--- Remembers that a thing is somewhere now.
---@param thing any
---@param now number
---@param position? table|userdata the thing's own unless given
function Memory:note(thing, now, position, extra)
  local place = "memory:note"
  if getmetatable(self) ~= Memory or extra ~= nil then validate.self(place, self, Memory, extra) end
  if position == nil then position = thing end
  thing = check_thing(place, thing)
  if not is_finite(now) then validate.number(place, "now", now) end
  local x, y, z = read_position(place, thing, position)
  local ring, from = self._ring, self._now
  now = now + 0.0
  fill(enter(self, thing, self), thing, now, x, y, z)
  local entry = ring.older.older
  while now < from and entry ~= ring do -- the clock was turned back, and no time has passed
    entry.record.time, entry = now - (from - entry.record.time), entry.older
  end
  self._now, self._listed_at = now, false
  while now - ring.newer.record.time > self._span do
    drop(self, ring.newer)
  end
end

---@param thing any or its record
function Memory:forget(thing, extra)
  validate.self("memory:forget", self, Memory, extra)
  local entry = self._entries[key_of(self, check_thing("memory:forget", thing))]
  if entry then drop(self, entry) end
  self._listed_at = false
end

--- The records that are no older than the span, newest first. The next call reuses the list.
---@param now number
---@return whim.Record[]
function Memory:recall(now, extra)
  if getmetatable(self) ~= Memory or extra ~= nil then validate.self("memory:recall", self, Memory, extra) end
  if not is_finite(now) then validate.number("memory:recall", "now", now) end
  now = self:_read_clock(now)
  local list, ring, span, count = self._list, self._ring, self._span, 0
  local entry = ring.older
  while entry ~= ring and now - entry.record.time <= span do
    count = count + 1
    list[count], entry.record.age = entry.record, now - entry.record.time
    entry = entry.older
  end
  for i = #list, count + 1, -1 do
    list[i] = nil
  end
  self._listed_at = false
  return list
end

--- An expression's `recall`, which a loop may ask for again and again.
---@param now number
---@return whim.Record[]
function Memory:_recall(now)
  if self._listed_at ~= now then
    self:recall(now)
    self._listed_at = now
  end
  return self._list
end

--- The time that ages are to count up to, which is never before the last note.
---@param now number
---@return number
function Memory:_read_clock(now)
  if self._listed_at ~= now then self._listed_at = false end
  return math.max(now, self._now)
end

--- Its own record in place of a restored copy. One that it has dropped comes back at the next note.
---@param copy whim.Record
---@return whim.Record
function Memory:_adopt(copy)
  local key = key_of(self, copy.thing)
  local record = self._records[key] or copy
  if not self._entries[key] then fill(record, copy.thing, copy.time, copy.x, copy.y, copy.z) end
  self._records[key], identity.memories[record] = record, self
  return record
end

local function option(place, options, key)
  options = options == nil and NONE or validate.keys(place, options, { key }, "the options")
  return validate.optional(place, key, options[key], "function")
end

--- The records as plain data. Things go by their ids.
---@param options? { id?: fun(thing: any): string|number|nil }
---@return table
function Memory:save(options, extra)
  local place = "memory:save"
  validate.self(place, self, Memory, extra)
  local id, records, entry = option(place, options, "id"), {}, self._ring.newer
  while entry ~= self._ring do
    local record = entry.record
    local written = { thing = references.write(place, "a thing", record.thing, id) }
    written.time = saved.write_number(record.time)
    for _, axis in ipairs(AXES) do
      written[axis] = record[axis] and saved.write_number(record[axis])
    end
    records[#records + 1], entry = written, entry.newer
  end
  local now = saved.write_number(self._now)
  return { whim = "memory", version = SAVE_VERSION, now = now, count = #records, records = records }
end

--- Leaves out the things that `find` does not give.
---@param data table what `save` returned
---@param options? { find?: fun(id: string|number): any }
---@return whim.Memory
function Memory:restore(data, options, extra)
  local place = "memory:restore"
  validate.self(place, self, Memory, extra)
  validate.save(place, data, "memory", SAVE_VERSION)
  local find, now = option(place, options, "find"), saved.read_time(place, "now", data.now)
  local records, found, last = saved.read_records(place, "records", data.records), {}, -math.huge
  if #records ~= data.count then saved.damaged(place, "count") end
  for _, written in ipairs(records) do
    local record = { time = saved.read_time(place, "time", written.time) }
    if record.time < last or record.time > now then saved.damaged(place, "time") end
    if not (written.thing and written.x and (written.y or written.z)) then saved.damaged(place, "records") end
    for _, axis in ipairs(AXES) do
      record[axis] = written[axis] ~= nil and saved.read_number(place, axis, written[axis]) or nil
    end
    local thing = references.read(place, "thing", written.thing, find)
    record.thing, last = thing and check_thing(place, thing), record.time
    found[#found + 1] = thing and record
  end
  -- The game may hold these records, so none is changed until nothing more can fail.
  local copy = { _ring = new_ring(), _entries = {}, _records = self._records }
  for _, read in ipairs(found) do
    read.record = enter(copy, read.thing, self)
  end
  self._ring, self._entries, self._now, self._listed_at = copy._ring, copy._entries, now, false
  for i = 1, #found do
    local read = found[i]
    fill(read.record, read.thing, read.time, read.x, read.y, read.z)
  end
  return self
end

--- What one agent or squad has noticed.
---@param options? { span?: number } how long a record lasts; 10 unless given
---@return whim.Memory
return function(options)
  local span = validate.keys(PLACE, options == nil and NONE or options, KEYS).span
  return setmetatable({
    _span = span == math.huge and span or validate.number(PLACE, "span", span, SPAN) + limits.time_tolerance,
    _ring = new_ring(),
    _entries = {},
    _records = setmetatable({}, WEAK_VALUES),
    _now = -math.huge,
    _list = {},
    _listed_at = false,
  }, Memory)
end
