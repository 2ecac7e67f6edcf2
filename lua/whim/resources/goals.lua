-- Turns a personality into the goal share of every edge.
local graph = require "whim.resources.graph"
local order = require "whim.support.order"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local goals = {}

local GOAL = { min = 0 }

--- The edge from `node` to its child `name`.
---@param place string
---@param node whim.ResourceNode
---@param name any
---@return integer
function goals.edge(place, node, name)
  if not node.edge_to then
    validate.fail(place, "%s is a leaf, so it has no goals (give them to its parent)", text.quote(node.name))
  end
  local edge = node.edge_to[name]
  if not edge then
    local hint = text.hint(name, text.names(node.edge_to))
    validate.fail(place, "%s is not a child of %s%s", text.show(name), text.quote(node.name), hint)
  end
  return edge
end

local function all_keys(map)
  local keys, stray = order.keys(map)
  keys[#keys + 1] = stray
  return keys
end

local function sum(shares, node, scale)
  local total = 0.0
  for edge = node.first, node.last do
    total = total + shares[edge] * scale
  end
  return total
end

local function read_node(place, node, given, shares)
  if type(given) ~= "table" then
    validate.refuse(place, "the goals of " .. text.quote(node.name), "a table of child = share", given)
  end
  if next(given) == nil then return end
  for edge = node.first, node.last do
    shares[edge] = 0
  end
  for _, name in ipairs(all_keys(given)) do
    local edge = goals.edge(place, node, name)
    local what = ("the goal of %s under %s"):format(text.quote(name), text.quote(node.name))
    shares[edge] = validate.number(place, what, given[name], GOAL)
  end
  local scale = sum(shares, node, 1.0) < math.huge and 1.0 or 1 / 4294967296
  local total = sum(shares, node, scale)
  for edge = node.first, node.last do
    shares[edge] = total > 0 and shares[edge] * scale / total or 0
  end
end

---@param place string
---@param linked whim.ResourceGraph
---@param personality any
---@return number[] shares by edge
function goals.read(place, linked, personality)
  local shares = {}
  for _, name in ipairs(linked.names) do
    local node = linked.nodes[name]
    for edge = node.first, node.last do
      shares[edge] = 1 / (node.last - node.first + 1)
    end
  end
  for _, name in ipairs(all_keys(validate.optional(place, "goals", personality, "table") or {})) do
    read_node(place, graph.find(place, linked, name, "node"), personality[name], shares)
  end
  return shares
end

return goals
