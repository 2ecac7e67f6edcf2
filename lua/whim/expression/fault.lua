-- Words the faults that the core records (csrc/core/score/record.h).
local Graph = require "whim.expression.graph"
local limits = require "whim.support.limits"
local parser = require "whim.expression.parser"
local text = require "whim.support.text"

local fault = {}

local RAISED, NEEDS_NUMBER, NEEDS_INPUT, NEEDS_FIELDS = 0, 1, 2, 3
local EMPTY_RANGE, TOO_MANY_TARGETS, GAP_IN_LIST = 8, 9, 10
local WANTED = {
  "a number",
  "a number or a boolean",
  "a table",
  "a list or a string",
  "a whim.map",
  "a list of targets",
  "an id",
}
-- Looking for a near miss among more keys than this would stall the game.
local MOST_KEYS = 200

local function near_miss(owner, key)
  if type(owner) ~= "table" then return nil end
  local names, count = {}, 0
  for name in next, owner do
    names[name], count = true, count + 1
    if count > MOST_KEYS then return nil end
  end
  return text.nearest(key, text.names(names))
end

--- The key of `owner` that `key` is likely a slip for, as a question in brackets after a space; or "".
---@param owner any
---@param key? string
---@return string
function fault.did_you_mean(owner, key)
  local nearest = near_miss(owner, key)
  return nearest and (" (did you mean %s?)"):format(text.quote(nearest)) or ""
end

local function fix_for_nil(problem, written, key, owner)
  local question = fault.did_you_mean(owner, key)
  if question ~= "" then return question end
  if not written then return " (return a value)" end
  if written == "agent" or written == "world" then
    return (" (pass %s = ... to whim.brain or start, or in the context of pick or chances)"):format(written)
  end
  if problem == NEEDS_NUMBER or problem == NEEDS_INPUT then
    return (' (set it, write "%s or 0", or guard with when)'):format(written)
  end
  return problem == NEEDS_FIELDS and " (set it, or guard with when)" or " (set it)"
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

-- A function or a bare userdata was read as a table. Lua's message for that would name a line of whim's.
local function lacking(raised, subject)
  for what, start in pairs(Graph.LACKS) do
    if type(raised) == "string" and raised:sub(1, #start) == start then
      local wording = "%s needs the %s of a %s, which has none (an expression calls nothing; use a function)"
      return wording:format(subject, what, text.plain(raised:match "[ (]an? (%S+) value" or "value"))
    end
  end
end

local function fix_for_boolean(label)
  local is_chained = type(label) == "table"
    and (label.operator or ""):find "^[<>]"
    and label.source:find("^%s*[<>]", label.last + 1)
  return is_chained and ' (comparisons do not chain; write "a < b and b < c")' or ' (write "x and 1 or 0")'
end

local function describe(labels, problem, culprit, found, owner)
  local label = labels.written[culprit]
  local written = label and text.plain(type(label) == "string" and label or parser.written(label))
  if problem == RAISED then return lacking(found, written or "it") or fault.raised(found) end
  local subject = written or "the function's result"
  if problem == TOO_MANY_TARGETS then
    return ("%s has more targets than the limit of %d (list only the near ones)"):format(
      subject,
      limits.targets
    )
  end
  if problem == GAP_IN_LIST then return subject .. " has a nil in it (remove entries with table.remove)" end
  if problem == EMPTY_RANGE then
    return ("%s is %s, which leaves no range (the ends must be finite and differ)"):format(
      subject,
      text.show(found)
    )
  end
  local fix = found == nil and fix_for_nil(problem, written, labels.field[culprit], owner)
    or found ~= found and " (is it 0 / 0? share(a, b) and when can guard against that)"
    or type(found) == "boolean" and problem == NEEDS_NUMBER and fix_for_boolean(label)
    or ""
  return ("%s is %s, but %s is needed%s"):format(subject, text.show(found), WANTED[problem], fix)
end

---@param place string
---@param labels whim.Labels
---@param record any[]
---@return string
function fault.message(place, labels, record)
  local target = record[3] > 0 and (", target %d"):format(record[3]) or ""
  return ("%s%s: %s"):format(place, target, describe(labels, record[4], record[5], record[6], record[7]))
end

return fault
