-- whim.index: finds the things near a place. Its own entries 1, 2, ... are the things, in their order, so
-- whatever reads a list reads an index. A removal leaves `false` there, until `pack` closes the gaps.
local core = require "whim.backend"
local fields = require "whim.support.fields"
local limits = require "whim.support.limits"
local position = require "whim.spatial.position"
local validate = require "whim.support.validate"

local getmetatable, huge, rawset, type = getmetatable, math.huge, rawset, type
local space_fill, space_find, space_put = core.space_fill, core.space_find, core.space_put

---@class whim.IndexOptions
---@field plane? "xy"|"xz"|"xyz" the coordinates that count; unless given, those that `distance` counts
---@field position? fun(thing: any): number?, number?, number? x, y and z, for things that have no such fields

---@class whim.Index
---@field package _core any the space, which has the positions by slot
---@field package _nearest function|false the C core's, for this index alone
---@field package _plane string?
---@field package _position function?
---@field package _capacity integer of the space
---@field package _size integer
---@field package _last integer the last slot, be it a gap
---@field package _slots table<any, integer|false> by thing
---@field package _mapped boolean whether `_slots` is filled, which `update` has no need of
---@field package _spare table|false what `read_list` copies into
---@field [integer] any
---@operator len: integer
local Index = { __name = "whim.index" }
Index.__index = Index

local KEYS = { "plane", "position" }
local LEAST_ROOM = 16

-- What the core reads in place of a position that only Lua can read.
local point = {}

fields.guard(Index, "index", KEYS)

-- The index's space or, if that lacks room for `needed`, a larger one.
local function space_for(self, needed, size)
  if needed <= self._capacity then return self._core, self._capacity end
  local capacity = 2 * size + LEAST_ROOM
  return core.space(capacity, self._plane, self._position), capacity
end

local function take_space(self, space, capacity)
  if self._nearest then core.space_bind(self._nearest, space) end
  self._core, self._capacity = space, capacity
end

-- Closes the gaps. With `grow`, it also leaves room for as many changes as there are things.
local function pack(self, grow)
  local space, capacity = space_for(self, grow and math.ceil(1.5 * self._size) + 1 or 0, self._size)
  core.space_pack(self._core, space)
  local slots, size = self._slots, 0
  for slot = 1, self._last do
    local thing = self[slot]
    if thing then
      size = size + 1
      self[size], slots[thing] = thing, size
    end
  end
  for slot = self._last + 1, size + 1, -1 do -- `add` may have made one more
    self[slot] = nil
  end
  take_space(self, space, capacity)
  self._last = size
end

local function slot_of(self, place, thing)
  local slots = self._slots
  for slot = 1, self._mapped and 0 or self._last do
    local held = self[slot]
    if (slots[held] or slot) ~= slot then
      validate.fail(
        place,
        "entries %d and %d of the last update are one thing (list it once)",
        slots[held],
        slot
      )
    end
    slots[held] = slot
  end
  self._mapped = true
  return slots[thing]
end

local function check_size(place, size)
  if size > limits.index_things then
    validate.fail(place, "an index holds at most %d things", limits.index_things)
  end
end

-- The things of a list, and their positions as plain tables. The game's code runs meanwhile, and may call
-- this again, so the spare tables are taken out while they are in use.
local function read_list(self, list, count)
  local spare = self._spare or { things = {}, points = {} }
  local things, points = spare.things, spare.points
  self._spare = false
  for i = 1, count do
    local thing, copy = list[i], points[i] or {}
    copy.x, copy.y, copy.z = position.read("index:update", i, thing, self._plane, self._position)
    things[i], points[i] = thing, copy
  end
  return spare
end

local function fill(self, things, points, count)
  local space, capacity = space_for(self, count, count)
  if not space_fill(space, self, things, points, count) then return false end
  take_space(self, space, capacity)
  self._size, self._last, self._mapped = count, count, false
  for thing in next, self._slots do
    self._slots[thing] = nil
  end
  return true
end

--- Holds exactly these things, at their positions now.
---@param list any[]
---@param extra? nil
---@return whim.Index self
function Index:update(list, extra)
  validate.self("index:update", self, Index, extra)
  local count = validate.long_list("index:update", "the list", list)
  check_size("index:update", count)
  if self._position or not fill(self, list, list, count) then
    local spare = read_list(self, list, count)
    fill(self, spare.things, spare.points, count)
    for i = 1, count do
      spare.things[i] = false
    end
    self._spare = spare
  end
  return self
end

local function put(self, slot, x, y, z)
  point.x, point.y, point.z = x, y, z
  return space_put(self._core, slot, point)
end

--- Adds a thing, after the others.
---@param thing any
---@param extra? nil
function Index:add(thing, extra)
  validate.self("index:add", self, Index, extra)
  local x, y, z = position.read("index:add", "the thing", thing, self._plane, self._position)
  if slot_of(self, "index:add", thing) then
    validate.fail(
      "index:add",
      "%s is in the index already (use index:move)",
      position.name("the thing", thing)
    )
  end
  check_size("index:add", self._size + 1)
  -- The keys are made first, in case memory runs out.
  self._slots[thing] = false
  repeat
    rawset(self, self._last + 1, false)
    local is_in = put(self, self._last + 1, x, y, z)
    if not is_in then pack(self, true) end
  until is_in
  local slot = self._last + 1
  self[slot], self._slots[thing], self._last, self._size = thing, slot, slot, self._size + 1
end

--- Reads a thing's position again. It keeps its place in the order.
---@param thing any
---@param extra? nil
function Index:move(thing, extra)
  validate.self("index:move", self, Index, extra)
  local slot = self._mapped and not self._position and self._slots[thing]
  if slot and space_put(self._core, slot, thing) then return end
  local x, y, z = position.read("index:move", "the thing", thing, self._plane, self._position)
  if not slot_of(self, "index:move", thing) then
    validate.fail("index:move", "%s is not in the index (use index:add)", position.name("the thing", thing))
  end
  while not put(self, self._slots[thing], x, y, z) do
    pack(self, true)
  end
end

--- Takes a thing out. The rest keep their order.
---@param thing any
---@param extra? nil
---@return boolean was_held
function Index:remove(thing, extra)
  validate.self("index:remove", self, Index, extra)
  if not thing then validate.refuse("index:remove", "the thing", "one that was added", thing) end
  local slot = slot_of(self, "index:remove", thing)
  if not slot then return false end
  core.space_remove(self._core, slot)
  self[slot], self._slots[thing], self._size = false, nil, self._size - 1
  if self._last > 2 * self._size + LEAST_ROOM then pack(self) end
  return true
end

local COUNT, DISTANCE = { whole = true, min = 0 }, { min = 0 }

local function read_from(place, self, from)
  local is_point = type(from) == "table" and type(from.x) == "number"
  return position.read(place, "from", from, self._plane, not is_point and self._position)
end

-- A search that the core has declined: the arguments are wrong, or only Lua can read the position.
local function find(place, self, from, n, radius, out, extra)
  validate.self(place, self, Index, extra)
  if n ~= huge then validate.number(place, "n", n, COUNT) end
  if radius ~= huge then validate.number(place, "the radius", radius, DISTANCE) end
  if type(out) ~= "table" or getmetatable(out) ~= nil then
    validate.refuse(place, "out", "a list with no metatable", out)
  end
  point.x, point.y, point.z = read_from(place, self, from)
  return space_find(self, from, point, n, radius, out)
end

--- Up to `n` things, nearest first, and equally near ones in the index's order. `from` is left out.
---@param from any a thing or a position
---@param n number
---@param radius? number
---@param out? any[] a list to fill, in place of a new one
---@param extra? nil
---@return any[]
function Index:nearest(from, n, radius, out, extra)
  if radius == nil then radius = huge end
  if out == nil then out = {} end
  return extra == nil and space_find(self, from, from, n, radius, out)
    or find("index:nearest", self, from, n, radius, out, extra)
end

--- All the things that are at most `radius` away, in the order of `nearest`.
---@param from any
---@param radius number
---@param out? any[]
---@param extra? nil
---@return any[]
function Index:within(from, radius, out, extra)
  if out == nil then out = {} end
  return extra == nil and space_find(self, from, from, huge, radius, out)
    or find("index:within", self, from, huge, radius, out, extra)
end

---@param extra? nil
---@return integer
function Index:size(extra)
  validate.self("index:size", self, Index, extra)
  return self._size
end

local coordinates = {}

--- The x, y and z of an expression's `from`, in a list that is to be read at once.
---@param from any
---@return any[]
function Index:_locate(from)
  local x, y, z = read_from("a search", self, from)
  coordinates[1], coordinates[2], coordinates[3] = x, y or false, z or false
  return coordinates
end

function Index:__len()
  if self._last > self._size then pack(self) end
  return self._size
end

--- Makes an empty index.
---@param options? whim.IndexOptions
---@param extra? nil
---@return whim.Index
return function(options, extra)
  options = validate.keys("whim.index", options == nil and {} or options, KEYS)
  validate.no_more("whim.index", extra)
  local plane = options.plane
  if plane ~= nil then validate.word("whim.index", "plane", plane, { "xy", "xz", "xyz" }) end
  local index = {
    _position = validate.optional("whim.index", "position", options.position, "function"),
    _core = core.space(0, plane, options.position),
    _plane = plane,
    _capacity = 0,
    _size = 0,
    _last = 0,
    _slots = {},
    _mapped = false,
    _spare = false,
  }
  index._nearest = core.space_method and core.space_method(index, Index.nearest) or false
  index.nearest = index._nearest or nil
  return setmetatable(index, Index)
end
