-- Reads the game's values wherever that may run a metamethod. A think calls these protected, and a
-- plan's constants start with them (csrc/bind/score/scoring.h).
local order = require "whim.support.order"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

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

--- How many others hold a claim on an object, in the claims of the agent that `thinker` stands for.
function access.claimed(thinker, object, name)
  local claims = thinker and thinker._options.claims
  if not claims then
    error(
      "there are no claims to count (pass claims = whim.claims() to the brain, the crowd or tree:start)",
      0
    )
  end
  return claims:_others(thinker, object, name)
end

--- Lua keeps a list's entries in order, ahead of any other key, so a look at its ends spares it a walk. The `next`
--- that gives nil is not the last: the LuaJIT of March 2022 often miscompiles that.
---@param list table that has entries at `count` and before it
---@param count integer 2 or more
---@return boolean
local function has_clean_ends(list, count)
  return next(list, count) == nil and next(list) == 1 and next(list, count - 1) == count
end
access.has_clean_ends = has_clean_ends

--- Whether a table's own keys are 1 to `count`, and besides those at most `n`.
---@param list table
---@param count any
---@return boolean
function access.is_list(list, count)
  local is_long = count ~= 0 and rawget(list, count) ~= nil and rawget(list, count - 1) ~= nil
  if is_long and count > 1 and has_clean_ends(list, count) then return true end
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

local function has_more(map, most)
  for _ in next, map do
    most = most - 1
    if most < 0 then return true end
  end
  return false
end

local function sort_values(map, list)
  local keys, stray = order.keys(map)
  if stray ~= nil then
    error(
      ("values needs numbers or strings for keys, to put them in order, but one is a %s"):format(type(stray)),
      0
    )
  end
  local places = {}
  for place, key in ipairs(keys) do
    places[key], list[place] = place, map[key]
  end
  return { list = list, places = places, count = #keys }
end

-- The last order of each table, so that a think neither sorts nor allocates while the keys stay.
local orders, WEAK_VALUES = setmetatable({}, { __mode = "k" }), { __mode = "v" }

local function refill(known, map)
  local list, places, count = known.list, known.places, 0
  for key, value in next, map do
    local place = places[key]
    if not place then return false end
    list[place], count = value, count + 1
  end
  return count == known.count
end

--- A table's values in the order of its keys: numbers, then strings. The list is to be read at once.
---@param map any
---@param most? number
---@return any[]|false list false if there are more than `most`, which are then not all visited
function access.values(map, most)
  most = most or math.huge
  if type(map) ~= "table" then error("values needs a table, not a userdata (use a function input)", 0) end
  local metatable = getmetatable(map)
  if metatable and text.kind(validate.open(map)) == "index" then return map end
  local iterate = type(metatable) == "table" and rawget(metatable, "__pairs")
  if iterate then
    local plain = {}
    for key, value in iterate(map) do
      plain[key], most = value, most - 1
      if most < 0 then return false end
    end
    return sort_values(plain, {}).list
  end
  local known = orders[map]
  if not (known and known.count <= most and refill(known, map)) then
    if has_more(map, most) then return false end
    orders[map] = sort_values(map, setmetatable({}, WEAK_VALUES))
  end
  return orders[map].list
end

return access
