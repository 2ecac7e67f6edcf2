-- Moves that take snapshots, and go back to them after whatever the other moves have done.
local contract = require "spec.fuzz.embedding.contract"
local h = require "whim_h"
local spoil = require "spec.fuzz.spoil"

local call, check, mostly = contract.call, contract.check, contract.mostly
local pick, random = spoil.pick, math.random

local function remembered(game)
  local lines = { h.checksum(game.handle) }
  for row = 0, h.row_count(game.handle) - 1 do
    local decision, target, _, _, _, score = h.choice_of(game.handle, row)
    lines[#lines + 1] = ("%d %d %.17g"):format(decision, target, score)
  end
  return table.concat(lines, "\n")
end

-- A crowd that has run actions is refused, and a reload may raise the size.
local function take(game)
  local handle, is_refused = contract.crowd(game)
  local needed, offset = h.snapshot_size(game.handle), random(0, 7)
  local room = mostly(needed + pick { 0, 0, 500 }, random(0, needed - 1))
  local array = mostly(h.array(offset + room), nil)
  local expected = { ARGUMENT = is_refused or not array or "maybe" }
  if call(game, expected, "snapshot", handle, array, offset, room) ~= "OK" then return nil end
  local size = h.snapshot_size(handle)
  check(game, size <= room, "a snapshot fits its memory")
  if size > room then return nil end
  local rows, state = h.row_count(handle), remembered(game)
  return { array = array, offset = offset, size = size, room = room, rows = rows, state = state }
end

local moves = {}

function moves.snapshot(game)
  table.insert(game.snapshots, take(game) or game.snapshots[1] or false)
end

function moves.rewind(game)
  local old = game.snapshots[1] ~= nil and pick(game.snapshots)
  if not old then return moves.snapshot(game) end
  if random(4) > 1 then h.resize(game.handle, old.rows) end
  local handle, is_refused = contract.crowd(game)
  local size = mostly(pick { old.size, old.room }, random(0, old.size - 1))
  local place, bits = old.offset + random(0, old.size - 1), random(5) == 1 and random(255) or 0
  local is_wrong = is_refused or size < old.size or bits ~= 0 or h.row_count(handle) ~= old.rows
  h.flip(old.array, place, bits)
  local status = call(game, { ARGUMENT = is_wrong or "maybe" }, "rewind", handle, old.array, old.offset, size)
  h.flip(old.array, place, bits)
  check(
    game,
    status ~= "OK" or remembered(game) == old.state,
    "a rewind brings back the checksum and the choices"
  )
end

local function play(game)
  for frame = 0, 2 do
    h.begin(game.handle, game.now + frame)
    h.think(game.handle, pick(game.workers), 0, h.row_count(game.handle))
    h["end"](game.handle)
    h[frame == 1 and "fail" or "finish"](game.handle, 0)
  end
  return remembered(game)
end

function moves.replay(game)
  local old, nested, raises = not game.is_nested and take(game), game.nested_steps, game.raises
  if not old then return end
  -- After a rewind a gathered crowd reads its units again, so both runs start from one.
  local outcomes = {}
  for i = 1, 2 do
    local status = h.rewind(game.handle, old.array, old.offset, old.size)
    outcomes[i] = play(game)
    if nested ~= game.nested_steps or raises ~= game.raises then return end
    check(game, status == 0, "a fresh snapshot is taken back")
  end
  check(game, outcomes[1] == outcomes[2], "the same frames after a rewind end the same way")
end

return moves
