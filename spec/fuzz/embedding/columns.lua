-- Moves that bind the game's memory. Each array ends with its last row, and is let go as soon as the
-- header allows, so that the sanitizer sees any other read.
local contract = require "spec.fuzz.embedding.contract"
local h = require "whim_h"
local spoil = require "spec.fuzz.spoil"

local mostly, odd_integer, pick, random = contract.mostly, contract.odd_integer, spoil.pick, math.random

local FLOAT, DOUBLE, INT8, UINT8, INT32, UINT32, UINT64, BOOL, ROW = 1, 2, 3, 4, 7, 8, 10, 11, 12
local SIZES = { 4, 8, 1, 1, 2, 2, 4, 4, 8, 8, 1, 4 }
local ONCE_READ = { enemies = true, friends = true, health = true }
local WORDS = { "red", "blue", "", "<whim unit 2>" }

local function array_of(count, kind, offset, stride, value_at)
  local array = h.array(count > 0 and offset + (count - 1) * stride + SIZES[kind] or offset)
  for i = 0, count - 1 do
    h.put(array, offset + i * stride, kind, value_at(i))
  end
  return array
end

-- Gives `right()`, but in a spoilt array an odd value now and then.
local function values(is_spoilt, kind, right)
  return function(i)
    if not is_spoilt or random(6) > 1 then return right(i) end
    return kind <= DOUBLE and spoil.number() or odd_integer(right(i) + 1)
  end
end

local function column_memory(game, kind, is_spoilt)
  local offset, stride = random(0, 3), pick { 0, SIZES[kind], SIZES[kind], 13, 64 }
  local value_at = values(is_spoilt, kind, function(i)
    return kind <= DOUBLE and random(0, 4) / 4 or kind == ROW and i + 1 or random(0, 2)
  end)
  local array = array_of(game.capacity, kind, offset, stride, value_at)
  -- A NaN with the bits of one of the crowd's own tags.
  if is_spoilt and kind == DOUBLE then
    h.put(array, offset + 4, UINT32, 0x7FFF0000 + 0x1000 * random(0, 15))
  end
  return array, offset, stride
end

local function attempt(game, function_name, name, is_list, is_wrong, arrays, ...)
  local handle, is_refused = contract.crowd(game)
  local is_known = false
  for _, column in ipairs(contract.columns(game)) do
    is_known = is_known or column.name == name and column.is_list == is_list
  end
  -- The list that a unit has is a column too, though not one that is described.
  for _, column in ipairs(is_list and {} or contract.columns(game)) do
    is_known = is_known or column.name == name and "maybe"
  end
  -- So is one that a reload has dropped, if it was bound.
  is_known = is_known or ONCE_READ[name or ""] and "maybe"
  local expected = {
    ARGUMENT = is_refused or is_wrong or not name or contract.is_gathered(game),
    NAME = is_known == "maybe" and "maybe" or not is_known,
  }
  if contract.call(game, expected, function_name, handle, name, ...) == "OK" then
    game.arrays[(is_list and "list " or "column ") .. name] = arrays
  end
end

local function bind(game, name, kind, is_careless)
  local array, offset, stride = column_memory(game, kind, is_careless)
  if is_careless then
    array, kind = mostly(array, nil), mostly(kind, pick { 0, -1, ROW + 1, 2 ^ 31 - 1 })
  end
  attempt(game, "bind", name, false, not SIZES[kind], array, array, offset, stride, kind)
end

local function bind_words(game, name, is_careless)
  local kind, count, first =
    is_careless and mostly(UINT8, random(ROW)) or random(INT8, UINT64), random(4), WORDS[1]
  local array, offset, stride = column_memory(game, kind, is_careless)
  if is_careless then
    array, count, first = mostly(array, nil), mostly(count, pick { 0, -1, 2 ^ 22 + 1, 8 }), mostly(first, nil)
  end
  local is_wrong = not array or not first or count < 1 or count > 8 or kind < INT8 or kind > UINT64
  attempt(
    game,
    "bind_words",
    name,
    false,
    is_wrong,
    array,
    array,
    offset,
    stride,
    kind,
    count,
    first,
    WORDS[2],
    WORDS[3],
    WORDS[4]
  )
end

local function integers(count, offset, stride, is_spoilt, most)
  local value_at = values(is_spoilt and random(2) == 1, INT32, function()
    return random(0, math.max(most, 0))
  end)
  return array_of(count, INT32, offset, stride, value_at)
end

local function bind_list(game, name, is_careless)
  local capacity, last_row = game.capacity, h.row_count(game.handle) - 1
  local room, offset, stride = pick { 0, 1, 3, 9, mostly(3, 300) }, random(0, 3), pick { 4, 7, 0 }
  local counts = integers(capacity, offset, stride, is_careless, room)
  local start, slack = 0, 0
  if is_careless then
    start, slack, counts = mostly(0, 2), mostly(0, 2), mostly(counts, nil)
  end
  local is_pool = random(2) == 1
  local size = is_pool and 2 * room or room
  local rows =
    integers(is_pool and size or capacity * room + slack * capacity, start, 4, is_careless, last_row)
  if is_careless then
    rows, size = mostly(rows, nil), mostly(size, pick { -1, -2 ^ 31 })
  end
  local is_wrong = not counts or size < 0 or not rows and size > 0 or rows and start > 0 or false
  if is_pool then
    local starts = integers(capacity, offset, stride, is_careless, room)
    local arrays = { rows, starts, counts }
    attempt(
      game,
      "bind_target_pool",
      name,
      true,
      is_wrong,
      arrays,
      rows,
      start,
      size,
      starts,
      offset,
      counts,
      offset,
      stride
    )
  else
    local arrays, step = { rows, counts }, 4 * room + slack
    attempt(
      game,
      "bind_targets",
      name,
      true,
      is_wrong or slack > 0,
      arrays,
      rows,
      start,
      step,
      size,
      counts,
      offset,
      stride
    )
  end
end

local function any_name(game)
  local columns = contract.columns(game)
  local name = #columns > 0 and pick(columns).name or "health"
  return mostly(name, function()
    return ({ "", "mana", "%s%n", "agent.health", "world", "enemies", ("long "):rep(200) })[random(8)]
  end)
end

local moves = {}

function moves.bind_everything(game)
  for _, column in ipairs(contract.columns(game)) do
    local name = column.name
    if column.is_list then
      bind_list(game, name)
    elseif name == "team" then
      bind_words(game, name)
    elseif not column.is_optional or random(2) == 1 and name ~= "gear" then
      bind(game, name, name == "armed" and BOOL or pick { FLOAT, DOUBLE, DOUBLE, random(UINT64) })
    end
  end
end

function moves.bind(game)
  bind(game, any_name(game), random(ROW), true)
end

function moves.bind_words(game)
  bind_words(game, any_name(game), true)
end

function moves.bind_list(game)
  bind_list(game, random(4) > 1 and pick { "enemies", "friends" } or any_name(game), true)
end

function moves.unbind(game)
  local handle = contract.crowd(game)
  h.unbind(handle)
  if handle then game.arrays = {} end
end

function moves.describe(game)
  local count = #contract.columns(game)
  local index = odd_integer(count)
  local is_there = h.describe_column(game.handle, index) ~= nil
  contract.check(game, is_there == (index >= 0 and index < count), "only its columns are described")
  contract.check(game, not h.describe_column(nil, 0), "NULL has no columns")
end

return moves
