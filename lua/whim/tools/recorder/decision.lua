-- Describes a decision, so that the inspector can draw its curves and score it again.
local Input = require "whim.expression.input"
local compensation = require "whim.support.compensation"
local curves = require "whim.tools.curves"
local inputs = require "whim.tools.cases.inputs"
local parser = require "whim.expression.parser"
local reasons = require "whim.explain.reasons"
local source = require "whim.expression.source"
local text = require "whim.support.text"

local describe = {}

local SAMPLES = 64

local function samples_of(curve, from, to)
  local ok, values = pcall(curves.sample, curve, SAMPLES, from, to)
  for i, y in ipairs(ok and values or {}) do
    values[i] = math.floor(y * 1000 + 0.5) / 1000
  end
  return ok and values or { 0, 0 }
end

local function describe_consideration(decision, index)
  local each = decision.considerations[index]
  local spec, input = each.curve._spec, source.written(each.input)
  local domain, range = { curves.domain(each.curve) }, { inputs.range(each) }
  return {
    name = reasons.consideration_name(each, index),
    key = inputs.patch_key(decision, index),
    input = input,
    add = each.add,
    rank = each.rank,
    range = range[1] and range,
    ends = each.from and not range[1] and { curves.end_label(each.from), curves.end_label(each.to) } or nil,
    domain = domain,
    curve = spec,
    samples = not spec and samples_of(each.curve, domain[1], domain[2]) or nil,
  }
end

-- A number, or for an input, a string.
local function describe_amount(amount)
  return type(amount) == "table" and (source.written(amount) or "a Lua function") or amount
end

--- A claim in words.
---@param claim? whim.Claim|false
---@return string?
function describe.claim(claim)
  if not claim then return nil end
  local limit = describe_amount(claim.limit)
  if type(limit) == "number" then limit = text.number(limit) end
  local object, name = describe_amount(claim.on) or "target", claim.name and " as " .. claim.name or ""
  return ("%s%s, limit %s"):format(object, name, limit)
end

-- Calls `visit` for each node of a decision's inputs, and once for each of the named inputs that they use.
local function walk(decision, visit)
  local seen = {}
  local function descend(tree, scope)
    if not tree or seen[tree] then return end
    local named = tree.kind == "name" and scope.named[tree.name]
    seen[tree] = true
    visit(tree, named)
    if named then descend(named.tree, scope) end
    for _, operand in ipairs(tree) do
      descend(operand, scope)
    end
  end
  local function enter(input)
    if type(input) == "table" then descend(input.tree, input.scope) end
  end
  for _, key in ipairs { "targets", "weight", "rank" } do
    enter(decision[key])
  end
  for _, key in ipairs { "conditions", "start_conditions", "considerations" } do
    for _, each in ipairs(decision[key]) do
      enter(each.input or each)
    end
  end
end

local function named_inputs(decision)
  local list, seen = {}, {}
  walk(decision, function(tree, named)
    if not named or seen[named] then return end
    list[#list + 1], seen[named] = { tree.name, describe_amount(named) }, true
  end)
  return list
end

local sights = setmetatable({}, { __mode = "k" })

--- A decision's first `sees(walls, agent, target)`, as an input of its own, if it can stand alone.
---@param decision whim.Decision
---@return whim.Input|false
function describe.sight(decision)
  if sights[decision] ~= nil then return sights[decision] end
  sights[decision] = false
  walk(decision, function(tree)
    if sights[decision] or tree.kind ~= "call" or tree.name ~= "sees" then return end
    if tree[2].name ~= "target" and tree[3].name ~= "target" then return end
    local ok, input = pcall(Input.new, "recorder", parser.written(tree), { now = true })
    sights[decision] = ok and input
  end)
  return sights[decision]
end

---@param decision whim.Decision
---@return table
function describe.decision(decision)
  local considerations = {}
  for i, captured in ipairs(inputs.keys(decision)) do
    considerations[i] = describe_consideration(decision, i)
    considerations[i].captured = captured
  end
  local sight = describe.sight(decision)
  return {
    name = decision.name,
    package = decision.owner.name,
    description = decision.description,
    targets = describe_amount(decision.targets or nil),
    weight = describe_amount(decision.weight),
    rank = describe_amount(decision.rank),
    min_score = decision.min_score,
    makeup = compensation.makeup(decision),
    when = inputs.conditions(decision.conditions),
    start_when = inputs.conditions(decision.start_conditions),
    claim = describe.claim(decision.claim),
    sight = sight and sight.written or nil,
    named = named_inputs(decision),
    considerations = considerations,
    order = inputs.order(decision),
  }
end

return describe
