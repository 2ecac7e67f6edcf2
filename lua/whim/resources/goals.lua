-- Turns a personality into the goal share of every edge, and writes it down.
local graph = require "whim.resources.graph"
local order = require "whim.support.order"
local saved = require "whim.support.saved"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- Never changed once it is made.
---@class whim.Goals
---@field shares number[] by edge
---@field given table<integer, number> by edge, before they were divided by their sum

local goals = {}

local VERSION = 1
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

local function sum(given, node, scale)
  local total = 0.0
  for edge = node.first, node.last do
    total = total + (given[edge] or 0) * scale
  end
  return total
end

-- A node with no goals has equal ones.
local function divide(linked, given)
  local shares = {}
  for _, name in ipairs(linked.names) do
    local node, has_goals = linked.nodes[name], false
    for edge = node.first, node.last do
      has_goals, shares[edge] = has_goals or given[edge] ~= nil, 1 / (node.last - node.first + 1)
    end
    local scale = sum(given, node, 1.0) < math.huge and 1.0 or 1 / 4294967296
    local total = sum(given, node, scale)
    for edge = node.first, has_goals and node.last or 0 do
      shares[edge] = total > 0 and (given[edge] or 0) * scale / total or 0
    end
  end
  return { shares = shares, given = given }
end

---@param place string
---@param linked whim.ResourceGraph
---@param personality any
---@return whim.Goals
function goals.read(place, linked, personality)
  local given = {}
  for _, parent in ipairs(all_keys(validate.optional(place, "goals", personality, "table") or {})) do
    local node, own = graph.find(place, linked, parent, "node"), personality[parent]
    if type(own) ~= "table" then
      validate.refuse(place, "the goals of " .. text.quote(parent), "a table of child = share", own)
    end
    for _, child in ipairs(all_keys(own)) do
      local edge = goals.edge(place, node, child)
      local what = ("the goal of %s under %s"):format(text.quote(child), text.quote(parent))
      given[edge] = validate.number(place, what, own[child], GOAL)
    end
  end
  return divide(linked, given)
end

---@param linked whim.ResourceGraph
---@param set whim.Goals
---@return table
function goals.save(linked, set)
  local list = {}
  for _, name in ipairs(linked.names) do
    for edge = linked.nodes[name].first, linked.nodes[name].last do
      local share = set.given[edge] and saved.write_number(set.given[edge])
      list[#list + 1] = share and { parent = name, child = linked.children[edge].name, share = share }
    end
  end
  return { whim = "resources", version = VERSION, goals = list, count = #list }
end

---@param place string
---@param linked whim.ResourceGraph
---@param data any
---@return whim.Goals
---@return string[] dropped
function goals.restore(place, linked, data)
  validate.save(place, data, "resources", VERSION)
  local given, dropped = {}, {}
  for _, goal in ipairs(saved.read_records(place, "goals", data.goals)) do
    if type(goal.parent) ~= "string" or type(goal.child) ~= "string" then saved.damaged(place, "goals") end
    local share, node = saved.read_number(place, "share", goal.share, GOAL), linked.nodes[goal.parent]
    local edge = node and node.edge_to and node.edge_to[goal.child]
    if edge then
      given[edge] = share
    else
      dropped[#dropped + 1] = ("the goal of %s under %s"):format(
        text.quote(goal.child),
        text.quote(goal.parent)
      )
    end
  end
  if data.count ~= #data.goals then saved.damaged(place, "goals") end
  return divide(linked, given), dropped
end

return goals
