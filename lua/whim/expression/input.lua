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
---@field written? string its expression, for the inspector
---@field private place whim.Where
---@field private labels whim.Labels
---@field private node integer
---@field private row userdata
local Input = {}
Input.__index = Input

local EMPTY = {}
local TIMELESS, TIMED = source.scope {}, source.scope { "now" }

local evaluate = core.evaluate

--- Compiles inputs into one plan, for `core.evaluate`.
---@param place whim.Where
---@param specs (whim.InputSpec|boolean)[]
---@param options? { now?: boolean }
---@return userdata row
---@return integer[] nodes one for each input
---@return whim.Labels
function Input.bundle(place, specs, options)
  local scope = { dialect = (options and options.now and TIMED or TIMELESS).dialect, named = {}, trees = {} }
  local graph, nodes = Graph.new(), {}
  local site = { graph = graph, target = graph:node "GIVEN", params = graph:node "PARAMS" }
  for i = 1, math.max(1, #specs) do -- a lone nil is read too, and so refused
    nodes[i] = compile(site, source.condition(place, specs[i], scope))
  end
  return Graph.row(graph:plan(EMPTY, EMPTY)), nodes, graph.labels
end

---@param place whim.Where ends with the key that `spec` was given for
---@param spec whim.InputSpec|boolean
---@param options? { now?: boolean } whether contexts will tell the time
---@return whim.Input
function Input.new(place, spec, options)
  local row, nodes, labels = Input.bundle(place, { spec }, options)
  local written = type(spec) == "string" and spec or nil
  return setmetatable(
    { place = place, labels = labels, node = nodes[1], row = row, written = written },
    Input
  )
end

---@param context? whim.Context
---@param as_number boolean whether it must be a number other than NaN, with true as 1 and false as 0
---@return any
function Input:evaluate(context, as_number)
  context = context or EMPTY
  local agent, world, params = context.agent, context.world, context.params or EMPTY
  local value, faults =
    evaluate(self.row, context.now or 0, agent, world, params, context.target, as_number, self.node)
  if faults then error(fault.message(self.place, self.labels, faults[1]), 0) end
  return value
end

return Input
