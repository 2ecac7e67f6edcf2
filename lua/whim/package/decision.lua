-- Reads one decision, with all that it inherits.
local advice = require "whim.package.advice"
local consideration = require "whim.package.consideration"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local params = require "whim.package.params"
local source = require "whim.expression.source"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- Fresh at each start of an option, and the action's to write in.
---@class whim.Run
---@field now number the time that the brain was given
---@field dt number the time since the brain's last update
---@field brain whim.Brain
---@field rng whim.Rng the brain's; draw from it to keep a game repeatable
---@field world any
---@field params table the package's, the decision's and the grant's
---@field status? whim.Status in `on_stop`

-- `|table` allows the action's own fields. A field `[any]` would too, but would hide a slip in `run.rng:random`.

---@alias whim.Action fun(agent: any, target: any, run: whim.Run|table): whim.Status|boolean
---@alias whim.Hook fun(agent: any, target: any, run: whim.Run|table)
---@alias whim.Callback fun(agent: any, target: any, run: whim.Run|table): whim.Status|boolean|nil

--- Builds a tree as JSON writes it. It is passed in, because trees hold packages too.
---@alias whim.TreeReader fun(place: string, data: table): whim.Tree

---@class whim.DecisionDefinition
---@field name? string unique in its package; only a table used for `from` may go without
---@field description? string
---@field from? whim.DecisionDefinition|string a decision to inherit from, or the name of one in this package
---@field weight? number the score before its considerations; 1 unless given
---@field rank? number only the highest rank with a score competes
---@field min_score? number it is never chosen with less
---@field when? whim.InputSpec|boolean the veto: it cannot be chosen while this is false
---@field considerations? whim.ConsiderationDefinition[] each gives 0 to 1, and multiplies the weight
---@field compensate? boolean keeps many considerations from dragging the score down; true unless given
---@field targets? whim.InputSpec gives a list, each entry of which is scored as `target`
---@field id? whim.InputSpec what makes two targets the same
---@field tags? string[] what priorities match
---@field params? table they lie over the package's
---@field replace? boolean hides decisions of this name in packages added earlier
---@field momentum? number added to the weight while the option is current
---@field momentum_fade? number the time over which momentum falls to 0
---@field commit? number|boolean a time to keep this option for, or true for until it ends
---@field cooldown? number how long it sits out after it ends or is displaced
---@field retry? number how long a target that failed is left out
---@field action? whim.Action|whim.Tree|string a function, a behaviour tree, or a name in the brain's `actions`
---@field on_start? whim.Hook|string called when it becomes current
---@field on_stop? whim.Hook|string called once for each start; `run.status` says how it ended

---@class whim.Decision
---@field place string
---@field name string
---@field description? string
---@field uid string the same after a reload, and in a save
---@field weight number
---@field rank number
---@field min_score number
---@field conditions whim.Source[] all must hold
---@field considerations whim.Consideration[] as written, the inherited first
---@field compensate boolean
---@field targets? whim.Source
---@field id? whim.Source
---@field tags table<string, boolean>
---@field params? table
---@field replace boolean
---@field momentum? number
---@field momentum_fade number
---@field commit number
---@field cooldown number
---@field retry number
---@field action? whim.Action|table|string
---@field on_start? whim.Hook|string
---@field on_stop? whim.Hook|string

local decision = {}

-- stylua: ignore
decision.KEYS = {
  "name", "description", "from", "weight", "rank", "min_score", "when", "considerations", "compensate",
  "targets", "id", "tags", "params", "replace", "momentum", "momentum_fade", "commit", "cooldown", "retry",
  "action", "on_start", "on_stop",
}
decision.CALLBACKS = { "action", "on_start", "on_stop" }

local ZERO_OR_MORE = { min = 0, default = 0 }

---@param package_name string
---@param name string
---@return string
function decision.uid(package_name, name)
  return ("%d:"):format(#package_name) .. package_name .. name
end

---@param uid string
---@return string package_name
---@return string name
function decision.split_uid(uid)
  local length, names = uid:match "^(%d+):(.*)$"
  return names:sub(1, tonumber(length)), names:sub(tonumber(length) + 1)
end

-- The definition and those it inherits from, the furthest first.
local function lineage(place, definition, siblings)
  local chain = { validate.keys(place, definition, decision.KEYS, "a decision", 0, advice.decision) }
  while chain[1].from ~= nil do
    local base = chain[1].from
    if type(base) == "string" then
      base = siblings[base]
        or validate.fail(
          place,
          "from names no decision: %s%s",
          text.quote(base),
          text.hint(base, text.names(siblings))
        )
    end
    if #chain > limits.nesting then
      validate.fail(
        place,
        "from goes deeper than the limit of %d (does it lead back to itself?)",
        limits.nesting
      )
    end
    table.insert(
      chain,
      1,
      validate.keys(place .. ", from", base, decision.KEYS, "a decision", 0, advice.decision)
    )
  end
  return chain
end

local function inherit(place, chain, scope)
  local merged, own = {}, { conditions = {}, considerations = {}, tags = {} }
  for _, definition in ipairs(chain) do
    for _, key in ipairs(decision.KEYS) do
      if definition[key] ~= nil then merged[key] = definition[key] end
    end
    if definition.when ~= nil then
      table.insert(own.conditions, source.condition(place .. ", when", definition.when, scope))
    end
    for _, written in ipairs(validate.named_list(place, "considerations", definition.considerations)) do
      local index = #own.considerations + 1
      if index > limits.considerations then
        validate.fail(place, "more considerations than the limit of %d (merge some)", limits.considerations)
      end
      own.considerations[index] = consideration.read(place, index, written, scope)
    end
    for _, tag in ipairs(validate.list(place, "tags", definition.tags)) do
      own.tags[validate.name(place, "a tag", tag)] = true
    end
    if definition.params ~= nil then own.params = merge(own.params, params.read(place, definition.params)) end
  end
  return merged, own
end

local function read_weight(place, value)
  if type(value) == "function" or type(value) == "string" and value:find "%a[%w_]*[.(]" then
    validate.fail(
      place,
      "weight must be a number, not %s (make that a consideration's input)",
      text.show(value)
    )
  end
  return validate.number(place, "weight", value, { min = 0, default = 1 })
end

local function read_time(place, name, value)
  return value == math.huge and value or validate.number(place, name, value, ZERO_OR_MORE)
end

local function read_commit(place, value)
  if type(value) == "boolean" then return value and math.huge or 0 end
  if value ~= nil and type(value) ~= "number" then
    validate.refuse(place, "commit", "a number or true", value)
  end
  return read_time(place, "commit", value)
end

local function read_callback(place, key, value, read_tree)
  if key == "action" and type(value) == "table" and not text.kind(value) and value.kind ~= nil then
    return (read_tree(place .. ", action", { root = value }))
  end
  local is_tree = key == "action" and text.kind(value) == "tree"
  if value == nil or is_tree or type(value) == "function" or type(value) == "string" then return value end
  local wanted = key == "action" and "a function, a whim.tree or a name" or "a function or a name"
  validate.refuse(place, key, wanted, value)
end

local function refuse_target(input)
  local reason = 'the decision has no targets (add them, as in targets = "agent.enemies")'
  if input.needs_target or input.is_target then
    validate.fail(input.place, "target cannot be used here: %s", reason)
  end
end

local function read_targets(place, written, result, scope)
  if written.targets ~= nil then
    if type(written.targets) ~= "string" and type(written.targets) ~= "function" then
      local wanted = 'an expression in quotes, such as "agent.enemies", or a function that returns the list'
      validate.refuse(place, "targets", wanted, written.targets)
    end
    result.targets = source.read(place .. ", targets", written.targets, scope, true)
    source.forbid(
      result.targets,
      { "target", "elapsed" },
      "it belongs to one target, and this lists them all"
    )
    if written.id ~= nil then
      result.id = source.read(place .. ", id", written.id, scope)
      source.forbid(result.id, { "elapsed", "since", "random" }, "a target's id must hold still")
    end
    return
  end
  if written.id ~= nil then
    validate.fail(place, "id tells targets apart, but there are none (add targets)")
  end
  for _, condition in ipairs(result.conditions) do
    for _, part in ipairs(condition.uses.target and source.conjuncts(condition) or {}) do
      refuse_target(part)
    end
  end
  for _, each in ipairs(result.considerations) do
    for _, input in ipairs { each.input, each.from, each.to } do
      refuse_target(input)
    end
  end
end

local function identify(result)
  if result.targets then source.identify(result.targets, result.uid, "targets") end
  for i, condition in ipairs(result.conditions) do
    source.identify(condition, result.uid, "when", i)
  end
  for i, each in ipairs(result.considerations) do
    for part, input in ipairs { each.input, each.from, each.to } do
      source.identify(input, result.uid, "considerations", i, part)
    end
  end
end

---@param package { name: string, place: string }
---@param index integer
---@param definition whim.DecisionDefinition
---@param siblings table<string, whim.DecisionDefinition> the package's decisions by name
---@param scope whim.Scope
---@param read_tree whim.TreeReader
---@return whim.Decision
function decision.read(package, index, definition, siblings, scope, read_tree)
  local name = type(definition) == "table" and definition.name
  local place = ("%s, decision %s"):format(
    package.place,
    type(name) == "string" and text.quote(name) or index
  )
  local written, result = inherit(place, lineage(place, definition, siblings), scope)
  result.place, result.name = place, validate.name(place, "name", written.name)
  result.uid = decision.uid(package.name, result.name)
  result.description = validate.optional(place, "description", written.description, "string")
  result.weight = read_weight(place, written.weight)
  result.rank = validate.number(place, "rank", written.rank, { default = 0 })
  result.min_score = validate.number(place, "min_score", written.min_score, ZERO_OR_MORE)
  result.compensate = validate.boolean(place, "compensate", written.compensate, true)
  result.replace = validate.boolean(place, "replace", written.replace, false)
  result.momentum = written.momentum ~= nil
      and validate.number(place, "momentum", written.momentum, ZERO_OR_MORE)
    or nil
  result.momentum_fade =
    validate.number(place, "momentum_fade", written.momentum_fade, { above = 0, default = math.huge })
  result.commit = read_commit(place, written.commit)
  result.cooldown = read_time(place, "cooldown", written.cooldown)
  result.retry = read_time(place, "retry", written.retry)
  for _, key in ipairs(decision.CALLBACKS) do
    result[key] = read_callback(place, key, written[key], read_tree)
  end
  read_targets(place, written, result, scope)
  identify(result)
  return result
end

return decision
