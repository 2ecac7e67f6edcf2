-- A unit's holds (csrc/core/crowd/holds.h), to and from the holdings that explanations and saves work on.
local KINDS = require "whim.support.holds"
local catalogue = require "whim.crowd.catalogue"
local core = require "whim.backend"
local decisions = require "whim.package.decision"
local holdings = require "whim.agent.holdings"
local loadouts = require "whim.plan.loadout"
local merge = require "whim.support.merge"
local modifiers = require "whim.crowd.modifiers"
local ordered = require "whim.support.ordered"
local priorities = require "whim.agent.priorities"

local holds = {}

local GRANT, CLOCK, RETRY, PRIORITY = KINDS.GRANT, KINDS.CLOCK, KINDS.RETRY, KINDS.PRIORITY

--- What a row holds, with its member's notes. Changing it changes nothing.
---@param crowd whim.Crowd
---@param row? integer nil for what is common to all
---@param notes? whim.Holdings|false
---@return whim.Holdings
function holds.read(crowd, row, notes)
  local own, list, by_number = notes and holdings.copy(notes) or holdings.new {}, crowd._modifiers.list, {}
  local welcomed, serial = select(6, core.crowd_state(crowd._core))
  local is_new = row and core.crowd_unit(crowd._core, row) > welcomed
  own.made_with, own.serial = crowd._made_with, serial --[[@as integer]]
  for _, hold in ipairs((core.crowd_holds(crowd._core, row))) do
    local kind, what, value = hold[1], hold[2], hold[3]
    local timed = { since = hold[4], duration = hold[5] }
    if kind == GRANT then
      if not by_number[what] then
        by_number[what] = holdings.holding(list[what].contents)
        table.insert(own.packages, by_number[what])
      end
      timed.source = value
      ordered.put(by_number[what], holdings.source_key(timed), timed)
    elseif kind == CLOCK and not is_new then
      by_number[what].since = timed.since
    elseif kind == RETRY then
      local decision = crowd._groups.decisions[what] --[[@as whim.Decision]]
      timed.package, timed.decision, timed.key = decision.owner.name, decision.name, value
      timed.duration = timed.duration or math.huge
      table.insert(own.retries, timed)
    elseif kind == PRIORITY then
      timed.rule = merge(list[what].rule, { multiplier = value + 0.0 })
      timed.rule.duration, timed.has_copy = timed.duration, list[what].has_copy
      timed.key = timed.rule.name or math.floor(hold[6])
      ordered.put(own.added, timed.key, timed)
    end
  end
  holdings.review(own)
  return own
end

--- The loadout of the packages that a row holds, with no priorities and no `core`.
---@param crowd whim.Crowd
---@param row? integer
---@return whim.Loadout
function holds.outline(crowd, row)
  local held, key, last = {}, "", nil
  for _, hold in ipairs((core.crowd_holds(crowd._core, row))) do
    if hold[1] ~= GRANT then break end
    if hold[2] ~= last then
      held[#held + 1], key = hold, key .. " " .. hold[2]
    end
    last = hold[2]
  end
  local outline = crowd._outlines[key]
  if outline then return outline end
  for i, hold in ipairs(held) do
    held[i] = { contents = crowd._modifiers.list[hold[2]].contents, last = hold }
  end
  outline = loadouts.draft(held)
  crowd._outlines[key] = outline
  return outline
end

--- The id of the decision that a note names, if the crowd has numbered it.
---@param crowd whim.Crowd
---@param note whim.DecisionNote
---@return integer?
function holds.id_of(crowd, note)
  return crowd._groups.id_of[decisions.uid(note.package, note.decision)]
end

--- Takes out of holdings what `core.crowd_set_holds` can have. The rest are notes, for a member to keep.
---@param crowd whim.Crowd whose catalogue has their packages
---@param own whim.Holdings
---@param agent any
---@return table[]
function holds.extract(crowd, own, agent)
  local list = {}
  for _, holding in ipairs(own.packages) do
    local number = modifiers.of_package(crowd, holding.contents.name).number
    for grant in ordered.each(holding) do
      list[#list + 1] = { GRANT, number, grant.source, grant.since, grant.duration }
    end
  end
  for _, holding in ipairs(own.packages) do
    if holding.contents.is_timed or holding.contents.is_missing and holding.since then
      list[#list + 1] =
        { CLOCK, modifiers.of_package(crowd, holding.contents.name).number, nil, holding.since }
    end
  end
  holdings.remove_if(own.retries, function(retry)
    local id = holds.id_of(crowd, retry)
    list[#list + 1] = id and { RETRY, id, retry.key, retry.since, retry.duration }
    return id
  end)
  for added in ordered.each(own.added) do
    local modifier, serial =
      catalogue.number_rule(crowd, added.rule, agent), not added.rule.name and added.key or nil
    modifier.has_copy = modifier.has_copy or added.has_copy
    list[#list + 1] =
      { PRIORITY, modifier.number, added.rule.multiplier, added.since, added.duration, serial }
  end
  own.packages, own.added = {}, ordered.new()
  holdings.review(own)
  return list
end

--- Whether there is anything in a member's notes.
---@param notes whim.Holdings
---@return boolean
function holds.has_notes(notes)
  return (notes.retries[1] or notes.cooldowns[1] or next(notes.penalties) or next(notes.ended)) ~= nil
end

local function check_rivals(crowd, given, rule)
  if given == nil then priorities.check(holds.read(crowd), rule) end
  local list = type(given) == "number" and { given } or given
  for i = 1, list and #list or core.crowd_state(crowd._core) do
    if list or select(4, core.crowd_unit(crowd._core, i)) then
      priorities.check(holds.read(crowd, list and list[i] or i), rule)
    end
  end
end

--- Adds a priority, and returns its key in the last row, and the serial that it has in each.
---@param crowd whim.Crowd
---@param given? integer|integer[] rows that have been checked
---@param rule whim.Rule
---@return string|integer
---@return table<number, number>|false
function holds.add_priority(crowd, given, rule)
  if priorities.may_clash(rule) then check_rivals(crowd, given, rule) end
  local row = rule.target ~= nil and (type(given) == "table" and given[1] or tonumber(given))
  local number = catalogue.number_rule(crowd, rule, row and core.crowd_agent(crowd._core, row) or nil).number
  local serials = not rule.name
    and core.crowd_serials(crowd._core, given, PRIORITY, number, rule.multiplier, nil, rule.duration)
  local serial = core.crowd_give(crowd._core, given, PRIORITY, number, rule.multiplier, nil, rule.duration)
  return rule.name or serial, serials
end

--- Removes one, and returns whether any row had it.
---@param crowd whim.Crowd
---@param given? integer|integer[]
---@param key string|number|whim.CrowdKey a name, a serial, or what the crowd gave
---@return boolean
function holds.remove_priority(crowd, given, key)
  local rule, serials = { name = key }, nil ---@type any, table?
  if type(key) == "table" then
    rule, serials = key.rule, key.serials
  elseif type(key) == "number" then
    return key >= 1
      and crowd._modifiers.list[1] ~= nil
      and core.crowd_take_back(crowd._core, given, PRIORITY, 1, nil, nil, nil, key)
  end
  local _, rival = modifiers.find_rule(crowd, rule)
  if not rival then return false end
  return (
    core.crowd_take_back(crowd._core, given, PRIORITY, rival.number, rule.multiplier, nil, nil, nil, serials)
  )
end

return holds
