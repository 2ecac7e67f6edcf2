-- Thinking, explaining, and evaluating one node. csrc/bind/think.c gives the arguments and results.
local choose = require "whim.portable.choose"
local machines = require "whim.portable.machine"
local option = require "whim.portable.option"
local record = require "whim.portable.record"
local responses = require "whim.portable.responses"
local rows = require "whim.portable.row"
local trace = require "whim.portable.trace"

local thinking = {}

local open, close, score_row = machines.open, machines.close, require("whim.portable.score").row

function thinking.think(row, now, agent, world, params, current_key, marks, rng)
  if row.busy then return nil, nil, false end
  local machine = open(row, now, agent, world, params, current_key, marks)
  score_row(machine)
  local index, changed, place, score, rank, share, target, key = 0, false, 0, nil, nil, nil, nil, nil
  if row.tolerant or not machine.records then
    index, changed, place, score, rank, share = choose(machine, rng)
  end
  local decision = row.plan.decisions[index]
  if decision and decision.list then target = machine.lists[decision.list].items[place] end
  if decision and changed then key = option.key(machine, decision, place) end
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
  score_row(machine)
  local index, changed, place = choose(machine, rng)
  machine.records = false -- each fault is about to be recorded again, beside its option
  trace(machine)
  local records, committed = machine.records or nil, machine.committed
  close(machine)
  return records, index, index > 0 and row.plan.decisions[index].list and place or 0, changed, committed
end

function thinking.evaluate(row, now, agent, world, params, given, as_input, id)
  local machine = open(row, now, agent, world, params, given, false)
  local value, fault
  if as_input then
    value, fault = responses.input(machine, id, 1)
  else
    value, fault = machine.value[id](1)
  end
  if fault then record.fault(machine, 0, 1, fault) end
  local records = machine.records or nil
  close(machine)
  return value, records
end

return thinking
