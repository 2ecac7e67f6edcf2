-- Finds the part of a file that a message is about. It follows the message's place (`decision "flee",
-- consideration 1`) through the file's outline, then looks there for the value or key that it names.
local Document = require "whim.load.document"
local order = require "whim.support.order"
local text = require "whim.support.text"

local locate = {}

local LISTS =
  { priority = "priorities", entry = "entries", child = "children", branch = "children", event = "on" }
-- In Lua, these may be written anywhere in the file.
local NAMED = { package = true, decision = true, consideration = true }
local CULPRITS = {
  ', at character [0-9]+ of (".*")',
  '^unknown [a-z_]+ (".-")',
  ', not (".*")',
  ", not ([^ ]+)",
  "but found ([^ ]+)$",
}

-- The first of the shallowest things that `test(outline)` finds, in `root` or under it.
local function search(root, test)
  local level = { root }
  while #level > 0 do
    local below, best = {}, nil
    for _, outline in ipairs(level) do
      local found = test(outline)
      if found and (not best or Document.start(found) < Document.start(best)) then best = found end
      for _, part in pairs(outline.parts) do
        if type(part) == "table" then below[#below + 1] = part end
      end
    end
    if best then return best end
    level = below
  end
end

local function with_key(root, key)
  return search(root, function(outline)
    return outline.parts[key]
  end)
end

local function with_name(root, name)
  return search(root, function(outline)
    return outline.values.name == name and outline
  end)
end

-- `shown` is the value as a message has it. With no `key`, any will do.
local function with_value(root, shown, key)
  return search(root, function(outline)
    local first
    for name, value in pairs(outline.values) do
      local at = (key or name) == name and type(value) ~= "table" and outline.parts[name]
      if type(at) == "number" and text.show(value) == shown then first = math.min(first or at, at) end
    end
    return first
  end)
end

-- Splits one step off a place. Returns its noun, its position and its name if any, and the rest.
local function next_step(message)
  local noun, rest = message:match "^([a-z_.]+)(.*)$"
  if not noun then return nil end
  local position, after = rest:match "^[ []([0-9]+)%]?(.*)$"
  rest = after or rest
  local name, beyond = rest:match '^ %(?"([^"]*)"%)?[,:] (.*)$'
  rest = beyond or rest:match "^[,:] (.*)$"
  return rest and noun, tonumber(position or ""), name, rest
end

local function follow(outline, noun, position, name)
  local list = (position or name) and outline.parts[LISTS[noun] or noun .. "s"]
  if type(list) ~= "table" then
    return not NAMED[noun] and outline.parts[noun] or name and NAMED[noun] and with_name(outline, name)
  end
  -- Positions count what is inherited too, and a patch lists only what it changes.
  local by_position = position
    and not outline.parts.from
    and (list.parts[position] or list.parts[("%d"):format(position)])
  return by_position or name and (list.parts[name] or with_name(list, name))
end

-- Returns the tables on the way to a message's place, innermost first; the part at its end, if the
-- way is not lost; the last noun; and the message without its place.
local function walk(root, message)
  local path, part, last = { root }, root.whole and root or nil, nil
  local noun, position, name, rest = next_step(message .. ": ")
  while noun do
    local found = follow(path[1], noun, position, name)
    if type(found) == "table" then table.insert(path, 1, found) end
    local is_lost = (position or name) and noun ~= "package"
    part, last, message = found or not is_lost and part or nil, noun, rest
    noun, position, name, rest = next_step(message)
  end
  return path, part, last, (message:gsub(": $", ""))
end

local function find_culprit(path, message, key)
  local unknown_key, shown = message:match '^unknown key "(.-)"', nil
  for _, pattern in ipairs(CULPRITS) do
    shown = shown or message:match(pattern)
  end
  for i = 1, shown and #path or 0 do
    local outline = path[i]
    -- Lua may have computed the value, so that an equal one elsewhere is only chance.
    local is_sure = path[#path].whole or i == 1 and #path > 1
    local found = unknown_key and with_key(outline, unknown_key)
      or with_value(outline, shown, key)
      or is_sure and with_value(outline, shown)
    if found then return found end
  end
end

--- The nearest part to the fault that can be told, if any, and the nearest table.
---@param root whim.Outline
---@param message string
---@return whim.Outline|integer|nil part
---@return whim.Outline outline
function locate.part(root, message)
  local path, part, noun, rest = walk(root, message)
  local key = rest:match "^unknown ([a-z_]+)" or rest:match "^[a-z_]+"
  local found = find_culprit(path, rest, rest:find "^[a-z_]+ must" and key or noun or "")
  if not found and type(part) == "table" and key and not rest:find "^[a-z_]+ is missing" then
    found = with_key(part, key)
  end
  return found or part or #path > 1 and path[1] or nil, path[1]
end

--- The likely cause, where the text of the file shows what its values cannot, and where that is.
---@param outline whim.Outline the table that `locate.part` found
---@param message string
---@return string hint
---@return integer? position
function locate.cause(outline, message)
  local quoted = message:match 'a [a-z ]*number.*, not "(%-?[0-9]+,[0-9]+)"$'
    or message:match 'found ",".*, at character [0-9]+ of "(%-?[0-9]+,[0-9]+)"$'
  if quoted then
    return (" (write %s, with a decimal point and no quotes)"):format((quoted:gsub(",", ".")))
  end
  local stray = message:match "([0-9]+) has no key"
  local holder = stray
    and search(outline, function(inner)
      return inner.comma and tonumber(inner.comma:match "[0-9]+$") == tonumber(stray) and inner
    end)
  local comma = holder and holder.comma
  if comma then
    return ("; if %s has a decimal comma, write %s"):format(comma, (comma:gsub(",", "."))),
      holder and holder.comma_at or nil
  end
  local miscased = message:find "starts with its name"
    and search(outline, function(inner)
      for _, key in ipairs((order.keys(inner.parts))) do
        if key ~= "kind" and tostring(key):lower() == "kind" then
          return { at = Document.start(inner.parts[key]), key = key }
        end
      end
    end)
  if not miscased then return "" end
  return (' (is %s meant to be "kind"?)'):format(text.quote(miscased.key)), miscased.at
end

return locate
