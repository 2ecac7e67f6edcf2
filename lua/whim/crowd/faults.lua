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

--- A fault's message, and the name of the column that it is about, if any.
---@param place string
---@param crowd whim.Crowd
---@param record whim.Fault
---@param first integer what the reader calls the first row
---@return string
---@return string?
function faults.message(place, crowd, record, first)
  local column, where = crowd._groups.layout.list[record.column_id], nil
  if column and column.id > 1 and column.domain == layout.EACH_ENTITY then
    local whose = record.position and "the item" or "its target"
    local owner = record.target_row > 0 and (" of %s in row %d"):format(whose, record.target_row - 1 + first)
    where = (", column %s%s"):format(text.quote(column.name), owner or "")
  end
  faults.reword(crowd, record)
  local message = loadouts.word_fault(crowd._catalogue, record)
  return ("%s: row %d%s: %s"):format(place, record.row - 1 + first, where or "", message),
    where and record.column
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
    local message, row = faults.message("crowd:think", crowd, records[i], 1), records[i].row --[[@as integer]]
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
