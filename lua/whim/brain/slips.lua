-- Finds what is legal but looks like a slip: a misspelt field, targets that are no list, a method that
-- is never called. It reads the game's state again, so the recorder's explanations go without.
local fault = require "whim.expression.fault"
local ledger = require "whim.brain.ledger"
local packages = require "whim.package.class"
local peek = require "whim.expression.peek"
local text = require "whim.support.text"

local slips = {}

local function package_params(brain, owner)
  for index, slot in ipairs(brain._entry.link.slots) do
    if slot.owner == owner then return brain._params[index] end
  end
end

local function context_of(brain, params, target)
  return { agent = brain.agent, world = brain.world, params = params, target = target }
end

local function is_member(key, value)
  return type(key) ~= "string" or value == true or type(value) == "table" or type(value) == "userdata"
end

-- "keyed" or "object"; nil for an empty list, which may keep a count.
local function shape_of(value)
  local metatable, shape = getmetatable(value), nil
  if type(value) ~= "table" or type(metatable) == "table" and rawget(metatable, "__len") then return nil end
  for key, each in next, value do
    if key ~= "n" then
      if not is_member(key, each) then return "object" end
      shape = "keyed"
    end
  end
  return shape
end

local function why_no_targets(found)
  local subject = found.written and text.quote(found.written) or "the function's result"
  if found.value == nil then return subject .. " is nil" .. fault.did_you_mean(found.owner, found.key) end
  local shape = shape_of(found.value)
  if shape == "keyed" then
    return subject .. " has keys, but no list from 1 up (copy its entries into a list, in a targets function)"
  end
  local fix = found.written and ("use a function that returns { %s }"):format(text.plain(found.written))
  return shape and ("%s is one object, not a list (%s)"):format(subject, fix or "put it in braces")
end

local function sharpen_reason(option, context, of_package)
  if option.status == "no_targets" then
    local found = peek.value(option._decision.targets, context, of_package.params)
    local why = found and why_no_targets(found)
    if why then option.reason = option.reason .. ": " .. why end
  elseif option._condition then
    local its_context = option.status == "asleep" and of_package or context
    local found = peek.value(option._condition, its_context)
    local side = peek.nil_side(option._condition, its_context)
    if found and found.value == nil then
      option.reason = option.reason:gsub("false$", "nil") .. fault.did_you_mean(found.owner, found.key)
    elseif side then
      local question = fault.did_you_mean(side.owner, side.key)
      option.reason = ("%s: %s is nil%s"):format(option.reason, text.plain(side.written or ""), question)
    end
  end
end

local function warn_of_method(warnings, owner, condition, context)
  local found = condition and not warnings[condition] and peek.method(condition, context)
  if not found then return end
  local written = text.plain(found.written or "")
  warnings[condition] = true
  warnings[#warnings + 1] = ("%s: %s is a function, which always counts as true (%s %s() end)"):format(
    packages.locate(owner, condition.place),
    written,
    "an expression calls nothing; write when = function(agent, target, world, params) return",
    (written:gsub("%.([^.]*)$", ":%1"))
  )
end

--- Adds to the options' reasons what can be told of their cause.
---@param brain whim.Brain the copy that was explained
---@param options whim.ExplainedOption[]
---@param now number
---@return string[] warnings
function slips.find(brain, options, now)
  local warnings = {}
  for _, option in ipairs(options) do
    local entry = brain._entry.link.by_uid[option._decision.uid]
    local context = context_of(brain, brain._params[entry.slot], option.target)
    local of_package = context_of(brain, package_params(brain, entry.owner))
    sharpen_reason(option, context, of_package)
    warn_of_method(warnings, entry.owner, entry.owner.when, of_package)
    for _, condition in ipairs(entry.decision.conditions) do
      warn_of_method(warnings, entry.owner, condition, context)
    end
  end
  for _, rule in ipairs(ledger.rules(ledger.of(brain), now)) do
    warn_of_method(warnings, rule.owner, rule.when, context_of(brain, package_params(brain, rule.owner)))
  end
  return warnings
end

return slips
