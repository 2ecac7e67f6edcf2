-- Writes JSON with keys in order and every digit that a number needs, which cjson does not.
local escape = require "whim.tools.escape"
local text = require "whim.support.text"

local json = {}

local Verbatim, WIDTH = {}, 110

--- Text that is JSON already.
---@param encoded string
---@return table
function json.verbatim(encoded)
  return setmetatable({ encoded }, Verbatim)
end

json.null = json.verbatim "null"

local function number(value)
  if value ~= value or math.abs(value) == math.huge then return "null" end
  local short = ("%.15g"):format(value)
  return text.number(value, tonumber(short) == value and "%.15g" or "%.17g")
end

--- A table with no string keys is an array. A number that is not finite is null.
---@param value any
---@return string
function json.encode(value)
  if type(value) == "string" then return escape.json(value) end
  if type(value) == "number" then return number(value) end
  if type(value) == "boolean" then return tostring(value) end
  if type(value) ~= "table" then return "null" end
  if getmetatable(value) == Verbatim then return value[1] end
  local names, parts = text.names(value), {}
  for i, name in ipairs(names) do
    parts[i] = escape.json(name) .. ":" .. json.encode(value[name])
  end
  if #names > 0 then return "{" .. table.concat(parts, ",") .. "}" end
  for i = 1, #value do
    parts[i] = json.encode(value[i])
  end
  return "[" .. table.concat(parts, ",") .. "]"
end

local function lay_out(value, indent, used)
  local flat = json.encode(value)
  if type(value) ~= "table" or used + #flat < WIDTH then return flat end
  local names, lines, inner = text.names(value), {}, indent .. "  "
  for i = 1, #names + #value do
    local start = inner .. (names[i] and json.encode(names[i]) .. ": " or "")
    lines[i] = start .. lay_out(value[names[i] or i], inner, #start)
  end
  return flat:sub(1, 1) .. "\n" .. table.concat(lines, ",\n") .. "\n" .. indent .. flat:sub(-1)
end

--- For people: a table is on one line if it fits, and otherwise has a line for each entry.
---@param value any
---@return string
function json.lay_out(value)
  return lay_out(value, "", 0)
end

return json
