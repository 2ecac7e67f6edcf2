-- Records a run of a behaviour tree. An entry is:
--
--   status, the outline's definition, then way:note for each node at work. A way is the positions that lead there, as 1.3.2
--   then a group for the cooldowns, with 1 for each that is running; and one for the job, of key:value
--   then a group for each Random Selector, of state:weight:chance for each branch, as `run:chances` has them.
--   After those may come its state and its chance in a draw that was made in this tick, or is still in force
local Subject = require "whim.tools.recorder.subject"
local Track = require "whim.tools.recorder.track"
local chances = require "whim.tree.chances"
local cooldowns = require "whim.tree.cooldowns"
local describe_claim = require("whim.tools.recorder.decision").claim
local inputs = require "whim.tools.cases.inputs"
local merge = require "whim.support.merge"
local text = require "whim.support.text"

---@class whim.TreeSubject: whim.Subject
---@field draws table<whim.Tree, { tick: integer, [integer]: string }> the last of each Random Selector, by branch
---@field seen? any[] of its last tick
---@field job? table a copy of the run's, then
---@field drawn? string the branch that was drawn in this tick
---@field epoch integer of the run when it was last sampled
---@field doing? string
---@field brains whim.Subject[] those of its utility nodes
local TreeSubject = Subject.class "tree"

-- A subtree that is used in many places is drawn in each, so an outline can far outgrow its tree.
local MOST_NODES, MOST_KEYS = 1000, 12
-- What is seen of a tick is its status, its definition and its cooldowns, then each step with its note.
local FIRST_STEP = 4
local NOTHING = {}

local SHOWN = {
  "reactive",
  "shuffle",
  "need",
  "status",
  "input",
  "count",
  "time",
  "min",
  "max",
  "target",
  "targets",
  "package",
}

local function written(argument)
  if type(argument) == "string" then return argument end
  if argument == math.huge then return "forever" end
  if type(argument) ~= "table" then return type(argument) ~= "function" and text.show(argument) or nil end
  return text.kind(argument) and argument.name or (argument.input or argument).written
end

-- Its arguments, as they were written. All but the first go with their keys.
local function detail_of(node)
  local words = {}
  for _, key in ipairs(SHOWN) do
    local argument = node["_" .. key]
    if argument == nil and key == "count" and node._kind[1] == key then argument = math.huge end
    local word = argument ~= nil and written(argument)
    words[#words + 1] = word
        and (key == node._kind[1] and word or argument == true and key or key .. " " .. word)
      or nil
  end
  for _, entry in ipairs(node._values or {}) do
    words[#words + 1] = entry.key .. " = " .. (written(entry.value) or "a function")
  end
  for _, key in ipairs(node._kind.narrows and node._params and text.names(node._params) or {}) do
    words[#words + 1] = ("params.%s = %s"):format(key, text.show(node._params[key]))
  end
  local pick = node._picker and node._picker.decision
  local when = pick and inputs.conditions(pick.conditions)
  words[#words + 1] = when and "when " .. when or nil
  words[#words + 1] = pick and pick.claim and "claims " .. describe_claim(pick.claim) or nil
  return words[1] and table.concat(words, ", ")
end

local function outline(node, state)
  local data =
    { kind = node._kind.kind, name = node._name, detail = detail_of(node), number = state.numbers[node] }
  data.children, data.branches, state.count = {}, node._branches and {}, state.count + 1
  for i, child in ipairs(node._children) do
    data.children[i] = state.count < MOST_NODES and outline(child, state) or { kind = "..." }
    if node._branches then data.branches[i] = node._branches[i].name end
  end
  return data
end

local function describe(tree)
  local state = { numbers = {}, count = 0 }
  for _, kind in ipairs { "random", "cooldown" } do
    for i, node in ipairs(tree:_list()[kind]) do
      state.numbers[node] = i
    end
  end
  return outline(tree, state)
end

function TreeSubject.is_watched(run)
  return run._watcher ~= nil
end

function TreeSubject:attach(run)
  run._watcher, self.draws, self.epoch, self.brains = self, {}, run._epoch, {}
  self.seen = nil
  if run._context.decision then return end -- its brain is told of its errors
  self:catch(run, "tick")
  self:catch(run, "interrupt")
end

function TreeSubject:detach(run)
  run._watcher, run.tick, run.interrupt = nil, nil, nil
  for _, subject in ipairs(self.brains) do
    self.archive:release(subject.object)
  end
end

--- Called by the run. A branch may be drawn, run and left behind within one tick.
---@param node whim.Tree
---@param frame whim.Frame
---@param position integer past the branches for direct failure
function TreeSubject:drew(node, frame, position)
  local states, branch, draw =
    chances.dropped(node, frame), node._branches[position], { tick = self.archive.tick }
  states[position] = "drawn"
  local ok, rows = pcall(chances.of, node, frame.context, states)
  for i, row in ipairs(ok and rows or NOTHING) do
    draw[i] = (":%s:%s"):format(states[i] or "", Track.number(row.chance))
  end
  self.draws[node], self.drawn = draw, branch and branch.name or "direct failure"
end

local function way_to(step)
  return step.parent and ("%s.%d"):format(way_to(step.parent), step.index) or "1"
end

local function name_of(step)
  local parent = step.parent
  return parent and parent.node._branches and parent.node._branches[step.index].name
    or step.node._name
    or parent and name_of(parent)
end

-- By kind: one value that says how far a node in progress has got. A number is a time.
local NOTES = {}

function NOTES.wait(_, frame)
  return frame.limit and frame.started + frame.limit
end

function NOTES.loop(_, frame)
  return frame.limit and ("%d of %s"):format(frame.position + 1, text.number(frame.limit))
end

function NOTES.parallel(step, frame)
  return frame.limit and table.concat(frame.list, "", 1, #step.node._children)
end

function NOTES.with(step, frame, run, archive)
  local below = frame.position > 0 and step.node._aims and rawget(run._frames, step[1])
  return below and Subject.target_token(Subject.target_name(archive, below.context.target))
end

NOTES.timeout, NOTES.retry, NOTES.pick = NOTES.wait, NOTES.loop, NOTES.with

-- Adds each step in progress under a frame, or once it has ended each that it ended at, with its note.
-- Returns the first leaf.
local function add_steps(self, run, frame, seen)
  local step, leaf = frame.step or frame.last, nil
  if not step then return nil end
  local note = frame.step and NOTES[step.node._kind.kind]
  seen[#seen + 1] = step
  seen[#seen + 1] = note and note(step, frame, run, self.archive) or false
  for index = 1, #step.node._children do
    local below = rawget(run._frames, rawget(step, index) or false)
    if below and (below.step or not frame.step and below.epoch == frame.epoch) then
      local found = add_steps(self, run, below, seen)
      leaf = leaf or found
    end
  end
  return leaf or step
end

local function cooling(run)
  local nodes, flags = run._tree:_list().cooldown, ""
  for i = 1, #nodes do
    flags = flags .. (cooldowns.is_running(run, nodes[i]) and "1" or "0")
  end
  return flags
end

local function job_group(archive, job)
  local group = { Track.NONE }
  for i, key in ipairs(text.names(job)) do
    if i > MOST_KEYS then break end
    local value = job[key]
    local name = type(value) == "boolean" and tostring(value) or Subject.target_name(archive, value)
    group[i] = Track.optional(key) .. ":" .. Subject.target_token(name == true and type(value) or name)
  end
  return group
end

local function is_in_progress(seen, node)
  for i = FIRST_STEP, #seen, 2 do
    if seen[i].node == node then return true end
  end
end

local function selector_group(self, run, node, seen, tick)
  local ok, rows = pcall(run._chances, run, node)
  local draw, group = self.draws[node], { Track.NONE }
  draw = draw and (draw.tick == tick or is_in_progress(seen, node)) and draw or NOTHING
  for i, row in ipairs(ok and rows or NOTHING) do
    local state, weight = row.enabled and row.state or "disabled", row.weight and Track.number(row.weight)
    group[i] = ("%s:%s:%s%s"):format(state, weight or "", Track.number(row.chance, "%.8g"), draw[i] or "")
  end
  return group
end

function TreeSubject.encode(_, visit)
  local seen, entry = visit.seen, merge(visit.groups)
  local head = { seen[1], ("%d"):format(seen[2]) }
  for i = FIRST_STEP, #seen, 2 do
    local note = type(seen[i + 1]) == "number" and Track.number(seen[i + 1], "%.10g") or seen[i + 1]
    head[#head + 1] = way_to(seen[i]) .. (note and ":" .. note or "")
  end
  table.insert(entry, 1, head)
  table.insert(entry, 2, { "'" .. seen[3] })
  return entry
end

local function keep(self, run, seen, track, tick)
  local groups, size = { job_group(self.archive, run._context.job) }, #seen
  for i, node in ipairs(run._tree:_list().random) do
    groups[i + 1] = selector_group(self, run, node, seen, tick)
  end
  for _, group in ipairs(groups) do
    size = size + 4 * #group + 8
  end
  track:add(tick, { seen = seen, groups = groups }, Track.array_bytes(size))
end

local function watch_brains(self, run)
  local BrainSubject = self.archive.classes.brain
  for _, node in ipairs(run._tree:_list().utility) do
    local brain = run._kept[node]
    if brain and not BrainSubject.is_watched(brain) then
      local name = ("%s: %s"):format(self.name or ("tree " .. self.id), node._name or node._package.name)
      self.brains[#self.brains + 1] = self.archive:add(BrainSubject, brain, name)
    end
  end
end

local function is_same_job(job, copy)
  for key, value in next, job do
    if not rawequal(value, copy[key]) then return false end
  end
  for key in next, copy do
    if job[key] == nil then return false end
  end
  return true
end

function TreeSubject:sample(tick)
  local run, drawn, archive = self.object, self.drawn, self.archive
  local was_ticked = run and (run._epoch ~= self.epoch or self.faults)
  if was_ticked and not self.parent then self:note_activity(tick) end
  if not self.parent then self:note_claims(tick, run and run._context.holder) end
  local is_busy = was_ticked or run and run._root.step
  local definition = is_busy and archive:define(run._tree, describe) -- a reload may have changed it
  if not definition then
    if self.doing then self:begin_span(tick, nil) end
    self.doing, self.seen = nil, nil
    return
  end
  if not was_ticked and self.seen then return end
  self.agent, self.target, archive.now = run._context.agent, run._context.target, run._context.now
  self.name = self.name or Subject.name_of(self.agent, archive.name) or run._tree._name
  local seen = { self.faults and "error" or run._status or "running", definition, cooling(run) }
  local leaf = add_steps(self, run, run._root, seen) or run._tree._top
  local label = not self.faults and (drawn or name_of(leaf) or leaf.node._kind.kind) or nil
  local job = run._context.job
  local is_change = label ~= self.doing
    or drawn ~= nil
    or not (self.seen and Track.is_same(seen, self.seen) and is_same_job(job, self.job))
  -- Most actions spend most ticks at one node, with no chances that could have changed.
  local track = (is_change or not self.parent or run._tree:_list().random[1]) and self:track_for(is_change)
  if track then keep(self, run, seen, track, tick) end
  if is_change then self.job = merge(job) end
  if label ~= self.doing then self:begin_span(tick, label) end
  self.doing, self.drawn, self.epoch, self.seen = label, nil, run._epoch, seen
  if not self.parent then watch_brains(self, run) end
end

return TreeSubject
