-- Makes calls of whim.h, and holds each to what the header promises.
local core = require "whim.core"
local h = require "whim_h"
local judge = require "spec.fuzz.judge"
local spoil = require "spec.fuzz.spoil"

local pick, random = spoil.pick, math.random

local contract = {}

local STATUSES = spoil.words "ARGUMENT MEMORY LUA NAME FULL UNBOUND TARGET VALUE"
local TAKE_A_STATE = {}
for _, name in
  ipairs(
    spoil.words "take release bind_words begin end find_decision snapshot rewind enable grant revoke boost unboost force fail"
  )
do
  TAKE_A_STATE[name] = true
end
local INTEGERS = { -2 ^ 31, -2, -1, 0, 1, 255, 65536, 65537, 2 ^ 22 + 1, 2 ^ 31 - 1 }

--- Mostly `right`, and otherwise what `wrong` is or gives.
function contract.mostly(right, wrong)
  if random(10) > 1 then return right end
  if type(wrong) == "function" then return wrong(right) end
  return wrong
end

--- An int32_t that is likely to be just wrong, or very wrong.
function contract.odd_integer(near)
  return random(2) == 1 and pick(INTEGERS) or near + random(-2, 2)
end

--- A row, and whether the crowd lacks it.
function contract.any_row(game)
  local count = h.row_count(game.handle)
  local row = contract.mostly(random(0, math.max(count - 1, 0)), function()
    return contract.odd_integer(count)
  end)
  return row, row < 0 or row >= count
end

--- A package's name, and whether the crowd lacks it.
function contract.any_package(game)
  local name = contract.mostly(pick(game.packages).name, function()
    return ({ "", "p9", "%s" })[random(4)]
  end)
  return name, not name or not name:find "^p[1-3]$"
end

--- What whim_describe_column lists.
function contract.columns(game)
  local columns = {}
  repeat
    local column = h.describe_column(game.handle, #columns)
    columns[#columns + 1] = column
  until not column
  return columns
end

--- A handle for the crowd or now and then NULL, and whether any call with it must be refused.
function contract.crowd(game)
  local handle = contract.mostly(game.handle, function()
    return random(4) > 1 and game.handle or nil
  end)
  return handle, not handle or not pcall(core.crowd_state, game.crowd._core)
end

function contract.is_gathered(game)
  return select(6, pcall(core.crowd_state, game.crowd._core)) or false
end

function contract.has_no_time(game)
  return select(3, pcall(core.crowd_state, game.crowd._core)) == -math.huge
end

local function written(...)
  local words = {}
  for i = 1, select("#", ...) do
    words[i] = tostring((select(i, ...)))
  end
  return table.concat(words, ", ")
end

local function state(game)
  local lines = {}
  for row = 0, math.min(h.row_count(game.handle), 24) - 1 do
    lines[#lines + 1] = written(h.choice_of(game.handle, row))
  end
  for _, column in ipairs(contract.columns(game)) do
    lines[#lines + 1] = written(column.name, column.is_bound)
  end
  return written(h.row_count(game.handle), h.checksum(game.handle), table.concat(lines, "\n"))
end

local function is_allowed(status, expected)
  if expected[status] then return true end
  for _, name in ipairs(STATUSES) do
    if expected[name] == true then return false end
  end
  return status == "OK"
end

--- Calls a function that can fail, and returns its status by name, its error and its result.
--- `expected` has, by status, true for one that the arguments deserve, or "maybe".
function contract.call(game, expected, name, ...)
  local omitted = pick { "error", "state", "nothing" }
  if random(12) > 1 then omitted = "nothing" end
  if omitted == "state" and TAKE_A_STATE[name] then expected.ARGUMENT = true end
  judge.note(("whim_%s(%s), omitting %s"):format(name, written(...), omitted))
  local before = game.handle and (expected.ARGUMENT or expected.NAME or expected.FULL) and state(game)
  local nested, catalogue = game.nested_steps, game.crowd._catalogue
  h.omit(omitted)
  local code, problem, result = h[name](...)
  local status = STATUSES[code] or "OK"
  judge.count(status == "OK")
  if game.tampered then return status, problem, result end
  if not is_allowed(status, expected) then
    judge.find(("whim_%s gave %s: %s"):format(name, status, tostring(problem.message)))
  end
  if problem.message then judge.message(problem.message) end
  local is_refusal = status == "ARGUMENT" or status == "FULL" or status == "NAME"
  -- Before it refuses, a call may apply a reload. A think that finds rows still waiting has been done.
  local is_excused = nested ~= game.nested_steps or catalogue ~= game.crowd._catalogue or expected.may_wait
  if is_refusal and not is_excused and state(game) ~= before then
    judge.find(("whim_%s gave %s, but changed something"):format(name, status))
  end
  return status, problem, result
end

--- A find, unless the claim holds or a script has been at the crowd's private parts.
function contract.check(game, holds, claim)
  if not holds and not game.tampered then judge.find("it is not so that " .. claim) end
end

return contract
