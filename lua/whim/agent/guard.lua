-- Keeps an agent whole whatever its callbacks do. While one runs, the agent is busy: calls that
-- would run more callbacks wait in a queue, and errors wait until the agent is in order again.
--
-- `_busy` is the coroutine that the callback runs in. If that yields or dies, the agent is free.
local fault = require "whim.expression.fault"
local host = require "whim.support.host"
local limits = require "whim.support.limits"
local packages = require "whim.package.class"
local validate = require "whim.support.validate"

--- Its array part is the queue.
---@class whim.Pending
---@field problem? { [1]: any } what to raise when the call ends
---@field ends? boolean whether the queue will end an option that has yet to start

local guard = {}

local NEVER = -math.huge
-- `_due` while a callback runs: earlier than any time, and yet not NEVER, which says that something has changed.
local CALLING = -1.7976931348623157e308
local MAIN = true
local coroutine = host.coroutine
local running, status = coroutine and coroutine.running, coroutine and coroutine.status

local function is_live(owner)
  if owner == MAIN or not owner then return owner end
  local state = status(owner)
  return state == "running" or state == "normal"
end

--- Whether this call comes from inside one of the agent's own callbacks or inputs.
---@param agent whim.Agent
---@return boolean
function guard.is_busy(agent)
  return is_live(agent._busy) or agent:_is_thinking()
end

---@param place string
function guard.refuse_reentry(place)
  validate.fail(place, "called from inside one of this brain's own inputs or callbacks (call it afterwards)")
end

--- Calls a callback, as pcall does. If that leaves the agent alone, `_due` is as it was.
---@param agent whim.Agent
---@param callback function
---@return boolean ok
---@return any, any
function guard.call(agent, callback, a, b, c, d, e)
  local owner, outer, due = running and running() or MAIN, agent._busy, agent._due
  agent._busy = owner
  agent._due = CALLING
  local ok, first, second
  if d == nil then
    ok, first = pcall(callback, a, b, c)
  else
    ok, first, second = pcall(callback, a, b, c, d, e)
  end
  if agent._busy == owner then
    agent._busy = outer and is_live(outer) and outer
    if agent._due == CALLING then agent._due = due end
  end
  return ok, first, second
end

--- The same for whim's own work that may run the game's code. It raises.
---@param agent whim.Agent
---@param work function
---@return any, any
function guard.busy(agent, work, ...)
  local ok, first, second = guard.call(agent, work, ...)
  if not ok then error(first, 0) end
  return first, second
end

local function pending_of(agent)
  agent._pending, agent._due = agent._pending or {}, NEVER
  return agent._pending
end

local function hold(agent, problem)
  if agent._watcher then agent._watcher:note_fault(problem) end
  local pending = pending_of(agent)
  pending.problem = pending.problem or { problem }
end

--- Passes a message to `on_error`, or without one, holds it to be raised when the call ends.
---@param agent whim.Agent
---@param message string
function guard.report(agent, message)
  local on_error = agent._options.on_error
  if not on_error then return hold(agent, message) end
  if agent._watcher then agent._watcher:note_fault(message) end
  local ok, problem = guard.call(agent, on_error, message)
  if not ok then hold(agent, problem) end
end

--- The same from the middle of a change, which `on_error` must not see.
---@param agent whim.Agent
---@param message string
function guard.report_later(agent, message)
  table.insert(pending_of(agent), { work = guard.report, message })
end

--- Reports what a callback raised. An error that is no string is raised again as it is.
---@param agent whim.Agent
---@param owner whim.Contents
---@param place string
---@param problem any
function guard.report_raised(agent, owner, place, problem)
  if type(problem) ~= "string" and not agent._options.on_error then return hold(agent, problem) end
  local message = fault.raised(problem)
  -- A tree that is written inside its decision names the place itself.
  if message:sub(1, #place + 1) ~= place .. ":" then message = ("%s: %s"):format(place, message) end
  guard.report(agent, packages.locate(owner, message))
end

--- Makes the calls that have waited for a callback to end.
---@param agent whim.Agent
function guard.catch_up(agent)
  local queue = agent._pending
  if not queue then return end
  queue.ends = nil
  for _ = 1, limits.queued_calls do
    local call = table.remove(queue, 1)
    if not call then return end
    call.work(agent, call[1], call[2], call[3])
  end
  if not queue[1] then return end
  agent._pending = { problem = queue.problem }
  local message =
    "brain: callbacks asked for more calls in a row than the limit of %d (does a handler emit its own event?)"
  guard.report(agent, message:format(limits.queued_calls))
end

--- Ends a public call: makes the calls that waited, and raises what was held.
---@param agent whim.Agent
function guard.leave(agent)
  local problem
  if agent._pending then
    guard.catch_up(agent)
    local pending = agent._pending --[[@as whim.Pending]]
    problem, pending.problem, agent._pending = pending.problem, nil, pending[1] and pending or false
  end
  local own = agent._holdings
  local needs_care = own and (own.dirty or own.appended or own.waiting or own.penalized)
  needs_care = needs_care or agent._pending or agent._watcher or agent._busy and is_live(agent._busy)
  needs_care = needs_care or agent._activity and agent._activity.restored == "on_resume"
  agent._due = needs_care and NEVER or own and own.due or math.huge
  if problem then error(problem[1], 0) end
end

--- Does `work(agent, a, b, c)` now, or if the agent is busy, when its current callback ends.
---@param agent whim.Agent
---@param work function
function guard.run(agent, work, a, b, c)
  agent._due = NEVER
  if guard.is_busy(agent) then return table.insert(pending_of(agent), { work = work, a, b, c }) end
  guard.catch_up(agent)
  work(agent, a, b, c)
  guard.leave(agent)
end

return guard
