-- What the game tells an agent between thinks. Each of these may have waited for a callback to end.
local activity = require "whim.agent.activity"
local fault = require "whim.expression.fault"
local guard = require "whim.agent.guard"
local identity = require "whim.support.identity"
local loadouts = require "whim.plan.loadout"
local named_actions = require "whim.support.named_actions"
local packages = require "whim.package.class"
local targets = require "whim.agent.targets"
local text = require "whim.support.text"

local orders = {}

---@param agent whim.Agent
---@param now number
---@param ending whim.Status
function orders.finish(agent, now, ending)
  agent:_advance(now)
  activity.finish(agent, now, ending)
end

--- Whether a decision, with a target, is the current option.
---@param agent whim.Agent
---@param decision whim.Decision
---@param target any
---@return boolean
function orders.is_current(agent, decision, target)
  if not (agent._decision and agent._decision.uid == decision.uid) then return false end
  local key, current = targets.key(agent, agent._decision, target) or false, agent._key
  if rawequal(key, current) or not identity.same(key, current) then return rawequal(key, current) end
  -- One that only looks like the current target is another, if the decision lists both.
  return not select(2, targets.listed(agent, agent._decision))[current]
end

--- Makes a decision current until it ends, without starting it.
---@param agent whim.Agent
---@param now number
---@param wanted whim.Decision
---@param target? any
---@return boolean is_held false if its package has run out
function orders.choose(agent, now, wanted, target)
  agent:_advance(now)
  local decision = loadouts.find(agent:_refresh(), wanted.owner.name, wanted.name)
  if not decision then return false end
  local restart = not orders.is_current(agent, decision, target)
  local key = restart and targets.key(agent, decision, target) or not restart and agent._key or nil
  local old = agent._decision
  local cooldown = old and old.uid ~= decision.uid and agent:_read_time(old, "cooldown") or nil
  agent:_force(decision, now, restart, cooldown, target, key)
  if restart then activity.switch(agent, now, "forced", decision, target, key) end
  agent._target = target or false
  return true
end

--- The same, and starts it.
---@param agent whim.Agent
---@param now number
---@param wanted whim.Decision
---@param target? any
function orders.force(agent, now, wanted, target)
  if orders.choose(agent, now, wanted, target) then activity.start(agent, now) end
end

local function is_awake(agent, contents)
  if not contents.when then return true end
  local awake, faults = targets.evaluate(agent, contents, contents.plan.awake)
  if faults then
    local place = packages.locate(contents, contents.when.place)
    guard.report(agent, fault.message(place, contents.plan.labels, faults[1]))
  end
  return awake
end

local function call_handler(agent, contents, event, data)
  local actions = agent._options.actions
  named_actions.permit("brain:emit", actions, contents.mod_action, agent.agent)
  activity.resolve(actions, "brain:emit", "the handler", contents.on[event])(agent, data)
end

---@param agent whim.Agent
---@param event string
---@param data any
function orders.emit(agent, event, data)
  -- Who hears is settled first, since a handler may change what the agent holds.
  local loadout, listeners = agent:_refresh(), nil
  for part = 1, loadout.size do
    local contents = loadout.plans[part].contents
    if contents.on[event] and is_awake(agent, contents) then
      listeners = listeners or {}
      listeners[#listeners + 1] = contents
    end
  end
  if not listeners then return end
  agent._thought = -math.huge
  for _, contents in ipairs(listeners) do
    local ok, problem = guard.call(agent, function()
      call_handler(agent, contents, event, data)
    end)
    if not ok then
      guard.report_raised(agent, contents, contents.place .. ", on " .. text.quote(event), problem)
    end
  end
end

return orders
