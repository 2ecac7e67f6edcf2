-- whim.claims: who holds what. An agent's `_holder` has a ticket for its decision's claim, and one for that of
-- each T.pick in progress. The core asks `_others` before it lets an option with a claim compete.
local core = require "whim.backend"
local fields = require "whim.support.fields"
local identity = require "whim.support.identity"
local packages = require "whim.package.class"
local validate = require "whim.support.validate"

--- The holders of one object under one name, earliest first.
---@class whim.Holders
---@field [integer] whim.Holder
---@field home table<any, whim.Holders>
---@field key any its own, in `home`
---@field object any what was claimed first. It is a key of `home` too, in case its `id` changes
---@field next? whim.Holders those of an object that has the same key, and is of another kind

--- Its array part is the lists that it is in, each once for every ticket that puts it there.
---@class whim.Holder
---@field [integer] whim.Holders
---@field owner? { agent: any } a brain, a tree run's context, or in a crowd the holder itself
---@field _row_now? fun(self: whim.Holder): integer? in a crowd: what stands for it, if not its agent
---@field tickets table<whim.Ticket, boolean>
---@field claims whim.Claims|false where they count; nowhere before a restore is done, and after the holder's end
---@field _options { claims: whim.Claims? } with the next two, this lets it stand for its agent in a think
---@field _holder whim.Holder itself
---@field _rng? whim.Rng

--- One claim. Its array part is the lists that it puts its holder in: that of the object, and that of any `id`.
---@class whim.Ticket
---@field [integer] whim.Holders
---@field holder whim.Holder
---@field name string
---@field object any false for nothing
---@field id any

---@class whim.Claims
---@field _held table<string, table<any, whim.Holders>> by name, then by `key_of` an object
---@field package _handles table<any, integer> the held objects that are equal to others, and their counts of lists
---@field _by_hand whim.Crowd|false the one crowd whose units it knows by their serials
local Claims = { __name = "whim.claims" }
Claims.__index = Claims
fields.guard(Claims, "claims", {})

local getmetatable, next, type = getmetatable, next, type

local NONE, NO_NAME = {}, ""

local function find_equal(handles, object)
  for other in next, handles do
    if other == object then return other end
  end
end

-- Copies of an object have its key. Tables that only look alike do not: two berries may well.
local function key_of(self, object)
  local metatable = getmetatable(object)
  if type(object) == "table" and not metatable then
    local id = object.id
    return (type(id) == "string" or type(id) == "number" and id == id) and id or object
  end
  if metatable == identity.Record then return key_of(self, object.thing) end
  if metatable == identity.Place then return ("%.17g %.17g"):format(object.x, object.y or object.z) end
  local key = identity.key(object)
  if not rawequal(key, object) or self._handles[object] or identity.hash(object) ~= true then return key end
  local ok, equal = pcall(find_equal, self._handles, object)
  return ok and equal or object, true
end

-- Of the lists that have one key, the first that may be of an object's kind.
local function first_for(object, holders)
  while holders and identity.kinds_differ(object, holders.object) do
    holders = holders.next
  end
  return holders
end

local function holders_of(self, object, name)
  local home = self._held[name or NO_NAME]
  return home and (home[object] or first_for(object, home[key_of(self, object)])) or NONE
end

local function position_of(list, value)
  for i = #list, 1, -1 do
    if list[i] == value then return i end
  end
end

--- How many hold an object, but for one agent. For plain tables, csrc/bind/score/host_claims.c does the same.
---@param thinker { _holder: whim.Holder|false|nil }
---@param object any
---@param name? any
---@return integer
function Claims:_others(thinker, object, name)
  local holders, own = holders_of(self, object, name), thinker._holder
  return own and holders[1] and position_of(own, holders) and #holders - 1 or #holders
end

local function join(self, ticket, object)
  if not object or object ~= object then return end
  local home, holder, key, is_handle = self._held[ticket.name] or {}, ticket.holder, key_of(self, object)
  local holders = home[object] or first_for(object, home[key])
  if not holders then
    holders = { home = home, key = key, object = object, next = home[key] }
    home[key], home[object] = holders, holders
  end
  key = holders.key
  if not position_of(holder, holders) then holders[#holders + 1] = holder end
  self._held[ticket.name], ticket[#ticket + 1], holder[#holder + 1] = home, holders, holders
  if not holders.handles and (is_handle or self._handles[key]) then
    holders.handles, self._handles[key] = self._handles, (self._handles[key] or 0) + 1
  end
end

local function enter(ticket)
  local claims = ticket.holder.claims
  if not claims then return end
  join(claims, ticket, ticket.object)
  join(claims, ticket, ticket.id)
end

local function drop(holders)
  local home, handles, key = holders.home, holders.handles, holders.key
  if handles then handles[key] = handles[key] > 1 and handles[key] - 1 or nil end
  local owner, link = home, key
  while owner[link] and owner[link] ~= holders do
    owner, link = owner[link], "next"
  end
  owner[link] = holders.next
  if not rawequal(holders.object, key) then home[holders.object] = nil end
end

local function leave(ticket)
  local holder = ticket.holder
  for i = #ticket, 1, -1 do
    local holders = table.remove(ticket, i)
    table.remove(holder, position_of(holder, holders))
    if not position_of(holder, holders) then table.remove(holders, position_of(holders, holder)) end
    if not holders[1] then drop(holders) end
  end
end

--- A holder with no tickets, which count nowhere until `_move`.
---@param options { claims: whim.Claims? }
---@param owner? table
---@return whim.Holder
function Claims._new_holder(options, owner)
  local holder = { owner = owner, tickets = {}, claims = false, _options = options, _holder = nil }
  holder._holder = holder
  return holder
end

--- Has a holder's tickets count in other claims, or in none.
---@param holder whim.Holder
---@param claims? whim.Claims|false
function Claims._move(holder, claims)
  holder.claims = claims or false
  for ticket in next, holder.tickets do
    leave(ticket)
    enter(ticket)
  end
end

--- Takes a decision's claim. A nil or NaN is nothing to hold.
---@param holder whim.Holder
---@param decision whim.Decision
---@param object any
---@param id? any the target's, by the decision's own `id`, so that its copies are held too
---@return whim.Ticket
function Claims._take(holder, decision, object, id)
  local claim = decision.claim --[[@as whim.Claim]]
  local ticket = { holder = holder, name = claim.name or NO_NAME, object = object or false }
  ticket.id, holder.tickets[ticket] = decision.id and not claim.on and id or nil, true
  enter(ticket)
  return ticket
end

--- Ends a claim, unless it has ended.
---@param ticket? whim.Ticket|false
function Claims._release(ticket)
  if not ticket then return end
  leave(ticket)
  ticket.holder.tickets[ticket] = nil
end

--- Whether a ticket, or the lack of one, is still what a decision asks for, after a reload.
---@param ticket? whim.Ticket|false
---@param decision? whim.Decision|false
---@return boolean
function Claims._suits(ticket, decision)
  local wanted = decision and decision.claim
  return (ticket and ticket.name or false) == (wanted and (wanted.name or NO_NAME) or false)
end

--- Raises if a package or a tree claims, and there are no claims.
---@param options { claims: whim.Claims? }
---@param contents whim.Contents|whim.TreeContents
function Claims._require(options, contents)
  local claimant = not options.claims and contents.claimant
  if not claimant then return end
  validate.fail(
    packages.locate(claimant.owner, claimant.place),
    "it has a claim, but there are no claims (pass claims = whim.claims() to all who share them)"
  )
end

local function look_up(place, self, object, name, extra)
  validate.self(place, self, Claims, extra)
  if object == nil then validate.refuse(place, "the object", "something that can be held", object) end
  if name ~= nil then validate.name(place, "the name", name) end
  local holders, crowd = holders_of(self, object, name), self._by_hand
  -- A unit that was filled by hand is held by a name that lasts, but the game knows it as its row.
  local is_row = crowd
    and type(object) == "number"
    and object >= 1
    and object <= crowd:size()
    and object % 1 == 0
  if holders[1] or not (crowd and is_row) then return holders end
  return holders_of(self, core.crowd_agent(crowd._core, object), name)
end

--- How many hold a claim on an object.
---@param object any
---@param name? string that of decisions which give none, unless given
---@return integer
function Claims:count(object, name, ...)
  return #look_up("claims:count", self, object, name, ...)
end

--- The agents that do, earliest first. A unit of a crowd that is filled by hand is its row.
---@param object any
---@param name? string
---@return any[]
function Claims:holders(object, name, ...)
  local agents = {}
  for _, holder in ipairs(look_up("claims:holders", self, object, name, ...)) do
    agents[#agents + 1] = holder._row_now and holder:_row_now() or holder.owner.agent
  end
  return agents
end

--- Makes claims for brains and crowds to share.
---@return whim.Claims
function Claims._new(...)
  validate.no_more("whim.claims", ...)
  return setmetatable({ _held = {}, _handles = {}, _by_hand = false }, Claims)
end

return Claims
