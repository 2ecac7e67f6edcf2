-- The story so far, and a table of who spent time on what.
local calendar = require "calendar"

local function add_story(lines, log)
  if log.forgotten > 0 then
    lines[#lines + 1] = ("(%d earlier lines are forgotten.)\n"):format(log.forgotten)
  end
  local today
  for _, line in ipairs(log.lines) do
    local day = calendar.day(line.tick)
    if day ~= today then lines[#lines + 1] = ("%sDay %d"):format(today and "\n" or "", day) end
    today = day
    lines[#lines + 1] = ("  %s  %s"):format(calendar.clock(line.tick), line.words)
  end
end

-- Decisions come from what was done, so a mod's new ones show up by themselves.
local function tally(villagers)
  local trades, by_name, decisions, totals = {}, {}, {}, {}
  for _, villager in ipairs(villagers) do
    local trade = by_name[villager.trade] or { name = villager.trade, people = 0, spent = {} }
    if trade.people == 0 then trades[#trades + 1] = trade end
    by_name[trade.name], trade.people = trade, trade.people + 1
    for decision, ticks in pairs(villager.spent) do
      if not totals[decision] then decisions[#decisions + 1] = decision end
      totals[decision] = (totals[decision] or 0) + ticks
      trade.spent[decision] = (trade.spent[decision] or 0) + ticks
    end
  end
  table.sort(decisions, function(a, b)
    return totals[a] > totals[b] or totals[a] == totals[b] and a < b
  end)
  return trades, decisions
end

-- Rounded here, because Luas round a half differently when they format it.
local function percent(part, whole)
  if not part then return "-" end
  local tenths = math.floor(1000 * part / whole + 0.5)
  return ("%d.%d%%"):format(math.floor(tenths / 10), tenths % 10)
end

local function add_table(lines, world)
  local trades, decisions = tally(world.villagers)
  local heading = "\nTime spent"
  for _, trade in ipairs(trades) do
    heading = heading
      .. ("%12s"):format(("%d %s%s"):format(trade.people, trade.name, trade.people > 1 and "s" or ""))
  end
  lines[#lines + 1] = heading
  for _, decision in ipairs(decisions) do
    local row = ("  %-8s"):format(decision)
    for _, trade in ipairs(trades) do
      row = row .. ("%12s"):format(percent(trade.spent[decision], trade.people * world.now))
    end
    lines[#lines + 1] = row
  end
end

return function(world)
  local lines = {}
  add_story(lines, world.story)
  add_table(lines, world)
  return table.concat(lines, "\n")
end
