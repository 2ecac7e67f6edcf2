-- Snapshots, for rolling back. The core has all that rows remember, but for their claims, which follow from it.
local catalogue = require "whim.crowd.catalogue"
local claims = require "whim.crowd.claims"
local core = require "whim.backend"
local limits = require "whim.support.limits"
local roster = require "whim.crowd.roster"
local sources = require "whim.crowd.sources"
local upkeep = require "whim.crowd.upkeep"
local validate = require "whim.support.validate"

---@class whim.Snapshot
---@field _core any
local Snapshot = { __name = "whim.snapshot" }

local snapshots = {}

local MISFITS = {
  damaged = "the snapshot is damaged, cut short, or no snapshot",
  foreign = "the snapshot is of another crowd (use save and restore to copy a crowd)",
  packages = "the snapshot is from before a reload, a restore or a new package (take another)",
  filling = "of the snapshot and the crowd, one was gathered and one filled by hand",
  old = ("the snapshot is not among the last %d, and refers to something that has gone since (use save to keep one)"):format(
    limits.kept_snapshots
  ),
}

local function enter(place, crowd)
  upkeep.refuse_reentry(place, crowd)
  local acts = crowd._updated > -math.huge
  for _, member in ipairs(crowd._roster) do
    acts = acts or member._activity or member._holdings and next(member._holdings.penalties)
  end
  if acts then
    validate.fail(
      place,
      "the crowd has run actions, which no snapshot can hold (act on crowd:choice and have no handler force one, or use save)"
    )
  end
  catalogue.refresh(crowd)
end

--- Returns the core's memory, or nil if the game's is too small.
---@param place string
---@param crowd whim.Crowd
---@param memory any as `core.crowd_snapshot` takes it
---@return any
function snapshots.write(place, crowd, memory)
  enter(place, crowd)
  roster.prepare(crowd, 1, 0) -- a reload may have brought back a decision that notes are about
  return core.crowd_snapshot(crowd._core, memory, crowd._options.claims and claims.list_held(crowd))
end

---@param place string
---@param crowd whim.Crowd
---@param memory any
function snapshots.read(place, crowd, memory)
  enter(place, crowd)
  local misfit, extra = core.crowd_rewind(crowd._core, memory)
  local count, now, _, _, gathered = core.crowd_state(crowd._core)
  if misfit == "size" then
    local fix = gathered and "gather the units that it had" or "resize it"
    validate.fail(place, "the snapshot has %d rows, but the crowd has %d (%s first)", extra, count, fix)
  end
  if misfit then validate.fail(place, "%s", MISFITS[misfit]) end
  crowd._now, crowd._first, crowd._last = now, 1, math.huge
  crowd._groups.layout.lacking = gathered
  for _, member in ipairs(crowd._roster) do
    member._switches = -1
  end
  roster.sweep(crowd)
  if crowd._options.claims then claims.renew(crowd, extra) end
  catalogue.rewind(crowd)
  sources.read_world(crowd)
end

local function check(place, name, snapshot)
  if getmetatable(snapshot) ~= Snapshot then
    validate.refuse(place, name, "what crowd:snapshot returned", snapshot)
  end
  return snapshot
end

---@param crowd whim.Crowd
---@param old any
---@return whim.Snapshot
function snapshots.take(crowd, old)
  local place = "crowd:snapshot"
  local snapshot = old == nil and setmetatable({ _core = false }, Snapshot)
    or check(place, "the old snapshot", old)
  snapshot._core = snapshots.write(place, crowd, snapshot._core or nil)
  return snapshot
end

---@param crowd whim.Crowd
---@param snapshot any
function snapshots.rewind(crowd, snapshot)
  snapshots.read("crowd:rewind", crowd, check("crowd:rewind", "the snapshot", snapshot)._core)
end

return snapshots
