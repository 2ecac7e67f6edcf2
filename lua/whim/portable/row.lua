-- Rows: all that one agent remembers between thinks (csrc/bind/row.c).
local rows = {}

local floor = math.floor

local function new(plan, like)
  local ended, priorities = {}, {}
  for i = 1, #plan.decisions do
    ended[i], priorities[i] = -math.huge, 1.0
  end
  return {
    plan = plan,
    ended = ended,
    priorities = priorities,
    method = like.method,
    momentum = like.momentum,
    tolerant = like.tolerant,
    seed = like.seed,
    current = 0,
    started = like.started or 0.0,
    start_rank = like.start_rank or 0.0,
    start_share = like.start_share or 0.0,
    finishes = like.finishes or 0,
    running = like.running or false,
    busy = false,
  }
end

function rows.row(plan, seed, momentum, tolerant, kind, ties_first, cutoff, top)
  local method = { kind = kind, ties_first = ties_first, cutoff = cutoff * 1.0, top = top }
  return new(
    plan,
    { seed = floor(seed), momentum = momentum * 1.0, tolerant = tolerant or false, method = method }
  )
end

function rows.row_move(row, plan, current)
  local moved = new(plan, row)
  moved.current = floor(current)
  return moved
end

function rows.row_ended(row, decision, time)
  if time then row.ended[decision] = time * 1.0 end
  return row.ended[decision]
end

function rows.row_prioritize(row, decision, multiplier)
  if multiplier then row.priorities[decision] = multiplier * 1.0 end
  return row.priorities[decision]
end

function rows.row_shift(row, from, to)
  local ended = row.ended
  row.started = row.started - from + to
  for i = 1, #ended do
    ended[i] = ended[i] - from + to
  end
end

function rows.row_switch(row, decision, now, finished)
  if row.current ~= 0 and row.current ~= decision then row.ended[row.current] = now * 1.0 end
  row.current, row.started, row.running = floor(decision), now * 1.0, false
  if finished then row.finishes = (row.finishes + 1) % 4294967296 end
end

function rows.row_read(row)
  return row.current, row.started, row.start_rank, row.start_share, row.seed, row.finishes, row.running
end

function rows.row_write(row, current, started, start_rank, start_share, seed, finishes, running)
  row.current, row.seed, row.finishes, row.running =
    floor(current), floor(seed), floor(finishes), running or false
  row.started, row.start_rank, row.start_share = started * 1.0, start_rank * 1.0, start_share * 1.0
end

function rows.row_running(row)
  row.running = true
end

function rows.row_busy(row)
  return row.busy
end

return rows
