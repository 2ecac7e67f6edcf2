-- What the game tells a crowd's units: packages, priorities and endings.
local activity = require "whim.brain.activity"
local core = require "whim.backend"
local decision = require "whim.package.decision"
local grants = require "whim.brain.grants"
local ledger = require "whim.brain.ledger"
local members = require "whim.crowd.members"
local packages = require "whim.package.class"
local priority = require "whim.package.priority"
local rows = require "whim.crowd.rows"
local rules = require "whim.brain.rules"
local text = require "whim.support.text"
local upkeep = require "whim.crowd.upkeep"
local validate = require "whim.support.validate"

local orders = {}

-- Does `work(brain, value)` for some rows, or with none given, for all and those still to join.
local function tell(place, crowd, given, work, value)
  local told, any, problem = {}, given == nil and work(crowd._common, value), nil
  if given == nil then
    crowd._unsettled = true
    for _, member in ipairs(crowd._roster) do
      if member._apart then told[#told + 1] = member end
    end
  else
    for i, row in ipairs(rows.list(place, crowd, given)) do
      told[i] = members.at(crowd, row)
    end
  end
  for _, member in ipairs(told) do
    local ok, result
    if given == nil then
      ok, result = members.try(member, work, value)
    else
      ok, result = members.try(member, members.instruct, work, value)
    end
    any, problem = any or ok and result, problem or not ok and { result }
  end
  if problem then error(problem[1], 0) end
  return any or false
end

local function find_package(place, crowd, package)
  local name =
    validate.name(place, "the package", text.kind(package) == "package" and package.name or package)
  local names = {}
  for i, holding in ipairs(ledger.of(crowd._catalogue).holdings) do
    if holding.contents.name == name then return packages.latest(holding.contents) end
    names[i] = holding.contents.name
  end
  local hint = text.nearest(name, names) and text.hint(name, names) or " (list it in packages or optional)"
  validate.fail(place, "the crowd has no package %s%s", text.quote(name), hint)
end

local function grant(brain, contents)
  grants.add("crowd:enable", brain, contents.package)
end

local function stop_followers(crowd, name)
  local decisions = crowd._cohorts.decisions
  for row = 1, core.crowd_state(crowd._core) do
    local _, id, _, cohort = core.crowd_unit(crowd._core, row)
    if id > 0 and cohort == 1 and decision.split_uid(decisions[id].uid) == name then
      core.crowd_stop(crowd._core, row, false)
    end
  end
end

---@param crowd whim.Crowd
---@param given any the rows
---@param package any
---@param on any
function orders.enable(crowd, given, package, on)
  local place = "crowd:enable"
  local contents = find_package(place, crowd, package)
  if validate.boolean(place, "the third argument", on, true) then
    tell(place, crowd, given, grant, contents)
  else
    tell(place, crowd, given, grants.remove, contents.name)
    if given == nil then stop_followers(crowd, contents.name) end
  end
end

-- By hand, a number is a row, which stands for the unit that is in it now.
local function aim_by_hand(place, crowd, rule)
  if type(rule.target) ~= "number" or select(5, core.crowd_state(crowd._core)) then return end
  for _, entry in ipairs(crowd._catalogue._entry.link.entries) do
    if entry.decision.id and priority.reaches(rule, entry.decision) then
      local message = "%s has an id, which a row cannot stand for (write the match in when)"
      validate.fail(place, message, tostring(entry.decision.place))
    end
  end
  rule.target = core.crowd_agent(crowd._core, rows.check(place, crowd, rule.target))
end

---@param crowd whim.Crowd
---@param definition whim.PriorityDefinition
---@param given any the rows
---@return string|table key
function orders.add_priority(crowd, definition, given)
  local place = "crowd:add_priority"
  local rule = rules.read(definition, place)
  aim_by_hand(place, crowd, rule)
  upkeep.check_rule(crowd, rule)
  tell(place, crowd, given, rules.enter, rule)
  return rule.name or rule
end

local function remove_rule(brain, key)
  return rules.remove(brain, type(key) == "table" and rules.key_of(brain, key) or key)
end

---@param crowd whim.Crowd
---@param key any
---@param given any the rows
---@return boolean removed
function orders.remove_priority(crowd, key, given)
  local place = "crowd:remove_priority"
  if type(key) ~= "string" and not (type(key) == "table" and key.multiplier) then
    validate.refuse(place, "the key", "what add_priority returned", key)
  end
  return tell(place, crowd, given, remove_rule, key)
end

---@param crowd whim.Crowd
---@param row integer
---@param now number
---@param ending whim.Status
function orders.finish(crowd, row, now, ending)
  local serial, id = core.crowd_unit(crowd._core, row)
  if crowd._members[serial] or ending ~= "success" and id > 0 and crowd._cohorts.decisions[id].retry > 0 then
    return members.at(crowd, row):finish(now, ending)
  end
  members.advance(crowd, now)
  core.crowd_stop(crowd._core, row, true)
end

local function stop_departed(member, now)
  activity.switch(member, now, "interrupted", member._entry.link.idle)
end

local function act(member, now, dt)
  local own = member._ledger
  if member._entry.decision and not (own and own.problem) then activity.act(member, now, dt) end
end

--- One unit's error does not hold up the rest. The first is raised at the end.
---@param crowd whim.Crowd
---@param now number
function orders.dispatch(crowd, now)
  members.advance(crowd, now)
  members.sweep(crowd)
  local dt, problem = crowd._updated > -math.huge and now - crowd._updated or 0, nil
  local departed, decisions = crowd._departed, crowd._cohorts.decisions
  crowd._updated = now
  if #departed > 0 then crowd._departed = {} end
  for _, member in ipairs(departed) do
    local ok, raised = members.try(member, stop_departed, now)
    problem = problem or not ok and { raised }
  end
  local row = 1
  while row <= core.crowd_state(crowd._core) do
    local serial, id = core.crowd_unit(crowd._core, row)
    local member, current = crowd._members[serial], decisions[id]
    if current and (current.action or current.on_start or current.on_stop) or member and member._activity then
      local ok, raised = members.try(member or members.at(crowd, row), act, now, dt)
      if not ok and type(raised) == "string" then
        raised = ("crowd:dispatch: row %d: %s"):format(row, raised)
      end
      problem = problem or not ok and { raised }
    end
    row = row + 1
  end
  if problem then error(problem[1], 0) end
end

return orders
