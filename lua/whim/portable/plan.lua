-- Reads the flat arrays of a plan (csrc/bind/plan.c, csrc/core/plan.h) into tables.
-- Terms, decisions and targets count from 1 in this back end, and 0 is none.
local plan = {}

local OPS = {}
for name in
  ([[FALSE TRUE NUMBER CONSTANT AGENT WORLD GIVEN PARAMS NOW TARGET ELAPSED SINCE RANDOM FIELD CALL
     NAMED_CALL LENGTH TRY NOT AND OR EQUAL SAME MAP SAMPLE GAP RESPONSE SCRIPTED NEGATE ABS SQRT FLOOR ADD
     SUBTRACT MULTIPLY DIVIDE MODULO POWER MIN MAX SHARE LESS AT_MOST DISTANCE]]):gmatch "%S+"
do
  OPS[#OPS + 1] = name
end
local FIRST_ARITHMETIC = 29

local SECTIONS =
  { "gates", "targets", "id", "filters", "rules", "ranks", "adds", "shared", "varying", "costly" }
local SETTINGS =
  { "weight", "rank", "min_score", "momentum", "momentum_fade", "commit", "cooldown", "makeup" }

local function read_nodes(flat)
  local nodes, depth = { [0] = { 0, 0, 0, 0, id = 0, op = "NIL", uses = 0, depth = 0 } }, 0
  for id = 1, #flat / 6 do
    local at = 6 * (id - 1)
    local node =
      { flat[at + 3], flat[at + 4], flat[at + 5], flat[at + 6], id = #nodes + 1, uses = 0, depth = 0 }
    node.op, node.data, node.arithmetic = OPS[flat[at + 1]], flat[at + 2], flat[at + 1] >= FIRST_ARITHMETIC
    for i = 1, 4 do
      local operand = nodes[node[i]]
      operand.uses = operand.uses + 1
      node.list, node.depth = node.list or operand.list, math.max(node.depth, operand.depth + 1)
    end
    if node.op == "TARGET" then node.list = node.id end
    nodes[node.id], depth = node, math.max(depth, node.depth)
  end
  return nodes, depth
end

local function work_out_bounds(decision, amounts)
  local base, rules, rank = decision.weight, 1.0, decision.rank
  for _, term in ipairs(decision.rules) do
    rules = rules * math.max(amounts[term], 1)
  end
  for _, term in ipairs(decision.adds) do
    base = base + math.max(amounts[term], 0)
  end
  for _, term in ipairs(decision.ranks) do
    rank = math.max(rank, amounts[term])
  end
  decision.most_base, decision.most_rules, decision.most_rank = base, rules, rank
end

local NONE = {}

local function terms_between(before, last)
  local terms = last > before and {} or NONE
  for term = before + 1, last do
    terms[#terms + 1] = term
  end
  return terms
end

local function read_decision(flat, index, term_nodes, amounts)
  local decision, at = { index = index }, (index - 1) * (#SETTINGS + #SECTIONS + 1)
  for i, setting in ipairs(SETTINGS) do
    decision[setting] = flat[at + i] * 1.0
  end
  at = at + #SETTINGS
  for i, section in ipairs(SECTIONS) do
    decision[section] = terms_between(flat[at + i], flat[at + i + 1])
  end
  decision.factors = terms_between(flat[at + #SECTIONS - 2], flat[at + #SECTIONS + 1])
  decision.list = term_nodes[decision.targets[1]] or false
  decision.id = decision.id[1] or false
  decision.adjusted = #decision.rules + #decision.ranks + #decision.adds > 0
  decision.plain = not (decision.adjusted or decision.id or decision.costly[1])
  work_out_bounds(decision, amounts)
  return decision
end

local function copy(array)
  local copied = {}
  for i, value in ipairs(array) do
    copied[i] = value
  end
  return copied
end

function plan.plan(flat_nodes, numbers, constants, terms, flat_decisions)
  local nodes, depth = read_nodes(flat_nodes)
  local term_nodes, amounts, decisions = {}, {}, {}
  for at = 1, #terms, 2 do
    term_nodes[#term_nodes + 1], amounts[#amounts + 1] = terms[at], terms[at + 1] * 1.0
    nodes[terms[at]].uses = nodes[terms[at]].uses + 1
  end
  for _ = 1, #flat_decisions, #SETTINGS + #SECTIONS + 1 do
    decisions[#decisions + 1] = read_decision(flat_decisions, #decisions + 1, term_nodes, amounts)
  end
  return {
    nodes = nodes,
    depth = depth,
    numbers = copy(numbers),
    constants = copy(constants),
    term_nodes = term_nodes,
    amounts = amounts,
    decisions = decisions,
    idle = false,
  }
end

return plan
