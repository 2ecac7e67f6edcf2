-- Keeps a brain whole whatever its callbacks do. While one runs, the brain is busy: calls that
-- would run more callbacks wait in a queue, and errors wait until the brain is in order again.
--
-- `_busy` is the coroutine that the callback runs in. If that yields or dies, the brain is free.
local core = require "whim.backend"
local fault = require "whim.expression.fault"
local ledger = require "whim.brain.ledger"
local limits = require "whim.support.limits"
local packages = require "whim.package.class"

local guard = {}

local NEVER = -math.huge
local MAIN = true
local running, status = coroutine and coroutine.running, coroutine and coroutine.status

local function is_live(owner)
  if owner == MAIN or not owner then return owner end
  local state = status(owner)
  return state == "running" or state == "normal"
end

--- Whether this call comes from inside one of the brain's own callbacks or inputs.
---@param brain whim.Brain
---@return boolean
function guard.is_busy(brain)
  return is_live(brain._busy) or core.row_busy(brain._row)
end

--- Calls a callback, as pcall does.
---@param brain whim.Brain
---@param callback function
---@return boolean ok
---@return any result
function guard.call(brain, callback, a, b, c)
  local owner, outer = running and running() or MAIN, brain._busy
  brain._busy, brain._due = owner, NEVER
  local ok, result = pcall(callback, a, b, c)
  if brain._busy == owner then brain._busy = is_live(outer) and outer end
  return ok, result
end

local function hold(brain, problem)
  local own = ledger.of(brain)
  own.problem, brain._due = own.problem or { problem }, NEVER
end

--- Passes a message to `on_error`, or without one, holds it to be raised when the call ends.
---@param brain whim.Brain
---@param message string
function guard.report(brain, message)
  local on_error = brain._options.on_error
  if not on_error then return hold(brain, message) end
  local ok, problem = guard.call(brain, on_error, message)
  if not ok then hold(brain, problem) end
end

--- Reports what a callback raised. An error that is no string is raised again as it is.
---@param brain whim.Brain
---@param owner whim.Contents
---@param place string
---@param problem any
function guard.report_raised(brain, owner, place, problem)
  if type(problem) ~= "string" and not brain._options.on_error then return hold(brain, problem) end
  guard.report(brain, ("%s: %s"):format(packages.locate(owner, place), fault.raised(problem)))
end

--- Reports the faults of a think, each different message once.
---@param brain whim.Brain
---@param link whim.Link
---@param records any[][]
function guard.report_faults(brain, link, records)
  local seen = {}
  for _, record in ipairs(records) do
    local term = link.terms[record[2]]
    local message = fault.message(packages.locate(term.owner, term.place), link.labels, record)
    if not seen[message] then guard.report(brain, message) end
    seen[message] = true
  end
end

local function drain(brain, own)
  local queue, count = own.queue, 0
  while #queue > 0 and count < limits.queued_calls do
    local call = table.remove(queue, 1)
    call.work(brain, call[1], call[2], call[3])
    count = count + 1
  end
  own.queue = nil
  if #queue == 0 then return end
  local message =
    "brain: callbacks asked for more calls in a row than the limit of %d (does a handler emit its own event?)"
  guard.report(brain, message:format(limits.queued_calls))
end

--- Makes the calls that have waited for a callback to end.
---@param brain whim.Brain
function guard.catch_up(brain)
  local own = brain._ledger
  if own and own.queue then drain(brain, own) end
end

--- Ends a public call: makes the calls that waited, and raises what was held.
---@param brain whim.Brain
function guard.leave(brain)
  local own = brain._ledger
  if not own then
    brain._due = is_live(brain._busy) and NEVER or math.huge
    return
  end
  if own.queue then drain(brain, own) end
  local unsettled = own.dirty or own.unclocked or own.resting or own.forced or own.queue or own.watcher
  brain._due = (unsettled or is_live(brain._busy)) and NEVER or own.due
  local problem = own.problem
  if problem then
    own.problem = nil
    error(problem[1], 0)
  end
end

--- Does `work(brain, a, b, c)` now, or if the brain is busy, when its current call ends.
---@param brain whim.Brain
---@param work function
function guard.run(brain, work, a, b, c)
  brain._due = NEVER
  if guard.is_busy(brain) then
    local own = ledger.of(brain)
    own.queue = own.queue or {}
    table.insert(own.queue, { work = work, a, b, c })
    return
  end
  guard.catch_up(brain)
  work(brain, a, b, c)
  guard.leave(brain)
end

return guard
