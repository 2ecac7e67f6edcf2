-- One agent's way through a tree.
local chances = require "whim.tree.chances"
local fields = require "whim.support.fields"
local new_brain = require "whim.brain"
local saves = require "whim.tree.saves"
local streams = require "whim.chance.streams"
local ticks = require "whim.tree.ticks"
local validate = require "whim.support.validate"

--- It starts with sixteen fields, and one more would double the size of its table.
---@class whim.TreeRun
---@field _tree whim.Tree
---@field _context table what inputs read; `now` is the time of the last tick
---@field _rng whim.Rng
---@field _actions? table<string, function>
---@field _frames whim.Frame[]
---@field _depth integer
---@field _epoch integer
---@field _status whim.Status|false of the last tick; false before the first
---@field _dt number
---@field _brains table<whim.Tree, any>
---@field _spares table<whim.Tree, table|false> each action's table, to be used again
---@field _activity { ended: boolean? } of the decision whose action this is
---@field _late number how long before this tick the last wait or timeout ended
---@field _looped whim.Tree|false the loop whose last round started and ended in this tick
---@field _repeating integer the last epoch in which one round of a loop followed another
---@field _outer whim.TreeRun|false the run whose utility node has that decision
---@field _watcher? whim.TreeSubject a recorder's, told of each draw
local Run = { __name = "whim.tree run" }
Run.__index = Run

local KEYS = { "agent", "target", "world", "params", "seed", "rng", "actions" }
fields.guard(Run, "run", KEYS)

local NO_DECISION = { ended = false }

-- For the brain of each utility node, the run that holds it.
local holders = setmetatable({}, { __mode = "kv" })

local visit = ticks.visit
local getmetatable, huge, type = getmetatable, math.huge, type

---@param place string
---@param tree whim.Tree
---@param options whim.TreeOptions
---@return whim.TreeRun
function Run._new(place, tree, options)
  validate.keys(place, options, KEYS)
  local params = validate.optional(place, "params", options.params, "table") or {}
  local known = validate.optional(place, "actions", options.actions, "table")
  tree:_check_names(place, known, nil, options.agent)
  return setmetatable({
    _tree = tree,
    _context = {
      agent = options.agent,
      target = options.target,
      world = options.world,
      params = params,
      now = 0,
    },
    _rng = streams.from_options(place, options),
    _actions = known,
    _frames = {},
    _depth = 0,
    _epoch = 0,
    _status = false,
    _dt = 0,
    _brains = {},
    _spares = {},
    _activity = NO_DECISION,
    _late = 0,
    _looped = false,
    _outer = false,
    _repeating = 0,
  }, Run)
end

--- The brain behind a utility node.
---@param node whim.Tree
---@param seed number
---@param brains table<whim.Tree, whim.Brain> where it is put
---@return any
function Run:_new_brain(node, seed, brains)
  local brain = new_brain {
    agent = self._context.agent,
    world = self._context.world,
    packages = { node._package },
    seed = seed,
    select = node._select,
    interval = node._interval,
    actions = self._actions,
  }
  brains[node], holders[brain] = brain, self
  return brain
end

local function tick(self, now, first_dt, late)
  local context = self._context
  local passed = self._status and now + 0.0 - context.now or first_dt
  if passed < 0 then
    for depth = 1, self._depth do
      local frame = self._frames[depth]
      frame.started = now - (context.now + 0.0 - frame.started)
    end
    passed = 0
  end
  local epoch = self._epoch + 1
  context.now, self._dt, self._epoch, self._status = now, passed, epoch, "running"
  self._late, self._looped = late, false
  local status = visit(self, self._tree, 1, epoch)
  if not status then return "interrupted" end
  self._status = status
  return status
end

--- Runs the tree until a node is running or the tree ends. After an end, it starts afresh.
---@param now number
---@param extra? nil
---@return whim.Status
function Run:tick(now, extra)
  if getmetatable(self) ~= Run or extra ~= nil then validate.self("run:tick", self, Run, extra) end
  if type(now) ~= "number" or not (now > -huge and now < huge) then
    validate.number("run:tick", "now", now)
  end
  return tick(self, now, 0, 0)
end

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
---@param activity? { ended: boolean? } nothing more is run once it has ended
---@return whim.Status
function Run:_act(agent, target, state, activity)
  if not self._status then join(self, state.brain, activity or NO_DECISION) end
  if self._activity.ended then return "interrupted" end
  local context, outer = self._context, self._outer
  context.agent, context.target, context.params, context.brain = agent, target, state.params, state.brain
  if not outer then return tick(self, state.now, state.dt, 0) end
  local status = tick(self, state.now, state.dt, outer._late)
  outer._late = self._late
  return status
end

--- Ends the visit in progress, if there is one. Its running leaf stops as "interrupted".
---@param now? number the time of the last tick, unless given
function Run:interrupt(now)
  validate.self("run:interrupt", self, Run)
  if now ~= nil then validate.number("run:interrupt", "now", now) end
  if self._depth == 0 then return end
  self._context.now, self._epoch, self._status = now or self._context.now, self._epoch + 1, "interrupted"
  ticks.cut(self, 0)
end

--- What a brain calls when the decision has ended.
Run._abandon = Run.interrupt

--- The chances of a Random Selector's next pick, with the state of each branch. It changes nothing.
---@param name? string which one, if the root is not one and the tree holds several
---@param extra? nil
---@return whim.BranchChance[]
function Run:chances(name, extra)
  validate.self("run:chances", self, Run, extra)
  local node = chances.find("run:chances", self._tree, name)
  for depth = 1, self._depth do
    local frame = self._frames[depth]
    if frame.node == node or (name and frame.node._branches and frame.node._name == name) then
      local states = { [frame.position] = depth < self._depth and "running" or "drawn" }
      for _, index in ipairs(saves.dropped(frame)) do
        states[index] = "dropped"
      end
      return (chances.of(frame.node, self._context, states))
    end
  end
  return (chances.of(node, self._context))
end

--- Plain data that `restore` takes.
---@param options? { id?: fun(object: any): any } for the brains of utility nodes
---@return table
function Run:save(options)
  validate.self("run:save", self, Run)
  return (saves.write("run:save", self, options))
end

--- Goes on from where `save` was called, except that an action in progress starts again.
---@param data table
---@param options? { find?: (fun(id: any): any), packages?: table[] } for the brains of utility nodes
---@return whim.TreeRun self
---@return string[] dropped what the save held that this tree has no place for
function Run:restore(data, options)
  validate.self("run:restore", self, Run)
  return self, saves.read("run:restore", self, data, options)
end

function Run:__tostring()
  if self._depth > 0 then return "running: " .. ticks.path(self) end
  return self._status and self._status ~= "running" and "ended: " .. self._status or "not started"
end

return Run
