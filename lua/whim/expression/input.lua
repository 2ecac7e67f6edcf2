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
---@field job? table in a tree
---@field slots? table|false whim's own
---@field holder? whim.Holder in a tree that has claims

---@class whim.Input
---@field written? string its expression, for the inspector
---@field source? whim.Source kept only for a tree
---@field place whim.Where
---@field labels whim.Labels
---@field private node integer
---@field private has_job boolean
---@field private row userdata
local Input = {}
Input.__index = Input

local EMPTY = {}
local TIMELESS, TIMED, IN_TREE =
  source.scope {}, source.scope { "now" }, source.scope { "now", "job", "claimed" }

local WITH_JOB = { job = true, slots = true }

local evaluate = core.evaluate

--- Compiles inputs into one plan, for `core.evaluate`.
---@param place whim.Where
---@param specs (whim.InputSpec|boolean)[]
---@param options? { now?: boolean, job?: boolean, slots?: boolean } `slots` if the params will be `Input.slots`
---@return userdata row
---@return integer[] nodes one for each input
---@return whim.Labels
---@return whim.Source first
function Input.bundle(place, specs, options)
  options = options or EMPTY
  local scope = {
    dialect = (options.job and IN_TREE or options.now and TIMED or TIMELESS).dialect,
    named = {},
    trees = {},
  }
  local graph, nodes, sources = Graph.new(), {}, {}
  local site =
    { graph = graph, target = graph:node "GIVEN", params = graph:node("PARAMS", options.slots and 1 or 0) }
  for i = 1, math.max(1, #specs) do -- a lone nil is read too, and so refused
    sources[i] = source.condition(place, specs[i], scope)
    nodes[i] = compile(site, sources[i])
  end
  return Graph.row(graph:plan(EMPTY, EMPTY)), nodes, graph.labels, sources[1]
end

---@param place whim.Where ends with the key that `spec` was given for
---@param spec whim.InputSpec|boolean
---@param options? { now?: boolean, job?: boolean } whether contexts will tell the time, and have a job
---@return whim.Input
function Input.new(place, spec, options)
  local written = type(spec) == "string" and spec or nil
  -- Slots cost a little at each reading, so an input that cannot name the job goes without.
  local has_job = options and options.job and written and written:find "job" ~= nil or false
  local row, nodes, labels, first = Input.bundle(place, { spec }, has_job and WITH_JOB or options)
  return setmetatable({
    place = place,
    labels = labels,
    node = nodes[1],
    row = row,
    written = written,
    has_job = has_job,
    source = options and options.job and first,
  }, Input)
end

--- A context's params and its job, as the core takes them for a plan that has both.
---@param context whim.Context
---@return table
function Input.slots(context)
  local slots = context.slots or { {} }
  context.slots, slots[1][1], slots[1][2] = slots, context.params, context.job
  return slots
end

---@param context? whim.Context
---@param as_number boolean whether it must be a number other than NaN, with true as 1 and false as 0
---@return any
function Input:evaluate(context, as_number)
  context = context or EMPTY
  local agent, world, params = context.agent, context.world, context.params or EMPTY
  if self.has_job then params = Input.slots(context) end
  local value, faults = evaluate(
    self.row,
    context.now or 0,
    agent,
    world,
    params,
    context.target,
    as_number,
    self.node,
    self.source and context.holder
  )
  if faults then error(fault.message(self.place, self.labels, faults[1]), 0) end
  return value
end

return Input
