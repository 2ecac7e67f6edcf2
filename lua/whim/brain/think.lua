-- One think of a brain: asks the core to choose, and acts on a change.
local activity = require "whim.agent.activity"
local core = require "whim.backend"
local failures = require "whim.agent.failures"
local guard = require "whim.agent.guard"
local loadouts = require "whim.plan.loadout"
local packages = require "whim.package.class"
local refresh = require "whim.agent.refresh"

local think = {}

local core_think, start, stop, REASONS = core.think, activity.start, activity.stop, activity.REASONS

-- Each different message once.
local function report_faults(brain, loadout, records)
  local seen = {}
  for _, record in ipairs(records) do
    local message = loadouts.word_fault(loadout, record)
    if not seen[message] then guard.report(brain, message) end
    seen[message] = true
  end
end

local function tell_watcher(brain, trace, had_option, stopped, reason)
  if stopped and trace then trace.held = "error" end
  brain._watcher:thought(brain, trace, had_option, reason)
end

-- After a think that has kept the current option.
local function stay(brain, now, score, target, faults, trace)
  local own, decision = brain._holdings, brain._decision
  if score == 0 then -- an order holds
    brain._thought = now
    if brain._watcher then tell_watcher(brain, trace, true) end
    return decision and decision.name or nil, brain._target or nil, 0
  end
  local stopped = faults and not brain._options.on_error
  if not stopped then
    brain._thought, brain._target = now, target or false
  end
  if brain._watcher then tell_watcher(brain, trace, decision ~= false, stopped) end
  if own and own.penalized and not stopped then failures.count_think(own) end
  if faults then report_faults(brain, brain._loadout, faults) end
  return decision and decision.name or nil, target, score
end

--- Acts on all that `core.think` or `core.trace` returned. Returns the name, target and score of the choice.
---@param brain whim.Brain
---@param now number
---@return string?, any, number?
function think.conclude(brain, now, score, target, index, key, changed, faults, trace)
  if not changed then return stay(brain, now, score, target, faults, trace) end
  local loadout, own, left, old, old_target =
    brain._loadout, brain._holdings, brain._decision, brain._activity, brain._target
  local offsets, part = loadout.offsets, 1
  while index > offsets[part + 1] do
    part = part + 1
  end
  -- The row has moved on. The brain follows before any call, since even that can run out of memory.
  local decision = loadout.plans[part].contents.decisions[index - offsets[part]] or false
  brain._decision = decision
  brain._target = target or false
  brain._key = key or false
  brain._activity = false
  brain._thought = now
  if decision and decision.claim or left and left.claim then brain:_follow_claim() end
  if brain._watcher then tell_watcher(brain, trace, left ~= false, false, REASONS[changed]) end
  if own and own.penalized then failures.count_think(own) end
  if old then stop(brain, now, REASONS[changed], old, old_target or nil) end
  if faults then report_faults(brain, loadout, faults) end
  if not decision then return nil, target, score end
  if decision.has_callbacks then start(brain, now) end
  return decision.name, target, score
end

--- Thinks, in a brain that is not busy and whose clock says `now`.
---@param brain whim.Brain
---@param now number
---@return string?, any, number?
function think.run(brain, now)
  local ask = core_think
  if now >= brain._due or brain._loadout.reloads ~= packages.reloads then
    refresh.for_think(brain)
    if brain._watcher and brain._watcher:wants_trace(brain) then ask = core.trace end
  end
  local loadout = brain._loadout
  return think.conclude(
    brain,
    now,
    ask(brain._row, now, brain.agent, brain.world, loadout.params, brain._key, loadout.marks, brain)
  )
end

return think
