-- Reads the flat arrays of a plan (csrc/bind/score/plan.c, csrc/core/score/plan.h) into tables.
-- Terms, decisions and targets count from 1 in this back end, and 0 is none.
local copy = require "whim.support.merge"
local floats = require "whim.portable.base.floats"
local formulas = require "whim.portable.score.operations"
local limits = require "whim.support.limits"

local plan = {}

--- Here an operation's code is its name.
plan.operations = setmetatable({}, {
  __index = function(_, name)
    return name
  end,
})

local SECTIONS =
  { "gates", "targets", "id", "filters", "starts", "inputs", "ranks", "adds", "shared", "varying", "costly" }
local SETTINGS =
  { "weight", "rank", "min_score", "momentum", "momentum_fade", "commit", "cooldown", "makeup" }

local KEYS = { [0] = "weight", "rank", "commit", "cooldown", "retry" }

local FILTERS, STARTS, RANKS, SHARED, DECISION_SIZE = 4, 5, 7, 9, #SETTINGS + #SECTIONS + 1

-- Which operand of a loop is its body.
local BODIES = { COUNT = 2, ANY = 2, SUM = 2, LEAST = 2, MOST = 2, NEAREST = 4, KEEP = 2 }

-- With loops, those that any expression can make call Lua, or cross a map.
local CALLS = { APPLY = true, CLAIMED = true, SEES = true, LENGTH = true, VALUES = true }

-- What a loop would ask for at each item has to be kept. A GROUP is not itself evaluated.
local function keep_operands(nodes, node)
  for i = 1, 4 do
    local operand = nodes[node[i]]
    operand.uses = operand.uses + 1
    if operand.op == "GROUP" then keep_operands(nodes, operand) end
  end
end

-- A plan's `loop_count` and `breadth`.
local function measure(nodes, decisions)
  local loops, breadth = 0, 0
  for _, node in ipairs(nodes) do
    local takes_steps = BODIES[node.op] or node.op == "VALUES" or node.op == "JOIN"
    if takes_steps and not node.steps then loops = loops + 1 end
    if node.list then breadth = breadth + ((CALLS[node.op] or BODIES[node.op]) and limits.call_steps or 1) end
  end
  for _, decision in ipairs(decisions) do
    for section = 2, decision.list and #SECTIONS or 0 do
      breadth = breadth + #decision[SECTIONS[section]]
    end
  end
  return loops, breadth
end

local function read_nodes(flat)
  local nodes, depth = { [0] = { 0, 0, 0, 0, id = 0, op = "NIL", uses = 0, depth = 0 } }, 0
  for id = 1, #flat / 6 do
    local at = 6 * (id - 1)
    local node =
      { flat[at + 3], flat[at + 4], flat[at + 5], flat[at + 6], id = #nodes + 1, uses = 0, depth = 0 }
    node.op, node.data, node.arithmetic = flat[at + 1], flat[at + 2], formulas[flat[at + 1]] ~= nil
    for i = 1, 4 do
      local operand = nodes[node[i]]
      operand.uses = operand.uses + 1
      if operand.steps and BODIES[node.op] ~= i then
        node.steps = math.min((node.steps or 1) + operand.steps, limits.loop_steps)
      end
      node.list, node.depth = node.list or operand.list, math.max(node.depth, operand.depth + 1)
    end
    if node.op == "TARGET" then
      node.list, nodes[node[1]].is_list = node.id, true
    end
    if node.op == "ITEM" then
      node.steps, node.depth = 1, 0
    end
    if node.steps or BODIES[node.op] then keep_operands(nodes, node) end
    nodes[node.id], depth = node, math.max(depth, node.depth)
  end
  return nodes, depth
end

local function work_out_bounds(decision)
  local base, rank = decision.weight, decision.rank
  for _, amount in ipairs(decision.adds.amounts) do
    base = base + math.max(amount, 0)
  end
  for _, amount in ipairs(decision.ranks.amounts) do
    rank = math.max(rank, amount)
  end
  -- A hair more covers the rounding of a product in another order, and with the least none underflows.
  decision.bound = decision.input_of.weight and floats.DOUBLE_MAX or math.max(base * (1 + 1e-12), 1e-100)
  decision.is_bound_exact = base >= 1e-100 and not decision.adjusted
  decision.most_rank = decision.input_of.rank and floats.DOUBLE_MAX or rank
  decision.least = math.max(decision.min_score, floats.DOUBLE_MIN)
end

local NO_TERMS, NO_INPUTS = { before = 0, amounts = {} }, {}

-- A section is an array of nodes. Its i-th is the term `before + i`.
local function read_section(terms, before, last)
  local section = last > before and { before = before, amounts = {} } or NO_TERMS
  for i = 1, last - before do
    section[i], section.amounts[i] = terms[2 * (before + i) - 1], terms[2 * (before + i)] * 1.0
  end
  return section
end

local function read_decision(flat, index, terms)
  local decision, at = { index = index }, (index - 1) * DECISION_SIZE
  for i, setting in ipairs(SETTINGS) do
    decision[setting] = flat[at + i] * 1.0
  end
  at = at + #SETTINGS
  for i, section in ipairs(SECTIONS) do
    decision[section] = read_section(terms, flat[at + i], flat[at + i + 1])
  end
  decision.tests = read_section(terms, flat[at + FILTERS], flat[at + STARTS + 1]) -- of an option that is not current
  decision.responses = read_section(terms, flat[at + RANKS], flat[at + #SECTIONS + 1])
  decision.factors = read_section(terms, flat[at + SHARED], flat[at + #SECTIONS + 1])
  decision.list, decision.has_id = decision.targets[1] or false, #decision.id > 0
  local input_of = decision.inputs[1] and {} or NO_INPUTS -- each key's place in `inputs`
  for i, key in ipairs(decision.inputs.amounts) do
    input_of[KEYS[key]] = i
  end
  decision.input_of, decision.has_times = input_of, (input_of.commit or input_of.cooldown) ~= nil
  decision.adjusted = #decision.ranks + #decision.adds > 0 or (input_of.weight or input_of.rank) ~= nil
  decision.has_conditions = #decision.gates + #decision.filters > 0
  decision.is_sticky = decision.momentum > 0 or decision.commit > 0
  work_out_bounds(decision)
  return decision
end

function plan.plan(flat_nodes, numbers, constants, terms, flat_decisions)
  local nodes, depth = read_nodes(flat_nodes)
  local decisions, bounds, has_times, is_plain = {}, {}, false, true
  for at = 1, #terms, 2 do
    nodes[terms[at]].uses = nodes[terms[at]].uses + 1
  end
  for index = 1, math.floor(#flat_decisions / DECISION_SIZE) do
    decisions[index] = read_decision(flat_decisions, index, terms)
    bounds[index] = decisions[index].bound
    decisions[index].keeps = nodes[nodes[decisions[index].list or 0][1]].op == "KEEP"
    has_times = has_times or decisions[index].has_times
    is_plain = is_plain and not (decisions[index].adjusted or decisions[index].has_id)
  end
  local loop_count, breadth = measure(nodes, decisions)
  return {
    loop_count = loop_count,
    breadth = breadth,
    ceilings = {},
    nodes = nodes,
    depth = depth,
    numbers = copy(numbers),
    constants = copy(constants),
    decisions = decisions,
    has_times = has_times,
    is_plain = is_plain and not has_times,
    bounds = bounds,
    terms = read_section(terms, 0, math.floor(#terms / 2)),
    idle = false, -- an evaluator that no think is using
    traced = false, -- the same, for traces
  }
end

return plan
