-- Records a run of a behaviour tree. An entry is:
--
--   status, then the position of each child on the way to the leaf
--   then a group for each Random Selector, of state:weight:first chance:next chance for each branch
local Subject = require "whim.tools.recorder.subject"
local Track = require "whim.tools.recorder.track"
local chances = require "whim.tree.chances"
local text = require "whim.support.text"

---@class whim.TreeSubject: whim.Subject
---@field draws table<whim.Tree, string[]> the last of each Random Selector, as a group
---@field drawn? string the branch that was drawn in this tick
---@field epoch integer of the run when it was last sampled
---@field doing? string
---@field brains whim.Subject[] those of its utility nodes
local TreeSubject = Subject.class "tree"

-- A subtree that is used in many places is drawn in each, so an outline can far outgrow its tree.
local MOST_NODES = 1000

-- Its first argument, as it was written.
local function detail_of(node)
  local key = node._kind[1]
  if not key or key == "action" or key == "child" then return nil end
  local argument = node["_" .. key]
  if type(argument) ~= "table" then return argument ~= nil and text.show(argument) or nil end
  return text.kind(argument) and argument.name or (argument.input or argument).written
end

local function outline(node, state)
  local data =
    { kind = node._kind.kind, name = node._name, detail = detail_of(node), selector = state.selectors[node] }
  data.children, data.branches, state.count = {}, node._branches and {}, state.count + 1
  for i, child in ipairs(node._children) do
    data.children[i] = state.count < MOST_NODES and outline(child, state) or { kind = "..." }
    if node._branches then data.branches[i] = node._branches[i].name end
  end
  return data
end

local function describe(tree)
  local state = { selectors = {}, count = 0 }
  for i, node in ipairs(tree:_list().random) do
    state.selectors[node] = i
  end
  return outline(tree, state)
end

local function selector_group(node, context, states)
  local out, group = {}, {}
  for i, state in pairs(states) do
    out[i] = state and "dropped"
  end
  local later = chances.of(node, context, out)
  for i, row in ipairs(chances.of(node, context)) do
    group[i] = table.concat({
      states[i] or row.enabled and "ready" or "disabled",
      row.weight and Track.number(row.weight) or "",
      Track.number(row.chance, "%.4g"),
      Track.number(later[i].chance, "%.4g"),
    }, ":")
  end
  return group
end

function TreeSubject.is_watched(run)
  return run._watcher ~= nil
end

function TreeSubject:attach(run)
  run._watcher, self.draws, self.epoch, self.brains = self, {}, run._epoch, {}
  self.facts.definition = self.archive:define(run._tree, describe) or nil
end

function TreeSubject:detach(run)
  run._watcher = nil
  for _, subject in ipairs(self.brains) do
    self.archive:release(subject.object)
  end
end

--- Called by the run. A branch may be drawn, run and left behind within one tick.
---@param run whim.TreeRun
---@param node whim.Tree
---@param dropped boolean[]
---@param position integer past the branches for direct failure
function TreeSubject:drew(run, node, dropped, position)
  local states, branch = {}, node._branches[position]
  for i = 1, #node._branches do
    states[i] = dropped[i] and "dropped" or nil
  end
  states[position] = "drawn"
  local ok, group = pcall(selector_group, node, run._context, states)
  self.draws[node], self.drawn = ok and group or nil, branch and branch.name or "direct failure"
end

-- The frames outlast a visit, so they also tell where one ended.
local function trace(run)
  local path, label, node = { run._status }, run._tree._name, run._tree
  for depth = 1, (run._depth > 0 and run._depth or #run._frames) - 1 do
    local frame, below = run._frames[depth], run._frames[depth + 1]
    local position = node._kind.list and frame.position or 1
    if below.node ~= node._children[position] or below.started < frame.started then break end
    label = node._branches and node._branches[position].name or below.node._name or label
    path[depth + 1], node = ("%d"):format(position), below.node
  end
  return path, label or node._kind.kind
end

local function watch_brains(self, run)
  local BrainSubject = self.archive.classes.brain
  for _, node in ipairs(run._tree:_list().utility) do
    local brain = run._brains[node]
    if brain and not self.parent and not BrainSubject.is_watched(brain) then
      local name = ("%s: %s"):format(self.name or ("tree " .. self.id), node._name or node._package.name)
      self.brains[#self.brains + 1] = self.archive:add(BrainSubject, brain, name)
    end
  end
end

local function encode(self, run, path)
  local entry = { path }
  for i, node in ipairs(run._tree:_list().random) do
    local ok, group = true, self.draws[node]
    if not group then
      ok, group = pcall(selector_group, node, run._context, {})
    end
    entry[i + 1] = ok and group or { Track.NONE }
  end
  return entry
end

function TreeSubject:sample(tick)
  local run, drawn = self.object, self.drawn
  local is_idle = not run or not run._status or run._epoch == self.epoch and run._depth == 0
  if is_idle or not self.facts.definition then
    self.doing = nil
    return self:begin_span(tick, nil)
  end
  if run._epoch == self.epoch and self.doing then return end
  self.agent = run._context.agent
  self.name = self.name or Subject.name_of(self.agent, self.archive.name) or run._tree._name
  local path, label = trace(run)
  label = drawn or label
  local track = self:track_for(label ~= self.doing or drawn ~= nil)
  if track then track:add(tick, encode(self, run, path)) end
  self:begin_span(tick, label)
  self.doing, self.drawn, self.epoch, self.target = label, nil, run._epoch, run._context.target
  self.archive.now = run._context.now
  watch_brains(self, run)
end

return TreeSubject
