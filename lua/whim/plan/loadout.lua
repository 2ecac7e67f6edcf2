-- A loadout is all that an agent thinks with (csrc/core/score/loadout.h): the plans of its packages, and
-- what its priorities do to each decision. Its decisions and terms are numbered from 1, plan after plan.
-- Making one compiles nothing, so a package that comes or goes costs about a think.
local core = require "whim.backend"
local fault = require "whim.expression.fault"
local marks = require "whim.support.marks"
local merge = require "whim.support.merge"
local packages = require "whim.package.class"
local plans = require "whim.plan"
local priority = require "whim.package.priority"

---@class whim.Loadout
---@field core userdata
---@field plans whim.PackagePlan[] one for each package, then any small plans of priorities
---@field params table[][] for each of those
---@field size integer how many packages
---@field part_of table<string|whim.Plan, integer> in `plans`: of a package by its name, and of a small plan
---@field offsets integer[] how many decisions come before each package, and then how many there are
---@field marks whim.Marks|false
---@field reloads integer the count of them when its packages were last seen to be the latest
---@field draft whim.Draft|false what `core` is made of, kept while more priorities may be added

---@class whim.Draft
---@field priorities table<integer, number> by decision: the product of those that always apply
---@field conditions table<integer, number[]> by decision, as `core.loadout` takes them
---@field granted table<whim.Contents, table> the params of grants
---@field slots integer the last one of the marks

local loadouts = {}

local NONE = {}
-- In place of a multiplier: the decision is out unless the term holds.
local GATE = -1

local function params_of(plan, granted)
  local params = plan.params
  for slot, owner in ipairs(next(granted) and plan.owners or NONE) do
    if granted[owner] then
      params = params == plan.params and merge(params) or params
      params[slot] = merge(params[slot], granted[owner])
    end
  end
  return params
end

local function add_condition(draft, index, part, term, multiplier, slot)
  local list = draft.conditions[index] or {}
  local at = #list
  draft.conditions[index] = list
  list[at + 1], list[at + 2], list[at + 3], list[at + 4] = part, term, multiplier, slot
end

local function hide_replaced(loadout, part)
  local plan = loadout.plans[part]
  for _, decision in ipairs(plan.contents.decisions) do
    for earlier = 1, decision.replace and part - 1 or 0 do
      local hidden = loadout.plans[earlier].contents.by_name[decision.name]
      if hidden then
        add_condition(loadout.draft, loadout.offsets[earlier] + hidden.index, part, plan.hides, GATE, 0)
      end
    end
  end
end

--- A loadout with no priorities and no `core` yet.
---@param held { contents: whim.Contents, last: whim.Grant }[] each package, and its latest grant
---@return whim.Loadout
function loadouts.draft(held)
  local list, params, part_of, offsets, granted, count = {}, {}, {}, { 0 }, NONE, 0
  local draft = { priorities = {}, conditions = {}, granted = NONE, slots = 0 }
  local loadout = {
    core = false,
    plans = list,
    params = params,
    size = #held,
    part_of = part_of,
    offsets = offsets,
    marks = false,
    reloads = packages.reloads,
    draft = draft,
  }
  for part = 1, #held do
    local contents, given = held[part].contents, held[part].last.params
    local plan = contents.plan or plans.of(contents)
    count = count + #contents.decisions
    list[part], params[part], part_of[contents.name], offsets[part + 1] = plan, plan.params, part, count
    if given then
      granted = granted == NONE and {} or granted
      granted[contents] = given
      params[part] = params_of(plan, granted)
    end
    if plan.hides then hide_replaced(loadout, part) end
  end
  draft.slots, draft.granted = count, granted
  return loadout
end

local function part_for(loadout, plan)
  local key = plan.contents and plan.contents.name or plan
  if not loadout.part_of[key] then
    local part = #loadout.plans + 1
    loadout.params[part] = params_of(plan, loadout.draft.granted)
    loadout.plans[part], loadout.part_of[key] = plan, part
  end
  return loadout.part_of[key]
end

--- Multiplies the score of one target of a decision or, with no key, of all its options.
---@param loadout whim.Loadout
---@param index integer of the decision
---@param key any
---@param multiplier number
---@param kind? string as for `marks.add`
function loadouts.multiply(loadout, index, key, multiplier, kind)
  if key == nil then
    local priorities = loadout.draft.priorities
    priorities[index] = (priorities[index] or 1.0) * multiplier
  else
    loadout.marks = loadout.marks or marks.new()
    marks.add(loadout.marks, index, key, multiplier + 0.0, kind or "")
  end
end

-- What a rule does to one decision. A rule that is conditional has a `term`, in a `part`.
local function put(loadout, rule, _, index, key, part, term)
  local draft = loadout.draft
  if not term then
    return loadouts.multiply(loadout, index, key, rule.multiplier, key ~= nil and priority.kind(rule) or nil)
  end
  -- A mark in a slot of its own tells the core which target is meant.
  if key ~= nil then
    draft.slots = draft.slots + 1
    loadouts.multiply(loadout, draft.slots, key, 0)
  end
  add_condition(draft, index, part, term, rule.multiplier, key ~= nil and draft.slots or 0)
end

local function apply(loadout, rule, part, decisions, key_of, note)
  local conditional = priority.is_conditional(rule)
  local contents, offset, plan, term = loadout.plans[part].contents, loadout.offsets[part], nil, nil
  for _, decision in ipairs(decisions or contents.decisions) do
    local key, applies = nil, priority.reaches(rule, decision)
    if applies and rule.target ~= nil then
      key = key_of(decision, rule)
      applies = key ~= nil
    end
    if applies and conditional and not plan then
      plan, term = plans.of_rule(rule, contents)
    end
    if applies then
      local own_term = type(term) == "table" and term[decision] or term
      note(loadout, rule, decision, offset + decision.index, key, plan and part_for(loadout, plan), own_term)
    end
  end
end

--- Applies more priorities, after those that it has. The loadout gains the plans of their conditions.
---@param loadout whim.Loadout that has its draft
---@param rules whim.Rule[]
---@param key_of fun(decision: whim.Decision, rule: whim.Rule): any of the rule's target
---@param note? function takes what each does to each decision, in place of the loadout
function loadouts.prioritize(loadout, rules, key_of, note)
  -- The packages that have each word, so that a rule visits only those.
  local parts_with, list = {}, loadout.plans
  for _, rule in ipairs(rules) do
    local word = rule.decision or rule.tag
    if word then parts_with[word] = parts_with[word] or {} end
  end
  for part = 1, next(parts_with) and loadout.size or 0 do
    for word in next, list[part].words do
      local parts = parts_with[word]
      if parts then parts[#parts + 1] = part end
    end
  end
  for _, rule in ipairs(rules) do
    local word = rule.decision or rule.tag
    for i = 1, word and #parts_with[word] or loadout.size do
      local part = word and parts_with[word][i] or i
      apply(loadout, rule, part, word and list[part].words[word], key_of, note or put)
    end
  end
end

--- Makes its `core`.
---@param loadout whim.Loadout that has its draft
---@return whim.Loadout
function loadouts.seal(loadout)
  local cores, list = {}, loadout.plans
  for part = 1, #list do
    cores[part] = list[part].core
  end
  loadout.core = core.loadout(cores, loadout.draft.priorities, loadout.draft.conditions)
  return loadout
end

--- Whether one of its packages has been reloaded.
---@param loadout whim.Loadout
---@return boolean
function loadouts.is_stale(loadout)
  if loadout.reloads == packages.reloads then return false end
  for part = 1, loadout.size do
    if loadout.plans[part].contents.successor then return true end
  end
  loadout.reloads = packages.reloads
  return false
end

---@param loadout whim.Loadout
---@return whim.Contents[]
function loadouts.packages(loadout)
  local list = {}
  for part = 1, loadout.size do
    list[part] = loadout.plans[part].contents
  end
  return list
end

--- All its decisions, by number.
---@param loadout whim.Loadout
---@return whim.Decision[]
function loadouts.decisions(loadout)
  local list = {}
  for part = 1, loadout.size do
    local offset, decisions = loadout.offsets[part], loadout.plans[part].contents.decisions
    for i = 1, #decisions do
      list[offset + i] = decisions[i]
    end
  end
  return list
end

--- The decision of a number; nil for 0.
---@param loadout whim.Loadout
---@param index integer
---@return whim.Decision?
function loadouts.decision(loadout, index)
  local offsets, part, last = loadout.offsets, 1, loadout.size
  if index == 0 then return nil end
  while part < last do
    local middle = math.floor((part + last) / 2)
    if index > offsets[middle + 1] then
      part = middle + 1
    else
      last = middle
    end
  end
  return loadout.plans[part].contents.decisions[index - offsets[part]]
end

--- The decision of these names, if it holds one, and its number.
---@param loadout whim.Loadout
---@param package string
---@param name string
---@return whim.Decision?
---@return integer?
function loadouts.find(loadout, package, name)
  local part = loadout.part_of[package]
  local decision = part and loadout.plans[part].contents.by_name[name]
  return decision, decision and loadout.offsets[part] + decision.index
end

--- The term of a number, and its plan.
---@param loadout whim.Loadout
---@param number integer
---@return whim.Term
---@return whim.Plan
function loadouts.term(loadout, number)
  local list, part = loadout.plans, 1
  while number > #list[part].terms do
    number, part = number - #list[part].terms, part + 1
  end
  return list[part].terms[number], list[part]
end

--- The message for a fault of a think, and its term.
---@param loadout whim.Loadout
---@param record whim.Fault
---@return string
---@return whim.Term
function loadouts.word_fault(loadout, record)
  local term, plan = loadouts.term(loadout, record.term)
  return fault.message(packages.locate(term.owner, term.place), plan.labels, record), term
end

--- The params of a package, or of one of its decisions, with those of any grant.
---@param loadout whim.Loadout
---@param contents whim.Contents
---@param decision? whim.Decision
---@return table
function loadouts.params(loadout, contents, decision)
  local plan, part = contents.plan or plans.of(contents), loadout.part_of[contents.name]
  local params = loadout.plans[part] == plan and loadout.params[part] or plan.params
  return params[plan.slot_of[decision] or plan.slot_of[contents]]
end

return loadouts
