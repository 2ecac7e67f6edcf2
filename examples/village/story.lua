-- The village's chronicle. It keeps only the latest lines, so a run of any length fits in memory.
local story = { LINES = 80 }

function story.new()
  return { lines = {}, forgotten = 0 }
end

function story.tell(world, words, ...)
  local log = world.story
  table.insert(log.lines, { tick = world.now, words = words:format(...) })
  if #log.lines > story.LINES then
    table.remove(log.lines, 1)
    log.forgotten = log.forgotten + 1
  end
end

return story
