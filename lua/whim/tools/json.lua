-- Writes JSON with keys in order and every digit that a number needs, which cjson does not, and reads a live page's.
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
  if value % 1 == 0 and value ~= 0 and math.abs(value) < 1e9 then return ("%d"):format(value) end
  local short = ("%.15g"):format(value)
  return text.number(value, tonumber(short) == value and "%.15g" or "%.17g")
end

--- A table with no string keys is an array. A number that is not finite is null.
---@param value any
---@param pause? fun() called before each item of an array
---@return string
function json.encode(value, pause)
  if type(value) == "string" then return escape.json(value) end
  if type(value) == "number" then return number(value) end
  if type(value) == "boolean" then return tostring(value) end
  if type(value) ~= "table" then return "null" end
  if getmetatable(value) == Verbatim then return value[1] end
  local names, parts = text.names(value), {}
  for i, name in ipairs(names) do
    parts[i] = escape.json(name) .. ":" .. json.encode(value[name], pause)
  end
  if #names > 0 then return "{" .. table.concat(parts, ",") .. "}" end
  for i = 1, #value do
    if pause then pause() end
    parts[i] = json.encode(value[i], pause)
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

local WORDS, CLOSERS = { ["true"] = true, ["false"] = false }, { ["{"] = "}", ["["] = "]" }
local ESCAPES, DEEPEST = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }, 16

local function expect(is_there)
  return is_there or error("this is not the JSON that the page sends", 0)
end

local function read_string(source, at, pause)
  local parts = {}
  while true do
    pause()
    local plain, stop, after = source:match('^([^"\\]*)(.?)()', at)
    parts[#parts + 1] = plain
    if stop == '"' then return table.concat(parts), after end
    local code = source:match("^u00([0-7]%x)", after)
    local mark = code or expect(source:match('^["\\/bfnrt]', after))
    parts[#parts + 1] = code and string.char(tonumber(code, 16)) or ESCAPES[mark] or mark
    at = after + (code and 5 or 1)
  end
end

local function read(source, at, depth, pause)
  local first = source:sub(at, at)
  if first == '"' then return read_string(source, at + 1, pause) end
  if not CLOSERS[first] then
    local word, after = source:match("^([%w.+-]*)()", at)
    if WORDS[word] ~= nil then return WORDS[word], after end
    return expect(word:find "^%-?%d" and tonumber(word)), after
  end
  local values, key = {}, 0 ---@type table, any
  if source:sub(at + 1, at + 1) == CLOSERS[first] then return values, at + 2 end
  repeat
    pause()
    if first == "{" then
      key, at = read_string(source, expect(source:match('^."()', at)), pause)
      expect(source:sub(at, at) == ":")
    else
      key = key + 1
    end
    values[key], at = read(source, at + 1, expect(depth < DEEPEST and depth + 1), pause)
  until source:sub(at, at) ~= ","
  return values, expect(source:sub(at, at) == CLOSERS[first] and at + 1)
end

--- Reads an object as `JSON.stringify` writes it, with no null. A game may have no cjson, nor the time to wait for it.
---@param source string
---@param pause fun() called before each entry
---@return table
function json.decode(source, pause)
  local value, after = read(source, 1, 0, pause)
  return expect(type(value) == "table" and after > #source and value)
end

return json
