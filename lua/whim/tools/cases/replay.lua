-- Has a real brain think a captured case again. It holds a twin of each package, with today's weights, ranks,
-- ranges and curves, whose targets are the captured options and whose inputs read what those hold.
local CONDITIONS = require("whim.package.decision").CONDITIONS
local inputs = require "whim.tools.cases.inputs"
local new_brain = require "whim.brain"
local new_package = require "whim.define"
local packages = require "whim.package.class"
local reasons = require "whim.explain.reasons"
local situation = require "whim.tools.cases.situation"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local AGAIN = "capture it again"

local function twin_decision(decision, keys)
  local considerations = {}
  for i, each in ipairs(decision.considerations) do
    considerations[i] = {
      name = reasons.consideration_name(each, i),
      input = ("target.values[%d]"):format(i),
      range = each.range and not keys[i].is_x and { inputs.range(each) } or nil,
      curve = each.curve,
      add = each.add,
      rank = each.rank,
    }
  end
  return {
    name = decision.name,
    targets = ("params.options[%d]"):format(decision.index),
    weight = type(decision.weight) == "table" and "target.weight" or decision.weight,
    rank = type(decision.rank) == "table" and "target.rank" or decision.rank,
    min_score = decision.min_score,
    compensate = decision.compensate,
    considerations = considerations,
  }
end

local twins = setmetatable({}, { __mode = "k" })

local function twin_of(contents)
  if twins[contents] then return twins[contents] end
  local decisions, keys = {}, {}
  for i, decision in ipairs(contents.decisions) do
    keys[i] = inputs.keys(decision)
    decisions[i] = twin_decision(decision, keys[i])
  end
  twins[contents] = { keys = keys, package = new_package { name = contents.name, decisions = decisions } }
  for i, twin in ipairs(packages.contents(twins[contents].package).decisions) do
    for turn, index in ipairs(inputs.order(contents.decisions[i])) do
      twin.considerations[index].turn = turn
    end
  end
  return twins[contents]
end

local function check_names(case, contents)
  local names = {}
  for i, decision in ipairs(contents.all_decisions or {}) do
    names[i], names[decision.name] = decision.name, true
  end
  for _, name in ipairs(text.names(case.captured[contents.name])) do
    if not names[name] then
      local place, hint = case.captured[contents.name][name].place, text.hint(name, names)
      validate.fail(place, "package %s has no such decision%s", text.quote(contents.name), hint)
    end
  end
end

local function find_captured(case, decision)
  local captured = case.captured[decision.owner.name][decision.name]
  if not captured then
    local message = 'it has nothing on the decision %s (%s, or add %s: { "options": [{ "out": "new" }] })'
    validate.fail(case.place, message, text.quote(decision.name), AGAIN, text.quote(decision.name))
  end
  for _, key in ipairs(text.names(CONDITIONS)) do
    local today = inputs.conditions(decision[CONDITIONS[key]])
    if captured[key] ~= today then
      local message = "its %s was %s, and is now %s (%s, or write the new one here if it gives the same)"
      validate.blame(
        captured.place,
        key,
        nil,
        message,
        key,
        text.show(captured[key]),
        text.show(today),
        AGAIN
      )
    end
  end
  return captured
end

local function target_of(option, decision, keys, id)
  local target = { id = id, values = {}, weight = option.weight, rank = option.rank, option = option }
  for i, each in ipairs(keys) do
    target.values[i] = option.inputs[each.key]
    if not target.values[i] then
      local nearest = text.nearest(each.key, text.names(option.inputs))
      local fix = nearest and ("it has %s; %s"):format(text.quote(nearest), AGAIN) or AGAIN .. ", or add one"
      validate.fail(option.place, "it has no value for the input %s (%s)", text.quote(each.key), fix)
    end
  end
  for _, key in ipairs { "weight", "rank" } do
    if type(decision[key]) == "table" and not option[key] then
      validate.fail(option.place, "it has no %s, which is now an input (%s, or add one)", key, AGAIN)
    end
  end
  return target
end

local function ruled_out(option, decision)
  return {
    package = decision.owner.name,
    decision = decision.name,
    status = option.out,
    reason = ("it was ruled out when this was captured (%s)"):format(text.plain(option.out)),
    _position = option.target or 0,
    _decision = decision,
  }
end

-- Gives the brain one package's options. Adds those that are ruled out, and the current one, to `seen`.
local function grant(brain, case, contents, seen)
  local twin, lists = twin_of(contents), {}
  brain:add_package(twin.package, { params = { options = lists } })
  for i, decision in ipairs(contents.decisions) do
    lists[i] = {}
    for _, option in ipairs(find_captured(case, decision).options) do
      seen.count = seen.count + 1
      local target = not option.out and target_of(option, decision, twin.keys[i], seen.count) or nil
      table.insert(target and lists[i] or seen.out, target or ruled_out(option, decision))
      if target and option.priority ~= 1 then
        local key = option.priority > 1 and "boost" or "cut"
        brain:add_priority { [key] = option.priority, decision = decision.name, target = target }
      end
      if option.current and seen.current then validate.fail(option.place, "two options are current") end
      if option.current and (target or case.held) then
        brain.momentum = option.momentum
        target = target or { id = seen.count, option = option }
        seen.current = { _decision = packages.contents(twin.package).decisions[i], target = target }
      end
    end
  end
end

--- The explanation's options are those of the real packages. Raises if the case does not fit them.
---@param case table
---@param given whim.Contents[] which have their names as keys too
---@return whim.Explanation
return function(case, given)
  if case.error then
    local message = "an input failed when this was captured: %s (mend the input, and %s)"
    validate.blame(case.place, "error", nil, message, text.plain(case.error), AGAIN)
  end
  local brain, seen = new_brain { seed = 1 }, { count = 0, out = {} }
  for _, name in ipairs(text.names(case.captured)) do
    if not given[name] then
      local hint = text.hint(name, text.names(given), "name its file too")
      local message = "the brain held the package %s, which is not given%s"
      validate.blame(case.place, "captured", nil, message, text.quote(name), hint)
    end
    check_names(case, given[name])
    grant(brain, case, given[name], seen)
  end
  if case.held and not seen.current then
    validate.blame(case.place, "held", nil, "it is held, but no option is current")
  end
  if seen.current then situation.start(brain, seen.current, 0, case.held ~= nil) end
  local explanation, options = brain:explain(0), {}
  for _, option in ipairs(explanation.options) do
    if option.target then
      option._decision = given[option.package].by_name[option.decision]
      option._position, options[#options + 1] = option.target.option.target or 0, option
    end
    if option.status == "waiting" and case.held == "commit" then
      option.reason = "the brain was committed to " .. text.quote(explanation.choice --[[@as string]])
    end
  end
  for _, option in ipairs(seen.out) do
    options[#options + 1] = option
  end
  explanation.options = options
  return explanation
end
