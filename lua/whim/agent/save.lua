-- Writes an agent down as plain data, in two parts: its row, and its holdings. Packages and decisions go by name.
local holdings = require "whim.agent.holdings"
local order = require "whim.support.order"
local ordered = require "whim.support.ordered"
local packages = require "whim.package.class"
local references = require "whim.agent.references"
local saved = require "whim.support.saved"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Writer
---@field place string
---@field id? function
---@field now number
---@field roots? whim.Roots of the agent in hand
---@field unsaved string[] why each action that will start again does
---@field private numbers table<number, number|string>
local Writer = {}
Writer.__index = Writer

local NONE = {}

---@param place string
---@param options? { id?: function }
---@param now number
---@return whim.Writer
function Writer.new(place, options, now)
  options = options == nil and NONE or validate.keys(place, options, { "id" }, "the options")
  return setmetatable({
    place = place,
    id = validate.optional(place, "id", options.id, "function"),
    now = now,
    unsaved = {},
    numbers = {},
  }, Writer)
end

--- The units of a crowd share most of their times, and writing a fraction is slow.
---@param value? number
---@return number|string|nil
function Writer:number(value)
  if not value or value == 0 or value ~= value then return value and saved.write_number(value) end
  self.numbers[value] = self.numbers[value] or saved.write_number(value)
  return self.numbers[value]
end

---@param name string what the value is to the agent
---@param value any
---@param may_copy? any whether a plain table with no id may be saved as data
---@return any
function Writer:value(name, value, may_copy)
  return references.write(self.place, name, value, self.id, may_copy and 1 or nil, self.roots)
end

-- A clock is left out unless something depends on it, so that agents which are alike save alike.
local function timed(self, clock, record)
  record.duration, record.since = self:number(clock.duration), clock.duration and self:number(clock.since)
  return record
end

-- A note that has run out may linger until the next think, and a restore drops it.
local function write_notes(self, notes)
  local list = {}
  for _, note in ipairs(notes) do
    if not holdings.has_run_out(note.since, note.duration, self.now) then
      local key = self:value("a target that failed " .. text.quote(note.decision), note.key)
      list[#list + 1] =
        timed(self, note, { package = note.package, decision = note.decision, node = note.node, key = key })
    end
  end
  return list
end

local function write_holding(self, holding)
  local grants, contents = {}, holding.contents
  local name = text.quote(contents.name)
  for grant in ordered.each(holding) do
    grants[#grants + 1] = timed(self, grant, {
      source = self:value("the source of the package " .. name, grant.source),
      params = references.write_params(
        self.place,
        ("in the package %s, params"):format(name),
        grant.params,
        self.id,
        self.roots
      ),
    })
  end
  local is_timed = contents.is_missing or contents.is_timed and packages.latest(contents).is_timed
  return { name = contents.name, grants = grants, since = is_timed and self:number(holding.since) or nil }
end

local function write_rule(self, added, own)
  local rule = added.rule
  local when = rule.when and (rule.when.fn or rule.when.tree.source)
  if type(when) == "function" and not (self.id and self.id(when)) then
    local message =
      "the when of an added priority is a function (write it as an expression, or give it an id)"
    validate.fail(self.place, message)
  end
  return timed(self, added, {
    name = rule.name,
    serial = not rule.name and added.key or nil,
    multiplier = self:number(rule.multiplier),
    tag = rule.tag,
    decision = rule.decision,
    target = self:value(
      "the target of a priority",
      rule.target,
      added.has_copy or references.copies_target(rule, own.packages)
    ),
    when = self:value("the when of a priority", when),
  })
end

--- Adds an agent's holdings to a record.
---@param own whim.Holdings
---@param record table
---@return table record
function Writer:holdings(own, record)
  record.made_with, record.packages, record.priorities, record.rests = {}, {}, {}, {}
  record.serial = own.serial
  for i, contents in ipairs(own.made_with) do
    record.made_with[i] = contents.name
  end
  for i, holding in ipairs(own.packages) do
    record.packages[i] = write_holding(self, holding)
  end
  for added in ordered.each(own.added) do
    table.insert(record.priorities, write_rule(self, added, own))
  end
  local cooldowns = write_notes(self, own.cooldowns)
  record.retries, record.cooldowns = write_notes(self, own.retries), cooldowns[1] and cooldowns
  for i, uid in ipairs((order.keys(own.penalties))) do
    local note = own.penalties[uid]
    record.rests[i] =
      { package = note.package, decision = note.decision, thinks = note.thinks, left = note.left }
  end
  return record
end

--- An option: a decision and its target.
---@param decision whim.Decision
---@param target any
---@return table
function Writer:option(decision, target)
  local written = target ~= nil
    and self:value("the target of " .. text.quote(decision.name), target, decision.id)
  return { package = decision.owner.name, decision = decision.name, target = written or nil }
end

local function write_current(self, state)
  local record = self:option(state.decision, state.target)
  record.started, record.running, record.forced = self:number(state.started), state.running, state.forced
  -- An order has no score, and leaves these as the option before it had them.
  record.rank, record.share =
    self:number(state.forced and 0 or state.rank), self:number(state.forced and 0 or state.share)
  record.commit = self:number(state.commit)
  return record
end

local function write_endings(self, state, own)
  local by_uid, list = {}, {}
  for uid, note in pairs(own and own.ended or NONE) do
    by_uid[uid] = { package = note.package, decision = note.decision, time = self:number(note.since) }
    by_uid[uid].duration = note.duration ~= math.huge and self:number(note.duration) or nil
    by_uid[uid].cooldown = self:number(note.cooldown)
  end
  for decision, time in pairs(state.ended) do
    by_uid[decision.uid] = {
      package = decision.owner.name,
      decision = decision.name,
      time = self:number(time),
      cooldown = self:number((state.cooldowns or NONE)[decision]),
    }
  end
  for i, uid in ipairs(next(by_uid) and order.keys(by_uid) or NONE) do
    list[i] = by_uid[uid]
  end
  return list
end

--- A record of an agent's row.
---@param state whim.RowState
---@param rng table the save of its generator
---@param own? whim.Holdings|false for the endings of decisions that are not held
---@return table
function Writer:row(state, rng, own)
  return {
    rng = rng,
    seed = state.seed,
    finishes = state.finishes,
    current = state.decision and write_current(self, state) or false,
    ended = write_endings(self, state, own),
  }
end

return Writer
