-- Giving packages to a brain, and taking them back.
local activity = require "whim.brain.activity"
local check_size = require "whim.package.size"
local decision = require "whim.package.decision"
local guard = require "whim.brain.guard"
local ledger = require "whim.brain.ledger"
local named_actions = require "whim.support.named_actions"
local packages = require "whim.package.class"
local params = require "whim.package.params"
local priority = require "whim.package.priority"
local settle = require "whim.brain.settle"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.GrantOptions
---@field source? any who gives it; the package stays while any source still does
---@field duration? number counts from the next think
---@field params? table laid over the package's own

local grants = {}

local GRANT_KEYS = { "source", "duration", "params" }

local function find_holding(own, name)
  for position, holding in ipairs(own.holdings) do
    if holding.contents.name == name then return holding, position end
  end
end

local function is_from(grant, source)
  return rawequal(grant.source, source)
end

--- Raises unless `actions` has every callback that a package, or a tree in it, gives by name.
---@param actions? table
---@param contents whim.Contents
---@param seen? table for `Tree:_check_names`
function grants.check_names(actions, contents, seen)
  named_actions.permit(contents.place, actions, contents.mod_action)
  for _, each in ipairs(contents.decisions) do
    for _, key in ipairs(decision.CALLBACKS) do
      if each[key] and type(each[key]) ~= "function" then
        local place = packages.locate(contents, each.place)
        local found = activity.resolve(actions, place, key, each[key])
        if text.kind(found) == "tree" then found:_check_names(place, actions, seen) end
      end
    end
  end
  if next(contents.on) == nil then return end
  for _, event in ipairs(text.names(contents.on)) do
    activity.resolve(actions, packages.locate(contents, contents.place), "the handler", contents.on[event])
  end
end

--- Adds a grant to a ledger, in place of any from the same source.
---@param place string
---@param own whim.Ledger
---@param actions? table the brain's
---@param contents whim.Contents
---@param grant whim.Grant
---@return whim.Holding
function grants.enter(place, own, actions, contents, grant)
  local holding = find_holding(own, contents.name)
  if holding and packages.latest(holding.contents) ~= contents then
    validate.fail(
      place,
      "the brain holds a different package named %s (remove that first, rename one, or use whim.reload)",
      text.quote(contents.name)
    )
  end
  if not holding then
    local held = {}
    for i, other in ipairs(own.holdings) do
      held[i] = other.contents
    end
    held[#held + 1] = contents
    check_size(place, held)
    grants.check_names(actions, contents)
    holding = { contents = contents, grants = { grant } }
    table.insert(own.holdings, holding)
    return holding
  end
  local kept = {}
  for _, other in ipairs(holding.grants) do
    if not is_from(other, grant.source) then kept[#kept + 1] = other end
  end
  kept[#kept + 1] = grant
  holding.grants = kept
  return holding
end

---@param place string
---@param options? whim.GrantOptions
---@return whim.Grant
function grants.read(place, options)
  options = options == nil and {} or validate.keys(place, options, GRANT_KEYS, "the options")
  if options.source ~= options.source then
    validate.refuse(place, "source", "a name or an object", options.source)
  end
  return {
    source = options.source,
    duration = priority.duration(place, options.duration),
    params = params.read(place, options.params),
  }
end

---@param place string
---@param brain whim.Brain
---@param package whim.Package
---@param options? whim.GrantOptions
function grants.add(place, brain, package, options)
  local contents, grant = packages.check(place, "the package", package), grants.read(place, options)
  grants.enter(place, ledger.of(brain), brain._options.actions, contents, grant)
  ledger.touch(brain)
end

---@param place string
---@param package any a package, or its name
---@return string
function grants.name_of(place, package)
  return validate.name(
    place,
    "the package's name",
    text.kind(package) == "package" and package.name or package
  )
end

--- Whether `source` grants the brain a package of this name.
---@param brain whim.Brain
---@param name string
---@param source any
---@return boolean
function grants.has(brain, name, source)
  local holding = brain._ledger and find_holding(brain._ledger, name)
  if not holding then return false end
  for _, grant in ipairs(holding.grants) do
    if is_from(grant, source) then return true end
  end
  return false
end

---@param brain whim.Brain
---@param name string
---@param source? any
---@return boolean removed
function grants.remove(brain, name, source)
  local own = ledger.of(brain)
  local holding, position = find_holding(own, name)
  if not holding or (source ~= nil and not ledger.remove_if(holding.grants, is_from, source)) then
    return false
  end
  ledger.touch(brain)
  if source == nil or #holding.grants == 0 then
    table.remove(own.holdings, position)
    local owner = brain._entry.owner
    if owner and owner.name == name then guard.run(brain, settle.apply) end
  end
  return true
end

--- The decision of this name in the package that was added last, and the names of all that are held.
---@param place string
---@param brain whim.Brain
---@param name string
---@return whim.Decision?
---@return string[]
function grants.look_up(place, brain, name)
  validate.name(place, "the decision's name", name)
  local found, names = nil, {}
  for _, holding in ipairs((brain._ledger or ledger.new(brain._entry.link.packages)).holdings) do
    for _, each in ipairs(packages.latest(holding.contents).decisions) do
      found, names[#names + 1] = each.name == name and each or found, each.name
    end
  end
  return found, names
end

--- Like `look_up`, but raises if there is none.
---@param place string
---@param brain whim.Brain
---@param name any
---@return whim.Decision
function grants.find_decision(place, brain, name)
  local found, names = grants.look_up(place, brain, name)
  if not found then
    validate.fail(place, "the brain holds no decision %s%s", text.quote(name), text.hint(name, names))
  end
  return found --[[@as whim.Decision]]
end

--- The same, for `force`, which must give a target if the decision has them.
---@param place string
---@param brain whim.Brain
---@param name any
---@param target any
---@return whim.Decision
function grants.find_order(place, brain, name, target)
  local found = grants.find_decision(place, brain, name)
  if found.targets and (not target or target ~= target) then
    validate.fail(place, "%s needs a target (call brain:force(now, name, target))", text.quote(name))
  end
  return found
end

return grants
