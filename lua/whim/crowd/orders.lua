-- What the game tells a crowd's units: packages, priorities, orders and endings.
local KINDS = require "whim.support.holds"
local catalogue = require "whim.crowd.catalogue"
local claims = require "whim.crowd.claims"
local core = require "whim.backend"
local failures = require "whim.agent.failures"
local grants = require "whim.agent.grants"
local holds = require "whim.crowd.holds"
local limits = require "whim.support.limits"
local loadouts = require "whim.plan.loadout"
local modifiers = require "whim.crowd.modifiers"
local packages = require "whim.package.class"
local priorities = require "whim.agent.priorities"
local priority = require "whim.package.priority"
local roster = require "whim.crowd.roster"
local rows = require "whim.crowd.rows"
local text = require "whim.support.text"
local upkeep = require "whim.crowd.upkeep"
local validate = require "whim.support.validate"

--- What stands for a priority with no name. Where it repeats or replaces another, it takes that one's serial.
---@alias whim.CrowdKey { rule: whim.Rule, serials: any }

local orders = {}

local NONE = {}

local function find_package(place, crowd, package)
  local name = text.kind(package) == "package" and package.name or package
  local modifier = crowd._modifiers.packages[name or NONE]
  if modifier and not modifier.contents.is_missing then
    if
      name == package or packages.check(place, "the package", package) == packages.latest(modifier.contents)
    then
      return modifier
    end
    local message =
      "the crowd has a different package named %s (pass that one, rename one, or use whim.reload)"
    validate.fail(place, message, text.quote(name))
  end
  validate.name(place, "the package", name)
  local names = {}
  for i, contents in ipairs(catalogue.packages(crowd)) do
    names[i] = contents.name
  end
  local hint = text.hint(name, names, "list it in packages or optional")
  validate.fail(place, "the crowd has no package %s%s", text.quote(name), hint)
end

-- A unit that has a member gets its stop at once, or if it is in a callback, when that returns.
local function revoke(crowd, given, package, source)
  local _, lost = core.crowd_take_back(crowd._core, given, KINDS.GRANT, package.number, source)
  local problem
  for _, row in ipairs(lost or NONE) do
    local member = given ~= nil and crowd._members[core.crowd_unit(crowd._core, row)]
    if member then
      local ok, raised = pcall(member._lose, member, package.contents.name)
      problem = problem or not ok and { raised }
    else
      upkeep.stop(crowd, { row })
    end
  end
  if problem then error(problem[1], 0) end
end

---@param place string
---@param crowd whim.Crowd
---@param given any the rows
---@param package any
---@param on any
---@param options any
function orders.enable(place, crowd, given, package, on, options)
  local modifier = find_package(place, crowd, package)
  catalogue.grantable[crowd][package] = modifier.number
  local grant = options == nil and NONE or grants.read(place, options)
  on = validate.boolean(place, "the third argument", on, true)
  if given ~= nil then rows.check_some(place, crowd, given) end
  catalogue.refuse_params(place, grant)
  if on then
    core.crowd_give(crowd._core, given, KINDS.GRANT, modifier.number, grant.source, nil, grant.duration)
  elseif grant.duration then
    validate.fail(
      place,
      "a package is taken away for good (leave out duration, or add a priority with cut = 0)"
    )
  else
    revoke(crowd, given, modifier, grant.source)
  end
end

local function is_row(crowd, target)
  return type(target) == "number" and not select(5, core.crowd_state(crowd._core))
end

local function refuse_id(place, decision)
  local message = "%s has an id, which a row cannot stand for (write the match in when)"
  validate.fail(place, message, tostring(decision.place))
end

-- By hand, a number is a row, which stands for the unit that is in it now.
local function aim_by_hand(place, crowd, rule)
  for _, decision in ipairs(loadouts.decisions(crowd._catalogue)) do
    if decision.id and priority.reaches(rule, decision) then refuse_id(place, decision) end
  end
  rule.target = core.crowd_agent(crowd._core, rows.check(place, crowd, rule.target))
end

---@param place string
---@param crowd whim.Crowd
---@param definition whim.PriorityDefinition
---@param given any the rows
---@return string|whim.CrowdKey key
function orders.add_priority(place, crowd, definition, given)
  local rule = priorities.read(place, definition)
  if given ~= nil then rows.check_some(place, crowd, given) end
  if is_row(crowd, rule.target) then aim_by_hand(place, crowd, rule) end
  local personal = (given == nil or type(given) == "table" and given[2])
    and modifiers.find_personal(crowd, rule)
  if personal then
    validate.fail(
      place,
      "%s has an id that reads the agent (add the priority to one row at a time)",
      tostring(personal.place)
    )
  end
  local key = { rule = rule, serials = false } -- first, in case memory runs out
  key.serials = select(2, holds.add_priority(crowd, given, rule))
  return rule.name or key
end

---@param crowd whim.Crowd
---@param key any
---@param given any the rows
---@return boolean removed
function orders.remove_priority(crowd, key, given)
  local place = "crowd:remove_priority"
  if type(key) ~= "string" and not (type(key) == "table" and key.serials and key.rule) then
    validate.refuse(place, "the key", "what add_priority returned", key)
  end
  if given ~= nil then rows.check_some(place, crowd, given) end
  return holds.remove_priority(crowd, given, key)
end

local function finish(member, now, ending)
  member:finish(now, ending)
end

---@param crowd whim.Crowd
---@param row integer
---@param now number
---@param ending whim.Status
function orders.finish(crowd, row, now, ending)
  catalogue.refresh(crowd)
  local serial, _, id, has_holds = core.crowd_unit(crowd._core, row)
  local current = crowd._groups.decisions[id]
  local retry = current and failures.WORTH_A_RETRY[ending] and current.retry or 0
  -- Only a member can read an input, or look through many retries for targets that are gone.
  local needs_member = crowd._members[serial]
    or type(retry) == "table"
    or current and type(current.cooldown) == "table" and select(5, core.crowd_state(crowd._core))
    or retry ~= 0 and has_holds and #core.crowd_holds(crowd._core, row) >= limits.pending_retries
  if needs_member then return roster.visit(crowd, row, finish, now, ending) end
  crowd:_advance(now)
  if current and retry ~= 0 then
    local _, _, key = core.crowd_pull(crowd._core, row, crowd._spare_rng._core)
    core.crowd_give(crowd._core, row, KINDS.RETRY, id, current.targets and key or nil, now, retry)
  end
  core.crowd_stop(crowd._core, row, true)
  if crowd._options.claims then claims.follow(crowd, row) end
end

local function force(member, place, now, decision, target, target_row)
  member._target_row = target_row
  member:_order(place, now, decision, target, false)
end

--- Makes a decision current. Its callbacks start at the next dispatch.
---@param place string
---@param crowd whim.Crowd
---@param row integer
---@param now number
---@param name string
---@param target any
---@param target_row? integer in place of that
---@param package? string that it must be of
function orders.force(place, crowd, row, now, name, target, target_row, package)
  catalogue.refresh(crowd)
  local own = holds.read(crowd, row)
  for i = #own.packages, 1, -1 do
    if package and own.packages[i].contents.name ~= package then table.remove(own.packages, i) end
  end
  local decision, names = grants.look_up(place, own, name)
  if not decision then
    validate.fail(place, "the row holds no decision %s%s", text.quote(name), text.hint(name, names))
  end ---@cast decision whim.Decision
  target_row = target_row or is_row(crowd, target) and rows.check(place, crowd, target) or nil
  if target_row then target = core.crowd_agent(crowd._core, target_row) end
  if target_row and decision.id and is_row(crowd, target_row) then refuse_id(place, decision) end
  roster.visit(crowd, row, force, place, now, decision, target, target_row)
end

return orders
