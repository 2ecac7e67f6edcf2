-- Thinking, and evaluating one node. csrc/bind/score/think.c gives the arguments and results.
local choose = require "whim.portable.score.choose"
local evaluators = require "whim.portable.score.evaluate"
local option = require "whim.portable.score.option"
local protect = require "whim.portable.score.protect"
local responses = require "whim.portable.score.responses"
local rows = require "whim.portable.score.row"
local score_row = require "whim.portable.score.score"
local trace = require "whim.portable.score.trace"

local thinking = {}

local begin, finish = evaluators.begin, evaluators.finish

local function find_key(think)
  local evaluator, decision = evaluators.enter(think, think.chosen)
  think.answer = option.key(evaluator, decision, think.chosen_place)
end

local function run(row, now, agent, world, params, current_key, marks, rng, traced)
  if row.busy then return nil, nil, false end
  if row.forced and not traced then return 0, nil, true end
  local think = begin(row, now, agent, world, params, current_key, marks, traced == true)
  protect(score_row, think)
  local index, changed, place, score, rank, share, target, key = 0, false, 0, nil, nil, nil, nil, nil
  if row.forced then
    score = 0
  elseif row.tolerant or not think.faults then
    index, changed, place, score, rank, share = choose(think, rng)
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
  local faults, its_trace = think.faults or nil, traced and think.answer
  finish(think)
  if changed then
    rows.row_switch(row, index, now)
    row.start_rank, row.start_share = rank, share
  elseif not (faults or traced) then
    return score, target
  end
  return score, target, index, key, changed, faults, its_trace
end

thinking.think = run

function thinking.trace(row, now, agent, world, params, current_key, marks, rng)
  return run(row, now, agent, world, params, current_key, marks, rng, true)
end

function thinking.trace_numbers(numbers)
  return numbers
end

local function evaluate(think)
  local evaluator = evaluators.open(think, 1)
  local value, fault
  if think.as_input then
    value, fault = responses.input(evaluator, think.asked, 1)
  else
    value, fault = evaluator.value[think.asked](1)
  end
  if fault then evaluators.record_fault(evaluator, 0, 1, fault) end
  think.answer = value
end

function thinking.evaluate(row, now, agent, world, params, given, as_input, node)
  local think = begin(row, now, agent, world, params, given, false, false)
  think.asked, think.as_input = node, as_input
  protect(evaluate, think)
  local value, faults = think.answer, think.faults or nil
  finish(think)
  return value, faults
end

return thinking
