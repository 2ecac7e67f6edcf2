-- Validates a node's definition against the description of its kind, and builds the node.
local Tree = require "whim.tree.class"
local Input = require "whim.expression.input"
local amount = require "whim.expression.amount"
local methods = require "whim.chance.method"
local packages = require "whim.package.class"
local params = require "whim.package.params"
local path = require "whim.support.path"
local statuses = require "whim.support.status"
local switch = require "whim.expression.switch"
local text = require "whim.support.text"
local ticks = require "whim.tree.ticks"
local validate = require "whim.support.validate"

--- A node keeps the value of each key as `_key`.
---@class whim.NodeKind
---@field kind string
---@field [integer] string the keys that it needs, which may also be given in this order
---@field options? string[] the keys that it may have, beside `name`
---@field list? true|table it has a list of children; for branches, the module that reads them
---@field types? table<string, string> of the keys that differ from `nodes.TYPES`
---@field optional? boolean whether `finish` says which keys it needs
---@field narrows? boolean whether its child has a target or params of its own
---@field finish? fun(place: whim.Where, node: table) checks its keys together, and works out what follows from them
---@field keys? string[] all of them, which `define` fills in

local nodes = {}

--- The names of the kinds in order, and each kind under its name.
---@type string[], table<string, whim.NodeKind>
nodes.NAMES, nodes.KINDS = {}, {}

--- The type of each key of a node or a branch.
nodes.TYPES = {
  action = "action",
  child = "node",
  claim = "decision",
  considerations = "decision",
  count = "count",
  enabled = "switch",
  fail_weight = "amount",
  input = "switch",
  interval = "seconds",
  max = "amount",
  min = "amount",
  name = "name",
  need = "need",
  on_resume = "action",
  on_start = "action",
  on_stop = "action",
  package = "package",
  params = "params",
  reactive = "boolean",
  select = "method",
  shuffle = "boolean",
  status = "ending",
  target = "input",
  targets = "decision",
  time = "amount",
  values = "values",
  weight = "amount",
  when = "decision",
}

---@param kind whim.NodeKind
---@param key string
---@return string
function nodes.type_of(kind, key)
  return kind.types and kind.types[key] or nodes.TYPES[key]
end

local IN_TREE = { now = true, job = true }
local READERS = { name = validate.name, boolean = validate.boolean }

-- It is read with the node's other keys of a decision.
function READERS.decision(_, _, value)
  return value
end

function READERS.action(place, key, value)
  return (validate.callback(place, key, value, "a function, or a name in the actions given to start"))
end

function READERS.node(place, key, value)
  if type(value) == "function" then validate.fail(place, "%s is a function; wrap it as T.action(f)", key) end
  if text.kind(value) ~= "tree" then validate.refuse(place, key, "a node such as T.action(f)", value) end
  validate.depth(place, value._height + 1, "the tree is")
  return value
end

function READERS.switch(place, key, value)
  if value == nil then validate.refuse(place, key, "an expression or a function", value) end
  return switch.parse(place, key, value, IN_TREE)
end

function READERS.amount(place, key, value)
  return (amount.parse(place, key, value, IN_TREE))
end

function READERS.count(place, key, value)
  if value == "forever" or value == math.huge then return nil end
  if type(value) == "number" then validate.number(place, key, value, { whole = true, min = 0 }) end
  return (amount.parse(place, key, value, IN_TREE))
end

function READERS.span(place, key, value)
  if value == "forever" or value == math.huge then return math.huge end
  return (amount.parse(place, key, value, IN_TREE))
end

function READERS.input(place, key, value)
  return (Input.new(path.key(place, key), value, IN_TREE))
end

function READERS.values(place, key, given)
  local values, here = {}, path.under(place, key)
  for i, name in ipairs(validate.map(place, key, given)) do
    local value = given[validate.name(place, "a key of the job", name)]
    local is_constant = type(value) == "number" or type(value) == "boolean"
    values[i] = { key = name, value = value }
    if not is_constant then values[i].value = READERS.input(here, name, value) end
  end
  if not values[1] then validate.fail(place, 'it needs a key to write, as in { wood = "target" }') end
  return values
end

function READERS.need(place, key, value)
  if type(value) == "number" then return (validate.number(place, key, value, { whole = true, min = 1 })) end
  if type(value) ~= "string" then validate.refuse(place, key, '"all", "any" or a count', value) end
  return (validate.word(place, key, value, { "all", "any" }))
end

function READERS.ending(place, key, value)
  if value == nil then validate.refuse(place, key, '"success", "failure" or another ending', value) end
  return (statuses.ending(place, value))
end

function READERS.params(place, _, value)
  return (params.read(place, value))
end

function READERS.seconds(place, key, value)
  return (validate.number(place, key, value, { min = 0 }))
end

function READERS.package(place, key, value)
  return (validate.object(place, key, value, "package"))
end

function READERS.method(place, _, value)
  methods.parse(place, value, "best", true)
  if type(value) ~= "table" then return value end
  return { value.kind or value[1], cutoff = value.cutoff, top = value.top, ties = value.ties }
end

nodes.READERS = READERS

--- `place`, with the name that a definition gives itself.
---@param place whim.Where
---@param definition any
---@return whim.Where
function nodes.place(place, definition)
  local name = type(definition) == "table" and rawget(definition, "name")
  return type(name) == "string" and name ~= "" and path.step(place, " " .. text.quote(name), nil, name)
    or place
end

local function read(place, definition, kind)
  local count = kind.list and validate.last_position(definition) or #kind
  local node = { _children = {}, _uses = {} }
  validate.keys(place, definition, kind.keys, "the node", count)
  if count == 0 then validate.fail(place, "it needs at least one child") end
  for i = 1, kind.list and count or 0 do
    node._children[i] = READERS.node(place, "child " .. i, definition[i])
  end
  for position, key in ipairs(kind.keys) do
    local is_needed, of_type = position <= #kind, nodes.type_of(kind, key)
    local value = definition[key]
    if is_needed then value = validate.either(place, definition, position, key) end
    if is_needed and not kind.optional or value ~= nil then value = READERS[of_type](place, key, value) end
    if of_type == "node" then
      table.insert(node._children, value)
    else
      node["_" .. key] = value
    end
    if of_type == "package" or of_type == "action" and type(value) == "string" then
      table.insert(node._uses, value)
    end
  end
  return node
end

--- A node, from its table of arguments. An action with params is one under a `with`.
---@param place whim.Where
---@param kind whim.NodeKind
---@param definition table
---@return whim.Tree
function nodes.build(place, kind, definition)
  local node = (type(kind.list) == "table" and kind.list.read or read)(place, definition, kind)
  if kind.finish then kind.finish(place, node) end
  node._kind, node._height = kind, 1
  node._tick, node._aims = ticks.of(node), (node._target or node._picker) and true
  node._name = node._name or type(node._action) == "string" and node._action or nil
  local decides = node._picker and node._picker.contents or node._package and packages.contents(node._package)
  node._claimant = decides and decides.claimant
  for _, child in ipairs(node._children) do
    node._height, node._claimant =
      math.max(node._height, child._height + 1), node._claimant or child._claimant
  end
  setmetatable(node, Tree)
  if kind.narrows or not node._params then return node end
  return (nodes.build(place, nodes.KINDS.with, { node, name = node._name, params = node._params }))
end

--- Adds a kind of node. Its constructor takes the keys that it needs in order, or one table.
---@param kind whim.NodeKind
---@return function constructor
function nodes.define(kind)
  local place, keys = "T." .. kind.kind, {}
  for _, list in ipairs { kind, kind.options or {}, { "name" } } do
    for _, key in ipairs(list) do
      keys[#keys + 1] = key
    end
  end
  kind.keys, nodes.KINDS[kind.kind], nodes.NAMES[#nodes.NAMES + 1] = keys, kind, kind.kind
  return function(first, ...)
    local is_table, given = type(first) == "table" and not text.kind(first), { first, ... }
    if is_table and kind[1] == "package" and first.decisions then
      validate.fail(place, "the package must be made by whim.package (write %s(whim.package { ... }))", place)
    end
    if kind.list and not is_table then
      validate.fail(place, "it takes one table, as in %s { ... }, not %s", place, text.show(first))
    end
    if validate.last_position(given) > (is_table and 1 or #kind) then
      validate.fail(
        place,
        "there are too many arguments (a name or an option goes with the rest in one table)"
      )
    end
    local definition = is_table and first or given
    return (nodes.build(nodes.place(place, definition), kind, definition))
  end
end

return nodes
