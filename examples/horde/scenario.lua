-- Ten minutes of a level, a second a tick, under the director of director.lua.
local Level = require "level"
local director = require "director"
local whim = require "whim"

local function say(now, words)
  print(("%2d:%02d  %s"):format(math.floor(now / 60), now % 60, words))
end

local function surge(name, site, threat, arrival)
  return function(tally, _, run)
    local spawned = run.world:spawn(site, threat)
    local outcome = spawned and tally.spawned or tally.failed
    outcome[name] = (outcome[name] or 0) + 1
    say(run.now, spawned and arrival or ("(no %s: they are watching the %s)"):format(name, site))
    return spawned
  end
end

local actions = {
  mob = surge("mob", "street", 20, "a mob pours down the street"),
  ambush = surge("ambush", "alley", 10, "an ambush springs from the alley"),
  brute = surge("brute", "roof", 40, "a brute drops from the roof"),
}

function actions.hold_back(tally, _, run)
  tally.quiet = tally.quiet + 1
  say(run.now, "nothing comes")
  return true
end

function actions.await_calm(_, _, run)
  return run.world.threat == 0 or "running"
end

local scenario = { ticks = 600 }

function scenario.setup(options)
  local level = Level.new(options.ticks or scenario.ticks, whim.rng(options.seed):split "level")
  local tally = { spawned = {}, failed = {}, quiet = 0 }
  local run = director:start {
    agent = tally,
    world = level,
    params = { lull = 20 },
    actions = actions,
    seed = options.seed,
  }
  return { level = level, tally = tally, run = run }
end

function scenario.step(state, tick)
  state.level:step(tick)
  state.run:tick(tick)
end

function scenario.summary(state)
  local tally = state.tally
  print("\nsurge    spawned  failed")
  for _, name in ipairs { "mob", "ambush", "brute" } do
    print(("%-8s %7d %7d"):format(name, tally.spawned[name] or 0, tally.failed[name] or 0))
  end
  print(("%-8s %7d"):format("nothing", tally.quiet))
  print("\nThe next pick:\n" .. tostring(state.run:chances "surge"))
end

return scenario
