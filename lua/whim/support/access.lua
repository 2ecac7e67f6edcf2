-- Reads the game's values wherever that may run a metamethod. A think calls these protected, and a
-- plan's constants start with them (csrc/bind/score/scoring.h).
local access = {}

local getmetatable, next, rawget, type = getmetatable, next, rawget, type

--- What `length` raises for a table that is no list.
access.NOT_A_LIST = {}

function access.index(owner, key)
  return owner[key]
end

function access.equal(a, b)
  return a == b
end

-- Lua keeps a list's entries in order, ahead of any other key, so a look at its ends spares it a walk.
local function has_clean_ends(list, count)
  if count == 0 then return next(list) == nil end
  if next(list) ~= 1 or rawget(list, count) == nil or next(list, count) ~= nil then return false end
  return count == 1 or rawget(list, count - 1) ~= nil and next(list, count - 1) == count
end

--- Whether a table's own keys are 1 to `count`, and besides those at most `n`.
---@param list table
---@param count any
---@return boolean
function access.is_list(list, count)
  if has_clean_ends(list, count) then return true end
  local found = 0
  for key in next, list do
    if type(key) == "number" and key >= 1 and key <= count and key % 1 == 0 then
      found = found + 1
    elseif key ~= "n" then
      return false
    end
  end
  return found == count
end

--- `#of`, with `__len` honoured on every Lua. A table that has none must be a list.
function access.length(of)
  local is_table = type(of) == "table"
  local metatable = is_table and getmetatable(of)
  local measure = type(metatable) == "table" and rawget(metatable, "__len")
  if measure then return (measure(of)) end
  local count = #of
  -- A locked metatable may hide a `__len`.
  local is_plain = is_table and (metatable == nil or type(metatable) == "table")
  if is_plain and not access.is_list(of, count) then error(access.NOT_A_LIST) end
  return count
end

return access
