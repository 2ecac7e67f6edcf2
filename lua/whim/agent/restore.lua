-- Reads what save.lua wrote. It only builds, so a damaged save changes nothing.
local decision = require "whim.package.decision"
local grants = require "whim.agent.grants"
local holdings = require "whim.agent.holdings"
local limits = require "whim.support.limits"
local ordered = require "whim.support.ordered"
local packages = require "whim.package.class"
local priorities = require "whim.agent.priorities"
local references = require "whim.agent.references"
local saved = require "whim.support.saved"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

---@class whim.Reader
---@field place string
---@field options table as they were given
---@field roots? whim.Roots of the agent in hand
---@field find? function
---@field actions? table
---@field known table<string, whim.Contents> the packages that the save may name
---@field absent string[] the names of the saved packages that are not in force
---@field private numbers table<any, number>
---@field private noted table<string, boolean>
local Reader = {}
Reader.__index = Reader

local WORD = { whole = true, min = 0, max = 2 ^ 32 - 1 }
local ZERO_OR_MORE, NONE = { min = 0 }, {}

---@param place string
---@param options? { find?: function, packages?: whim.Package[] }
---@param present whim.Contents[] those that the agent has
---@param actions? table
---@return whim.Reader
function Reader.new(place, options, present, actions)
  options = options == nil and {} or validate.keys(place, options, { "find", "packages" }, "the options")
  local known, find = {}, validate.optional(place, "find", options.find, "function")
  for _, contents in ipairs(present) do
    known[contents.name] = not contents.is_missing and packages.latest(contents) or known[contents.name]
  end
  for i, package in ipairs(validate.list(place, "packages", options.packages)) do
    local contents = packages.check(place, ("packages[%d]"):format(i), package)
    known[contents.name] = contents
  end
  local reader = {
    place = place,
    options = options,
    find = find,
    actions = actions,
    known = known,
    absent = {},
    numbers = {},
    noted = {},
  }
  return setmetatable(reader, Reader)
end

---@param name string
---@param holds any
function Reader:expect(name, holds)
  if not holds then saved.damaged(self.place, name) end
end

---@param name string
---@param list any
---@return fun(list: table[], i: integer): integer, table
---@return table[], integer
function Reader:records(name, list)
  return ipairs(saved.read_records(self.place, name, list))
end

---@param name string
---@param data any
---@param rule whim.NumberRule with a `min` and a `max`
---@return number
function Reader:whole(name, data, rule)
  if type(data) == "number" and data >= rule.min and data <= rule.max and data % 1 == 0 then
    return math.floor(data)
  end
  return validate.number(self.place, "the save is damaged: its " .. name, data, rule)
end

---@param name string
---@param data any
---@return number
function Reader:time(name, data)
  if self.numbers[data] then return self.numbers[data] end
  self:expect(name, data ~= nil and data == data)
  self.numbers[data] = saved.read_time(self.place, name, data)
  return self.numbers[data]
end

---@param name string
---@param data any
---@return any
function Reader:value(name, data)
  return references.read(self.place, name, data, self.find, nil, self.roots)
end

local function read_name(self, owner, key, data)
  if type(data) == "string" and data ~= "" then return data end
  return validate.name(self.place, ("the save is damaged: its %s's %s"):format(owner, key), data)
end

local function read_duration(self, data, name)
  if data == nil or data == "infinity" then return data and math.huge end
  return saved.read_number(self.place, name or "duration", data, ZERO_OR_MORE) + 0.0
end

local function read_since(self, record)
  return record.since ~= nil and self:time("since", record.since) or nil
end

--- The package and decision that a record names.
---@param name string
---@param record table
---@return whim.DecisionNote
function Reader:note(name, record)
  return {
    package = read_name(self, name, "package", record.package),
    decision = read_name(self, name, "decision", record.decision),
  }
end

local function read_packages(self, own, data)
  for _, record in self:records("packages", data.packages) do
    local name, holding = read_name(self, "package", "name", record.name), nil
    for _, written in self:records("grants", record.grants) do
      local grant =
        { source = self:value("source", written.source), params = self:value("params", written.params) }
      grant.duration, grant.since = read_duration(self, written.duration), read_since(self, written)
      self:expect("params", written.params == nil or type(grant.params) == "table")
      -- Nobody could ever take back the grant of a source that is gone.
      if grant.source == grant.source and (grant.source ~= nil or written.source == nil) then
        holding =
          grants.enter(self.place, own, self.actions, self.known[name] or packages.missing(name), grant)
        holding.since = read_since(self, record)
      end
    end
    if not (holding and self.known[name] or self.noted[name]) then
      self.absent[#self.absent + 1], self.noted[name] = name, true
    end
  end
end

-- A package that the agent is made with now, and was not then, is a mod installed since the save.
local function keep_new_packages(self, own, data)
  local old, position = {}, 0
  self:expect("made_with", data.made_with ~= nil)
  for _, name in ipairs(validate.list(self.place, "the save is damaged: its made_with", data.made_with)) do
    old[read_name(self, "package", "name", name)] = true
  end
  for _, record in ipairs(data.packages) do
    old[record.name] = true
  end
  for _, contents in ipairs(own.made_with) do
    if not old[contents.name] then
      old[contents.name] = grants.enter(self.place, own, self.actions, self.known[contents.name], {})
      table.insert(own.packages, position + 1, table.remove(own.packages))
    end
    for i, holding in ipairs(own.packages) do
      if holding.contents.name == contents.name then position = i end
    end
  end
end

local function read_rule(self, own, record)
  local multiplier = saved.read_number(self.place, "multiplier", record.multiplier, ZERO_OR_MORE) + 0.0
  local definition = {
    [multiplier < 1 and "cut" or "boost"] = multiplier,
    name = record.name,
    tag = record.tag,
    decision = record.decision,
    target = self:value("target", record.target),
    when = self:value("when", record.when),
    duration = read_duration(self, record.duration),
  }
  local ok, rule = try(priorities.read, "brain:add_priority", definition)
  self:expect("priorities", ok)
  local key = rule.name or self:whole("serial", record.serial, { whole = true, min = 1, max = own.serial })
  if (rule.target == nil) ~= (record.target == nil) or (rule.when == nil) ~= (record.when == nil) then
    return
  end
  local added = { rule = rule, key = key, duration = rule.duration, since = read_since(self, record) }
  added.has_copy = type(record.target) == "table" and record.target.pairs ~= nil or nil
  ordered.put(own.added, key, added)
end

-- Adds it to the list, unless its target is gone.
local function read_timed_note(self, name, record, list)
  local note = self:note(name, record)
  self:expect("duration", record.duration ~= nil)
  note.since, note.duration = self:time("since", record.since), read_duration(self, record.duration)
  note.key = self:value("key", record.key)
  if (note.key == nil) == (record.key == nil) and note.key == note.key then table.insert(list, note) end
  return note
end

local function read_notes(self, own, data)
  for _, record in self:records("cooldowns", data.cooldowns == nil and NONE or data.cooldowns) do
    read_timed_note(self, "cooldown", record, own.cooldowns).node =
      read_name(self, "cooldown", "node", record.node)
  end
  for _, record in self:records("retries", data.retries) do
    read_timed_note(self, "retry", record, own.retries)
  end
  for _, record in self:records("rests", data.rests) do
    local note = self:note("rest", record)
    note.thinks = self:whole("thinks", record.thinks, { whole = true, min = 1, max = limits.resting_thinks })
    note.left = self:whole("left", record.left, { whole = true, min = 0, max = note.thinks })
    own.penalties[decision.uid(note.package, note.decision)], own.penalized =
      note, own.penalized or note.left > 0
  end
end

---@param data table
---@param made_with whim.Contents[]
---@return whim.Holdings
function Reader:holdings(data, made_with)
  local own = holdings.new {}
  own.made_with, own.serial =
    made_with, self:whole("serial", data.serial, { whole = true, min = 0, max = 2 ^ 53 })
  read_packages(self, own, data)
  keep_new_packages(self, own, data)
  for _, record in self:records("priorities", data.priorities) do
    read_rule(self, own, record)
  end
  read_notes(self, own, data)
  holdings.review(own)
  return own
end

--- The decision that a note names, if its package is known and still has it.
---@param note whim.DecisionNote
---@return whim.Decision?
function Reader:decision(note)
  return self.known[note.package] and self.known[note.package].by_name[note.decision]
end

--- The decision and target of an option; nothing if either is gone.
---@param record table
---@return whim.Decision?
---@return any target
function Reader:option(record)
  local found = self:decision(self:note("current option", record))
  if not found or not (found.targets or record.forced and record.target ~= nil) then return found end
  local target = self:value("target", record.target)
  if target then return found, target end
end

local function read_current(self, state, record)
  self:expect(
    "current",
    type(record) == "table" and type(record.running) == "boolean" and type(record.forced) == "boolean"
  )
  state.started, state.rank =
    self:time("started", record.started), saved.read_number(self.place, "rank", record.rank) + 0.0
  state.share = references.read_number(self.place, "share", record.share)
  state.decision, state.target = self:option(record)
  if not state.decision then return end
  state.running, state.forced = record.running, record.forced
  if record.commit ~= nil then state.commit = read_duration(self, record.commit, "commit") end
  if record.held ~= nil then state.held = self:value("claim", record.held) end
end

--- A row's state, which lacks its `key` and its endings, and those as notes by uid.
---@param data table
---@return whim.RowState
---@return table<string, whim.DecisionNote>
function Reader:row(data)
  local state = { started = 0, rank = 0, share = 0, running = false, forced = false, ended = {} }
  state.seed, state.finishes =
    self:whole("seed", data.seed, WORD), self:whole("finishes", data.finishes, WORD)
  if data.current ~= false then read_current(self, state, data.current) end
  local ended = {}
  for _, record in self:records("ended", data.ended) do
    local note = self:note("ending", record)
    note.since, note.duration = self:time("time", record.time), read_duration(self, record.duration)
    note.cooldown = read_duration(self, record.cooldown, "cooldown")
    ended[decision.uid(note.package, note.decision)] = note
  end
  return state, ended
end

return Reader
