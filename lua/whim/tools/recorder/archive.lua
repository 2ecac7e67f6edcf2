-- All that one recorder holds: its subjects, and the tables that they share.
local Budget = require "whim.tools.recorder.budget"
local Subject = require "whim.tools.recorder.subject"
local Track = require "whim.tools.recorder.track"
local Unchosen = require "whim.tools.recorder.unchosen"
local heat = require "whim.tools.plot.heat"
local json = require "whim.tools.json"
local merge = require "whim.support.merge"

---@class whim.Archive
---@field tick integer the one in progress
---@field now? number of this tick's last think
---@field classes table<string, table> of subjects, by the kind of object; brains and trees hold each other
---@field subjects whim.Subject[]
---@field watched table<any, whim.Subject> by object
---@field second "y"|"z" the key of a position's second coordinate
---@field bounds number[] the least x and y of any agent, then the greatest
---@field budget whim.Budget
---@field unchosen whim.Unchosen
---@field notes string[]
---@field crash? string the error that ended the game
---@field picked? integer once it is live: the id of the only brain whose every think is traced
---@field packages table<whim.Contents, boolean> those whose decisions have been written
---@field originals table<whim.Contents, whim.Contents> for each that a live page has patched, the game's own
---@field name? function
---@field position? function
---@field target_names table<any, any> by target, for this tick
---@field _clock whim.Track
---@field _labels string[]
---@field _tokens table<string?, string> by label
---@field _definitions table[] as JSON
---@field _numbers table<string, integer> by that JSON
---@field _defined table<table, integer|false> by decision or tree
---@field _count integer of all the subjects that there have been
---@field _serials table<table, integer>
---@field _serial integer the last of those
local Archive = { SPARING_TICKS = 16 }
Archive.__index = Archive

-- Room for a decision's line among those never chosen.
local FLAG_BYTES = 800
local SPARING = "Live, a brain's every think is kept only while it is picked. At other times the page has the scores "
  .. "at or just after each change of mind, and once in %d ticks."
local WEAK_KEYS = { __mode = "k" }

---@param options whim.RecorderOptions with `ticks` and `bytes`
---@param classes table<string, table>
---@return whim.Archive
function Archive.new(options, classes)
  return setmetatable({
    tick = 1,
    classes = classes,
    subjects = {},
    watched = {},
    second = "y",
    bounds = { math.huge, math.huge, -math.huge, -math.huge },
    budget = Budget.new(options.bytes, options.ticks),
    unchosen = Unchosen.new(),
    notes = {},
    packages = setmetatable({}, WEAK_KEYS),
    originals = setmetatable({}, WEAK_KEYS),
    name = options.name,
    position = options.position,
    target_names = setmetatable({}, WEAK_KEYS),
    _clock = Track.new(),
    _labels = {},
    _tokens = {},
    _definitions = {},
    _numbers = {},
    _defined = setmetatable({}, WEAK_KEYS),
    _count = 0,
    _serials = setmetatable({}, WEAK_KEYS),
    _serial = 0,
  }, Archive)
end

--- Starts a subject of `class`. Nil if there is no room for one more.
---@param class table
---@param object any
---@param name? string
---@return any subject
function Archive:add(class, object, name)
  if not self.budget:reserve(Subject.BYTES) then return nil end
  self._count = self._count + 1
  local subject = Subject.new(class, self, self._count, name)
  self.subjects[#self.subjects + 1] = subject
  self:assign(subject, object)
  return subject
end

--- Has a subject watch `object`, in place of what it did.
---@param subject whim.Subject
---@param object any
function Archive:assign(subject, object)
  self:release(subject.object)
  subject.object, self.watched[object] = object, subject
  subject:attach(object)
end

---@param object any
---@return boolean was_watched
function Archive:release(object)
  local subject = self.watched[object]
  if not subject then return false end
  subject:detach(object)
  subject.object, subject.released, self.watched[object] = nil, self.tick, nil
  return true
end

--- The token that stands for a name on the timeline.
---@param words? string
---@return string
function Archive:label(words)
  local labels, tokens = self._labels, self._tokens
  words = words and Track.shorten(words)
  if words and not tokens[words] and self.budget:reserve(#json.encode(words) + 1) then
    labels[#labels + 1] = words
    tokens[words] = ("%d"):format(#labels)
  end
  return tokens[words] or Track.NONE
end

--- The number of `describe(object)` in the recording; false if there is no room for it.
---@param object table
---@param describe fun(object: any): table
---@return integer|false
function Archive:define(object, describe)
  if self._defined[object] == nil then
    local known, written = self._definitions, json.encode(describe(object))
    if not self._numbers[written] and self.budget:reserve(#written + FLAG_BYTES) then
      known[#known + 1] = json.verbatim(written)
      self._numbers[written] = #known
    end
    self._defined[object] = self._numbers[written] or false
  end
  return self._defined[object]
end

--- A number that tells a table from all others.
---@param object table
---@return integer
function Archive:serial(object)
  if not self._serials[object] then
    self._serial = self._serial + 1
    self._serials[object] = self._serial
  end
  return self._serials[object]
end

local function track_sets(self)
  local sets = { { clock = self._clock } }
  for i, subject in ipairs(self.subjects) do
    sets[i + 1] = subject.tracks
  end
  return sets
end

function Archive:end_tick()
  local tick, budget, kept = self.tick, self.budget, {}
  for _, subject in ipairs(self.subjects) do
    subject:end_tick(tick)
    if subject:is_spent(budget.first) then
      budget:reserve(-Subject.BYTES)
    else
      kept[#kept + 1] = subject
    end
  end
  if self.now and self.now ~= tick and budget:is_due("clock", self._clock.last_tick, tick) then
    self._clock:add(tick, { { Track.number(self.now, "%.10g") } })
  end
  self.subjects, self.target_names, self.now, self.tick = kept, setmetatable({}, WEAK_KEYS), nil, tick + 1
  budget:fit_memory(track_sets, self, tick)
end

--- What a page has already.
---@class whim.Received
---@field tick integer its last
---@field definitions integer how many
---@field thinks table<integer, integer> by the id of each subject whose thinks it wants, the tick that it has them to
---@field pause? fun() called often; the game may go on meanwhile

--- What the inspector's recording.js absorbs: all that fits a page, or what is new to one.
---@param received? whim.Received
---@return table
function Archive:export(received)
  local budget, subjects, taken, notes, definitions = self.budget, {}, {}, merge(self.notes), {}
  local last = self.tick - 1
  if not received then budget:fit_page(track_sets(self), last) end
  for _, subject in ipairs(self.subjects) do
    subjects[#subjects + 1] = subject:export(taken, received, last)
  end
  local clock = self._clock:between(received and received.tick or 0, last, received and received.pause)
  for i = (received and received.definitions or 0) + 1, #self._definitions do
    definitions[#definitions + 1] = self._definitions[i]
  end
  budget:explain(notes)
  notes[#notes + 1] = self.picked and SPARING:format(Archive.SPARING_TICKS)
  return {
    first = math.min(budget.first, math.max(last, 1)),
    last = last,
    thinned_until = self.picked and last or budget.thinned_until,
    subjects = subjects,
    definitions = definitions,
    labels = self._labels,
    clock = clock,
    bounds = self.bounds,
    never = self.unchosen:export(budget.first),
    notes = notes,
    crash = self.crash,
    levels = not received and self.classes.map.LEVELS or nil,
    ramps = not received and heat.RAMPS or nil,
  }
end

return Archive
