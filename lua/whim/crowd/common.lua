-- What every unit of a crowd holds unless it has holdings of its own: an agent with no row, that never thinks.
local Row = require "whim.agent.row"
local holdings = require "whim.agent.holdings"
local loadouts = require "whim.plan.loadout"
local merge = require "whim.support.merge"

---@class whim.Common: whim.Agent
---@field _holdings whim.Holdings
---@field _changed boolean whether the crowd's first group is behind it
local Common = merge(Row)
Common.__index = Common

---@param options whim.AgentOptions
---@param own whim.Holdings
---@param now number
---@return whim.Common
function Common.new(options, own, now)
  holdings.review(own)
  local common =
    { _options = options, _holdings = own, _loadout = loadouts.draft {}, _now = now, _changed = true }
  common._decision, common._activity, common._busy = false, false, false
  return setmetatable(common, Common)
end

---@param loadout whim.Loadout
function Common:_equip(loadout)
  self._loadout, self._changed = loadout, true
end

return Common
