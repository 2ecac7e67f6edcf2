-- The life of the current option: its start, its action, and its one stop.
local failures = require "whim.agent.failures"
local guard = require "whim.agent.guard"
local identity = require "whim.support.identity"
local loadouts = require "whim.plan.loadout"
local named_actions = require "whim.support.named_actions"
local packages = require "whim.package.class"
local status = require "whim.support.status"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

--- An option that has been started, and is owed a stop.
---@class whim.Activity
---@field decision whim.Decision the version that started, whose `on_stop` pairs with the start
---@field run whim.Run
---@field loadout whim.Loadout|false the one whose params `run` has. While it is false, every tick comes to `act`
---@field tree? table
---@field tree_run? table
---@field running? boolean whether the row knows that the action has said so
---@field restored? "on_resume"|"on_start" if it comes from a save: the hook that it has yet to get
---@field ended? boolean whether a callback has given an order that ends it, which waits in the queue
---@field status? whim.Status the one that it was stopped with
---@field reason? whim.Reason if it comes from a save in which it had been interrupted

--- A recorder's. None of these may change the agent.
---@class whim.Watcher
---@field wants_trace fun(self: whim.Watcher, brain: whim.Brain): boolean
---@field thought fun(self: whim.Watcher, brain: whim.Brain, trace?: whim.Trace, had_option: boolean, reason?: whim.Reason)
---@field ending fun(self: whim.Watcher, agent: whim.Agent, ending: string) any current option is about to end, outside a think
---@field note_fault fun(self: whim.Watcher, problem: any)
---@field starting_tree fun(self: whim.Watcher, run: whim.TreeRun) for an action that is a tree

local activity = {}

local STATUS_OF, params_of, type = status.OF, loadouts.params, type

--- By their codes in the core (whim_reason, in csrc/core/score/row.h).
---@type whim.Reason[]
activity.REASONS = { "outscored", "outranked", "vetoed", "lost target", "lost package", "stopped" }

--- What a callback stands for, if it is a name in `actions`. Raises if it is not there.
---@param actions? table
---@param place string
---@param key string
---@param callback any
---@return any
function activity.resolve(actions, place, key, callback)
  if type(callback) ~= "string" then return callback end
  local found = actions and actions[callback]
  if type(found) == "function" or (key == "action" and text.kind(found) == "tree") then return found end
  if found ~= nil then
    validate.refuse(place, "actions[" .. text.quote(callback) .. "]", "a function", found)
  end
  local hint = actions and text.hint(callback, text.names(actions)) or ""
  validate.fail(
    place,
    "%s %s is not in the brain's actions%s",
    key,
    text.quote(callback),
    hint ~= "" and hint or " (pass it in whim.brain { actions = { ... } })"
  )
end

-- Returns nil, having reported it, for a name that has left `actions` since the package was added.
local function find_callback(agent, decision, key)
  local callback, owner, actions = decision[key], decision.owner, agent._options.actions
  if owner.mod_action then
    local ok, problem = try(named_actions.permit, owner.place, actions, owner.mod_action, agent.agent)
    if not ok then return nil, guard.report(agent, problem) end
  end
  if type(callback) ~= "string" then return callback end
  local listed = actions and rawget(actions, callback)
  if type(listed) == "function" then return listed end
  local ok, found = try(activity.resolve, actions, "", key, callback)
  if ok then return found end
  local message = "%s: %s %s is not in the brain's actions (add it)"
  guard.report(agent, message:format(packages.locate(owner, decision.place), key, text.quote(callback)))
end

local function call(agent, decision, key, callback, a, b, c)
  local ok, result = guard.call(agent, callback, a, b, c)
  if not ok then guard.report_raised(agent, decision.owner, decision.place .. ", " .. key, result) end
  return ok, result
end

local function call_hook(agent, current, key, target)
  if not current.decision[key] then return true end
  identity.age(target, current.run.now)
  local hook = find_callback(agent, current.decision, key)
  return hook ~= nil and (call(agent, current.decision, key, hook, agent.agent, target, current.run))
end

local function interrupt_tree(agent, current, now)
  local tree_run = current.tree_run
  current.tree, current.tree_run = nil, nil
  if tree_run then call(agent, current.decision, "action", tree_run._abandon, tree_run, now) end
end

--- Gives its one stop to an activity that is no longer the agent's.
---@param agent whim.Agent
---@param now number
---@param ending whim.Status|whim.Reason a reason stands for "interrupted"
---@param old whim.Activity
---@param old_target any
function activity.stop(agent, now, ending, old, old_target)
  -- A stop undoes what a start did, and a save may not have held all of that.
  if old.restored and old.decision.on_stop then
    old.run.now = now
    call_hook(agent, old, old.restored, old_target)
  end
  if old.tree_run then interrupt_tree(agent, old, now) end
  local run = old.run
  run.now = now
  run.status = STATUS_OF[ending] or "interrupted"
  if not old.decision.on_stop then return end
  if run.status == "interrupted" then
    run.reason = old.reason or ending == "interrupted" and "stopped" or ending --[[@as whim.Reason]]
  end
  call_hook(agent, old, "on_stop", old_target)
end

--- Makes a decision, or none, current in an agent whose row has switched already, and stops what was.
---@param agent whim.Agent
---@param now number
---@param ending whim.Status|whim.Reason of the option that was current
---@param decision? whim.Decision
---@param target? any
---@param key? any
function activity.switch(agent, now, ending, decision, target, key)
  if agent._watcher then agent._watcher:ending(agent, ending) end
  local old, old_target = agent._activity, agent._target or nil
  agent._decision, agent._target, agent._key = decision or false, target or false, key or false
  agent._activity = false
  if agent._options.claims then agent:_follow_claim() end
  if old then activity.stop(agent, now, ending, old, old_target) end
end

--- Ends the current option, if there is one.
---@param agent whim.Agent
---@param now number
---@param ending whim.Status
---@param raised? boolean whether one of its callbacks did
function activity.finish(agent, now, ending, raised)
  local decision = agent._decision
  if not decision then return end
  identity.age(agent._target, now)
  local cooldown = type(decision.cooldown) == "table" and agent:_read_time(decision, "cooldown", true) or nil
  failures.note(agent, now, ending, raised)
  if agent._activity and agent._activity.ended then agent._activity.status = ending end
  agent:_stop(now, cooldown)
  activity.switch(agent, now, ending)
end

--- An activity before any callback.
---@param agent whim.Agent
---@param decision whim.Decision that it holds
---@param now number
---@return whim.Activity
local function new(agent, decision, now)
  local loadout = agent._loadout
  local params = params_of(loadout, decision.owner, decision)
  local run = { now = now, dt = 0, brain = agent, rng = agent._rng, world = agent.world, params = params }
  local ages = identity.age(agent._target, now)
  return { decision = decision, run = run, loadout = not ages and loadout, running = false }
end

activity.new = new

--- Starts or resumes the current option, unless that has been done or it has no callbacks.
---@param agent whim.Agent
---@param now number
function activity.start(agent, now)
  local decision, current, hook = agent._decision, agent._activity, "on_start"
  if current and current.restored ~= "on_start" then
    if not current.restored then return end
    hook, current.restored, current.run.now = "on_resume", nil, now
    if current.tree_run and agent._watcher then agent._watcher:starting_tree(current.tree_run) end
  elseif decision and decision.has_callbacks then
    current = new(agent, decision, now)
    agent._activity = current
  else
    return
  end
  if agent._pending then current.ended = agent._pending.ends or nil end
  if
    current.decision[hook]
    and not call_hook(agent, current, hook, agent._target or nil)
    and agent._activity == current
  then
    activity.finish(agent, now, "failure", true)
  end
end

local function tick_tree(agent, current, tree)
  if current.tree and current.tree ~= tree then
    current.tree_run:_replace(tree)
    current.tree = tree
  elseif not current.tree then
    current.tree_run = tree:_start_for(agent, current)
    current.tree = tree
    if agent._watcher then agent._watcher:starting_tree(current.tree_run) end
  end
  return current.tree_run:_act(agent.agent, agent._target or nil, current.run, current)
end

-- The order that ended an activity says how, whatever its action went on to return.
local function obey(agent, current)
  guard.catch_up(agent)
  current.ended = nil
  return agent._activity == current and "running" or current.status or "interrupted"
end

--- Acts on what a call of the action has returned or raised. `ok` is nil if the action could not be found.
---@param agent whim.Agent
---@param current whim.Activity
---@param decision whim.Decision
---@param now number
---@param ok? boolean
---@param result any
---@return whim.Status
function activity.react(agent, current, decision, now, ok, result)
  local outcome = ok and STATUS_OF[result]
  if ok == false then
    guard.report_raised(agent, decision.owner, decision.place .. ", action", result)
  elseif ok and not outcome and not current.ended then
    guard.report(
      agent,
      ("%s: %s"):format(packages.locate(decision.owner, decision.place), status.complaint(result))
    )
  end
  -- The action may have yielded, and the game moved on without it.
  if agent._activity ~= current then return outcome or "failure" end
  if current.ended then return obey(agent, current) end
  if outcome ~= "running" then
    activity.finish(agent, now, outcome or "failure", not outcome)
  elseif not current.running then
    current.running = true
    agent:_note_running()
  end
  return outcome or "failure"
end

--- Runs the current option's action once.
---@param agent whim.Agent
---@param now number
---@param dt number
---@return whim.Status
function activity.act(agent, now, dt)
  if not agent._activity or agent._activity.restored then activity.start(agent, now) end
  local decision, current = agent._decision, agent._activity
  if not decision then return "failure" end
  if current and current.ended then return obey(agent, current) end
  if not (current and decision.action) then return "running" end
  local run, ok, result = current.run, nil, nil
  run.now, run.dt = now, dt
  if current.loadout ~= agent._loadout then
    run.params = params_of(agent._loadout, decision.owner, decision)
    current.loadout = not identity.age(agent._target, now) and agent._loadout
  end
  -- A tree in progress keeps the `actions` that it began with, and those have been checked.
  local action = decision.work
    or current.running and current.tree == decision.action and current.tree
    or find_callback(agent, decision, "action")
  if current.tree and current.tree ~= action and type(action) ~= "table" then
    interrupt_tree(agent, current, now)
  end
  if type(action) == "function" then
    ok, result = guard.call(agent, action, agent.agent, agent._target or nil, run)
  elseif action then
    ok, result = guard.call(agent, tick_tree, agent, current, action)
  end
  return (activity.react(agent, current, decision, now, ok, result))
end

--- After an order that ends the option. If a callback gave it, it is waiting: nothing more of the option runs.
---@param agent whim.Agent
function activity.cut_short(agent)
  if not (agent._pending and guard.is_busy(agent)) then return end
  if agent._activity then agent._activity.ended = true end
  agent._pending.ends = not agent._activity
end

return activity
