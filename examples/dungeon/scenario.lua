-- A cave, and a dungeon that goes one level deeper each tick.
local new_level = require "rogue"
local whim = require "whim"

local function print_level(level, depth)
  print(("\nDepth %d: @ hero, > stairs, * gold, ^ trap, A-Z monsters, !?:)]=/ items"):format(depth))
  for _, row in ipairs(level.tiles) do
    print((table.concat(row):gsub(" +$", "")))
  end
end

local function print_counts(levels)
  print "\ndepth  rooms  gold  monsters  items  traps"
  for depth, level in ipairs(levels) do
    local has = level.counts
    local things = ("%4d  %8d  %5d  %5d"):format(
      has.gold or 0,
      has.monsters or 0,
      has.items or 0,
      has.traps or 0
    )
    print(("%5d  %5d  %s"):format(depth, #level.rooms, things))
  end
end

return {
  ticks = 12,

  setup = function(options)
    local rng = whim.rng(options.seed)
    local cave = whim.carve { width = 78, height = 20, coverage = 0.4, rng = rng:split "cave" }
    return { rng = rng, cave = cave, levels = {} }
  end,

  -- Each depth has a stream of its own, so a level is the same whichever were visited before it.
  step = function(state, depth)
    state.levels[depth] = new_level(state.rng:split(depth), depth)
  end,

  summary = function(state)
    print "A cave: 40% floor, all of it connected"
    print(state.cave:to_text { ramp = " #" })
    local deepest = #state.levels
    if deepest == 0 then return end
    print_level(state.levels[deepest], deepest)
    print_counts(state.levels)
  end,
}
