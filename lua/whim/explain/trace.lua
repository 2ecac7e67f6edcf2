-- Reads the trace of a think (csrc/core/score/trace.h), for `explain` and for the recorder.
--
-- `complete` takes from the agent, at once, all that may have changed by the time that `read` is called.
local core = require "whim.backend"
local holdings = require "whim.agent.holdings"
local identity = require "whim.support.identity"
local loadouts = require "whim.plan.loadout"
local marks = require "whim.support.marks"
local merge = require "whim.support.merge"
local plans = require "whim.plan"
local priority = require "whim.package.priority"
local reasons = require "whim.explain.reasons"
local targets = require "whim.agent.targets"

---@class whim.Trace
---@field numbers string|number[]
---@field values any[] targets and ids, and last, the target of an order
---@field rows? table<string, integer> in a crowd: those of the units among its values that were filled by hand
---@field faults? table[] each a whim.Fault, until `complete` replaces it by its `message` and its term's `kind`
---@field held? "commit"|"force"|"error" what kept the choice
---@field setup whim.TraceSetup
---@field hits? table<whim.Aim, table<integer, boolean>> the places in `values` of its very target (true), and of copies

--- A rule or a retry that is on one target of a decision.
---@alias whim.Aim { cause: table, decision: whim.Decision, key: any }

--- What the agent thought with. Many traces share one.
---@class whim.TraceSetup
---@field loadout whim.Loadout
---@field core userdata the loadout's, which more priorities would replace
---@field method whim.Method
---@field decisions whim.Decision[]
---@field rules whim.Rule[]
---@field retries whim.DecisionNote[]
---@field penalties table<string, integer> thinks left, by uid
---@field aims whim.Aim[]

---@class whim.TracedThink
---@field now number
---@field started number when the current option did
---@field start_rank number
---@field start_share number of the best score, then; -1 unless its action is running
---@field commit? number the length of its commitment
---@field held? "commit"|"force"|"error"
---@field options whim.ExplainedOption[] in the order of their decisions
---@field chosen? whim.ExplainedOption

local traces = {}

local NONE, COOLDOWN = {}, -1

local function add_aim(setup, decision, cause, key)
  if decision and key ~= nil then
    table.insert(setup.aims, { cause = cause, decision = decision, key = key })
  end
end

local function new_setup(agent)
  local own, loadout = agent._holdings or agent:_first_holdings(), agent._loadout
  local setup = {
    loadout = loadout,
    core = loadout.core,
    method = agent._options.select,
    decisions = loadouts.decisions(loadout),
    rules = holdings.rules(own, agent._now),
    retries = merge(own.retries),
    penalties = {},
    aims = {},
  }
  for uid, penalty in pairs(own.penalties) do
    setup.penalties[uid] = penalty.left > 0 and penalty.left or nil
  end
  for _, retry in ipairs(own.retries) do
    add_aim(setup, loadouts.find(loadout, retry.package, retry.decision), retry, retry.key)
  end
  for _, rule in ipairs(setup.rules) do
    for _, decision in ipairs(rule.target ~= nil and setup.decisions or NONE) do
      if priority.reaches(rule, decision) then
        add_aim(setup, decision, rule, targets.key(agent, decision, rule.target))
      end
    end
  end
  return setup
end

local function new_option(decision, position)
  return {
    package = decision.owner.name,
    decision = decision.name,
    score = 0.0,
    weight = type(decision.weight) == "number" and decision.weight + 0.0 or nil,
    rank = type(decision.rank) == "number" and decision.rank + 0.0 or nil,
    momentum = 0.0,
    priority = 1,
    priorities = {},
    considerations = {},
    _decision = decision,
    _position = decision.targets and position or 0,
  }
end

-- The priorities whose condition held, the faults, and the veto. Returns whether there is none of that.
local function read_conditions(reader, option)
  local take, loadout = reader.take, reader.loadout
  for term in reader.take_term do
    option._conditions_held = option._conditions_held or {}
    option._conditions_held[loadouts.term(loadout, term)] = true
  end
  local faults_before, fault_count, veto = reader.fault_count, take(), take()
  for i = faults_before + 1, fault_count do
    -- A rule whose condition faults only fails to apply, and a faulty search may leave the current target.
    local kind = reader.faults[i].kind
    local is_spared = kind == "rule" or kind == "targets" and option._position > 0
    if not is_spared then option.error = option.error or reader.faults[i].message end
  end
  reader.fault_count, option._is_cooling = fault_count, veto == COOLDOWN
  option._veto = veto > 0 and loadouts.term(loadout, veto) or nil
  return veto == 0
end

local function read_score(reader, option, first_term, place)
  local take, decision = reader.take, option._decision
  local id = take()
  option._place = decision.id and id or place
  option._key, option.score, option.rank = reader.values[option._place], take(), take()
  local weight = type(decision.weight) == "table" and take()
  local rank = type(decision.rank) == "table" and take()
  if weight and weight == weight then option.weight = weight end
  if rank then option._first_rank = rank end
  if option.error and (rank or weight) then option.rank = not rank and decision.rank + 0.0 or nil end
  for i = 1, #decision.considerations do
    local index, input, x, y = loadouts.term(reader.loadout, first_term + i - 1).index, take(), take(), take()
    ---@cast index integer
    option.considerations[index] = y == y and { input = input, x = x, y = y } or {}
  end
end

local function new_reader(trace)
  local numbers, at = core.trace_numbers(trace.numbers), 0
  local reader =
    { loadout = trace.setup.loadout, values = trace.values, faults = trace.faults, fault_count = 0 }
  function reader.take()
    at = at + 1
    return numbers[at]
  end
  function reader.take_term()
    at = at + 1
    return numbers[at] > 0 and numbers[at] or nil
  end
  return reader
end

local function decode(trace)
  local reader, options = new_reader(trace), {}
  local take = reader.take
  local now, current, current_position, momentum = take(), take(), take(), take()
  local think = { now = now, held = trace.held, options = options }
  think.started, think.start_rank, think.start_share = take(), take(), take()
  local chosen, chosen_position = take(), take()
  if trace.held == "force" then
    chosen, chosen_position = current, current_position
  end
  for index, decision in ipairs(trace.setup.decisions) do
    local ended, first_term, first_target, count = take(), take(), take(), math.floor(take())
    local length = (type(decision.commit) == "table" or type(decision.cooldown) == "table") and take()
    local cooldown = type(decision.cooldown) == "table" and length or decision.cooldown
    if index == current then think.commit = type(decision.commit) == "table" and length or decision.commit end
    for position = math.min(count, 1), count do
      local option = new_option(decision, position)
      local place = option._position > 0 and first_target + position - 1 or 0
      option.target, option._target_place = trace.values[place], place
      option.current, option._ended = index == current and position == current_position, ended
      option._cooldown = cooldown
      if read_conditions(reader, option) and position > 0 then
        read_score(reader, option, first_term, place)
        option.momentum = option.current and momentum or 0.0
      end
      if index == chosen and position == chosen_position then think.chosen = option end
      options[#options + 1] = option
    end
  end
  -- An order may name what is not among the options at all.
  if trace.held == "force" and not think.chosen then
    think.chosen = new_option(trace.setup.decisions[current], 0)
    think.chosen.current, options[#options + 1] = true, think.chosen
  end
  if trace.held == "force" and think.chosen._position == 0 then
    think.chosen.target = trace.values[#trace.values] or nil
  end
  return think
end

-- Whether an aim reaches a fresh copy of its target, as the core would have it.
local function reaches_copy(loadout, aim, copy)
  if not identity.same(aim.key, copy) then return false end
  local _, index = loadouts.find(loadout, aim.decision.owner.name, aim.decision.name)
  local marked = loadout.marks and loadout.marks[index]
  if not (marked and marked[aim.key]) then return true end
  for _, mark in
    ipairs(not marked[copy] and marks.like(loadout.marks, index --[[@as integer]], copy) or NONE)
  do
    if rawequal(mark.key, aim.key) then return true end
  end
  return false
end

-- The places of the values that may be the same as a key. Lists overlap, so a value is hashed only once.
local function find_alike(key, values, hashes)
  local hash, places = identity.hash(key), {}
  for place = 1, #values do
    local value = values[place]
    if hashes[value] == nil and value == value then hashes[value] = identity.hash(value) or false end
    if hashes[value] == hash or rawequal(key, value) then places[#places + 1] = place end
  end
  return places
end

-- The aims of one rule share a key.
local function find_hits(values, setup)
  local hits, alike, hashes = {}, {}, {}
  for _, aim in ipairs(setup.aims) do
    local key, places = aim.key, {}
    if key == key and not alike[key] then alike[key] = find_alike(key, values, hashes) end
    for _, place in ipairs(alike[key] or NONE) do
      local is_very = rawequal(key, values[place])
      if is_very or reaches_copy(setup.loadout, aim, values[place]) then
        hits[aim], places[place] = places, is_very
      end
    end
  end
  return hits
end

--- Makes a trace independent of the agent that has just made it, and of all game objects but its `values`.
---@param trace whim.Trace
---@param agent whim.Agent
---@param setup? whim.TraceSetup that of the agent's last trace
function traces.complete(trace, agent, setup)
  local loadout = agent._loadout
  local is_good = setup and setup.core == loadout.core and setup.method == agent._options.select
  trace.setup = setup and is_good and not next(setup.penalties) and setup or new_setup(agent)
  for i, each in ipairs(trace.faults or NONE) do
    local message, term = loadouts.word_fault(loadout, each)
    trace.faults[i] = { message = message, kind = term.kind }
  end
  if trace.held == "force" then table.insert(trace.values, agent._target) end
  if trace.setup.aims[1] then trace.hits = find_hits(trace.values, trace.setup) end
end

-- For each option, the causes that are on its target. A copy is reached only if the very target is no option.
local function find_reached(options, hits)
  local reached = {}
  for aim, places in pairs(hits) do
    local found = { [true] = {}, [false] = {} }
    for _, option in ipairs(options) do
      local is_very = places[option._place]
      if is_very ~= nil and option._decision == aim.decision then table.insert(found[is_very], option) end
    end
    for _, option in ipairs(found[#found[true] > 0]) do
      reached[option] = reached[option] or {}
      reached[option][aim.cause] = true
    end
  end
  return reached
end

local function applies(rule, option, reached)
  local decision = option._decision
  if not priority.reaches(rule, decision) or rule.target ~= nil and not reached[rule] then return false end
  if not priority.is_conditional(rule) then return true end
  local plan, term = plans.of_rule(rule, decision.owner)
  return (option._conditions_held or NONE)[plan.terms[type(term) == "table" and term[decision] or term]]
end

local function add_causes(setup, option, reached)
  for _, rule in ipairs(setup.rules) do
    if applies(rule, option, reached) then
      table.insert(option.priorities, { name = priority.label(rule), multiplier = rule.multiplier })
      option.priority = option.priority * rule.multiplier
    end
  end
  for _, retry in ipairs(setup.retries) do
    local is_its = retry.package == option.package and retry.decision == option.decision
    if is_its and (retry.key == nil or reached[retry]) then option._retry = option._retry or retry end
  end
  option._penalty = setup.penalties[option._decision.uid]
end

--- Its options have all but their `reason`, and their considerations only `input`, `x` and `y`.
---@param trace whim.Trace that is complete
---@return whim.TracedThink
function traces.read(trace)
  local think = decode(trace)
  local reached = find_reached(think.options, trace.hits or NONE)
  for _, option in ipairs(think.options) do
    add_causes(trace.setup, option, reached[option] or NONE)
    option.status = reasons.status(option, think)
  end
  return think
end

return traces
