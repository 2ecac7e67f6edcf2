-- Notes where each key of a JSON or Lua file is, so that an error can be given its line. It builds no value
-- and checks no syntax, which lua-cjson and Lua do. It refuses only a repeated key, of which both would keep
-- the last in silence, and what is past a limit.
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local order = require "whim.support.order"
local text = require "whim.support.text"
local try = require "whim.support.try"

local match = string.match

--- A table as it is written. By key or position, it has the outline of each entry that is a table, and where
--- each other entry starts. Under the key `true` it has where it starts itself.
---@alias whim.Outline table<any, whim.Outline|integer>

--- What the scanner must know of a language.
---@class whim.Language
---@field skip string a pattern that passes over all that has no role, and captures what has
---@field roles table<string, "string"|"comment"|"table"|"open"|"close"|"separator">
---@field plain_key string a pattern that captures where an entry starts, its key, and where its value does with what
---@field after_comment fun(scan: whim.Scan, at: integer): integer?
---@field read_key fun(scan: whim.Scan, at: integer): any nil for no key, false for one that is computed

---@class whim.Scan: whim.Language
---@field document whim.Document
---@field content string
---@field decode? fun(json: string): any
---@field blanks table<integer, integer> where each comment or trailing comma starts, to where it is over
---@field loose whim.Outline[] the tables that are no entry of another
---@field tables integer

local outline = {}

local PLAIN_STRING, PLAIN_WORD = '^"[^"\\\n]*" *()([,}%]])', "^[0-9.]* *()([,}%]])"
local STRING_RUNS = { ['"'] = '^[^"\\\n]*()(.?)', ["'"] = "^[^'\\\n]*()(.?)" }
-- How each of Lua's words changes the nesting of blocks, in which a comma ends no entry.
local NESTING = { ["function"] = 1, ["if"] = 1, ["do"] = 1, ["repeat"] = 1, ["end"] = -1, ["until"] = -1 }

--- Where an entry starts.
---@param part whim.Outline|integer
---@return integer
function outline.start(part)
  return type(part) == "table" and part[true] or part --[[@as integer]]
end

local function after_string(scan, first, quote)
  local at, stop = match(scan.content, STRING_RUNS[quote], first + 1)
  while stop == "\\" do
    at, stop = match(scan.content, STRING_RUNS[quote], match(scan.content, "^z%s*()", at + 1) or at + 2)
  end
  if stop ~= quote then scan.document:fail(first, "this string has no closing quote") end
  return at + 1
end

local function after_long_string(content, at)
  local level = match(content, "^%[(=*)%[", at)
  return level and match(content, "%]" .. level .. "%]()", at)
end

-- The position and first character of the next thing that is neither space nor comment.
local function skip_blanks(scan, from)
  local at, first = match(scan.content, "^[ \t-\r]*()(.?)", from)
  local after = scan.roles[first] == "comment" and scan.after_comment(scan, at)
  if after then return skip_blanks(scan, after) end
  return at, first
end

local read_table

-- Passes over the rest of a value. Returns where it ends, the mark that ends it, and the first table in it.
local function read_value(scan, at, depth, inner)
  local content, nesting = scan.content, 0
  while true do
    local first, mark = match(content, scan.skip, at)
    local role = scan.roles[mark]
    at = first + 1
    if mark == "" or nesting == 0 and (role == "separator" or role == "close") then
      return first, mark, inner
    elseif role == "string" then
      at = after_string(scan, first, mark)
    elseif role == "table" then
      local found
      found, at = read_table(scan, first, depth + 1)
      if inner or depth == 0 then table.insert(scan.loose, found) end
      inner = inner or found
    elseif role == "comment" then
      at = scan.after_comment(scan, first) or at
    elseif role == "open" then
      local after = after_long_string(content, first)
      at, nesting = after or at, after and nesting or nesting + 1
    elseif role == "close" then
      nesting = nesting - 1
    elseif not role then
      mark, at = match(content, "^([%w_\128-\255]*)()", first)
      nesting = nesting + (NESTING[mark] or 0)
    end
  end
end

function read_table(scan, start, depth)
  scan.tables = scan.tables + 1
  if scan.tables > limits.file_tables then -- each takes a hundred times the memory that `[],` does
    scan.document:fail(start, "the file has more tables than the limit of %d (split it)", limits.file_tables)
  elseif depth > limits.json_brackets then
    scan.document:fail(start, "brackets are nested deeper than the limit of %d", limits.json_brackets)
  end
  local content, roles, parts, count = scan.content, scan.roles, { [true] = start }, 0
  local last, mark = start, "" -- the bracket or separator before an entry
  while last == start or roles[mark] == "separator" do
    -- Most entries are plain, and take one pattern for the key and one for the value.
    local at, key, from, first = match(content, scan.plain_key, last + 1)
    if not at then
      at, first = skip_blanks(scan, last + 1)
      if first == "" or roles[first] == "close" then
        scan.blanks[last] = last > start and last + 1 or nil
        return parts, at + #first
      end
      if first ~= "{" then key = scan.read_key(scan, at) end
      if key == nil then
        count = count + 1
        key = count
      end
    end
    if parts[key] then
      local message = "the key %s is given twice, first on line %d (remove one)"
      scan.document:fail(at, message, text.show(key), scan.document:line(outline.start(parts[key])))
    end
    local inner
    from = from or at
    if roles[first] == "table" then
      inner, from = read_table(scan, from, depth + 1)
    end
    last, mark = match(content, first == '"' and PLAIN_STRING or PLAIN_WORD, from)
    if not last then
      last, mark, inner = read_value(scan, from, depth, inner)
    end
    if inner then inner[true] = at end
    if key then parts[key] = inner or at end
  end
  return parts, last + #mark
end

-- stylua: ignore
local JSON = {
  skip = '^[^",{}%[%]/]*()(.?)',
  roles = {
    ['"'] = "string", [","] = "separator", ["/"] = "comment",
    ["{"] = "table", ["["] = "table", ["}"] = "close", ["]"] = "close",
  },
  plain_key = '^[ \t\n]*()"([^"\\\n]*)": *()(.)',
}

function JSON.after_comment(scan, at)
  local after = match(scan.content, "^//[^\n]*()", at) or match(scan.content, "^/%*.-%*/()", at)
  if not after and match(scan.content, "^/%*", at) then
    scan.document:fail(at, "this comment has no closing */")
  end
  scan.blanks[at] = after
  return after
end

function JSON.read_key(scan, at)
  if not match(scan.content, '^"', at) then return nil end
  local after = after_string(scan, at, '"')
  if select(2, skip_blanks(scan, after)) ~= ":" then return nil end
  local ok, list = try(scan.decode, "[" .. scan.content:sub(at, after - 1) .. "]")
  return ok and list and list[1] or false
end

-- stylua: ignore
local LUA = {
  skip = "^[^%a_\"',;{}()%[%]-]*()(.?)",
  roles = {
    ['"'] = "string", ["'"] = "string", [","] = "separator", [";"] = "separator", ["-"] = "comment",
    ["{"] = "table", ["("] = "open", ["["] = "open", ["}"] = "close", [")"] = "close", ["]"] = "close",
  },
  plain_key = "^[ \t\n]*()([a-z_A-Z][a-z_A-Z0-9]*)%s*= *()([^=])",
}

function LUA.after_comment(scan, at)
  local line_end = match(scan.content, "^%-%-[^\n]*()", at)
  return line_end and after_long_string(scan.content, at + 2) or line_end
end

function LUA.read_key(scan, at)
  local content = scan.content
  if not match(content, "^%[[^[=]", at) then return match(content, "^([%a_][%w_]*)%s*=[^=]", at) end
  local _, word = match(content, "^%[%s*([\"'])([^\\\"']*)%1%s*%]", at)
  return word or tonumber(match(content, "^%[%s*(%d+)%s*%]", at) or "") or false
end

local function scan_all(document, language, decode)
  local state =
    { document = document, content = document.content, decode = decode, blanks = {}, loose = {}, tables = 0 }
  local scan, at = merge(language, state), 0
  repeat
    at = read_value(scan, at + 1, 0)
  until at > #scan.content
  return scan
end

--- The outline of a Lua file that has compiled. Its entries are the tables that are no entry of another.
---@param document whim.Document
---@return whim.Outline
function outline.lua(document)
  return scan_all(document, LUA).loose
end

--- The outline of a JSON file, and its text with spaces for comments and trailing commas.
---@param document whim.Document
---@param decode fun(json: string): any for keys with escapes
---@return whim.Outline? outline nil if there is no table
---@return string json
function outline.json(document, decode)
  local scan, pieces, from = scan_all(document, JSON, decode), {}, 1
  for _, first in ipairs((order.keys(scan.blanks))) do
    pieces[#pieces + 1] = scan.content:sub(from, first - 1) .. (" "):rep(scan.blanks[first] - first)
    from = scan.blanks[first]
  end
  return scan.loose[1], table.concat(pieces) .. scan.content:sub(from)
end

return outline
