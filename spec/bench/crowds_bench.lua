-- Crowds on the skirmish workload, beside the same decisions written as plain Lua closures.

-- crowds_native calls whim.h, so the core has to be loaded globally, before `require` loads it.
if not jit then assert(package.loadlib(package.searchpath("whim.core", package.cpath), "*")) end

local harness = require "spec.bench.harness"
local skirmish = require "spec.bench.skirmish"
local whim = require "whim"
local widths = require "spec.support.widths"
local rotate = require("spec.bench.brain_race").rotate

local COUNT = 20000
local PACKAGE = whim.package(skirmish.definition "expressions")
local WIDTHS = widths.ALL
local TARGETS = { avx2 = jit and 11 or 42, avx512 = jit and 15 or 60 }

local now = 0

local function think(crowd)
  now = now + 1
  crowd:think(now)
end

local function gathered(agents)
  local crowd = whim.crowd { capacity = #agents, packages = { PACKAGE }, seed = 1 }
  crowd:gather(agents)
  think(crowd)
  return crowd
end

local function check_agreement(agents, crowd, baseline)
  for i, agent in ipairs(agents) do
    local name, target, score = crowd:choice(i)
    local plain_name, plain_target, plain_score = baseline(agent)
    assert(name == plain_name and target == plain_target and math.abs(score - plain_score) < 1e-9)
  end
end

local function race(label, options, least)
  local agents, baseline = skirmish.agents(COUNT, options.scattered), skirmish.baseline()
  local crowd = gathered(agents)
  local times = harness.race({
    whim = function()
      if options.gathering then crowd:gather(agents) end
      think(crowd)
    end,
    plain = function()
      for i = 1, COUNT do
        baseline(agents[i])
      end
    end,
  }, nil, options.changing and function()
    rotate(agents)
    crowd:gather(agents)
  end)
  think(crowd)
  check_agreement(agents, crowd, baseline)
  harness.speedup(label, times.whim / COUNT, "plain Lua", times.plain / COUNT, least and { at_least = least })
end

local function growth(label, scattered)
  local small, large =
    gathered(skirmish.agents(COUNT, scattered)), gathered(skirmish.agents(50 * COUNT, scattered))
  local times = harness.race({
    small = function()
      for _ = 1, 50 do
        think(small)
      end
    end,
    large = function()
      think(large)
    end,
  }, 5)
  harness.figure(label, times.large / times.small, "x", { at_most = 1.5 })
end

local function threads()
  local time_frame, agents = require("crowds_native").time_frame, skirmish.agents(5 * COUNT)
  local crowds, best = { gathered(agents), gathered(agents) }, { math.huge, math.huge }
  local least_busy = { math.huge, math.huge }
  for round = 1, 60 do
    if round % 20 == 0 then rotate(agents) end
    now = now + 1
    for count, crowd in ipairs(crowds) do
      if round % 20 == 0 then crowd:gather(agents) end
      local elapsed, busy = time_frame(crowd, now, count)
      best[count], least_busy[count] = math.min(best[count], elapsed), math.min(least_busy[count], busy)
    end
  end
  for row = 1, #agents do
    local name, target, score = crowds[1]:choice(row)
    local its_name, its_target, its_score = crowds[2]:choice(row)
    assert(name == its_name and target == its_target and score == its_score)
  end
  harness.speedup(
    "100,000 rows on two threads, same results",
    best[2],
    "one thread",
    best[1],
    { at_least = 1.7 }
  )
  harness.speedup("the same, by the busier thread's own time", least_busy[2], "one thread", least_busy[1])
end

local function memory_in_use()
  collectgarbage()
  collectgarbage()
  return collectgarbage "count" * 1024
end

local function memory()
  local agents = skirmish.agents(5 * COUNT)
  local before = memory_in_use()
  local crowd = gathered(agents)
  harness.figure("a gathered row", (memory_in_use() - before) / #agents, " bytes")
  local allocated = harness.allocated(function()
    crowd:gather(agents)
    think(crowd)
  end)
  harness.figure("allocated by a steady gather and think", allocated, " bytes", { at_most = 0 })
end

harness.heading("Crowds: one row's think of 12 decisions and 54 options, with " .. widths.USUAL)
race("think", {}, TARGETS[widths.USUAL])
race("think, scattered enemies", { scattered = true }, TARGETS[widths.USUAL])
race("think, all needs change every time", { changing = true }, not jit and 80 or TARGETS[widths.USUAL])
race("gather and think", { gathering = true }, not jit and 22 or nil)
race("gather and think, scattered enemies", { gathering = true, scattered = true })
race("gather and think, all needs change", { gathering = true, changing = true }, not jit and 40 or nil)
for i = #WIDTHS - 1, 1, -1 do
  widths.use(WIDTHS[i])
  race("think, with " .. WIDTHS[i], {}, TARGETS[WIDTHS[i]])
  if WIDTHS[i] == "avx2" then
    race("the same, all needs change", { changing = true }, not jit and 80 or nil)
    race("that, with its gather", { gathering = true, changing = true }, not jit and 40 or nil)
  end
end
widths.use(widths.USUAL)
memory()
if not jit then
  threads()
  growth("time a row at 1,000,000 rows, over 20,000", false)
  growth("the same, with scattered enemies", true)
end
require "spec.bench.crowds_orders"
