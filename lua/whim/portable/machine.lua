-- A machine is a plan turned into closures, one or two for each node, with the state of one think.
-- It is taken from its plan and put back at the end. So a think inside a think builds another, and
-- an error in between leaves it to the collector.
local host = require "whim.portable.host"
local memo = require "whim.portable.memo"
local numbers = require "whim.portable.numbers"
local values = require "whim.portable.values"

--- Takes a target's place, and gives a value; or nil and a fault.
---@alias whim.portable.Node fun(target: integer): any, table|false|nil

---@class whim.portable.Machine
---@field value table<integer, whim.portable.Node>
---@field number table<integer, whim.portable.Node> anything but a float is a fault
---@field quick table<integer, fun(target: integer): number?> nil where `value` has to be asked
---@field terms whim.portable.Node[]
---@field [string] any

local machines = {}

local PLAIN, refuse, rawget, type = host.PLAIN, host.refuse, rawget, type

local MOST_TARGETS = 65536
local NO_FIELDS = {}

local function set_of(names)
  local set = {}
  for name in names:gmatch "%S+" do
    set[name] = true
  end
  return set
end

local TOO_CHEAP_TO_KEEP = set_of "NIL FALSE TRUE NUMBER CONSTANT AGENT WORLD GIVEN PARAMS NOW TARGET"
local ALWAYS_KEPT = set_of "CALL SCRIPTED"

-- A number that is in the table itself needs no protection, and reading it twice cannot be seen.
local function raw_number(machine, node)
  local key, owner = machine.constants[node.data], machine.nodes[node[1]]
  if owner.op == "AGENT" or owner.op == "TARGET" then
    local tables = owner.list and machine.lists[owner.list].tables or machine.agent_table
    local varies = owner.list
    return function(target)
      local number = rawget(tables[varies and target or 1], key)
      if type(number) == "number" then return number * 1.0 end
    end
  end
  local owner_of = machine.value[owner.id]
  return function(target)
    local fields = owner_of(target)
    local number = type(fields) == "table" and rawget(fields, key)
    if type(number) == "number" then return number * 1.0 end
  end
end

local function add_value(machine, node, is_kept)
  local id, value = node.id, machine.value
  local compute = values[node.op](machine, node, value[node[1]], value[node[2]])
  if is_kept then compute = memo.values(machine, compute, node.list) end
  local quick = node.op == "FIELD" and raw_number(machine, node)
  value[id], machine.quick[id] = compute, quick or nil
  machine.number[id] = function(target)
    local number, fault = quick and quick(target), nil
    if number then return number end
    number, fault = compute(target)
    if type(number) == "number" then return number * 1.0 end
    return refuse(fault, host.NEEDS_NUMBER, id)
  end
end

local function add_number(machine, node, is_kept)
  local id, number = node.id, machine.number
  local compute = numbers[node.op](machine, node, number[node[1]], number[node[2]], number[node[3]])
  if is_kept then compute = memo.numbers(machine, compute, node.list) end
  machine.value[id], number[id], machine.quick[id] = compute, compute, compute
end

local function build(plan)
  ---@type whim.portable.Machine
  local machine = {
    plan = plan,
    nodes = plan.nodes,
    constants = plan.constants,
    value = {},
    number = {},
    quick = {},
    terms = {},
    lists = {},
    loaded = {},
    named = {},
    agent_table = { NO_FIELDS },
    held = {},
    held_count = 0,
    tick = 0,
    scores = {},
    ranks = {},
    places = {},
    weights = {},
    candidates = {},
    bounds = {},
  }
  for id = 0, #plan.nodes do
    local node = plan.nodes[id]
    if node.op == "TARGET" then
      machine.lists[id] = { source = node[1], items = {}, tables = {}, count = 0, filled = 0 }
      table.insert(machine.loaded, machine.lists[id])
    end
    local is_kept = ALWAYS_KEPT[node.op]
      or not TOO_CHEAP_TO_KEEP[node.op] and (node.uses > 1 or not node.list)
    local add = numbers[node.op] and add_number or add_value
    add(machine, node, is_kept)
  end
  for term, id in ipairs(plan.term_nodes) do
    machine.terms[term] = machine.value[id]
  end
  return machine
end

---@return whim.portable.Machine
function machines.open(row, now, agent, world, params, given, marks)
  local plan = row.plan
  local machine = plan.idle or build(plan)
  plan.idle = false
  machine.tick, machine.row, machine.now = machine.tick + 1, row, now * 1.0
  machine.agent, machine.world, machine.params, machine.given, machine.marks =
    agent, world, params, given, marks
  if type(agent) == "table" then machine.agent_table[1] = agent end
  machine.current_target, machine.last_faulty_term, machine.thorough, machine.records = 0, 0, false, false
  return machine
end

---@param machine whim.portable.Machine
function machines.close(machine)
  machine.row, machine.agent, machine.world, machine.params = false, false, false, false
  machine.given, machine.marks, machine.records, machine.agent_table[1] = false, false, false, NO_FIELDS
  memo.release(machine)
  local loaded = machine.loaded
  for i = 1, #loaded do
    local list = loaded[i]
    local items, tables = list.items, list.tables
    for target = 1, list.filled do
      items[target], tables[target] = false, false
    end
    list.filled = 0
  end
  machine.plan.idle = machine
end

local function read_items(machine, list, array, count)
  local items, tables = list.items, list.tables
  local is_bare = type(array) == "table" and getmetatable(array) == nil
  for target = 1, count do
    local item, fault = is_bare and array[target], nil
    if not item then
      item, fault = host.field(machine, list.source, array, target)
      if type(item) == "nil" then
        list.filled = target - 1
        return refuse(fault, host.GAP_IN_LIST, list.source)
      end
    end
    items[target], tables[target] = item, type(item) == "table" and item or NO_FIELDS
  end
  list.filled = count
  return count
end

local function read_list(machine, list)
  local source = list.source
  local array, fault = machine.value[source](1)
  if not array then return not fault and 0 or nil, fault end
  if PLAIN[type(array)] then return refuse(nil, host.NEEDS_LIST, source) end
  local length
  length, fault = host.length(machine, source, array)
  if type(length) ~= "number" then return refuse(fault, host.NEEDS_LIST, source) end
  if length > MOST_TARGETS then return refuse(nil, host.TOO_MANY_TARGETS, source) end
  return read_items(machine, list, array, length > 0 and math.floor(length) or 0)
end

--- Reads the targets of a TARGET node, once a think. Returns how many there are; or nil and a fault.
---@param machine whim.portable.Machine
---@param id integer
function machines.load_targets(machine, id)
  local list = machine.lists[id]
  if list.stamp == machine.tick then return list.count end
  local count, fault = read_list(machine, list)
  if not count then return nil, fault end
  list.stamp, list.count = machine.tick, count
  return count
end

return machines
