-- One player's use of a resource tree. It remembers nothing but its goals.
local explain = require "whim.resources.explain"
local goals = require "whim.resources.goals"
local graph = require "whim.resources.graph"
local named_actions = require "whim.support.named_actions"
local search = require "whim.resources.search"
local status = require "whim.support.status"
local switch = require "whim.expression.switch"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@alias whim.Personality table<string, table<string, number>>

---@class whim.Planner
---@field _graph whim.ResourceGraph
---@field _pool whim.ResourceSearch[]
---@field _context whim.Context
---@field _actions? table<string, function>
---@field _goals whim.Goals
---@field _watcher? whim.PlannerSubject a recorder's, told of each search
local Planner = { __name = "whim.resources planner" }
Planner.__index = Planner

--- What a node is worth now.
---@param name string
---@return number
function Planner:value(name, ...)
  validate.self("ai:value", self, Planner, ...)
  local node = graph.find("ai:value", self._graph, name, "node")
  local scratch = search.open(self)
  local value = search.value(scratch, node)
  search.close(scratch)
  return value
end

--- The share of `parent` that `child` should have, from 0 to 1.
---@param parent string
---@param child string
---@return number
function Planner:goal(parent, child, ...)
  validate.self("ai:goal", self, Planner, ...)
  return self._goals.shares[goals.edge("ai:goal", graph.find("ai:goal", self._graph, parent, "node"), child)]
end

--- Replaces all the goals. A node that is left out has equal ones.
---@param personality? whim.Personality
---@return whim.Planner self
function Planner:set_goals(personality)
  validate.self("ai:set_goals", self, Planner)
  self._goals = goals.read("ai:set_goals", self._graph, personality)
  return self
end

--- Plain data that `restore` takes: the goals.
---@return table
function Planner:save()
  validate.self("ai:save", self, Planner)
  return goals.save(self._graph, self._goals)
end

--- Sets the goals that were saved.
---@param data table
---@return whim.Planner self
---@return string[] dropped those of edges that the tree no longer has
function Planner:restore(data)
  validate.self("ai:restore", self, Planner)
  local restored, dropped = goals.restore("ai:restore", self._graph, data)
  self._goals = restored
  return self, dropped
end

local function accept()
  return true
end

--- The leaf that `act` would try first, affordable or not. It runs no action.
---@return string? leaf
---@return string[]? path from the root to the leaf
function Planner:choose(...)
  validate.self("ai:choose", self, Planner, ...)
  local scratch, path = search.open(self), {}
  local length = search.run(scratch, accept)
  for depth = 1, length or 0 do
    path[depth] = scratch.path[depth].name
  end
  if self._watcher then self._watcher:searched(scratch, length) end
  search.close(scratch)
  if #path == 0 then return nil end
  return path[#path], path
end

local function attempt(scratch, leaf)
  local context, action = scratch.context, leaf.action
  if not switch.read(leaf.afford, context) then return "saving" end
  if not action then return "done" end
  if type(action) == "string" then
    action = named_actions.find(leaf.place, scratch.planner._actions, action)
  end
  local run = { node = leaf.name, world = context.world, params = context.params }
  local returned = action(context.agent, context.target, run)
  local result = status.OF[returned]
  if not result then
    validate.fail(
      leaf.place,
      "the action returned %s; return true if the order was given, or false to pass it over",
      returned == nil and "nothing" or text.show(returned)
    )
  end
  return (result == "success" or result == "running") and "done"
end

--- Runs the action of the best leaf that can act, or saves up for it.
---@return string? leaf
---@return "done"|"saving"|nil
function Planner:act(...)
  validate.self("ai:act", self, Planner, ...)
  local scratch = search.open(self)
  local length, outcome = search.run(scratch, attempt)
  local leaf = length and scratch.path[length].name
  if self._watcher then self._watcher:searched(scratch, length, outcome or "passed") end
  search.close(scratch)
  if not leaf then return nil end
  return leaf, outcome
end

--- Value, share, goal and difference at each step to the leaf that `choose` gives. It prints as a table.
---@return whim.ResourceExplanation
function Planner:explain(...)
  validate.self("ai:explain", self, Planner, ...)
  local scratch = search.open(self)
  local explanation = explain.choice(scratch)
  search.close(scratch)
  return explanation
end

return Planner
