-- truths.lua EXAMPLES NAME: plays an example with no recorder, and prints as JSON what the page must agree with.
local json = require "whim.tools.json"
local scenarios = require "whim.tools.scenario"

local examples, name, say = arg[1], arg[2], print
_G.print = function() end

local scenario, state, ticks = scenarios.start(("%s/%s/scenario.lua"):format(examples, name), 1)
local truths, now = {}, 0

-- By example: what to note after each tick.
local AFTER = {}

function AFTER.horde()
  truths[now] = {}
  for i, row in ipairs(state.run:chances "surge") do
    truths[now][i] = row.chance
  end
end

function AFTER.stealth()
  truths[now] = {}
  for i, guard in ipairs(state.guards) do
    local holders = state.thief and state.claims:holders(state.thief, "attack") or {}
    truths[now][i] = { name = guard.name, holds = holders[1] == guard, sees = guard.sees }
  end
end

for _, guard in ipairs(name == "stealth" and state.guards or {}) do
  local update = guard.brain.update
  function guard.brain.update(...)
    guard.sees = state.thief and state.walls:sees(guard, state.thief)
    return update(...)
  end
end

for _, player in ipairs(name == "rts" and state or {}) do
  local act = player.ai.act
  function player.ai.act(ai)
    local leaf, outcome = act(ai)
    if outcome == "done" then table.insert(truths, { name = player.name, tick = now, leaf = leaf }) end
    return leaf, outcome
  end
end

for tick = 1, ticks do
  now = tick
  local goes_on = scenario.step(state, tick)
  if AFTER[name] then AFTER[name]() end
  if goes_on == false then break end
end
say(json.encode(truths))
