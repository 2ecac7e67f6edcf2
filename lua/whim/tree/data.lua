-- Builds a tree from plain data, as JSON gives it: `{ kind = "tree", root = node }`, where a node is
-- `{ kind = "random", children = { ... } }` or has its arguments by name.
local build_package = require("whim.package.build").package
local merge = require "whim.support.merge"
local nodes = require "whim.tree.nodes"
local path = require "whim.support.path"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

require "whim.tree" -- which defines the kinds

local read_tree

-- `open` has the tables on the way here.
local function build(place, data, depth, open)
  validate.depth(place, depth, "the tree is")
  if type(data) ~= "table" then validate.refuse(place, "a node", "a table with a kind", data) end
  if open[data] then validate.fail(place, "the subtree holds itself (to repeat it, use a loop)") end
  open[data] = true
  local kind, definition = nodes.KINDS[validate.kind(place, "node", data, nodes.NAMES)], merge(data)
  place = nodes.place(place, data)
  definition[1], definition.kind = nil, nil
  if validate.last_position(definition) > 0 then validate.fail(place, "give the node's arguments by name") end
  if kind.list then
    validate.keys(place, definition, merge(kind.keys, { [#kind.keys + 1] = "children" }), "the node")
    definition.children = nil
  end
  for i, child in ipairs(validate.list(place, "children", kind.list and data.children)) do
    local branch = kind.list ~= true and type(child) == "table" and not open[child] and {}
    if branch then
      child = merge(child)
      for _, key in ipairs(kind.list.KEYS) do
        branch[key], child[key] = child[key], nil
      end
    end
    local node = build(path.step(path.under(place, "children"), ", child " .. i, i), child, depth + 1, open)
    definition[i] = branch and merge(branch, { node }) or node
  end
  for _, key in ipairs(kind.keys) do
    local value = data[key]
    if nodes.TYPES[key] == "node" and value ~= nil then
      definition[key] = build(path.key(place, key), value, depth + 1, open)
    elseif nodes.TYPES[key] == "package" and type(value) == "table" and not text.kind(value) then
      definition[key] = build_package(value, read_tree, nil, place)
    end
  end
  open[data] = nil
  return (nodes.build(place, kind, definition))
end

---@param place whim.Where of a file, or of a decision's action
---@param data table a file's; or an action's node, as the `root`
---@return whim.Tree
function read_tree(place, data)
  validate.keys(place, data, { "kind", "root" }, "a tree")
  return (build(path.step(place, ": root", data.kind and "root"), data.root, 1, {}))
end

return read_tree
