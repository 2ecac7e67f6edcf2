-- Words the faults that the core records.
local access = require "whim.support.access"
local faults = require "whim.support.faults"
local parser = require "whim.expression.parser"
local text = require "whim.support.text"

--- What the core gives for a fault (whim_fault_record, in csrc/core/score/value.h).
---@class whim.Fault
---@field term integer of the loadout, or 0
---@field target integer its place in the list, or 0
---@field problem integer a code of whim.support.faults
---@field culprit integer a node
---@field found any the culprit's value, or the error
---@field owner any of the culprit, if that is a field
---@field position? integer of the item that was `it`, if that is to blame
---@field list? integer the node that gave the loop's list
---@field item? any
---@field row? integer in a crowd, as are those below
---@field column_id? integer or 0
---@field target_row? integer or 0
---@field column? string the name of that column
---@field rows? integer how many the crowd has

local fault = {}

-- Looking for a near miss among more keys than this would stall the game.
local MOST_KEYS = 200

local IS_AMOUNT = { [faults.NEEDS_WEIGHT] = true, [faults.NEEDS_RANK] = true, [faults.NEEDS_TIME] = true }

--- The key of `owner` that `key` is likely a typo for, as a question in brackets after a space; or "".
---@param owner any
---@param key? string
---@return string
function fault.did_you_mean(owner, key)
  if type(owner) ~= "table" then return "" end
  local names, count = {}, 0
  for name in next, owner do
    names[name], count = true, count + 1
    if count > MOST_KEYS then return "" end
  end
  return text.hint(key, text.names(names), "")
end

local function fix_for_nil(problem, written, key, owner)
  local question = fault.did_you_mean(owner, key)
  if question ~= "" then return question end
  if not written then return " (return a value)" end
  if written == "agent" or written == "world" then
    return (" (pass %s = ... to whim.brain or start, or in the context of pick or chances)"):format(written)
  end
  if problem == faults.NEEDS_NUMBER or problem == faults.NEEDS_INPUT or IS_AMOUNT[problem] then
    return (' (set it, write "%s or 0", or guard with when)'):format(written)
  end
  return problem == faults.NEEDS_FIELDS and " (set it, or guard with when)" or " (set it)"
end

--- What a callback raised, as text.
---@param problem any
---@return string
function fault.raised(problem)
  if type(problem) == "string" then return text.lines(problem) end
  local metatable = getmetatable(problem)
  if type(metatable) == "table" and rawget(metatable, "__tostring") then
    local ok, words = pcall(tostring, problem)
    if ok and type(words) == "string" then return text.lines(words) end
  end
  return "raised " .. text.show(problem)
end

-- Whether Lua itself raised this in one of the helpers, for a userdata with no metamethod to call.
local function is_refusal(raised, helper, what)
  local start = tostring(select(2, pcall(helper, helper, "x"))):match("^.-attempt to " .. what)
  return start and type(raised) == "string" and raised:sub(1, #start) == start
end

local function fix_for_boolean(label)
  local is_chained = type(label) == "table"
    and (label.operator or ""):find "^[<>]"
    and parser.after(label):find "^%s*[<>]"
  return is_chained and ' (comparisons do not chain; write "a < b and b < c")' or ' (write "x and 1 or 0")'
end

local function as_written(label)
  return label and text.plain(type(label) == "string" and label or parser.written(label))
end

local function which_item(labels, record)
  if not record.position then return "" end
  local name = type(record.item) == "table" and (rawget(record.item, "id") or rawget(record.item, "name"))
  name = (type(name) == "string" or type(name) == "number") and (" (%s)"):format(text.show(name)) or ""
  return (", item %d%s of %s"):format(
    record.position,
    name,
    as_written(labels.written[record.list]) or "the list"
  )
end

local function describe(labels, record)
  local problem, culprit, found = record.problem, record.culprit, record.found
  local label = labels.written[culprit]
  local written = as_written(label)
  if problem == faults.RAISED then
    if is_refusal(found, access.index, "index") then
      return ("%s needs the fields of a userdata, which has none (use a function input)"):format(
        written or "it"
      )
    end
    if not (rawequal(found, access.NOT_A_LIST) or is_refusal(found, access.length, "get length")) then
      return fault.raised(found)
    end
    problem = faults.NOT_A_LIST
  end
  if problem == faults.NOT_A_LIST then written = written and written:gsub("^#%s*", "") end
  local words = faults[problem].words:gsub("%$(%a+)", {
    it = written or "the function's result",
    x = written or "t",
    found = text.show(found),
    column = text.quote(record.column or "?"),
    rows = record.rows,
  })
  if not faults[problem].is_need then return words end
  local fix = found == nil and fix_for_nil(problem, written, labels.field[culprit], record.owner)
    or found ~= found and " (is it 0 / 0? share(a, b) and when can guard against that)"
    or type(found) == "boolean" and (problem == faults.NEEDS_NUMBER or IS_AMOUNT[problem]) and fix_for_boolean(
      label
    )
    or IS_AMOUNT[problem] and type(found) == "number" and " (keep it in bounds with max or clamp)"
  return words .. (fix or "")
end

---@param place whim.Where
---@param labels whim.Labels
---@param record whim.Fault
---@return string
function fault.message(place, labels, record)
  local target = record.target > 0 and (", target %d"):format(record.target) or ""
  return ("%s%s%s: %s"):format(tostring(place), target, which_item(labels, record), describe(labels, record))
end

return fault
