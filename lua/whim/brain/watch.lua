-- Lets a recorder look at a brain just before each think.
local core = require "whim.backend"
local explain = require "whim.brain.explain"
local ledger = require "whim.brain.ledger"

local watch = {}

--- `watcher` may call `explain` and `would_change`, and nothing else on this brain. Nil detaches it.
---@param brain whim.Brain
---@param watcher? fun(brain: whim.Brain, now: number)
function watch.attach(brain, watcher)
  ledger.of(brain).watcher, brain._due = watcher, -math.huge
end

--- Whether a think at `now` would change the current option.
---@param brain whim.Brain
---@param now number
---@return boolean
function watch.would_change(brain, now)
  local copy = explain.rehearsal(brain, now)
  local _, _, _, _, changed =
    core.think(copy._row, now, copy.agent, copy.world, copy._params, copy._key, copy._marks, copy._rng)
  return changed == true and not ledger.of(copy).forced
end

return watch
