-- Explains a think, by making it on a copy of the brain with nothing skipped.
local core = require "whim.backend"
local decide = require "whim.brain.decide"
local fault = require "whim.expression.fault"
local ledger = require "whim.brain.ledger"
local merge = require "whim.support.merge"
local order = require "whim.support.order"
local packages = require "whim.package.class"
local priority = require "whim.package.priority"
local reasons = require "whim.brain.reasons"
local report = require "whim.brain.report"
local settle = require "whim.brain.settle"
local slips = require "whim.brain.slips"
local source = require "whim.expression.source"
local text = require "whim.support.text"

---@class whim.ExplainedConsideration
---@field name string its name, or failing that its expression
---@field input? number nil after an error
---@field x? number
---@field y? number
---@field add? number
---@field rank? number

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
local Explanation = { __name = "whim.explanation", __tostring = report.table }

local explain = {}

local FAULT, RESPONSE, RULE = 0, 1, 2

--- A brain that is ready to think at `now`, shares no state with this one, and runs no callbacks.
---@param brain whim.Brain
---@param now number
---@return whim.Brain
function explain.rehearsal(brain, now)
  local copy = merge(brain) --[[@as whim.Brain]]
  copy._ledger = brain._ledger and ledger.copy(brain._ledger)
  copy._rng, copy._activity, copy._busy = brain._rng:_copy(), false, false
  copy._row = settle.move_row(copy, ledger.of(copy), copy._entry.link)
  ledger.touch(copy)
  settle.advance(copy, now)
  decide.prepare(copy)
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
    }
  end
  return list
end

local function list_priorities(state, entry, key, applied)
  local list, product = {}, 1
  for _, rule in ipairs(state.rules) do
    local applies = applied[rule]
    if state.folded[rule] and priority.reaches(rule, entry.decision) then
      applies = rule.target == nil
        or (key ~= nil and rawequal(settle.key_of(state.brain, entry, rule.target), key))
    end
    if applies then
      list[#list + 1], product =
        { name = priority.label(rule), multiplier = rule.multiplier }, product * rule.multiplier
    end
  end
  return list, product
end

local function read_option(state, record, details)
  local entry = state.link.entries[record[2]]
  local veto = state.link.terms[record[6]]
  local scored = record[6] == 0 and (record[3] > 0 or not entry.decision.targets)
  local option = {
    package = entry.owner.name,
    decision = entry.name,
    target = record[4],
    score = record[7],
    rank = record[8],
    momentum = record[10],
    current = record[11],
    error = details.error,
    considerations = scored and list_considerations(entry.decision, details.responses) or {},
    _decision = entry.decision,
    _position = math.floor(record[3]),
  }
  option.priorities, option.priority = list_priorities(state, entry, record[5], details.rules)
  if record[6] == -1 then
    reasons.cooldown(option, core.row_ended(state.brain._row, entry.index), state.now)
  else
    reasons.exclusion(option, veto, state.own, record[5], state.now)
  end
  return option
end

local function note_fault(state, details, record)
  local term = state.link.terms[record[2]]
  local message = fault.message(packages.locate(term.owner, term.place), state.link.labels, record)
  if not state.seen[message] then table.insert(state.errors, message) end
  state.seen[message] = true
  -- A rule whose condition faults only fails to apply.
  if term.kind ~= "rule" then details.error = details.error or message end
end

local function read_options(state, records)
  local options, details = {}, { responses = {}, rules = {} }
  for _, record in ipairs(records or {}) do
    if record[1] == FAULT then
      note_fault(state, details, record)
    elseif record[1] == RESPONSE then
      details.responses[state.link.terms[record[2]].index] = record
    elseif record[1] == RULE then
      details.rules[state.evaluated[state.link.terms[record[2]].index]] = true
    else
      options[#options + 1] = read_option(state, record, details)
      details = { responses = {}, rules = {} }
    end
  end
  return options
end

local function find_chosen(state, options, index, position)
  local copy = state.brain
  local entry = state.own.forced and copy._entry or state.link.entries[index]
  for _, option in ipairs(options) do
    local is_choice = state.own.forced and option.current
      or not state.own.forced and option._position == position
    if entry and option._decision == entry.decision and is_choice then return option end
  end
  if not state.own.forced then return nil end
  -- An order may name what is not among the options at all.
  local record =
    { 0, entry.index, 0, copy._target or nil, copy._key or nil, -2, 0, entry.decision.rank, 1, 0, true }
  options[#options + 1] = read_option(state, record, { responses = {}, rules = {} })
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
  return core.explain(
    copy._row,
    copy._now,
    copy.agent,
    copy.world,
    copy._params,
    copy._key,
    copy._marks,
    copy._rng
  )
end

local function add_unmatched(messages, copy, now)
  local decisions = {}
  for i, entry in ipairs(copy._entry.link.entries) do
    decisions[i] = entry.decision
  end
  for _, rule in ipairs(ledger.rules(copy._ledger, now)) do
    local reason, nearest = reasons.unmatched(rule, decisions)
    local advice = nearest and ("did you mean %s?"):format(text.quote(nearest)) or "is a package not held?"
    messages[#messages + 1] = reason and ("%s: %s (%s)"):format(tostring(rule.place), reason, advice)
  end
end

local function explain_copy(copy, now, trace)
  local state = {
    brain = copy,
    own = copy._ledger,
    link = copy._entry.link,
    now = now,
    rules = ledger.rules(copy._ledger --[[@as whim.Ledger]], now),
    errors = {},
    seen = {},
    folded = {},
  }
  local evaluated, folded = settle.sort_rules(state.own, now)
  state.evaluated = evaluated
  for _, rule in ipairs(folded) do
    state.folded[rule] = true
  end
  local records, index, position, changed, committed = trace(copy)
  local options = read_options(state, records)
  local chosen = find_chosen(state, options, index, position)
  local held = state.own.forced and "force" or committed and not changed and "commit" or nil
  reasons.contest(options, chosen, held, now - select(2, core.row_read(copy._row)))
  return setmetatable({
    choice = chosen and chosen.decision,
    target = chosen and chosen.target,
    held = held,
    options = order.sorted(options, is_better),
    errors = state.errors,
  }, Explanation)
end

---@param place string
---@param brain whim.Brain
---@param now number
---@param trace? fun(copy: whim.Brain): ... stands in for `core.explain`
---@return whim.Explanation
function explain.brain(place, brain, now, trace)
  if core.row_busy(brain._row) then decide.refuse_reentry(place) end
  local copy = explain.rehearsal(brain, now)
  local explanation = explain_copy(copy, now, trace or trace_brain)
  -- A crowd that is filled by hand has columns, and no objects to look into.
  local has_objects = not trace or type(copy.agent) == "table" or type(copy.agent) == "userdata"
  explanation._warnings = has_objects and slips.find(copy, explanation.options, now) or {}
  add_unmatched(explanation._warnings, copy, now)
  return explanation
end

--- For a watcher. Its brain is ready to think, so only the generator needs copying.
---@param brain whim.Brain
---@param now number
---@return whim.Explanation
function explain.watched(brain, now)
  return explain_copy(merge(brain, { _rng = brain._rng:_copy() }), now, trace_brain)
end

explain.why_not, explain.not_held = reasons.why_not, reasons.not_held

return explain
