-- Explains a think, by tracing it on a copy of the agent.
local Row = require "whim.agent.row"
local core = require "whim.backend"
local holdings = require "whim.agent.holdings"
local host = require "whim.support.host"
local identity = require "whim.support.identity"
local merge = require "whim.support.merge"
local order = require "whim.support.order"
local reasons = require "whim.explain.reasons"
local refresh = require "whim.agent.refresh"
local report = require "whim.explain.report"
local targets = require "whim.agent.targets"
local text = require "whim.support.text"
local times = require "whim.agent.times"
local traces = require "whim.explain.trace"
local typos = require "whim.explain.typos"
local validate = require "whim.support.validate"

---@class whim.ExplainedConsideration
---@field name string its name, or failing that its expression
---@field input? number nil after an error
---@field x? number
---@field y? number
---@field add? number
---@field rank? number
---@field clamped? boolean whether the input is outside 0 to 1, and was held there for want of a `range`

---@class whim.ExplainedOption
---@field package string
---@field decision string
---@field target? any
---@field score number
---@field weight? number nil if it is an input that was not read
---@field rank? number the same
---@field status whim.OptionStatus
---@field reason string the status, in words
---@field current boolean whether it was before this think
---@field momentum number what that adds
---@field priority number the product of `priorities`
---@field priorities { name: string, multiplier: number }[]
---@field considerations whim.ExplainedConsideration[]
---@field error? string
---@field missing? string[] the fields in its `when`, or its claim's `on`, that were nil
---@field _typos? string[] the same, in words
---@field _key any its target's
---@field _place? integer of that in the trace's values
---@field _target_place? integer of the target itself there
---@field _decision whim.Decision
---@field _conditions_held? table<whim.Term, boolean> of priorities
---@field _veto? whim.Term the condition that ruled it out
---@field _is_cooling? boolean whether a cooldown did
---@field _ended? number when its decision last did
---@field _cooldown? number the length of that
---@field _first_rank? number what an input gave, before any consideration raised it
---@field _retry? whim.DecisionNote that it waits for
---@field _penalty? integer how many more thinks it sits out
---@field _position integer of the target in its list; 0 for none

---@class whim.Explanation
---@field choice? string
---@field target? any
---@field held? "commit"|"force" what keeps the choice whatever the scores
---@field options whim.ExplainedOption[] best first
---@field errors string[]
---@field _top? integer
---@field _warnings string[]
---@field _agent whim.Agent the copy that was explained
local Explanation = { __name = "whim.explanation", __tostring = report.table }

---@class whim.ExplainOptions
---@field top? integer how many of each decision's best targets to keep

local explain = {}

local TOP, TIMES = { whole = true, min = 1 }, { "commit", "cooldown", "retry" }

local function ignore() end

-- An agent that is ready to think at `now`, has a row of its own, runs no callbacks, and goes on after faults.
local function copy_of(agent, now)
  local copy, state = setmetatable(merge(agent), Row), agent:_read()
  copy._options = merge(agent._options, { on_error = ignore })
  copy._holdings = holdings.copy(agent:_held())
  copy._rng, copy._activity, copy._busy, copy._pending = agent._rng:_copy(), false, false, false
  copy._target, copy._key = state.target or false, state.key or false
  copy:_write(agent._loadout, state)
  copy:_advance(now)
  refresh.for_think(copy)
  return copy
end

explain.copy = copy_of

local function trace_brain(copy)
  local loadout, key = copy._loadout, copy._key
  return select(
    7,
    core.trace(copy._row, copy._now, copy.agent, copy.world, loadout.params, key, loadout.marks, copy)
  )
end

local function describe_considerations(option)
  for i, each in ipairs(option.considerations) do
    local written = option._decision.considerations[i]
    each.name, each.add, each.rank = reasons.consideration_name(written, i), written.add, written.rank
    each.clamped = written.from and not written.range and each.input ~= each.x or nil
  end
end

local function list_errors(trace)
  local messages, seen = {}, {}
  for _, fault in ipairs(trace.faults or {}) do
    messages[#messages + 1] = not seen[fault.message] and fault.message or nil
    seen[fault.message] = true
  end
  return messages
end

local function list_unmatched(setup)
  local messages = {}
  for _, rule in ipairs(setup.rules) do
    local reason, nearest = reasons.unmatched(rule, setup.decisions)
    local advice = nearest and ("did you mean %s?"):format(text.quote(nearest)) or "is a package not held?"
    messages[#messages + 1] = reason and ("%s: %s (%s)"):format(tostring(rule.place), reason, advice)
  end
  return messages
end

-- No trace reads a time. A cooldown or a retry is read later, when its fields may be there, and so only warns.
local function try_times(explanation)
  local tried = {}
  for _, option in ipairs(explanation.options) do
    local decision = option._decision
    for _, key in ipairs(reasons.COMPETING[option.status] and not tried[decision] and TIMES or {}) do
      if type(decision[key]) == "table" and not (key == "commit" and option.current) then
        local _, problem = times.evaluate(explanation._agent, decision, key, option.target)
        local messages = key == "commit" and explanation.errors or explanation._warnings
        messages[#messages + 1] = problem
      end
    end
    tried[decision] = true
  end
end

---@param agent whim.Agent
---@param now number
---@param trace_unit? fun(copy: whim.Agent): whim.Trace for a unit of a crowd
---@return whim.Explanation
function explain.agent(agent, now, trace_unit)
  local copy = copy_of(agent, now)
  local trace = (trace_unit or trace_brain)(copy)
  traces.complete(trace, copy)
  local think = traces.read(trace)
  for _, option in ipairs(think.options) do
    describe_considerations(option)
    option.reason = reasons.reason(option, think)
  end
  -- A crowd that is filled by hand has columns, and no objects to look into.
  local has_objects = not trace_unit or host.is_object(copy.agent)
  if has_objects then typos.find(copy, think.options) end
  local explanation = setmetatable({
    choice = think.chosen and think.chosen.decision,
    target = think.chosen and think.chosen.target,
    held = think.held,
    options = order.sorted(think.options, reasons.is_better),
    errors = list_errors(trace),
    _warnings = list_unmatched(trace.setup),
    _agent = copy,
  }, Explanation)
  if has_objects then try_times(explanation) end
  return explanation
end

--- Applies the options of `explain`.
---@param place string
---@param explanation whim.Explanation
---@param options? whim.ExplainOptions
---@return whim.Explanation
function explain.narrow(place, explanation, options)
  local top = options ~= nil and validate.keys(place, options, { "top" }, "the options").top
  if options == nil or top == nil then return explanation end
  explanation._top = validate.number(place, "top", top, TOP)
  explanation.options = report.best(explanation.options, explanation._top)
  return explanation
end

-- The very target if it is listed, and otherwise one that is the same.
local function find_target(explanation, name, target)
  local found
  for _, option in ipairs(explanation.options) do
    local key = option.decision == name and targets.key(explanation._agent, option._decision, target)
    if key and rawequal(option.target, target) then return option end
    if key and option._position > 0 and identity.same(option._key or option.target, key) then
      found = found or option
    end
  end
  return found
end

---@param explanation whim.Explanation
---@param name string
---@param target? any
---@return string
function explain.why_not(explanation, name, target)
  local best = reasons.best(explanation.options, name)
  -- What rules out a whole decision rules out each of its targets.
  if target == nil or not best or best._decision.targets and best._position == 0 then
    return reasons.why_not(name, best)
  end
  local option = find_target(explanation, name, target)
  return option and reasons.why_not(name, option) or reasons.not_listed(name, best._decision)
end

return explain
