-- Links a list of packages, and the rules that need evaluating, into one plan. Links are cached, so
-- brains that hold the same things share one.
local Graph = require "whim.expression.graph"
local compile = require "whim.expression.compile"
local merge = require "whim.support.merge"
local priority = require "whim.package.priority"
local source = require "whim.expression.source"
local terms = require "whim.brain.terms"

--- A decision's place in a link. The idle entry has index 0, and stands for no decision.
---@class whim.Entry
---@field link whim.Link
---@field index integer
---@field name? string
---@field decision whim.Decision nil in the idle entry
---@field owner whim.Contents
---@field slot integer of its params
---@field key_node? integer gives the id of a target that is passed in
---@field has_callbacks? boolean

--- One of the values that a brain passes to the plan.
---@class whim.Slot
---@field owner? whim.Contents the slot holds its params, under those of its grant
---@field rule? integer or it holds this part of one of the link's rules:
---@field part? "target"|"when"

---@class whim.Link
---@field packages whim.Contents[]
---@field plan userdata
---@field source { nodes: number[], numbers: number[], constants: any[], terms: number[], decisions: number[] }
---@field entries whim.Entry[]
---@field by_uid table<string, whim.Entry>
---@field idle whim.Entry
---@field terms whim.Term[]
---@field labels whim.Labels
---@field slots whim.Slot[]
---@field params table[] what the slots hold before grants and rules fill them
---@field awake table<whim.Contents, integer> the node of each package's `when`
---@field opening? number[] the priorities that a brain made with just its packages starts with
---@field stale boolean whether one of its packages has been reloaded

local link = {}

local RECENT_LINKS = 16
local NO_PARAMS = {}

local cache = setmetatable({}, { __mode = "v" })

local function call_from_slot(agent, target, world, fn)
  return fn(agent, target, world, NO_PARAMS)
end

local function add_slot(state, slot, value)
  local index = #state.link.slots + 1
  state.link.slots[index], state.link.params[index] = slot, value
  return index
end

local function slot_node(state, index)
  return state.graph:node("PARAMS", index)
end

local function new_site(state, owner, target, slot, decision)
  local package_params = slot_node(state, state.package_slots[owner or NO_PARAMS])
  return {
    graph = state.graph,
    target = target,
    params = slot and slot_node(state, slot) or package_params,
    decision = decision,
  }
end

-- A rule's target and function are passed in, not compiled in, or each would need a link of its own.
local function rule_part(state, index, part)
  local key = part .. index
  state.rule_slots[key] = state.rule_slots[key] or add_slot(state, { rule = index, part = part }, false)
  return slot_node(state, state.rule_slots[key])
end

local function id_node(state, entry, target)
  if not entry.decision.id then return target end
  return compile(new_site(state, entry.owner, target, entry.slot), entry.decision.id)
end

local function rule_node(state, index, entry, target)
  local graph, rule = state.graph, state.rules[index]
  local conditions = {}
  if rule.owner and rule.owner.when then
    conditions[1] = graph:node("TRY", 0, state.link.awake[rule.owner])
  end
  if rule.target ~= nil then
    local wanted = graph:node("TRY", 0, id_node(state, entry, rule_part(state, index, "target")))
    table.insert(conditions, graph:node("SAME", 0, id_node(state, entry, target), wanted))
  end
  if rule.when and rule.when.fn and not rule.owner then
    local seen = rule.when.arity >= 2 and target or 0
    table.insert(
      conditions,
      graph:node("CALL", graph:constant(call_from_slot), seen, rule_part(state, index, "when"))
    )
  elseif rule.when then
    table.insert(conditions, compile(new_site(state, rule.owner, target, nil, entry.index - 1), rule.when))
  end
  local node = conditions[1]
  for i = 2, #conditions do
    node = graph:node("AND", 0, node, conditions[i])
  end
  return node
end

local function rule_terms(state, entry, target)
  local found = {}
  for index, rule in ipairs(state.rules) do
    if priority.reaches(rule, entry.decision) then
      found[#found + 1] = {
        kind = "rule",
        node = rule_node(state, index, entry, target),
        amount = rule.multiplier,
        place = rule.when and rule.when.place or rule.place,
        owner = rule.owner,
        index = index,
      }
    end
  end
  return found
end

local function gates_of(state, position, decision)
  local graph, owner, gates = state.graph, state.link.packages[position], {}
  for _, later in ipairs(state.replacing[decision.name] or NO_PARAMS) do
    local rival = state.link.packages[later]
    if later > position then
      local awake = rival.when and graph:node("TRY", 0, state.link.awake[rival]) or graph:literal(true)
      gates[#gates + 1] = { kind = "replaced", node = graph:node("NOT", 0, awake), written = rival.name }
    end
  end
  if owner.when then
    gates[#gates + 1] = {
      kind = "asleep",
      node = state.link.awake[owner],
      place = owner.when.place,
      owner = owner,
      written = source.written(owner.when),
      condition = owner.when,
    }
  end
  return gates
end

local function add_decision(state, position, decision)
  local result, owner = state.link, state.link.packages[position]
  local entry = {
    link = result,
    index = #result.entries + 1,
    name = decision.name,
    decision = decision,
    owner = owner,
    slot = decision.params and add_slot(state, { owner = owner }, merge(owner.params, decision.params))
      or state.package_slots[owner],
    has_callbacks = (decision.action or decision.on_start or decision.on_stop) ~= nil,
  }
  result.entries[entry.index], result.by_uid[decision.uid] = entry, entry
  entry.key_node = decision.id
    and id_node(state, entry, state.graph:label(state.graph:node "GIVEN", "target"))
  local site = new_site(state, owner, 0, entry.slot, entry.index - 1)
  local sections = terms.of(site, decision, owner, gates_of(state, position, decision), function()
    return rule_terms(state, entry, site.target)
  end)
  terms.write(state.out, decision, sections)
end

local function add_package(state, position, contents)
  state.package_slots[contents] = add_slot(state, { owner = contents }, contents.params)
  state.link.awake[contents] = contents.when and compile(new_site(state, contents, 0), contents.when)
  for _, decision in ipairs(contents.decisions) do
    if decision.replace then
      state.replacing[decision.name] = state.replacing[decision.name] or {}
      table.insert(state.replacing[decision.name], position)
    end
  end
end

local function build(packages, rules)
  local result =
    { packages = packages, entries = {}, by_uid = {}, slots = {}, params = {}, awake = {}, stale = false }
  local state =
    { link = result, rules = rules, graph = Graph.new(), package_slots = {}, rule_slots = {}, replacing = {} }
  state.out = { terms = {}, decisions = {}, described = {} }
  state.package_slots[NO_PARAMS] = add_slot(state, {}, NO_PARAMS)
  for position, contents in ipairs(packages) do
    add_package(state, position, contents)
  end
  for position, contents in ipairs(packages) do
    for _, decision in ipairs(contents.decisions) do
      add_decision(state, position, decision)
    end
  end
  result.idle = { link = result, index = 0 }
  result.terms, result.labels = state.out.described, state.graph.labels
  result.plan = state.graph:plan(state.out.terms, state.out.decisions)
  result.source = {
    nodes = state.graph.nodes,
    numbers = state.graph.numbers,
    constants = state.graph.constants,
    terms = state.out.terms,
    decisions = state.out.decisions,
  }
  return result
end

local function counted(words)
  return words and #words .. ":" .. words or "-"
end

-- All of a rule that a plan depends on.
local function rule_key(rule)
  if rule.owner then return rule.owner.id .. counted(tostring(rule.place)) end
  local when = source.written(rule.when) or rule.when.arity >= 2 and "()" or "( )"
  local match = counted(rule.tag) .. counted(rule.decision) .. tostring(rule.target ~= nil)
  return ("%.17g"):format(rule.multiplier) .. match .. counted(when)
end

---@param packages whim.Contents[] kept, so it must not change afterwards
---@param rules whim.Rule[] those that are conditional
---@return whim.Link
function link.get(packages, rules)
  local parts = {}
  for i, contents in ipairs(packages) do
    parts[i] = contents.id
  end
  for _, rule in ipairs(rules) do
    parts[#parts + 1] = "|" .. rule_key(rule)
  end
  local key = table.concat(parts, " ")
  local found = cache[key]
  if found and not found.stale then return found end
  found = build(packages, rules)
  for _, contents in ipairs(packages) do
    contents.links[found] = true
  end
  local recent = packages[1] and packages[1].recent_links or {}
  table.insert(recent, 1, found)
  recent[RECENT_LINKS + 1], cache[key] = nil, found
  return found
end

return link
