-- What each kind of node does in a tick, and when it is interrupted. Those that only jump are in steps.lua.
--
-- A callback may raise or yield at any point, so a node writes its frame before it calls on, and the
-- next tick resumes there. A callback, or an input, may also overtake the tick: it interrupts, ticks or
-- restores its own run, which changes `run._epoch`, or ends the decision whose action the tree is. So each
-- call of the game's code is followed by a check, and an overtaken tick unwinds with nil, touching nothing.
local Claims = require "whim.agent.claims"
local Input = require "whim.expression.input"
local amount = require "whim.expression.amount"
local cooldowns = require "whim.tree.cooldowns"
local core = require "whim.backend"
local frames = require "whim.tree.frames"
local identity = require "whim.support.identity"
local limits = require "whim.support.limits"
local methods = require "whim.chance.method"
local named_actions = require "whim.support.named_actions"
local picker = require "whim.tree.picker"
local statuses = require "whim.support.status"
local steps = require "whim.tree.steps"
local switch = require "whim.expression.switch"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- By kind. Each takes the run, the step, its frame and the tick's epoch, and returns a status.
local ticks = {}

-- By kind: what an interruption must do. Each may return a call to make once the run is in order again.
local stops = {}

local TOLERANCE, STATUS_OF, GOES_ON = limits.time_tolerance, statuses.OF, steps.GOES_ON
local BY_WEIGHT = methods.parse("whim", nil, "weighted")
local FAILED = GOES_ON.selector

local getmetatable, type = getmetatable, type

-- Written out where it is asked at every tick, because a call costs as much as a node.
local function overtaken(run, epoch)
  return run._epoch ~= epoch or run._activity.ended
end

-- Actions

-- The metatable of an action's `run` until something is added to it. Such a table can be used again.
local UNTOUCHED = {}

function UNTOUCHED.__newindex(state, key, value)
  if value ~= nil then setmetatable(state, nil)[key] = value end
end

local function call(run, context, callback, state, target)
  identity.age(target, context.now)
  state.now, state.dt, state.params, state.brain = context.now, run._dt, context.params, context.brain
  if type(callback) == "string" then callback = named_actions.find("run:tick", run._actions, callback) end
  return callback(context.agent, target, state)
end

--- What an action gets as `run`.
---@param run whim.TreeRun
---@param context table
---@return table
function ticks.new_state(run, context)
  return {
    now = 0,
    dt = 0,
    rng = run._rng,
    world = context.world,
    params = false,
    job = context.job,
    brain = context.brain,
  }
end

--- The `run` of a step in progress. An action that declares none has been given none, except on Lua 5.1, which
--- cannot tell. It gets one here, so that saves and reloads go alike on every Lua.
---@param run whim.TreeRun
---@param step whim.Step
---@return table|false
function ticks.state_of(run, step)
  local frame, node = run._frames[step.top], step.node
  local is_bare = step.action and not (step.has_hooks or node._on_resume or frame.result)
  return frame.state or is_bare and ticks.new_state(run, frame.context) or false
end

-- Starts an action, and returns its `run`; nil if `on_start` overtakes the tick. The table is the one from
-- the step's last start, if the run has kept that and nothing has been added to it.
local function begin(run, step, frame, context, epoch)
  local state = run._kept[step]
  if state and getmetatable(state) == UNTOUCHED and state[1] == nil then
    state.rng = run._rng
    state.job = context.job
    if state.world ~= context.world then state.world = context.world end
  else
    state = setmetatable(ticks.new_state(run, context), UNTOUCHED)
    run._kept[step] = state
  end
  frame.state = state
  if not step.has_hooks then return state end
  frame.on_stop = step.node._on_stop
  if step.node._on_start then call(run, context, step.node._on_start, state, context.target) end
  if not overtaken(run, epoch) then return state end
end

-- Gives an action that has ended its one stop. `frame.result` keeps the work from being done twice if that raises.
-- One that was ever running may have handed its table, or the job, to something that writes there later.
local function finish(run, step, frame, result, is_at_once, epoch)
  local state, on_stop = frame.state, frame.on_stop ---@type any, any
  frame.state, frame.on_stop, run._kept[step] = false, nil, false
  if not is_at_once then run._context.lent = true end
  if state then rawset(state, "status", result) end
  if state and on_stop then
    frame.result = result
    call(run, frame.context, on_stop, state, frame.context.target)
    if overtaken(run, epoch) then return nil end
  end
  if state and is_at_once then run._kept[step] = rawset(state, "status", nil) end
  frame.result = nil
  return result
end

-- What is left of an action whose `on_stop` has raised. `drive` does the rest.
function ticks.action(run, step, frame, epoch)
  return finish(run, step, frame, frame.result, false, epoch)
end

function stops.action(run, step, frame)
  local state, on_stop, context, target = frame.state, frame.on_stop, frame.context, frame.context.target
  if state then
    state.status, run._kept[step], run._context.lent = frame.result or "interrupted", false, true
  end
  frame.state, frame.on_stop, frame.result, frame.is_restored = false, nil, nil, nil
  return state and on_stop and function()
    call(run, context, on_stop, state, target)
  end
end

--- Calls `on_resume` for each action that has been restored. Returns false if that overtakes the tick.
---@param run whim.TreeRun
---@return boolean
function ticks.resume(run)
  local epoch = run._epoch
  for _, step in ipairs(frames.in_progress(run)) do
    local frame, on_resume = run._frames[step.top], step.node._on_resume
    if frame.step == step and frame.is_restored and frame.state then
      frame.is_restored = nil
      if on_resume then call(run, frame.context, on_resume, frame.state, frame.context.target) end
      if overtaken(run, epoch) then return false end
    end
  end
  return true
end

local function find_action(run, step)
  step.found = named_actions.find("run:tick", run._actions, step.node._action)
  return step.found
end

--- Ticks a region, from the step in progress or else from its start, until a step is running or it ends.
--- Conditions and actions are most of any tree, and are ticked here to save a call each.
---@param run whim.TreeRun
---@param frame whim.Frame
---@param epoch integer of the run when the tick began
---@return whim.Status?
local function drive(run, frame, epoch)
  local step, context = frame.step, frame.context
  if not step then
    step = frame.entry
    frame.step = step
  end
  while true do
    local action = step.action
    local following
    if action and not frame.result then
      local started = frame.state
      local state = started
      if started or step.needs_state then
        state = started or begin(run, step, frame, context, epoch)
        if not state then return nil end
        state.now = context.now
        state.dt = run._dt
        state.params = context.params
      end
      if action == true then
        action = run._actions[step.node._action] --[[@as function]]
        if action ~= step.found then action = find_action(run, step) end
      end
      local returned = action(context.agent, context.target, state)
      if run._epoch ~= epoch then return nil end
      if returned == "running" then return returned end
      local result = STATUS_OF[returned]
      if run._activity.ended then
        frame.result = result
        return nil
      end
      if not result then validate.fail(steps.path(step), "%s", statuses.complaint(returned)) end
      if (started or step.has_hooks) and not finish(run, step, frame, result, not started, epoch) then
        return nil
      end
      frame.state = false
      following = step[result]
    elseif step.condition then
      local holds = step.condition(context)
      if run._epoch ~= epoch or run._activity.ended then return nil end
      following = holds and step.success or step.failure
    else
      local status = step.tick(run, step, frame, epoch)
      if status == "running" or not status then return status end
      frame.position = 0
      frame.limit = false
      following = step[status]
    end
    if following.ending then
      frame.step = false
      frame.last = step
      frame.epoch = epoch
      return following.ending --[[@as whim.Status]]
    end
    step = following
    frame.step = step
  end
end

ticks.drive = drive

-- Hooks around a child. It also serves an action that has hooks and whose name stands for a tree.
function ticks.finally(run, step, frame, epoch)
  local result, started = frame.result, frame.state or frame.result
  if not (started or begin(run, step, frame, frame.context, epoch)) then return nil end
  result = result or drive(run, run._frames[step[1]], epoch)
  if result == "running" or not result then return result end
  return finish(run, step, frame, result, not started, epoch)
end

stops.finally = stops.action

-- Interruptions

local function leave(run, frame, owed)
  local step = frame.step --[[@as whim.Step]]
  for index = 1, #step.node._children do
    local below = frames.below(run, step, index)
    if below then owed = leave(run, below, owed) end
  end
  local stop = stops[step.node._kind.kind]
  local on_resume = frame.is_restored and frame.on_stop and step.node._on_resume
  -- A stop undoes what a start did, and a save may not have held all of that.
  if on_resume then
    local context, state, target = frame.context, frame.state, frame.context.target
    owed = owed or {}
    owed[#owed + 1] = function()
      call(run, context, on_resume, state, target)
    end
  end
  frame.is_restored = nil
  local told = stop and stop(run, step, frame)
  frame.step, frame.last, frame.epoch, frame.position, frame.limit = false, step, run._epoch, 0, false
  if told then
    owed = owed or {}
    owed[#owed + 1] = told
  end
  return owed
end

-- Makes every call, even if one raises. The last needs no protection, and so may yield on every Lua.
local function pay(owed, first)
  if first == #owed then return owed[first]() end
  local ok, problem = pcall(owed[first])
  if ok then return pay(owed, first + 1) end
  pcall(pay, owed, first + 1)
  error(problem, 0)
end

--- Leaves a region and all that is under it, and then tells each node that is owed a stop, innermost first.
---@param run whim.TreeRun
---@param frame whim.Frame
function ticks.interrupt(run, frame)
  local owed = frame.step and leave(run, frame)
  if owed then pay(owed, 1) end
end

-- Interrupts a step's children but for the one to `keep`, and returns the status unless that overtakes the tick.
local function cut(status, run, step, epoch, keep)
  local owed
  for index = 1, #step.node._children do
    local below = index ~= keep and frames.below(run, step, index)
    if below then owed = leave(run, below, owed) end
  end
  if owed then pay(owed, 1) end
  return not overtaken(run, epoch) and status or nil
end

-- Several children

local function fill_list(frame, count)
  local list = frame.list or {}
  for i = 1, count do
    list[i] = 0
  end
  frame.list, frame.limit = list, 0
  return list
end

local function shuffle(run, frame, count)
  local order = fill_list(frame, count)
  for i = 1, count do
    local other = i > 1 and run._rng:random(i) or 1
    order[i] = order[other]
    order[other] = i
  end
end

-- A sequence or a selector that is reactive or shuffled. `list` is its order, and `position` the furthest
-- turn that may be in progress.
local function in_turn(run, step, frame, epoch)
  local node, dt, status = step.node, run._dt, nil
  local count, goes_on = #node._children, GOES_ON[node._kind.kind]
  if node._shuffle and not frame.limit then shuffle(run, frame, count) end
  for turn = (node._reactive or frame.position == 0) and 1 or frame.position, count do
    local index = node._shuffle and frame.list[turn] or turn
    if turn > frame.position then frame.position = turn end
    local below = run._frames[step[index]]
    if below.step then run._dt = dt end -- a loop in an earlier child may have used it up
    status = drive(run, below, epoch)
    if not goes_on[status] then
      if not status or turn == frame.position then return status end
      frame.position = turn
      return cut(status, run, step, epoch, index)
    end
  end
  return status
end

ticks.sequence, ticks.selector = in_turn, in_turn

local PENDING, SUCCEEDED, LOST = 0, 1, 2

-- `list` says how each child has done. Every child has the whole of the tick's `dt`, and the node is
-- as late as the least late of those that end.
function ticks.parallel(run, step, frame, epoch)
  local count, need, dt, late = #step.node._children, step.node._need, run._dt, run._late
  local list, succeeded, lost, least = frame.limit and frame.list or fill_list(frame, count), 0, 0, nil
  for index = 1, count do
    if list[index] == SUCCEEDED then succeeded = succeeded + 1 end
    if list[index] == LOST then lost = lost + 1 end
  end
  for index = 1, count do
    if list[index] == PENDING and succeeded < need and lost <= count - need then
      run._dt, run._late = dt, late
      local status = drive(run, run._frames[step[index]], epoch)
      if status == "success" then
        list[index], succeeded = SUCCEEDED, succeeded + 1
      elseif FAILED[status] then
        list[index], lost = LOST, lost + 1
      elseif status ~= "running" then
        return status and cut(status, run, step, epoch)
      end
      if status ~= "running" then least = math.min(least or run._late, run._late) end
    end
  end
  run._dt, run._late = dt, least or late
  if succeeded < need and lost <= count - need then return "running" end
  return cut(succeeded >= need and "success" or "failure", run, step, epoch)
end

-- The number that an amount gives, or nil if reading it overtook the tick.
local function read_amount(run, frame, parsed, epoch)
  if type(parsed) == "number" then return parsed end
  local value = amount.read(parsed, frame.context)
  if run._epoch == epoch and not run._activity.ended then return value end
end

-- Draws a branch and returns "running", or else "failure".
local function draw(run, node, frame, epoch)
  local branches, weights, any = node._branches, frame.scratch or {}, false
  local dropped = frame.limit and frame.list or fill_list(frame, #branches)
  frame.scratch = weights
  for i = 1, #branches do
    local branch = branches[i]
    local enabled = dropped[i] == 0 and branch.enabled
    if enabled and enabled ~= true then
      enabled = switch.read(enabled, frame.context)
      if run._epoch ~= epoch or run._activity.ended then return nil end
    end
    local weight = enabled and branch.weight or 0
    if type(weight) ~= "number" then weight = read_amount(run, frame, weight, epoch) end
    if not weight then return nil end
    weights[i], any = weight, any or weight > 0
  end
  local fail_weight = read_amount(run, frame, node._fail_weight or 0, epoch)
  if not (fail_weight and any) then return fail_weight and "failure" end
  weights[#branches + 1] = fail_weight
  for i = #branches + 2, #weights do
    weights[i] = 0
  end
  local position = core.pick(run._rng._core, weights, BY_WEIGHT.kind, false, 0, 0)
  if run._watcher then run._watcher:drew(node, frame, position) end
  if position > #branches then return "failure" end
  frame.position = position
  return "running"
end

-- `list` is 1 for each branch that has dropped out.
function ticks.random(run, step, frame, epoch)
  if frame.position == 0 then
    local drawn = draw(run, step.node, frame, epoch)
    if drawn ~= "running" then return drawn end
  end
  local status = drive(run, run._frames[step[frame.position]], epoch)
  if status ~= "failure" then return status end
  frame.list[frame.position], frame.position = 1, 0
  return draw(run, step.node, frame, epoch)
end

-- One child, or none

function ticks.guard(run, step, frame, epoch)
  local holds = step.guard(frame.context)
  if run._epoch ~= epoch or run._activity.ended then return nil end
  if holds then return drive(run, run._frames[step[1]], epoch) end
  return cut("blocked", run, step, epoch)
end

local function read_time(run, step, frame, epoch)
  local node = step.node
  if node._time then return read_amount(run, frame, node._time, epoch) end
  local min = read_amount(run, frame, node._min, epoch)
  local max = min and read_amount(run, frame, node._max, epoch)
  if max and min > max then
    local message = "min came out as %s, which is above its max of %s (hold it there with min or clamp)"
    validate.fail(steps.path(step), message, text.number(min), text.number(max))
  end
  return max and min + run._rng:random() * (max - min)
end

-- A wait is a timeout with no child, which succeeds.
--
-- A tick seldom lands on the end of a time. How late it came is taken off the times that start in the same
-- tick, so that a chain of them does not drift. A time that this would use up, as after a pause, runs in full.
function ticks.timeout(run, step, frame, epoch)
  local limit, child, now = frame.limit, step.node._children[1], run._context.now
  if not limit then
    limit = read_time(run, step, frame, epoch)
    if not limit then return nil end
    if run._late < limit - TOLERANCE then limit = limit - run._late end
    frame.started = now
    frame.limit = limit
  end
  local late = now - frame.started - limit
  if late < -TOLERANCE then return not child and "running" or drive(run, run._frames[step[1]], epoch) end
  if late > TOLERANCE then run._late = late end
  return not child and "success" or cut("timeout", run, step, epoch)
end

ticks.wait = ticks.timeout

-- A loop goes on while its child succeeds, and a retry while it fails. Each starts at most one round in a
-- tick, even when a loop around it starts it again.
local function repeating(again, if_none)
  local function tick(run, step, frame, epoch)
    local below, count = run._frames[step[1]], step.node._count
    if count and not frame.limit then
      count = read_amount(run, frame, count, epoch)
      if not count then return nil end
      frame.limit = math.floor(count)
      if count >= 1 and below.looped == epoch and run._repeating == epoch then return "running" end
    end
    if frame.limit == 0 then return if_none end
    local took_time = below.step
    local status = drive(run, below, epoch)
    if not again[status] then return status end
    if frame.limit then
      frame.position = frame.position + 1
      if frame.position >= frame.limit then
        if not took_time and frame.position > 1 then below.looped = epoch end
        return status
      end
    end
    if not took_time then return "running" end
    -- The last round has had this tick's `dt`.
    run._dt, run._repeating = run._late, epoch
    return tick(run, step, frame, epoch)
  end
  return tick
end

ticks.loop, ticks.retry = repeating(GOES_ON.sequence, "success"), repeating(FAILED, "failure")

function stops.cooldown(run, step, frame)
  if frame.limit then cooldowns.begin(run, step.node, frame.limit) end
end

function ticks.cooldown(run, step, frame, epoch)
  if not frame.limit then
    if cooldowns.is_running(run, step.node) then return "blocked" end
    local time = read_amount(run, frame, step.node._time, epoch)
    if not time then return nil end
    frame.limit = time
  end
  local status = drive(run, run._frames[step[1]], epoch)
  if status and status ~= "running" then stops.cooldown(run, step, frame) end
  return status
end

-- A pick is a `with` whose target is the best of many.
function ticks.with(run, step, frame, epoch)
  local node, below = step.node, run._frames[step[1]]
  if frame.position == 0 and node._aims then
    local target, ticket
    if node._picker then
      target = picker.best(node._picker, frame.context, run._rng)
      ticket = target and picker.claim(node._picker, frame.context, target)
    else
      target = node._target:evaluate(frame.context, false)
    end
    if overtaken(run, epoch) then return Claims._release(ticket) end
    if not target then return "failure" end
    below.context.target, frame.position, frame.ticket = target, 1, ticket
  end
  if node._aims then identity.age(below.context.target, run._context.now) end
  local status = drive(run, below, epoch)
  if frame.ticket and status and status ~= "running" then stops.pick(run, step, frame) end
  return status
end

ticks.pick = ticks.with

function stops.pick(_, _, frame)
  Claims._release(frame.ticket)
  frame.ticket = nil
end

-- Every input is read before any key is written, so that their order does not matter.
function ticks.set(run, step, frame, epoch)
  local values, read, job = step.node._values, frame.read or {}, frame.context.job
  frame.read = read
  for i = 1, #values do
    local value = values[i].value
    if getmetatable(value) == Input then value = value:evaluate(frame.context, false) end
    if overtaken(run, epoch) then return nil end
    read[i] = value
  end
  for i = 1, #values do
    job[values[i].key], read[i] = read[i], false
  end
  return "success"
end

function ticks.utility(run, step, frame, epoch)
  local brain, now = run._kept[step.node], run._context.now
  brain = brain or run:_new_brain(step.node, run._rng:random())
  if frame.position == 0 then
    -- The time since the last visit went on other nodes, and is not the action's `dt`.
    -- If the clock has gone back since then, the brain is about to move this time with it.
    frame.position, brain._updated = 1, math.max(now, brain._now) - run._dt
  end
  local name, _, status = brain:update(now)
  if run._epoch ~= epoch or run._activity.ended then return nil end
  status = name and status or "failure"
  if status ~= "running" and run._context.decision then cooldowns.keep(run, step.node, brain) end
  return status
end

function stops.utility(run, step)
  local brain = run._kept[step.node]
  return brain
    and function()
      brain:finish(run._context.now, "interrupted")
      cooldowns.keep(run, step.node, brain)
    end
end

--- The function that ticks a node: true if `drive` needs none, and false if the node only jumps.
---@param node whim.Tree
---@return function|boolean
function ticks.of(node)
  local kind = node._kind.kind
  if kind == "action" and node._children[1] then return node._hooked and ticks.finally or false end
  if GOES_ON[kind] and not (node._reactive or node._shuffle) then return false end
  return ticks[kind] or kind == "condition"
end

return ticks
