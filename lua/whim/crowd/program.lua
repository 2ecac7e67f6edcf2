-- Finds the column for each thing that a plan reads.
--
-- A node's paths are the columns that its value can come from: none for a computed value, and more
-- than one after an `or`. A path varies if it starts at a target, and `is_one` if the node is a list in
-- braces that holds the column's value.
local Graph = require "whim.expression.graph"
local layout = require "whim.crowd.layout"
local packages = require "whim.package.class"
local parser = require "whim.expression.parser"
local plans = require "whim.plan"

--- The arrays that `core.crowd_program` takes.
---@class whim.Reading
---@field columns integer[]
---@field edges integer[]
---@field places string[]
---@field source table
---@field used table<whim.ColumnDefinition, boolean>
---@field words { column: whim.ColumnDefinition, word: string, place: string }[] what columns are compared with

local OPS = Graph.OPS
local NONE = {}
local steps = {}

local function operands(state, node)
  local nodes, at = state.source.nodes, 6 * (node - 1)
  return nodes[at + 1], nodes[at + 2], nodes[at + 3], nodes[at + 4], nodes[at + 5], nodes[at + 6]
end

local function lead_to(state, column, op, from, data, params)
  local key = ("%s %d %d %d"):format(op, from, data, params or 0)
  state.used[column] = true
  if state.known_edges[key] then return column end
  local edges, at = state.edges, #state.edges
  edges[at + 1], edges[at + 2], edges[at + 3], edges[at + 4], edges[at + 5] =
    op, from, data, params or 0, column.id
  state.known_edges[key] = true
  return column
end

local function root(state, op, data, column, key)
  column.domain = layout.JUST_ONE
  return { { column = lead_to(state, layout.find(state.layout, nil, column, key), op, 0, data) } }
end

steps[OPS.AGENT] = function(state)
  return { { column = state.layout.units } }
end

steps[OPS.WORLD] = function(state, _, data)
  return root(state, OPS.WORLD, data, { source = layout.WORLD, name = "world" })
end

steps[OPS.CONSTANT] = function(state, _, data)
  local value = state.source.constants[data]
  return root(state, OPS.CONSTANT, data, { source = layout.VALUE, name = "a string", value = value }, value)
end

steps[OPS.PARAMS] = function(state, _, slot)
  local value = state.params[slot]
  local column = { source = layout.VALUE, name = "params", value = value }
  return root(state, OPS.PARAMS, slot, column, state.decision_of_slot[slot] or value)
end

local function children(state, paths, op, data, describe)
  local found = {}
  for i, path in ipairs(paths) do
    local owner = path.column
    local column = describe(owner, path)
    column.domain = column.domain or owner.domain
    column = lead_to(
      state,
      layout.find(state.layout, owner, column, column.value),
      op,
      owner.id,
      path.is_one and 1 or data
    )
    if path.varies and column.domain == layout.EACH_ENTITY then
      layout.flag(state.layout, column, "of_targets")
    end
    found[i] = { column = column, varies = path.varies }
  end
  return found
end

steps[OPS.FIELD] = function(state, _, data, a)
  local key = state.source.constants[data]
  return children(state, state.paths[a], OPS.FIELD, data, function(owner)
    return { source = layout.FIELD, name = owner.id == 1 and key or owner.name .. "." .. key, value = key }
  end)
end

-- The length of a list in braces is in no column.
steps[OPS.LENGTH] = function(state, node, _, a)
  local paths = {}
  for _, path in ipairs(state.paths[a]) do
    if not path.is_one then paths[#paths + 1] = path end
  end
  state.is_partial[node] = #paths < #state.paths[a]
  return children(state, paths, OPS.LENGTH, 0, function(owner)
    return { source = layout.LENGTH, name = "#" .. owner.name }
  end)
end

steps[OPS.VALUES] = function(state, _, data, a)
  return children(state, state.paths[a], OPS.VALUES, data, function(owner)
    return {
      source = layout.VALUES,
      name = ("values(%s)"):format(owner.name),
      value = state.source.constants[data],
    }
  end)
end

steps[OPS.ONE] = function(state, _, _, a)
  local found = {}
  for i, path in ipairs(state.paths[a]) do
    found[i] = { column = path.column, varies = path.varies, is_one = true }
  end
  return found
end

-- The fields of a row's targets are the columns that rows have. A shared list has its own.
steps[OPS.TARGET] = function(state, _, _, a)
  local paths = children(state, state.paths[a], OPS.TARGET, 0, function(owner, path)
    if path.is_one then layout.flag(state.layout, owner, "compared") end
    local domain = owner.domain == layout.JUST_ONE and layout.EACH_ITEM or nil
    return {
      source = layout.ITEMS,
      name = owner.name,
      domain = domain,
      compared = true,
      needed = true,
      is_one = path.is_one,
      value = path.is_one,
    }
  end)
  for _, path in ipairs(paths) do
    path.items, path.varies = path.column, true
    if path.items.domain ~= layout.EACH_ITEM then path.column = state.layout.units end
  end
  return paths
end

local function name_of_call(state, node)
  local label = state.plan.labels.written[node]
  if not label then return state.place_of[node] end
  return (type(label) == "string" and label or parser.written(label)) .. "()"
end

steps[OPS.CALL] = function(state, node, data, a, b)
  local fn, params, found = state.source.constants[data], state.paths[b][1], {}
  params = params and params.column
  for i, path in ipairs(a == 0 and { NONE } or state.paths[a]) do
    local items, given = path.items, not path.items and path.column or nil
    local column = layout.find(state.layout, items or state.layout.units, {
      source = layout.CALL,
      domain = items and layout.EACH_PAIR or layout.EACH_ENTITY,
      name = name_of_call(state, node),
      value = fn,
      params = params and params.value,
      target = given and given.value,
    }, fn, params, given)
    if items and items.domain == layout.EACH_ITEM then layout.flag(state.layout, items, "at_gather") end
    lead_to(state, column, OPS.CALL, (items or given or NONE).id or 0, data, params and params.id)
    found[i] = { column = column, varies = items ~= nil }
  end
  return found
end
steps[OPS.NAMED_CALL] = steps[OPS.CALL]

steps[OPS.AND] = function(state, _, _, _, b)
  return state.paths[b]
end

steps[OPS.OR] = function(state, _, _, a, b)
  local found, seen = {}, {}
  for _, operand in ipairs { a, b } do
    for _, path in ipairs(state.paths[operand]) do
      local key = (path.items or path.column).id * 4 + (path.varies and 2 or 0) + (path.is_one and 1 or 0)
      if not seen[key] then found[#found + 1] = path end
      seen[key] = true
    end
  end
  return found
end
steps[OPS.JOIN] = steps[OPS.OR]

steps[OPS.TRY] = function(state, _, _, a)
  return state.paths[a]
end

local function flag_all(state, node, flag)
  for _, path in ipairs(state.paths[node]) do
    layout.flag(state.layout, path.column, flag)
  end
end

-- What a column holds, if that is a string of the package or a part of its params.
local function written_value(state, column)
  if column.source ~= layout.FIELD then return column.source == layout.VALUE and column.value end
  local owner = written_value(state, state.layout.list[column.parent])
  return type(owner) == "table" and rawget(owner, column.value)
end

-- A bound enum must list each string that a package, or its params, compares it with.
local function note_words(state, node, enum, other)
  for _, path in ipairs(state.paths[other]) do
    local word = written_value(state, path.column)
    for _, each in ipairs(type(word) == "string" and state.paths[enum] or NONE) do
      local found = { column = each.column, word = word, place = state.place_of[node] }
      state.words[#state.words + 1] = each.column.id > 1 and found or nil
    end
  end
end

local function note_uses(state, node)
  local op, _, a, b, c, d = operands(state, node)
  if op == OPS.EQUAL or op == OPS.MAP then
    flag_all(state, a, "compared")
    flag_all(state, b, "compared")
    note_words(state, node, a, b)
    note_words(state, node, b, a)
  end
  -- A position has a y or a z, as its map has it, and `distance` does without a z.
  if op == OPS.TRY or op == OPS.GAP then return end
  for _, operand in ipairs(op == OPS.SAMPLE and c ~= d and { a, b } or { a, b, c, d }) do
    flag_all(state, operand, "needed")
  end
end

local function trace_node(state, node)
  local op, data, a, b, c, d = operands(state, node)
  local varies = state.varies
  varies[node] = op == OPS.TARGET or varies[a] or varies[b] or varies[c] or varies[d] or false
  local paths = steps[op] and steps[op](state, node, data, a, b) or NONE
  state.paths[node] = paths
  note_uses(state, node)
  local only = #paths == 1
    and not state.is_partial[node]
    and (paths[1].varies or false) == varies[node]
    and paths[1]
  return only and (op == OPS.TARGET and only.items or only.column).id or 0
end

-- Gives each node that a term needs the place of one such term.
local function find_places(state)
  local places, place_of = {}, state.place_of
  for i, term in ipairs(state.plan.terms) do
    places[i] = packages.locate(term.owner, term.place)
    place_of[term.node] = place_of[term.node] or tostring(term.place)
  end
  for node = math.floor(#state.source.nodes / 6), 1, -1 do
    for _, operand in ipairs(place_of[node] and { select(3, operands(state, node)) } or NONE) do
      place_of[operand] = place_of[operand] or place_of[node]
    end
  end
  return places
end

--- Adds the columns that are new to `columns`, with no users.
---@param columns whim.Layout
---@param plan whim.Plan
---@return whim.Reading
return function(columns, plan)
  local state = {
    layout = columns,
    plan = plan,
    source = plans.source(plan),
    params = plan.params,
    decision_of_slot = {},
    place_of = {},
    paths = { [0] = NONE },
    varies = {},
    is_partial = {},
    edges = {},
    known_edges = {},
    used = {},
    words = {},
  }
  -- Each plan merges a decision's params anew, to the same effect.
  for holder, slot in pairs(plan.slot_of) do
    if holder.uid then state.decision_of_slot[slot] = holder end
  end
  local places, column_ids = find_places(state), {}
  for node = 1, #state.source.nodes / 6 do
    column_ids[node] = state.place_of[node] and trace_node(state, node) or 0
  end
  for _, term in ipairs(plan.terms) do
    flag_all(state, term.node, "needed")
    if term.kind == "id" then flag_all(state, term.node, "compared") end
  end
  return {
    columns = column_ids,
    edges = state.edges,
    places = places,
    used = state.used,
    words = state.words,
    source = state.source,
  }
end
