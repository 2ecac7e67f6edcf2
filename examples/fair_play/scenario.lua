-- Plain chance beside the kinds that players find fair. Each tick is one try at everything.
local whim = require "whim"

local CHANCE, SHOWN = 0.25, 60
local SHADES = " .:-=+*#%@"

-- A shade for a share from 0 to 1. Only 0 is blank.
local function shade(share)
  local index = 1 + math.ceil(share * (#SHADES - 1))
  return SHADES:sub(index, index)
end

local function new_tally(name, source)
  return { name = name, source = source, strip = "", hits = 0, drought = 0, longest = 0 }
end

local function try(tally, tick)
  local hit = tally.source:next()
  if tick <= SHOWN then tally.strip = tally.strip .. (hit and "X" or ".") end
  tally.hits, tally.drought = tally.hits + (hit and 1 or 0), hit and 0 or tally.drought + 1
  tally.longest = math.max(tally.longest, tally.drought)
end

local function print_tallies(tallies, tries)
  print(("%-68s  rate  most"):format(("A 25%% chance, %d tries"):format(tries)))
  print(("%-68s       misses"):format "")
  for _, tally in ipairs(tallies) do
    local percent = 100 * tally.hits / math.max(tries, 1)
    print(("%-7s %-60s %4.1f%% %5d"):format(tally.name, tally.strip, percent, tally.longest))
  end
end

-- A character is twice as tall as it is wide, so a unit is two columns.
local function shoot(target, x, y)
  local row, column = target[math.floor(y + 0.5)], math.floor(2 * x + 0.5)
  if not row then return end
  row[column] = (row[column] or 0) + 1
  target.most = math.max(target.most, row[column])
end

local function print_targets(targets)
  print "\nBullet spread: rng:random on each axis, and rng:scatter"
  for y = -6, 6 do
    local line = {}
    for _, target in ipairs(targets) do
      for column = -16, 16 do
        table.insert(line, shade((target[y][column] or 0) / target.most))
      end
    end
    print((table.concat(line):gsub(" +$", "")))
  end
end

local function new_target()
  local target = { most = 1 }
  for y = -6, 6 do
    target[y] = {}
  end
  return target
end

-- A drift needs no ticks: it is read at any time, here once a second.
local function print_guard(guard)
  local anger, attention, deeds = "", "", ""
  for second = 1, SHOWN do
    local angry, alert = guard.anger:at(second), guard.attention:at(second)
    anger, attention = anger .. shade(angry), attention .. shade(alert)
    deeds = deeds .. (alert < 0.35 and "z" or angry > 0.5 and "!" or "o")
  end
  print "\nA guard's minute: z dozes, o watches, ! picks a fight"
  print(("anger     %s\nattention %s\n          %s"):format(anger, attention, deeds))
end

return {
  ticks = 4000,

  setup = function()
    local rng = whim.rng()
    local plain = {
      next = function()
        return rng:chance(CHANCE)
      end,
    }
    return {
      rng = rng,
      tries = 0,
      tallies = {
        new_tally("plain", plain),
        new_tally("chance", whim.filter.chance { chance = CHANCE }),
        new_tally("crit", whim.filter.crit { chance = CHANCE }),
      },
      die = whim.filter.integer { min = 1, max = 6 },
      bag = whim.filter.bag { items = { 1, 2, 3, 4, 5, 6 } },
      rolls = { plain = "", integer = "", bag = "" },
      targets = { new_target(), new_target() },
      guard = { anger = whim.drift { period = 20 }, attention = whim.drift { period = 6 } },
    }
  end,

  step = function(state, tick)
    local rng, rolls = state.rng, state.rolls
    state.tries = tick
    for _, tally in ipairs(state.tallies) do
      try(tally, tick)
    end
    if tick <= SHOWN then
      rolls.plain = rolls.plain .. rng:random(6)
      rolls.integer = rolls.integer .. state.die:next()
      rolls.bag = rolls.bag .. state.bag:next()
    end
    shoot(state.targets[1], 7 * rng:random() - 3.5, 7 * rng:random() - 3.5)
    shoot(state.targets[2], rng:scatter(1.6))
  end,

  summary = function(state)
    print_tallies(state.tallies, state.tries)
    local rolls = state.rolls
    print(("\nA die\nplain   %s\ninteger %s\nbag     %s"):format(rolls.plain, rolls.integer, rolls.bag))
    print_targets(state.targets)
    print_guard(state.guard)
  end,
}
