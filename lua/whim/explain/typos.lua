-- Finds the fields that were nil in an option's `when`, `targets` and claim, which is legal but often a typo.
-- The core tells only whether a condition held, so this reads the game's state again.
local access = require "whim.support.access"
local fault = require "whim.expression.fault"
local loadouts = require "whim.plan.loadout"
local parser = require "whim.expression.parser"
local targets = require "whim.agent.targets"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

local typos = {}

local NONE = {}

-- How many items the loops of one input are tried on.
local MOST_ITEMS = 100

-- The value of a plain chain of fields and keys, in a table; nothing for any other expression.
local function walk(tree, scope, context)
  local named = tree.kind == "name" and scope.named[tree.name]
  if named then return named.tree and walk(named.tree, scope, context) end
  if tree.kind == "name" then return context[tree.name] end
  if tree.kind == "item" then return context.it end
  if tree.kind == "constant" then return { value = tree.value } end
  local owner = (tree.kind == "field" or tree.kind == "index") and walk(tree[1], scope, context)
  local key = owner and (tree[2] and (walk(tree[2], scope, context) or NONE).value or tree.name)
  if not (owner and key) then return nil end
  local chain = { value = owner.value[key], owner = owner.value, key = key, written = parser.written(tree) }
  -- A lookup often finds nothing, so only one that looks misspelt counts.
  chain.is_meant = tree[2]
    and chain.value == nil
    and (type(key) ~= "string" or fault.did_you_mean(chain.owner, key) == "")
  return chain
end

-- The list that a loop's items come from, if that is in the game's state.
local function source_of(tree, scope, context)
  local named = tree.kind == "name" and scope.named[tree.name]
  if named and named.tree then return source_of(named.tree, scope, context) end
  if not (tree.callee and tree.callee.gives_list) then return walk(tree, scope, context).value end
  local source = source_of(tree[1], scope, context)
  return tree.name == "values" and access.values(source)
    or tree.name == "recall" and validate.open(source):_recall(context.now.value)
    or source
end

local function add(found, chain)
  if found[chain.written] then return end
  found[#found + 1], found[chain.written] = chain, chain
end

local collect

-- Adds the chains in a loop's body that are nil for every item. If some were not tried, one must look misspelt too.
local function collect_in_loop(found, tree, scope, context)
  local list, body = source_of(tree[1], scope, context), tree[tree.callee.body]
  local count, tried, common = access.length(list), 0, nil
  while tried < count and context.items_left > 0 and (not common or common[1]) do
    tried, context.items_left = tried + 1, context.items_left - 1
    context.it = { value = list[tried] }
    local own, both = collect({}, body, scope, context), {}
    for _, chain in ipairs(common or own) do
      both[#both + 1] = own[chain.written] and chain
    end
    common = both
  end
  for _, chain in ipairs(common or NONE) do
    if tried == count or fault.did_you_mean(chain.owner, chain.key) ~= "" then add(found, chain) end
  end
end

-- Adds each chain in an expression that is nil. One with a stand-in after `or`, or that is compared
-- with nil, is meant to be.
function collect(found, tree, scope, context)
  local ok, chain = try(walk, tree, scope, context)
  if ok and chain and chain.key and chain.value == nil and not chain.is_meant then add(found, chain) end
  local named = tree.kind == "name" and scope.named[tree.name]
  if ok and chain or named and found[named] then return found end
  if named then found[named] = true end
  local last = tree[2] and tree[2].kind == "constant" and tree[2]
  local is_meant = tree.kind == "binary"
    and (tree.operator == "or" and (last or context.has_list) or last and last.value == nil)
    and not (context.is_strict and tree[1].operator == "and")
  local outer = context.it
  for i, operand in ipairs(is_meant and NONE or named and { named.tree } or tree) do
    local is_body = tree.callee and i == tree.callee.body
    if is_body then
      try(collect_in_loop, found, tree, scope, context)
      context.it = nil
    end
    -- A loop over nothing reads nothing.
    if not (is_body and context.is_strict) then collect(found, operand, scope, context) end
  end
  context.it = outer
  return found
end

local function nil_fields(input, context, found)
  context.items_left = MOST_ITEMS
  return input and input.tree and collect(found, input.tree, input.scope, context) or found
end

local function context_of(agent, params, target)
  return {
    agent = { value = agent.agent },
    world = { value = agent.world },
    params = { value = params },
    target = { value = target },
    now = { value = agent._now },
  }
end

local function sharpen_reason(option, input, context)
  local condition = option._veto and option._veto.condition
  for _, chain in ipairs(nil_fields(input, context, {})) do
    local question, tree = fault.did_you_mean(chain.owner, chain.key), input.tree
    if input == condition and (tree.kind == "field" or tree.kind == "name") then
      option.reason = option.reason:gsub("false$", "nil") .. question
    else
      local written = condition and text.plain(chain.written) or text.quote(chain.written)
      option.reason = ("%s: %s is nil%s"):format(option.reason, written, question)
    end
  end
end

local function explain_no_targets(agent, option, context)
  local decision, owner = option._decision, option._decision.owner
  context.has_list = targets.evaluate(agent, owner, owner.plan.lists[decision]) ~= nil
  sharpen_reason(option, decision.targets, context)
  if not (decision.targets.tree or context.has_list) then
    option.reason = option.reason .. ": the function's result is nil"
  end
end

local function add_missing(option, key, found)
  for _, chain in ipairs(found) do
    local question = fault.did_you_mean(chain.owner, chain.key)
    option.missing, option._typos = option.missing or {}, option._typos or {}
    table.insert(option.missing, chain.written)
    table.insert(option._typos, ("%s: %s is nil%s"):format(key, text.plain(chain.written), question))
  end
end

--- Gives options their `missing`, and adds those fields to the reasons that they are part of.
---@param agent whim.Agent the copy that was explained
---@param options whim.ExplainedOption[]
function typos.find(agent, options)
  for _, option in ipairs(options) do
    local decision, owner = option._decision, option._decision.owner
    local of_package = context_of(agent, loadouts.params(agent._loadout, owner))
    local context = context_of(agent, loadouts.params(agent._loadout, owner, decision), option.target)
    local found = nil_fields(owner.when, of_package, {})
    for _, condition in ipairs(decision.conditions) do
      nil_fields(condition, context, found)
    end
    for _, condition in ipairs(option.current and NONE or decision.start_conditions) do
      nil_fields(condition, context, found)
    end
    add_missing(option, "when", found)
    add_missing(option, "claim", nil_fields(decision.claim and decision.claim.on, context, {}))
    if option.status == "no_targets" then
      explain_no_targets(agent, option, context)
    elseif option.status ~= "error" then
      sharpen_reason(
        option,
        option._veto and option._veto.condition,
        option.status == "asleep" and of_package or context
      )
    end
  end
end

--- The first field that an input reads and finds nil, also as the `a` of `a and 1 or 0`.
---@param agent whim.Agent the copy that was explained
---@param target any
---@param input whim.Source
---@param owner whim.Contents
---@param decision? whim.Decision
---@return { owner: any, key: any, written: string }?
function typos.missing(agent, target, input, owner, decision)
  local context = context_of(agent, loadouts.params(agent._loadout, owner, decision), target)
  context.is_strict, context.has_list = true, decision and input == decision.targets
  -- A list leaves a nil out, which is how it says that there is no target.
  if input.tree and input.tree.kind == "list" then return nil end
  return nil_fields(input, context, {})[1]
end

return typos
