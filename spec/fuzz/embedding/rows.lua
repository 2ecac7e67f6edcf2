-- Moves on a crowd's rows, and its thinks.
local contract = require "spec.fuzz.embedding.contract"
local h = require "whim_h"
local spoil = require "spec.fuzz.spoil"

local call, check, mostly, odd_integer = contract.call, contract.check, contract.mostly, contract.odd_integer
local pick, random = spoil.pick, math.random
local any_row, any_package = contract.any_row, contract.any_package

local INT32 = 7

local moves = {}

function moves.resize(game)
  local handle, is_refused = contract.crowd(game)
  local count = mostly(pick { 0, game.capacity, game.capacity, random(game.capacity) }, odd_integer)
  local is_wrong = is_refused or count < 0 or count > 0 and contract.is_gathered(game)
  if call(game, { ARGUMENT = is_wrong, FULL = count > game.capacity }, "resize", handle, count) == "OK" then
    check(game, h.row_count(handle) == count, "it has the rows that were asked for")
  end
end

local function end_choice(game, name)
  local handle, is_refused = contract.crowd(game)
  local row, is_stray = any_row(game)
  if call(game, { ARGUMENT = is_refused or is_stray }, name, handle, row) == "OK" then
    check(game, h.choice_of(handle, row) == -1, "the row is left with no decision")
  end
end

function moves.reset(game)
  end_choice(game, "reset")
end

function moves.finish(game)
  end_choice(game, "finish")
end

function moves.swap(game)
  local handle, is_refused = contract.crowd(game)
  local a, a_is_stray = any_row(game)
  local b, b_is_stray = any_row(game)
  local decision = h.choice_of(handle, a)
  local is_wrong = is_refused or a_is_stray or b_is_stray or contract.is_gathered(game)
  if call(game, { ARGUMENT = is_wrong }, "swap", handle, a, b) == "OK" then
    check(game, h.choice_of(handle, b) == decision, "a unit keeps its decision in a swap")
  end
end

function moves.find_decision(game)
  local handle, is_refused = contract.crowd(game)
  local package, name = random(2) == 1 and any_package(game) or nil, mostly("d" .. random(8), nil)
  local expected = { ARGUMENT = is_refused or not name, NAME = "maybe" }
  local status, _, decision = call(game, expected, "find_decision", handle, package, name)
  local found = h.decision_name(handle, decision, game.tampered)
  check(game, found == (status == "OK" and name or nil), "a decision's number leads back to its name")
  check(game, not h.decision_name(handle, pick { -1, -2 ^ 31, 1e6, 2 ^ 31 - 1 }), "no other has a name")
end

local function any_time(game)
  return mostly(game.now, spoil.number)
end

local function begin(game, now)
  local handle, is_refused = contract.crowd(game)
  local is_odd = now ~= now or math.abs(now) == math.huge
  return call(
    game,
    { ARGUMENT = is_refused or is_odd or game.is_nested and "maybe", LUA = "maybe" },
    "begin",
    handle,
    now
  ) == "OK"
end

local function think_with(game, is_wrong, name, ...)
  local handle, is_refused = contract.crowd(game)
  local worker = mostly(pick(game.workers), nil)
  local expected = { ARGUMENT = is_wrong or is_refused or not worker or contract.has_no_time(game) }
  if not expected.ARGUMENT then
    expected.UNBOUND, expected.TARGET, expected.VALUE = "maybe", "maybe", "maybe"
    expected.ARGUMENT, expected.may_wait = game.claims and "maybe", game.claims
  end
  return call(game, expected, name, handle, worker, ...)
end

local function think(game, first, count)
  local is_wrong = first < 0 or count < 0 or first + count > h.row_count(game.handle)
  return think_with(game, is_wrong, "think", first, count)
end

function moves.think_rows(game)
  local count, seen, is_wrong = random(0, 6), {}, false
  local list = h.array(4 * count)
  for i = 0, count - 1 do
    local row, is_stray = any_row(game)
    h.put(list, 4 * i, INT32, row)
    is_wrong, seen[row] = is_wrong or is_stray or seen[row] or false, true
  end
  list, count = mostly(list, nil), mostly(count, -1)
  local others = {}
  for row = 0, h.row_count(game.handle) - 1 do
    others[row] = not seen[row] and select(6, h.choice_of(game.handle, row)) or nil
  end
  think_with(game, is_wrong or count < 0 or count > 0 and not list, "think_rows", list, 0, count)
  for row, score in pairs(others) do
    check(game, select(6, h.choice_of(game.handle, row)) == score, "only the listed rows think")
  end
end

function moves.begin(game)
  begin(game, any_time(game))
end

function moves.think(game)
  local first = any_row(game)
  think(game, first, mostly(math.max(0, math.min(h.row_count(game.handle) - first, 999)), odd_integer))
end

function moves.finish_thinking(game)
  local handle, is_refused = contract.crowd(game)
  local expected = { LUA = "maybe", UNBOUND = "maybe", TARGET = "maybe", VALUE = "maybe" }
  expected.ARGUMENT = is_refused or game.is_nested and "maybe"
  local _, problem = call(game, expected, "end", handle)
  if (problem.faulty_rows or 0) == 0 then return end
  check(game, select(5, h.choice_of(handle, problem.row)), "the error's row is marked")
  check(game, problem.message:find(("^whim_end: row %d[,:]"):format(problem.row)), "and named")
end

local function compare_with_lua(game, row)
  local decision, target, item, _, _, score = h.choice_of(game.handle, row)
  local name, lua_target, lua_score = game.crowd:choice(row + 1)
  check(game, h.decision_name(game.handle, decision) == name, "C and Lua see one decision")
  check(game, score == (lua_score or 0), "C and Lua see one score")
  check(game, target >= -1 and target < h.row_count(game.handle), "a target is a row")
  if type(lua_target) == "number" then check(game, target + 1 == lua_target, "C and Lua see one target") end
  if item >= 0 then check(game, game.landmarks[item + 1] == lua_target, "an item is the target") end
  return name
end

local function count_lists(game)
  local count = 0
  for _, column in ipairs(contract.columns(game)) do
    count = count + (column.is_list and 1 or 0)
  end
  return count
end

-- The scalar executor explains what the block executor then does. A think starts at whim_begin.
function moves.frame(game)
  local nested, raises, now = game.nested_steps, game.raises, any_time(game)
  local row = random(math.max(h.row_count(game.handle), 1))
  local was_explained, explanation = pcall(game.crowd.explain, game.crowd, row, now)
  local lists = count_lists(game)
  local has_begun, count = begin(game, now), h.row_count(game.handle)
  if not has_begun or count == 0 then return end
  -- A reload that drops a list takes its length too.
  was_explained = was_explained and lists == count_lists(game)
  local status, problem = think(game, 0, count)
  if game.claims then return moves.finish_thinking(game) end
  if status == "ARGUMENT" or game.tampered or nested ~= game.nested_steps then return end
  local faulty = 0
  for each = 0, count - 1 do
    local name = compare_with_lua(game, each)
    faulty = faulty + (select(5, h.choice_of(game.handle, each)) and 1 or 0)
    if was_explained and raises == game.raises and each + 1 == row then
      check(game, explanation.choice == name, "explain foresaw it")
    end
  end
  check(game, (faulty == 0) == (status == "OK"), "just a fault in a row is an error")
  if not problem.row then return end
  check(game, problem.faulty_rows == faulty, "the faulty rows are counted")
  check(game, select(5, h.choice_of(game.handle, problem.row)), "the error's row is marked")
end

function moves.replace_worker(game)
  h.free_worker(table.remove(game.workers, 1))
  h.free_worker(nil)
  table.insert(game.workers, h.new_worker())
end

return moves
