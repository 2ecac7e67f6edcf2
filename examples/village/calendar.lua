-- A tick is a quarter of an hour, and tick 0 is six in the morning of day 1.
local calendar = { DAY = 96 }

function calendar.day(tick)
  return math.floor((tick + 24) / calendar.DAY) + 1
end

function calendar.hour(tick)
  return (tick + 24) % calendar.DAY / 4
end

function calendar.clock(tick)
  return ("%02d:%02d"):format(math.floor(calendar.hour(tick)), tick % 4 * 15)
end

return calendar
