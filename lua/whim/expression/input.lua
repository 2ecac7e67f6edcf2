-- An input on its own, as loot tables, trees and resource trees use them.
local Graph = require "whim.expression.graph"
local compile = require "whim.expression.compile"
local core = require "whim.backend"
local fault = require "whim.expression.fault"
local source = require "whim.expression.source"

---@class whim.Context
---@field agent? any
---@field target? any
---@field world? any
---@field params? table
---@field now? number

---@class whim.Input
---@field private place string
---@field private labels whim.Labels
---@field private node integer
---@field private row userdata
local Input = {}
Input.__index = Input

local EMPTY = {}
local TIMELESS, TIMED = source.scope {}, source.scope { "now" }

local evaluate = core.evaluate

---@param place string ends with the key that `spec` was given for
---@param spec whim.InputSpec|boolean
---@param options? { now?: boolean } whether contexts will tell the time
---@return whim.Input
function Input.new(place, spec, options)
  local scope = { dialect = (options and options.now and TIMED or TIMELESS).dialect, named = {}, trees = {} }
  local graph = Graph.new()
  local site = { graph = graph, target = graph:node "GIVEN", params = graph:node "PARAMS" }
  local node = compile(site, source.condition(place, spec, scope))
  local row = core.row(graph:plan(EMPTY, EMPTY), 0, 0, false, 0, false, 0, 0)
  return setmetatable({ place = place, labels = graph.labels, node = node, row = row }, Input)
end

---@private
function Input:evaluate(context, as_number)
  context = context or EMPTY
  local agent, world, params = context.agent, context.world, context.params or EMPTY
  local value, faults =
    evaluate(self.row, context.now or 0, agent, world, params, context.target, as_number, self.node)
  if faults then error(fault.message(self.place, self.labels, faults[1]), 0) end
  return value
end

--- Never NaN. True is 1 and false is 0.
---@param context? whim.Context
---@return number
function Input:number(context)
  return self:evaluate(context, true)
end

---@param context? whim.Context
---@return boolean
function Input:test(context)
  return self:evaluate(context, false) and true or false
end

return Input
