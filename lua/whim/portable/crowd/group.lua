-- Groups, and the one that a list of holds stands for (csrc/bind/crowd/crowd_program.c, csrc/core/crowd/group.c).
local KINDS = require "whim.support.holds"
local copy = require "whim.support.merge"
local crowds = require "whim.portable.crowd"
local loadouts = require "whim.portable.score.loadout"
local marks = require "whim.support.marks"

local groups = {}

local GRANT, CLOCK, RETRY, PENALTY, PRIORITY =
  KINDS.GRANT, KINDS.CLOCK, KINDS.RETRY, KINDS.PENALTY, KINDS.PRIORITY
local NONE = {}

function groups.crowd_group(_, loadout, programs, ids, marked)
  local group =
    { loadout = copy(loadout, { plans = {} }), programs = programs, ids = ids, locals = {}, marks = marked }
  for part, program in ipairs(programs) do
    group.loadout.plans[part] = program.plan
  end
  for index, id in ipairs(ids) do
    group.locals[id] = index
  end
  return group
end

function groups.crowd_install(crowd, group, has_other_packages)
  crowd.catalogue, crowd.groups = group, crowds.new_cache()
  if has_other_packages then crowd.edition = crowd.edition + 1 end
end

-- A draft's `parts` are the catalogue's numbers for its own.
local function part_for(draft, part)
  if not draft.part_of[part] then
    draft.parts[#draft.parts + 1], draft.part_of[part] = part, #draft.parts + 1
  end
  return draft.part_of[part]
end

local function add_effect(draft, effect, multiplier, kind)
  local index = draft.locals[effect.id]
  if not index then return end
  if effect.term then
    local list = draft.conditions[index] or {}
    if effect.key ~= nil then
      draft.slots = draft.slots + 1
      marks.add(draft.marks, draft.slots, effect.key, 0.0, "")
    end
    draft.conditions[index] = list
    for _, number in ipairs {
      part_for(draft, effect.part),
      effect.term,
      multiplier,
      effect.key ~= nil and draft.slots or 0,
    } do
      list[#list + 1] = number
    end
  elseif effect.key == nil then
    draft.priorities[index] = (draft.priorities[index] or 1.0) * multiplier
  else
    marks.add(draft.marks, index, effect.key, multiplier + 0.0, kind)
  end
end

-- Its gates come first, so that they reach only the decisions of earlier packages.
local function add_package(draft, catalogue, package)
  part_for(draft, package.part)
  for _, effect in ipairs(package) do
    if effect.multiplier < 0 then add_effect(draft, effect, -1) end
  end
  for index = package.offset + 1, package.offset + package.count do
    draft.ids[#draft.ids + 1], draft.locals[catalogue.ids[index]] = catalogue.ids[index], #draft.ids + 1
  end
  draft.slots = #draft.ids
end

local function add_declared(draft, crowd, package, since)
  for _, effect in ipairs(package) do
    if effect.multiplier >= 0 and not crowds.has_passed(since, effect.duration, crowd.now) then
      add_effect(draft, effect, effect.multiplier, effect)
      draft.clocks[#draft.clocks + 1] = effect.duration and { since, effect.duration }
    end
  end
end

local function build(crowd, list)
  local catalogue, held = crowd.catalogue, {}
  local draft =
    { parts = {}, part_of = {}, ids = {}, locals = {}, priorities = {}, conditions = {}, slots = 0 }
  draft.marks, draft.clocks = marks.new(), {}
  for _, hold in ipairs(list) do
    local package = hold[1] == GRANT and crowd.modifiers[hold[2]]
    if package and package.part and not draft.part_of[package.part] then
      add_package(draft, catalogue, package)
      held[#held + 1] = hold[2]
    elseif hold[1] == RETRY or hold[1] == PENALTY then
      add_effect(draft, { id = hold[2], key = hold[3] }, 0, "")
    end
  end
  for _, number in ipairs(held) do
    add_declared(draft, crowd, crowd.modifiers[number], (crowds.find_hold(list, CLOCK, number) or NONE)[4])
  end
  for _, hold in ipairs(list) do
    local rule = hold[1] == PRIORITY and crowd.modifiers[hold[2]] or NONE
    for _, effect in ipairs(rule) do
      add_effect(draft, effect, hold[3], rule.label and rule or (hold[3] < 1 and "-" or "+") .. rule.match)
    end
  end
  local programs, plans = {}, {}
  for i, part in ipairs(draft.parts) do
    programs[i], plans[i] = catalogue.programs[part], catalogue.programs[part].plan
  end
  local loadout = loadouts.loadout(plans, draft.priorities, draft.conditions)
  local group = groups.crowd_group(crowd, loadout, programs, draft.ids, marks.list(draft.marks, draft.slots))
  group.parts, group.clocks = draft.parts, draft.clocks
  return group
end

--- A unit's. It is kept until a priority that a package declares runs out.
function groups.group_of(crowd, unit)
  local list = unit.holds or crowd.holds
  local group = crowd.groups[list]
  for _, clock in ipairs(group and group.clocks or NONE) do
    if crowds.has_passed(clock[1], clock[2], crowd.now) then group = nil end
  end
  if not group then
    group = build(crowd, list)
    crowd.groups[list] = group
  end
  return group
end

return groups
