-- What a crowd's holds can be of (whim_modifier, in csrc/core/crowd/crowd.h): its packages, and the priorities
-- that have been added, less their sizes and durations. Each has a number, and a list of what it does to
-- the catalogue's decisions.
local core = require "whim.backend"
local identity = require "whim.support.identity"
local loadouts = require "whim.plan.loadout"
local merge = require "whim.support.merge"
local packages = require "whim.package.class"
local priorities = require "whim.agent.priorities"
local priority = require "whim.package.priority"
local targets = require "whim.agent.targets"

---@class whim.Modifier
---@field number integer
---@field contents? whim.Contents a package's. Outside the catalogue, that is an empty one
---@field rule? whim.Rule
---@field match? string equal for priorities of which one may replace the other, as is `target` if they have no name
---@field target? any
---@field key? any that target's, in `rules`
---@field agent? any the unit that it was first for, which an `id` may read
---@field has_copy? boolean as in a whim.AddedRule
---@field is_idle? boolean whether only a snapshot has it, so that its condition is not read

---@class whim.Modifiers
---@field list (whim.Modifier|false)[] by number
---@field free integer[]
---@field packages table<string, whim.Modifier> by name
---@field rules table<string, table<any, whim.Modifier[]>> by match, then by key

local modifiers = {}

local NONE, GATE = {}, -1

---@return whim.Modifiers
function modifiers.new()
  return { list = {}, free = {}, packages = {}, rules = {} }
end

-- It does nothing until it is defined again, and is forgotten unless a hold comes to be of it.
local function enter(crowd, modifier)
  local all, description = crowd._modifiers, { match = modifier.match }
  modifier.number = all.free[#all.free] or #all.list + 1
  all.list[modifier.number] = all.list[modifier.number] or false
  local ok, problem = pcall(core.crowd_define, crowd._core, modifier.number, description)
  if not ok and not all.free[1] then all.list[modifier.number] = nil end
  if not ok then error(problem, 0) end
  all.list[modifier.number] = modifier
  table.remove(all.free)
  return modifier
end

--- That of a package, which need not be in the catalogue.
---@param crowd whim.Crowd
---@param name string
---@return whim.Modifier
function modifiers.of_package(crowd, name)
  local known = crowd._modifiers.packages
  known[name] = known[name] or enter(crowd, { contents = packages.missing(name), match = name })
  return known[name]
end

local function match_of(rule)
  return rule.name and "name " .. rule.name or priority.match(rule)
end

local function is_alike(a, b)
  local when, other = a.when or NONE, b.when or NONE
  return rawequal(a.target, b.target) and when.fn == other.fn and priority.match(a) == priority.match(b)
end

--- A decision in which the `id` of a rule's target depends on the agent, so that units cannot share the rule.
---@param crowd whim.Crowd
---@param rule whim.Rule
---@return whim.Decision?
function modifiers.find_personal(crowd, rule)
  for _, decision in ipairs(rule.target ~= nil and loadouts.decisions(crowd._catalogue) or NONE) do
    if decision.id and decision.id.uses.agent and priority.reaches(rule, decision) then return decision end
  end
end

--- The one for a rule, if there is one; and any that is its rival.
---@param crowd whim.Crowd
---@param rule whim.Rule|{ name: string }
---@param agent? any that it must be for
---@return whim.Modifier?
---@return whim.Modifier?
function modifiers.find_rule(crowd, rule, agent)
  local by_key, rival = crowd._modifiers.rules[match_of(rule)] or NONE, nil
  for _, each in ipairs(by_key[rule.name or priorities.target_key(rule.target)] or NONE) do
    if is_alike(each.rule, rule) and (agent == nil or rawequal(each.agent, agent)) then return each, each end
    if rule.name or identity.same(each.target, rule.target) then rival = each end
  end
  return nil, rival
end

--- A new one for a rule, which has yet to be defined.
---@param crowd whim.Crowd
---@param rule whim.Rule
---@param rival? whim.Modifier
---@param agent any
---@return whim.Modifier
function modifiers.add_rule(crowd, rule, rival, agent)
  local modifier = { rule = merge(rule), match = match_of(rule), agent = rule.target ~= nil and agent or nil }
  modifier.key = rule.name or priorities.target_key(rule.target)
  modifier.target = (not rule.name and rival or rule).target
  return enter(crowd, modifier)
end

--- Lets `find_rule` find one that has been defined.
---@param crowd whim.Crowd
---@param modifier whim.Modifier
function modifiers.publish(crowd, modifier)
  local rules = crowd._modifiers.rules
  local by_key = rules[modifier.match] or {}
  rules[modifier.match], by_key[modifier.key] = by_key, by_key[modifier.key] or {}
  table.insert(by_key[modifier.key], modifier)
end

local function add_gates(loadout, part, effects)
  local plan = loadout.plans[part]
  for _, decision in ipairs(plan.hides and plan.contents.decisions or NONE) do
    for other = 1, decision.replace and loadout.size or 0 do
      local hidden = other ~= part and loadout.plans[other].contents.by_name[decision.name]
      effects[#effects + 1] = hidden
          and { decision = hidden, part = part, term = plan.hides, multiplier = GATE }
        or nil
    end
  end
end

local function describe_package(loadout, modifier, rules)
  local part = loadout.part_of[modifier.match]
  local contents = part and loadout.plans[part].contents or packages.missing(modifier.match)
  local description = { contents = contents, match = contents.name }
  if not part then return description end
  description.name, description.part, description.offset = contents.name, part, loadout.offsets[part]
  description.count = #contents.decisions
  add_gates(loadout, part, description)
  for _, rule in ipairs(contents.rules) do
    rules[#rules + 1], rules[rule] = rule, modifier
    if rule.duration then description.longest = math.max(description.longest or 0, rule.duration) end
  end
  return description
end

local function describe_rule(modifier, rules)
  local rule = modifier.rule
  if not modifier.is_idle then
    rules[#rules + 1], rules[rule] = rule, modifier
  end
  local when = rule.when and rule.when.fn
  return {
    label = rule.name,
    match = priority.match(rule),
    target = modifier.target,
    when = when,
    has_condition = rule.when ~= nil,
    is_plain = rule.target == nil and not rule.when,
  }
end

--- Works out what some do to a loadout of the catalogue's packages, which gains the plans of their conditions.
---@param crowd whim.Crowd
---@param loadout whim.Loadout that has its draft
---@param list (whim.Modifier|false)[]
---@return table<whim.Modifier, table> descriptions
function modifiers.describe(crowd, loadout, list)
  local descriptions, rules = {}, {}
  for _, modifier in ipairs(list) do
    if modifier then
      descriptions[modifier] = modifier.rule and describe_rule(modifier, rules)
        or describe_package(loadout, modifier, rules)
    end
  end
  local function key_of(decision, rule)
    local asker =
      { agent = rules[rule].agent, world = crowd.world, _now = crowd._now, _options = crowd._options }
    return targets.key(asker, decision, rule.target, loadout)
  end
  loadouts.prioritize(loadout, rules, key_of, function(_, rule, decision, _, key, part, term)
    local effect =
      { decision = decision, key = key, hash = identity.hash(key) or key, part = part, term = term }
    effect.multiplier, effect.duration = rule.multiplier, rule.duration
    table.insert(descriptions[rules[rule]], effect)
  end)
  return descriptions
end

--- Hands one's description to the core, once its decisions have ids.
---@param crowd whim.Crowd
---@param modifier whim.Modifier
---@param description table
function modifiers.define(crowd, modifier, description)
  for _, effect in ipairs(description) do
    effect.id = crowd._groups.id_of[effect.decision.uid]
  end
  core.crowd_define(crowd._core, modifier.number, description)
end

local function withdraw(all, modifier)
  if not modifier.rule then
    all.packages[modifier.match] = nil
    return
  end
  local by_key = all.rules[modifier.match] or NONE
  local alike = by_key[modifier.key] or NONE
  for i = #alike, 1, -1 do
    if alike[i] == modifier then table.remove(alike, i) end
  end
  if by_key ~= NONE and not alike[1] then by_key[modifier.key] = nil end
  if next(by_key) == nil then all.rules[modifier.match] = nil end
end

--- Forgets those that no row holds any more, or leaves them idle. Returns whether any had a condition, which has columns.
---@param crowd whim.Crowd
---@return boolean
function modifiers.forget(crowd)
  local all, had_condition = crowd._modifiers, false
  for _, number in ipairs(core.crowd_forget(crowd._core) or NONE) do
    local modifier = all.list[math.abs(number)] --[[@as whim.Modifier]]
    had_condition = had_condition or (modifier.rule or NONE).when ~= nil and not modifier.is_idle
    modifier.is_idle = true
    if number > 0 then
      withdraw(all, modifier)
      all.list[number] = false
      table.insert(all.free, number)
    end
  end
  return had_condition
end

return modifiers
