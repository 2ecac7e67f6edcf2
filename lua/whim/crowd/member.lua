-- A member is the agent for one unit of a crowd, and what its callbacks get for a brain. It is made when
-- first needed. Its row is the unit, so it has a brain's methods but for think, update and saves.
--
-- The core thinks without it, so each use begins with a pull, which finds out what the unit has chosen.
-- Its loadout is the catalogue, and the core keeps its grants, priorities and retries. So its holdings are only
-- notes: penalties, the cooldowns in trees, and what a save has said of decisions that the crowd lacks.
local Brain = require "whim.brain.class"
local Claims = require "whim.agent.claims"
local KINDS = require "whim.support.holds"
local Row = require "whim.agent.row"
local activity = require "whim.agent.activity"
local catalogue = require "whim.crowd.catalogue"
local claims = require "whim.crowd.claims"
local core = require "whim.backend"
local explain = require "whim.crowd.explain"
local failures = require "whim.agent.failures"
local fields = require "whim.support.fields"
local guard = require "whim.agent.guard"
local holdings = require "whim.agent.holdings"
local holds = require "whim.crowd.holds"
local loadouts = require "whim.plan.loadout"
local merge = require "whim.support.merge"
local settings = require "whim.agent.settings"
local validate = require "whim.support.validate"

---@class whim.Member: whim.Brain
---@field _crowd whim.Crowd
---@field _serial integer
---@field _index integer|false false once it is known to have left
---@field _switches integer the unit's count, when last pulled
---@field _is_noted boolean whether it is in the crowd's list of those with notes
---@field _target_row? integer that of the target of the order in hand
---@field _wired? table<string, table<any, whim.Grant>> by package and source: what tripwires have written on
local Member = merge(Brain, { __name = "whim.crowd member", _stands_for = Brain })
Member.__index = Member
fields.guard(Member, "crowd", settings.KEYS)

local NEVER = -math.huge

--- A member that the crowd does not know of.
---@param crowd whim.Crowd
---@param row? integer
---@return whim.Member
function Member._new(crowd, row)
  local member = {
    agent = row and core.crowd_agent(crowd._core, row),
    world = crowd.world,
    _crowd = crowd,
    _options = crowd._options,
    _rng = crowd._rng:_copy(),
    _loadout = crowd._catalogue,
    _holdings = false,
    _decision = false,
    _target = false,
    _key = false,
    _activity = false,
    _busy = false,
    _now = crowd._now,
    _thought = NEVER,
    _updated = NEVER,
    _due = NEVER,
    _serial = 0,
    _index = false,
    _switches = -1,
    _is_noted = false,
  }
  if row then
    member._serial, member._index = core.crowd_unit(crowd._core, row)
  end
  return setmetatable(member, Member)
end

--- Its row, and its unit's count of switches; nothing once it has left.
---@return integer?, integer?
function Member:_find()
  if self._index then return core.crowd_row(self._crowd._core, self._index, self._serial) end
end

-- An action may have yielded, and the crowd moved on without it.
local function row_in_step(self)
  local row, switches = self:_find()
  return switches == self._switches and row
end

local function change_unit(self, change, ...)
  local row = row_in_step(self)
  if not row then return end
  change(self._crowd._core, row, ...)
  self._switches = select(2, self:_find())
end

local function follow_crowd(self)
  local crowd = self._crowd
  self._loadout, self._now, self.world = catalogue.refresh(crowd), crowd._now, crowd.world
end

--- Brings its clock, its world and its loadout up to date.
Member._follow_crowd = follow_crowd

local function begin_cooldown(self, decision, length)
  change_unit(self, core.crowd_cooldown, self._crowd._groups.id_of[decision.uid], length)
end

local function pull(self)
  local crowd, row = self._crowd, self:_find()
  follow_crowd(self)
  if not row then return end
  local id, target, key, switches, reason, has_lost = core.crowd_pull(crowd._core, row, self._rng._core, true)
  local chosen = crowd._groups.decisions[id]
  local decision = chosen and loadouts.find(self._loadout, chosen.owner.name, chosen.name)
  local has_switched = switches ~= self._switches
  self._switches = switches
  if chosen and (has_lost or not decision) then
    local cooldown = decision and self:_read_time(decision, "cooldown")
    change_unit(self, core.crowd_stop, false)
    if cooldown then begin_cooldown(self, chosen, cooldown) end
    activity.switch(self, crowd._now, activity.REASONS[reason] or "lost package")
  elseif has_switched then
    activity.switch(self, crowd._now, activity.REASONS[reason] or "stopped", decision, target, key)
  else
    self._decision, self._target = decision or false, target or false
  end
end

local function push(self)
  local row = row_in_step(self)
  if row then core.crowd_push(self._crowd._core, row, self._rng._core) end
end

local function pull_and_run(self, work, a, b, c)
  pull(self)
  guard.run(self, work, a, b, c)
end

--- Does `work(member, a, b, c)` as `_run` does, and returns what pcall would.
---@param work function
---@return boolean ok
---@return any problem
function Member:_try(work, a, b, c)
  if guard.is_busy(self) then return pcall(guard.run, self, work, a, b, c) end
  local crowd = self._crowd
  local outer = crowd._acting
  crowd._acting = self
  local ok, problem = pcall(pull_and_run, self, work, a, b, c)
  crowd._acting = outer
  push(self)
  return ok, problem
end

---@param work function
function Member:_run(work, a, b, c)
  local ok, problem = self:_try(work, a, b, c)
  if not ok then error(problem, 0) end
end

local function do_nothing() end

---@return string? name
---@return any target
function Member:current()
  validate.self("brain:current", self, Member)
  if not guard.is_busy(self) then self:_run(do_nothing) end
  return Brain.current(self)
end

--- A unit that has left starts nothing, since nothing would stop it.
function Member:force(...)
  validate.self("brain:force", self, Member)
  if self:_find() then Brain.force(self, ...) end
end

---@return whim.RowState
function Member:_read()
  local crowd, row = self._crowd, self:_find()
  local state = core.crowd_read(crowd._core, row)
  -- The next think drops an order whose target has left.
  state.forced = state.forced and core.crowd_choice(crowd._core, row) ~= nil
  return Row._name(state, rawget, crowd._groups.decisions)
end

function Member:_stop(_, cooldown)
  change_unit(self, core.crowd_stop, true)
  if cooldown then begin_cooldown(self, self._decision, cooldown) end
end

function Member:_force(decision, _, restart, cooldown, target, key)
  change_unit(
    self,
    core.crowd_force,
    self._crowd._groups.id_of[decision.uid],
    restart,
    target,
    key,
    self._target_row or 0
  )
  self._target_row = nil
  if cooldown then begin_cooldown(self, self._decision, cooldown) end
end

--- A crowd that is filled by hand has only its columns to read.
function Member:_read_time(decision, key, finishing)
  local row = row_in_step(self)
  if not row or type(decision[key]) ~= "table" then return nil end
  if select(5, core.crowd_state(self._crowd._core)) then
    return Row._read_time(self, decision, key, finishing)
  end
  return key == "retry" and explain.retry(self._crowd, row, self) or nil
end

function Member:_follow_claim()
  local row = self:_find()
  self._holder = row and claims.follow(self._crowd, row) or false
end

function Member:_hold()
  local row = row_in_step(self)
  self._holder = row and (claims.follow(self._crowd, row) or claims.install(self._crowd, row))
    or Claims._new_holder(self._options)
  return self._holder
end

function Member:_note_running()
  change_unit(self, core.crowd_running)
end

function Member._is_thinking()
  return false
end

--- The crowd has one clock.
---@param now number
function Member:_advance(now)
  self._crowd:_advance(now)
  self._now = now
end

function Member._first_holdings()
  return holdings.new {}
end

--- Has the next think look at its notes.
function Member:_disturb()
  self._now = self._crowd._now
  if self._is_noted or not (self._holdings and self._index) then return end
  table.insert(self._crowd._noted, self)
  self._is_noted = true
end

function Member:_held()
  catalogue.refresh(self._crowd)
  return holds.read(self._crowd, self:_find(), self._holdings)
end

local function expire_and_pull(self)
  push(self)
  self._crowd:_expire()
  pull(self)
end

function Member:_refresh()
  if self._pending or self._crowd._now >= select(8, core.crowd_state(self._crowd._core)) then
    expire_and_pull(self)
  end
  return holds.outline(self._crowd, self:_find())
end

function Member:_grant(place, contents, grant)
  local crowd = self._crowd
  catalogue.refuse_params(place, grant)
  catalogue.add(place, crowd, { contents })
  local row, number = self:_find(), crowd._modifiers.packages[contents.name].number
  if row then core.crowd_give(crowd._core, row, KINDS.GRANT, number, grant.source, nil, grant.duration) end
  local wired = self._wired and self._wired[contents.name]
  if wired and grant.source ~= nil then wired[grant.source] = grant end
  return grant
end

function Member:_find_grant(name, source)
  self._wired = self._wired or {}
  local wired, found = self._wired[name] or {}, nil
  for _, holding in ipairs(self:_held().packages) do
    if holding.contents.name == name and not holding.contents.is_missing then
      found = holding.by_key[source]
    end
  end
  self._wired[name], wired[source] = wired, found and (wired[source] or found)
  return wired[source]
end

--- Ends its current option, whose package has been taken from it.
---@param name string the package's
function Member:_lose(name)
  self:_run(expire_and_pull)
  if self._decision and self._decision.owner.name == name then activity.cut_short(self) end
end

function Member:_revoke(name, source)
  local crowd, row = self._crowd, self:_find()
  local package = crowd._modifiers.packages[name]
  if not (row and package) or source ~= source then return false end
  local removed, lost = core.crowd_take_back(crowd._core, row, KINDS.GRANT, package.number, source)
  if lost then self:_lose(name) end
  return removed
end

function Member:_add_priority(rule)
  return (holds.add_priority(self._crowd, self:_find() or {}, rule))
end

function Member:_remove_priority(key)
  return holds.remove_priority(self._crowd, self:_find() or {}, key)
end

function Member:_add_retry(decision, key, now, duration)
  local crowd, row = self._crowd, self:_find()
  local id = crowd._groups.id_of[decision.uid]
  if not (row and id) then return end
  for gone in pairs(decision.targets and failures.find_gone(self, decision, self:_held().retries) or {}) do
    core.crowd_take_back(crowd._core, row, KINDS.RETRY, id, gone.key)
  end
  core.crowd_give(crowd._core, row, KINDS.RETRY, id, key, now, duration)
end

-- One that can be moved on to another time.
local function view_of(self, row, notes)
  local view = Member._new(self._crowd, row)
  view._holdings, view._holder = notes, self._crowd._holders[self._serial] or false
  follow_crowd(view)
  core.crowd_pull(self._crowd._core, row, view._rng._core)
  return view
end

--- Traces the think that its row is about to have.
---@param row integer
---@param notes whim.Holdings|false as they were when that began
---@return whim.Trace
---@return whim.Agent copy that had it
function Member:_rehearse(row, notes)
  return explain.rehearse(self._crowd, row, view_of(self, row, notes))
end

---@param place string
---@param now number
---@return whim.Explanation
function Member:_explain(place, now)
  local row = self:_find() or validate.fail(place, "this unit has left its crowd") --[[@as integer]]
  return explain.row(self._crowd, row, view_of(self, row, self._holdings), now)
end

for name, instead in pairs { think = "think", update = "dispatch", save = "save", restore = "restore" } do
  Member[name] = function()
    validate.fail("brain:" .. name, "this brain is a unit of a crowd (call crowd:%s)", instead)
  end
end

return Member
