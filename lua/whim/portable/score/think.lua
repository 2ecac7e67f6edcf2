-- Thinking, explaining, and evaluating one node. csrc/bind/score/think.c gives the arguments and results.
local choose = require "whim.portable.score.choose"
local machines = require "whim.portable.score.machine"
local option = require "whim.portable.score.option"
local protect = require "whim.portable.score.protect"
local record = require "whim.portable.score.record"
local responses = require "whim.portable.score.responses"
local rows = require "whim.portable.score.row"
local score_row = require "whim.portable.score.score"
local trace = require "whim.portable.score.trace"

local thinking = {}

local open, close = machines.open, machines.close

local function find_key(machine)
  machine.answer = option.key(machine, machine.chosen, machine.chosen_place)
end

local function key_of(machine, decision, place, target)
  if not (decision and decision.has_id) then return target end
  machine.chosen, machine.chosen_place = decision, place
  protect(find_key, machine)
  return machine.answer
end

function thinking.think(row, now, agent, world, params, current_key, marks, rng)
  if row.busy then return nil, nil, false end
  local machine = open(row, now, agent, world, params, current_key, marks)
  protect(score_row, machine)
  local index, changed, place, score, rank, share, target, key = 0, false, 0, nil, nil, nil, nil, nil
  if row.tolerant or not machine.records then
    index, changed, place, score, rank, share = choose(machine, rng)
  end
  local decision = row.plan.decisions[index]
  if decision and decision.list then target = machine.lists[decision.list].items[place] end
  if changed then key = key_of(machine, decision, place, target) end
  local records = machine.records or nil
  close(machine)
  if changed then
    rows.row_switch(row, index, now)
    row.start_rank, row.start_share = rank, share
  elseif not records then
    return score, target
  end
  return score, target, index, key, changed, records
end

function thinking.explain(row, now, agent, world, params, current_key, marks, rng)
  local machine = open(row, now, agent, world, params, current_key, marks)
  protect(score_row, machine)
  local index, changed, place = choose(machine, rng)
  machine.records = false -- each fault is about to be recorded again, beside its option
  protect(trace, machine)
  local records, committed = machine.records or nil, machine.committed
  close(machine)
  return records, index, index > 0 and row.plan.decisions[index].list and place or 0, changed, committed
end

local function evaluate(machine)
  local value, fault
  if machine.as_input then
    value, fault = responses.input(machine, machine.asked, 1)
  else
    value, fault = machine.value[machine.asked](1)
  end
  if fault then record.fault(machine, 0, 1, fault) end
  machine.answer = value
end

function thinking.evaluate(row, now, agent, world, params, given, as_input, node)
  local machine = open(row, now, agent, world, params, given, false)
  machine.asked, machine.as_input = node, as_input
  protect(evaluate, machine)
  local value, records = machine.answer, machine.records or nil
  close(machine)
  return value, records
end

return thinking
