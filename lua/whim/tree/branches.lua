-- The definition of a Random Selector. `T.random` stops at its first problem and `T.check` lists
-- them all, by passing different ways to attempt each step.
local amount = require "whim.expression.amount"
local limits = require "whim.support.limits"
local parts = require "whim.tree.parts"
local switch = require "whim.expression.switch"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"
local order = require "whim.support.order"

---@class whim.Branch
---@field name string
---@field weight whim.Amount
---@field enabled whim.Switch

---@class whim.TreeProblem
---@field branch? integer nil for the selector itself
---@field key? string|integer nil for the whole branch or selector
---@field value any what is written there

local branches = {}

local KEYS = { "name", "fail_weight" }
local BRANCH_KEYS = { "name", "weight", "enabled" }

-- One key at a time, so that each unknown one is a problem of its own.
local function check_keys(attempt, place, index, definition, known, positions)
  local keys, stray = order.keys(definition)
  keys[#keys + 1] = stray
  for _, key in ipairs(keys) do
    local what = index and "a branch" or "a Random Selector"
    attempt(index, key, validate.keys, place, { [key] = definition[key] }, known, what, positions)
  end
end

local function read_branch(attempt, owner, index, branch)
  local place = ("%s, branch %d"):format(owner, index)
  if type(branch) ~= "table" or text.kind(branch) then
    attempt(index, nil, validate.refuse, place, "a branch", "a table such as { weight = 1, node }", branch)
    return {}
  end
  place = parts.place(place, branch)
  check_keys(attempt, place, index, branch, BRANCH_KEYS, 1)
  local name = attempt(index, "name", parts.name, place, branch.name)
  local weight = attempt(index, "weight", amount.parse, place, "weight", branch.weight, parts.WITH_NOW)
  local enabled = attempt(index, "enabled", switch.parse, place, "enabled", branch.enabled, parts.WITH_NOW)
  local child = attempt(index, 1, parts.child, place, "its node", branch[1])
  return { name = name or child and child._name or "branch " .. index, weight = weight, enabled = enabled },
    child
end

local function read(attempt, place, definition)
  local node, count = { _children = {}, _branches = {} }, validate.last_position(definition)
  check_keys(attempt, place, nil, definition, KEYS, count)
  attempt(nil, "name", parts.name, place, definition.name)
  if count > limits.branches then
    local message = "it has %d branches, and the limit is %d (group some under another T.random)"
    attempt(nil, nil, validate.fail, place, message, count, limits.branches)
  end
  local drawable = false
  for index = 1, count do
    if index > limits.branches and definition[index] == nil then break end
    local branch, child = read_branch(attempt, place, index, definition[index])
    node._branches[index], node._children[index] = branch, child
    drawable = drawable or (branch.weight or 0) ~= 0
  end
  if definition.fail_weight ~= nil then
    node._fail_weight =
      attempt(nil, "fail_weight", amount.parse, place, "fail_weight", definition.fail_weight, parts.WITH_NOW)
  end
  if count == 0 then
    attempt(nil, nil, validate.fail, place, "it needs at least one branch, such as { weight = 1, node }")
  elseif not drawable and (node._fail_weight or 0) == 0 then
    attempt(nil, nil, validate.fail, place, "no weight is above 0, so nothing can be drawn (raise one)")
  end
  return node
end

local function directly(_, _, step, ...)
  return (step(...))
end

--- The fields of the node. Raises at the first problem.
---@param place string
---@param definition table
---@return table
function branches.read(place, definition)
  return (read(directly, place, definition))
end

--- Every problem that keeps `definition` from being a `T.random`. It neither raises nor changes it.
---@param definition any
---@return string[] messages empty if there is none
---@return whim.TreeProblem[] places where each message points, for an editor
function branches.check(definition)
  local messages, places = {}, {}
  local place = parts.place("T.random", definition)
  local function attempt(index, key, step, ...)
    local ok, result = try(step, ...)
    if ok then return result end
    local value = definition
    if index then value = value[index] end
    if key ~= nil then value = value[key] end
    messages[#messages + 1] = result:sub(result:find(place, 1, true) or 1)
    places[#places + 1] = { branch = index, key = key, value = value }
  end
  if type(definition) == "table" and not text.kind(definition) then
    read(attempt, place, definition)
  else
    attempt(nil, nil, validate.refuse, place, "the definition", "a table of branches", definition)
  end
  return messages, places
end

return branches
