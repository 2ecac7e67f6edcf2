-- A crowd's catalogue: a loadout of every package that any unit may hold, so that their decisions keep
-- their numbers and their columns stay while no unit does.
local check_size = require "whim.package.size"
local grants = require "whim.agent.grants"
local holdings = require "whim.agent.holdings"
local layout = require "whim.crowd.layout"
local loadouts = require "whim.plan.loadout"
local packages = require "whim.package.class"
local plans = require "whim.plan"
local priority = require "whim.package.priority"
local read_plan = require "whim.crowd.program"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local catalogue = {}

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

local function same_target(_, target)
  return target
end

local function replace(place, crowd, list)
  for _, contents in ipairs(list) do
    catalogue.check(place, contents)
  end
  local all = holdings.new(list)
  local loadout, groups, old = loadouts.draft(all.packages), crowd._groups, crowd._catalogue
  loadouts.prioritize(loadout, holdings.rules(all, 0), same_target)
  groups:number(loadouts.seal(loadout))
  local ok, held = pcall(groups.hold, groups, loadout)
  if ok then crowd._catalogue = loadout end
  groups:let_go(ok and old and old.plans or {})
  if not ok then error(held, 0) end
  groups:write_layout()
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
function catalogue.refresh(crowd)
  if not loadouts.is_stale(crowd._catalogue) then return end
  replace("whim.crowd", crowd, catalogue.packages(crowd))
  for _, member in ipairs(crowd._roster) do
    member:_disturb()
  end
end

--- Adds the packages that are new, or raises and leaves it as it was.
---@param place string
---@param crowd whim.Crowd
---@param newcomers whim.Contents[]
function catalogue.add(place, crowd, newcomers)
  if crowd._catalogue then catalogue.refresh(crowd) end
  local list, by_name = catalogue.packages(crowd), {}
  local count = #list
  for _, contents in ipairs(list) do
    by_name[contents.name] = contents
  end
  for _, contents in ipairs(newcomers) do
    if not by_name[contents.name] then
      list[#list + 1], by_name[contents.name] = contents, contents
      check_size(place, list)
      grants.check_names(crowd._options.actions, contents)
    elseif by_name[contents.name] ~= contents then
      grants.refuse_namesake(place, contents)
    end
  end
  if #list > count or not crowd._catalogue then replace(place, crowd, list) end
end

-- The plans that are known to fit, since an event may add the same rule every frame.
local fitting = setmetatable({}, { __mode = "k" })

--- Raises unless the crowd could have columns for all that a rule reads. The next think would be too late.
---@param crowd whim.Crowd
---@param rule whim.Rule
function catalogue.check_rule(crowd, rule)
  for _, contents in ipairs(priority.is_conditional(rule) and catalogue.packages(crowd) or {}) do
    local plan = plans.of_rule(rule, contents)
    fitting[plan] = fitting[plan] or read_plan(layout.new(), plan) ~= nil
  end
end

return catalogue
