-- Records a brain. While it is watched, each of its thinks is traced (lua/whim/brain/think.lua).
local Subject = require "whim.tools.recorder.subject"
local thinks = require "whim.tools.recorder.think"
local traces = require "whim.explain.trace"

--- What a brain is doing, for a stretch of ticks.
---@class whim.Span
---@field decision? whim.Decision
---@field key? any
---@field target? any
---@field thinks integer how many it has lasted
---@field displaced? boolean whether it took over from an option that had not ended
---@field returns? boolean whether it came straight back

---@class whim.BrainSubject: whim.Subject, whim.Watcher
---@field span? whim.Span
---@field earlier? whim.Span the one before that
---@field choice? { decision?: whim.Decision, key: any, target: any, displaced: boolean } of this tick's last think
---@field track? whim.Track where `trace` goes when the tick ends
---@field trace? whim.Trace
---@field trace_memory integer
---@field setup? whim.TraceSetup of its last trace
---@field trees table<whim.Tree, whim.Subject|false>
---@field turns integer how often it has flickered
---@field clock? number the brain's, when it was last sampled
---@field finished? table the option that ended in this tick
local BrainSubject = Subject.class "brain"

-- A flicker is A, B, A, B with none of them ended, and the two in the middle lasting this few thinks.
-- A, B, A alone is just an errand. An agent is flagged once it has flickered a few times.
local BRIEF_THINKS, FLAGGED_TURNS = 2, 3

function BrainSubject.is_watched(brain)
  return brain._watcher and true
end

function BrainSubject:attach(brain)
  self.agent, self.trees, self.turns = brain.agent, {}, 0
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

local function current_of(brain)
  if not (brain and brain._decision) then return nil end
  return { decision = brain._decision, key = brain._key or nil, target = brain._target or nil }
end

local function is_same(a, b)
  return b ~= nil and a.decision == b.decision and rawequal(a.key, b.key)
end

--- Called once the brain has its new choice, and before any callback.
---@param brain whim.Brain
---@param trace whim.Trace
---@param displaced boolean whether it had an option before
function BrainSubject:thought(brain, trace, displaced)
  local archive, choice = self.archive, current_of(brain) or {}
  choice.displaced = displaced
  self.choice, self.agent, archive.now = choice, brain.agent, brain._now
  self.track, self.trace = self:track_for(not is_same(choice, self.span)), nil
  archive.unchosen:choose(choice.decision)
  if not (self.track or trace.faults and not self.facts.fault) then return end
  traces.complete(trace, brain, self.setup)
  if trace.faults then self:note_fault(trace.faults[1].message) end
  self.trace_memory = thinks.detach(archive, trace, trace.setup ~= self.setup)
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

function BrainSubject:finishing(brain)
  self.finished = current_of(brain)
end

function BrainSubject:sample(tick)
  local brain, thought = self.object, self.choice and 1 or 0
  local doing = self.choice or current_of(brain) or self.finished or {}
  if brain and (self.choice or brain._now ~= self.clock) then self:note_activity(tick) end
  self.clock, self.finished = brain and brain._now, nil
  if self.track and self.trace then self.track:add(tick, self.trace, self.trace_memory) end
  self.choice, self.track, self.trace, self.target = nil, nil, nil, doing.target
  if is_same(doing, self.span) then
    self.span.thinks = self.span.thinks + thought
    return
  end
  local span = doing --[[@as whim.Span]]
  self.archive.unchosen:choose(span.decision)
  self:begin_span(tick, span.decision and span.decision.name, span.target, flickers(self, tick, span))
  span.thinks, self.earlier, self.span = thought, self.span, span
end

return BrainSubject
