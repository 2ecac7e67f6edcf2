-- The leaf that calls the game. `frame.state` is set from its start until its one stop.
local labels = require "whim.tree.labels"
local named_actions = require "whim.support.named_actions"
local status = require "whim.support.status"
local validate = require "whim.support.validate"

local actions = {}

local STATUS_OF = status.OF
local OWN_KEYS = { now = true, dt = true, rng = true, world = true, params = true, brain = true }

local next, type = next, type

local function call(run, callback, state)
  local context = run._context
  state.now, state.dt, state.params, state.brain = context.now, run._dt, context.params, context.brain
  if type(callback) == "string" then callback = named_actions.find("run:tick", run._actions, callback) end
  return callback(context.agent, context.target, state)
end

local function fresh_state(run)
  local context, state = run._context, run._spare
  if not state then
    return { now = 0, dt = 0, rng = run._rng, world = context.world, params = context.params }
  end
  run._spare = false
  for key in next, state do
    if not OWN_KEYS[key] then state[key] = nil end
  end
  state.rng, state.world = run._rng, context.world
  return state
end

local function stop(run, node, frame, result)
  local state = frame.state
  frame.state, state.status = nil, result
  if node._on_stop then call(run, node._on_stop, state) end
end

---@param run whim.TreeRun
---@param node whim.Tree
---@param frame whim.Frame
function actions.interrupt(run, node, frame)
  frame.result = nil
  if frame.state then stop(run, node, frame, "interrupted") end
end

---@param run whim.TreeRun
---@param node whim.Tree
---@param frame whim.Frame
---@return whim.Status?
function actions.tick(run, node, frame)
  local epoch, state, result = run._epoch, frame.state, frame.result
  if result then -- its on_stop raised, and the work must not be done twice
    frame.result = nil
    return result
  end
  local starting = not state
  if not state then
    state = fresh_state(run)
    frame.state = state
    if node._on_start then call(run, node._on_start, state) end
    if run._epoch ~= epoch then return nil end
  end
  local returned = call(run, node._action, state)
  if run._epoch ~= epoch then return nil end
  result = STATUS_OF[returned]
  if result == "running" then return result end
  if not result then validate.fail(labels.path(run), "%s", status.complaint(returned)) end
  frame.result = result
  stop(run, node, frame, result)
  if run._epoch ~= epoch then return nil end
  frame.result = nil
  -- An action that was ever running may have handed its table to something that writes to it later.
  if starting then run._spare = state end
  return result
end

return actions
