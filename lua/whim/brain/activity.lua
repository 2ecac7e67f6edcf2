-- The life of the current option: its start, its action, and its one stop.
local core = require "whim.backend"
local guard = require "whim.brain.guard"
local ledger = require "whim.brain.ledger"
local limits = require "whim.support.limits"
local named_actions = require "whim.support.named_actions"
local packages = require "whim.package.class"
local status = require "whim.support.status"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

--- An option that has been started, and is owed a stop.
---@class whim.Activity
---@field entry whim.Entry the one it started under, whose `on_stop` pairs with the start
---@field run whim.Run
---@field tree? table
---@field tree_run? table
---@field running? boolean whether the row knows that the action has said so
---@field restored? boolean whether it comes from a save, and has yet to start again

local activity = {}

local WORTH_A_RETRY = { failure = true, blocked = true, timeout = true, authority_mismatch = true }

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
local function find_callback(brain, entry, key)
  local callback, owner = entry.decision[key], entry.owner
  if owner.mod_action then
    local ok, problem =
      try(named_actions.permit, owner.place, brain._options.actions, owner.mod_action, brain.agent)
    if not ok then
      guard.report(brain, problem)
      return nil
    end
  end
  if type(callback) ~= "string" then return callback end
  local ok, found = try(activity.resolve, brain._options.actions, "", key, callback)
  if ok then return found end
  local place = packages.locate(entry.owner, entry.decision.place)
  guard.report(
    brain,
    ("%s: %s %s is not in the brain's actions (add it)"):format(place, key, text.quote(callback))
  )
end

local function call(brain, entry, key, callback, a, b, c)
  local ok, result = guard.call(brain, callback, a, b, c)
  if not ok then guard.report_raised(brain, entry.owner, entry.decision.place .. ", " .. key, result) end
  return ok, result
end

local function call_hook(brain, current, key, target)
  if not current.entry.decision[key] then return true end
  local hook = find_callback(brain, current.entry, key)
  return hook ~= nil and (call(brain, current.entry, key, hook, brain.agent, target, current.run))
end

local function interrupt_tree(brain, current, now)
  local tree_run = current.tree_run
  current.tree, current.tree_run = nil, nil
  if tree_run then call(brain, current.entry, "action", tree_run._abandon, tree_run, now) end
end

--- Gives its one stop to an activity that is no longer the brain's.
---@param brain whim.Brain
---@param now number
---@param ending whim.Status
---@param old whim.Activity
---@param old_target any
function activity.stop(brain, now, ending, old, old_target)
  -- The game was saved with what the first start did, which only a stop undoes; and a stop needs its `run`.
  if old.restored and old.entry.decision.on_stop then call_hook(brain, old, "on_start", old_target) end
  interrupt_tree(brain, old, now)
  old.run.now, old.run.status = now, ending
  call_hook(brain, old, "on_stop", old_target)
end

--- Makes `entry` current in the brain, whose row has switched already, and stops what was.
---@param brain whim.Brain
---@param now number
---@param ending whim.Status of the option that was current
---@param entry whim.Entry
---@param target? any
---@param key? any
function activity.switch(brain, now, ending, entry, target, key)
  local old, old_target = brain._activity, brain._target or nil
  brain._entry, brain._target, brain._key, brain._activity = entry, target or false, key or false, false
  if old then activity.stop(brain, now, ending, old, old_target) end
end

local function rest(brain, uid)
  local own = ledger.of(brain)
  own.rests = own.rests or {}
  local thinks = own.rests[uid] and math.min(2 * own.rests[uid].thinks, limits.resting_thinks) or 1
  own.rests[uid], own.resting = { thinks = thinks, left = thinks }, true
  ledger.touch(brain)
end

-- An order can run a decision that is still sitting out, and the row has to learn that it no longer is.
local function forgive(brain, own, uid)
  if own.rests[uid] and own.rests[uid].left > 0 then ledger.touch(brain) end
  own.rests[uid] = nil
end

--- Ends the current option, if there is one.
---@param brain whim.Brain
---@param now number
---@param ending whim.Status
---@param raised? boolean whether one of its callbacks did
function activity.finish(brain, now, ending, raised)
  local entry = brain._entry
  local decision = entry.decision
  if not decision then return end
  if WORTH_A_RETRY[ending] and decision.retry > 0 then
    local key = decision.targets and brain._key or nil
    table.insert(
      ledger.of(brain).bans,
      { uid = decision.uid, key = key, since = now, duration = decision.retry }
    )
    ledger.touch(brain)
  end
  if raised then rest(brain, decision.uid) end
  local own = brain._ledger
  if own then own.forced = false end
  if own and own.watcher then own.watcher:finishing(brain) end
  if own and own.rests and not raised then forgive(brain, own, decision.uid) end
  core.row_switch(brain._row, 0, now, true)
  activity.switch(brain, now, ending, entry.link.idle)
end

--- The current option's activity, before any callback.
---@param brain whim.Brain
---@param now number
---@return whim.Activity
function activity.new(brain, now)
  local entry = brain._entry
  local run = {
    now = now,
    dt = 0,
    brain = brain,
    rng = brain._rng,
    world = brain.world,
    params = brain._params[entry.slot],
  }
  return { entry = entry, run = run }
end

--- Starts the current option, unless it has been started or has no callbacks.
---@param brain whim.Brain
---@param now number
function activity.start(brain, now)
  if brain._activity and not brain._activity.restored or not brain._entry.has_callbacks then return end
  local current = activity.new(brain, now)
  brain._activity = current
  if not call_hook(brain, current, "on_start", brain._target or nil) and brain._activity == current then
    activity.finish(brain, now, "failure", true)
  end
end

local function tick_tree(brain, current, tree)
  if current.tree ~= tree then
    current.tree_run = tree:start { world = brain.world, rng = brain._rng, actions = brain._options.actions }
    current.tree = tree
    local watcher = brain._ledger and brain._ledger.watcher
    if watcher then watcher:starting_tree(current.tree_run) end
  end
  return current.tree_run:_act(brain.agent, brain._target or nil, current.run)
end

-- The status of one step of the action, or nil if it went wrong.
local function step(brain, current, entry)
  local action = find_callback(brain, entry, "action")
  if current.tree and current.tree ~= action then interrupt_tree(brain, current, current.run.now) end
  if not action then return nil end
  local ok, result
  if type(action) == "function" then
    ok, result = call(brain, entry, "action", action, brain.agent, brain._target or nil, current.run)
  else
    ok, result = call(brain, entry, "action", tick_tree, brain, current, action)
  end
  local outcome = ok and status.OF[result] or nil
  if ok and not outcome then
    guard.report(
      brain,
      ("%s: %s"):format(packages.locate(entry.owner, entry.decision.place), status.complaint(result))
    )
  end
  return outcome
end

--- Runs the current option's action once.
---@param brain whim.Brain
---@param now number
---@param dt number
---@return whim.Status
function activity.act(brain, now, dt)
  activity.start(brain, now)
  local entry, current = brain._entry, brain._activity
  if not entry.decision then return "failure" end
  if not (current and entry.decision.action) then return "running" end
  local run = current.run
  run.now, run.dt, run.params = now, dt, brain._params[entry.slot]
  local outcome = step(brain, current, entry)
  -- The action may have yielded, and the game moved on without it.
  if brain._activity ~= current then return outcome or "failure" end
  if outcome ~= "running" then
    activity.finish(brain, now, outcome or "failure", not outcome)
  elseif not current.running then
    current.running = true
    core.row_running(brain._row)
  end
  return outcome or "failure"
end

return activity
