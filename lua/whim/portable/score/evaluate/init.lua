-- An evaluator is a plan turned into closures, one or two for each node, with what they have found in one
-- think. It is taken from its plan and put back at the end, so a think inside a think builds another.
local formulas = require "whim.portable.score.operations"
local generate = require "whim.portable.score.generate"
local host = require "whim.portable.score.host"
local limits = require "whim.support.limits"
local loops = require "whim.portable.score.evaluate.loops"
local memo = require "whim.portable.score.evaluate.memo"
local numbers = require "whim.portable.score.evaluate.numbers"
local targets = require "whim.portable.score.evaluate.targets"
local values = require "whim.portable.score.evaluate.values"

--- Takes a target's place, and gives a value; or nil and a fault.
---@alias whim.portable.Node fun(target: integer): any, table|false|nil

--- What a think calls: closures, or generated code.
---@class whim.portable.Code
---@field nodes table<integer, whim.portable.Node>
---@field scans table<integer, function|false> by first decision: what stands for `scan` in search.lua
---@field products table<table, function|false> by decision: the same for `multiply` in score.lua
---@field searches table<table, function|false> by NEAREST: gives its list, or nil to leave that to its closure
---@field alone table<table, function|false> by decision: scores its current option with no search, or gives nil

---@class whim.portable.Evaluator
---@field value table<integer, whim.portable.Node>
---@field number table<integer, whim.portable.Node> anything but a number is a fault
---@field closures whim.portable.Code
---@field generated whim.portable.Code|false
---@field code whim.portable.Code whichever of those this think uses
---@field ask table<integer, whim.portable.Node> its `nodes`
---@field may_raise boolean whether a closure may read the game's objects unprotected, as generated code does
---@field [string] any

--- The state of one think, which has an evaluator for each plan that it has come to.
---@class whim.portable.Think
---@field evaluators table<integer, whim.portable.Evaluator|false> by part
---@field [string] any

local evaluators = {}

local refuse, type = host.refuse, type

local NONE = {}

local function set_of(names)
  local set = {}
  for name in names:gmatch "%S+" do
    set[name] = true
  end
  return set
end

-- These are too cheap to keep, or keep themselves.
local NEVER_KEPT =
  set_of "NIL FALSE TRUE NUMBER CONSTANT AGENT WORLD GIVEN PARAMS NOW TARGET CALL NAMED_CALL ITEM GROUP"

local function as_number(evaluator, node)
  local id, value_of = node.id, evaluator.value[node.id]
  return function(target)
    local number, fault = value_of(target)
    if type(number) == "number" then return number * 1.0 end
    return refuse(fault, host.NEEDS_NUMBER, id)
  end
end

local function add_node(evaluator, node)
  local id, op = node.id, node.op
  local operands, view = numbers[op] and evaluator.number or evaluator.value, evaluator.plan.view
  local builder = numbers[op] or values[op] or loops[op]
  local compute = view and view.live[id] and view.through(builder, evaluator, node)
    or builder(evaluator, node, operands[node[1]], operands[node[2]], operands[node[3]], operands[node[4]])
  -- Generated code asks again for what it cannot do itself, and so do the closures after a fault.
  local is_cheap = node.arithmetic or op == "FIELD" or op == "GAP" or op == "TRY"
  local is_kept = not (NEVER_KEPT[op] or node.steps)
    and (node.uses > 1 or not node.list or not is_cheap or evaluator.traced)
  if not numbers[op] or op == "SCRIPTED" or node.arithmetic and formulas[op].gives_boolean then
    evaluator.value[id] = is_kept and memo.values(evaluator, compute, node.list) or compute
    evaluator.number[id] = as_number(evaluator, node)
  else
    evaluator.value[id] = is_kept and memo.numbers(evaluator, compute, node.list) or compute
    evaluator.number[id] = evaluator.value[id]
  end
end

local function use(evaluator, code)
  evaluator.code = code
  evaluator.ask = code.nodes
  evaluator.may_raise = code == evaluator.generated and not evaluator.has_declined
end

-- Its `kind` is "idle" or "traced", the key at which its plan keeps it. One that is traced keeps every value.
local function build(plan, kind)
  ---@type any
  local evaluator = {
    plan = plan,
    traced = kind == "traced",
    nodes = plan.nodes,
    decisions = plan.decisions,
    constants = plan.constants,
    value = {},
    number = {},
    varies = {},
    lists = {},
    named = {},
    finders = {},
    ceilings = {},
    queue = {},
    bounds = {},
    sure_bounds = {},
    held = {},
    held_count = 0,
    steps = 0,
    visits = 0,
    tick = 0,
    index = -1,
    lent = false,
  }
  evaluator.closures =
    { nodes = evaluator.value, scans = NONE, products = NONE, searches = NONE, alone = NONE }
  evaluator.generated = generate.code(evaluator)
  use(evaluator, evaluator.generated)
  for id = 0, #plan.nodes do
    local node = plan.nodes[id]
    evaluator.varies[id] = node.list or false
    if node.op == "TARGET" then evaluator.lists[id] = targets.list(evaluator, node) end
    add_node(evaluator, node)
  end
  return evaluator
end
evaluators.build = build

--- Its `think` is one that is not in use, and is as `finish` left it.
---@type { think: whim.portable.Think|false }
local idle = { think = false }
evaluators.idle = idle

--- `is_fast` is whether it is to use generated code.
---@return whim.portable.Think
function evaluators.begin(row, now, agent, world, params, given, marks, thinker, is_fast)
  local think = idle.think
    or {
      evaluators = {},
      stamps = {},
      scores = {},
      ranks = {},
      places = {},
      weights = {},
      tick = 0,
    }
  idle.think = false
  think.row = row
  think.loadout = row.loadout
  think.now = now * 1.0
  think.agent = agent
  think.world = world
  think.params = params
  think.given = given
  think.marks = marks
  think.thinker = thinker
  think.is_fast = is_fast
  think.kind = "idle"
  return think
end

---@param think whim.portable.Think
---@param part integer
---@return whim.portable.Evaluator
function evaluators.open(think, part)
  local loadout = think.loadout
  local plan = loadout.plans[part]
  local evaluator = plan[think.kind] or build(plan, think.kind)
  plan[think.kind] = false
  think.evaluators[part] = evaluator
  evaluator.tick = evaluator.tick + 1
  evaluator.think = think
  evaluator.part = part
  evaluator.before = loadout.decisions_before[part]
  if not think.is_fast then use(evaluator, evaluator.closures) end
  return evaluator
end

--- Leaves the rest of a think to the closures. They keep what they have found. After the first time, code is
--- generated afresh, with more care.
---@param think whim.portable.Think
function evaluators.fall_back(think)
  think.is_fast = false
  for part = 1, think.loadout.size do
    local evaluator = think.evaluators[part]
    if evaluator then
      use(evaluator, evaluator.closures)
      if not evaluator.has_declined then
        evaluator.has_declined, evaluator.generated = true, generate.code(evaluator)
      end
    end
  end
end

--- The evaluator that has a decision of the loadout, with that in hand, and the decision.
---@param think whim.portable.Think
---@param index integer
---@return whim.portable.Evaluator
---@return table
function evaluators.enter(think, index)
  local before, part = think.loadout.decisions_before, 1
  while index > before[part + 1] do
    part = part + 1
  end
  local evaluator = think.evaluators[part] or evaluators.open(think, part)
  evaluator.index = index
  return evaluator, evaluator.decisions[index - before[part]]
end

local function operand_with_nan(evaluator, node, target)
  for i = 1, node.arithmetic and 4 or 0 do
    local value = evaluator.value[node[i]](target)
    if type(value) == "number" and value ~= value then return evaluator.nodes[node[i]] end
  end
end

--- Adds to the think's `faults`. A NaN is followed down through arithmetic to where it began.
---@param evaluator whim.portable.Evaluator
---@param term integer
---@param target integer
---@param fault table
function evaluators.record_fault(evaluator, term, target, fault)
  if evaluator.think.is_fast then host.decline() end
  local think, culprit = evaluator.think, evaluator.nodes[fault.culprit]
  if think.faults and #think.faults >= limits.think_faults and not think.trace then return end
  local record = { term = term, problem = fault.problem, found = fault.raised }
  record.position, record.list, record.item, evaluator.item =
    fault.position, fault.list, fault.item, fault.item
  if fault.problem < host.TOO_MANY_STEPS then
    evaluator.visits = evaluator.visits + 1
    evaluator.steps, evaluator.visit = limits.loop_steps, evaluator.visits
    repeat
      local source = operand_with_nan(evaluator, culprit, target)
      culprit = source or culprit
    until not source
    record.found = evaluator.value[culprit.id](target)
    if culprit.op == "FIELD" then record.owner = evaluator.value[culprit[1]](target) end
  end
  record.culprit, record.target, think.faults = culprit.id, culprit.list and target or 0, think.faults or {}
  table.insert(think.faults, record)
end

--- Ends a think that has used generated code alone, and met no rule: puts the evaluators back, and lets go of the
--- game's objects.
---@param think whim.portable.Think
local function release(think)
  local opened = think.evaluators
  for part = 1, think.loadout.size do
    local evaluator = opened[part]
    if evaluator then
      if evaluator.held_count > 0 then memo.release(evaluator) end
      if evaluator.lent then memo.take_back(evaluator) end
      evaluator.plan[think.kind] = evaluator
      opened[part] = false
    end
  end
  local list = think.last_list
  while list do
    local items = list.items
    for target = 1, list.count do
      items[target] = false
    end
    list.count = 0
    list = list.previous
  end
  think.last_list = false
  think.row = false
  think.loadout = false
  think.agent = false
  think.world = false
  think.params = false
  think.given = false
  think.thinker = false
  idle.think = think
end
evaluators.release = release

--- Ends any think.
---@param think whim.portable.Think
function evaluators.finish(think)
  for part = 1, think.is_fast and 0 or think.loadout.size do
    local evaluator = think.evaluators[part]
    if evaluator then use(evaluator, evaluator.generated) end
  end
  think.is_fast = true
  think.pcall = pcall
  think.marks = false
  think.faults = false
  think.answer = false
  think.has_rules = false
  release(think)
  think.kind = "idle"
end

return evaluators
