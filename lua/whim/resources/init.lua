-- A resource tree. It never changes, so all players share it.
local Planner = require "whim.resources.planner"
local fields = require "whim.support.fields"
local goals = require "whim.resources.goals"
local graph = require "whim.resources.graph"
local named_actions = require "whim.support.named_actions"
local validate = require "whim.support.validate"

---@class whim.Resources
---@field _graph whim.ResourceGraph
---@field _pool whim.ResourceSearch[]
---@field _mod_action? whim.ModAction
local Resources = { __name = "whim.resources" }
Resources.__index = Resources
fields.guard(Resources, "resources")

---@class whim.PlannerOptions: whim.Context
---@field goals? whim.Personality
---@field actions? table<string, function>

local KEYS = { "agent", "target", "world", "params", "goals", "actions" }
fields.guard(Planner, "ai", KEYS)

---@param place string
---@param definition table
---@return whim.Resources
function Resources._new(place, definition)
  return setmetatable({ _graph = graph.read(place, definition), _pool = {} }, Resources)
end

--- A resource tree: it spends on whatever is furthest below its goal share.
---@param definition { root: string, nodes: table<string, table> }
---@return whim.Resources
function Resources._define(definition)
  return (Resources._new("whim.resources", definition))
end

--- A planner for one player.
---@param options? whim.PlannerOptions
---@return whim.Planner
function Resources:start(options)
  local place = "resources:start"
  validate.self(place, self, Resources)
  local given = validate.keys(place, options == nil and {} or options, KEYS)
  local params = validate.optional(place, "params", given.params, "table") or {}
  local actions = validate.optional(place, "actions", given.actions, "table")
  named_actions.permit(place, actions, self._mod_action, given.agent)
  return setmetatable({
    _graph = self._graph,
    _pool = self._pool,
    _context = { agent = given.agent, target = given.target, world = given.world, params = params },
    _actions = named_actions.check(place, actions, self._graph.action_names),
    _goals = goals.read(place, self._graph, given.goals),
  }, Planner)
end

return Resources
