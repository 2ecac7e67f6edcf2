-- Lets a recorder look at a brain just before each think.
local core = require "whim.backend"
local ledger = require "whim.brain.ledger"

--- None of these may change the brain.
---@class whim.Watcher
---@field thinking fun(self: whim.Watcher, brain: whim.Brain, now: number)
---@field finishing fun(self: whim.Watcher, brain: whim.Brain) the current option is about to end
---@field starting_tree fun(self: whim.Watcher, run: whim.TreeRun) for an action that is a tree

local watch = {}

---@param brain whim.Brain
---@param watcher whim.Watcher
function watch.attach(brain, watcher)
  ledger.of(brain).watcher, brain._due = watcher, -math.huge
end

---@param brain whim.Brain
function watch.detach(brain)
  ledger.of(brain).watcher = nil
end

--- From inside `thinking`: what the think will choose. It costs a think, where `explain` costs dozens.
---@param brain whim.Brain
---@param now number
---@return whim.Entry
---@return any target
---@return any key
---@return any[][]? faults
function watch.foresee(brain, now)
  local entry, row = brain._entry, brain._row
  if ledger.of(brain).forced then return entry, brain._target or nil, brain._key or nil end
  local current, started, rank, share, seed, finishes, running = core.row_read(row)
  local ended = current > 0 and core.row_ended(row, current)
  local _, target, index, key, changed, faults = core.think(
    row,
    now,
    brain.agent,
    brain.world,
    brain._params,
    brain._key,
    brain._marks,
    brain._rng:_copy()
  )
  if not changed then return entry, target or brain._target or nil, brain._key or nil, faults end
  core.row_write(row, current, started, rank, share, seed, finishes, running)
  if ended then core.row_ended(row, current, ended) end
  return entry.link.entries[index] or entry.link.idle, target, key, faults
end

return watch
