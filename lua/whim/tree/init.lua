-- Behaviour trees. Each node takes its arguments in order, or one table that may also name it.
local branches = require "whim.tree.branches"
local nodes = require "whim.tree.nodes"

---@alias whim.TreeAction whim.Action|string

---@class whim.TreeActionKeys
---@field [1]? whim.TreeAction
---@field action? whim.TreeAction in place of the one that comes first
---@field name? string
---@field on_start? whim.Hook|string
---@field on_stop? whim.Hook|string

---@class whim.BranchKeys
---@field [1]? whim.Tree
---@field name? string
---@field weight? whim.AmountSpec
---@field enabled? whim.SwitchSpec

---@class whim.RandomSelectorKeys
---@field [integer] whim.BranchKeys
---@field name? string
---@field fail_weight? whim.AmountSpec the weight of running no branch at all

---@class whim.tree
local T = {}

--- The Random Selector: runs one branch, drawn by weight, and draws another if it fails.
---@param definition whim.RandomSelectorKeys with branches such as `{ name = "left", weight = 3, node }`
---@return whim.Tree
function T.random(definition, ...)
  return (nodes.call("random", definition, ...))
end

--- Runs its children in order while they succeed.
---@param children table
---@return whim.Tree
function T.sequence(children, ...)
  return (nodes.call("sequence", children, ...))
end

--- Runs its children in order while they fail, are blocked or time out.
---@param children table
---@return whim.Tree
function T.selector(children, ...)
  return (nodes.call("selector", children, ...))
end

--- Calls `action` at every tick until it ends. As a table, it also takes `on_start` and `on_stop`.
---@param action whim.TreeAction|whim.TreeActionKeys
---@return whim.Tree
function T.action(action, ...)
  return (nodes.call("action", action, ...))
end

--- Succeeds if `input` is true, and otherwise fails.
---@param input whim.SwitchSpec|table
---@return whim.Tree
function T.condition(input, ...)
  return (nodes.call("condition", input, ...))
end

--- Runs `child` while `input` is true, and otherwise interrupts it and is blocked.
---@param input whim.SwitchSpec|table
---@param child? whim.Tree
---@return whim.Tree
function T.guard(input, child, ...)
  return (nodes.call("guard", input, child, ...))
end

--- Interrupts `child` once it has run for `time`.
---@param time whim.AmountSpec|table
---@param child? whim.Tree
---@return whim.Tree
function T.timeout(time, child, ...)
  return (nodes.call("timeout", time, child, ...))
end

--- Swaps the success and failure of `child`.
---@param child whim.Tree|table
---@return whim.Tree
function T.invert(child, ...)
  return (nodes.call("invert", child, ...))
end

--- Runs `child` until it has succeeded `count` times. It starts at most one round in a tick.
---@param count whim.AmountSpec|"forever"|table
---@param child? whim.Tree
---@return whim.Tree
function T.loop(count, child, ...)
  return (nodes.call("loop", count, child, ...))
end

--- Succeeds once `time` has passed.
---@param time whim.AmountSpec|table
---@return whim.Tree
function T.wait(time, ...)
  return (nodes.call("wait", time, ...))
end

--- Lets a package decide, and ends as its action does. As a table, it also takes `select` and `interval`.
---@param package table
---@return whim.Tree
function T.utility(package, ...)
  return (nodes.call("utility", package, ...))
end

T.check = branches.check

return T
