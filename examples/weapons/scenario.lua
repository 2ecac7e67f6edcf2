-- A soldier picks a weapon as a fight goes on. The choice itself is weapons.lua.
local whim = require "whim"

local MOMENTS = {
  { range = 90, words = "A figure on the ridge." },
  { range = 22, words = "He is across the yard." },
  { range = 22, indoors = true, words = "The same distance, but in a hall." },
  { range = 16, indoors = true, words = "He edges closer. Not worth a swap." },
  { range = 9, indoors = true, words = "Closer still." },
  { range = 1, indoors = true, words = "He lunges." },
  { range = 6, indoors = true, words = "He backs off." },
  { range = 6, indoors = true, empty = "pistol", words = "Click." },
}

local scenario = { ticks = #MOMENTS }

function scenario.setup(options)
  local soldier = {
    name = "soldier",
    x = 0,
    y = 0,
    enemy = { x = MOMENTS[1].range, y = 0 },
    ammo = { pistol = 12, rifle = 5, grenade = 1 },
  }
  local weapons = whim.load(options.folder .. "/weapons.lua")
  local brain = whim.brain { agent = soldier, packages = { weapons }, seed = options.seed }
  return { soldier = soldier, brain = brain, now = 0 }
end

function scenario.step(state, tick)
  local soldier, moment = state.soldier, MOMENTS[tick]
  if not moment then return false end
  soldier.enemy.x, soldier.indoors, state.now = moment.range, moment.indoors, tick
  if moment.empty then soldier.ammo[moment.empty] = 0 end
  print(("%3d m  %-36s %s"):format(moment.range, moment.words, state.brain:think(tick)))
end

function scenario.summary(state)
  print("\n" .. tostring(state.brain:explain(state.now)))
  print("\n" .. state.brain:why_not(state.now, "pistol"))
end

return scenario
