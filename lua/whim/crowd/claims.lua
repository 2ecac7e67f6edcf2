-- The claims of a crowd's units. A unit that has any has a holder, which is far smaller than a member. That lasts
-- for one option, so that a switch ends the claims of its tree in the think, as in a brain, and not at the dispatch.
local Claims = require "whim.agent.claims"
local Graph = require "whim.expression.graph"
local core = require "whim.backend"
local layout = require "whim.crowd.layout"
local validate = require "whim.support.validate"

---@class whim.UnitHolder: whim.Holder
---@field _crowd whim.Crowd
---@field _ticket whim.Ticket|false|nil its decision's
---@field _decision? whim.Decision that it was taken for
---@field _index integer
---@field _serial integer
---@field _switches integer the unit's count when its option began

local claims = {}

local function is_gathered(crowd)
  return (select(5, core.crowd_state(crowd._core)))
end

local function row_now(holder)
  return not is_gathered(holder._crowd) and core.crowd_row(holder._crowd._core, holder._index, holder._serial)
    or nil
end

-- A row that was filled by hand, as a table of its columns.
local function view_of(crowd, column, row)
  local function read(_, key)
    local child = column.family[layout.FIELD] and column.family[layout.FIELD][key]
    local value = child and core.crowd_get(crowd._core, child.id, row)
    return value == true and child.family[layout.FIELD] and view_of(crowd, child, row) or value
  end
  return setmetatable({}, { __index = read })
end

-- What a claim's `on` gives, or nil.
local function held_object(crowd, row, decision, target, holder)
  local plan, agent = decision.owner.plan, core.crowd_agent(crowd._core, row) --[[@as whim.PackagePlan]]
  local units = {}
  if not is_gathered(crowd) then
    local target_row = type(target) == "string" and select(2, core.crowd_choice(crowd._core, row))
    local function view(unit, its_row)
      local made = view_of(crowd, crowd._groups.layout.units, its_row)
      units[made] = unit
      return made
    end
    agent, target = view(agent, row), type(target_row) == "number" and view(target, target_row) or target
  end
  plan.row = plan.row or Graph.row(plan.core)
  local node, now = plan.held[decision], crowd._now > -math.huge and crowd._now or 0
  local object =
    core.evaluate(plan.row, now, agent, crowd.world, { plan.params }, target, false, node, holder)
  return units[object] or object
end

---@param crowd whim.Crowd
---@param holder whim.UnitHolder
function claims.release(crowd, holder)
  crowd._holders[holder._serial] = nil
  Claims._move(holder, nil)
end

--- Gives a row that has no holder one, for its current option.
---@param crowd whim.Crowd
---@param row integer
---@param restored? whim.Holder
---@return whim.UnitHolder
function claims.install(crowd, row, restored)
  local holder = restored or Claims._new_holder(crowd._options) --[[@as table]]
  local serial, index = core.crowd_unit(crowd._core, row)
  holder._crowd, holder._index, holder._serial, holder._row_now = crowd, index, serial, row_now
  holder.owner, holder.agent = holder, core.crowd_agent(crowd._core, row)
  holder._switches, crowd._holders[serial] = select(2, core.crowd_row(crowd._core, index, serial)), holder
  Claims._move(holder, crowd._options.claims)
  return holder
end

--- Brings a row's claim into line with its current option.
---@param crowd whim.Crowd that has claims
---@param row integer
---@param held? any what its `on` gave, if that is known from a save
---@return whim.UnitHolder?
function claims.follow(crowd, row, held)
  local serial, _, id = core.crowd_unit(crowd._core, row)
  local holder, decision = crowd._holders[serial], crowd._groups.decisions[id] ---@type whim.UnitHolder?, any
  if not (holder or decision and decision.claim) then return nil end
  local _, target, key, switches = core.crowd_pull(crowd._core, row, crowd._spare_rng._core)
  if holder and holder._switches ~= switches then
    claims.release(crowd, holder)
    holder = nil
  end
  if Claims._suits(holder and holder._ticket, decision) then return holder end
  holder = holder or claims.install(crowd, row)
  Claims._release(holder._ticket)
  holder._ticket = false
  if not decision.claim then return holder end
  if decision.claim.on then
    target = held == nil and held_object(crowd, row, decision, target, holder) or held
  end
  holder._ticket, holder._decision = Claims._take(holder, decision, target, key), decision
  return holder
end

--- Ends the claims of the units that have left, or whose options have ended.
---@param crowd whim.Crowd
function claims.sweep(crowd)
  for serial, holder in pairs(crowd._holders) do
    if select(2, core.crowd_row(crowd._core, holder._index, serial)) ~= holder._switches then
      claims.release(crowd, holder)
    end
  end
end

--- What the `on` of each row's claim gave, by serial; nil if none has one.
---@param crowd whim.Crowd
---@return table<integer, any>?
function claims.list_held(crowd)
  local held
  for serial, holder in pairs(crowd._holders) do
    if holder._ticket and holder._decision.claim.on then
      held = held or {}
      held[serial] = holder._ticket.object
    end
  end
  return held
end

-- The count of switches is not enough, since a snapshot may be from another line of play.
local function is_still_right(crowd, holder, held)
  local row, switches = core.crowd_row(crowd._core, holder._index, holder._serial)
  local ticket = switches == holder._switches and holder._ticket
  if not ticket then return false end
  local id, target, key = core.crowd_pull(crowd._core, row, crowd._spare_rng._core)
  if held ~= nil then target = held end
  return crowd._groups.decisions[id] == holder._decision
    and rawequal(ticket.object, target)
    and (ticket.id == nil or rawequal(ticket.id, key))
    and rawequal(holder.agent, core.crowd_agent(crowd._core, row))
end

--- Brings every row's claim into line, after a rewind. Most have not changed in a few frames.
---@param crowd whim.Crowd
---@param held? table<integer, any> from `list_held`
function claims.renew(crowd, held)
  local holders, decisions = crowd._holders, crowd._groups.decisions
  for serial, holder in pairs(holders) do
    if not is_still_right(crowd, holder, held and held[serial]) then claims.release(crowd, holder) end
  end
  for row = 1, core.crowd_state(crowd._core) do
    local serial, _, id = core.crowd_unit(crowd._core, row)
    if decisions[id] and decisions[id].claim and not holders[serial] then
      claims.follow(crowd, row, held and held[serial])
    end
  end
end

--- Before a think.
---@param crowd whim.Crowd that has claims
function claims.begin(crowd)
  local shared = crowd._options.claims --[[@as whim.Claims]]
  if not is_gathered(crowd) and core.crowd_state(crowd._core) > 0 then
    shared._by_hand = shared._by_hand or crowd
    if shared._by_hand ~= crowd then
      validate.fail(
        "crowd:think",
        "two crowds that are filled by hand cannot share claims (give each its own)"
      )
    end
  end
  claims.sweep(crowd)
  -- A reload may have changed what decisions claim.
  for row = 1, crowd._claims_from ~= crowd._catalogue and core.crowd_state(crowd._core) or 0 do
    claims.follow(crowd, row)
  end
  crowd._claims_from = crowd._catalogue
end

return claims
