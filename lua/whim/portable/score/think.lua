-- Thinking, and evaluating one node. csrc/bind/score/think.c gives the arguments and results.
local choose = require "whim.portable.score.choose"
local evaluators = require "whim.portable.score.evaluate"
local merge = require "whim.support.merge"
local responses = require "whim.portable.score.evaluate.responses"
local rows = require "whim.portable.score.row"
local scoring = require "whim.portable.score.score"
local search = require "whim.portable.score.search"
local think_plainly = require "whim.portable.score.plain"
local trace = require "whim.portable.score.trace"

local thinking = {}

local begin, finish, idle, release = evaluators.begin, evaluators.finish, evaluators.idle, evaluators.release
local gsub, pcall, row_switch = string.gsub, pcall, rows.row_switch

local MOST_LOAD = 8192

local coroutine = require("whim.support.host").coroutine
local running = coroutine and coroutine.running
local can_yield = coroutine and coroutine.isyieldable
  or function()
    if not running then return false end
    local thread, is_main = running()
    return thread and not is_main
  end

-- An input that yielded would leave its think half done. No yield gets out of a call from `gsub`.
local pending_work, pending_think, a, b, c, d, e
local function run_pending()
  local work, think = pending_work, pending_think
  pending_work, pending_think = nil, nil
  a, b, c, d, e = work(think, think.row, think.loadout)
end

local function pcall_without_yield(work, think)
  pending_work, pending_think = work, think
  local ok, problem = pcall(gsub, "", "", run_pending)
  if not ok then return false, problem end
  local target = b
  b = nil
  return true, a, target, c, d, e
end

local function refuse_to_call()
  return false, "inputs that think other brains are nested too deeply"
end

local stack_load = 0

--- Calls `work(think)`, so that nothing that its inputs do leaves the row busy, or the C stack too deep.
--- If generated code raises, the closures start again.
--- An error that gets out of those, such as a lack of memory, costs only its evaluators.
---@param work fun(think: whim.portable.Think)
---@param think whim.portable.Think
local function protect(work, think)
  local row, outer_load = think.row, stack_load
  local was_busy, load = row.busy, outer_load + think.loadout.load
  think.pcall = load > MOST_LOAD and refuse_to_call or pcall
  row.busy = true
  stack_load = load
  local ok, problem = (can_yield() and pcall_without_yield or pcall)(work, think)
  row.busy = was_busy
  stack_load = outer_load
  if ok then return end
  if not think.is_fast then error(problem, 0) end
  evaluators.fall_back(think)
  return protect(work, think)
end

local function find_key(think)
  local evaluator, decision = evaluators.enter(think, think.chosen)
  think.answer = scoring.target_key(evaluator, decision, think.chosen_place)
end

-- The cooldown and the commitment that a change begins.
local function read_times(think)
  local current, chosen = think.row.current, think.chosen
  local cooldown = scoring.read_time(think, current ~= chosen and current or 0, "cooldown", 1)
  think.answer =
    { cooldown = cooldown, commit = scoring.read_time(think, chosen, "commit", think.chosen_place) }
end

-- The whole of a think that has begun.
local function decide(think, row, now, thinker, traced)
  protect(search.row, think)
  local index, changed, place = 0, false, 0 ---@type integer, integer|false, integer
  local score, rank, share, target, key
  if row.forced then
    score = 0
  elseif row.tolerant or not think.faults then
    index, changed, place, score, rank, share = choose(think, thinker._rng)
  end
  if traced or changed then
    think.chosen, think.chosen_place, think.changed = index, place, changed
  end
  if index > 0 then
    local evaluator, decision = evaluators.enter(think, index)
    if decision.list then target = evaluator.lists[decision.list].items[place] end
    key = target
    if changed and decision.has_id then
      protect(find_key, think)
      key = think.answer
    end
  end
  if traced then protect(trace, think) end
  local its_trace, times = traced and think.answer, nil
  if changed and row.loadout.has_times then
    protect(read_times, think)
    times = think.answer
  end
  local faults = think.faults or nil
  finish(think)
  if changed then
    rows.row_switch(row, index, now, times and times.cooldown)
    if times then rows.row_keep(row, index, times.commit) end
    row.start_rank, row.start_share = rank, share
  elseif not (faults or traced) then
    return score, target
  end
  return score, target, index, key, changed, faults, its_trace
end

-- For the common think, `begin` and `protect` are written out.
function thinking.think(row, now, agent, world, params, current_key, marks, thinker)
  if row.busy then return nil, nil, false end
  if row.forced then return 0, nil, true end
  local think, loadout = idle.think, row.loadout
  if marks or stack_load > 0 or not (think and loadout.is_plain and row.method.is_best) then
    think = begin(row, now, agent, world, params, current_key, marks, thinker, stack_load == 0)
    return decide(think, row, now, thinker)
  end
  idle.think = false
  think.row = row
  think.loadout = loadout
  think.now = now * 1.0
  think.agent = agent
  think.world = world
  think.params = params
  think.given = current_key
  think.thinker = thinker
  row.busy = true
  stack_load = loadout.load
  local ok, score, target, index, reason, rank = (can_yield() and pcall_without_yield or pcall)(
    think_plainly,
    think,
    row,
    loadout
  )
  row.busy = false
  stack_load = 0
  if not ok or index == nil then
    if not ok then evaluators.fall_back(think) end
    return decide(think, row, now, thinker)
  end
  release(think)
  if not index then return score, target end
  row_switch(row, index, now)
  row.start_rank = rank
  row.start_share = 1.0
  return score, target, index, target, reason
end

function thinking.trace(row, now, agent, world, params, current_key, marks, thinker)
  if row.busy then return nil, nil, false end
  local think = begin(row, now, agent, world, params, current_key, marks, thinker, false)
  think.kind = "traced"
  return decide(think, row, now, thinker, true)
end

--- For a crowd: a trace whose one number is the current option's `retry`. `is_row` says that its key is one.
function thinking.trace_retry(row, now, agent, world, params, current_key, marks, thinker, is_row)
  local think = begin(row, now, agent, world, params, current_key, marks, thinker, false)
  think.current_target = 0
  protect(function()
    scoring.read_retry(think, is_row and current_key or nil)
  end, think)
  local its_trace = { numbers = { think.answer }, values = {}, faults = think.faults or nil }
  finish(think)
  return its_trace
end

function thinking.trace_numbers(numbers)
  return numbers
end

local function evaluate(think)
  local evaluator = think.evaluators[1] or evaluators.open(think, 1)
  evaluator.index = -1
  local value, fault = evaluator.ask[think.asked](1)
  if think.as_input then
    value, fault = responses.as_input(think.asked, value, fault)
  end
  if fault then evaluators.record_fault(evaluator, 0, 1, fault) end
  local is_lent = type(value) == "table" and evaluator.lent and evaluator.lent[value]
  think.answer = is_lent and merge(value) or value
end

function thinking.evaluate(row, now, agent, world, params, given, as_input, node, thinker)
  local think = begin(row, now, agent, world, params, given, false, thinker, stack_load == 0)
  think.asked, think.as_input, think.current_target = node, as_input, 0
  protect(evaluate, think)
  local value, faults = think.answer, think.faults or nil
  finish(think)
  return value, faults
end

local function evaluate_inputs(think)
  local evaluator, pairs, out = think.evaluators[1] or evaluators.open(think, 1), think.asked, think.answer
  for i = 1, #pairs, 2 do
    out[pairs[i + 1]] = responses.as_input(0, (evaluator.ask[pairs[i]](1))) or -1
  end
end

function thinking.evaluate_inputs(row, now, agent, world, params, given, out, pairs)
  local think = begin(row, now, agent, world, params, given, false, false, stack_load == 0)
  think.asked, think.answer = pairs, out
  protect(evaluate_inputs, think)
  finish(think)
end

return thinking
