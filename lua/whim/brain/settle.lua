-- Writes a brain's ledger into what the core thinks with: its link, params, priorities and marks.
local activity = require "whim.brain.activity"
local core = require "whim.backend"
local ledger = require "whim.brain.ledger"
local link = require "whim.brain.link"
local merge = require "whim.support.merge"
local packages = require "whim.package.class"
local priority = require "whim.package.priority"

local settle = {}

local NEVER = -math.huge
local NONE = {}

--- A node of the brain's plan that has one value. Faults come back as records.
---@param brain whim.Brain
---@param node integer
---@param given? any the target
---@return any value
---@return any[][]? faults
function settle.evaluate(brain, node, given)
  local now = brain._now > NEVER and brain._now or 0
  return core.evaluate(brain._row, now, brain.agent, brain.world, brain._params, given, false, node)
end

--- What tells `target` from the other targets of a decision; nil if it has no id there.
---@param brain whim.Brain
---@param entry whim.Entry
---@param target any
---@return any
function settle.key_of(brain, entry, target)
  if not entry.key_node or target == nil then return target end
  local key = settle.evaluate(brain, entry.key_node, target)
  if key == key then return key end
end

--- A row for `new_link` that remembers what the brain's row does, and the entry that is current there.
---@param brain whim.Brain
---@param own whim.Ledger takes the times of decisions that are no longer held
---@param new_link whim.Link
---@return userdata row
---@return whim.Entry
function settle.move_row(brain, own, new_link)
  local old, ended = brain._entry, merge(own.ended)
  local current = old.decision and new_link.by_uid[old.decision.uid] or new_link.idle
  local row = core.row_move(brain._row, new_link.plan, current.index)
  for _, entry in ipairs(old.link.entries) do
    local time = entry == old and not current.decision and brain._now
      or core.row_ended(brain._row, entry.index)
    if time > NEVER then ended[entry.decision.uid] = time end
  end
  for _, entry in ipairs(new_link.entries) do
    core.row_ended(row, entry.index, ended[entry.decision.uid])
    ended[entry.decision.uid] = nil
  end
  own.ended = next(ended) and ended or nil
  return row, current
end

local function fill_slots(new_link, own, evaluated)
  local granted, filled = {}, nil
  for _, holding in ipairs(own.holdings) do
    granted[holding.contents] = holding.grants[#holding.grants].params
  end
  for i, slot in ipairs(new_link.slots) do
    local rule, value = evaluated[slot.rule], nil
    if rule then value = slot.part == "target" and rule.target or rule.when.fn end
    if granted[slot.owner] then value = merge(new_link.params[i], granted[slot.owner]) end
    if value then
      filled = filled or merge(new_link.params)
      filled[i] = value
    end
  end
  return filled or new_link.params
end

local function add_mark(marks, index, key, multiplier)
  if key == nil then return end
  marks[index] = marks[index] or {}
  marks[index][key] = (marks[index][key] or 1) * multiplier
end

local function write_priorities(brain, own, folded)
  local current_link, marks, barred = brain._entry.link, {}, {}
  for _, ban in ipairs(own.bans) do
    local entry = current_link.by_uid[ban.uid]
    if entry and ban.key ~= nil then add_mark(marks, entry.index, ban.key, 0) end
    barred[ban.uid] = barred[ban.uid] or ban.key == nil
  end
  for index, entry in ipairs(current_link.entries) do
    local rest = own.rests and own.rests[entry.decision.uid]
    local product = (barred[entry.decision.uid] or rest and rest.left > 0) and 0 or 1.0
    for _, rule in ipairs(folded) do
      if priority.reaches(rule, entry.decision) then
        if rule.target == nil then product = product * rule.multiplier end
        add_mark(marks, index, settle.key_of(brain, entry, rule.target), rule.multiplier + 0.0)
      end
    end
    core.row_prioritize(brain._row, index, product)
    for _, multiplier in pairs(marks[index] or NONE) do
      marks[-index] = math.max(marks[-index] or 1, multiplier)
    end
  end
  if next(marks) or brain._marks then brain._marks = next(marks) and marks or false end
end

--- The rules in force: those that the plan evaluates, and those that are folded into the row.
---@param own whim.Ledger
---@param now number
---@return whim.Rule[] evaluated
---@return whim.Rule[] folded
function settle.sort_rules(own, now)
  local evaluated, folded = {}, {}
  for _, rule in ipairs(ledger.rules(own, now)) do
    table.insert(priority.is_conditional(rule) and evaluated or folded, rule)
  end
  return evaluated, folded
end

--- A brain with no ledger keeps no clock for a package, so a first timed priority starts one in every brain.
---@param own whim.Ledger
function settle.follow_reloads(own)
  for _, holding in ipairs(own.holdings) do
    local old, new = holding.contents, packages.latest(holding.contents)
    if new ~= old and ledger.is_timed(new) and not ledger.is_timed(old) then
      holding.since, own.unclocked = nil, true
    end
    holding.contents = new
  end
end

local function rewrite(brain, own)
  -- If memory runs out on the way, the next call starts again.
  own.dirty, own.rewritten, brain._due = "writing", true, NEVER
  local now, held = brain._now, {}
  settle.follow_reloads(own)
  ledger.expire(own, now)
  for i, holding in ipairs(own.holdings) do
    held[i] = holding.contents
  end
  local evaluated, folded = settle.sort_rules(own, now)
  local new_link = link.get(held, evaluated)
  local filled = fill_slots(new_link, own, evaluated)
  if new_link ~= brain._entry.link then
    brain._row, brain._entry = settle.move_row(brain, own, new_link)
  end
  brain._params = filled
  write_priorities(brain, own, folded)
  if not brain._entry.decision then
    own.forced = false
    activity.switch(brain, now, "interrupted", new_link.idle)
  end
  own.dirty = own.dirty == true
end

--- Brings the row up to date, and stops the current option if its decision is gone.
---@param brain whim.Brain
function settle.apply(brain)
  local own = brain._entry.link.stale and ledger.of(brain) or brain._ledger
  if not (own and (own.dirty or brain._now >= own.due or brain._entry.link.stale)) then return end
  rewrite(brain, own)
  -- The stop may have given or taken something.
  if own.dirty and brain._ledger == own then rewrite(brain, own) end
end

--- Moves the brain's clock. If that is backwards, every stored time moves too, so that none passes.
---@param brain whim.Brain
---@param now number
function settle.advance(brain, now)
  local from = brain._now
  if now < from then
    core.row_shift(brain._row, from, now)
    if brain._ledger then ledger.shift(brain._ledger, from, now) end
    brain._thought, brain._updated = brain._thought - from + now, brain._updated - from + now
  end
  brain._now = now
end

return settle
