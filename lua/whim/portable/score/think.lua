-- Thinking, explaining, and evaluating one node. csrc/bind/score/think.c gives the arguments and results.
local choose = require "whim.portable.score.choose"
local evaluators = require "whim.portable.score.evaluate"
local option = require "whim.portable.score.option"
local protect = require "whim.portable.score.protect"
local record = require "whim.portable.score.record"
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

local function key_of(think, index, place)
  think.chosen, think.chosen_place = index, place
  protect(find_key, think)
  return think.answer
end

function thinking.think(row, now, agent, world, params, current_key, marks, rng)
  if row.busy then return nil, nil, false end
  if row.forced then return 0, nil, true end
  local think = begin(row, now, agent, world, params, current_key, marks)
  protect(score_row, think)
  local index, changed, place, score, rank, share, target, key = 0, false, 0, nil, nil, nil, nil, nil
  if row.tolerant or not think.records then
    index, changed, place, score, rank, share = choose(think, rng)
  end
  if index > 0 then
    local evaluator, decision = evaluators.enter(think, index)
    if decision.list then target = evaluator.lists[decision.list].items[place] end
    key = target
    if changed and decision.has_id then key = key_of(think, index, place) end
  end
  local records = think.records or nil
  finish(think)
  if changed then
    rows.row_switch(row, index, now)
    row.start_rank, row.start_share = rank, share
  elseif not records then
    return score, target
  end
  return score, target, index, key, changed, records
end

function thinking.explain(row, now, agent, world, params, current_key, marks, rng)
  local think = begin(row, now, agent, world, params, current_key, marks)
  protect(score_row, think)
  local index, changed, place = choose(think, rng)
  think.records = false -- each fault is about to be recorded again, beside its option
  protect(trace, think)
  local records, committed = think.records or nil, think.committed
  local has_target = index > 0 and select(2, evaluators.enter(think, index)).list
  finish(think)
  return records, index, has_target and place or 0, changed, committed
end

local function evaluate(think)
  local evaluator = evaluators.open(think, 1)
  local value, fault
  if think.as_input then
    value, fault = responses.input(evaluator, think.asked, 1)
  else
    value, fault = evaluator.value[think.asked](1)
  end
  if fault then record.fault(evaluator, 0, 1, fault) end
  think.answer = value
end

function thinking.evaluate(row, now, agent, world, params, given, as_input, node)
  local think = begin(row, now, agent, world, params, given, false)
  think.asked, think.as_input = node, as_input
  protect(evaluate, think)
  local value, records = think.answer, think.records or nil
  finish(think)
  return value, records
end

return thinking
