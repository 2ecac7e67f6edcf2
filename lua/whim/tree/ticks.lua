-- What each kind of node does in a tick.
--
-- No node runs two children at once, so a run's whole state is one path: frames 1 to `run._depth`.
-- A callback may raise or yield at any point, so a node writes its frame before it calls on, and the
-- next tick resumes there. A callback, or an input, may also overtake the tick: it interrupts, ticks or
-- restores its own run, which changes `run._epoch`, or ends the decision whose action the tree is. So each
-- call of the game's code is followed by a check, and an overtaken tick unwinds with nil, touching nothing.
local amount = require "whim.expression.amount"
local core = require "whim.backend"
local limits = require "whim.support.limits"
local methods = require "whim.chance.method"
local named_actions = require "whim.support.named_actions"
local statuses = require "whim.support.status"
local switch = require "whim.expression.switch"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Frame
---@field node whim.Tree
---@field position integer the child that runs, or a loop's successes; 0 at the start
---@field limit number|false a time or a count, read once at the start
---@field started number
---@field dropped? table<integer, boolean>
---@field weights? number[] scratch for draws
---@field state? table what an action gets as `run`, from its start until its one stop
---@field result? whim.Status of an action that has ended

local ticks = {}

local TOLERANCE, STATUS_OF = limits.time_tolerance, statuses.OF
local BY_WEIGHT = methods.parse("whim", nil, "weighted")
local TRIES_NEXT = { failure = true, blocked = true, timeout = true }
local INVERSE = { success = "failure", failure = "success" }
local OWN_KEYS = { now = true, dt = true, rng = true, world = true, params = true, brain = true }

local next, type = next, type

--- Where a run is, such as `random "search" > "left": sequence > 2: action`.
---@param run whim.TreeRun
---@return string
function ticks.path(run)
  local steps, way_in = {}, ""
  for depth = 1, run._depth do
    local node, position = run._frames[depth].node, run._frames[depth].position
    steps[depth] = way_in .. node._kind.kind .. (node._name and " " .. text.quote(node._name) or "")
    local child, branch = node._children[position], node._branches and node._branches[position]
    if branch then
      way_in = branch.name ~= child._name and text.quote(branch.name) .. ": " or ""
    else
      way_in = #node._children > 1 and ("%d: "):format(position) or ""
    end
  end
  return table.concat(steps, " > ")
end

--- Ticks `node`, which starts afresh unless the run is already in it.
---@param run whim.TreeRun
---@param node whim.Tree
---@param depth integer
---@param epoch integer of the run when the tick began
---@return whim.Status?
function ticks.visit(run, node, depth, epoch)
  local frame = run._frames[depth]
  if run._depth < depth then
    if not frame then
      frame = { node = node, position = 0, limit = false, started = 0 }
      run._frames[depth] = frame
    end
    frame.node, frame.position, frame.limit, frame.started = node, 0, false, run._context.now
    run._depth = depth
  end
  local status = node._tick(run, node, frame, depth, epoch)
  if status and status ~= "running" then run._depth = depth - 1 end
  return status
end

local visit = ticks.visit

-- Written out where it is asked at every tick, because a call costs as much as a node.
local function overtaken(run, epoch)
  return run._epoch ~= epoch or run._activity.ended
end

local function call(run, callback, state)
  local context = run._context
  state.now, state.dt, state.params, state.brain = context.now, run._dt, context.params, context.brain
  if type(callback) == "string" then callback = named_actions.find("run:tick", run._actions, callback) end
  return callback(context.agent, context.target, state)
end

--- Leaves every node below `depth`, and tells the leaf.
---@param run whim.TreeRun
---@param depth integer
function ticks.cut(run, depth)
  if run._depth <= depth then return end
  local leaf = run._frames[run._depth]
  local state, on_stop, brain = leaf.state, leaf.node._on_stop, run._brains[leaf.node]
  if state then state.status = leaf.result or "interrupted" end
  run._depth, leaf.state, leaf.result = depth, nil, nil
  if state and on_stop then call(run, on_stop, state) end
  if brain then brain:finish(run._context.now, "interrupted") end
end

local function cut_with(status, run, depth, epoch)
  ticks.cut(run, depth)
  return not overtaken(run, epoch) and status or nil
end

-- The table of this action's last start, if nothing has been written in it, and otherwise a new one.
local function fresh_state(run, node)
  local state = run._spares[node]
  if state then
    run._spares[node], state.status = false, nil
    for key in next, state do
      if not OWN_KEYS[key] then return fresh_state(run, node) end
    end
    state.rng, state.world = run._rng, run._context.world
    return state
  end
  return { now = 0, dt = 0, rng = run._rng, world = run._context.world, params = false, status = nil }
end

function ticks.action(run, node, frame, _, epoch)
  local state, result = frame.state, frame.result
  if result then -- its on_stop raised, and the work must not be done twice
    frame.result = nil
    return result
  end
  local starting = not state
  if not state then
    state = fresh_state(run, node)
    frame.state = state
    if node._on_start then
      call(run, node._on_start, state)
      if overtaken(run, epoch) then return nil end
    end
  end
  local returned = call(run, node._action, state)
  if run._epoch ~= epoch then return nil end
  result = STATUS_OF[returned]
  if result == "running" then return result end
  if run._activity.ended then
    frame.result = result
    return nil
  end
  if not result then validate.fail(ticks.path(run), "%s", statuses.complaint(returned)) end
  frame.state, state.status = nil, result
  if node._on_stop then
    frame.result = result
    call(run, node._on_stop, state)
    if overtaken(run, epoch) then return nil end
    frame.result = nil
  end
  -- An action that was ever running may have handed its table to something that writes to it later.
  if starting then run._spares[node] = state end
  return result
end

function ticks.condition(run, node, _, _, epoch)
  local holds = switch.read(node._input, run._context)
  if run._epoch ~= epoch or run._activity.ended then return nil end
  return holds and "success" or "failure"
end

function ticks.sequence(run, node, frame, depth, epoch)
  local children = node._children
  for position = frame.position > 0 and frame.position or 1, #children do
    frame.position = position
    local status = visit(run, children[position], depth + 1, epoch)
    if status ~= "success" then return status end
  end
  return "success"
end

function ticks.selector(run, node, frame, depth, epoch)
  local children, status = node._children, nil
  for position = frame.position > 0 and frame.position or 1, #children do
    frame.position = position
    status = visit(run, children[position], depth + 1, epoch)
    if not TRIES_NEXT[status] then break end
  end
  return status
end

-- The number that an amount gives, or nil if reading it overtook the tick.
local function read_amount(run, parsed, epoch)
  if type(parsed) == "number" then return parsed end
  local value = amount.read(parsed, run._context)
  if run._epoch == epoch and not run._activity.ended then return value end
end

-- Draws a branch and returns "running", or else "failure". The frame's `limit` says whether its list of
-- dropped branches belongs to this visit.
local function draw(run, node, frame, epoch)
  local branches, weights, dropped, any = node._branches, frame.weights or {}, frame.dropped or {}, false
  if not frame.limit then
    for i = 1, #branches do
      dropped[i] = false
    end
    frame.weights, frame.dropped, frame.limit = weights, dropped, 0
  end
  for i = 1, #branches do
    local branch = branches[i]
    local enabled = not dropped[i] and branch.enabled
    if enabled and enabled ~= true then
      enabled = switch.read(enabled, run._context)
      if run._epoch ~= epoch or run._activity.ended then return nil end
    end
    local weight = enabled and branch.weight or 0
    if type(weight) ~= "number" then weight = read_amount(run, weight, epoch) end
    if not weight then return nil end
    weights[i], any = weight, any or weight > 0
  end
  local fail_weight = read_amount(run, node._fail_weight or 0, epoch)
  if not (fail_weight and any) then return fail_weight and "failure" end
  weights[#branches + 1] = fail_weight
  for i = #branches + 2, #weights do
    weights[i] = 0
  end
  local position = core.pick(run._rng._core, weights, BY_WEIGHT.kind, false, 0, 0)
  if run._watcher then run._watcher:drew(run, node, dropped, position) end
  if position > #branches then return "failure" end
  frame.position = position
  return "running"
end

function ticks.random(run, node, frame, depth, epoch)
  if frame.position == 0 then
    local drawn = draw(run, node, frame, epoch)
    if drawn ~= "running" then return drawn end
  end
  local status = visit(run, node._children[frame.position], depth + 1, epoch)
  if status ~= "failure" then return status end
  frame.dropped[frame.position], frame.position = true, 0
  return draw(run, node, frame, epoch)
end

function ticks.guard(run, node, _, depth, epoch)
  local holds = switch.read(node._input, run._context)
  if run._epoch ~= epoch or run._activity.ended then return nil end
  if holds then return visit(run, node._children[1], depth + 1, epoch) end
  return cut_with("blocked", run, depth, epoch)
end

function ticks.invert(run, node, _, depth, epoch)
  local status = visit(run, node._children[1], depth + 1, epoch)
  return INVERSE[status] or status
end

-- A wait is a timeout with no child, which succeeds.
--
-- A tick seldom lands on the end of a time. How late it came is taken off the times that start in the same
-- tick, so that a chain of them does not drift. A time that this would use up, as after a pause, runs in full.
function ticks.timeout(run, node, frame, depth, epoch)
  local limit, child = frame.limit, node._children[1]
  if not limit then
    limit = read_amount(run, node._time, epoch)
    if not limit then return nil end
    if run._late < limit - TOLERANCE then limit = limit - run._late end
    frame.limit = limit
  end
  local late = run._context.now - frame.started - limit
  if late < -TOLERANCE then return not child and "running" or visit(run, child, depth + 1, epoch) end
  if late > TOLERANCE then run._late = late end
  return not child and "success" or cut_with("timeout", run, depth, epoch)
end

ticks.wait = ticks.timeout

-- A loop starts at most one round in a tick, even when a loop around it starts it again.
function ticks.loop(run, node, frame, depth, epoch)
  if node._count and not frame.limit then
    local count = read_amount(run, node._count, epoch)
    if not count then return nil end
    frame.limit = math.floor(count)
    if frame.limit > 0 and run._looped == node and run._repeating == epoch then return "running" end
  end
  if frame.limit == 0 then return "success" end
  local took_time = run._depth > depth
  local status = visit(run, node._children[1], depth + 1, epoch)
  if status ~= "success" then return status end
  if frame.limit then
    frame.position = frame.position + 1
    if frame.position >= frame.limit then
      if not took_time and frame.position > 1 then run._looped = node end
      return "success"
    end
  end
  if not took_time then return "running" end
  -- The last round has had this tick's `dt`.
  run._dt, run._repeating = run._late, epoch
  return ticks.loop(run, node, frame, depth, epoch)
end

function ticks.utility(run, node, frame, _, epoch)
  local brain = run._brains[node] or run:_new_brain(node, run._rng:random(), run._brains)
  if frame.position == 0 then
    -- The time since the last visit went on other nodes, and is not the action's `dt`.
    -- If the clock has gone back since then, the brain is about to move this time with it.
    frame.position, brain._updated = 1, math.max(run._context.now, brain._now) - run._dt
  end
  local name, _, status = brain:update(run._context.now)
  if run._epoch ~= epoch or run._activity.ended then return nil end
  return name and status or "failure"
end

return ticks
