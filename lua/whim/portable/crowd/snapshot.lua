-- Snapshots and checksums (csrc/bind/crowd/crowd_snapshot.c, csrc/core/crowd/checksum.c).
local KINDS = require "whim.support.holds"
local copy = require "whim.support.merge"
local crowds = require "whim.portable.crowd"
local floats = require "whim.portable.base.floats"
local holds = require "whim.portable.crowd.holds"
local limits = require "whim.support.limits"
local words = require "whim.portable.chance.words"

local snapshots = {}

local WORD, NONE = 4294967296.0, {}
local KEPT = { "thinks", "now", "joined", "holds", "due", "serial", "welcomed", "has_waiting" }

local function copy_units(units)
  local result = {}
  for row, unit in ipairs(units) do
    local state = copy(unit.state)
    state.ended, state.lengths = copy(state.ended), state.lengths and copy(state.lengths)
    result[row] = copy(unit, { state = state, rng = copy(unit.rng) })
  end
  return result
end

function snapshots.crowd_snapshot(crowd, _, extra)
  crowds.check(crowd).snapshots = crowd.snapshots + 1
  local snapshot = { crowd = crowd, edition = crowd.edition, number = crowd.snapshots, extra = extra }
  snapshot.units, snapshot.agents = copy_units(crowd.units), copy(crowd.agents)
  snapshot.gathered = select(5, crowds.crowd_state(crowd))
  for _, key in ipairs(KEPT) do
    snapshot[key] = crowd[key]
  end
  for number in pairs(holds.used_modifiers(crowd)) do
    crowd.saved_at[number] = crowd.snapshots
  end
  crowd.has_dropped = crowd.has_dropped or crowd.snapshots % limits.kept_snapshots == 0
  return snapshot
end

function snapshots.crowd_rewind(crowd, snapshot)
  local misfit = snapshot.crowd ~= crowds.check(crowd) and "foreign"
    or snapshot.edition ~= crowd.edition and "packages"
    or snapshot.number <= crowd.last_spoilt and "old"
    or #snapshot.units ~= #crowd.units and "size"
    or snapshot.gathered ~= select(5, crowds.crowd_state(crowd)) and "filling"
  if misfit then return misfit, #snapshot.units end
  local units, agents, by_serial = copy_units(snapshot.units), copy(snapshot.agents), {}
  for _, unit in ipairs(units) do
    by_serial[unit.serial] = unit
  end
  for _, key in ipairs(KEPT) do
    crowd[key] = snapshot[key]
  end
  crowd.units, crowd.agents, crowd.by_serial, crowd.groups = units, agents, by_serial, crowds.new_cache()
  crowd.departures, crowd.stale, crowd.has_dropped = crowd.departures + 1, true, true
  return nil, snapshot.extra
end

local function mix(sum)
  return words.mix(sum % WORD) * 1.0
end

local function salt(place)
  return words.multiply(2654435769, place % WORD) * 1.0
end

local function make_odd(word)
  return word - word % 2 + 1
end

local function weigh(word, place)
  return words.multiply(word % WORD, make_odd(mix(salt(place))))
end

local function fold_number(number)
  local exponent, fraction = floats.fields(math.abs(number * 1.0), 1023, 52)
  local low = fraction % WORD
  local high = (number < 0 and 2 ^ 31 or 0) + exponent * 2 ^ 20 + (fraction - low) / WORD
  return words.multiply(low, 739982445) + words.fold(high, 16)
end

local function mix_number(number, added)
  return mix(fold_number(number) + added)
end

local function fold_text(text)
  local hash = #text * 1.0
  for i = 1, #text do
    hash = (hash * 435 + text:byte(i)) % WORD
  end
  return hash
end

local PLAIN = { ["nil"] = 2, ["false"] = 3, ["true"] = 4 }

local function fold(state, value)
  if type(value) == "number" then return fold_number(value) end
  if type(value) == "string" then
    local serial = value:match "^<whim unit (%d+)>$"
    return serial and serial % WORD + salt(1) or fold_text(value)
  end
  return (value == nil or type(value) == "boolean") and salt(PLAIN[tostring(value)])
    or state.row_of[value]
    or 0
end

local function fold_modifier(state, modifier)
  local sum = fold(state, modifier.match) + mix(fold(state, modifier.target))
  return modifier.label and mix(sum) + fold(state, modifier.label) or sum
end

local function sum_holds(state, list)
  local crowd, sum, place = state.crowd, 0, 0
  for _, hold in ipairs(list) do
    local kind, since, duration = hold[1], hold[4], hold[5]
    local modifier = kind ~= KINDS.RETRY and kind ~= KINDS.PENALTY and crowd.modifiers[hold[2]]
    local of = modifier and fold_modifier(state, modifier) or kind == KINDS.RETRY and state.digests[hold[2]]
    if of and not crowds.has_passed(since, duration, crowd.now) then
      local has_place = kind == KINDS.GRANT or kind == KINDS.PRIORITY
      place = has_place and place + 1 or place
      local own = mix(of + salt(kind + (has_place and 8 * place or 0)))
      sum = sum + mix(fold(state, hold[3]) + own) + (since and mix_number(since, own + salt(1)) or 0)
      sum = (sum + (duration and mix_number(duration, own + salt(2)) or 0)) % WORD
    end
  end
  return sum
end

local function sum_option(state, unit)
  local row = unit.state
  local sum = state.digests[row.current]
    + weigh((row.running and 1 or 0) + (row.forced and 2 or 0), 13)
    + weigh(fold_number(row.started), 8)
    + weigh(fold_number(unit.score), 9)
    + weigh(fold(state, unit.key), 10)
  if row.forced then return sum end
  return sum + weigh(fold_number(row.start_rank), 11) + weigh(fold_number(row.start_share), 12)
end

local function sum_times(state, row)
  local sum = 0
  for id, time in pairs(row.ended) do
    sum = sum + words.multiply((fold_number(time) - fold_number(-math.huge)) % WORD, state.digests[id] or 0)
  end
  for id, length in pairs(row.lengths or NONE) do
    local counts = (row.ended[id] or -math.huge) > -math.huge or id == row.current
    sum = sum + (counts and state.digests[id] and mix_number(length, state.digests[id]) or 0)
  end
  return sum
end

function snapshots.crowd_checksum(crowd)
  local state = { crowd = crowds.check(crowd), row_of = {}, digests = {} }
  for row, agent in ipairs(crowd.agents) do
    state.row_of[agent] = row
  end
  for id, known in ipairs(crowd.ids) do
    state.digests[id] = crowd.catalogue.locals[id] and make_odd(mix(fold_text(known.name)))
  end
  local common = sum_holds(state, crowd.holds)
  local total = common + mix_number(crowd.now, salt(1)) + mix_number(crowd.joined, salt(2))
  for row, unit in ipairs(crowd.units) do
    local sum = weigh(fold_number(unit.serial), 1) + weigh(unit.state.seed, 2)
    sum = sum + weigh(unit.state.finishes, 3) + sum_times(state, unit.state)
    for i = 1, 4 do
      sum = sum + weigh(unit.rng[i], 3 + i)
    end
    sum = sum + (state.digests[unit.state.current] and sum_option(state, unit) or 0)
    total = (total + mix(sum + (unit.holds and sum_holds(state, unit.holds) or common) + salt(row))) % WORD
  end
  return math.floor(total % WORD)
end

return snapshots
