-- A tree, flattened into a jump table that all its runs share.
--
-- A step is a node at one place in a tree. Plain sequences, selectors and their like only say which node
-- comes next, so they are never ticked: `step[status]` leads straight from a node that has ended to the
-- next that has work to do. The steps that jumps connect are a region. Each child of a node that is ticked,
-- such as a guard, starts another.
--
-- Steps and jumps are made when first needed, because a tree that shares nodes may have 2^64 places.
local read_condition = require "whim.tree.conditions"
local source = require "whim.expression.source"
local text = require "whim.support.text"

---@class whim.Step
---@field [integer] whim.Step its children
---@field [whim.Status] whim.Step|{ ending: whim.Status } where that ending leads
---@field node whim.Tree
---@field parent whim.Step|false
---@field index integer among its parent's children
---@field depth integer
---@field top whim.Step the first of its region
---@field tick function|boolean false for a node that only jumps
---@field action function|boolean an action's; true for one that goes by name
---@field found function|table what its name last stood for, which needs no check again
---@field has_hooks boolean
---@field needs_state boolean whether an action or its hooks could read a `run`
---@field condition (fun(context: table): any)|false
---@field guard (fun(context: table): any)|false
---@field ending any false, since only a jump out of a region has one

local steps = {}

--- The endings of a child after which a sequence, or a selector, goes on to the next.
steps.GOES_ON = {
  sequence = { success = true },
  selector = { failure = true, blocked = true, timeout = true },
}

local INVERSE = { success = "failure", failure = "success" }

local function next_in_turn(node, status, index)
  return status, steps.GOES_ON[node._kind.kind][status] and index < #node._children and index + 1
end

-- Each is told how a child has ended. It returns the node's own ending, and the child to run first, if any.
local JUMPS = { sequence = next_in_turn, selector = next_in_turn }

function JUMPS.invert(_, status)
  return INVERSE[status] or status
end

function JUMPS.always(node)
  return node._status
end

-- One whose name stands for a tree.
function JUMPS.action(_, status)
  return status
end

--- The first step to be ticked at or under this one.
---@param step whim.Step
---@return whim.Step
function steps.entry(step)
  return step.tick and step or steps.entry(step[1])
end

local function jump(step, status)
  if step.top == step then return { ending = status } end
  local parent = step.parent
  local ending, index = JUMPS[parent.node._kind.kind](parent.node, status, step.index)
  return index and steps.entry(parent[index]) or jump(parent, ending)
end

local Step = {}

---@param node whim.Tree
---@param parent whim.Step|false
---@param index integer
---@return whim.Step
function steps.new(node, parent, index)
  local step = { node = node, parent = parent, index = index, tick = node._tick, ending = false }
  step.depth, step.top = parent and parent.depth + 1 or 1, parent and not parent.tick and parent.top or step
  local kind = node._kind.kind
  step.action = kind == "action"
    and not node._children[1]
    and (type(node._action) == "string" or node._action)
  step.found = step
  step.has_hooks = (node._on_start or node._on_stop) ~= nil
  step.needs_state = step.has_hooks
    or node._on_resume ~= nil
    or type(step.action) ~= "function"
    or (source.arity(step.action) or 3) >= 3
  step.condition = kind == "condition" and read_condition(node._input)
  step.guard = kind == "guard" and read_condition(node._input)
  return setmetatable(step, Step)
end

function Step:__index(key)
  local found = type(key) == "number" and steps.new(self.node._children[key], self, key) or jump(self, key)
  self[key] = found
  return found
end

--- Where a step is, such as `random "search" > "left": sequence > 2: action`.
---@param step whim.Step
---@return string
function steps.path(step)
  local node, parent = step.node, step.parent
  local own = node._kind.kind .. (node._name and " " .. text.quote(node._name) or "")
  if not parent then return own end
  local branch = parent.node._branches and parent.node._branches[step.index]
  local way_in = branch and (branch.name ~= node._name and text.quote(branch.name) .. ": " or "")
    or #parent.node._children > 1 and ("%d: "):format(step.index)
  return steps.path(parent) .. " > " .. (way_in or "") .. own
end

return steps
