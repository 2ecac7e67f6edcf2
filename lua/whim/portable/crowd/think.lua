-- A crowd's think is a loop over its rows (csrc/bind/crowd/crowd_program.c, crowd_think.c).
local copy = require "whim.support.merge"
local crowds = require "whim.portable.crowd"
local generators = require "whim.portable.chance.rng"
local groups = require "whim.portable.crowd.group"
local identity = require "whim.support.identity"
local new_view = require "whim.portable.crowd.view"
local plans = require "whim.portable.score.plan"
local rows = require "whim.portable.score.row"
local proxies = require "whim.portable.crowd.proxies"
local thinking = require "whim.portable.score.think"

local thinks = {}

local OPS = plans.operations
local PARAMS, FIELD, CALL, NAMED_CALL = OPS.PARAMS, OPS.FIELD, OPS.CALL, OPS.NAMED_CALL
local JUST_ONE, EACH_ITEM, EACH_PAIR = 1, 2, 3
local SAME_FUNCTION, CLAIMED_FUNCTION, NONE = 4, 5, {}

local function is_same(a, b)
  return identity.same(proxies.real(a), proxies.real(b))
end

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

local function live_caller(crowd, fn)
  return function(agent, target, _, params)
    local result =
      fn(proxies.for_lua(crowd, agent), proxies.for_lua(crowd, target), crowd.world, proxies.real(params))
    return proxies.of(crowd, result)
  end
end

-- The plan, but that it reads shared values by their own keys, and calls none of the game's functions.
local function plan_for_proxies(crowd, source, column_ids, edges)
  local nodes, constants = copy(source.nodes), copy(source.constants)
  constants[SAME_FUNCTION] = is_same
  constants[CLAIMED_FUNCTION] = function(_, object, name)
    return source.constants[CLAIMED_FUNCTION](crowd.thinker, proxies.real(object), name)
  end
  for node, id in ipairs(column_ids) do
    local at, column = 6 * node - 5, crowd.columns[id]
    local op, data, a, b = nodes[at], nodes[at + 1], nodes[at + 2], nodes[at + 3]
    local constant
    if source.live[node] then
      constant = (op == CALL or op == NAMED_CALL) and live_caller(crowd, constants[data])
    elseif op == FIELD and column and (column.domain == JUST_ONE or column.domain == EACH_ITEM) then
      constant = proxies.SHARED .. constants[data]
    elseif op == OPS.VALUES then
      constant = proxies.values
    elseif op == CALL or op == NAMED_CALL then
      local from = a == 0 and 0 or column_ids[a] ~= 0 and column_ids[a]
      constant = proxies.caller(crowd, columns_called(crowd, edges, data, from, column_ids[b] or 0))
    end
    if constant then
      constants[#constants + 1] = constant
      nodes[at + 1] = #constants
    end
  end
  local plan = plans.plan(nodes, source.numbers, constants, source.terms, source.decisions)
  plan.view = new_view(crowd, source)
  return plan
end

function thinks.crowd_program(crowd, _, column_ids, edges, _, source)
  local params = {}
  for at = 1, #edges, 5 do
    if edges[at] == PARAMS then params[edges[at + 2]] = crowd.columns[edges[at + 4]].value end
  end
  local plan = plan_for_proxies(crowd, source, column_ids, edges)
  return { plan = plan, columns = column_ids, params = params, nodes = source.nodes }
end

local function proxy_marks(crowd, given)
  local marks = {}
  for _, mark in ipairs(given) do
    local slot = mark[1]
    marks[slot], marks[-slot] = marks[slot] or {}, mark[5]
    marks[slot][proxies.of(crowd, mark[2])] = mark[3]
  end
  marks[0] = function(slot, object)
    local originals = {}
    for _, mark in ipairs(given) do
      if mark[1] == slot and is_same(mark[2], object) then
        originals[#originals + 1] = { key = proxies.of(crowd, mark[2]), multiplier = mark[4] }
      end
    end
    return originals
  end
  return marks
end

-- A group's params and marks, in the proxies of this think.
local function outfit(crowd, group)
  if group.fleeting == crowd.fleeting then return group.params, group.proxy_marks end
  local params = {}
  for part, program in ipairs(group.programs) do
    params[part] = {}
    for slot, value in pairs(program.params) do
      params[part][slot] = proxies.of(crowd, value)
    end
  end
  group.params, group.proxy_marks = params, group.marks[1] and proxy_marks(crowd, group.marks)
  group.fleeting = crowd.fleeting
  return params, group.proxy_marks
end

local function ask(crowd, question, row, group, state, now, key, rng)
  local params, marks = outfit(crowd, group)
  local agent, world = proxies.of(crowd, crowd.agents[row]), proxies.of(crowd, crowd.world)
  state.loadout = group.loadout
  local thinker, is_row = { _rng = { _core = rng } }, crowd.by_hand[key] ~= nil
  return question(state, now, agent, world, params, proxies.of(crowd, key), marks, thinker, is_row)
end

local function row_of(crowd, object)
  if not crowd.gathered then return type(object) == "number" and math.floor(object) or 0 end
  for row, agent in ipairs(crowd.agents) do
    if rawequal(agent, object) then return row end
  end
  return 0
end

local function row_of_target(crowd, program, record, row)
  local node, nodes = record.culprit, program.nodes
  while record.target > 0 and nodes[6 * node - 5] == FIELD do
    node = nodes[6 * node - 3]
  end
  local items = record.target > 0 and crowd.columns[program.columns[node]]
  if not (items and items.parent and items.parent > 1 and items.domain == 0) then return 0 end
  if not crowd.gathered then return (crowd.cells[proxies.name_of(items)][row] or {})[record.target] or 0 end
  local holder, key = proxies.locate(crowd, crowd.columns[items.parent], row)
  local list = holder and rawget(holder, key)
  return row_of(crowd, type(list) == "table" and proxies.real(rawget(list, record.target)))
end

local function part_of(group, term)
  local part = 1
  while term > group.loadout.terms_before[part + 1] do
    part = part + 1
  end
  return part
end

local function finish_record(crowd, group, record, row)
  local found, part = record.found, part_of(group, record.term)
  local program = group.programs[part]
  -- A think's terms go by their numbers in the catalogue.
  if group.parts then
    record.term = record.term
      - group.loadout.terms_before[part]
      + crowd.catalogue.loadout.terms_before[group.parts[part]]
  end
  local trouble = getmetatable(found) == proxies.Trouble and found or {}
  record.found, record.owner, record.row = trouble.found or proxies.real(found), nil, row
  record.item = proxies.for_lua(crowd, record.item)
  record.problem = trouble.kind or record.problem
  record.column_id = trouble.column or program.columns[record.culprit] or 0
  record.target_row = record.position and row_of(crowd, record.item)
    or row_of_target(crowd, program, record, row)
  record.target = trouble.target or record.target
  return record
end

-- A unit goes by ids, and a think by the numbers of its loadout.
local function think_row(crowd, row, unit, group)
  local state = copy(unit.state, { current = group.locals[unit.state.current] or 0, ended = {} })
  for id, time in pairs(unit.state.ended) do
    if group.locals[id] then state.ended[group.locals[id]] = time end
  end
  state.lengths = nil
  for id, length in pairs(unit.state.lengths or NONE) do
    if group.locals[id] then rows.row_keep(state, group.locals[id], length) end
  end
  local score, target, index, key, changed, records =
    ask(crowd, thinking.think, row, group, state, crowd.now, unit.key, unit.rng)
  if changed then
    rows.row_switch(unit.state, group.ids[index] or 0, crowd.now)
    unit.state.start_rank, unit.state.start_share = state.start_rank, state.start_share
    unit.key, unit.changed_at = proxies.real(key), crowd.thinks
    unit.reason = unit.reason or changed > 0 and changed or nil
  end
  for number, length in pairs(state.lengths or NONE) do
    rows.row_keep(unit.state, group.ids[number], length)
  end
  unit.target, unit.score = proxies.real(target), score or 0.0
  return records
end

function thinks.crowd_waiting(crowd, first, last)
  for row = first, math.min(last, #crowd.units) do
    local unit = crowd.units[row]
    if unit.waits_at == crowd.thinks then
      unit.waits_at = nil
      return row, true
    end
  end
end

local function think_rows(crowd, list, first, last, most)
  local faults, faulty = nil, 0
  for at = first, last do
    local row = list and list[at] or at
    local unit = crowd.units[row]
    local group = groups.group_of(crowd, unit)
    if unit.state.current ~= 0 and not group.locals[unit.state.current] then
      crowds.crowd_stop(crowd, row, false)
      unit.changed_at = crowd.thinks
    end
    if unit.state.forced and select(2, crowds.target_of(crowd, unit)) then
      unit.state.forced, unit.state.start_rank, unit.state.start_share = false, 0.0, 0.0
    end
    local records = not unit.state.forced and think_row(crowd, row, unit, group)
    if records then
      faults, faulty = faults or {}, faulty + 1
      for i = 1, math.min(#records, most - #faults) do
        faults[#faults + 1] = finish_record(crowd, group, records[i], row)
      end
    end
  end
  return faults, faulty
end

function thinks.crowd_think(crowd, first, last, most, thinker)
  local list = first == true and crowd.picked
  first, last = list and 1 or first, list and #list or last
  for at = first, thinker and 0 or last do
    crowd.units[list and list[at] or at].waits_at = crowd.thinks
  end
  if not thinker then return nil, 0 end
  crowd.thinker = thinker
  return crowds.exclusively(crowd, think_rows, list, first, last, most)
end

function thinks.crowd_explain(crowd, row, group, state, rng, key, now, only_retry, thinker)
  local spare = {}
  crowd.thinker = thinker
  generators.rng_write(spare, generators.rng_read(rng))
  local trace = crowds.exclusively(crowd, function()
    if only_retry then return ask(crowd, thinking.trace_retry, row, group, state, now, key, spare) end
    return (select(7, ask(crowd, thinking.trace, row, group, copy(state), now, key, spare)))
  end)
  for _, record in ipairs(trace.faults or {}) do
    finish_record(crowd, group, record, row)
  end
  trace.rows = {}
  for i, value in ipairs(trace.values) do
    trace.values[i] = proxies.real(value)
    if crowd.by_hand[trace.values[i]] then
      trace.rows[trace.values[i]] = math.floor(proxies.for_lua(crowd, value) --[[@as number]])
    end
  end
  return trace
end

return thinks
