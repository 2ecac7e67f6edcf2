-- Words the faults of a crowd's think (csrc/bind/crowd/crowd_think.c).
local core = require "whim.backend"
local layout = require "whim.crowd.layout"
local loadouts = require "whim.plan.loadout"
local text = require "whim.support.text"

local faults = {}

--- Adds to a fault's record what its words need to know of the crowd.
---@param crowd whim.Crowd
---@param record whim.Fault
function faults.reword(crowd, record)
  local column = crowd._groups.layout.list[record.column_id]
  record.column, record.rows = column and column.name or nil, core.crowd_state(crowd._core)
end

local function message_of(crowd, record)
  local groups, row = crowd._groups, record.row
  local column, where = groups.layout.list[record.column_id], ""
  if column and column.id > 1 and column.domain == layout.EACH_ENTITY then
    local owner = record.target_row > 0
        and (" of %s in row %d"):format(record.position and "the item" or "its target", record.target_row)
      or ""
    where = (", column %s%s"):format(text.quote(column.name), owner)
  end
  faults.reword(crowd, record)
  local message = loadouts.word_fault(crowd._catalogue, record)
  return ("crowd:think: row %d%s: %s"):format(row, where, message)
end

--- The message for a word that a package compares with a bound enum which lacks it, if there is one.
---@param crowd whim.Crowd
---@return string?
function faults.unlisted_word(crowd)
  local first
  for _, program in pairs(crowd._groups.programs) do
    for _, each in ipairs(program.words) do
      if core.crowd_lacks_word(crowd._core, each.column.id, each.word) then
        local message =
          "%s: %s is not among the words that whim_bind_words lists for %s (correct it, or list it)"
        message = message:format(each.place, text.quote(each.word), text.quote(each.column.name))
        first = first and first < message and first or message
      end
    end
  end
  return first
end

--- Passes each fault to `on_error`, or without one, raises the first.
---@param crowd whim.Crowd
---@param records whim.Fault[] the first few
---@param rows integer how many rows had a fault
function faults.report(crowd, records, rows)
  local on_error, messages, seen = crowd._options.on_error, {}, {}
  for i = 1, on_error and #records or 1 do
    local message, row = message_of(crowd, records[i]), records[i].row --[[@as integer]]
    if not seen[message] then messages[#messages + 1] = message end
    if not seen[row] then rows = rows - 1 end
    seen[message], seen[row] = true, true
  end
  if rows > 0 then
    messages[#messages] = ("%s; %d more %s a fault"):format(
      messages[#messages],
      rows,
      rows == 1 and "row has" or "rows have"
    )
  end
  if not on_error then error(messages[1], 0) end
  for _, message in ipairs(messages) do
    on_error(message)
  end
end

return faults
