-- The crowd object.
local Column = require "whim.crowd.column"
local Member = require "whim.crowd.member"
local catalogue = require "whim.crowd.catalogue"
local claims = require "whim.crowd.claims"
local core = require "whim.backend"
local embedding = require "whim.crowd.embedding"
local explain = require "whim.explain"
local dispatch = require "whim.crowd.dispatch"
local faults = require "whim.crowd.faults"
local fields = require "whim.support.fields"
local holdings = require "whim.agent.holdings"
local layout = require "whim.crowd.layout"
local orders = require "whim.crowd.orders"
local roster = require "whim.crowd.roster"
local rows = require "whim.crowd.rows"
local saves = require "whim.crowd.saves"
local snapshots = require "whim.crowd.snapshots"
local status = require "whim.support.status"
local text = require "whim.support.text"
local think = require "whim.crowd.think"
local upkeep = require "whim.crowd.upkeep"
local validate = require "whim.support.validate"

local grant, grantable = core.crowd_grant, catalogue.grantable

---@class whim.Crowd
---@field capacity integer
---@field world any
---@field _core userdata
---@field _rng whim.Rng the one that each unit's is split from
---@field _options whim.AgentOptions
---@field _groups whim.Groups
---@field _made_with whim.Contents[]
---@field _modifiers whim.Modifiers
---@field _catalogue whim.Loadout
---@field _outlines table<string, whim.Loadout> weak, by the numbers of their packages
---@field _is_torn boolean whether the core has only a part of that
---@field _residents table<string, boolean> the names of the packages that stay in that
---@field _members table<integer, whim.Member> by serial
---@field _roster whim.Member[] the same, in an order
---@field _noted whim.Member[] those with notes
---@field _watchers whim.UnitWatcher[]
---@field _departed whim.Member[]
---@field _departures integer the core's count at the last sweep
---@field _acting whim.Member|false
---@field _thinker table stands for a unit that has no claim, where a think asks about those of others
---@field _holders table<integer, whim.UnitHolder> by serial
---@field _claims_from whim.Loadout|false the catalogue that every row's claim has followed
---@field _spare_rng whim.Rng for a pull to write to
---@field _now number
---@field _updated number of the last dispatch
---@field _first integer the rows that the last think may have changed
---@field _last number
local Crowd = { __name = "whim.crowd" }
Crowd.__index = Crowd

Crowd._embedding = embedding
Crowd._FIXED = {
  "capacity",
  "packages",
  "optional",
  "linked",
  "seed",
  "rng",
  "select",
  "momentum",
  "actions",
  "claims",
  "on_error",
}
fields.guard(Crowd, "crowd", Crowd._FIXED)

local FIRST, LAST = { whole = true, min = 1 }, { whole = true, min = 0 }

local function enter(place, self, now, extra)
  validate.self(place, self, Crowd, extra)
  validate.number(place, "now", now)
  upkeep.refuse_reentry(place, self)
end

local function note_moves(self)
  self._first, self._last = 1, math.huge
end

--- How many rows there are.
---@return integer
function Crowd:size()
  validate.self("crowd:size", self, Crowd)
  return (core.crowd_state(self._core))
end

--- Copies what the packages read from each unit. Row i is `units[i]`, and its state goes with it.
---@param units any[] tables or userdata
function Crowd:gather(units, ...)
  local place = "crowd:gather"
  validate.self(place, self, Crowd, ...)
  upkeep.refuse_reentry(place, self)
  rows.check_room(place, self, Column._count(place, "the units", units))
  local count, _, _, _, gathered = core.crowd_state(self._core)
  if count > 0 and not gathered then
    validate.fail(place, "the crowd's rows were filled by hand (call crowd:resize(0) first)")
  end
  if next(self._groups.layout.linked) then
    validate.fail(
      place,
      "a crowd with linked lists is filled by hand (put the units in world, and leave out linked)"
    )
  end
  catalogue.refresh(self)
  self._groups:write_layout()
  local unfit, twin = core.crowd_gather(self._core, units, self.world)
  if twin then validate.fail(place, "row %d has the same unit as row %d (list each once)", unfit, twin) end
  if unfit then
    validate.refuse(
      place,
      ("the unit in row %d"):format(unfit),
      "a table or a userdata",
      rawget(units, unfit)
    )
  end
  self._groups.layout.lacking = false
  note_moves(self)
  roster.sweep(self)
end

--- The names of the columns and of the lists that the packages read from units.
---@return string[] columns
---@return string[] lists
function Crowd:columns()
  validate.self("crowd:columns", self, Crowd)
  catalogue.refresh(self)
  local values, lists = layout.named(self._groups.layout)
  local names = {}
  for _, name in ipairs(text.names(values)) do
    if not lists[name] then names[#names + 1] = name end
  end
  return names, text.names(lists)
end

---@param name string a path such as "health" or "weapon.range"
---@return whim.Column
function Crowd:column(name)
  validate.self("crowd:column", self, Crowd)
  return Column._new("crowd:column", self, name)
end

--- Sets one row's list of targets, in a crowd that is filled by hand. A list in `world` takes no row.
---@param name string
---@param row integer
---@param targets integer[] rows
---@overload fun(self: whim.Crowd, name: string, targets: integer[])
function Crowd:link(name, row, targets, ...)
  validate.self("crowd:link", self, Crowd, ...)
  Column._link(self, name, row, targets)
end

--- Drops rows from the end, or adds fresh units there, in a crowd that is filled by hand.
---@param count integer
function Crowd:resize(count, ...)
  validate.self("crowd:resize", self, Crowd, ...)
  rows.resize("crowd:resize", self, count)
  claims.sweep(self)
end

--- Gives a row to a fresh unit. Its columns stay.
---@param row integer
function Crowd:reset(row, ...)
  validate.self("crowd:reset", self, Crowd, ...)
  upkeep.refuse_reentry("crowd:reset", self)
  local holder = self._holders[core.crowd_unit(self._core, rows.check("crowd:reset", self, row))]
  core.crowd_reset(self._core, math.floor(row))
  if holder then claims.release(self, holder) end
end

--- The units of two rows change places, in a crowd that is filled by hand. The columns stay.
---@param a integer
---@param b integer
function Crowd:swap(a, b, ...)
  local place = "crowd:swap"
  validate.self(place, self, Crowd, ...)
  upkeep.refuse_reentry(place, self)
  rows.by_hand(place, self)
  core.crowd_swap(self._core, rows.check(place, self, a), rows.check(place, self, b))
  note_moves(self)
end

--- Chooses for every row, or for some. A fault costs only its own option, and is reported afterwards.
---@param now number the game's time
---@param first? integer|integer[] or a list of rows
---@param last? integer which may be past the end
function Crowd:think(now, first, last, ...)
  local place = "crowd:think"
  enter(place, self, now, ...)
  local count, list = core.crowd_state(self._core), type(first) == "table" and first or nil
  if list then
    validate.no_more(place, last)
    first, last = rows.check_some(place, self, list, true)
  else
    first = first == nil and 1 or math.min(validate.number(place, "first", first, FIRST), count + 1)
    last = last == nil and count or math.min(validate.number(place, "last", last, LAST), count)
  end
  local problem = upkeep.begin(self, now, first, last, list)
  local records, faulty = think.range(self, first, last, list ~= nil)
  if problem then error(problem, 0) end
  if records then faults.report(self, records, faulty) end
end

---@param row integer
---@return string? name nil if no option is left
---@return any target the unit; its row, if the crowd is filled by hand
---@return number? score
function Crowd:choice(row)
  if getmetatable(self) ~= Crowd then validate.self("crowd:choice", self, Crowd) end
  local id, target, score = core.crowd_choice(self._core, row)
  if id then return self._groups.decisions[id].name, target, score end
  if id == false then rows.check("crowd:choice", self, row) end
  return nil, nil, nil
end

--- The rows whose choice changed in the last think.
---@return integer[]
function Crowd:changed(...)
  validate.self("crowd:changed", self, Crowd, ...)
  return core.crowd_changed(self._core, self._first, math.min(self._last, (core.crowd_state(self._core))))
end

--- Runs `on_stop`, `on_start` and the action of each gathered unit.
---@param now number
function Crowd:dispatch(now, ...)
  enter("crowd:dispatch", self, now, ...)
  local count, _, _, _, gathered = core.crowd_state(self._core)
  if count > 0 and not gathered then
    validate.fail(
      "crowd:dispatch",
      "the crowd has no units to pass to actions (gather them, or act on crowd:choice)"
    )
  end
  dispatch(self, now)
end

--- Gives one of the crowd's packages to some rows, or takes it away.
---@param given? integer|integer[] nil for all, and those that join later
---@param package string|whim.Package
---@param on? boolean true unless given
---@param options? { source?: any, duration?: number } as for `brain:add_package`
---@param extra? nil
function Crowd:enable(given, package, on, options, extra)
  if options == nil and extra == nil and (on == nil or on == true) then
    local known = grantable[self]
    if known and grant(self._core, given, known[package]) then return end
  end
  validate.self("crowd:enable", self, Crowd, extra)
  orders.enable("crowd:enable", self, given, package, on, options)
end

--- Adds a boost or a cut, as `brain:add_priority` does.
---@param rule whim.PriorityDefinition
---@param given? integer|integer[] the rows; nil for all, and those that join later
---@return string|table key for `remove_priority`
function Crowd:add_priority(rule, given, ...)
  validate.self("crowd:add_priority", self, Crowd, ...)
  return orders.add_priority("crowd:add_priority", self, rule, given)
end

---@param key string|table what `add_priority` returned
---@param given? integer|integer[] the rows; nil for all
---@return boolean removed whether any had it
function Crowd:remove_priority(key, given, ...)
  validate.self("crowd:remove_priority", self, Crowd, ...)
  return orders.remove_priority(self, key, given)
end

--- Says that a row's current decision has ended.
---@param row integer
---@param now number
---@param ending? whim.Status|boolean "success" unless given
function Crowd:finish(row, now, ending, ...)
  local place = "crowd:finish"
  validate.self(place, self, Crowd, ...)
  row, now = rows.check(place, self, row), validate.number(place, "now", now)
  orders.finish(self, row, now, status.ending(place, ending))
end

--- Makes a decision current until it ends, whatever its score. Its callbacks start at the next dispatch.
---@param row integer
---@param now number
---@param name string
---@param target? any a row, if the crowd is filled by hand
function Crowd:force(row, now, name, target, ...)
  local place = "crowd:force"
  validate.self(place, self, Crowd, ...)
  orders.force(place, self, rows.check(place, self, row), validate.number(place, "now", now), name, target)
end

--- Calls the handler for `event` in each package that a gathered unit holds and that is awake.
---@param row integer
---@param event string
---@param data? any
function Crowd:emit(row, event, data, ...)
  local place = "crowd:emit"
  validate.self(place, self, Crowd, ...)
  row, event = rows.check(place, self, row), validate.name(place, "the event", event)
  if not select(5, core.crowd_state(self._core)) then
    validate.fail(place, "the crowd has no units to pass to handlers (gather them)")
  end
  roster.at(self, row):emit(event, data)
end

--- What a think at `now` would choose for a row, and why. It changes nothing.
---@param row integer
---@param now number
---@param options? whim.ExplainOptions
---@return whim.Explanation
function Crowd:explain(row, now, options, ...)
  local place = "crowd:explain"
  validate.self(place, self, Crowd, ...)
  row, now = rows.check(place, self, row), validate.number(place, "now", now)
  local member = self._members[core.crowd_unit(self._core, row)] or Member._new(self, row)
  return explain.narrow(place, member:_explain(place, now), options)
end

--- Plain data that `restore` takes: all that the units remember, but no columns.
---@param options? { id?: fun(object: any): string|number? } `object.id` unless given
---@return table data whose `unsaved`, if there is one, says what could not be saved and so will start again
function Crowd:save(options, ...)
  validate.self("crowd:save", self, Crowd, ...)
  upkeep.refuse_reentry("crowd:save", self)
  return saves.save(self, options)
end

--- Goes on from where `save` was called. It gathers the units that `find` finds, and runs no callbacks.
---@param data table
---@param options? { find?: (fun(id: any): any), packages?: whim.Package[] } beside those that it has
---@return whim.Crowd self
---@return string[] absent the names of the saved packages that it does not have in force
function Crowd:restore(data, options, ...)
  validate.self("crowd:restore", self, Crowd, ...)
  upkeep.refuse_reentry("crowd:restore", self)
  local absent = saves.restore(self, data, options)
  note_moves(self)
  return self, absent
end

--- A quick copy of all that the rows remember, for `rewind`.
---@param old? whim.Snapshot one to write over, so that nothing is allocated
---@return whim.Snapshot
function Crowd:snapshot(old, ...)
  validate.self("crowd:snapshot", self, Crowd, ...)
  return snapshots.take(self, old)
end

--- Goes back to one of its snapshots, which stays good. It must have as many rows as it had then.
---@param snapshot whim.Snapshot
function Crowd:rewind(snapshot, ...)
  validate.self("crowd:rewind", self, Crowd, ...)
  snapshots.rewind(self, snapshot)
end

--- Of all that the rows remember. Crowds that are in step have the same, on any machines.
---@return integer
function Crowd:checksum(...)
  validate.self("crowd:checksum", self, Crowd, ...)
  return core.crowd_checksum(self._core)
end

--- Drops the grants, priorities and retries that have run out.
function Crowd:_expire()
  upkeep.stop(self, core.crowd_expire(self._core, false))
end

--- Moves the crowd's clock. If that is backwards, every stored time moves too, so that none passes.
---@param now number
function Crowd:_advance(now)
  local from = self._now
  if now < from then
    for _, member in ipairs(self._noted) do
      if member._holdings then holdings.shift(member._holdings, from, now) end
    end
    self._updated = self._updated - from + now
  end
  core.crowd_advance(self._core, now)
  self._now = now
end

return Crowd
