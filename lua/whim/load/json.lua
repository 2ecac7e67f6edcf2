-- Reads JSON as people write it. lua-cjson builds the values, once comments and trailing commas are blanked.
local outline = require "whim.load.outline"
local text = require "whim.support.text"
local try = require "whim.support.try"

local next, tointeger, type = next, math.tointeger, type -- luacheck: ignore 143

local WORDS = { "true", "false", "null" }
-- By what stands where the decoder stopped.
local STRAYS = {
  { "^'", "JSON strings take double quotes, not single ones" },
  { "^\226\128[\152-\158]", 'this is a typographic quote; use the plain "' },
  { "^\194\160", "this is a no-break space; use a plain one" },
  { "^#", "JSON comments start with //, not #" },
  { "^%-%-", "JSON comments start with //, not --" },
  { "^=", "JSON has a colon after a key, not =" },
  { "^\\", "this is not a valid escape (write a backslash as \\\\)" },
}
-- By what lua-cjson says that it expected.
local WANTED = {
  value = "a value",
  colon = "a colon",
  ["object key string"] = "a key in double quotes",
  ["comma or object end"] = "a comma or }",
  ["comma or array end"] = "a comma or ]",
  ["the end"] = "the end of the file, after the brace that closes the definition",
}

local function unexpected(document, at, wanted)
  local content = document.content
  if at > #content then
    document:fail(#content, "the file ends where %s should be (is it cut short?)", wanted)
  end
  for _, stray in ipairs(STRAYS) do
    if content:find(stray[1], at) then document:fail(at, "%s", stray[2]) end
  end
  local written, meant = document:decimal_comma(at)
  if written then document:fail(at, "%s has a decimal comma (write %s)", written, meant) end
  local found = content:match("^[0-9A-Za-z_.+\128-\255-]+", at) or content:sub(at, at)
  if wanted == WANTED.value and found:find "^[+-]?%.?[0-9]" then
    document:fail(at, "%s is not a JSON number (write one as 3, -0.5 or 1e6)", text.quote(found))
  end
  local nearest = text.nearest(found, WORDS)
  local hint = nearest and (" (did you mean %s?)"):format(nearest) or ""
  document:fail(at, "expected %s, not %s%s", wanted, text.quote(found), hint)
end

-- A host's own decoder words its errors otherwise, and they are passed on.
local function refuse(document, problem)
  local wanted, at = tostring(problem):match "Expected (.-) but found .* at character (%d+)"
  if WANTED[wanted] then unexpected(document, tonumber(at), WANTED[wanted]) end
  document:fail(nil, "the file is not valid JSON%s", problem and ": " .. text.plain(tostring(problem)) or "")
end

local function after_string(document, first)
  local at, stop = first, "\\"
  while stop == "\\" do
    stop, at = document.content:match('^[^"\\\n]*(.?)()', at + 1)
  end
  return stop == '"' and at or document:fail(first, "this string has no closing quote")
end

local function after_comment(document, at)
  local after = document.content:match("^//[^\n]*()", at) or document.content:match("^/%*.-%*/()", at)
  if not after and document.content:find("^/%*", at) then
    document:fail(at, "this comment has no closing */")
  end
  return after
end

local function is_last_entry(document, from)
  local at, first = document.content:match("^[ \t\n]*()(.?)", from)
  local after = first == "/" and after_comment(document, at)
  if after then return is_last_entry(document, after) end
  return first == "}" or first == "]"
end

-- Puts spaces for comments and trailing commas, so that nothing moves.
local function blank(document)
  local content, pieces, copied, at = document.content, {}, 1, 1
  while at <= #content do
    local first, mark = content:match('^[^"/,]*()(.?)', at)
    local after = mark == "/" and after_comment(document, first)
      or mark == "," and is_last_entry(document, first + 1) and first + 1
    if after then
      pieces[#pieces + 1] = content:sub(copied, first - 1) .. content:sub(first, after - 1):gsub("[^\n]", " ")
      copied = after
    end
    at = after or mark == '"' and after_string(document, first) or first + 1
  end
  return table.concat(pieces) .. content:sub(copied)
end

-- Drops nulls, and makes whole numbers integers: newer Luas print and concatenate 3.0 differently from 3.
-- Returns the keys that lead to a null which leaves a gap in a list, the innermost first.
local function tidy(values)
  for key, value in next, values do
    local kind = type(value)
    if kind == "table" then
      local gap = tidy(value)
      if gap then
        gap[#gap + 1] = key
        return gap
      end
    elseif kind == "userdata" then
      values[key] = nil
      if type(key) == "number" and values[key + 1] ~= nil and values[key + 1] ~= value then return { key } end
    elseif kind == "number" and tointeger and value > -2 ^ 53 and value < 2 ^ 53 then
      values[key] = tointeger(value) or value
    end
  end
end

local function refuse_gap(document, gap)
  local part = outline.of(document) ---@type any
  for i = #gap, 1, -1 do
    part = part[gap[i]]
  end
  document:fail(part, "null leaves a gap in this list (remove it; for no drop, write false)")
end

---@param document whim.Document
---@return table definition
return function(document)
  local found, cjson = try(require, "cjson")
  if not found then
    document:fail(
      nil,
      "reading JSON needs lua-cjson (luarocks install lua-cjson), or the json option of whim.lua"
    )
  end
  -- A new instance has default settings, and looks again at the locale's decimal point.
  local decoder = cjson.new()
  decoder.decode_invalid_numbers(false)
  document.decode = decoder.decode
  local screened = outline.screen(document)
  local json = screened or blank(document)
  document.content = json
  if not screened then outline.of(document) end
  local first = json:match "^%s*()"
  if json:sub(first, first) ~= "{" then
    unexpected(document, first, 'a definition in braces, such as { "name": ... }')
  end
  local ok, definition = try(decoder.decode, json)
  if not (ok and definition) then refuse(document, definition) end
  local gap = tidy(definition)
  if gap then refuse_gap(document, gap) end
  definition["$schema"], definition["$comment"] = nil, nil
  return definition
end
