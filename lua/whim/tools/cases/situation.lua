-- Puts a new brain in the situation that a case has written out, and has it explain its think.
local Claims = require "whim.agent.claims"
local fault = require "whim.expression.fault"
local marks = require "whim.sandbox.marks"
local new_brain = require "whim.brain"
local merge = require "whim.support.merge"
local plans = require "whim.plan"
local priority = require "whim.package.priority"
local reasons = require "whim.explain.reasons"
local refresh = require "whim.agent.refresh"
local source = require "whim.expression.source"
local targets = require "whim.agent.targets"
local text = require "whim.support.text"
local typos = require "whim.explain.typos"
local validate = require "whim.support.validate"

local situation = {}

local NONE = {}

local function do_nothing() end

-- What the brain remembers, once it has taken up its packages.
local function state_of(brain, now)
  brain:_advance(now)
  refresh.apply(brain)
  return brain:_read()
end

--- Makes an explained option the brain's current one, and runs no callback.
---@param brain whim.Brain
---@param option { _decision: whim.Decision, target: any, rank?: number }
---@param started number
---@param is_forced boolean
function situation.start(brain, option, started, is_forced)
  local state = state_of(brain, started)
  state.decision, state.started, state.rank, state.forced =
    option._decision, started, option.rank or 0, is_forced
  brain:_write(brain._loadout, state)
  brain._target, brain._key =
    option.target or false, targets.key(brain, option._decision, option.target) or false
end

--- The option of a decision that has the target at `position`, or the one that stands for all its targets.
---@param case table
---@param options whim.ExplainedOption[]
---@param name string
---@param key "target"|"current_target" the case's key that gives the position
---@return whim.ExplainedOption
function situation.find(case, options, name, key)
  local position, count, plain = case[key], 0, nil
  for _, option in ipairs(options) do
    if option.decision == name and option.status ~= "replaced" then
      if option._position == position then return option end
      -- What rules out a whole decision leaves its list unread, so any place may be in it.
      local is_unread = option._decision.targets and option.status ~= "no_targets"
      if option._position > 0 then
        count = count + 1
      elseif is_unread or not rawget(case, key) then
        plain = plain or option
      end
    end
  end
  if not plain then
    validate.blame(case.place, key, nil, "%s has no target %d (it has %d)", text.quote(name), position, count)
  end
  return plain --[[@as whim.ExplainedOption]]
end

local function remember(brain, case, options)
  local state = state_of(brain, case.now - case.elapsed)
  for _, option in ipairs(options) do
    local since = (case.since or NONE)[option.decision]
    state.ended[option._decision] = since and case.now - since
  end
  brain:_write(brain._loadout, state)
  local current = case.current and situation.find(case, options, case.current, "current_target")
  if current then situation.start(brain, current, case.now - case.elapsed, false) end
end

-- The inputs that a think read for an option, each with its package and its decision, if it has one.
local function inputs_read(option, packages)
  local decision, read = option._decision, {}
  local function add(input, owner)
    read[#read + 1] = input and { input, owner or decision.owner, not owner and decision or nil }
  end
  add(decision.owner.when, decision.owner)
  if option.status == "asleep" or option.status == "replaced" or option.status == "cooldown" then
    return read
  end
  if option._position > 0 or option.status == "no_targets" then add(decision.targets) end
  for _, conditions in ipairs { decision.conditions, not option.current and decision.start_conditions or nil } do
    for _, condition in ipairs(conditions) do
      for _, part in ipairs(source.conjuncts(condition)) do
        add(part)
        if option._veto and option._veto.written == source.written(part) then return read end
      end
    end
  end
  if not reasons.SCORED[option.status] then return read end
  add(type(decision.weight) == "table" and decision.weight or nil)
  add(type(decision.rank) == "table" and decision.rank or nil)
  for _, each in ipairs(decision.considerations) do
    add(each.input)
  end
  for _, contents in ipairs(packages) do
    for _, rule in ipairs(contents.rules) do
      if priority.reaches(rule, decision) then
        add(contents.when, contents)
        add(not contents.when and rule.when or nil, contents)
      end
    end
  end
  return read
end

-- A nil is false in a game. In a case it is more likely forgotten or misspelt, and would pass for a wrong reason.
local function refuse_missing(case, explanation, packages)
  for _, option in ipairs(explanation.options) do
    for _, each in ipairs(inputs_read(option, packages)) do
      local chain = typos.missing(explanation._agent, option.target, each[1], each[2], each[3])
      if chain then
        local question = fault.did_you_mean(chain.owner, chain.key)
        local fix = question ~= "" and question or " (give it a value; for none, false or an empty list)"
        validate.fail(
          case.place,
          "%s: %s is missing%s",
          tostring(each[1].place),
          text.plain(chain.written),
          fix
        )
      end
    end
  end
end

-- A grant may give any param. In a case, one that no package declares or reads is more likely misspelt.
local function check_params(case, packages)
  local known = {}
  for _, contents in ipairs(packages) do
    known = merge(known, contents.params)
    for _, decision in ipairs(contents.decisions) do
      known = merge(known, decision.params)
    end
    for _, tree in pairs(plans.of(contents).labels.written) do
      local key = type(tree) == "table"
        and tree[1]
        and tree[1].kind == "name"
        and tree[1].name == "params"
        and (tree.kind == "field" and tree.name or tree.kind == "index" and tree[2].value)
      if key then known[key] = true end
    end
  end
  for _, name in ipairs(text.names(case.params)) do
    if known[name] == nil then
      local question = fault.did_you_mean(known, name)
      local fix = question ~= "" and question or " (remove it, or give it a default in the package's params)"
      validate.blame(case.place, "params", name, "no package has the param %s%s", text.quote(name), fix)
    end
  end
end

--- Raises if an input fails, or reads a field that the case lacks.
---@param case table
---@param packages whim.Contents[]
---@return whim.Explanation
function situation.explain(case, packages)
  if case.params then check_params(case, packages) end
  local actions = {}
  local brain = new_brain {
    agent = case.agent or {},
    world = case.world or {},
    actions = actions,
    claims = Claims._new(),
    momentum = case.momentum,
    seed = 1,
  }
  for _, contents in ipairs(packages) do
    for _, name in ipairs(marks.names(contents.package)) do
      actions[name] = do_nothing
    end
    brain:add_package(contents.package, { params = case.params })
  end
  local explanation = brain:explain(case.now)
  if case.current or case.since then
    remember(brain, case, explanation.options)
    explanation = brain:explain(case.now)
  end
  if explanation.errors[1] then validate.fail(case.place, "%s", explanation.errors[1]) end
  refuse_missing(case, explanation, packages)
  return explanation
end

return situation
