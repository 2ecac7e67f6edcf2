-- What a decision may hold, and how one is read with all that it inherits.
local claim = require "whim.package.claim"
local consideration = require "whim.package.consideration"
local fields = require "whim.package.fields"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local path = require "whim.support.path"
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
---@field reason? whim.Reason there too, if that is "interrupted"

---@alias whim.Reason "outscored"|"outranked"|"vetoed"|"lost target"|"lost package"|"forced"|"stopped"

-- `|table` allows the action's own fields. A field `[any]` would too, but would hide a typo in `run.rng:random`.

---@alias whim.Action fun(agent: any, target: any, run: whim.Run|table): whim.Status|boolean
---@alias whim.Hook fun(agent: any, target: any, run: whim.Run|table)
---@alias whim.Callback fun(agent: any, target: any, run: whim.Run|table): whim.Status|boolean|nil

--- Builds a tree as JSON writes it. It is passed in, because trees hold packages too.
---@alias whim.TreeReader fun(place: whim.Where, data: table): whim.Tree

---@class whim.Decision
---@field place whim.Path
---@field name string
---@field description? string
---@field uid string the same after a reload, and in a save
---@field weight number|whim.Source
---@field rank number|whim.Source
---@field min_score number
---@field conditions whim.Source[] all must hold
---@field start_conditions whim.Source[] and these too, unless the option is current
---@field considerations whim.Consideration[] as written, the inherited first
---@field compensate boolean
---@field targets? whim.Source
---@field id? whim.Source
---@field claim? whim.Claim|false
---@field tags table<string, boolean>
---@field params? table
---@field replace boolean
---@field momentum? number
---@field momentum_fade number
---@field commit number|whim.Source
---@field cooldown number|whim.Source
---@field retry number|whim.Source
---@field has_inputs? boolean whether any of its AMOUNTS may be one
---@field action? whim.Action|table|string
---@field on_start? whim.Hook|string
---@field on_stop? whim.Hook|string
---@field on_resume? whim.Hook|string

local decision = {}

decision.CALLBACKS = { "action", "on_start", "on_stop", "on_resume" }
--- The keys that take a number or an input, in the order of whim_key (csrc/core/score/plan.h).
decision.AMOUNTS = { "weight", "rank", "commit", "cooldown", "retry" }
--- The keys that an heir adds to, and the lists that they are built into.
decision.CONDITIONS = { when = "conditions", start_when = "start_conditions" }

local NONE, INPUTS = {}, { "input", "from", "to" }
local NO_TARGETS = 'the decision has no targets (add them, as in targets = "agent.enemies")'

---@param package_name string
---@param name string
---@return string
function decision.uid(package_name, name)
  return ("%d:"):format(#package_name) .. package_name .. name
end

local function by_name(definitions)
  local named = {}
  for _, definition in ipairs(definitions) do
    local name = fields.name_of(definition)
    if name then named[name] = named[name] or definition end
  end
  return named
end

-- The base is read first, into the same result. So the heir's keys override, or add to what is there.
local function read_from(place, key, base, _, reading, built)
  built.from, reading.siblings = false, reading.siblings or by_name(reading.definitions)
  if type(base) == "string" and not reading.siblings[base] then
    local hint = text.hint(base, text.names(reading.siblings))
    validate.blame(place, key, base, "from names no decision: %s%s", text.quote(base), hint)
  end
  local depth, step = 1, place
  while step.key == key do
    depth, step = depth + 1, step.parent
  end
  if depth > limits.nesting then
    local message = "from goes deeper than the limit of %d (does it lead back to itself?)"
    validate.blame(step, key, nil, message, limits.nesting)
  end
  base = reading.siblings[base] or base
  fields.read(decision.FIELDS, path.step(place, "", key, fields.name_of(base)), base, reading, built, true)
  built.enabled = nil
  return true
end

local function read_enabled(place, key, value)
  if type(value) == "boolean" then return value end
  local message = 'enabled must be true or false, not %s (for a condition, write "when")'
  validate.blame(place, key, value, message, text.show(value))
end

local function read_amount(place, key, value, field, reading, built)
  local is_time = key ~= "weight" and key ~= "rank"
  -- A number in quotes is a slip, and is refused below.
  if type(value) == "string" and value:find "[^%d%s.,+-]" or type(value) == "function" then
    local input = fields.READERS.input(place, key, value, field, reading)
    if is_time then source.forbid(input, { "elapsed", "since" }, "a time is read as its clock starts") end
    if key == "cooldown" then source.forbid(input, { "target" }, "a cooldown is the whole decision's") end
    built.has_inputs = true
    return input
  end
  if key == "commit" and type(value) == "boolean" then return value and math.huge or 0 end
  if type(value) ~= "number" and type(value) ~= "string" then
    validate.refuse(
      place,
      key,
      key == "commit" and "a number, true or an input" or "a number or an input",
      value
    )
  end
  return (is_time and fields.READERS.time or validate.number)(place, key, value, field)
end

local function read_when(place, key, value, field, reading, built)
  local list = decision.CONDITIONS[key]
  local all = built[list][1] and merge(built[list]) or { nil }
  all[#all + 1] = fields.READERS.condition(place, key, value, field, reading)
  built[list] = all
end

local function read_considerations(place, key, list, _, reading, built)
  local all, list_place = merge(rawget(built, key)), path.under(place, key)
  if all[1] then list_place.inherited = #all end
  if #all + #validate.named_list(place, key, list) > limits.considerations then
    validate.fail(list_place, "more considerations than the limit of %d (merge some)", limits.considerations)
  end
  for i = 1, #list do
    all[#all + 1] = reading.attempt(consideration.read, list_place, i, list[i], reading)
  end
  return all
end

local function read_targets(place, key, value, _, reading, built)
  built.targets = false
  if type(value) ~= "string" and type(value) ~= "function" then
    local wanted = 'an expression in quotes, such as "agent.enemies", or a function that returns the list'
    validate.refuse(place, key, wanted, value)
  end
  local targets = source.read(path.key(place, key), value, reading.scope, true)
  source.forbid(targets, { "target", "elapsed" }, "it belongs to one target, and this lists them all")
  return targets
end

local function read_id(place, key, value, field, reading)
  local id = fields.READERS.input(place, key, value, field, reading)
  source.forbid(id, { "elapsed", "since", "random" }, "a target's id must hold still")
  return id
end

local function read_tags(place, key, list, _, _, built)
  local tags = merge(rawget(built, key))
  for _, tag in ipairs(validate.list(place, key, list)) do
    tags[validate.name(place, "a tag", tag)] = true
  end
  return tags
end

local function read_action(place, key, value, _, reading)
  if type(value) == "table" and not text.kind(value) and value.kind ~= nil then
    return (reading.read_tree(path.key(place, key), { root = value }))
  end
  return text.kind(value) == "tree" and value
    or validate.callback(place, key, value, "a function, a whim.tree or a name")
end

-- stylua: ignore
decision.FIELDS = fields.new("a decision", {
  { "from", "from", "a decision to inherit from, or the name of one in this package", read = read_from },
  { "name", "name", "unique in its package; only a table used for `from` may go without", required = true },
  { "description", "text", "for people" },
  { "enabled", "boolean", "false leaves it out, but patches and `from` still see it; it is not inherited",
    default = true, read = read_enabled },
  { "weight", "amount", "the score before its considerations", min = 0, default = 1, read = read_amount },
  { "rank", "amount", "only the highest rank with a score competes", default = 0, read = read_amount },
  { "min_score", "number", "it is never chosen with less", min = 0, default = 0 },
  { "when", "condition", "the veto: it cannot be chosen while this is false", read = read_when },
  { "start_when", "condition", "like `when`, but not asked of the current option", read = read_when },
  { "considerations", "considerations", "each gives 0 to 1, and multiplies the weight",
    default = NONE, read = read_considerations },
  { "compensate", "boolean", "keeps many considerations from dragging the score down", default = true },
  { "targets", "input", "gives a list, each entry of which is scored as `target`", read = read_targets },
  { "id", "input", "what makes two targets the same", read = read_id },
  { "claim", "claim", "holds its target from start to stop, so that others leave it alone", read = claim.read },
  { "tags", "tags", "what priorities match", default = NONE, read = read_tags },
  { "params", "params", "they lie over the package's" },
  { "replace", "boolean", "hides decisions of this name in packages added earlier", default = false },
  { "momentum", "number", "added to the weight while the option is current", min = 0 },
  { "momentum_fade", "number", "the time over which momentum falls to 0", above = 0, default = math.huge },
  { "commit", "commit", "a time to keep this option for, or true for until it ends",
    min = 0, default = 0, read = read_amount },
  { "cooldown", "amount", "how long it sits out after it ends or is displaced",
    min = 0, default = 0, read = read_amount },
  { "retry", "amount", "how long a target that failed is left out", min = 0, default = 0, read = read_amount },
  { "action", "action", "a function, a behaviour tree, or a name in the brain's `actions`", read = read_action },
  { "on_start", "callback", "called when it becomes current" },
  { "on_stop", "callback", "called once for each start; `run.status` says how it ended" },
  { "on_resume", "callback", "called in place of `on_start` when it goes on from a save" },
}, {
  ["input range curve"] = 'it belongs to one of the "considerations"',
  ["score utility"] = 'the score is "weight" times the "considerations"',
  ["condition conditions precondition"] = 'write "when"',
  priority = 'write "weight" for a matter of degree, or "rank" for what always comes first',
  duration = '"commit" keeps a decision for a time',
  chance = 'put random() in its "when", as in "random() < 0.3"',
  ["reserve reservation lock"] = 'write "claim"',
  ["on_load on_restore"] = 'write "on_resume"',
  on_enter = 'write "on_start"',
  ["on_exit on_end on_finish"] = 'write "on_stop"',
})
decision.FIELDS.__index.start_conditions = NONE

local function refuse_id(built)
  validate.blame(built.place, "id", nil, "id tells targets apart, but there are none (add targets)")
end

local function finish(built, reading, input, ...)
  source.identify(input, built.uid, ...)
  if input.uses.target and built.lacks_targets then
    reading.attempt(source.forbid, input, { "target" }, NO_TARGETS)
  end
end

local function refuse_claim(built)
  local message =
    'there is no target to claim (add targets, or hold something else, as in on = "agent.squad")'
  validate.blame(built.place, "claim", nil, message)
end

local function finish_claim(built, reading)
  local on, limit = built.claim.on, built.claim.limit
  if built.lacks_targets and not built.claim.has_on then reading.attempt(refuse_claim, built) end
  if on then finish(built, reading, on, "claim") end
  if type(limit) == "table" then finish(built, reading, limit, "claim") end
end

local function read(place, definition, reading)
  -- The nils make room for what most decisions have, since growing a table costs more than reading them.
  -- stylua: ignore
  local built = {
    place = place, conditions = NONE, name = nil, uid = nil, lacks_targets = nil, weight = nil, considerations = nil,
    owner = nil, index = nil,
  }
  fields.read(decision.FIELDS, place, definition, reading, built)
  -- While errors are being listed, these two are false if they have failed.
  built.lacks_targets = built.targets == nil and built.from ~= false
  built.uid = decision.uid(reading.package_name, built.name or "")
  if built.lacks_targets and built.id then reading.attempt(refuse_id, built) end
  if built.targets then finish(built, reading, built.targets, "targets") end
  for i = 1, built.has_inputs and #decision.AMOUNTS or 0 do
    local key = decision.AMOUNTS[i]
    if type(built[key]) == "table" then finish(built, reading, built[key], key) end
  end
  if built.claim then finish_claim(built, reading) end
  for i = 1, #built.conditions do
    finish(built, reading, built.conditions[i], "when", i)
  end
  for i = 1, #built.start_conditions do
    finish(built, reading, built.start_conditions[i], "start_when", i)
  end
  for i = 1, #built.considerations do
    local each = built.considerations[i]
    for position = 1, #INPUTS do
      local input = each[INPUTS[position]]
      if input and (input.uses.random or input.uses.target) then
        finish(built, reading, input, "considerations", i, position)
      end
    end
  end
  return built
end

--- Reads one decision.
decision.read = read

local function words(step)
  return ", decision " .. (step.name and text.quote(step.name) or step.key)
end

--- Reads a package's decisions.
---@type whim.FieldReader
function decision.read_list(place, key, list, _, reading, contents)
  local list_place, positions, enabled = path.under(place, key), {}, {}
  reading.definitions, contents.all_decisions = validate.named_list(place, key, list, limits.decisions), {}
  for i, definition in ipairs(list) do
    local here = path.step(list_place, words, i, fields.name_of(definition))
    local built = reading.attempt(read, here, definition, reading)
    if built and built.name and positions[built.name] then
      local message = "duplicate name: decisions %d and %d both have it (rename one)"
      reading.attempt(validate.fail, here, message, positions[built.name], i)
    elseif built and built.name then
      positions[built.name], contents.all_decisions[i] = i, built
      if built.enabled then enabled[#enabled + 1] = built end
    end
  end
  return enabled
end

return decision
