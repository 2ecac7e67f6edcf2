-- The definition of a Random Selector. `T.random` stops at its first problem and `T.check` lists
-- them all, by passing different ways to attempt each step.
local limits = require "whim.support.limits"
local nodes = require "whim.tree.nodes"
local order = require "whim.support.order"
local path = require "whim.support.path"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

---@class whim.BranchKeys
---@field [1]? whim.Tree
---@field name? string
---@field weight? whim.AmountSpec
---@field enabled? whim.SwitchSpec

---@class whim.RandomSelectorKeys
---@field [integer] whim.BranchKeys such as `{ name = "left", weight = 3, node }`
---@field name? string
---@field fail_weight? whim.AmountSpec the weight of running no branch at all

---@class whim.Branch
---@field name string
---@field weight whim.Amount
---@field enabled whim.Switch

---@class whim.TreeProblem
---@field branch? integer nil for the selector itself
---@field key? string|integer nil for the whole branch or selector
---@field value any what is written there

local branches = {}

--- In plain data, a branch is its node with these keys on it.
branches.KEYS = { "weight", "enabled" }

local BRANCH_KEYS = { "name", "weight", "enabled" }

-- Returns the values of the `known` keys. It goes one key at a time, so that each is a problem of its own.
local function read_keys(attempt, place, index, definition, known, positions)
  local what, values = index and "a branch" or "a Random Selector", {}
  local keys, stray = order.keys(definition)
  keys[#keys + 1] = stray
  for _, key in ipairs(keys) do
    attempt(index, key, validate.keys, place, { [key] = definition[key] }, known, what, positions)
  end
  for _, key in ipairs(known) do
    if definition[key] ~= nil or key == "weight" then
      values[key] = attempt(index, key, nodes.READERS[nodes.TYPES[key]], place, key, definition[key])
    end
  end
  return values
end

local function read_branch(attempt, owner, index, definition)
  local place = path.step(path.under(owner, "children"), ", branch " .. index, index) ---@type whim.Where
  if type(definition) ~= "table" or text.kind(definition) then
    attempt(
      index,
      nil,
      validate.refuse,
      place,
      "a branch",
      "a table such as { weight = 1, node }",
      definition
    )
    return {}
  end
  place = nodes.place(place, definition)
  local branch = read_keys(attempt, place, index, definition, BRANCH_KEYS, 1)
  local child = attempt(index, 1, nodes.READERS.node, place, "its node", definition[1])
  branch.name = branch.name or child and child._name or "branch " .. index
  if branch.enabled == nil then branch.enabled = true end
  return branch, child
end

local function read(attempt, place, definition)
  local count = validate.last_position(definition)
  local own = read_keys(attempt, place, nil, definition, nodes.KINDS.random.keys, count)
  local node =
    { _name = own.name, _fail_weight = own.fail_weight, _children = {}, _branches = {}, _uses = {} }
  if count > limits.branches then
    local message = "it has %d branches, and the limit is %d (group some under another T.random)"
    attempt(nil, nil, validate.fail, place, message, count, limits.branches)
  end
  local drawable = (own.fail_weight or 0) ~= 0
  for index = 1, count do
    if index > limits.branches and definition[index] == nil then break end
    node._branches[index], node._children[index] = read_branch(attempt, place, index, definition[index])
    drawable = drawable or (node._branches[index].weight or 0) ~= 0
  end
  if count == 0 then
    attempt(nil, nil, validate.fail, place, "it needs at least one branch, such as { weight = 1, node }")
  elseif not drawable then
    attempt(nil, nil, validate.fail, place, "no weight is above 0, so nothing can be drawn (raise one)")
  end
  return node
end

local function directly(_, _, step, ...)
  return (step(...))
end

--- The fields of the node. Raises at the first problem.
---@param place whim.Where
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
  local place = nodes.place("T.random", definition)
  local function attempt(index, key, step, ...)
    local ok, result = try(step, ...)
    if ok then return result end
    local value = definition
    if index then value = value[index] end
    if key ~= nil then value = value[key] end
    messages[#messages + 1] = (validate.failure(result) or { message = result }).message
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
