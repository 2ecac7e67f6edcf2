-- Has a crowd's core think. Threads leave the rows that need Lua, which then think here, in their order.
local claims = require "whim.crowd.claims"
local core = require "whim.backend"
local limits = require "whim.support.limits"

--- A recorder's, for one unit. Neither of these may change the crowd.
---@class whim.UnitWatcher
---@field begin fun(self: whim.UnitWatcher) before each think; it has the row wait
---@field rehearse fun(self: whim.UnitWatcher, row: integer): function just before the row's, and its result just after

local think = {}

local NONE = {}

--- Thinks for the rows in a range that are waiting.
---@param crowd whim.Crowd
---@param first integer
---@param last integer
---@return whim.Fault[]? records the first few
---@return integer rows how many had a fault
function think.waiting(crowd, first, last)
  local all, faulty, has_claims = nil, 0, crowd._options.claims ~= nil
  -- A row that changed without asking Lua may have let go of a claim, which only later rows are to see.
  local row, waits = core.crowd_waiting(crowd._core, first, last, has_claims)
  while row do
    local conclude
    if waits then
      local serial = core.crowd_unit(crowd._core, row)
      local thinker = crowd._holders[serial] or crowd._thinker
      local watcher = (crowd._members[serial] or NONE)._watcher --[[@as whim.UnitWatcher?]]
      conclude = watcher and watcher:rehearse(row)
      local records, count =
        core.crowd_think(crowd._core, row, row, limits.crowd_faults - #(all or NONE), thinker)
      for _, record in ipairs(records or NONE) do
        all = all or {}
        all[#all + 1] = record
      end
      faulty = faulty + count
    end
    if has_claims then claims.follow(crowd, row) end
    if conclude then conclude() end
    row, waits = core.crowd_waiting(crowd._core, row + 1, last, has_claims)
  end
  return all, faulty
end

--- Thinks for a range of rows, and returns the same.
---@param crowd whim.Crowd
---@param first integer
---@param last integer
---@param is_picked boolean whether it is just those that `rows.check_some` was last given for a think
---@return whim.Fault[]? records
---@return integer rows
function think.range(crowd, first, last, is_picked)
  if not (crowd._options.claims or crowd._watchers[1]) then
    return core.crowd_think(crowd._core, is_picked or first, last, limits.crowd_faults, crowd._thinker)
  end
  local early, early_rows = core.crowd_think(crowd._core, is_picked or first, last, limits.crowd_faults)
  local late, late_rows = think.waiting(crowd, first, last)
  for _, record in ipairs(early and late or NONE) do
    early[#early + 1] = #early < limits.crowd_faults and record or nil
  end
  return early or late, early_rows + late_rows
end

return think
