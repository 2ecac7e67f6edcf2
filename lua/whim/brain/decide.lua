-- One think: asks the core to choose, and acts on a change.
local activity = require "whim.brain.activity"
local core = require "whim.backend"
local guard = require "whim.brain.guard"
local ledger = require "whim.brain.ledger"
local settle = require "whim.brain.settle"
local validate = require "whim.support.validate"

local decide = {}

local think = core.think

---@param place string
function decide.refuse_reentry(place)
  validate.fail(place, "called from inside one of this brain's own inputs or callbacks (call it afterwards)")
end

--- Acts on all that `core.think` returned. Returns the name, target and score of the choice.
---@param brain whim.Brain
---@param now number
---@return string?, any, number?
function decide.conclude(brain, now, score, target, index, key, changed, faults)
  local link, own = brain._entry.link, brain._ledger
  local stopped = faults and not brain._options.on_error
  local entry, old, old_target = brain._entry, changed and brain._activity, brain._target or nil
  -- The row has moved on. The brain follows before any call, since a call can run out of memory.
  if changed then
    entry = link.entries[index] or link.idle
    brain._entry, brain._key, brain._activity = entry, key or false, false
  end
  if not stopped then
    brain._thought, brain._target = now, target or false
  end
  if own and own.resting and not stopped then ledger.count_think(own) end
  if old then activity.stop(brain, now, "interrupted", old, old_target) end
  if faults then guard.report_faults(brain, link, faults) end
  if changed then activity.start(brain, now) end
  return entry.name, target, score
end

--- Starts the clocks that wait for a think, and brings the row up to date.
---@param brain whim.Brain
function decide.prepare(brain)
  if brain._entry.link.stale then settle.follow_reloads(ledger.of(brain)) end
  local own = brain._ledger
  if own and own.unclocked then ledger.start_clocks(own, brain._now) end
  settle.apply(brain)
end

--- Thinks, in a brain that is not busy and whose clock says `now`.
---@param brain whim.Brain
---@param now number
---@return string?, any, number?
function decide.think(brain, now)
  local own = brain._ledger
  if own or brain._entry.link.stale then decide.prepare(brain) end
  if own and own.watcher then own.watcher:thinking(brain, now) end
  if own and own.forced then
    brain._thought = now
    return brain._entry.name, brain._target or nil, 0
  end
  return decide.conclude(
    brain,
    now,
    think(brain._row, now, brain.agent, brain.world, brain._params, brain._key, brain._marks, brain._rng)
  )
end

return decide
