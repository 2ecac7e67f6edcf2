-- Explains a think, by making it on a copy of the agent with nothing skipped.
local Row = require "whim.agent.row"
local core = require "whim.backend"
local fault = require "whim.expression.fault"
local holdings = require "whim.agent.holdings"
local identity = require "whim.support.identity"
local loadouts = require "whim.plan.loadout"
local marks = require "whim.plan.marks"
local merge = require "whim.support.merge"
local order = require "whim.support.order"
local packages = require "whim.package.class"
local plans = require "whim.plan"
local priority = require "whim.package.priority"
local reasons = require "whim.explain.reasons"
local refresh = require "whim.agent.refresh"
local report = require "whim.explain.report"
local source = require "whim.expression.source"
local targets = require "whim.agent.targets"
local text = require "whim.support.text"
local typos = require "whim.explain.typos"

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
---@field rank number
---@field status whim.OptionStatus
---@field reason string the status, in words
---@field current boolean whether it was before this think
---@field momentum number what that adds
---@field priority number the product of `priorities`
---@field priorities { name: string, multiplier: number }[]
---@field considerations whim.ExplainedConsideration[]
---@field error? string
---@field missing? string[] the fields in its `when` that were nil
---@field _key any its target's
---@field _decision whim.Decision
---@field _condition? whim.Source the one that ruled it out
---@field _position integer of the target in its list; 0 for none

---@class whim.Explanation
---@field choice? string
---@field target? any
---@field held? "commit"|"force" what keeps the choice whatever the scores
---@field options whim.ExplainedOption[] best first
---@field errors string[]
---@field _warnings? string[]
---@field _agent whim.Agent the copy that was explained
local Explanation = { __name = "whim.explanation", __tostring = report.table }

local explain = {}

local FAULT, RESPONSE, RULE = 0, 1, 2

local NONE = {}

--- An agent that is ready to think at `now`, has a row of its own, and runs no callbacks.
---@param agent whim.Agent
---@param now number
---@return whim.Agent
function explain.rehearsal(agent, now)
  local copy, state = setmetatable(merge(agent), Row), agent:_read()
  copy._holdings = holdings.copy(agent._holdings or agent:_first_holdings())
  copy._rng, copy._activity, copy._busy, copy._pending = agent._rng:_copy(), false, false, false
  copy._target, copy._key = state.target or false, state.key or false
  copy:_write(agent._loadout, state)
  copy:_advance(now)
  refresh.for_think(copy)
  return copy
end

local function list_considerations(decision, responses)
  local list = {}
  for i, each in ipairs(decision.considerations) do
    local response = responses[i] or {}
    list[i] = {
      name = each.name or source.written(each.input) or "consideration " .. i,
      input = response[3],
      x = response[4],
      y = response[5],
      add = each.add,
      rank = each.rank,
      clamped = each.from and not each.range and response[3] and response[3] ~= response[4] or nil,
    }
  end
  return list
end

-- Whether something that is kept for the target `kept` reaches an option, as the core would have it.
local function reaches_target(state, option, kept)
  local key, decision = option._key, option._decision
  if key == nil or rawequal(kept, key) then return key ~= nil end
  local _, index = loadouts.find(state.loadout, option.package, option.decision)
  local marked = state.loadout.marks and state.loadout.marks[index]
  if state.keys[decision][kept] or not identity.same(kept, key) then return false end
  if not (marked and marked[kept]) then return true end
  for _, mark in ipairs(not marked[key] and marks.like(state.loadout.marks, index, key) or NONE) do
    if rawequal(mark.key, kept) then return true end
  end
  return false
end

local function applies(state, option, rule, held)
  local decision = option._decision
  if not priority.reaches(rule, decision) then return false end
  if priority.is_conditional(rule) then
    local plan, term = plans.of_rule(rule, decision.owner)
    if not held[plan.terms[type(term) == "table" and term[decision] or term]] then return false end
  end
  if rule.target == nil then return true end
  local kept = targets.key(state.agent, decision, rule.target)
  return kept ~= nil and reaches_target(state, option, kept)
end

local function find_retry(state, option)
  for _, retry in ipairs(state.agent._holdings.retries) do
    local is_its = retry.package == option.package and retry.decision == option.decision
    if is_its and (retry.key == nil or reaches_target(state, option, retry.key)) then return retry end
  end
end

local function judge(state, option, veto, held)
  for _, rule in ipairs(state.rules) do
    if applies(state, option, rule, held) then
      table.insert(option.priorities, { name = priority.label(rule), multiplier = rule.multiplier })
      option.priority = option.priority * rule.multiplier
    end
  end
  if veto == -1 then return reasons.cooldown(option, state.row.ended[option._decision], state.now) end
  local term = veto > 0 and loadouts.term(state.loadout, veto) or nil
  reasons.exclusion(
    option,
    term,
    state.agent._holdings.penalties[option._decision.uid],
    find_retry(state, option),
    state.now
  )
end

local function read_option(state, record, details)
  local decision = state.decisions[record[2]]
  local scored = record[6] == 0 and (record[3] > 0 or not decision.targets)
  state.keys[decision] = state.keys[decision] or {}
  if record[5] ~= nil and record[5] == record[5] then state.keys[decision][record[5]] = true end
  return {
    package = decision.owner.name,
    decision = decision.name,
    target = record[4],
    score = record[7],
    rank = record[8],
    momentum = record[9],
    current = record[10],
    error = details.error,
    priority = 1,
    priorities = {},
    considerations = scored and list_considerations(decision, details.responses) or {},
    _decision = decision,
    _key = record[5],
    _position = math.floor(record[3]),
  }
end

local function note_fault(state, details, record)
  local term, plan = loadouts.term(state.loadout, record[2])
  local message = fault.message(packages.locate(term.owner, term.place), plan.labels, record)
  if not state.seen[message] then table.insert(state.errors, message) end
  state.seen[message] = true
  -- A rule whose condition faults only fails to apply.
  if term.kind ~= "rule" then details.error = details.error or message end
end

local function read_options(state, records)
  local options, vetoes, held, details = {}, {}, {}, { responses = {}, rules = {} }
  for _, record in ipairs(records or NONE) do
    if record[1] == FAULT then
      note_fault(state, details, record)
    elseif record[1] == RESPONSE then
      details.responses[loadouts.term(state.loadout, record[2]).index] = record
    elseif record[1] == RULE then
      details.rules[loadouts.term(state.loadout, record[2])] = true
    else
      local i = #options + 1
      options[i], vetoes[i], held[i] = read_option(state, record, details), record[6], details.rules
      details = { responses = {}, rules = {} }
    end
  end
  for i, option in ipairs(options) do
    judge(state, option, vetoes[i], held[i])
  end
  return options
end

local function find_chosen(state, options, index, position)
  local agent, forced = state.agent, state.row.forced
  local decision = forced and agent._decision or state.decisions[index]
  for _, option in ipairs(options) do
    local is_choice = forced and option.current or not forced and option._position == position
    if option._decision == decision and is_choice then return option end
  end
  if not forced then return nil end
  -- An order may name what is not among the options at all.
  local record = { 0, state.row.current, 0, state.row.target, state.row.key, -2, 0, decision.rank, 0, true }
  options[#options + 1] = read_option(state, record, NONE)
  judge(state, options[#options], 0, NONE)
  return options[#options]
end

local function is_better(a, b)
  local a_competes, b_competes = reasons.COMPETING[a.status] or false, reasons.COMPETING[b.status] or false
  if a_competes ~= b_competes then return a_competes end
  if a_competes and a.rank ~= b.rank then return a.rank > b.rank end
  if a.score ~= b.score then return a.score > b.score end
  return a.status == "chosen" and b.status ~= "chosen"
end

local function trace_brain(copy)
  local loadout = copy._loadout
  return core.explain(
    copy._row,
    copy._now,
    copy.agent,
    copy.world,
    loadout.params,
    copy._key,
    loadout.marks,
    copy._rng
  )
end

local function add_unmatched(messages, state)
  for _, rule in ipairs(state.rules) do
    local reason, nearest = reasons.unmatched(rule, state.decisions)
    local advice = nearest and ("did you mean %s?"):format(text.quote(nearest)) or "is a package not held?"
    messages[#messages + 1] = reason and ("%s: %s (%s)"):format(tostring(rule.place), reason, advice)
  end
end

local function explain_copy(copy, now, trace)
  local state = {
    agent = copy,
    loadout = copy._loadout,
    decisions = loadouts.decisions(copy._loadout),
    row = copy:_read(),
    now = now,
    rules = holdings.rules(copy._holdings --[[@as whim.Holdings]], now),
    errors = {},
    seen = {},
    keys = {},
  }
  local records, index, position, changed, committed = trace(copy)
  local options = read_options(state, records)
  local chosen = find_chosen(state, options, index, position)
  local held = state.row.forced and "force" or committed and not changed and "commit" or nil
  reasons.contest(options, chosen, held, now - state.row.started)
  local explanation = {
    choice = chosen and chosen.decision,
    target = chosen and chosen.target,
    held = held,
    options = order.sorted(options, is_better),
    errors = state.errors,
    _agent = copy,
  }
  return setmetatable(explanation, Explanation), state
end

---@param agent whim.Agent
---@param now number
---@param trace? fun(copy: whim.Agent): ... stands in for `core.explain`
---@return whim.Explanation
function explain.agent(agent, now, trace)
  local copy = explain.rehearsal(agent, now)
  local explanation, state = explain_copy(copy, now, trace or trace_brain)
  -- A crowd that is filled by hand has columns, and no objects to look into.
  local has_objects = not trace or type(copy.agent) == "table" or type(copy.agent) == "userdata"
  if has_objects then typos.find(copy, explanation.options) end
  explanation._warnings = {}
  add_unmatched(explanation._warnings, state)
  return explanation
end

--- For a watcher: what a brain that is ready to think will choose. It costs a think, where `explain` costs dozens.
---@param brain whim.Brain
---@param now number
---@return whim.Decision?
---@return any target
---@return any key
---@return any[][]? faults
function explain.foresee(brain, now)
  local loadout = brain._loadout
  local row, rng = Row._new(loadout, brain._options, 0), brain._rng:_copy()
  core.row_write(row, core.row_read(brain._row))
  local _, target, index, key, changed, faults =
    core.think(row, now, brain.agent, brain.world, loadout.params, brain._key, loadout.marks, rng)
  if not changed then
    return brain._decision or nil, target or brain._target or nil, brain._key or nil, faults
  end
  return index > 0 and loadouts.decision(loadout, index) or nil, target, key, faults
end

--- For a watcher, which needs no more than the scores.
---@param brain whim.Brain
---@param now number
---@return whim.Explanation
function explain.watched(brain, now)
  return (explain_copy(explain.rehearsal(brain, now), now, trace_brain))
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
  local best
  for _, option in ipairs(explanation.options) do
    if option.decision == name and (not best or option.status == "chosen" or best.status == "replaced") then
      best = option
    end
  end
  -- What rules out a whole decision rules out each of its targets.
  if target == nil or not best or best._decision.targets and best._position == 0 then
    return reasons.why_not(name, best)
  end
  local option = find_target(explanation, name, target)
  return option and reasons.why_not(name, option) or reasons.not_listed(name, best._decision)
end

return explain
