-- Checks a package's definition, and builds it.
local advice = require "whim.package.advice"
local check_size = require "whim.package.size"
local decision = require "whim.package.decision"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local order = require "whim.support.order"
local packages = require "whim.package.class"
local params = require "whim.package.params"
local priority = require "whim.package.priority"
local read_inputs = require "whim.package.inputs"
local snapshot = require "whim.package.snapshot"
local source = require "whim.expression.source"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.PackageDefinition
---@field name string a brain holds one package of each name; saves and reloads go by it
---@field description? string
---@field decisions? whim.DecisionDefinition[] a list of what can be chosen
---@field priorities? whim.PriorityDefinition[] boosts and cuts, which reach every package that the brain holds
---@field inputs? table<string, whim.InputSpec> names that its expressions may use
---@field params? table settings that inputs read as `params.far`, and actions as `run.params.far`
---@field when? whim.InputSpec|boolean the package sleeps while this is false
---@field on? table<string, (fun(brain: whim.Brain, data: any))|string> what `brain:emit` calls, by event name

local KEYS = { "name", "description", "decisions", "priorities", "inputs", "params", "when", "on" }

local function read_decisions(contents, definitions, scope, read_tree)
  local list = validate.named_list(contents.place, "decisions", definitions, limits.decisions)
  local siblings, positions, decisions = {}, {}, {}
  for _, definition in ipairs(list) do
    local name = type(definition) == "table" and definition.name
    if type(name) == "string" then siblings[name] = siblings[name] or definition end
  end
  for i, definition in ipairs(list) do
    local read = decision.read(contents, i, definition, siblings, scope, read_tree)
    if positions[read.name] then
      validate.fail(
        read.place,
        "duplicate name: decisions %d and %d both have it (rename one)",
        positions[read.name],
        i
      )
    end
    decisions[i], positions[read.name] = read, i
  end
  return decisions
end

local function read_rules(contents, definitions, scope)
  local rules = {}
  for i, definition in
    ipairs(validate.named_list(contents.place, "priorities", definitions, limits.decisions))
  do
    rules[i] = priority.read(("%s, priority %d"):format(contents.place, i), definition, scope)
    rules[i].owner = contents
    if rules[i].when then source.identify(rules[i].when, contents.name, "priorities", i) end
  end
  return rules
end

local function read_handlers(place, handlers)
  local events, stray = order.keys(validate.optional(place, "on", handlers, "table") or {})
  if stray ~= nil then validate.name(place .. ", on", "an event's name", stray) end
  for _, event in ipairs(events) do
    validate.name(place .. ", on", "an event's name", event)
    if type(handlers[event]) ~= "function" and type(handlers[event]) ~= "string" then
      validate.refuse(
        place .. ", on",
        text.quote(event),
        "a function(brain, data) or a name",
        handlers[event]
      )
    end
  end
  return merge(handlers)
end

---@param definition whim.PackageDefinition
---@param read_tree whim.TreeReader
---@return whim.Package
return function(definition, read_tree)
  if text.kind(definition) == "package" then
    return definition --[[@as whim.Package]]
  end
  local name = type(definition) == "table" and definition.name
  local place = type(name) == "string" and "package " .. text.quote(name) or "whim.package"
  validate.keys(place, definition, KEYS, "a package", 0, advice.package)
  local contents = {
    place = place,
    name = validate.name(place, "name", definition.name),
    description = validate.optional(place, "description", definition.description, "string"),
    params = params.read(place, definition.params) or {},
    on = read_handlers(place, definition.on),
  }
  local scope = read_inputs(place, definition.inputs, contents.name)
  if definition.when ~= nil then
    contents.when = source.condition(place .. ", when", definition.when, scope)
    source.identify(contents.when, contents.name, "when")
    source.forbid(contents.when, { "target", "elapsed", "since" }, "it belongs to one decision")
  end
  contents.decisions = read_decisions(contents, definition.decisions, scope, read_tree)
  contents.rules = read_rules(contents, definition.priorities, scope)
  check_size(place, { contents })
  contents.definition = snapshot(definition, KEYS)
  return packages.wrap(contents)
end
