-- Builds a tree from plain data, as JSON gives it: `{ kind = "tree", root = node }`, where a node is
-- `{ kind = "random", children = { ... } }` or has its arguments by name.
local build_package = require "whim.package.build"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local nodes = require "whim.tree.nodes"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

require "whim.tree" -- which defines the kinds

local read_tree

local function build(place, data, depth)
  if depth > limits.nesting then
    validate.fail(place, "the tree is nested deeper than the limit of %d", limits.nesting)
  end
  if type(data) ~= "table" then validate.refuse(place, "a node", "a table with a kind", data) end
  local kind, definition = nodes.KINDS[validate.kind(place, "node", data, nodes.NAMES)], merge(data)
  place = nodes.place(place, data)
  definition[1], definition.kind = nil, nil
  if validate.last_position(definition) > 0 then validate.fail(place, "give the node's arguments by name") end
  if kind.list then
    validate.keys(place, definition, merge(kind.keys, { [#kind.keys + 1] = "children" }), "the node")
    definition.children = nil
  end
  for i, child in ipairs(validate.list(place, "children", kind.list and data.children)) do
    local branch = kind.list ~= true and type(child) == "table" and {}
    if branch then
      child = merge(child)
      for _, key in ipairs(kind.list.KEYS) do
        branch[key], child[key] = child[key], nil
      end
    end
    local node = build(("%s, child %d"):format(place, i), child, depth + 1)
    definition[i] = branch and merge(branch, { node }) or node
  end
  for _, key in ipairs(kind.keys) do
    local value = data[key]
    if nodes.TYPES[key] == "node" and value ~= nil then
      definition[key] = build(place .. ", " .. key, value, depth + 1)
    elseif nodes.TYPES[key] == "package" and type(value) == "table" and not text.kind(value) then
      local ok, result = try(build_package, value, read_tree)
      if not ok then validate.fail(place, "%s", result) end
      definition[key] = result
    end
  end
  return (nodes.build(place, kind, definition))
end

---@param place string such as the name of a file
---@param data table
---@return whim.Tree
function read_tree(place, data)
  validate.keys(place, data, { "kind", "root" }, "a tree")
  return (build(place .. ": root", data.root, 1))
end

return read_tree
