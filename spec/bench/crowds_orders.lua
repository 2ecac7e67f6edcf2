-- What an engine asks of 20,000 skirmish rows beside a think: rollback, orders for each row, and a few rows.
local harness = require "spec.bench.harness"
local native = not jit and require "crowds_native"
local skirmish = require "spec.bench.skirmish"
local whim = require "whim"

local unpack = table.unpack or unpack

local COUNT, OPTIONAL, BOOST_FRAMES = 20000, 8, 10
local AGENTS, BASE = skirmish.agents(COUNT), whim.package(skirmish.definition "expressions")
local BOOST = { decision = "d9", boost = 1.5, duration = BOOST_FRAMES }

-- Each has a decision with targets and one without, as heavy as the rest but with its fields in another order.
local EXTRAS = {}
for i = 1, OPTIONAL do
  local all = skirmish.definition("expressions").decisions
  local decisions = { all[i % 6 + 1], all[i % 6 + 7] }
  for _, decision in ipairs(decisions) do
    local list = decision.considerations
    list[3].input, list[4].input, decision.name = list[4].input, list[3].input, decision.name .. " of " .. i
  end
  EXTRAS[i] = whim.package { name = "extra " .. i, decisions = decisions }
end

local function new(optional)
  local crowd = whim.crowd { capacity = COUNT, packages = { BASE }, optional = optional, seed = 1 }
  crowd:gather(AGENTS)
  local now = 0
  local function think(rows)
    now = now + 1
    crowd:think(now, rows)
  end
  think()
  return crowd, think
end

local function rows_by_chance(rng, chance, among)
  local rows = {}
  for i = 1, among and #among or COUNT do
    rows[#rows + 1] = rng:chance(chance) and (among and among[i] or i) or nil
  end
  return rows
end

local function memory_in_use()
  collectgarbage()
  collectgarbage()
  return collectgarbage "count" * 1024
end

local function share(label, times, name, most)
  harness.figure(label, times[name] / times.think, " thinks", most and { at_most = most })
end

local function rollback()
  local crowd, think = new()
  local before = memory_in_use()
  local snapshot = crowd:snapshot()
  harness.figure("a snapshot, for each row", (memory_in_use() - before) / COUNT, " bytes", { at_most = 256 })
  local function take()
    crowd:snapshot(snapshot)
  end
  local memory = native and native.snapshot(crowd)
  local times = harness.race {
    whim_rewind = memory and function()
      native.snapshot(crowd, memory, true)
    end or nil,
    whim_snapshot = memory and function()
      native.snapshot(crowd, memory)
    end or nil,
    checksum = function()
      crowd:checksum()
    end,
    rewind = function()
      crowd:rewind(snapshot)
    end,
    snapshot = take,
    -- After a rewind, a think would gather too.
    think = select(2, new()),
  }
  for _, name in ipairs {
    "snapshot",
    "rewind",
    "checksum",
    memory and "whim_snapshot" or nil,
    memory and "whim_rewind" or nil,
  } do
    share(name, times, name, 0.25)
  end
  think()
  harness.figure(
    "allocated by a snapshot over an old one",
    harness.allocated(take),
    " bytes",
    { at_most = 0 }
  )
end

local function alike(count)
  local crowd, think = new(EXTRAS)
  for i = 1, count do
    crowd:enable(nil, EXTRAS[i])
  end
  think()
  return think
end

-- Half the rows hold each optional package by an even chance, so the mean row holds two.
local function differences()
  local rng, crowd, think = whim.rng(1), new(EXTRAS)
  local differing = rows_by_chance(rng, 0.5)
  -- A think's scratch memory grows to fit one block of rows that differ, however many there are.
  for _, on in ipairs { true, false } do
    for _, package in ipairs(EXTRAS) do
      crowd:enable({ unpack(differing, 1, 256) }, package, on)
    end
    think()
  end
  local before = memory_in_use()
  local function frame()
    crowd:add_priority(BOOST, rng:sample(differing, COUNT / 10 / BOOST_FRAMES))
    for _ = 1, COUNT / 100 do
      crowd:enable(differing[rng:random(#differing)], EXTRAS[rng:random(OPTIONAL)], rng:chance(0.5))
    end
    think()
  end
  for _, package in ipairs(EXTRAS) do
    crowd:enable(rows_by_chance(rng, 0.5, differing), package)
  end
  for _ = 1, 2 * BOOST_FRAMES do
    frame()
  end
  local bytes = (memory_in_use() - before) / #differing
  local times = harness.race { frame = frame, think = alike(OPTIONAL), mean = alike(2) }
  share("rows that differ, against all holding all", times, "frame", 1.5)
  harness.figure("the same, against all holding two", times.frame / times.mean, " thinks")
  harness.figure("a row that differs, beyond one that does not", bytes, " bytes", { at_most = 64 })
end

local function grants()
  local rng, crowd = whim.rng(2), new(EXTRAS)
  local rows, options = rows_by_chance(rng, 0.5), { source = 7, duration = 5 }
  local times = harness.race(
    {
      think = select(2, new()),
      list = function()
        crowd:enable(rows, EXTRAS[1], true, options)
      end,
      single = function()
        for i = 1, #rows do
          crowd:enable(rows[i], EXTRAS[2])
        end
      end,
      native = native and function()
        native.grant(crowd, rows, EXTRAS[3].name)
      end or nil,
    },
    nil,
    function()
      for i = 1, 3 do
        crowd:enable(nil, EXTRAS[i], false)
      end
    end
  )
  times.think = times.think / COUNT * #rows
  if native then share("whim_grant, in thinks of its row", times, "native", 1) end
  share("crowd:enable, for each of a list", times, "list", 1)
  share("crowd:enable, for one row", times, "single", 1)
end

local function some_rows()
  local think, rows = select(2, new()), whim.rng(3):sample(rows_by_chance(whim.rng(3), 1), COUNT / 5)
  local sorted = rows_by_chance(whim.rng(3), 0.2)
  local times = harness.race {
    think = think,
    sorted = function()
      think(sorted)
    end,
    shuffled = function()
      think(rows)
    end,
  }
  share("a scattered fifth of the rows", times, "sorted", 0.35)
  share("the same, listed in no order", times, "shuffled", 0.35)
end

harness.heading "Crowds: orders and rollback, for 20,000 rows"
rollback()
differences()
grants()
some_rows()
