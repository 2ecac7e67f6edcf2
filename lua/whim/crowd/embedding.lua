-- The Lua half of the functions of csrc/whim.h that have one. csrc/api/api_methods.c calls each with the
-- crowd, a row that it has checked or nil for all, two texts and two numbers. One that fails returns nil, a
-- whim_Status and the fields of a whim_Error. What one raises is WHIM_ERROR_LUA.
local FAULTS = require "whim.support.faults"
local KINDS = require "whim.support.holds"
local catalogue = require "whim.crowd.catalogue"
local core = require "whim.backend"
local faults = require "whim.crowd.faults"
local loadouts = require "whim.plan.loadout"
local modifiers = require "whim.crowd.modifiers"
local orders = require "whim.crowd.orders"
local priorities = require "whim.agent.priorities"
local priority = require "whim.package.priority"
local snapshots = require "whim.crowd.snapshots"
local text = require "whim.support.text"
local think = require "whim.crowd.think"
local upkeep = require "whim.crowd.upkeep"
local validate = require "whim.support.validate"

---@type table<string, fun(crowd: whim.Crowd, row: any, first: any, second: any, a: number, b: number): ...>
local embedding = {}

local NO_SOURCE, FOREVER = -2 ^ 31, 1e308
local STATUS = { ARGUMENT = 1, LUA = 3, NAME = 4, UNBOUND = 6, TARGET = 7, VALUE = 8 }

function embedding.whim_begin(crowd, _, _, _, now)
  validate.number("whim_begin", "now", now)
  upkeep.refuse_reentry("whim_begin", crowd)
  local problem = upkeep.begin(crowd, now, 1, math.huge)
  if problem then error(problem, 0) end
end

function embedding.whim_end(crowd)
  upkeep.refuse_reentry("whim_end", crowd)
  local records, faulty = think.waiting(crowd, 1, (core.crowd_state(crowd._core)))
  if not records then return nil end
  -- C counts from 0, and as in whim_think's messages, a target is known by its row.
  local first = records[1]
  first.target, first.position = 0, first.position and first.position - 1
  if first.problem == FAULTS.STRAY_TARGET then first.found = first.found - 1 end
  local message, column = faults.message("whim_end", crowd, first, 0)
  local status = first.problem == FAULTS.RAISED and "LUA" or FAULTS[first.problem].status or "VALUE"
  return nil, STATUS[status], message, first.row - 1, column, faulty
end

for _, place in ipairs { "whim_grant", "whim_revoke", "whim_enable" } do
  embedding[place] = function(crowd, row, package, is_off, source, duration)
    orders.enable(place, crowd, row, package, not is_off, {
      source = source ~= NO_SOURCE and math.floor(source) or nil,
      duration = duration < FOREVER and duration or nil,
    })
  end
end

-- To `find_rule`, an empty word looks like none.
local function find_match(crowd, tag, decision)
  return tag ~= "" and decision ~= "" and modifiers.find_rule(crowd, { tag = tag, decision = decision })
end

-- The game's code is not a mod's, so a word that no package has is a mistake.
local function read_rule(place, crowd, tag, decision)
  local rule, known = priorities.read(place, { tag = tag, decision = decision, boost = 1 }), {}
  for _, each in ipairs(loadouts.decisions(catalogue.refresh(crowd))) do
    if priority.reaches(rule, each) then return rule end
    known[each.name] = true
    for word in pairs(each.tags) do
      known[word] = true
    end
  end
  local word = tag and not known[tag] and tag or decision or tag or ""
  local hint = known[word] and "" or text.hint(word, text.names(known))
  validate.fail(place, "no decision has %s%s", priority.label(rule), hint)
  return rule
end

function embedding.whim_boost(crowd, row, tag, decision, multiplier, duration)
  local match = find_match(crowd, tag, decision)
    or catalogue.number_rule(crowd, read_rule("whim_boost", crowd, tag, decision))
  local time = duration < FOREVER and duration or nil
  core.crowd_give(crowd._core, row, KINDS.PRIORITY, match.number, multiplier, nil, time)
end

function embedding.whim_unboost(crowd, row, tag, decision)
  local match = find_match(crowd, tag, decision)
  if match then
    core.crowd_take_back(crowd._core, row, KINDS.PRIORITY, match.number)
  else
    read_rule("whim_unboost", crowd, tag, decision)
  end
end

local function time_of(place, crowd)
  if crowd._now == -math.huge then validate.fail(place, "call whim_begin first") end
  return crowd._now
end

function embedding.whim_force(crowd, row, _, _, id, target)
  local place, decision = "whim_force", crowd._groups.decisions[id]
  if not decision then
    validate.fail(place, "the crowd has no decision %d (see whim_find_decision)", id - 1)
  end
  local target_row = target > 0 and math.floor(target) or nil ---@cast decision whim.Decision
  orders.force(place, crowd, row, time_of(place, crowd), decision.name, nil, target_row, decision.owner.name)
end

function embedding.whim_fail(crowd, row)
  orders.finish(crowd, row, time_of("whim_fail", crowd), "failure")
end

function embedding.whim_snapshot(crowd)
  return snapshots.write("whim_snapshot", crowd, true) and 1
end

function embedding.whim_rewind(crowd)
  snapshots.read("whim_rewind", crowd, true)
end

function embedding.whim_find_decision(crowd, _, package, name)
  for _, decision in ipairs(loadouts.decisions(catalogue.refresh(crowd))) do
    if decision.name == name and (package or decision.owner.name) == decision.owner.name then
      crowd._residents[decision.owner.name] = true -- the game may keep the number
      return crowd._groups.id_of[decision.uid]
    end
  end
end

function embedding.whim_decision_name(crowd, _, _, _, id)
  local decision = crowd._groups.decisions[id]
  if not decision then return nil end
  crowd._residents[decision.owner.name] = true
  return decision.name
end

-- The status of each function's own refusals. The error of a callback or of a reloaded package has another place.
for place, status in pairs {
  whim_begin = STATUS.ARGUMENT,
  whim_end = STATUS.ARGUMENT,
  whim_grant = STATUS.NAME,
  whim_revoke = STATUS.NAME,
  whim_boost = STATUS.NAME,
  whim_unboost = STATUS.NAME,
  whim_force = STATUS.ARGUMENT,
  whim_fail = STATUS.ARGUMENT,
  whim_snapshot = STATUS.ARGUMENT,
  whim_rewind = STATUS.ARGUMENT,
} do
  local work = embedding[place]
  local function conclude(ok, result, ...)
    if ok then return result, ... end
    local failure = validate.failure(result)
    if failure and failure.place == place then return nil, status, failure.message end
    error(result, 0)
  end
  embedding[place] = function(...)
    return conclude(pcall(work, ...))
  end
end

return embedding
