-- What the recordings of a brain, a tree and a planner share: a name, a timeline and a trail.
--
-- A class adds `kind`, `is_watched(object)`, `attach(object)`, `detach(object)` and `sample(tick)`,
-- and `encode(entry, tick)` if its thinks are not groups of tokens.
-- Nothing here raises: the game's objects are read under pcall.
local Track = require "whim.tools.recorder.track"
local fault = require "whim.expression.fault"
local host = require "whim.support.host"
local identity = require "whim.support.identity"
local json = require "whim.tools.json"
local text = require "whim.support.text"

---@class whim.Subject
---@field kind string
---@field id integer
---@field archive whim.Archive
---@field object? any nil once released
---@field released? integer the tick at which it last was
---@field active? integer the last tick in which the game called it
---@field longest_pause? integer
---@field moved? integer the last tick in which it was seen to
---@field x? number where to
---@field y? number
---@field target_x? number
---@field target_y? number
---@field held? whim.Holders[] the lists that its claims put it in
---@field faults? string[] the errors of this tick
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

local NONE, LONGEST_FACT, MOST_FAULTS = Track.NONE, 200, 8
local NOWHERE, NOTHING = { false, false, false, false }, {}
local YIELDS_ACROSS_PCALL = _VERSION ~= "Lua 5.1" or rawget(_G, "jit")
local FOUR_VALUES = Track.array_bytes(4)
local THINKS = { thinks = true, changes = true }

local huge = math.huge

---@param kind string
---@return table class
function Subject.class(kind)
  local class = setmetatable({ kind = kind }, Subject)
  class.__index = class
  return class
end

local function encode_span(span)
  return { { span[1], Subject.target_token(span[2] or nil), span[3] and "f" or NONE, span[4] or NONE } }
end

local function encode_faults(messages)
  local tokens = {}
  for i, message in ipairs(messages) do
    tokens[i] = Track.optional(message)
  end
  return { tokens }
end

-- Its values are, for each claim, the number of what is held, its name, and the claim's name.
local function encode_holds(values)
  local tokens = { ("%d"):format(#values / 3) }
  for i = 1, #values, 3 do
    local name = Track.optional(values[i + 2] or nil)
    tokens[#tokens + 1] = ("%d:%s:%s"):format(values[i], Subject.target_token(values[i + 1]), name)
  end
  return { tokens }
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
    faults = Track.new(encode_faults),
    holds = Track.new(encode_holds),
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
  if not namer and type(object) == "table" and not getmetatable(object) then
    name = object.name or object.id
  elseif type(object) == "table" or type(object) == "userdata" then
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

Subject.position_of = position_of

--- What is kept of a target: its name, or where it is, or failing that true. It is read once a tick.
---@param archive whim.Archive
---@param target any
---@return string|number|number[]|true
function Subject.target_name(archive, target)
  local name = archive.target_names[target]
    or raw_name(getmetatable(target) == identity.Record and target.thing or target, archive.name)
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

--- Keeps an error, for the page's flags.
---@param problem any
function Subject:note_fault(problem)
  local messages, message = self.faults or {}, fault.raised(problem)
  for _, earlier in ipairs(messages) do
    if earlier == message then return end
  end
  messages[#messages + 1], self.faults = #messages < MOST_FAULTS and message or nil, messages
end

local function keep_faults(self, tick)
  local track, messages = self.tracks.faults, self.faults
  self.faults = nil
  if not self.archive.budget:is_due("faults", track.last_tick, tick) then return end
  track:add(tick, messages, Track.array_bytes(#messages) + #table.concat(messages))
end

local function pass_on(self, ok, ...)
  if ok then return ... end
  self:note_fault((...))
  error(..., 0)
end

--- Gives an object a method of its own, which notes the errors that get out of its class's.
---@param object table
---@param name string
function Subject:catch(object, name)
  local method = object[name]
  object[name] = function(...)
    if not YIELDS_ACROSS_PCALL and host.coroutine.running() then return method(...) end
    return pass_on(self, pcall(method, ...))
  end
end

--- Keeps what it holds, if that has changed.
---@param tick integer
---@param holder? whim.Holder|false
function Subject:note_claims(tick, holder)
  if Track.is_same(holder or NOTHING, self.held or NOTHING) then return end
  local archive, tickets, values = self.archive, {}, {}
  for ticket in next, holder and holder.tickets or NOTHING do
    if ticket[1] then tickets[ticket[1]] = ticket end
  end
  self.held = {}
  for i, holders in ipairs(holder or NOTHING) do
    local ticket = tickets[holders]
    self.held[i], tickets[holders] = holders, nil
    if ticket then
      table.insert(values, archive:serial(holders))
      table.insert(values, Subject.target_name(archive, ticket.object))
      table.insert(values, ticket.name ~= "" and ticket.name)
    end
  end
  self.tracks.holds:update(tick, values)
end

--- Notes that the game called it in this tick.
---@param tick integer
function Subject:note_activity(tick)
  if self.active then self.longest_pause = math.max(self.longest_pause or 0, tick - self.active) end
  self.active = tick
end

-- A game seldom says that an agent has gone. It stops calling, for much longer than it ever paused, and
-- the agent stands still.
local function departure(self)
  local pause = self.longest_pause
  local tick = pause and math.max(self.active + pause, (self.moved or 0) + 1)
  return tick and tick + 2 * pause < self.archive.tick and tick or nil
end

local function sample_place(self, tick)
  local archive, places = self.archive, self.tracks.places
  if self.parent or not places or not archive.budget:is_due("places", places.last_tick, tick) then return end
  local x, y = position_of(archive, self.agent)
  if not x then
    self.x = nil
    return places.last_tick and places:update(tick, NOWHERE)
  end
  local bounds, target_x, target_y = archive.bounds, position_of(archive, self.target)
  local has_moved = x ~= self.x or y ~= self.y
  if not has_moved and target_x == self.target_x and target_y == self.target_y then return end
  self.target_x, self.target_y = target_x, target_y
  if has_moved then
    self.moved, self.x, self.y = tick, x, y
    bounds[1], bounds[2] = math.min(bounds[1], x), math.min(bounds[2], y)
    bounds[3], bounds[4] = math.max(bounds[3], x), math.max(bounds[4], y)
  end
  places:add(tick, { x, y, target_x or false, target_y or false }, FOUR_VALUES)
end

---@param tick integer
function Subject:end_tick(tick)
  if not self.object and self.released < tick - 1 then return end
  self:sample(tick)
  if self.faults then keep_faults(self, tick) end
  self.name = self.name or Subject.name_of(self.agent, self.archive.name)
  if self.object then return sample_place(self, tick) end
  self.agent, self.target = nil, nil
  self:note_claims(tick, nil)
  if self.tracks.places and self.tracks.places.last_tick then self.tracks.places:update(tick, NOWHERE) end
end

--- Starts a stretch of the timeline.
---@param tick integer
---@param label? string nil for nothing
---@param target? any
---@param flickers? boolean
---@param ending? string how the last one ended
function Subject:begin_span(tick, label, target, flickers, ending)
  local archive, spans = self.archive, self.tracks.spans
  if not (label or spans.last_tick) then return end
  -- The legend has only what is on the timeline, and a subject with a parent is not.
  local token = self.parent and Track.optional(label) or archive:label(label)
  local name = target ~= nil and Subject.target_name(archive, target)
  spans:add(tick, { token, name, flickers or false, ending or false }, FOUR_VALUES)
end

function Subject:is_blank()
  local tracks = self.tracks
  return not (tracks.spans.last_tick or tracks.thinks.last_tick or tracks.changes.last_tick)
    and not (self.faults or tracks.faults.last_tick)
end

--- Whether it has been released, and has nothing to show from `first` on.
---@param first integer
---@return boolean
function Subject:is_spent(first)
  if self.object or self.parent and self.parent.object then return false end
  return self.released + 1 < first or self:is_blank()
end

local function unique_name(self, taken)
  local own = Subject.fact(self.name or self.kind .. " " .. self.id)
  local name = own
  while taken[name] do
    taken[own] = taken[own] + 1
    name = ("%s (%d)"):format(own, taken[own])
  end
  taken[name] = 1
  return name
end

---@param taken table<string, integer> the names in use, each with how many have asked for it
---@param received? whim.Received
---@param last integer the last tick to give it
---@return table?
function Subject:export(taken, received, last)
  local thinks_after = received and received.thinks[(self.parent or self).id]
  if self:is_blank() or received and self.parent and not thinks_after then return nil end
  ---@type table<string, any>
  local data = { id = self.id, kind = self.kind, parent = self.parent and self.parent.id }
  data.name, data.left = unique_name(self, self.parent and {} or taken), departure(self)
  -- A game that has crashed may write its page without ending the tick.
  data.unended = self.faults and Subject.fact(self.faults[1])
  for key, fact in pairs(self.facts) do
    if type(fact) ~= "table" or fact.tick >= self.archive.budget.first then data[key] = fact end
  end
  for kind, track in pairs(self.tracks) do
    if not received then
      data[kind] = track:blocks()
    elseif track.last_tick then
      local after = received.tick ---@type integer?
      if THINKS[kind] or self.parent then after = thinks_after end
      data[kind] = after and track:between(after, last, received.pause)
    end
  end
  return data
end

return Subject
