-- Validates the definition of each kind of node, and builds it.
local Tree = require "whim.tree.class"
local amount = require "whim.expression.amount"
local branches = require "whim.tree.branches"
local methods = require "whim.chance.method"
local parts = require "whim.tree.parts"
local switch = require "whim.expression.switch"
local text = require "whim.support.text"
local ticks = require "whim.tree.ticks"
local validate = require "whim.support.validate"

local nodes = {}

nodes.KINDS = {
  "random",
  "sequence",
  "selector",
  "action",
  "condition",
  "guard",
  "timeout",
  "invert",
  "loop",
  "wait",
  "utility",
}

-- The arguments of the kinds that take a fixed number, in order.
local ARGUMENTS = {
  action = { "action" },
  condition = { "input" },
  guard = { "input", "child" },
  timeout = { "time", "child" },
  invert = { "child" },
  loop = { "count", "child" },
  wait = { "time" },
  utility = { "package" },
}
local OPTIONS = { action = { "on_start", "on_stop" }, utility = { "select", "interval" } }

local function callback(place, name, value)
  if type(value) ~= "function" and (type(value) ~= "string" or value == "") then
    validate.refuse(place, name, "a function, or a name in the actions given to start", value)
  end
  return value
end

local READERS = { action = callback, child = parts.child }

function READERS.input(place, name, value)
  if value == nil then validate.refuse(place, name, "an expression or a function", value) end
  return switch.parse(place, name, value, parts.WITH_NOW)
end

function READERS.time(place, name, value)
  return (amount.parse(place, name, value, parts.WITH_NOW))
end

function READERS.count(place, name, value)
  if value == "forever" or value == math.huge then return nil end
  if type(value) == "number" then validate.number(place, name, value, { whole = true, min = 0 }) end
  return (amount.parse(place, name, value, parts.WITH_NOW))
end

function READERS.package(place, name, value)
  return (validate.object(place, name, value, "package"))
end

function READERS.on_start(place, name, value)
  if value ~= nil then return (callback(place, name, value)) end
end

READERS.on_stop = READERS.on_start

function READERS.select(place, _, value)
  methods.parse(place, value, "best", true)
  if type(value) ~= "table" then return value end
  return { value.kind or value[1], cutoff = value.cutoff, top = value.top, ties = value.ties }
end

function READERS.interval(place, name, value)
  if value ~= nil then return (validate.number(place, name, value, { min = 0 })) end
end

local function read_arguments(place, kind, definition)
  local arguments, keys, node = ARGUMENTS[kind], {}, {}
  for _, names in ipairs { arguments, OPTIONS[kind] or {}, { "name" } } do
    for _, key in ipairs(names) do
      keys[#keys + 1] = key
    end
  end
  validate.keys(place, definition, keys, "the node", #arguments)
  for position = 1, #keys - 1 do
    local key = keys[position]
    node["_" .. key] = READERS[key](place, key, validate.either(place, definition, position, key))
  end
  node._children, node._child = { node._child }, nil
  return node
end

local function read_children(place, definition)
  local count, children = validate.last_position(definition), {}
  validate.keys(place, definition, { "name" }, "the node", count)
  if count == 0 then validate.fail(place, "it needs at least one child") end
  for i = 1, count do
    children[i] = parts.child(place, "child " .. i, definition[i])
  end
  return { _children = children }
end

--- A node, from its table of arguments.
---@param place string
---@param kind string
---@param definition table
---@return whim.Tree
function nodes.build(place, kind, definition)
  local node
  if kind == "random" then
    node = branches.read(place, definition)
  elseif ARGUMENTS[kind] then
    node = read_arguments(place, kind, definition)
  else
    node = read_children(place, definition)
  end
  node._kind, node._name, node._tick, node._height = kind, parts.name(place, definition.name), ticks[kind], 1
  if type(node._action) == "string" then
    node._name = node._name or node._action --[[@as string]]
  end
  for _, child in ipairs(node._children) do
    node._height = math.max(node._height, child._height + 1)
  end
  return setmetatable(node, Tree)
end

--- A node, from what was passed to `T[kind]`.
---@param kind string
---@param first any
---@param ... any
---@return whim.Tree
function nodes.call(kind, first, ...)
  local place, arguments = "T." .. kind, ARGUMENTS[kind]
  local is_table = type(first) == "table" and not text.kind(first)
  if is_table and kind == "utility" and first.decisions then
    validate.fail(place, "the package must be made by whim.package (write T.utility(whim.package { ... }))")
  end
  if not is_table and not arguments then
    validate.fail(place, "it takes one table, as in %s { ... }, not %s", place, text.show(first))
  end
  local taken = is_table and 1 or #arguments
  if select(taken, ...) ~= nil then
    validate.fail(place, "there are too many arguments (a name or an option goes with the rest in one table)")
  end
  local definition = is_table and first or { first, ... }
  return (nodes.build(parts.place(place, definition), kind, definition))
end

return nodes
