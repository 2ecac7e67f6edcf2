-- Asks an agent's plans about one thing, outside a think: a target's id, a decision's targets, a `when`.
local Graph = require "whim.expression.graph"
local core = require "whim.backend"
local guard = require "whim.agent.guard"
local identity = require "whim.support.identity"

local targets = {}

local NONE = {}

local function evaluate(agent, plan, params, node, given)
  local now = agent._now > -math.huge and agent._now or 0
  return core.evaluate(plan.row, now, agent.agent, agent.world, { params }, given, false, node, agent)
end

--- The value of a node of a package that the agent holds. Faults come back as records.
---@param agent whim.Agent
---@param contents whim.Contents
---@param node integer
---@param given? any the target
---@param loadout? whim.Loadout the agent's unless given
---@param finishes? integer how many finishes ahead `random()` is to be
---@return any value
---@return whim.Fault[]? faults
function targets.evaluate(agent, contents, node, given, loadout, finishes)
  local plan = contents.plan --[[@as whim.PackagePlan]]
  loadout = loadout or agent._loadout
  plan.row = plan.row or Graph.row(plan.core)
  if plan.is_lucky and (given == nil or finishes) then
    local state = agent:_read()
    state.current, state.ended, state.finishes = 0, NONE, (state.finishes + (finishes or 0)) % 2 ^ 32
    core.row_write(plan.row, state)
  end
  return guard.busy(agent, evaluate, agent, plan, loadout.params[loadout.part_of[contents.name]], node, given)
end

--- What tells `target` from the other targets of a decision; nil if it has no id there.
---@param agent whim.Agent
---@param decision whim.Decision
---@param target any
---@param loadout? whim.Loadout
---@return any
function targets.key(agent, decision, target, loadout)
  if not decision.id or target == nil then return target end
  local key = targets.evaluate(agent, decision.owner, decision.owner.plan.ids[decision], target, loadout)
  if key == key then return key end
end

local function index(agent, decision)
  if not decision.targets then return nil end
  local list, faults = targets.evaluate(agent, decision.owner, decision.owner.plan.lists[decision])
  if faults then return nil end
  local keys, copies = {}, {}
  for i = 1, list and #list or 0 do
    local key = targets.key(agent, decision, list[i])
    if key ~= nil then keys[key] = true end
    identity.put(copies, key, true)
  end
  local function is_listed(key)
    return keys[key] or identity.get(copies, key) or false
  end
  return is_listed, keys
end

--- A restored target. A record whose memory records.lua cannot reach is a copy, so this looks for the real one among
--- the decision's targets.
---@param agent whim.Agent
---@param decision whim.Decision
---@param target any
---@return any
function targets.restored(agent, decision, target)
  if getmetatable(target) ~= identity.Record or not decision.targets then return target end
  local ok, list = pcall(targets.evaluate, agent, decision.owner, decision.owner.plan.lists[decision])
  return identity.find(ok and list, target)
end

--- A function that says whether a key is among a decision's targets now; nil if they cannot be read.
---@param agent whim.Agent
---@param decision whim.Decision
---@return (fun(key: any): boolean)?
---@return table<any, boolean> keys the very values
function targets.listed(agent, decision)
  local ok, is_listed, keys = pcall(index, agent, decision)
  return ok and is_listed or nil, keys or NONE
end

return targets
