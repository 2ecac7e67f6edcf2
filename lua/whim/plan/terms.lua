-- Writes decisions as the terms of a plan (csrc/core/score/plan.h).
--
-- The order of a decision's factors fixes the last bits of its score, so it follows only from what
-- was written: first those that all targets share, then those that vary, then those that call Lua,
-- and within each the cheap ones first.
local AMOUNTS = require("whim.package.decision").AMOUNTS
local compensation = require "whim.support.compensation"
local compile = require "whim.expression.compile"
local merge = require "whim.support.merge"
local order = require "whim.support.order"
local source = require "whim.expression.source"

--- What a term stands for, for messages and `explain`.
---@class whim.Term
---@field kind "when"|"start_when"|"claimed"|"asleep"|"replaced"|"targets"|"id"|"rule"|"amount"|"consideration"
---@field node integer
---@field amount? number
---@field place string
---@field owner? whim.Contents
---@field written? string a condition, or the package that replaces
---@field condition? whim.Source
---@field index? integer of the consideration

local terms = {}

local GATES, TARGETS, ID, FILTERS, STARTS, INPUTS = 1, 2, 3, 4, 5, 6
local RANKS, ADDS, SHARED, VARYING, COSTLY = 7, 8, 9, 10, 11
local NONE = {}

local function put(sections, section, term)
  if sections[section] == NONE then sections[section] = {} end
  table.insert(sections[section], term)
end

local function cost(consideration)
  return consideration.turn or consideration.input.depth + consideration.curve._cost
end

local function section_of(consideration, has_targets)
  if consideration.rank then return RANKS end
  if consideration.add then return ADDS end
  if consideration.turn then return COSTLY end
  local section = consideration.curve._code and SHARED or COSTLY
  for _, input in ipairs { consideration.input, consideration.from, consideration.to } do
    if input.uses.costly then return COSTLY end
    if has_targets and source.varies(input) then section = math.max(section, VARYING) end
  end
  return section
end

local function response(site, consideration)
  local graph, curve = site.graph, consideration.curve
  local input = compile(site, consideration.input)
  local from = consideration.from and compile(site, consideration.from)
  local to = consideration.to and compile(site, consideration.to)
  if from == 0 then from = graph:label(graph:node("TRY", 0, 0), "nil") end -- node 0 means no range
  if curve._code then return graph:node("RESPONSE", graph:place_numbers(curve._code), input, from, to) end
  return graph:node("SCRIPTED", graph:constant(curve._function), input, from, to)
end

local function add_considerations(sections, site, decision, owner)
  for index, each in ipairs(decision.considerations) do
    local section = section_of(each, decision.targets)
    put(sections, section, {
      kind = "consideration",
      node = response(site, each),
      amount = each.add or each.rank,
      place = each.place,
      owner = owner,
      index = index,
    })
  end
  for section = SHARED, COSTLY do
    if sections[section][2] then
      sections[section] = order.sorted(sections[section], function(a, b)
        return cost(decision.considerations[a.index]) < cost(decision.considerations[b.index])
      end)
    end
  end
end

---@param kind "when"|"start_when"|"asleep"
---@param node integer
---@param condition whim.Source
---@param owner whim.Contents
---@return whim.Term
function terms.condition(kind, node, condition, owner)
  local written, place = source.written(condition), condition.place
  return { kind = kind, node = node, place = place, owner = owner, written = written, condition = condition }
end

local function claim_term(site, decision, owner, id)
  local graph, claim = site.graph, decision.claim
  local limit = type(claim.limit) == "table" and compile(site, claim.limit) or graph:literal(claim.limit)
  local function has_room(object)
    return graph:node("LESS", 0, graph:node("CLAIMED", 0, object, graph:literal(claim.name)), limit)
  end
  local node = has_room(claim.on and compile(site, claim.on) or site.target)
  if id and not claim.on then node = graph:node("AND", 0, node, has_room(id.node)) end
  return { kind = "claimed", node = node, place = claim.place, owner = owner, written = claim.name }
end

local function add_filter(sections, site, term)
  put(sections, (site.graph.varies[term.node] or #sections[FILTERS] > 0) and FILTERS or GATES, term)
end

-- Conditions run in the order written, since one may guard the next.
local function add_conditions(sections, site, decision, owner)
  for _, condition in ipairs(decision.conditions) do
    for _, part in ipairs(source.conjuncts(condition)) do
      add_filter(sections, site, terms.condition("when", compile(site, part), part, owner))
    end
  end
  if decision.claim then add_filter(sections, site, claim_term(site, decision, owner, sections[ID][1])) end
  for _, condition in ipairs(decision.start_conditions) do
    for _, part in ipairs(source.conjuncts(condition)) do
      put(sections, STARTS, terms.condition("start_when", compile(site, part), part, owner))
    end
  end
end

-- A function of unknown arity may take a target, so its condition runs after `targets`. To guard that all
-- the same, conditions from there on are asked with no target when the list has a fault.
local function add_guards(gates, site, decision, owner, list)
  local graph, is_late = site.graph, false
  for _, condition in ipairs(decision.conditions) do
    is_late = is_late or condition.uses.unknown_arity
    if is_late then
      local is_sound = graph:node("TRY", 0, graph:node("OR", 0, list, graph:literal(true)))
      local refuses = graph:node("TRY", 0, graph:node("NOT", 0, compile(site, condition)))
      local node = graph:node("OR", 0, is_sound, graph:node("NOT", 0, refuses))
      gates[#gates + 1] = {
        kind = "when",
        node = node,
        place = condition.place,
        owner = owner,
        written = source.written(condition),
      }
    end
  end
end

-- A cooldown has no target. A retry may outlast its target's place in the list, so its luck ignores that.
local SITES = { cooldown = { target = 0, named = false }, retry = { lucky = 0, named = false } }

local function add_inputs(sections, site, decision, owner)
  for i, key in ipairs(AMOUNTS) do
    local input = decision[key]
    if type(input) == "table" then
      local node = compile(SITES[key] and merge(site, SITES[key]) or site, input)
      put(
        sections,
        INPUTS,
        { kind = "amount", node = node, amount = i - 1, place = input.place, owner = owner }
      )
    end
  end
end

local function number_or(amount, stand_in)
  return type(amount) == "table" and stand_in or amount
end

-- Has each `nearest` that may give a decision's targets keep its current one.
local function keeping(site, decision, node)
  local graph, OPS = site.graph, site.graph.OPS
  local op, a, b, c = graph:read(node)
  local kept = node
  if op == OPS.NEAREST and select(2, graph:read(c)) ~= 0 then
    local key = graph:item(a)
    if decision.id then key = compile(merge(site, { target = key, named = {} }), decision.id) end
    kept = graph:node("KEEP", decision.index, node, key)
  elseif op == OPS.AND or op == OPS.OR then
    site.kept = site.kept or {}
    site.kept[node] = site.kept[node]
      or graph:node(
        op == OPS.AND and "AND" or "OR",
        0,
        op == OPS.OR and keeping(site, decision, a) or a,
        keeping(site, decision, b)
      )
    kept = site.kept[node]
  end
  return graph:label(kept, graph.labels.written[node])
end

--- The node that is each of a decision's targets in turn.
---@param site whim.Site with no target
---@param decision whim.Decision
---@return integer
function terms.target(site, decision)
  local list = keeping(site, decision, compile(site, decision.targets))
  local target = site.graph:label(site.graph:node("TARGET", 0, list), "target")
  site.graph.reordered[target] = decision.targets.uses.reorders
  return target
end

local function sections_of(site, decision, gates)
  local sections, owner =
    { gates, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE }, decision.owner
  if decision.targets then
    add_guards(gates, site, decision, owner, compile(site, decision.targets))
    site.target, site.named = terms.target(site, decision), nil
    put(
      sections,
      TARGETS,
      { kind = "targets", node = site.target, place = decision.targets.place, owner = owner }
    )
  end
  if decision.id then
    put(
      sections,
      ID,
      { kind = "id", node = compile(site, decision.id), place = decision.id.place, owner = owner }
    )
  end
  add_conditions(sections, site, decision, owner)
  if decision.has_inputs then add_inputs(sections, site, decision, owner) end
  add_considerations(sections, site, decision, owner)
  return sections
end

--- The arrays that `core.plan` takes, and what each term stands for.
---@alias whim.TermArrays { terms: number[], decisions: number[], described: whim.Term[] }

---@param out whim.TermArrays
---@param term whim.Term
---@return integer number
function terms.add(out, term)
  local count = #out.described + 1
  out.described[count], out.terms[2 * count - 1], out.terms[2 * count] = term, term.node, term.amount or 0
  return count
end

--- Appends a decision and its terms.
---@param out whim.TermArrays
---@param site whim.Site which then has the decision's target
---@param decision whim.Decision
---@param gates whim.Term[] what comes before its own conditions
function terms.write(out, site, decision, gates)
  local sections = sections_of(site, decision, gates)
  local record = {
    number_or(decision.weight, 0),
    number_or(decision.rank, 0),
    decision.min_score,
    decision.momentum or -1,
    decision.momentum_fade,
    number_or(decision.commit, math.huge),
    number_or(decision.cooldown, math.huge),
    compensation.makeup(decision),
    #out.described,
  }
  for _, section in ipairs(sections) do
    for i = 1, #section do
      terms.add(out, section[i])
    end
    record[#record + 1] = #out.described
  end
  for _, number in ipairs(record) do
    out.decisions[#out.decisions + 1] = number
  end
end

return terms
