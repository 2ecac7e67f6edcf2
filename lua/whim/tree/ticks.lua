-- What each kind of node does in a tick.
--
-- No node runs two children at once, so a run's whole state is one path: frames 1 to `run._depth`.
-- A callback may raise or yield at any point, so a node writes its frame before it calls on, and the
-- next tick resumes there. A callback, or an input, may also interrupt, tick or restore its own run.
-- That changes `run._epoch`, and the tick that was overtaken unwinds with nil, touching nothing.
local actions = require "whim.tree.actions"
local amount = require "whim.expression.amount"
local chances = require "whim.tree.chances"
local core = require "whim.backend"
local limits = require "whim.support.limits"
local methods = require "whim.chance.method"
local switch = require "whim.expression.switch"

---@class whim.Frame
---@field node whim.Tree
---@field position integer the child that runs, or a loop's successes; 0 at the start
---@field limit number|false a time or a count, read once at the start
---@field started number
---@field dropped? table<integer, boolean>
---@field state? table what an action gets as `run`
---@field result? whim.Status of an action that has ended

local ticks = {}

local TOLERANCE = limits.time_tolerance
local BY_WEIGHT = methods.parse("whim", nil, "weighted")
local TRIES_NEXT = { failure = true, blocked = true, timeout = true }
local INVERSE = { success = "failure", failure = "success" }

--- Ticks `node`, which starts afresh unless the run is already in it.
---@param run whim.TreeRun
---@param node whim.Tree
---@param depth integer
---@return whim.Status?
function ticks.visit(run, node, depth)
  local frame = run._frames[depth]
  if run._depth < depth then
    if not frame then
      frame = { node = node, position = 0, limit = false, started = 0 }
      run._frames[depth] = frame
    end
    frame.node, frame.position, frame.limit, frame.started = node, 0, false, run._context.now
    run._depth = depth
  end
  local epoch = run._epoch
  local status = node._tick(run, node, frame, depth, epoch)
  if run._epoch ~= epoch then return nil end
  if status and status ~= "running" then run._depth = depth - 1 end
  return status
end

local visit = ticks.visit

--- Leaves every node below `depth`, and tells the leaf.
---@param run whim.TreeRun
---@param depth integer
---@return boolean undisturbed
function ticks.cut(run, depth)
  if run._depth <= depth then return true end
  local epoch, leaf = run._epoch, run._frames[run._depth]
  local node = leaf.node
  run._depth = depth
  if node._kind == "action" then
    actions.interrupt(run, node, leaf)
  elseif node._kind == "utility" then
    local brain = run._brains[node]
    if brain and brain:current() then brain:finish(run._context.now, "interrupted") end
  end
  return run._epoch == epoch
end

ticks.action = actions.tick

function ticks.condition(run, node)
  return switch.read(node._input, run._context) and "success" or "failure"
end

function ticks.sequence(run, node, frame, depth)
  local children = node._children
  for position = frame.position > 0 and frame.position or 1, #children do
    frame.position = position
    local status = visit(run, children[position], depth + 1)
    if status ~= "success" then return status end
  end
  return "success"
end

function ticks.selector(run, node, frame, depth)
  local children, status = node._children, nil
  for position = frame.position > 0 and frame.position or 1, #children do
    frame.position = position
    status = visit(run, children[position], depth + 1)
    if not TRIES_NEXT[status] then break end
  end
  return status
end

-- A Random Selector's `limit` says whether its list of dropped branches belongs to this visit.
local function draw(run, node, frame, epoch)
  local weights, dropped = run._weights, frame.dropped or {}
  if not frame.limit then
    for i = 1, #node._branches do
      dropped[i] = false
    end
    frame.dropped, frame.limit = dropped, 0
  end
  if not chances.weigh(node, run._context, dropped, weights) or run._epoch ~= epoch then return false end
  local position = core.pick(run._rng._core, weights, BY_WEIGHT.kind, false, 0, 0)
  if run._watcher then run._watcher:drew(run, node, dropped, position) end
  if position > #node._branches then return false end
  frame.position = position
  return true
end

function ticks.random(run, node, frame, depth, epoch)
  if frame.position == 0 and not draw(run, node, frame, epoch) then return "failure" end
  local status = visit(run, node._children[frame.position], depth + 1)
  if status ~= "failure" then return status end
  frame.dropped[frame.position], frame.position = true, 0
  return draw(run, node, frame, epoch) and "running" or "failure"
end

function ticks.guard(run, node, _, depth, epoch)
  local holds = switch.read(node._input, run._context)
  if run._epoch ~= epoch then return nil end
  if holds then return visit(run, node._children[1], depth + 1) end
  return ticks.cut(run, depth) and "blocked" or nil
end

function ticks.invert(run, node, _, depth)
  local status = visit(run, node._children[1], depth + 1)
  return INVERSE[status] or status
end

local function time_is_up(run, node, frame, epoch)
  if not frame.limit then
    local limit = amount.read(node._time, run._context)
    if run._epoch ~= epoch then return nil end
    frame.limit = limit
  end
  return run._context.now - frame.started >= frame.limit - TOLERANCE
end

function ticks.wait(run, node, frame, _, epoch)
  return time_is_up(run, node, frame, epoch) and "success" or "running"
end

function ticks.timeout(run, node, frame, depth, epoch)
  local is_up = time_is_up(run, node, frame, epoch)
  if is_up == nil then return nil end
  if not is_up then return visit(run, node._children[1], depth + 1) end
  return ticks.cut(run, depth) and "timeout" or nil
end

function ticks.loop(run, node, frame, depth, epoch)
  if node._count and not frame.limit then
    local count = amount.read(node._count, run._context)
    if run._epoch ~= epoch then return nil end
    frame.limit = math.floor(count)
  end
  if frame.limit == 0 then return "success" end
  local status = visit(run, node._children[1], depth + 1)
  if status ~= "success" then return status end
  if not frame.limit then return "running" end
  frame.position = frame.position + 1
  return frame.position < frame.limit and "running" or "success"
end

function ticks.utility(run, node, frame)
  local brain = run._brains[node]
  if not brain then
    brain = run:_new_brain(node, run._rng:random())
    run._brains[node] = brain
  end
  if frame.position == 0 then
    -- The time since the last visit went on other nodes, and is not the action's `dt`.
    -- If the clock has gone back since then, the brain is about to move this time with it.
    frame.position, brain._updated = 1, math.max(run._context.now, brain._now) - run._dt
  end
  local name, _, status = brain:update(run._context.now)
  return name and status or "failure"
end

return ticks
