-- One agent's way through a tree.
local Claims = require "whim.agent.claims"
local chances = require "whim.tree.chances"
local cooldowns = require "whim.tree.cooldowns"
local fields = require "whim.support.fields"
local frames = require "whim.tree.frames"
local identity = require "whim.support.identity"
local merge = require "whim.support.merge"
local new_brain = require "whim.brain"
local packages = require "whim.package.class"
local reload = require "whim.tree.reloads"
local saves = require "whim.tree.saves"
local steps = require "whim.tree.steps"
local streams = require "whim.chance.streams"
local ticks = require "whim.tree.ticks"
local validate = require "whim.support.validate"

--- It starts with sixteen fields, and one more would double the size of its table.
---@class whim.TreeRun
---@field _source whim.Tree as it was given
---@field _tree whim.Tree with its subtrees
---@field _reloads integer|false the count of them at the last tick; false if the next must `prepare`
---@field _context table what inputs read; `now` is the time of the last tick
---@field _rng whim.Rng
---@field _actions? table<string, function|whim.Tree>
---@field _frames table<whim.Step, whim.Frame>
---@field _root whim.Frame
---@field _kept table<whim.Tree, any> between visits: a utility node's brain, a cooldown's end, an action's table
---@field _epoch integer
---@field _status whim.Status|false of the last tick; false before the first
---@field _dt number
---@field _activity { ended: boolean? } of the decision whose action this is
---@field _late number how long before this tick the last wait or timeout ended
---@field _repeating integer the last epoch in which one round of a loop followed another
---@field _outer whim.TreeRun|false the run whose utility node has that decision
---@field _watcher? whim.TreeSubject a recorder's, told of each draw
local Run = { __name = "whim.tree run" }
Run.__index = Run

local KEYS = { "agent", "target", "world", "params", "seed", "rng", "actions", "claims" }
fields.guard(Run, "run", KEYS)

local NONE, NO_DECISION = {}, { ended = false }

-- For the brain of each utility node, the run that holds it.
local holders = setmetatable({}, { __mode = "kv" })

-- Every run, and the last time that was a number. To look these up costs less than to ask for a metatable or a type.
local is_run, checked_now = setmetatable({}, { __mode = "k" }), 0

-- What `_act` passes to `tick`, which then skips that look: among thousands of runs it is a cache miss.
local AS_ACTION = {} ---@type any

local drive = ticks.drive
local huge, next, type = math.huge, next, type

local function new(source, tree, known, rng, agent, target, world, params)
  local context = {
    agent = agent,
    target = target,
    world = world,
    params = params,
    job = {},
    now = 0,
    brain = nil,
    lent = false,
  }
  local own_frames, root = frames.new(tree, context)
  local run = setmetatable({
    _source = source,
    _tree = tree,
    _reloads = false,
    _context = context,
    _rng = rng,
    _actions = known,
    _frames = own_frames,
    _root = root,
    _kept = {},
    _epoch = 0,
    _status = false,
    _dt = 0,
    _activity = NO_DECISION,
    _late = 0,
    _outer = false,
    _repeating = 0,
  }, Run)
  is_run[run] = true
  return run
end

--- A run for a decision's action.
---@param tree whim.Tree
---@param agent whim.Agent
---@param activity whim.Activity
---@return whim.TreeRun
function Run._for(tree, agent, activity)
  local known, state = agent._options.actions, activity.run
  local linked = tree:_check_names("tree:start", known)
  Claims._require(agent._options, linked:_list())
  local run =
    new(tree, linked, known, agent._rng, agent.agent, agent._target or nil, agent.world, state.params)
  run._context.brain, run._context.decision = state.brain, activity.decision
  run._context.holder = agent._options.claims and agent:_hold()
  return run
end

---@param place string
---@param tree whim.Tree
---@param options whim.TreeOptions
---@return whim.TreeRun
function Run._new(place, tree, options)
  validate.keys(place, options, KEYS)
  validate.optional(place, "params", options.params, "table")
  local known = validate.optional(place, "actions", options.actions, "table")
  local linked = tree:_check_names(place, known, nil, options.agent)
  local claims = options.claims ~= nil and validate.object(place, "claims", options.claims, "claims")
  Claims._require(options, linked:_list())
  local rng = streams.from_options(place, options)
  local run =
    new(tree, linked, known, rng, options.agent, options.target, options.world, options.params or {})
  if claims then
    run._context.holder = Claims._new_holder({ claims = claims }, run._context)
    Claims._move(run._context.holder, claims)
  end
  return run
end

--- The brain behind a utility node. Its claims are those of the run's agent.
---@param node whim.Tree
---@param seed number
---@return any
function Run:_new_brain(node, seed)
  local holder = self._context.holder
  local brain = new_brain {
    agent = self._context.agent,
    world = self._context.world,
    packages = { node._package },
    seed = seed,
    select = node._select,
    interval = node._interval,
    actions = self._actions,
    claims = holder and holder._options.claims,
  }
  brain._holder = holder
  cooldowns.hand_on(self, node, brain)
  self._kept[node], holders[brain] = brain, self
  return brain
end

-- The tree that a reload has made of its own. It raises if that names an action which is missing.
local function latest(self, place)
  local last = self._source._link
  if last and last.reloads == packages.reloads and last.tree == self._tree then return self._tree end
  local tree, holder =
    self._source:_check_names(place, self._actions, nil, self._context.agent), self._context.holder
  Claims._require(holder and holder._options or NONE, tree:_list())
  return tree
end

--- Has its next tick move to another tree, as after a reload.
---@param tree whim.Tree
function Run:_replace(tree)
  self._source, self._reloads = tree, false
end

-- Every stored time moves with the clock, so that none passes.
local function turn_back(self, now)
  local from = self._context.now + 0.0
  for _, frame in next, self._frames do
    frame.started = frame.started and now - (from - frame.started)
  end
  for _, node in ipairs(self._tree:_list().cooldown) do
    self._kept[node] = self._kept[node] and now - (from - self._kept[node])
  end
end

-- Does what few ticks need: the first, those after a reload, a restore or a clock that has gone back, and those for a record.
-- It sets `_dt`, and returns false if a callback has overtaken the tick.
local function prepare(self, now)
  if not (now > -huge and now < huge) then validate.number("run:tick", "now", now) end
  local context, reloads = self._context, packages.reloads
  local passed = self._status and now + 0.0 - context.now or self._dt
  if passed < 0 then turn_back(self, now) end
  self._dt, context.now = passed < 0 and 0 or passed, now
  local tree = latest(self, "run:tick")
  if tree ~= self._tree and not reload(self, tree) then return false end
  if self._root.step and not ticks.resume(self) then return false end
  self._reloads = not identity.age(context.target, now) and reloads
  return true
end

--- Runs the tree until a node is running or the tree ends. After an end, it starts afresh.
---@param now number
---@param extra? nil
---@return whim.Status
function Run:tick(now, extra)
  if extra ~= AS_ACTION and (not is_run[self] or extra ~= nil) then
    validate.self("run:tick", self, Run, extra)
  end
  if now ~= checked_now then
    checked_now = type(now) == "number" and now or validate.number("run:tick", "now", now)
  end
  local context = self._context
  local passed, late = now + 0.0 - context.now, 0
  if not (passed >= 0 and passed < 1e300 and self._reloads == packages.reloads) then
    if not prepare(self, now) then return "interrupted" end
    passed, late = self._dt, self._outer and self._outer._late or 0
  end
  local root, epoch = self._root, self._epoch + 1
  if not root.step then
    self._status = "running"
    -- A job that nothing has written in will do again, unless it was lent to an action that took time.
    if context.lent or next(context.job) ~= nil then
      context.job, context.lent = {}, false
    end
  end
  context.now = now
  self._dt = passed
  self._late = late
  self._epoch = epoch
  local status = drive(self, root, epoch)
  if status == "running" then return status end
  if not status then return "interrupted" end
  self._status = status
  return status
end

local tick = Run.tick

-- A decision under a utility node has also ended when the decision above that node has.
local function join(run, brain, activity)
  local outer = holders[brain] or false
  run._outer, run._activity = outer, activity
  if outer and outer._activity ~= NO_DECISION then
    run._activity = setmetatable({}, {
      __index = function()
        return activity.ended or outer._activity.ended
      end,
    })
  end
end

--- A tick as a decision's action. Its target and params may have changed since the last.
---@param agent any
---@param target any
---@param state whim.Run
---@param activity { ended: boolean? } nothing more is run once it has ended
---@return whim.Status
function Run:_act(agent, target, state, activity)
  if self._activity == NO_DECISION then join(self, state.brain, activity) end
  if self._activity.ended then return "interrupted" end
  local context, outer = self._context, self._outer
  context.agent, context.target, context.params = agent, target, state.params
  if not self._status then self._dt = state.dt end
  if outer and outer._late ~= 0 then self._reloads = false end
  local status = tick(self, state.now, AS_ACTION)
  if outer then outer._late = self._late end
  return status
end

--- Ends the visit in progress, if there is one. Its running leaves stop as "interrupted".
---@param now? number the time of the last tick, unless given
function Run:interrupt(now)
  validate.self("run:interrupt", self, Run)
  if now ~= nil then validate.number("run:interrupt", "now", now) end
  if not self._root.step then return end
  if now and now < self._context.now then turn_back(self, now) end
  self._context.now, self._epoch, self._status = now or self._context.now, self._epoch + 1, "interrupted"
  ticks.interrupt(self, self._root)
end

--- What a brain calls when the decision has ended.
Run._abandon = Run.interrupt

--- The chances of a Random Selector's next pick, with the state of each branch. It changes nothing.
---@param name? string which one, if the root is not one and the tree holds several
---@param extra? nil
---@return whim.BranchChance[]
function Run:chances(name, extra)
  validate.self("run:chances", self, Run, extra)
  return self:_chances(chances.find("run:chances", self._tree, name), name)
end

---@param node whim.Tree
---@param name? string another of this name that is in progress is taken in its place
---@return whim.BranchChance[]
function Run:_chances(node, name)
  for _, step in ipairs(frames.in_progress(self)) do
    if step.node == node or (name and step.node._branches and step.node._name == name) then
      local frame = self._frames[step.top]
      local states = chances.dropped(step.node, frame)
      states[frame.position] = frames.below(self, step, frame.position) and "running" or "drawn"
      return (chances.of(step.node, frame.context, states))
    end
  end
  return (chances.of(node, self._context))
end

--- Plain data that `restore` takes.
---@param options? { id?: fun(object: any): any } `object.id` unless given
---@return table data whose `unsaved`, if there is one, says what could not be saved and so will start again
function Run:save(options)
  validate.self("run:save", self, Run)
  return (saves.write("run:save", self, options))
end

--- Goes on from where `save` was called. It runs no callbacks.
---@param data table
---@param options? { find?: (fun(id: any): any), packages?: table[] } `packages` are for the brains of utility nodes
---@return whim.TreeRun self
---@return string[] dropped what the save held that this tree has no place for
function Run:restore(data, options)
  validate.self("run:restore", self, Run)
  -- A copy takes the save first, and its fields replace the run's only if all is well.
  local tree, old = latest(self, "run:restore"), self._context
  local copy = new(self._source, tree, self._actions, self._rng, old.agent, old.target, old.world, old.params)
  copy._context.holder = old.holder and Claims._new_holder(old.holder._options, copy._context)
  local dropped = saves.read("run:restore", copy, data, options)
  if old.holder then
    Claims._move(copy._context.holder, old.holder.claims)
    Claims._move(old.holder, nil)
  end
  for _, node in ipairs(copy._tree:_list().utility) do
    if copy._kept[node] then holders[copy._kept[node]] = self end
  end
  for key, value in next, merge(copy, { _epoch = self._epoch + 1 }) do
    self[key] = value
  end
  return self, dropped
end

--- For the save of a brain whose action this is.
Run._write_state, Run._read_state = saves.write_state, saves.read_state

function Run:__tostring()
  local leaves, list = {}, frames.in_progress(self)
  for i, step in ipairs(list) do
    if not list[i + 1] or list[i + 1].parent ~= step then leaves[#leaves + 1] = steps.path(step) end
  end
  if leaves[1] then return "running: " .. table.concat(leaves, ", and ") end
  return self._status and self._status ~= "running" and "ended: " .. self._status or "not started"
end

return Run
