-- Giving packages to an agent, and taking them back.
local Claims = require "whim.agent.claims"
local activity = require "whim.agent.activity"
local check_size = require "whim.package.size"
local decision = require "whim.package.decision"
local holdings = require "whim.agent.holdings"
local named_actions = require "whim.support.named_actions"
local ordered = require "whim.support.ordered"
local packages = require "whim.package.class"
local params = require "whim.package.params"
local priority = require "whim.package.priority"
local refresh = require "whim.agent.refresh"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.GrantOptions
---@field source? any who gives it; the package stays while any source still does
---@field duration? number counts from the next think
---@field params? table laid over the package's own

local grants = {}

local GRANT_KEYS = { "source", "duration", "params" }

local function find_holding(own, name)
  local held = own.packages
  for position = 1, #held do
    if held[position].contents.name == name then return held[position], position end
  end
end

--- Raises unless `actions` has every callback that a package, or a tree in it, gives by name.
---@param actions? table
---@param contents whim.Contents
---@param seen? table for `Tree:_check_names`
function grants.check_names(actions, contents, seen)
  named_actions.permit(contents.place, actions, contents.mod_action)
  for _, each in ipairs(contents.decisions) do
    for i = 1, each.has_callbacks and #decision.CALLBACKS or 0 do
      local key = decision.CALLBACKS[i]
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

---@param place string
---@param contents whim.Contents
function grants.refuse_namesake(place, contents)
  local message =
    "the brain holds a different package named %s (remove that first, rename one, or use whim.reload)"
  validate.fail(place, message, text.quote(contents.name))
end

local function check_newcomer(place, own, actions, contents)
  local held = {}
  for i = 1, #own.packages do
    held[i] = own.packages[i].contents
  end
  held[#held + 1] = contents
  check_size(place, held)
  grants.check_names(actions, contents)
end

--- Adds a grant, in place of any from the same source. The grants that slept for want of the package wake.
---@param place string
---@param own whim.Holdings
---@param actions? table the agent's
---@param contents whim.Contents
---@param grant whim.Grant
---@return whim.Holding
function grants.enter(place, own, actions, contents, grant)
  local holding = find_holding(own, contents.name)
  local is_new = not holding or packages.latest(holding.contents) ~= contents
  if holding and is_new and not holding.contents.is_missing then grants.refuse_namesake(place, contents) end
  if is_new then check_newcomer(place, own, actions, contents) end
  own.dirty = own.dirty or is_new or grant.params ~= nil or holding.last.params ~= nil
  holdings.await_think(grant, own)
  if holding then
    ordered.put(holding, holdings.source_key(grant), grant)
    holding.contents = is_new and contents or holding.contents
  else
    holding = holdings.holding(contents, grant)
    table.insert(own.packages, holding)
  end
  if is_new then holdings.await_think(holding, own) end
  return holding
end

---@param place string
---@param options? whim.GrantOptions
---@return whim.Grant
function grants.read(place, options)
  if options == nil then return {} end
  validate.keys(place, options, GRANT_KEYS, "the options")
  if options.source ~= options.source then
    validate.refuse(place, "source", "a name or an object", options.source)
  end
  -- Set one by one, since a nil in a constructor takes room too.
  local grant = {}
  grant.source, grant.duration = options.source, priority.duration(place, options.duration)
  grant.params = params.read(place, options.params)
  return grant
end

---@param agent whim.Agent
---@param place string
---@param contents whim.Contents
---@param grant whim.Grant
---@return whim.Grant grant
function grants.add(agent, place, contents, grant)
  Claims._require(agent._options, contents)
  grants.enter(place, holdings.of(agent), agent._options.actions, contents, grant)
  holdings.instruct(agent)
  return grant
end

--- The grant that a source has made of a package.
---@param agent whim.Agent
---@param name string
---@param source any
---@return whim.Grant?
function grants.find(agent, name, source)
  local holding = agent._holdings and find_holding(agent._holdings, name)
  return holding and not holding.contents.is_missing and holding.by_key[source] or nil
end

--- Takes back one source's grant of a package, or all of them. It runs no callbacks.
---@param agent whim.Agent
---@param name string
---@param source? any
---@return boolean removed
---@return boolean? is_gone whether the package went too
function grants.take_back(agent, name, source)
  local own = holdings.of(agent)
  local holding, position = find_holding(own, name)
  local grant = holding and source ~= nil and ordered.remove(holding, source)
  if not holding or source ~= nil and not grant then return false end
  holdings.instruct(agent)
  local is_gone = source == nil or not holding.last
  own.dirty = own.dirty or is_gone or grant and grant.params ~= nil or holding.last.params ~= nil
  if is_gone then table.remove(own.packages, position) end
  return true, is_gone
end

local function stop_if_current(agent, name)
  if agent._decision and agent._decision.owner.name == name then refresh.apply(agent) end
end

--- The same, and stops the current option if it goes with the package.
---@param agent whim.Agent
---@param name string
---@param source? any
---@return boolean removed
function grants.remove(agent, name, source)
  local removed, is_gone = grants.take_back(agent, name, source)
  if not is_gone then return removed end
  agent:_run(stop_if_current, name)
  if agent._decision and agent._decision.owner.name == name then activity.cut_short(agent) end
  return true
end

--- The decision of this name in the package that was added last, and the names of all that are held.
---@param place string
---@param own whim.Holdings
---@param name string
---@return whim.Decision?
---@return string[]
function grants.look_up(place, own, name)
  validate.name(place, "the decision's name", name)
  local latest, names = {}, {}
  for _, holding in ipairs(own.packages) do
    for _, each in ipairs(packages.latest(holding.contents).decisions) do
      names[#names + 1], latest[each.name] = not latest[each.name] and each.name or nil, each
    end
  end
  return latest[name], names
end

--- Like `look_up`, but raises if there is none.
---@param place string
---@param agent whim.Agent
---@param name any
---@return whim.Decision
function grants.find_decision(place, agent, name)
  local found, names = grants.look_up(place, agent:_held(), name)
  if not found then
    validate.fail(place, "the brain holds no decision %s%s", text.quote(name), text.hint(name, names))
  end
  return found --[[@as whim.Decision]]
end

return grants
