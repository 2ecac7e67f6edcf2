-- The Lua half of the functions of csrc/whim.h that have one. csrc/api/api_methods.c calls each with the
-- crowd, a row that it has checked or nil for all, two texts and two numbers.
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

---@type table<string, fun(crowd: whim.Crowd, row: any, first: any, second: any, a: number, b: number): any>
local embedding = {}

local NO_SOURCE, FOREVER, ZERO_OR_MORE = -2 ^ 31, 1e308, { min = 0 }

function embedding.whim_begin(crowd, _, _, _, now)
  validate.number("whim_begin", "now", now)
  upkeep.refuse_reentry("whim_begin", crowd)
  local problem = upkeep.begin(crowd, now, 1, math.huge)
  if problem then error(problem, 0) end
end

function embedding.whim_end(crowd)
  upkeep.refuse_reentry("whim_end", crowd)
  local records, faulty = think.waiting(crowd, 1, (core.crowd_state(crowd._core)))
  if records then faults.report(crowd, records, faulty) end
end

local function read_duration(place, duration)
  if duration >= FOREVER then return nil end
  return validate.number(place, "duration", duration, ZERO_OR_MORE)
end

for _, place in ipairs { "whim_grant", "whim_revoke", "whim_enable" } do
  embedding[place] = function(crowd, row, package, is_off, source, duration)
    local options = { source = source ~= NO_SOURCE and math.floor(source) or nil }
    if not is_off then options.duration = read_duration(place, duration) end
    orders.enable(place, crowd, row, package, not is_off, options)
  end
end

local function find_match(crowd, tag, decision)
  return (modifiers.find_rule(crowd, { tag = tag, decision = decision }))
end

-- The game's code is not a mod's, so a word that no package has is a mistake.
local function add_match(crowd, tag, decision)
  local rule, known = priorities.read("whim_boost", { tag = tag, decision = decision, boost = 1 }), {}
  for _, each in ipairs(loadouts.decisions(catalogue.refresh(crowd))) do
    if (each.tags[tag] or not tag) and (each.name == decision or not decision) then
      return catalogue.number_rule(crowd, rule)
    end
    known[each.name] = true
    for word in pairs(each.tags) do
      known[word] = true
    end
  end
  local word = tag and not known[tag] and tag or decision or tag or ""
  local message = "no decision has %s%s"
  validate.fail(
    "whim_boost",
    message,
    priority.label(rule),
    known[word] and "" or text.hint(word, text.names(known))
  )
end

function embedding.whim_boost(crowd, row, tag, decision, multiplier, duration)
  validate.number("whim_boost", "the multiplier", multiplier, ZERO_OR_MORE)
  local time = read_duration("whim_boost", duration)
  local match = find_match(crowd, tag, decision) or add_match(crowd, tag, decision)
  core.crowd_give(crowd._core, row, KINDS.PRIORITY, match.number, multiplier, nil, time)
end

function embedding.whim_unboost(crowd, row, tag, decision)
  local match = find_match(crowd, tag, decision)
  if match then core.crowd_take_back(crowd._core, row, KINDS.PRIORITY, match.number) end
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

function embedding.whim_snapshot(crowd, _, _, _, size, needed)
  if snapshots.write("whim_snapshot", crowd, true) then return end
  local message = "%.0f bytes are too few: it takes %.0f now (ask whim_snapshot_size each time)"
  validate.fail("whim_snapshot", message, size, needed)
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

return embedding
