-- Loading, against whim 0.1.0, and against a tenth as many decisions.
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

local JSON_FILE = '{ "name": "jobs", "decisions": [%s] }'
local LUA_FILE = 'return whim.package { name = "jobs", decisions = { %s } }'
local from_json = loader(JSON_FILE, JSON)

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

-- Loads another whim beside this one.
local function require_from(folder)
  local path, cpath, ours = package.path, package.cpath, {}
  for name, module in pairs(package.loaded) do
    if name:find "^whim" then
      ours[name], package.loaded[name] = module, nil
    end
  end
  package.path = ("%s/lua/?.lua;%s/lua/?/init.lua"):format(folder, folder)
  package.cpath = ("%s/build/%s/?.so"):format(folder, jit and "luajit" or _VERSION:match "[%d.]+")
  local found, other = pcall(require, "whim")
  package.path, package.cpath = path, cpath
  for name, module in pairs(ours) do
    package.loaded[name] = module
  end
  return found and other.backend == whim.backend and other
end

local release = require_from "build/bench/release"
if release then
  harness.heading(("Loading %d decisions"):format(LARGE))
  for _, case in ipairs {
    { "JSON", file(JSON_FILE, JSON, LARGE), { at_least = 3 } },
    { "Lua", file(LUA_FILE, LUA, LARGE), { at_least = 3 } },
    { "JSON with comments", file(JSON_FILE, "// job N\n" .. JSON, LARGE), { at_least = 3 } },
  } do
    local best = {}
    for _ = 1, 7 do
      for _, each in ipairs { whim, release } do
        -- A race of one starts with a collection, so neither pays for the other's garbage.
        local time = harness.race({
          load = function()
            each.load_string(case[2])
          end,
        }, 1).load
        best[each] = math.min(best[each] or time, time)
      end
    end
    harness.speedup(case[1], best[whim], "whim 0.1.0", best[release], case[3])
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

local function actor(options)
  local source = [[return { name = "p", decisions = { { name = "a", action = function(agent, _, run)
    agent.x = agent.x + run.dt
    return "running"
  end } } }]]
  local brain = whim.brain { agent = { x = 0 }, packages = { whim.load_string(source, options) } }
  return function()
    for _ = 1, CALLS do
      brain:update(0)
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
times = harness.race { confined = actor {}, trusted = actor { trusted = true } }
harness.speedup(
  "an update whose confined action reads run",
  times.confined / CALLS,
  "trusted",
  times.trusted / CALLS
)
