-- Keeps what nodes gave, until their think ends. An entry is good while its stamp is the evaluator's tick.
local host = require "whim.portable.score.host"

local memo = {}

local rawequal, type = rawequal, type

local MOST_PLAIN_KEYS, MOST_LISTS, NONE = 4096, 4096, {}

--- Has `array[at]` cleared when the think ends, so that no object of the game's is kept alive.
---@param evaluator whim.portable.Evaluator
---@param array any[]
---@param at integer
local function hold(evaluator, array, at)
  local held, count = evaluator.held, evaluator.held_count
  held[count + 1], held[count + 2], evaluator.held_count = array, at, count + 2
end
memo.hold = hold

---@param evaluator whim.portable.Evaluator
function memo.release(evaluator)
  local held = evaluator.held
  for i = 1, evaluator.held_count, 2 do
    held[i][held[i + 1]] = false
  end
  evaluator.held_count = 0
end

--- An empty list, to be used until the think ends.
---@param evaluator whim.portable.Evaluator
---@return any[]
function memo.lend(evaluator)
  local lent = evaluator.lent or { count = 0 }
  local list = lent[lent.count + 1] or {}
  lent.count = lent.count + 1
  evaluator.lent, lent[lent.count], lent[list] = lent, list, true
  return list
end

---@param evaluator whim.portable.Evaluator that has lent some
function memo.take_back(evaluator)
  local lent, shared = evaluator.lent, evaluator.think.shared
  for signature in next, shared or NONE do
    shared[signature] = nil
  end
  for i = 1, lent.count do
    local list = lent[i]
    for k = #list, 1, -1 do
      list[k] = nil
    end
  end
  evaluator.lent, lent.count, evaluator.item = lent.count <= MOST_LISTS and lent, 0, nil
end

--- For a loop that other plans may have too. A fault is each plan's own.
---@param evaluator whim.portable.Evaluator
---@param compute whim.portable.Node
---@param signature integer
---@return whim.portable.Node
function memo.shared(evaluator, compute, signature)
  return function(target)
    local think = evaluator.think
    if not think.loadout.plans[2] then return compute(target) end
    think.shared = think.shared or {}
    local known = think.shared[signature]
    if known then return known[1] end
    local value, fault = compute(target)
    if fault then return nil, fault end
    known = memo.lend(evaluator)
    think.shared[signature], known[1] = known, value
    return value
  end
end

--- For a node that gives numbers. A fault is found again each time.
---@param evaluator whim.portable.Evaluator
---@param compute whim.portable.Node
---@param varies any
---@return whim.portable.Node
function memo.numbers(evaluator, compute, varies)
  local stamps, kept = {}, {}
  return function(target)
    local at = varies and target or 1
    if stamps[at] == evaluator.tick then return kept[at] end
    local number, fault = compute(at)
    if not number then return nil, fault end
    stamps[at], kept[at] = evaluator.tick, number
    return number
  end
end

local function keep(evaluator, stamps, kept, at, value, fault)
  if value or fault then hold(evaluator, kept, at) end
  if value or value == false then
    stamps[at], kept[at] = evaluator.tick, value
  else
    stamps[at], kept[at] = -evaluator.tick, fault or false
  end
  return value, fault
end

--- For any node.
---@param evaluator whim.portable.Evaluator
---@param compute whim.portable.Node
---@param varies any
---@return whim.portable.Node
function memo.values(evaluator, compute, varies)
  local stamps, kept = {}, {}
  return function(target)
    local at, tick = varies and target or 1, evaluator.tick
    local stamp = stamps[at]
    if stamp == tick then return kept[at] end
    if stamp == -tick then return nil, kept[at] end
    return keep(evaluator, stamps, kept, at, compute(target))
  end
end

--- For a function of the game's, which this also calls. Its answer for a target is at `place_of(target)`.
---@param evaluator whim.portable.Evaluator
---@param node table
---@param answers { stamps: table, kept: table, place_of?: fun(target: any): integer }
---@return whim.portable.Node
function memo.calls(evaluator, node, answers)
  local stamps, kept, place_of = answers.stamps, answers.kept, answers.place_of
  local callee, items =
    evaluator.constants[node.data], node.list and not node.steps and evaluator.lists[node.list].items
  local given = node[1] ~= 0 and evaluator.value[node[1]] or nil
  local params_of = node[2] ~= 0 and evaluator.value[node[2]] or nil
  local is_fleeting = node.steps and not place_of
  return function(at)
    local target
    if items then
      target = items[at]
    else
      at, target = 1, given and given(1)
    end
    if place_of then at = place_of(target) end
    local tick, stamp = evaluator.tick, stamps[at]
    if stamp == tick and not is_fleeting then return kept[at] end
    if stamp == -tick and not is_fleeting then return nil, kept[at] end
    local think = evaluator.think
    local ok, result = think.pcall(callee, think.agent, target, think.world, params_of and params_of(1))
    if not ok then return keep(evaluator, stamps, kept, at, host.raise(node.id, result)) end
    if type(result) ~= "number" then return keep(evaluator, stamps, kept, at, host.value(node.id, result)) end
    result = result * 1.0
    stamps[at] = tick
    kept[at] = result
    return result
  end
end

--- Makes a function that gives the same small number for the same value throughout a think.
---@param evaluator whim.portable.Evaluator
---@return fun(value: any): integer
function memo.numbering(evaluator)
  -- `places` outlives the think, so that meeting the same targets again allocates nothing.
  local places, plain_keys, seen, count, stamp = {}, math.huge, {}, 0, 0
  return function(value)
    if stamp ~= evaluator.tick then
      stamp, count = evaluator.tick, 0
      if plain_keys > MOST_PLAIN_KEYS then
        places, plain_keys = setmetatable({}, { __mode = "k" }), 0
      end
    end
    local kind = type(value)
    if kind == "nil" or kind == "number" and value ~= value then value = seen end
    local place = places[value]
    if place and place <= count and rawequal(seen[place], value) then return place end
    if not place and (kind == "number" or kind == "string") then plain_keys = plain_keys + 1 end
    count = count + 1
    places[value], seen[count] = count, value
    hold(evaluator, seen, count)
    return count
  end
end

return memo
