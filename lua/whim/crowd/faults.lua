-- Words the faults of a crowd's think (csrc/bind/crowd/crowd_think.c).
local core = require "whim.backend"
local fault = require "whim.expression.fault"
local layout = require "whim.crowd.layout"
local packages = require "whim.package.class"
local text = require "whim.support.text"

local faults = {}

local FOUND, ROW, COLUMN, TROUBLE, TARGET_ROW = 6, 8, 9, 10, 11
local UNBOUND_COLUMN, UNBOUND_LIST, BROKEN_LIST, STRAY_TARGET = 1, 2, 3, 4

local function describe(crowd, record, column)
  local trouble, name = record[TROUBLE], text.quote(column and column.name or "?")
  if trouble == UNBOUND_COLUMN and column and column.domain == layout.EACH_PAIR then
    return "only gather can call a function of the target (write it as an expression)"
  elseif trouble == UNBOUND_COLUMN then
    return ("the column is not bound, and has no value here (fill crowd:column(%s), or gather)"):format(name)
  elseif trouble == UNBOUND_LIST then
    return ("the list is not bound (call crowd:link(%s, row, rows), or gather)"):format(name)
  elseif trouble == BROKEN_LIST then
    return "the list does not lie within its array (check its start and its count)"
  elseif trouble == STRAY_TARGET then
    local message = "the target is row %s, but the crowd has %d rows (link it again)"
    return message:format(text.number(record[FOUND]), (core.crowd_state(crowd._core)))
  end
  return "a crowd cannot call __eq (compare a field, such as an id)"
end

--- Makes a record of a trouble read as one of something raised.
---@param crowd whim.Crowd
---@param record any[]
function faults.reword(crowd, record)
  if record[TROUBLE] and record[TROUBLE] > 0 then
    record[FOUND] = describe(crowd, record, crowd._cohorts.layout.list[record[COLUMN]])
  end
end

local function message_of(crowd, record)
  local cohorts, row = crowd._cohorts, record[ROW]
  local link = cohorts.list[select(4, core.crowd_unit(crowd._core, row))].program.link
  local term, column, where = link.terms[record[2]], cohorts.layout.list[record[COLUMN]], ""
  if column and column.id > 1 and column.domain == layout.EACH_ENTITY then
    local owner = record[TARGET_ROW] > 0 and (" of its target in row %d"):format(record[TARGET_ROW]) or ""
    where = (", column %s%s"):format(text.quote(column.name), owner)
  end
  faults.reword(crowd, record)
  local message = fault.message(packages.locate(term.owner, term.place), link.labels, record)
  return ("crowd:think: row %d%s: %s"):format(row, where, message)
end

--- Passes each fault to `on_error`, or without one, raises the first.
---@param crowd whim.Crowd
---@param records any[][] the first few
---@param rows integer how many rows had a fault
function faults.report(crowd, records, rows)
  local on_error, messages, seen = crowd._common._options.on_error, {}, {}
  for i = 1, on_error and #records or 1 do
    local message, row = message_of(crowd, records[i]), records[i][ROW]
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
