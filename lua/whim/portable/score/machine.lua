-- A machine is a plan turned into closures, one or two for each node, with what they have found in one
-- think. It is taken from its plan and put back at the end, so a think inside a think builds another.
local formulas = require "whim.portable.score.formulas"
local host = require "whim.portable.score.host"
local memo = require "whim.portable.score.memo"
local numbers = require "whim.portable.score.numbers"
local screens = require "whim.portable.score.screens"
local targets = require "whim.portable.score.targets"
local values = require "whim.portable.score.values"

--- Takes a target's place, and gives a value; or nil and a fault.
---@alias whim.portable.Node fun(target: integer): any, table|false|nil

---@class whim.portable.Machine
---@field value table<integer, whim.portable.Node>
---@field number table<integer, whim.portable.Node> anything but a number is a fault
---@field known table<integer, number|false> the numbers found so far that no target changes
---@field passive table<integer, table> for AGENT and TARGET nodes, what `host.passive` gave
---@field [string] any

--- The state of one think, which has a machine for each plan that it has come to.
---@class whim.portable.Think
---@field machines table<integer, whim.portable.Machine|false> by part
---@field [string] any

local machines = {}

local passive, refuse, type = host.passive, host.refuse, type

local function set_of(names)
  local set = {}
  for name in names:gmatch "%S+" do
    set[name] = true
  end
  return set
end

-- These are too cheap to keep, or keep themselves.
local NEVER_KEPT = set_of "NIL FALSE TRUE NUMBER CONSTANT AGENT WORLD GIVEN PARAMS NOW TARGET CALL NAMED_CALL"

local function as_number(machine, node)
  local id, value_of, varies = node.id, machine.value[node.id], node.list
  local owners, key = node.op == "FIELD" and machine.passive[node[1]], machine.constants[node.data]
  return function(target)
    local owner = owners and owners[varies and target or 1]
    local number, fault
    if owner then
      number = owner[key]
    else
      number, fault = value_of(target)
    end
    if type(number) == "number" then return number * 1.0 end
    return refuse(select(2, host.value(id, number, fault)), host.NEEDS_NUMBER, id)
  end
end

local function add_node(machine, node)
  local id, op = node.id, node.op
  local operands = numbers[op] and machine.number or machine.value
  local compute = (numbers[op] or values[op])(
    machine,
    node,
    operands[node[1]],
    operands[node[2]],
    operands[node[3]]
  )
  local is_kept = op == "SCRIPTED" or not NEVER_KEPT[op] and (node.uses > 1 or not node.list)
  if values[op] or node.arithmetic and formulas[op].gives_boolean then
    machine.value[id] = is_kept and memo.values(machine, compute, node.list) or compute
    machine.number[id] = as_number(machine, node)
    return
  end
  if is_kept and not node.list then table.insert(machine.fleeting, id) end
  machine.number[id] = is_kept and memo.numbers(machine, node, compute) or compute
  -- A response puts itself in `known`, and those who ask for its value look there first.
  machine.value[id] = op == "RESPONSE" and not node.list and compute or machine.number[id]
end

local function build(plan)
  ---@type whim.portable.Machine
  local machine = {
    plan = plan,
    nodes = plan.nodes,
    constants = plan.constants,
    value = {},
    number = {},
    known = {},
    varies = {},
    fleeting = {},
    passive = {},
    passive_agent = { false },
    lists = {},
    all_lists = {},
    named = {},
    held = {},
    held_count = 0,
    tick = 0,
    screens = {},
    links = {},
  }
  for id = 0, #plan.nodes do
    local node = plan.nodes[id]
    machine.known[id], machine.varies[id] = false, node.list or false
    if node.op == "AGENT" then machine.passive[id] = machine.passive_agent end
    if node.op == "TARGET" then
      local list = targets.list(node[1])
      machine.lists[id], machine.passive[id], machine.all_lists[#machine.all_lists + 1] =
        list, list.passive, list
    end
    add_node(machine, node)
  end
  for index, decision in ipairs(plan.decisions) do
    machine.screens[index] = screens.of(machine, decision)
  end
  return machine
end

local idle_think = false ---@type whim.portable.Think|false

---@return whim.portable.Think
function machines.begin(row, now, agent, world, params, given, marks)
  local think = idle_think
    or { machines = {}, scores = {}, ranks = {}, places = {}, weights = {}, records = false }
  idle_think = false
  think.row, think.loadout, think.now, think.agent, think.world = row, row.loadout, now * 1.0, agent, world
  think.params, think.given, think.marks = params, given, marks
  think.current_target, think.last_faulty_term, think.thorough = 0, 0, false
  return think
end

---@param think whim.portable.Think
---@param part integer
---@return whim.portable.Machine
function machines.open(think, part)
  local plan = think.loadout.plans[part]
  local machine = plan.idle or build(plan)
  plan.idle, think.machines[part] = false, machine
  machine.tick, machine.think, machine.row, machine.now = machine.tick + 1, think, think.row, think.now
  machine.agent, machine.world, machine.params, machine.given =
    think.agent, think.world, think.params, think.given
  machine.part, machine.index, machine.pcall = part, -1, think.pcall
  machine.passive_agent[1] = passive(machine, think.agent)
  return machine
end

--- The machine that has a decision of the loadout, with that in hand, and the decision.
---@param think whim.portable.Think
---@param index integer
---@return whim.portable.Machine
---@return table
function machines.enter(think, index)
  local before, part = think.loadout.decisions_before, 1
  while index > before[part + 1] do
    part = part + 1
  end
  local machine = think.machines[part] or machines.open(think, part)
  machine.index = index
  return machine, machine.plan.decisions[index - before[part]]
end

local function close(machine)
  machine.row, machine.agent, machine.world, machine.params, machine.given = false, false, false, false, false
  machine.passive_class, machine.passive_agent[1] = false, false
  memo.release(machine)
  local known, fleeting, lists = machine.known, machine.fleeting, machine.all_lists
  for i = 1, #fleeting do
    known[fleeting[i]] = false
  end
  for i = 1, #lists do
    targets.release(lists[i])
  end
  machine.plan.idle = machine
end

---@param think whim.portable.Think
function machines.finish(think)
  local opened = think.machines
  for part = 1, #think.loadout.plans do
    if opened[part] then close(opened[part]) end
    opened[part] = false
  end
  think.row, think.loadout, think.agent, think.world, think.params = false, false, false, false, false
  think.given, think.marks, think.records, think.answer, idle_think = false, false, false, false, think
end

return machines
