-- A base game with a JSON mod, and a Lua mod that patches it. A modder edits the first while the
-- game runs, with a slip and then without. The game is saved, and at the end loaded and played again.
local ModList = require "mod_list"
local camp = require "camp"
local whim = require "whim"

local FILES = { "mods/fishing.json", "mods/tall_tales.lua" }
-- By tick. They are made to the text as it is read, so the files stay as they are.
local EDITS = { [40] = '"weight": 0,9', [50] = '"weight": 1.9' }
local SAVE_TICK = 70

local scenario = { ticks = 120 }

local function packages_of(state)
  local packages = { state.base }
  for i, package in ipairs(state.mods.packages) do
    packages[i + 1] = package
  end
  return packages
end

function scenario.setup(options)
  local state = { base = whim.load(options.folder .. "/settler.lua") }
  state.mods = ModList.new(FILES, function(name)
    local file = assert(io.open(options.folder .. "/" .. name, "rb"))
    local text = file:read "*a"
    file:close()
    return state.edit and text:gsub('"weight": [0-9.]+', state.edit) or text
  end)
  state.game = camp.new(packages_of(state), options.seed)
  return state
end

function scenario.step(state, tick)
  state.edit, state.tick = EDITS[tick] or state.edit, tick
  local news = state.mods:refresh()
  if news then print(("Tick %d: %s\n%s\n"):format(tick, news, camp.tally(state.game))) end
  camp.step(state.game, tick)
  if tick == SAVE_TICK then state.save = camp.save(state.game) end
end

function scenario.summary(state)
  print("At the end:\n" .. camp.tally(state.game))
  if not state.save then return end
  local loaded = camp.load(packages_of(state), state.save)
  for tick = SAVE_TICK + 1, state.tick do
    camp.step(loaded, tick)
  end
  print(
    ("\nLoaded from the save of tick %d, and played to the end again:\n%s"):format(
      SAVE_TICK,
      camp.tally(loaded)
    )
  )
end

return scenario
