-- Brings a crowd's core up to date before a think: its holds, its columns, and which targets are copies.
local catalogue = require "whim.crowd.catalogue"
local claims = require "whim.crowd.claims"
local core = require "whim.backend"
local faults = require "whim.crowd.faults"
local guard = require "whim.agent.guard"
local roster = require "whim.crowd.roster"
local sources = require "whim.crowd.sources"
local times = require "whim.agent.times"
local validate = require "whim.support.validate"

local upkeep = {}

local NONE = {}

--- Raises if this is a call from one of the crowd's own callbacks.
---@param place string
---@param crowd whim.Crowd
function upkeep.refuse_reentry(place, crowd)
  if crowd._acting and guard.is_busy(crowd._acting) then
    validate.fail(place, "called from inside one of this crowd's own callbacks (call it afterwards)")
  end
end

local function stop(crowd, row, cooldown)
  local id = select(3, core.crowd_unit(crowd._core, row))
  core.crowd_stop(crowd._core, row, false)
  if crowd._options.claims then claims.follow(crowd, row) end
  if cooldown then core.crowd_cooldown(crowd._core, row, id, cooldown) end
end

local function read_and_stop(member, row, decision)
  member:_follow_crowd()
  stop(member._crowd, row, times.read(member, decision, "cooldown"))
end

--- Ends the options of the rows that have lost their packages. Their callbacks learn of it later.
---@param crowd whim.Crowd
---@param lost? integer[]
function upkeep.stop(crowd, lost)
  for _, row in ipairs(lost or NONE) do
    local decision = crowd._groups.decisions[select(3, core.crowd_unit(crowd._core, row))]
    if decision and type(decision.cooldown) == "table" and select(5, core.crowd_state(crowd._core)) then
      roster.visit(crowd, row, read_and_stop, row, decision)
    else
      stop(crowd, row)
    end
  end
end

--- All that comes before the core thinks for the rows from `first` to `last`.
---@param crowd whim.Crowd
---@param now number
---@param first integer
---@param last integer
---@param list? integer[] just these of them
---@return string? problem for the think to raise when it has ended
function upkeep.begin(crowd, now, first, last, list)
  catalogue.refresh(crowd)
  crowd:_advance(now)
  roster.sweep(crowd)
  for _, watcher in ipairs(crowd._watchers) do
    watcher:begin()
  end
  roster.prepare(crowd, first, last, list)
  local lost = core.crowd_expire(crowd._core, true)
  upkeep.stop(crowd, lost)
  catalogue.tidy(crowd)
  sources.read(crowd, true, first, last)
  if crowd._options.claims then claims.begin(crowd) end
  crowd._first, crowd._last = lost and 1 or first, lost and math.huge or last
  local message, on_error = faults.unlisted_word(crowd), crowd._options.on_error
  if message and on_error then on_error(message) end
  return not on_error and message or nil
end

return upkeep
