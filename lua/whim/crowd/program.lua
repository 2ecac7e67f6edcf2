-- Finds the column for each thing that a plan reads, and what each column is needed for.
local Graph = require "whim.expression.graph"
local layout = require "whim.crowd.layout"
local merge = require "whim.support.merge"
local packages = require "whim.package.class"
local plans = require "whim.plan"
local tracing = require "whim.crowd.paths"

--- The arrays that `core.crowd_program` takes.
---@class whim.Reading
---@field columns integer[]
---@field edges integer[]
---@field places string[]
---@field source table with the nodes that are `live`, and those whose lists are, for the portable twin
---@field used table<whim.ColumnDefinition, boolean>
---@field words { column: whim.ColumnDefinition, word: string, place: string }[] what columns are compared with

local OPS, NONE = Graph.OPS, {}
local flag_all, operands, steps = tracing.flag_all, tracing.operands, tracing.steps

-- The operations with which a think may come to ask Lua.
local ASKS = {}
for name in ("INDEX APPLY CLAIMED COUNT ANY SUM LEAST MOST NEAREST"):gmatch "%S+" do
  ASKS[OPS[name]] = true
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
  for _, operand in ipairs((op == OPS.GROUP or op == OPS.SAMPLE and c ~= d) and { a, b } or { a, b, c, d }) do
    flag_all(state, operand, "needed")
  end
end

-- The operands whose values each operation passes on, or looks inside.
local PASSES = {}
for name in ("FIELD LENGTH VALUES ONE TRY TARGET KEEP"):gmatch "%S+" do
  PASSES[OPS[name]] = { true }
end
PASSES[OPS.AND], PASSES[OPS.OR], PASSES[OPS.JOIN] = { false, true }, { true, true }, { true, true }

-- A think can ask Lua only with what is in columns, so a plan that may ask has its constants there.
local function offer_constants(state)
  for data = 1, #state.source.constants do
    steps[OPS.CONSTANT](state, 0, data)
  end
  -- A call that is live for one decision may find its result in the column of another.
  for column in pairs(state.used) do
    if column.source == layout.CALL then layout.flag(state.layout, column, "for_lua") end
  end
  layout.flag(state.layout, steps[OPS.WORLD](state, 0, 0)[1].column, "for_lua")
end

local function trace_node(state, node)
  local op, data, a, b, c, d = operands(state, node)
  local varies, live, passes = state.varies, state.source.live, PASSES[op] or NONE
  live[node] = passes[1] and live[a] or passes[2] and live[b] or nil
  state.may_ask = state.may_ask or ASKS[op]
  varies[node] = op == OPS.TARGET
    or op == OPS.ITEM
    or varies[a]
    or varies[b]
    or varies[c]
    or varies[d]
    or false
  local paths = steps[op] and steps[op](state, node, data, a, b) or NONE
  state.paths[node] = paths
  note_uses(state, node)
  local only = #paths == 1
    and not (state.is_partial[node] or live[node])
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
    source = merge(plans.source(plan), { live = {}, live_lists = {} }),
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
  if state.may_ask then offer_constants(state) end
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
