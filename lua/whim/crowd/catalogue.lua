-- A crowd's catalogue: a loadout of every package that any unit may hold, and of the conditions of its
-- priorities. Their decisions keep their numbers, and their columns, while no unit does. A package that the
-- crowd was not made with is a guest, which leaves once nothing depends on it.
local Claims = require "whim.agent.claims"
local KINDS = require "whim.support.holds"
local check_size = require "whim.package.size"
local core = require "whim.backend"
local grants = require "whim.agent.grants"
local holdings = require "whim.agent.holdings"
local loadouts = require "whim.plan.loadout"
local modifiers = require "whim.crowd.modifiers"
local ordered = require "whim.support.ordered"
local packages = require "whim.package.class"
local plans = require "whim.plan"
local priority = require "whim.package.priority"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local catalogue = {}

local WEAK_KEYS = { __mode = "k" }

--- For each crowd, the modifier of each name or package that `enable` has found. To be in here proves that a
--- value is a crowd, at no cost.
---@type table<whim.Crowd, table<any, integer>>
catalogue.grantable = setmetatable({}, WEAK_KEYS)

--- Raises unless a crowd can run the package.
---@param place string
---@param contents whim.Contents
function catalogue.check(place, contents)
  for _, decision in ipairs(contents.decisions) do
    for _, each in ipairs(decision.considerations) do
      if not each.curve._code then
        local message =
          "%s: a crowd cannot call a curve that is a function (use a %s curve, or do it in the input)"
        validate.fail(place, message, tostring(each.place), text.quote "piecewise")
      end
    end
  end
end

-- Units that hold a package have a clock for it just while it has timed priorities.
local function define(crowd, modifier, description)
  local old, new = modifier.contents, description.contents
  modifiers.define(crowd, modifier, description)
  if new and not new.is_missing and (old.is_missing or not old.is_timed ~= not new.is_timed) then
    core[new.is_timed and "crowd_give" or "crowd_take_back"](crowd._core, nil, KINDS.CLOCK, modifier.number)
  end
  modifier.contents = new
end

local function install(crowd, loadout, descriptions, leaving)
  local groups, old = crowd._groups, crowd._catalogue
  local has_others = not old or old.size ~= loadout.size
  for part = 1, has_others and 0 or loadout.size do
    has_others = has_others or old.plans[part] ~= loadout.plans[part]
  end
  groups:number(loadouts.seal(loadout), leaving, crowd._modifiers.packages)
  core.crowd_install(crowd._core, groups:build(loadout), has_others)
  for _, modifier in ipairs(crowd._modifiers.list) do
    if descriptions[modifier] then define(crowd, modifier, descriptions[modifier]) end
  end
end

local function replace(place, crowd, list, leaving)
  for _, contents in ipairs(list) do
    catalogue.check(place, contents)
  end
  for _, contents in ipairs(list) do
    modifiers.of_package(crowd, contents.name)
  end
  local loadout, groups, old = loadouts.draft(holdings.new(list).packages), crowd._groups, crowd._catalogue
  local descriptions = modifiers.describe(crowd, loadout, crowd._modifiers.list)
  local ok, held = pcall(groups.hold, groups, loadout)
  if not ok then
    groups:let_go {}
    error(held, 0)
  end
  -- If memory runs out on the way, the next call starts again.
  catalogue.grantable[crowd] = setmetatable({}, WEAK_KEYS)
  crowd._outlines = setmetatable({}, { __mode = "v" })
  ok, held = pcall(install, crowd, loadout, descriptions, leaving or {})
  crowd._catalogue, crowd._is_torn = loadout, not ok
  groups:let_go(old and old.plans or {})
  if not ok then error(held, 0) end
  groups:write_layout()
  for _, member in ipairs(crowd._noted) do
    if member._holdings then member._holdings.dirty = true end
  end
end

--- The latest versions of its packages.
---@param crowd whim.Crowd
---@return whim.Contents[]
function catalogue.packages(crowd)
  local list = crowd._catalogue and loadouts.packages(crowd._catalogue) or {}
  for i, contents in ipairs(list) do
    list[i] = packages.latest(contents)
  end
  return list
end

--- Follows reloads.
---@param crowd whim.Crowd
---@return whim.Loadout
function catalogue.refresh(crowd)
  if crowd._is_torn or loadouts.is_stale(crowd._catalogue) then
    replace("whim.crowd", crowd, catalogue.packages(crowd))
  end
  return crowd._catalogue
end

--- Forgets the priorities that no unit has any more, and their columns.
---@param crowd whim.Crowd
function catalogue.tidy(crowd)
  if modifiers.forget(crowd) then replace("whim.crowd", crowd, catalogue.packages(crowd)) end
end

--- Takes up again the priorities that a rewind has brought back.
---@param crowd whim.Crowd
function catalogue.rewind(crowd)
  for _, modifier in ipairs(crowd._modifiers.list) do
    if modifier and modifier.is_idle then
      modifier.is_idle, crowd._is_torn = nil, true
    end
  end
  if crowd._is_torn then catalogue.tidy(crowd) end
end

local function is_remembered(crowd, contents)
  local all = holdings.new(catalogue.packages(crowd))
  for number, modifier in ipairs(crowd._modifiers.list) do
    if modifier and modifier.rule then ordered.put(all.added, number, { rule = modifier.rule }) end
  end
  for _, decision in ipairs(contents.decisions) do
    local time, longest = core.crowd_ending(crowd._core, crowd._groups.id_of[decision.uid])
    if
      time > -math.huge
      and not holdings.has_run_out(time, holdings.ending_lasts(all, decision, longest), crowd._now)
    then
      return true
    end
  end
  return false
end

-- The guests that no unit holds, thinks with or remembers, by name.
local function idle_guests(crowd, newcomers)
  local idle = {}
  for _, contents in ipairs(catalogue.packages(crowd)) do
    idle[contents.name] = not crowd._residents[contents.name]
        and crowd._groups.programs[contents.plan].users == 1
        and not core.crowd_is_used(crowd._core, crowd._modifiers.packages[contents.name].number)
        and not is_remembered(crowd, contents)
        and contents
      or nil
  end
  for _, contents in ipairs(newcomers) do
    if idle[contents.name] == contents then idle[contents.name] = nil end
  end
  return idle
end

--- Adds the packages that are new, or raises and leaves it as it was.
---@param place string
---@param crowd whim.Crowd
---@param newcomers whim.Contents[]
function catalogue.add(place, crowd, newcomers)
  local old, is_known = crowd._catalogue and catalogue.refresh(crowd), crowd._catalogue ~= false
  for _, contents in ipairs(old and newcomers or {}) do
    is_known = is_known and old.plans[old.part_of[contents.name]] == contents.plan
  end
  if is_known then return end
  local list, by_name, idle = {}, {}, idle_guests(crowd, newcomers)
  for _, contents in ipairs(catalogue.packages(crowd)) do
    if not idle[contents.name] then
      list[#list + 1], by_name[contents.name] = contents, contents
    end
  end
  for _, contents in ipairs(newcomers) do
    if not by_name[contents.name] then
      list[#list + 1], by_name[contents.name] = contents, contents
      check_size(place, list)
      Claims._require(crowd._options, contents)
      grants.check_names(crowd._options.actions, contents)
    elseif by_name[contents.name] ~= contents then
      grants.refuse_namesake(place, contents)
    end
  end
  replace(place, crowd, list, idle)
end

---@param place string
---@param grant whim.Grant
function catalogue.refuse_params(place, grant)
  if not grant.params then return end
  validate.fail(place, "the units of a crowd share their params (put the value in a field of the unit)")
end

local function lacks_plans(loadout, rule)
  for part = 1, rule.when and loadout.size or 0 do
    local contents, is_reached = loadout.plans[part].contents, false
    for _, decision in ipairs(contents.decisions) do
      is_reached = is_reached or priority.reaches(rule, decision)
    end
    if is_reached and not loadout.part_of[plans.of_rule(rule, contents)] then return true end
  end
  return false
end

--- The modifier of a priority. It raises unless the crowd can have columns for all that the rule reads.
---@param crowd whim.Crowd
---@param rule whim.Rule
---@param agent? any a unit that it is for
---@return whim.Modifier
function catalogue.number_rule(crowd, rule, agent)
  local loadout = catalogue.refresh(crowd)
  local known, rival = modifiers.find_rule(crowd, rule, modifiers.find_personal(crowd, rule) and agent)
  if known and rule.target == nil and not known.is_idle then return known end
  local modifier = known or modifiers.add_rule(crowd, rule, rival, agent)
  modifier.is_idle = nil
  if lacks_plans(loadout, modifier.rule) then
    local ok, problem = pcall(replace, "whim.crowd", crowd, catalogue.packages(crowd))
    -- Until it is forgotten, it must not make the same fail again.
    modifier.is_idle = not ok or nil
    if not ok then error(problem, 0) end
  else
    modifiers.define(crowd, modifier, modifiers.describe(crowd, loadout, { modifier })[modifier])
  end
  if not known then modifiers.publish(crowd, modifier) end
  return modifier
end

return catalogue
