-- Builds a tree from plain data, as JSON gives it: `{ kind = "tree", root = node }`, where a node is
-- `{ kind = "random", children = { ... } }` or has its arguments by name.
local build_package = require "whim.package.build"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local nodes = require "whim.tree.nodes"
local parts = require "whim.tree.parts"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

local HAS_CHILDREN = { random = true, sequence = true, selector = true }

local read_tree

local function build(place, data, depth, is_branch)
  if depth > limits.nesting then
    validate.fail(place, "the tree is nested deeper than the limit of %d", limits.nesting)
  end
  if type(data) ~= "table" then validate.refuse(place, "a node", "a table with a kind", data) end
  local kind, definition = validate.kind(place, "node", data, nodes.KINDS), merge(data)
  place = parts.place(place, data)
  definition[1], definition.kind = nil, nil
  if validate.last_position(definition) > 0 then validate.fail(place, "give the node's arguments by name") end
  if is_branch then
    definition.weight, definition.enabled = nil, nil
  end
  if HAS_CHILDREN[kind] then
    definition.children = nil
    validate.keys(
      place,
      definition,
      { "name", "children", kind == "random" and "fail_weight" or nil },
      "the node"
    )
    for i, child in ipairs(validate.list(place, "children", data.children)) do
      local node = build(("%s, child %d"):format(place, i), child, depth + 1, kind == "random")
      definition[i] = kind == "random" and { node, weight = child.weight, enabled = child.enabled } or node
    end
  elseif data.child ~= nil then
    definition.child = build(place .. ", child", data.child, depth + 1)
  elseif kind == "utility" and type(data.package) == "table" and not text.kind(data.package) then
    local ok, result = try(build_package, data.package, read_tree)
    if not ok then validate.fail(place, "%s", result) end
    definition.package = result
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
