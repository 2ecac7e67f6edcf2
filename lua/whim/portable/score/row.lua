-- Rows: all that one agent remembers between thinks (csrc/bind/score/row.c).

local rows = {}

local floor = math.floor

-- Rows share their plan's fresh slots until they change one.
local function write_slot(row, name, decision, value)
  local slots = row[name]
  if slots[decision] == value then return end
  if slots == row.plan.fresh[name] then
    local own = {}
    for i = 1, #slots do
      own[i] = slots[i]
    end
    row[name] = own
  end
  row[name][decision] = value * 1.0
end

local function new(plan, like)
  return {
    plan = plan,
    ended = plan.fresh.ended,
    priorities = plan.fresh.priorities,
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

local method = {}

function rows.row(plan, seed, momentum, tolerant, kind, ties_first, cutoff, top)
  -- Rows are made in batches, and those of a batch can share their method.
  if
    not (
      method.kind == kind
      and method.ties_first == ties_first
      and method.cutoff == cutoff
      and method.top == top
    )
  then
    method = { kind = kind, ties_first = ties_first, cutoff = cutoff * 1.0, top = top }
  end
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
  if time then write_slot(row, "ended", decision, time) end
  return row.ended[decision]
end

function rows.row_prioritize(row, decision, multiplier)
  if multiplier then write_slot(row, "priorities", decision, multiplier) end
  return row.priorities[decision]
end

function rows.row_shift(row, from, to)
  local ended = row.ended
  row.started = row.started - from + to
  for i = 1, #ended do
    write_slot(row, "ended", i, ended[i] - from + to)
  end
end

function rows.row_switch(row, decision, now, finished)
  if row.current ~= 0 and row.current ~= decision then write_slot(row, "ended", row.current, now) end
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
