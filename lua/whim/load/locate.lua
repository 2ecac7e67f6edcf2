-- Finds where in a file an error is, by following the keys of its path through the file's outline. Keys lose
-- the way in a patch, and where Lua has a variable; names and the value at fault find it again.
local outline = require "whim.load.outline"

local start = outline.start

local BOOLEANS = { ["true"] = true, ["false"] = false }

-- An entry's value, if it is a plain string, a number or a boolean.
local function literal(content, key, part)
  if type(part) ~= "number" then return nil end
  local at = type(key) == "string" and content:match("^.-[:=]%s*()", part) or part
  local word = content:match("^[%w.+-]*", at)
  return select(2, content:match("^([\"'])([^\\\n]-)%1", at)) or tonumber(word) or BOOLEANS[word]
end

-- The first of the shallowest entries in or under `root` that pass `test(key, part)`.
local function search(root, test)
  local level = { root }
  while level[1] do
    local below, best = {}, nil
    for _, parts in ipairs(level) do
      for key, part in pairs(parts) do
        if key ~= true and test(key, part) and not (best and start(best) < start(part)) then best = part end
        if type(part) == "table" then below[#below + 1] = part end
      end
    end
    if best then return best end
    level = below
  end
end

-- Searches each table on the way, from the innermost out.
local function search_back(way, test)
  for i = #way, 1, -1 do
    local found = type(way[i]) == "table" and search(way[i], test)
    if found then return found end
  end
end

-- Adds the parts that lead to `place` to `way`. Returns the one at its end, unless the way is lost.
local function follow(content, way, place)
  if type(place) ~= "table" then return way[1][true] and way[1] end -- in Lua, the root is no table of the file's
  local part, name = follow(content, way, place.parent), place.name
  if place.key ~= nil then part = type(part) == "table" and (part[place.key] or part[tostring(place.key)]) end
  if name and (type(part) ~= "table" or (literal(content, "name", part.name) or name) ~= name) then
    part = search_back(way, function(key, other)
      return type(other) == "table" and (key == name or literal(content, "name", other.name) == name)
    end) or part
  end
  if part and part ~= way[#way] then way[#way + 1] = part end
  return part
end

--- The position of the nearest entry to a fault that can be told, if any.
---@param document whim.Document
---@param failure whim.Failure
---@return integer?
return function(document, failure)
  local root = outline.of(document)
  local content, way, value = document.content, { root }, failure.value
  local reached = follow(content, way, failure.place)
  local key, last = type(failure.place) == "table" and failure.place.key, way[#way]
  local function has_value(own_key, part)
    return literal(content, own_key, part) == value
  end
  local function has_both(own_key, part)
    return (own_key == failure.key or own_key == key) and has_value(own_key, part)
  end
  local is_table = type(last) == "table" and last[true]
  local found = value ~= nil
    and (is_table and (search(last, has_both) or search(last, has_value)) or search_back(way, has_both))
  found = found or type(reached) == "table" and reached[failure.key] or last
  return (found ~= root or root[true]) and start(found --[[@as any]]) or nil
end
