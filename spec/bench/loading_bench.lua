-- Loading must take time in proportion to the package: ten times the decisions, about ten times the time.
local harness = require "spec.bench.harness"
local whim = require "whim"

local SMALL, LARGE, CALLS = 400, 4000, 20000
-- Linear growth gives 1 and quadratic 10. Caches and the collector account for a little over 1.
local LINEAR = { at_most = 1.5 }

local JSON =
  [[{ "name": "job N", "weight": 1.N, "tags": ["work"], "when": "agent.skill > N", "considerations": [
  { "input": "agent.need_N / 100", "curve": { "kind": "logistic", "midpoint": 0.N } },
  { "input": "distance(agent, world.home)", "range": [N, 0] } ] }]]
local LUA = [[{ name = "job N", weight = 1.N, tags = { "work" }, when = "agent.skill > N", considerations = {
  { input = "agent.need_N / 100", curve = { "logistic", midpoint = 0.N } },
  { input = function(agent) return agent.far end, range = { N, 0 } } } }]]

local function file(wrapper, decision, count)
  local decisions = {}
  for i = 1, count do
    decisions[i] = decision:gsub("N", i)
  end
  return wrapper:format(table.concat(decisions, ",\n"))
end

local function loader(wrapper, decision, options)
  return function(count)
    local content = file(wrapper, decision, count)
    return function()
      return whim.load_string(content, options)
    end
  end
end

local from_json = loader('{ "name": "jobs", "decisions": [%s] }', JSON)
local LUA_FILE = 'return whim.package { name = "jobs", decisions = { %s } }'

local function with_brain(count)
  local load = from_json(count)
  return function()
    return whim.brain { packages = { load() } }
  end
end

local function patching(count)
  local package, changes = from_json(count)(), {}
  for i = 1, count do
    changes["job " .. i] = { weight = 2 }
  end
  return function()
    return whim.patch(package, changes)
  end
end

harness.heading(("Loading %d decisions, and the time for each against that of %d"):format(LARGE, SMALL))
for _, case in ipairs {
  { "JSON", from_json },
  { "Lua", loader(LUA_FILE, LUA) },
  { "sandboxed Lua", loader(LUA_FILE, LUA, { sandbox = true }) },
  { "JSON, and a first brain", with_brain },
  { "a patch of them all", patching },
} do
  local small = case[2](SMALL)
  local times = harness.race({
    large = case[2](LARGE),
    -- As many decisions in all, kept as long, so that the collector has the same work.
    small = function()
      local kept = {}
      for i = 1, LARGE / SMALL do
        kept[i] = small()
      end
      return kept
    end,
  }, 3)
  harness.figure(
    ("%s, %s"):format(case[1], harness.time(times.large)),
    times.large / times.small,
    "x",
    LINEAR
  )
end

local function thinker(options)
  local source =
    'return { name = "p", decisions = { { name = "a", when = function(agent) return agent.awake end } } }'
  local brain = whim.brain { agent = { awake = true }, packages = { whim.load_string(source, options) } }
  return function()
    for _ = 1, CALLS do
      brain:think(0)
    end
  end
end

harness.heading "The sandbox"
local times = harness.race {
  sandboxed = thinker { sandbox = true },
  confined = thinker {},
  trusted = thinker { trusted = true },
}
for _, mode in ipairs { "confined", "sandboxed" } do
  harness.speedup(
    ("a think that calls one %s function"):format(mode),
    times[mode] / CALLS,
    "trusted",
    times.trusted / CALLS
  )
end
