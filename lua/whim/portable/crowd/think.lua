-- A crowd's think is a loop over its rows (csrc/bind/crowd/crowd_program.c, crowd_think.c).
local copy = require "whim.support.merge"
local crowds = require "whim.portable.crowd"
local generators = require "whim.portable.chance.rng"
local plans = require "whim.portable.score.plan"
local rows = require "whim.portable.score.row"
local shadows = require "whim.portable.crowd.proxies"
local thinking = require "whim.portable.score.think"

local thinks = {}

local OPS = plans.operations
local PARAMS, FIELD, CALL, NAMED_CALL = OPS.PARAMS, OPS.FIELD, OPS.CALL, OPS.NAMED_CALL
local JUST_ONE, EACH_ITEM, EACH_PAIR = 1, 2, 3
local FAULT, OPTION = 0, 3

local function columns_called(crowd, edges, fn, from, params)
  local found = {}
  for at = 1, #edges, 5 do
    local column = crowd.columns[edges[at + 4]]
    local is_from = edges[at + 1] == from or not from and column.domain == EACH_PAIR
    if edges[at] == CALL and edges[at + 2] == fn and edges[at + 3] == params and is_from then
      found[#found + 1] = column
    end
  end
  return found
end

-- The link's plan, but that it reads shared values by their own keys, and calls none of the game's functions.
local function plan_for_shadows(crowd, source, column_ids, edges)
  local nodes, constants = copy(source.nodes), copy(source.constants)
  for node, id in ipairs(column_ids) do
    local at, column = 6 * node - 5, crowd.columns[id]
    local op, data, a, b = nodes[at], nodes[at + 1], nodes[at + 2], nodes[at + 3]
    local constant
    if op == FIELD and column and (column.domain == JUST_ONE or column.domain == EACH_ITEM) then
      constant = shadows.SHARED .. constants[data]
    elseif op == OPS.VALUES then
      constant = shadows.values
    elseif op == CALL or op == NAMED_CALL then
      local from = a == 0 and 0 or column_ids[a] ~= 0 and column_ids[a]
      constant = shadows.caller(crowd, columns_called(crowd, edges, data, from, column_ids[b] or 0))
    end
    if constant then
      constants[#constants + 1] = constant
      nodes[at + 1] = #constants
    end
  end
  return plans.plan(nodes, source.numbers, constants, source.terms, source.decisions)
end

function thinks.crowd_program(crowd, _, ids, column_ids, edges, _, source)
  local params = {}
  for at = 1, #edges, 5 do
    if edges[at] == PARAMS then params[edges[at + 2]] = crowd.columns[edges[at + 4]].value end
  end
  local plan, how = plan_for_shadows(crowd, source, column_ids, edges), crowd.method
  local row = rows.row(plan, 0, crowd.momentum, true, how[1], how[2], how[3], how[4])
  return { plan = plan, row = row, ids = ids, columns = column_ids, params = params, nodes = source.nodes }
end

function thinks.crowd_cohort(_, program, priorities, marks)
  return { program = program, priorities = priorities, marks = marks }
end

function thinks.crowd_install(crowd, index, cohort)
  crowd.cohorts[index] = cohort
end

-- A cohort's params and marks, in the shadows of this think.
local function outfit(crowd, cohort)
  if cohort.fleeting == crowd.fleeting then return cohort.params, cohort.shadow_marks end
  local params, marks, given = {}, cohort.marks[1] and {}, cohort.marks
  for slot, value in pairs(cohort.program.params) do
    params[slot] = shadows.of(crowd, value)
  end
  for at = 1, #given, 3 do
    local index = given[at]
    marks[index], marks[-index] = marks[index] or {}, math.max(marks[-index] or 1, given[at + 2])
    marks[index][shadows.of(crowd, given[at + 1])] = given[at + 2]
  end
  cohort.fleeting, cohort.params, cohort.shadow_marks = crowd.fleeting, params, marks
  return params, marks
end

local function ask(crowd, question, row, cohort, now, key, rng)
  local state, params, marks = cohort.program.row, outfit(crowd, cohort)
  for index, priority in ipairs(cohort.priorities) do
    rows.row_prioritize(state, index, priority)
  end
  local agent, world = shadows.of(crowd, crowd.agents[row]), shadows.of(crowd, crowd.world)
  return question(state, now, agent, world, params, shadows.of(crowd, key), marks, { _core = rng })
end

local function row_of_target(crowd, program, record, row)
  local node, nodes = record[5], program.nodes
  while record[3] > 0 and nodes[6 * node - 5] == FIELD do
    node = nodes[6 * node - 3]
  end
  local items = record[3] > 0 and crowd.columns[program.columns[node]]
  if not (items and items.parent and items.parent > 1 and items.domain == 0) then return 0 end
  if not crowd.gathered then return (crowd.cells[shadows.name_of(items)][row] or {})[record[3]] or 0 end
  local holder, key = shadows.locate(crowd, crowd.columns[items.parent], row)
  local target = holder
    and type(rawget(holder, key)) == "table"
    and shadows.real(rawget(holder[key], record[3]))
  for other, agent in ipairs(crowd.agents) do
    if rawequal(agent, target) then return other end
  end
  return 0
end

local function finish_record(crowd, program, record, row)
  if record[1] == OPTION then
    record[4], record[5] = shadows.real(record[4]), shadows.real(record[5])
  elseif record[1] == FAULT then
    local found = record[6]
    local trouble = getmetatable(found) == shadows.Trouble and found
    record[6], record[7], record[8] = trouble and trouble.found or shadows.real(found), nil, row
    record[4], record[9] =
      trouble and trouble.kind or record[4], trouble and trouble.column or program.columns[record[5]] or 0
    record[10], record[3] =
      row_of_target(crowd, program, record, row), trouble and trouble.target or record[3]
  end
  return record
end

local function think_row(crowd, row, unit, cohort, rng)
  local program = cohort.program
  local current = crowds.crowd_pull(crowd, row, program.row, rng, program.ids)
  if current == 0 and unit.current ~= 0 then
    crowds.crowd_stop(crowd, row, false)
    unit.changed_at = crowd.thinks
  end
  local score, target, _, key, changed, records =
    ask(crowd, thinking.think, row, cohort, crowd.now, unit.key, rng)
  if changed then
    unit.switches, unit.changed_at = unit.switches + 1, crowd.thinks
  else
    key = unit.key
  end
  crowds.crowd_push(
    crowd,
    row,
    program.row,
    rng,
    program.ids,
    shadows.real(target),
    shadows.real(key),
    false,
    unit.cohort
  )
  unit.score = score or 0.0
  return records
end

function thinks.crowd_think(crowd, first, last, most)
  local faults, faulty, rng = nil, 0, {}
  for row = first, last do
    local unit = crowd.units[row]
    local cohort = crowd.cohorts[unit.cohort] or crowd.cohorts[1]
    local records = not unit.forced and think_row(crowd, row, unit, cohort, rng)
    if records then
      faults, faulty = faults or {}, faulty + 1
      for i = 1, math.min(#records, most - #faults) do
        faults[#faults + 1] = finish_record(crowd, cohort.program, records[i], row)
      end
    end
  end
  return faults, faulty
end

function thinks.crowd_explain(crowd, row, cohort, state, rng, key, now)
  local own, spare = cohort.program.row, {}
  generators.rng_write(spare, generators.rng_read(rng))
  rows.row_write(own, rows.row_read(state))
  for index in ipairs(cohort.priorities) do
    rows.row_ended(own, index, rows.row_ended(state, index))
  end
  local records, index, place, changed, committed = ask(crowd, thinking.explain, row, cohort, now, key, spare)
  for _, record in ipairs(records or {}) do
    finish_record(crowd, cohort.program, record, row)
  end
  return records, index, place, changed, committed
end

return thinks
