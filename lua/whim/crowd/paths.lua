-- For each operation, a step that finds the paths of its node from those of its operands, and adds any
-- columns that they need.
--
-- A node's paths are the columns that its value can come from: none for a computed value, and more
-- than one after an `or`. A path varies if it starts at a target, and `is_one` if the node is a list in
-- braces that holds the column's value. One with `items` is that of a list's elements: it `is_near` if the node is a
-- search's list of them, and `is_found` if it is a target that a search has given.
--
-- A node is live if its value may be in no column, as what t[k] gives is not. Lua then reads it in the think.
local Graph = require "whim.expression.graph"
local layout = require "whim.crowd.layout"
local merge = require "whim.support.merge"
local parser = require "whim.expression.parser"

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

local function flag_all(state, node, flag)
  for _, path in ipairs(state.paths[node]) do
    layout.flag(state.layout, path.column, flag)
  end
end

-- The fields of a row's targets are the columns that rows have. A shared list has its own.
local function elements(state, path)
  if path.is_near then return path end
  local items = children(state, { path }, OPS.TARGET, 0, function(owner)
    if path.is_one then layout.flag(state.layout, owner, "compared") end
    return {
      source = layout.ITEMS,
      name = owner.name,
      domain = owner.domain == layout.JUST_ONE and layout.EACH_ITEM or nil,
      compared = true,
      needed = true,
      is_common = owner.is_common,
      is_one = path.is_one,
      value = path.is_one,
    }
  end)[1].column
  return {
    column = items.domain == layout.EACH_ITEM and items or state.layout.units,
    items = items,
    varies = true,
  }
end

-- A list of rows in `world` is kept as one that each row has.
local function common_list(state, data, name)
  local columns, key = state.layout, state.source.constants[data]
  local column =
    { source = layout.FIELD, domain = layout.EACH_ENTITY, name = name, value = key, is_common = true }
  column = layout.find(columns, columns.units, column, columns.linked, key)
  local path =
    { column = lead_to(state, column, OPS.FIELD, steps[OPS.WORLD](state, 0, 0)[1].column.id, data) }
  elements(state, path)
  return { path }
end

steps[OPS.FIELD] = function(state, _, data, a)
  local key = state.source.constants[data]
  if operands(state, a) == OPS.WORLD and state.layout.linked["world." .. key] then
    return common_list(state, data, "world." .. key)
  end
  return children(state, state.paths[a], OPS.FIELD, data, function(owner)
    return { source = layout.FIELD, name = owner.id == 1 and key or owner.name .. "." .. key, value = key }
  end)
end

-- The length of a list in braces is in no column.
steps[OPS.LENGTH] = function(state, node, _, a)
  local paths = {}
  for _, path in ipairs(state.paths[a]) do
    if not (path.is_one or path.is_near) then paths[#paths + 1] = path end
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
  for _, path in ipairs(state.paths[a]) do
    if path.column.source ~= layout.LENGTH then -- which is only a number
      found[#found + 1] = { column = path.column, items = path.items, varies = path.varies, is_one = true }
    end
  end
  return found
end

-- Whether columns can hold a list's elements: not if it belongs to an element of another.
local function is_flat(path)
  return path.is_near or path.is_one or not path.varies and path.column.domain <= layout.JUST_ONE
end

-- Only a search gives targets a path that varies. What it has found stays in its columns, and so do its fields.
steps[OPS.TARGET] = function(state, node, _, a)
  local found, live = {}, state.source.live
  for _, path in ipairs(state.paths[a]) do
    if path.is_near or path.is_one and path.varies then
      layout.flag(state.layout, path.column, "compared")
      found[#found + 1] = { column = path.column, items = path.items, varies = true, is_found = true }
      state.is_partial[node] = state.is_partial[node] or not path.items
    elseif is_flat(path) then
      found[#found + 1] = elements(state, path)
    else
      layout.flag(state.layout, path.column, "for_lua")
      live[node] = true
    end
  end
  state.source.live_lists[node] = live[node]
  return found
end

-- The elements that a loop goes through. Those of a list in braces stay the values that they were.
local function loop_over(state, node, list, is_near)
  local found, is_live = {}, state.source.live[list]
  for _, path in ipairs(state.paths[list]) do
    if path.is_one then
      found[#found + 1] = { column = path.column, varies = path.varies, is_one = is_near or nil }
    elseif is_flat(path) then
      found[#found + 1] = merge(elements(state, path), { is_near = is_near })
    else
      layout.flag(state.layout, path.column, "for_lua")
      is_live = true
    end
  end
  state.source.live_lists[node] = is_live
  return found, is_live
end

steps[OPS.ITEM] = function(state, node, _, a)
  local found, is_live = loop_over(state, node, a, false)
  state.source.live[node] = is_live
  return found
end

for _, name in ipairs { "COUNT", "ANY", "SUM", "LEAST", "MOST" } do
  steps[OPS[name]] = function(state, node, _, a)
    loop_over(state, node, a, false)
    return NONE
  end
end

-- Has the crowd index a list that its rows share. A whim.index does that itself, and Lua searches it.
steps[OPS.NEAREST] = function(state, node, _, a, b)
  local found, is_live = loop_over(state, node, a, true)
  local body = select(6, operands(state, node))
  state.source.live[node] = is_live
  for _, path in ipairs(state.paths[a]) do
    layout.flag(state.layout, path.column, path.is_one and "compared" or "for_lua")
  end
  flag_all(state, select(3, operands(state, b)), "for_lua")
  for _, group in ipairs { b, body } do
    flag_all(state, select(5, operands(state, group)), "needed")
  end
  for _, path in ipairs(found) do
    if path.items and (path.items.is_common or path.items.domain == layout.EACH_ITEM) then
      layout.set_axes(state.layout, path.items, path.column)
    end
  end
  return found
end

steps[OPS.KEEP] = function(state, _, _, a, b)
  flag_all(state, b, "compared")
  return state.paths[a]
end

steps[OPS.APPLY] = function(state, node)
  for _, operand in ipairs { select(3, operands(state, node)) } do
    flag_all(state, operand, "for_lua")
  end
  state.source.live[node] = true
  return NONE
end

-- One of the nearest is still in its columns.
steps[OPS.INDEX] = function(state, node, _, a, b)
  local found, is_live = {}, state.source.live[a] or not state.paths[a][1]
  for _, path in ipairs(state.paths[a]) do
    if path.is_near or path.is_one then
      found[#found + 1] = { column = path.column, items = path.items, varies = path.varies }
    else
      layout.flag(state.layout, path.column, "for_lua")
      is_live = true
    end
  end
  flag_all(state, b, "for_lua")
  state.source.live[node] = is_live or nil
  return found
end

steps[OPS.CLAIMED] = function(state, _, _, a)
  flag_all(state, a, "compared")
  return NONE
end

local function name_of_call(state, node)
  local label = state.plan.labels.written[node]
  if not label then return state.place_of[node] end
  return (type(label) == "string" and label or parser.written(label)) .. "()"
end

steps[OPS.CALL] = function(state, node, data, a, b)
  local fn, params, found = state.source.constants[data], state.paths[b][1], {}
  params = params and params.column
  -- A gather would call it for every item of the source, and not just the nearest.
  local is_live = state.source.live[a]
  for _, path in ipairs(state.paths[a]) do
    is_live = is_live or path.is_found or operands(state, a) == OPS.ITEM
  end
  if is_live then return steps[OPS.APPLY](state, node) end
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
      key = (path.is_near or path.is_found) and -key or key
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

return { steps = steps, operands = operands, flag_all = flag_all }
