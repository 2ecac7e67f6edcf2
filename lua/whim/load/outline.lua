-- Notes where each key of a JSON or Lua file is, so that an error can be given its line. It builds no value
-- and checks no syntax, which lua-cjson and Lua do. It refuses only a repeated key, of which both would keep
-- the last in silence, and what is past a limit.
local core = require "whim.backend"
local limits = require "whim.support.limits"
local text = require "whim.support.text"
local tokens = require "whim.script.tokens"
local try = require "whim.support.try"

--- A table as it is written. By key or position, it has the outline of each entry that is a table, and where
--- each other entry starts. Under the key `true` it has where it starts itself.
---@alias whim.Outline table<any, whim.Outline|integer>

local outline = {}

-- How each token changes the nesting of brackets and blocks, in which a comma ends no entry.
-- stylua: ignore
local NESTING = {
  ["("] = 1, ["["] = 1, ["function"] = 1, ["if"] = 1, ["do"] = 1, [")"] = -1, ["]"] = -1, ["end"] = -1,
}
local SEPARATORS, ENDS = { [","] = true, [";"] = true }, { ["}"] = true, ["]"] = true, [""] = true }

--- Where an entry starts.
---@param part whim.Outline|integer
---@return integer
function outline.start(part)
  return type(part) == "table" and part[true] or part --[[@as integer]]
end

-- The key of the entry that starts with `word`: nil if it has none, and false if that cannot be told.
local function read_key(document, word, at)
  local content = document.content
  if document.decode then
    if not (word:find '^"' and content:find("^%s*:", at + #word)) then return nil end
    if not word:find("\\", 1, true) then return word:sub(2, -2) end
    local ok, list = try(document.decode, "[" .. word .. "]")
    return ok and list and list[1] or false
  end
  if word ~= "[" then return content:match("^([%a_][%w_]*)%s*=[^=]", at) end
  local _, quoted = content:match("^%[%s*([\"'])([^\\\"']*)%1%s*%]", at)
  return quoted or tonumber(content:match("^%[%s*(%d+)%s*%]", at) or "") or false
end

local read_table

-- Passes over an entry, from its first token. Returns the token that ends it, and the first table in it.
local function read_entry(scan, word, at, depth)
  local nesting, inner = 0, nil
  while word ~= "" and not (depth > 0 and nesting == 0 and (SEPARATORS[word] or ENDS[word])) do
    if word == "{" or word == "[" and scan.document.decode then
      local found = read_table(scan, at, depth + 1)
      if inner or depth == 0 then table.insert(scan.loose, found) end
      inner = inner or found
    else
      nesting = nesting + (NESTING[word] or 0)
    end
    word, at = select(2, scan.next_token())
  end
  return word, inner
end

function read_table(scan, start, depth)
  local document, parts, count = scan.document, { [true] = start }, 0
  scan.tables = scan.tables + 1
  if scan.tables > limits.file_tables then -- each takes a hundred times the memory that `[],` does
    document:fail(start, "the file has more tables than the limit of %d (split it)", limits.file_tables)
  elseif depth > limits.json_brackets then
    document:fail(start, "brackets are nested deeper than the limit of %d", limits.json_brackets)
  end
  for _, word, at in scan.next_token do
    if ENDS[word] then break end
    local key = read_key(document, word, at)
    if key == nil then
      count = count + 1
      key = count
    end
    if parts[key] then
      local message = "the key %s is given twice, first on line %d (remove one)"
      document:fail(at, message, text.show(key), document:line(outline.start(parts[key])))
    end
    local last, inner = read_entry(scan, word, at, depth)
    if inner then inner[true] = at end
    if key then parts[key] = inner or at end
    if ENDS[last] then break end
  end
  return parts
end

--- The outline of a JSON file's definition. In that of a Lua file, which must have compiled, the entries are
--- the tables that are no entry of another.
---@param document whim.Document
---@return whim.Outline
function outline.of(document)
  if not document.outline then
    local next_token = tokens(document.content, document.decode ~= nil)
    local scan, _, word, at =
      { document = document, next_token = next_token, loose = {}, tables = 0 }, next_token()
    read_entry(scan, word, at, 0)
    document.outline = document.decode and scan.loose[1] or scan.loose
  end
  return document.outline
end

--- The text, with JSON's comments and trailing commas blanked, if the C module vouches that `outline.of` would
--- refuse nothing.
---@param document whim.Document
---@return string?
function outline.screen(document)
  return core.screen_text and core.screen_text(document.content, document.decode ~= nil, limits.file_tables)
end

return outline
