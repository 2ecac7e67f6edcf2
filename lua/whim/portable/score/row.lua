-- Rows: what one agent remembers between thinks (csrc/core/score/row.h). A crowd's units are rows too.
-- `ended` has a time only for the decisions that have ended, and `lengths` only those that have been read.
local BEST = require("whim.portable.chance.select").BEST
local copy = require "whim.support.merge"

local rows = {}

local floor = math.floor

local NEVER, NO_ENDINGS = -math.huge, {}

local method = {}

function rows.row(loadout, seed, momentum, tolerant, kind, ties_first, cutoff, top)
  -- Rows are made many at a time, and those can share their method.
  if
    not (
      method.kind == kind
      and method.ties_first == ties_first
      and method.cutoff == cutoff
      and method.top == top
    )
  then
    method =
      { kind = kind, ties_first = ties_first, cutoff = cutoff * 1.0, top = top, is_best = kind == BEST }
  end
  return {
    loadout = loadout,
    ended = NO_ENDINGS,
    method = method,
    momentum = momentum * 1.0,
    tolerant = tolerant or false,
    seed = floor(seed),
    current = 0,
    started = 0.0,
    start_rank = 0.0,
    start_share = 0.0,
    finishes = 0,
    switches = 0,
    running = false,
    forced = false,
    busy = false,
  }
end

function rows.row_equip(row, loadout)
  row.loadout = loadout
end

function rows.row_shift(row, from, to)
  row.started = row.started - from + to
  for decision, time in pairs(row.ended) do
    row.ended[decision] = time - from + to
  end
end

--- Keeps the length of a decision's commitment or cooldown, if there is one.
function rows.row_keep(row, decision, length)
  if not length then return end
  row.lengths = row.lengths or {}
  row.lengths[decision] = length * 1.0
end

function rows.row_note_ending(row, decision, time)
  if row.ended == NO_ENDINGS then row.ended = {} end
  row.ended[decision] = time * 1.0
end

--- Moves on to an option of `decision`, which may be 0. The current decision's cooldown begins here.
function rows.row_switch(row, decision, now, cooldown)
  local left = row.current
  if row.lengths then
    row.lengths[left], row.lengths[decision] = nil, nil
  end
  if cooldown and left ~= decision then rows.row_keep(row, left, cooldown) end
  if left ~= 0 and left ~= decision then rows.row_note_ending(row, left, now) end
  row.current = floor(decision)
  row.started = now * 1.0
  row.running = false
  row.forced = false
  row.switches = row.switches + 1
end

function rows.row_finish(row, now, cooldown)
  rows.row_switch(row, 0, now, cooldown)
  row.finishes = (row.finishes + 1) % 4294967296
end

function rows.row_force(row, decision, now, restart, cooldown)
  if restart or decision ~= row.current then rows.row_switch(row, decision, now, cooldown) end
  if row.lengths then row.lengths[decision] = nil end
  row.forced = true
end

function rows.row_read(row)
  local ended = {}
  for decision, time in pairs(row.ended) do
    ended[decision] = time > NEVER and time or nil
  end
  return {
    current = row.current,
    started = row.started,
    rank = row.start_rank,
    share = row.start_share,
    seed = row.seed,
    finishes = row.finishes,
    running = row.running,
    forced = row.forced,
    ended = ended,
    lengths = row.lengths and copy(row.lengths),
  }
end

function rows.row_write(row, state)
  row.ended = next(state.ended) and copy(state.ended) or NO_ENDINGS
  if row.lengths or state.lengths then row.lengths = copy(state.lengths) end
  row.current, row.seed, row.finishes = floor(state.current), floor(state.seed), floor(state.finishes)
  row.running, row.forced = row.current > 0 and state.running, row.current > 0 and state.forced
  row.started, row.start_rank, row.start_share = state.started * 1.0, state.rank * 1.0, state.share * 1.0
end

function rows.row_running(row)
  row.running = true
end

function rows.row_busy(row)
  return row.busy
end

return rows
