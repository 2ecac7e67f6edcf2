-- What the game tells a brain between thinks. Each of these may have waited for a callback to end.
local activity = require "whim.brain.activity"
local core = require "whim.backend"
local fault = require "whim.expression.fault"
local guard = require "whim.brain.guard"
local ledger = require "whim.brain.ledger"
local named_actions = require "whim.support.named_actions"
local packages = require "whim.package.class"
local settle = require "whim.brain.settle"
local text = require "whim.support.text"

local orders = {}

---@param brain whim.Brain
---@param now number
---@param ending whim.Status
function orders.finish(brain, now, ending)
  settle.advance(brain, now)
  activity.finish(brain, now, ending)
end

---@param brain whim.Brain
---@param now number
---@param uid string
---@param target? any
function orders.force(brain, now, uid, target)
  settle.advance(brain, now)
  settle.apply(brain)
  local entry = brain._entry.link.by_uid[uid]
  if not entry then return end -- its package has run out
  local key = settle.key_of(brain, entry, target)
  local is_current = entry == brain._entry and rawequal(key or false, brain._key)
  ledger.of(brain).forced = true
  if is_current then
    brain._target = target or false
  else
    core.row_switch(brain._row, entry.index, now, false)
    activity.switch(brain, now, "interrupted", entry, target, key)
  end
  activity.start(brain, now)
end

local function is_awake(brain, link, contents)
  if not contents.when then return true end
  local awake, faults = settle.evaluate(brain, link.awake[contents])
  if faults then
    guard.report(brain, fault.message(packages.locate(contents, contents.when.place), link.labels, faults[1]))
  end
  return awake
end

local function call_handler(brain, handler, data)
  return activity.resolve(brain._options.actions, "brain:emit", "the handler", handler)(brain, data)
end

---@param brain whim.Brain
---@param event string
---@param data any
function orders.emit(brain, event, data)
  settle.apply(brain)
  -- Who hears is settled first, since a handler may change what the brain holds.
  local link, listeners = brain._entry.link, nil
  for _, contents in ipairs(link.packages) do
    if contents.on[event] and is_awake(brain, link, contents) then
      listeners = listeners or {}
      listeners[#listeners + 1] = contents
    end
  end
  if not listeners then return end
  for _, contents in ipairs(listeners) do
    local ok, problem =
      pcall(named_actions.permit, "brain:emit", brain._options.actions, contents.mod_action, brain.agent)
    if ok then
      ok, problem = guard.call(brain, call_handler, brain, contents.on[event], data)
    end
    if not ok then
      guard.report_raised(
        brain,
        contents,
        ("%s, on %s"):format(tostring(contents.place), text.quote(event)),
        problem
      )
    end
  end
end

return orders
