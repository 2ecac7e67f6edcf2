-- What the recordings of a brain, a tree and a planner share: a name, a timeline and a trail.
--
-- A class adds `kind`, `is_watched(object)`, `attach(object)`, `detach(object)` and `sample(tick)`,
-- and `encode(entry, tick)` if its thinks are not groups of tokens.
-- Nothing here raises: the game's objects are read under pcall.
local Track = require "whim.tools.recorder.track"
local json = require "whim.tools.json"
local merge = require "whim.support.merge"
local text = require "whim.support.text"

---@class whim.Subject
---@field kind string
---@field id integer
---@field archive whim.Archive
---@field object? any nil once released
---@field released? integer the tick at which it last was
---@field active? integer the last tick in which the game called it
---@field longest_pause? integer
---@field agent? any
---@field target? any of what it is doing
---@field name? string
---@field parent? whim.Subject the one that it is shown with
---@field tracks table<string, whim.Track>
---@field facts table what else the page is told
---@field attach fun(self: whim.Subject, object: any)
---@field detach fun(self: whim.Subject, object: any)
---@field encode? fun(self: whim.Subject, entry: any, tick: integer): whim.TokenGroups?
---@field sample fun(self: whim.Subject, tick: integer)
local Subject = {}
Subject.__index = Subject

--- The most that one takes in the page besides its tracks.
Subject.BYTES = 1200

local NONE, LONGEST_FACT = Track.NONE, 200
local NOWHERE = { false, false, false, false }

local huge = math.huge

---@param kind string
---@return table class
function Subject.class(kind)
  local class = setmetatable({ kind = kind }, Subject)
  class.__index = class
  return class
end

local function encode_span(span)
  return { { span[1], Subject.target_token(span[2] or nil), span[3] and "f" or NONE } }
end

local function encode_place(place)
  local tokens = {}
  for i, coordinate in ipairs(place) do
    tokens[i] = coordinate and Track.number(coordinate) or NONE
  end
  return { tokens }
end

---@param class table
---@param archive whim.Archive
---@param id integer
---@param name? string
---@return whim.Subject
function Subject.new(class, archive, id, name)
  local self = setmetatable({ archive = archive, id = id, name = name, facts = {} }, class)
  local encode = class.encode and function(entry, tick)
    return self:encode(entry, tick)
  end
  self.tracks = {
    spans = Track.new(encode_span),
    changes = Track.new(encode),
    thinks = Track.new(encode),
    places = Track.new(encode_place),
  }
  return self
end

--- Words cut down until their JSON is short, however many need escapes.
---@param words string
---@return string
function Subject.fact(words)
  local kept = math.min(#words, LONGEST_FACT)
  while #json.encode(words:sub(1, kept)) > LONGEST_FACT + 10 do
    kept = kept - 8
  end
  return kept < #words and words:sub(1, kept) .. "..." or words
end

local function own_name(object)
  return object.name or object.id
end

local function raw_name(object, namer)
  local name = object
  if type(object) == "table" or type(object) == "userdata" then
    local ok, result = pcall(namer or own_name, object)
    name = ok and result
  end
  return (type(name) == "string" or type(name) == "number") and name or nil
end

--- What the game calls an agent, if anything.
---@param object any
---@param namer? function
---@return string?
function Subject.name_of(object, namer)
  local name = raw_name(object, namer)
  return type(name) == "number" and text.number(name) or name
end

local function own_position(object, second)
  return object.x, object[second]
end

---@return any x nil if it has no position
---@return any y
local function position_of(archive, object)
  if object == nil then return nil end
  local ok, x, y = pcall(archive.position or own_position, object, archive.second)
  local are_numbers = ok and type(x) == "number" and type(y) == "number"
  if are_numbers and x > -huge and x < huge and y > -huge and y < huge then return x, y end
end

--- What is kept of a target: its name, or where it is, or failing that true. It is read once a tick.
---@param archive whim.Archive
---@param target any
---@return string|number|number[]|true
function Subject.target_name(archive, target)
  local name = archive.target_names[target] or raw_name(target, archive.name)
  if not name then
    local x, y = position_of(archive, target)
    name = x and { x, y } or true
  end
  if target == target then archive.target_names[target] = name end
  return name
end

--- The token for such a name.
---@param name any nil for no target
---@param index? integer the target's place in its list
---@return string
function Subject.target_token(name, index)
  if type(name) == "table" then
    name = ("(%s, %s)"):format(text.number(name[1], "%.5g"), text.number(name[2], "%.5g"))
  elseif name == true then
    name = index and "#" .. index or "a target"
  end
  return Track.optional(type(name) == "number" and text.number(name) or name)
end

--- The track that takes a think in this tick, if any does.
---@param is_change boolean
---@return whim.Track?
function Subject:track_for(is_change)
  local kind, archive = is_change and "changes" or "thinks", self.archive
  return archive.budget:is_due(kind, self.tracks[kind].last_tick, archive.tick) and self.tracks[kind] or nil
end

--- Keeps the first error, for the page's flags.
---@param message any
function Subject:note_fault(message)
  self.facts.fault = self.facts.fault
    or { tick = self.archive.tick, message = Subject.fact(tostring(message)) }
end

--- Notes that the game called it in this tick.
---@param tick integer
function Subject:note_activity(tick)
  if self.active then self.longest_pause = math.max(self.longest_pause or 0, tick - self.active) end
  self.active = tick
end

-- A game seldom says that an agent has gone. It stops calling, for much longer than it ever paused.
local function mark_departure(self, data)
  local tick = self.longest_pause and self.active + self.longest_pause + 1
  if not (tick and tick + 2 * self.longest_pause < self.archive.tick) then return end
  for kind, nothing in pairs { spans = "-,-,-", places = "-,-,-,-" } do
    if (self.tracks[kind].last_tick or huge) < tick then
      data[kind] = merge(data[kind], { [#data[kind] + 1] = ("%d|%s"):format(tick, nothing) })
    end
  end
end

local function sample_place(self, tick)
  local archive, places = self.archive, self.tracks.places
  if self.parent or not places or not archive.budget:is_due("places", places.last_tick, tick) then return end
  local x, y = position_of(archive, self.agent)
  if not x then return places.last_tick and places:update(tick, NOWHERE) end
  local bounds, target_x, target_y = archive.bounds, position_of(archive, self.target)
  bounds[1], bounds[2] = math.min(bounds[1], x), math.min(bounds[2], y)
  bounds[3], bounds[4] = math.max(bounds[3], x), math.max(bounds[4], y)
  places:update(tick, { x, y, target_x or false, target_y or false })
end

---@param tick integer
function Subject:end_tick(tick)
  if not self.object and self.released < tick - 1 then return end
  self:sample(tick)
  self.name = self.name or Subject.name_of(self.agent, self.archive.name)
  if self.object then return sample_place(self, tick) end
  self.agent, self.target = nil, nil
  if self.tracks.places and self.tracks.places.last_tick then self.tracks.places:update(tick, NOWHERE) end
end

--- Puts what it is doing on the timeline.
---@param tick integer
---@param label? string nil for nothing
---@param target? any
---@param flickers? boolean
function Subject:begin_span(tick, label, target, flickers)
  local spans = self.tracks.spans
  if label or spans.last_tick then
    local name = target ~= nil and Subject.target_name(self.archive, target)
    spans:update(tick, { self.archive:label(label), name, flickers or false })
  end
end

function Subject:is_blank()
  return not (self.tracks.spans.last_tick or self.tracks.thinks.last_tick or self.tracks.changes.last_tick)
end

--- Whether it has been released, and has nothing to show from `first` on.
---@param first integer
---@return boolean
function Subject:is_spent(first)
  if self.object or self.parent and self.parent.object then return false end
  return self.released + 1 < first or self:is_blank()
end

---@param taken table<string, integer> how many have each name already
---@param first integer
---@return table?
function Subject:export(taken, first)
  if self:is_blank() then return nil end
  local name = Subject.fact(self.name or self.kind .. " " .. self.id)
  if not self.parent then
    taken[name] = (taken[name] or 0) + 1
    name = taken[name] > 1 and ("%s (%d)"):format(name, taken[name]) or name
  end
  ---@type table<string, any>
  local data = { id = self.id, kind = self.kind, name = name, parent = self.parent and self.parent.id }
  for key, fact in pairs(self.facts) do
    if type(fact) ~= "table" or fact.tick >= first then data[key] = fact end
  end
  for kind, track in pairs(self.tracks) do
    data[kind] = track:blocks()
  end
  mark_departure(self, data)
  return data
end

return Subject
