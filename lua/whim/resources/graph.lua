-- Validates the nodes of a resource tree, and links them.
local Input = require "whim.expression.input"
local amount = require "whim.expression.amount"
local order = require "whim.support.order"
local path = require "whim.support.path"
local switch = require "whim.expression.switch"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- Edges are numbered through the whole graph, so that goals and scratch memory are flat arrays.
---@class whim.ResourceNode
---@field name string
---@field id integer
---@field place whim.Path
---@field when whim.Switch
---@field first integer its first edge
---@field last integer its last edge; below `first` for a leaf
---@field edge_to? table<string, integer> nil for a leaf
---@field value? whim.Amount nil unless it is a leaf
---@field afford whim.Switch
---@field action? string|function
---@field schedule? whim.ResourceSchedule made when its value is first asked for

---@class whim.ResourceSchedule
---@field leaf_ids integer[] of the leaves under a node, rising
---@field parents whim.ResourceNode[] the other nodes under it and itself, each after its children
---@field bundles { row: userdata, [integer]: integer }[] what `core.evaluate_inputs` takes, for each plan

---@class whim.ResourceGraph
---@field root whim.ResourceNode
---@field names string[]
---@field nodes table<string, whim.ResourceNode>
---@field children whim.ResourceNode[] by edge
---@field child_ids integer[] by edge
---@field weights number[] by edge
---@field action_names string[]
---@field amounts whim.Amount[] by node: its value, or 0 unless it is a leaf
---@field rows (userdata|false)[] by node: the plan that holds its expression
---@field entries integer[] by node: where in that plan

local graph = {}

local KEYS = { "root", "nodes", "kind" }
local LEAF_KEYS = { "value", "when", "afford", "action" }
local PARENT_KEYS = { "children", "when" }
local EDGE_KEYS = { "name", "kind", "weight" }
local EDGE_WEIGHT = { min = 0, default = 1 }
local BUNDLE = 16 -- leaves to a plan, which one call into the core evaluates

--- The node of this name.
---@param place string
---@param linked whim.ResourceGraph
---@param name any
---@param what string such as "child"
---@return whim.ResourceNode
function graph.find(place, linked, name, what)
  local node = linked.nodes[name]
  if node then return node end
  if type(name) ~= "string" then validate.refuse(place, "the " .. what, "the name of a node", name) end
  local hint = text.hint(name, linked.names)
  if hint == "" then hint = " (it is not in nodes)" end
  validate.blame(place, what, name, "unknown %s %s%s", what, text.quote(name), hint)
  return node
end

local function read_leaf(linked, node, definition)
  local place, action = node.place, definition.action
  validate.keys(place, definition, LEAF_KEYS, "a leaf")
  if definition.value == nil then validate.fail(place, "it needs a value, or a list of children") end
  if action ~= nil then
    validate.callback(place, "action", action, "a function, or a name in the actions given to start")
  end
  node.value = amount.parse(place, "value", definition.value)
  node.afford = switch.parse(place, "afford", definition.afford)
  node.action = action
  if type(action) == "string" then table.insert(linked.action_names, action) end
end

local function read_edge(linked, node, spec)
  local name, weight = spec, 1.0
  if type(spec) == "table" then
    validate.keys(node.place, spec, EDGE_KEYS, "a child", 1)
    name = spec[1] or spec.name or spec.kind
    if (spec[1] and spec.name) or (spec.kind and (spec[1] or spec.name)) then
      validate.fail(node.place, "the child %s is given two names", text.show(name))
    end
    weight = validate.number(node.place, "the weight of " .. text.show(name), spec.weight, EDGE_WEIGHT) + 0.0
  end
  local child, edge = graph.find(node.place, linked, name, "child"), #linked.children + 1
  if node.edge_to[name] then
    validate.fail(node.place, "the child %s is listed twice (give it a weight instead)", text.quote(name))
  end
  linked.children[edge], linked.child_ids[edge], linked.weights[edge] = child, child.id, weight
  node.edge_to[name] = edge
end

local function read_parent(linked, node, definition)
  for _, key in ipairs { "value", "afford", "action" } do
    if definition[key] ~= nil then
      validate.fail(
        node.place,
        "it has children, so it cannot have %s (move that to a leaf)",
        text.quote(key)
      )
    end
  end
  local count = validate.last_position(definition)
  validate.keys(node.place, definition, PARENT_KEYS, "a node with children", count)
  local children = definition
  if definition.children ~= nil then
    if count > 0 then validate.fail(node.place, "give its children in order or as children, not both") end
    children = validate.list(node.place, "children", definition.children)
    count = #children
    if count == 0 then validate.fail(node.place, "it needs at least one child") end
  end
  node.edge_to = {}
  for i = 1, count do
    read_edge(linked, node, children[i])
  end
end

local function read_node(linked, node, definition)
  validate.table(node.place, "a node", definition, "a list of children, or a table with a value")
  node.first = #linked.children + 1
  if validate.last_position(definition) > 0 or definition.children ~= nil then
    read_parent(linked, node, definition)
  else
    read_leaf(linked, node, definition)
  end
  node.last = #linked.children
  node.when = switch.parse(node.place, "when", definition.when)
end

local function refuse_cycle(trail, from)
  local loop = {}
  for i = from, #trail do
    loop[#loop + 1] = text.quote(trail[i].name)
  end
  loop[#loop + 1] = loop[1]
  validate.fail(
    trail[from].place,
    "it is part of a cycle, %s (remove one of these edges)",
    table.concat(loop, " > ")
  )
end

-- With a stack of its own, so that a loop of any length is reported as a loop.
local function measure(linked, start, heights)
  local trail, next_edge, depth_of = { start }, { start.first }, { [start] = 1 }
  while #trail > 0 do
    local depth = #trail
    local node, edge = trail[depth], next_edge[depth]
    if edge <= node.last then
      local child = linked.children[edge]
      next_edge[depth] = edge + 1
      if not heights[child] then
        if depth_of[child] then refuse_cycle(trail, depth_of[child]) end
        trail[depth + 1], next_edge[depth + 1], depth_of[child] = child, child.first, depth + 1
      end
    else
      local height = 1
      for below = node.first, node.last do
        height = math.max(height, heights[linked.children[below]] + 1)
      end
      validate.depth(node.place, height, "the nodes under it are")
      heights[node], trail[depth] = height, nil
    end
  end
end

-- With a plan for each leaf, valuing a large tree would mostly be waiting for memory.
local function bundle_values(place, linked)
  local ids, expressions = {}, {}
  linked.amounts, linked.rows, linked.entries = {}, {}, {}
  for id, name in ipairs(linked.names) do
    linked.rows[id], linked.entries[id] = false, 0
    local value = linked.nodes[name].value
    local expression = type(value) == "table" and value.input.written
    linked.amounts[id] = value or 0
    if expression then
      ids[#ids + 1], expressions[#expressions + 1] = id, expression
    end
    if #ids == BUNDLE or (id == #linked.names and #ids > 0) then
      local row, entries = Input.bundle(place, expressions)
      for i, leaf in ipairs(ids) do
        linked.rows[leaf], linked.entries[leaf] = row, entries[i]
      end
      ids, expressions = {}, {}
    end
  end
end

---@param place string
---@param definition any
---@return whim.ResourceGraph
function graph.read(place, definition)
  validate.keys(place, definition, KEYS, "a resource tree")
  validate.word(place, "kind", definition.kind, { "resources" }, "resources")
  if type(definition.nodes) ~= "table" then
    validate.refuse(place, "nodes", "a table of name = node", definition.nodes)
  end
  local names, stray = order.keys(definition.nodes)
  if stray ~= nil or type(names[1]) == "number" then
    validate.fail(
      place,
      "nodes must be a table of name = node, but has the key %s",
      text.show(stray or names[1])
    )
  end
  local linked = { names = names, nodes = {}, children = {}, child_ids = {}, weights = {}, action_names = {} }
  for id, name in ipairs(names) do
    local here = path.step(path.under(place, "nodes"), ", node " .. text.quote(name), name)
    linked.nodes[name] = { name = name, id = id, place = here }
  end
  linked.root = graph.find(place, linked, definition.root, "root")
  for _, name in ipairs(names) do
    read_node(linked, linked.nodes[name], definition.nodes[name])
  end
  local heights = {}
  measure(linked, linked.root, heights)
  for _, name in ipairs(names) do
    if not heights[linked.nodes[name]] then measure(linked, linked.nodes[name], heights) end
  end
  bundle_values(place, linked)
  return linked
end

return graph
