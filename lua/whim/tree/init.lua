-- Behaviour trees. A kind of node is its entry here and its function in ticks.lua: `T.name`, JSON, saves,
-- the sandbox, the recorder and the schema all work from the entry.
local branches = require "whim.tree.branches"
local nodes = require "whim.tree.nodes"

---@alias whim.TreeAction whim.Action|string

---@class whim.TreeActionKeys
---@field [1]? whim.TreeAction
---@field action? whim.TreeAction in place of the one that comes first
---@field name? string
---@field on_start? whim.Hook|string
---@field on_stop? whim.Hook|string

---@class whim.tree
local T = { check = branches.check }

local define = nodes.define

--- The Random Selector: runs one branch, drawn by weight, and draws another if it fails.
---@type fun(definition: whim.RandomSelectorKeys, extra?: nil): whim.Tree
T.random = define { kind = "random", list = branches, options = { "fail_weight" } }

--- Runs its children in order while they succeed.
---@type fun(children: table): whim.Tree
T.sequence = define { kind = "sequence", list = true }

--- Runs its children in order while they fail, are blocked or time out.
---@type fun(children: table): whim.Tree
T.selector = define { kind = "selector", list = true }

--- Calls `action` at every tick until it ends. As a table, it also takes `on_start` and `on_stop`.
---@type fun(action: whim.TreeAction|whim.TreeActionKeys): whim.Tree
T.action = define { kind = "action", "action", options = { "on_start", "on_stop" } }

--- Succeeds if `input` is true, and otherwise fails.
---@type fun(input: whim.SwitchSpec|table): whim.Tree
T.condition = define { kind = "condition", "input" }

--- Runs `child` while `input` is true, and otherwise interrupts it and is blocked.
---@type fun(input: whim.SwitchSpec|table, child?: whim.Tree): whim.Tree
T.guard = define { kind = "guard", "input", "child" }

--- Interrupts `child` once it has run for `time`.
---@type fun(time: whim.AmountSpec|table, child?: whim.Tree): whim.Tree
T.timeout = define { kind = "timeout", "time", "child" }

--- Swaps the success and failure of `child`.
---@type fun(child: whim.Tree|table): whim.Tree
T.invert = define { kind = "invert", "child" }

--- Runs `child` until it has succeeded `count` times. It starts at most one round in a tick.
---@type fun(count: whim.AmountSpec|"forever"|table, child?: whim.Tree): whim.Tree
T.loop = define { kind = "loop", "count", "child" }

--- Succeeds once `time` has passed.
---@type fun(time: whim.AmountSpec|table): whim.Tree
T.wait = define { kind = "wait", "time" }

--- Lets a package decide, and ends as its action does. As a table, it also takes `select` and `interval`.
---@type fun(package: table): whim.Tree
T.utility = define { kind = "utility", "package", options = { "select", "interval" } }

return T
