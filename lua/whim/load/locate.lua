-- Finds the part of a file that a message is about, by following its place (`decision "flee",
-- consideration 1`) through the file's outline, then the key that the rest of it names.
local Document = require "whim.load.document"
local order = require "whim.support.order"
local text = require "whim.support.text"

local locate = {}

local PLURALS = { priority = "priorities", entry = "entries", child = "children", event = "on" }
-- These are told apart by name, never by key.
local NAMED = { package = true, decision = true, consideration = true }

-- The nearest table under `root`, or `root` itself, of which `test` finds something; the first of equals.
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
    return outline.name == name and outline
  end)
end

-- The part that one step of a place leads to: a noun, with a name or a position or neither.
local function follow(outline, noun, label)
  local list = outline.parts[PLURALS[noun] or noun .. "s"]
  local name, position = label:match '^"(.*)"$', tonumber(label:match "^[0-9]+" or "")
  if not (name or position) then return outline.parts[noun] end
  if type(list) ~= "table" then return name and NAMED[noun] and with_name(outline, name) or nil end
  if position then return list.parts[position] or list.parts[label] end
  return list.parts[name] or with_name(list, name)
end

-- Splits off one step of a place. Returns its noun, its label and the rest of the message.
local function next_step(message)
  local noun, rest = message:match "^([a-z_.]+)(.*)$"
  if not noun then return nil end
  for _, pattern in ipairs { '^ ([0-9]+) %(".-"%)[,:] (.*)', "^ ([0-9]+)[,:] (.*)", '^ (".-")[,:] (.*)' } do
    local label, after = rest:match(pattern)
    if label then return noun, label, after end
  end
  local after = rest:match '^ ".-"[,:] (.*)' or rest:match "^[,:] (.*)"
  return after and noun, "", after
end

local function count_key(root, key)
  local count = 0
  search(root, function(outline)
    count = count + (outline.parts[key] and 1 or 0)
  end)
  return count
end

--- The nearest part to the fault that can be told, and the nearest table. Nil if none can.
---@param root whim.Outline
---@param message string
---@return whim.Outline|integer|nil part
---@return whim.Outline outline
function locate.part(root, message)
  local part, outline, lost = nil, root, false
  local noun, label, rest = next_step(message .. ": ")
  while noun do
    local found = follow(outline, noun, label)
    -- A part that a Lua file computes is not in the outline, and what follows may be anywhere.
    lost = not found and (lost or label ~= "" and noun ~= "package")
    part, outline, message = found or part, type(found) == "table" and found or outline, rest
    noun, label, rest = next_step(message)
  end
  local key = message:match '^unknown key "(.-)"'
    or message:match "^unknown ([a-z_]+)"
    or message:match "^[a-z_]+"
  if key and not message:find "^[a-z_]+ is missing" then
    if part and not lost then
      part = with_key(outline, key) or part
    elseif count_key(root, key) == 1 and message:find "^unknown key" then
      part = with_key(root, key)
    end
  end
  return part, outline
end

--- The likely cause, where the text of the file shows what its values cannot, and where that is.
---@param outline whim.Outline the table that `locate.part` found
---@param message string
---@return string hint
---@return integer? position
function locate.cause(outline, message)
  local quoted = message:match 'a [a-z ]*number.*, not "(%-?[0-9]+,[0-9]+)"$'
  if quoted then
    return (" (write %s, with a decimal point and no quotes)"):format((quoted:gsub(",", ".")))
  end
  local stray = message:match "([0-9]+) has no key"
  local holder = stray
    and search(outline, function(inner)
      return inner.comma and tonumber(inner.comma:match "[0-9]+$") == tonumber(stray) and inner
    end)
  if holder then
    return ("; if %s has a decimal comma, write %s"):format(holder.comma, (holder.comma:gsub(",", "."))),
      holder.comma_at
  end
  local miscased = message:find "starts with its name"
    and search(outline, function(inner)
      for _, key in ipairs((order.keys(inner.parts))) do
        if key ~= "kind" and tostring(key):lower() == "kind" then
          return { at = inner.parts[key], key = key }
        end
      end
    end)
  if not miscased then return "" end
  return (' (is %s meant to be "kind"?)'):format(text.quote(miscased.key)), Document.start(miscased.at)
end

return locate
