-- Records a unit of a crowd as if it were a brain. Its row waits for Lua in each think, and is traced from the
-- same columns, claims and generator just before it thinks (lua/whim/crowd/think.lua).
local BrainSubject = require "whim.tools.recorder.brain"
local Subject = require "whim.tools.recorder.subject"
local activity = require "whim.agent.activity"
local core = require "whim.backend"
local holdings = require "whim.agent.holdings"
local layout = require "whim.crowd.layout"
local roster = require "whim.crowd.roster"
local rows = require "whim.crowd.rows"

---@class whim.UnitSubject: whim.BrainSubject, whim.UnitWatcher
---@field member whim.Member
---@field notes whim.Holdings|false its member's, as the think in hand found them
---@field spare whim.Rng for a pull to write to
local UnitSubject = setmetatable({}, BrainSubject)
UnitSubject.__index = UnitSubject

local NO_CLAIMS = { tickets = {} }

--- The members of some rows.
---@param place string
---@param crowd whim.Crowd
---@param given any
---@return whim.Member[]
function UnitSubject.members(place, crowd, given)
  rows.check_some(place, crowd, given)
  local members = {}
  for i, row in ipairs(type(given) == "table" and given or { given }) do
    members[i] = roster.at(crowd, math.floor(row))
  end
  return members
end

-- A unit that was filled by hand is no object, so it is shown as a table of its row and its position.
local function present(crowd, unit, row)
  local serial = type(unit) == "string" and row and unit:match "^<whim unit (%d+)>$"
  if not serial then return unit end
  local shown, columns = { name = "unit " .. serial, row = row }, layout.named(crowd._groups.layout)
  for _, axis in ipairs { "x", "y", "z" } do
    shown[axis] = columns[axis] and core.crowd_get(crowd._core, columns[axis][1].id, row) or nil
  end
  return shown
end

local function name_target(self, target, row)
  local shown = present(self.member._crowd, target, row)
  if not rawequal(shown, target) then
    self.archive.target_names[target] = Subject.target_name(self.archive, shown)
  end
  return shown
end

function UnitSubject:attach(member)
  self.member, self.spare = member, member._rng:_copy()
  BrainSubject.attach(self, member)
  table.insert(member._crowd._watchers, self)
end

function UnitSubject:detach(member)
  BrainSubject.detach(self, member)
  holdings.remove_if(member._crowd._watchers, rawequal, self)
end

-- Writes what the row has chosen on a stand-in for its agent. Its member is left for the game's calls to move on.
local function look(self, row, agent)
  local member, crowd = self.member, self.member._crowd
  local id, target, key, switches, reason =
    core.crowd_pull(crowd._core, row, self.spare._core, not member._activity)
  agent._decision, agent._target, agent._key =
    crowd._groups.decisions[id] or false, target or false, key or false
  agent._now, agent._holder = crowd._now, crowd._holders[member._serial] or NO_CLAIMS
  return switches, activity.REASONS[reason]
end

--- Before the crowd counts a think against the decisions that sit out.
function UnitSubject:begin()
  local row = self.member:_find()
  self.notes = self.member._holdings and holdings.copy(self.member._holdings)
  if row then core.crowd_watch(self.member._crowd._core, row) end
end

---@param row integer
---@return fun() conclude for when the row has thought
function UnitSubject:rehearse(row)
  local before = {}
  local switches, trace, copy = look(self, row, before), self.member:_rehearse(row, self.notes)
  return function()
    local switched, reason = look(self, row, copy)
    for target, its_row in pairs(trace.rows) do
      name_target(self, target, its_row)
    end
    trace.rows = nil
    self:thought(copy, trace, before._decision ~= false, switched ~= switches and reason or nil)
  end
end

--- A dispatch tells its member of an ending that a think has already shown.
function UnitSubject:ending(member, ending)
  local last = self.choice or self.span or {}
  local decision = last.decision
  if
    decision
    and member._decision
    and decision.uid == member._decision.uid
    and rawequal(last.key, member._key or nil)
  then
    BrainSubject.ending(self, member, ending)
  end
end

function UnitSubject:sample(tick)
  local crowd, row, agent = self.member._crowd, self.object and self.member:_find(), {}
  if not row then
    self.archive:release(self.object)
    return BrainSubject.sample(self, tick)
  end
  look(self, row, agent)
  local shown = name_target(self, agent._target, (select(2, core.crowd_choice(crowd._core, row))))
  BrainSubject.sample(self, tick, agent)
  self.agent = present(crowd, self.member.agent, row)
  if rawequal(self.target, agent._target) then self.target = shown end
end

return UnitSubject
