-- Brings the core up to date with a crowd's packages, priorities and columns.
local Cohorts = require "whim.crowd.cohorts"
local core = require "whim.backend"
local decide = require "whim.brain.decide"
local grants = require "whim.brain.grants"
local guard = require "whim.brain.guard"
local layout = require "whim.crowd.layout"
local ledger = require "whim.brain.ledger"
local link = require "whim.brain.link"
local members = require "whim.crowd.members"
local packages = require "whim.package.class"
local read_link = require "whim.crowd.program"
local settle = require "whim.brain.settle"
local validate = require "whim.support.validate"

local upkeep = {}

--- Raises if this is a call from one of the crowd's own callbacks.
---@param place string
---@param crowd whim.Crowd
function upkeep.refuse_reentry(place, crowd)
  if crowd._acting and guard.is_busy(crowd._acting) then
    validate.fail(place, "called from inside one of this crowd's own callbacks (call it afterwards)")
  end
end

--- The catalogue is a brain that holds every package that any unit may, so that their columns stay.
---@param crowd whim.Crowd
function upkeep.settle_catalogue(crowd)
  local catalogue, old = crowd._catalogue, crowd._catalogue_program
  settle.apply(catalogue)
  if old and old.link == catalogue._entry.link then return end
  crowd._catalogue_program = crowd._cohorts:take_program(catalogue)
  if old then crowd._cohorts:release_program(old) end
  crowd._cohorts:write_layout()
  for _, member in ipairs(crowd._roster) do
    if member._apart and member._entry.link.stale then members.watch(member) end
  end
end

--- Adds a package to the catalogue, or raises and leaves that as it was.
---@param place string
---@param crowd whim.Crowd
---@param contents whim.Contents
function upkeep.catalogue(place, crowd, contents)
  local own = ledger.of(crowd._catalogue)
  local count = #own.holdings
  Cohorts.check(place, contents)
  grants.enter(place, own, crowd._common._options.actions, contents, {})
  if #own.holdings == count then return end
  ledger.touch(crowd._catalogue)
  local ok, problem = pcall(upkeep.settle_catalogue, crowd)
  if ok then return end
  table.remove(own.holdings)
  ledger.touch(crowd._catalogue)
  layout.prune(crowd._cohorts.layout)
  error(problem, 0)
end

-- The links that are known to fit, since an event may add the same rule every frame.
local fitting = setmetatable({}, { __mode = "k" })

--- Raises unless the crowd could have columns for all that a rule reads. The next think would be too late.
---@param crowd whim.Crowd
---@param rule whim.Rule
function upkeep.check_rule(crowd, rule)
  if not (rule.when and rule.when.tree) then return end
  local held = {}
  for i, holding in ipairs(ledger.of(crowd._catalogue).holdings) do
    held[i] = packages.latest(holding.contents)
  end
  local trial = link.get(held, { rule })
  fitting[trial] = fitting[trial] or read_link(layout.new(), trial, trial.params) ~= nil
end

--- Writes the layout, and gathers again if the units have not been read for all of it.
---@param crowd whim.Crowd
function upkeep.fill_columns(crowd)
  local columns = crowd._cohorts.layout
  crowd._cohorts:write_layout()
  if not columns.lacking then return end
  local count, _, _, _, gathered = core.crowd_state(crowd._core)
  if gathered then
    local units = {}
    for row = 1, count do
      units[row] = core.crowd_agent(crowd._core, row)
    end
    core.crowd_gather(crowd._core, units, crowd.world)
  end
  columns.lacking = false
end

--- Gives the units that have nothing of their own what the whole crowd now holds.
---@param crowd whim.Crowd
---@param thinks boolean whether that starts the clocks that wait for a think
function upkeep.settle_common(crowd, thinks)
  local common = crowd._common
  local own = ledger.of(common)
  if own.dirty or thinks and own.unclocked or common._now >= own.due or common._entry.link.stale then
    crowd._unsettled = true
    local bring_up_to_date = thinks and decide.prepare or settle.apply
    bring_up_to_date(common)
  end
  if not crowd._unsettled then return end
  crowd._cohorts:set_common(common)
  crowd._unsettled = false
end

--- All that comes before the core thinks for the rows from `first` to `last`.
---@param crowd whim.Crowd
---@param now number
---@param first integer
---@param last integer
---@return { [1]: any }? problem the first thing that a callback raised
function upkeep.begin(crowd, now, first, last)
  upkeep.settle_catalogue(crowd)
  members.advance(crowd, now)
  members.sweep(crowd)
  members.welcome(crowd)
  upkeep.settle_common(crowd, true)
  local problem = members.prepare(crowd, first, last)
  upkeep.fill_columns(crowd)
  core.crowd_begin(crowd._core, crowd.world, true)
  crowd._first, crowd._last = first, last
  return problem
end

return upkeep
