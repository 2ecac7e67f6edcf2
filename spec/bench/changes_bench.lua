-- What it costs when packages, grants, priorities and retries come and go.
local harness = require "spec.bench.harness"
local skirmish = require "spec.bench.skirmish"
local whim = require "whim"

local BRAINS, OPTIONAL, ROUNDS = 200, 12, 50

local function memory_in_use()
  collectgarbage()
  collectgarbage()
  return collectgarbage "count" * 1024
end

-- Decisions of the skirmish in turn, each with a range of its own, so that no two share work.
local made = 0
local function package_of(count)
  local decisions = {}
  for i = 1, count do
    local all = skirmish.definition("expressions").decisions
    made = made + 1
    decisions[i] = all[made % #all + 1]
    decisions[i].name = "d" .. made
    for _, consideration in ipairs(decisions[i].considerations) do
      consideration.range = { 0, 100 + made / 100 }
    end
  end
  return whim.package { name = "p" .. made, decisions = decisions }
end

local function toggling()
  local agents, rng, now = skirmish.agents(BRAINS), whim.rng(1), 0
  local packages, optional, held, brains = { package_of(16) }, {}, {}, {}
  for k = 1, OPTIONAL do
    optional[k] = package_of(2)
  end
  local function play(changes)
    for _ = 1, ROUNDS do
      now = now + 1
      for i, brain in ipairs(brains) do
        if changes then
          local k = rng:random(OPTIONAL)
          brain[held[i][k] and "remove_package" or "add_package"](brain, optional[k])
          held[i][k] = not held[i][k]
        end
        brain:think(now)
      end
    end
  end
  for i = 1, BRAINS do
    held[i] = {}
  end
  local before = memory_in_use()
  for i, agent in ipairs(agents) do
    brains[i] = whim.brain { agent = agent, packages = packages, seed = i }
  end
  local times = harness.race({
    changing = function()
      play(true)
    end,
    steady = function()
      play(false)
    end,
  }, 5)
  local kilobytes = (memory_in_use() - before) / BRAINS / 1024
  harness.figure(
    "a change and its think, in steady thinks",
    times.changing / times.steady,
    "x",
    { at_most = 20 }
  )
  harness.figure("a brain, with its share of the plans", kilobytes, " KB", { at_most = 8 })
end

local function many_packages()
  local list, agent = {}, skirmish.agents(20)[1]
  for i = 1, 1000 do
    local need = { input = "agent.hunger", range = { 0, 100 + i } }
    list[i] =
      whim.package { name = "mod " .. i, decisions = { { name = "d" .. i, considerations = { need } } } }
  end
  local brain, start = whim.brain { agent = agent, seed = 1 }, os.clock()
  for i, package in ipairs(list) do
    brain:add_package(package)
    brain:think(i)
  end
  harness.figure("1,000 packages, with a think between", os.clock() - start, " s", { at_most = 1 })
end

local TAVERN = whim.package { name = "tavern", decisions = { { name = "drink" } } }
local HUNT = whim.package {
  name = "hunt",
  decisions = {
    {
      name = "chase",
      targets = "agent.prey",
      retry = 1e9,
      action = function()
        return "failure"
      end,
    },
  },
}

local function hunter()
  return whim.brain { agent = { prey = { { id = 0 } } }, packages = { HUNT }, seed = 1 }
end

local function granted(count)
  local brain = hunter()
  for source = 1, count do
    brain:add_package(TAVERN, { source = source })
  end
  brain:think(0)
  return brain
end

-- Each gives the work for a count.
local GROWTH = {
  {
    "grants from %d sources",
    5000,
    function(count)
      return function()
        granted(count)
      end
    end,
  },
  {
    "restoring %d grants",
    5000,
    function(count)
      local data = granted(count):save()
      return function()
        hunter():restore(data, { packages = { TAVERN } })
      end
    end,
  },
  {
    "%d priorities on targets",
    3000,
    function(count)
      return function()
        local brain = hunter()
        for id = 1, count do
          brain:add_priority { target = { id = id }, boost = 2 }
        end
        brain:think(0)
      end
    end,
  },
  {
    "%d named priorities, a think between",
    1000,
    function(count)
      return function()
        local brain = hunter()
        for i = 1, count do
          brain:add_priority { name = "p" .. i, decision = "chase", boost = 1.0001, duration = 1e6 }
          brain:think(i)
        end
      end
    end,
  },
  {
    "resetting %d rows that had a package of their own",
    1000,
    function(count)
      return function()
        local crowd = whim.crowd { capacity = count, optional = { TAVERN } }
        crowd:resize(count)
        for row = 1, count do
          crowd:enable(row, TAVERN)
        end
        for row = 1, count do
          crowd:reset(row)
        end
        crowd:think(0)
      end
    end,
  },
  {
    "%d updates that leave a retry",
    2000,
    function(count)
      return function()
        local brain = hunter()
        for i = 1, count do
          brain.agent.prey[1] = { id = i }
          brain:update(i)
        end
      end
    end,
  },
}

harness.heading "Packages that come and go: 200 brains of 40 decisions, 24 of them in 12 optional packages"
toggling()
many_packages()

harness.heading "The time for ten times as many"
for _, case in ipairs(GROWTH) do
  local label, count, work_for = case[1], case[2], case[3]
  local times = harness.race({ few = work_for(count), many = work_for(10 * count) }, 3)
  local n_log_n = math.ceil(10 * math.log(10 * count) / math.log(count))
  harness.figure(
    label:format(count) .. ", " .. harness.time(times.few),
    times.many / times.few,
    "x",
    { at_most = n_log_n }
  )
end
