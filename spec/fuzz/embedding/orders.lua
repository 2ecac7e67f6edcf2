-- Moves that give a crowd's rows orders.
local contract = require "spec.fuzz.embedding.contract"
local h = require "whim_h"
local spoil = require "spec.fuzz.spoil"

local call, check, mostly, odd_integer = contract.call, contract.check, contract.mostly, contract.odd_integer
local pick, random = spoil.pick, math.random

local ALL_ROWS, NO_SOURCE, FOREVER = -2 ^ 31, -2 ^ 31, 1e308

--- A handle, one row or all, and whether they must be refused.
local function any_hearers(game)
  local handle, is_refused = contract.crowd(game)
  local row, is_stray = contract.any_row(game)
  if random(4) == 1 then row = ALL_ROWS end
  return handle, row, is_refused or is_stray and row ~= ALL_ROWS
end

local function any_duration()
  local duration = mostly(pick { 0, 0.5, 2, FOREVER, math.huge }, spoil.number)
  return duration, duration < 0 or duration ~= duration
end

local function any_source()
  return mostly(pick { 1, 2, NO_SOURCE }, odd_integer(0))
end

--- A tag and a decision's name, and whether no package can have them.
local function any_match()
  local tag, decision = ({ "calm", "bold", "noisy" })[random(4)], random(3) == 1 and "d" .. random(7) or nil
  if random(10) > 1 then return tag, decision, false end
  return pick { "", "%s", "d1" }, decision, true
end

local moves = {}

function moves.enable(game)
  local handle, row, is_wrong = any_hearers(game)
  local name, is_unknown = contract.any_package(game)
  local expected = { ARGUMENT = is_wrong or not name, LUA = is_unknown or "maybe" }
  call(game, expected, "enable", handle, row, name, random(3) > 1)
end

function moves.grant(game)
  local handle, row, is_wrong = any_hearers(game)
  local name, is_unknown = contract.any_package(game)
  local duration, is_odd = any_duration()
  local expected = { ARGUMENT = is_wrong or is_odd or not name, NAME = is_unknown }
  call(game, expected, "grant", handle, row, name, any_source(), duration)
end

function moves.revoke(game)
  local handle, row, is_wrong = any_hearers(game)
  local name, is_unknown = contract.any_package(game)
  local source, nested = any_source(), game.nested_steps
  local expected = { ARGUMENT = is_wrong or not name, NAME = is_unknown, LUA = "maybe" }
  if call(game, expected, "revoke", handle, row, name, source) ~= "OK" or source ~= NO_SOURCE then return end
  local decision = h.choice_of(handle, row)
  local its_name = nested == game.nested_steps and not game.is_nested and h.decision_name(handle, decision)
  if not its_name then return end
  check(game, select(3, h.find_decision(handle, name, its_name)) ~= decision, "a revoke ends its decisions")
end

function moves.boost(game)
  local handle, row, is_wrong = any_hearers(game)
  local tag, decision, is_unknown = any_match()
  local multiplier, duration, is_odd = mostly(pick { 0, 0.5, 3 }, spoil.number), any_duration()
  is_wrong = is_wrong or is_odd or not (multiplier >= 0 and multiplier < math.huge)
  local expected = { ARGUMENT = is_wrong, NAME = is_unknown or (tag or decision) and "maybe" }
  if call(game, expected, "boost", handle, row, tag, decision, multiplier, duration) ~= "OK" then return end
  local once = h.checksum(handle)
  h.boost(handle, row, tag, decision, multiplier, duration)
  check(game, h.checksum(handle) == once, "a repeated boost does not pile up")
end

function moves.unboost(game)
  local handle, row, is_wrong = any_hearers(game)
  local tag, decision, is_unknown = any_match()
  local expected = { ARGUMENT = is_wrong, NAME = is_unknown or (tag or decision) and "maybe" }
  call(game, expected, "unboost", handle, row, tag, decision)
end

-- Both may call back, and so raise, or move the row.
local function order_one(game, is_wrong, name, ...)
  local handle, is_refused = contract.crowd(game)
  local row, is_stray = contract.any_row(game)
  local nested = game.nested_steps
  local expected =
    { ARGUMENT = is_refused or is_stray or contract.has_no_time(game) or is_wrong, LUA = "maybe" }
  local is_done = call(game, expected, name, handle, row, ...) == "OK"
  if is_done and nested == game.nested_steps and not game.is_nested then return h.choice_of(handle, row) end
end

function moves.force(game)
  local decision, target, is_stray = mostly(random(0, 5), odd_integer), contract.any_row(game)
  if random(4) == 1 then target = -1 end
  local is_wrong = is_stray and target ~= -1 or decision < 0 or "maybe"
  local current = order_one(game, is_wrong, "force", decision, target)
  check(game, not current or current == decision, "a forced decision is current")
end

function moves.fail(game)
  check(game, (order_one(game, false, "fail") or -1) == -1, "a row that has failed has no decision")
end

return moves
