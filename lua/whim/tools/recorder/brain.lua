-- Records a brain. While it is watched, it is asked before each think whether to trace it (lua/whim/brain/think.lua).
local Subject = require "whim.tools.recorder.subject"
local thinks = require "whim.tools.recorder.think"
local traces = require "whim.explain.trace"

--- What a brain is doing, for a stretch of ticks.
---@class whim.Span
---@field decision? whim.Decision
---@field key? any
---@field target? any
---@field thinks? integer how many it has lasted
---@field displaced? boolean whether it took over from an option that had not ended
---@field returns? boolean whether it came straight back
---@field ending? string its status, or the reason for its interruption

---@class whim.BrainSubject: whim.Subject, whim.Watcher
---@field span? whim.Span
---@field earlier? whim.Span the one before that
---@field choice? whim.Span of this tick's last think
---@field track? whim.Track where `trace` goes when the tick ends
---@field trace? whim.Trace
---@field trace_memory integer
---@field trace_due integer the tick from which its next think is traced, picked or not
---@field setup? whim.TraceSetup of its last trace
---@field trees table<whim.Tree, whim.Subject|false>
---@field turns integer how often it has flickered
---@field clock? number the brain's, when it was last sampled
---@field finished? whim.Span the option that ended in this tick
local BrainSubject = Subject.class "brain"

-- A flicker is A, B, A, B with none of them ended, and the two in the middle lasting this few thinks.
-- A, B, A alone is just an errand. An agent is flagged once it has flickered a few times.
local BRIEF_THINKS, FLAGGED_TURNS = 2, 3

function BrainSubject.is_watched(brain)
  return brain._watcher and true
end

function BrainSubject:attach(brain)
  self.agent, self.trees, self.turns, self.trace_due = brain.agent, {}, 0, 0
  brain._watcher = self
  brain:_disturb()
  local run = brain._activity and brain._activity.tree_run
  if run then self:starting_tree(run) end
end

function BrainSubject:detach(brain)
  brain._watcher = false
  for _, subject in pairs(self.trees) do
    self.archive:release(subject and subject.object)
  end
end

function BrainSubject:starting_tree(run)
  local known = self.trees[run._tree]
  if known then return self.archive:assign(known, run) end
  known = known == nil and self.archive:add(self.archive.classes["tree run"], run) or false
  self.trees[run._tree] = known
  if known then known.parent = self end
end

local function option_of(brain, displaced)
  local decision, key, target = brain._decision or nil, brain._key or nil, brain._target or nil
  return { decision = decision, key = key, target = target, displaced = displaced }
end

local function current_of(brain)
  return brain and brain._decision and option_of(brain) or nil
end

-- A reload is no change of mind.
local function is_same(a, b)
  return b ~= nil
    and (a.decision and a.decision.uid) == (b.decision and b.decision.uid)
    and rawequal(a.key, b.key)
end

--- A live game spares most traces. A change of mind can be foreseen when the last option has ended; any other
--- is followed by a trace.
---@param brain whim.Agent
---@return boolean
function BrainSubject:wants_trace(brain)
  local archive, span = self.archive, self.span
  if (archive.picked or self.id) == self.id or archive.tick >= self.trace_due then return true end
  return not span or span.decision ~= nil and not brain._decision
end

--- Called once the brain has its new choice, and before any callback.
---@param brain whim.Agent
---@param trace? whim.Trace
---@param displaced boolean whether it had an option before
---@param reason? whim.Reason why it has left that
function BrainSubject:thought(brain, trace, displaced, reason)
  local archive, last = self.archive, self.choice or self.span
  if reason and last then last.ending = last.ending or reason end
  local choice = option_of(brain, displaced)
  self.choice, self.agent, archive.now = choice, brain.agent, brain._now
  local is_change = not is_same(choice, self.span)
  self.track, self.trace = trace and self:track_for(is_change), nil
  archive.unchosen:choose(choice.decision)
  if trace or is_change then self.trace_due = trace and archive.tick + archive.SPARING_TICKS or 0 end
  if not (trace and (self.track or trace.faults)) then return end
  traces.complete(trace, brain, self.setup)
  for i = 1, trace.faults and #trace.faults or 0 do
    self:note_fault(trace.faults[i].message)
  end
  self.trace_memory = thinks.detach(archive, trace, brain, trace.setup ~= self.setup)
  self.trace, self.setup = trace, trace.setup
end

BrainSubject.encode = thinks.encode

local function flickers(self, tick, span)
  local left = self.span
  local is_brief = left and left.decision and left.displaced and left.thinks <= BRIEF_THINKS
  span.returns = is_brief and span.decision and span.displaced and is_same(span, self.earlier)
  if not (span.returns and left.returns) then return false end
  self.turns = self.turns + 1
  if self.turns >= FLAGGED_TURNS then
    local between = { Subject.fact(span.decision.name), Subject.fact(left.decision.name) }
    self.facts.flicker = { count = self.turns, tick = tick, between = between }
  end
  return true
end

function BrainSubject:ending(brain, ending)
  local current, last = current_of(brain), self.choice or self.span
  ending = ending == "interrupted" and "stopped" or ending
  if last and last.decision then last.ending = last.ending or ending end
  if current then
    self.finished, current.ending = current, ending
  end
end

---@param tick integer
---@param stand_in? table in place of its brain
function BrainSubject:sample(tick, stand_in)
  local brain, thought = stand_in or self.object, self.choice and 1 or 0
  local doing = self.choice or current_of(brain) or self.finished or {}
  if brain and (self.choice or self.finished or brain._now ~= self.clock) then self:note_activity(tick) end
  self.clock, self.finished = brain and brain._now, nil
  if self.track and self.trace then self.track:add(tick, self.trace, self.trace_memory) end
  self.choice, self.track, self.trace, self.target = nil, nil, nil, doing.target
  if brain and brain._holder then self:note_claims(tick, brain._holder) end
  if is_same(doing, self.span) then
    self.span.thinks, self.span.ending = self.span.thinks + thought, doing.ending
    return
  end
  local span = doing --[[@as whim.Span]]
  self.archive.unchosen:choose(span.decision)
  local label, ending = span.decision and span.decision.name, self.span and self.span.ending
  self:begin_span(tick, label, span.target, flickers(self, tick, span), ending)
  span.thinks, self.earlier, self.span = thought, self.span, span
end

return BrainSubject
