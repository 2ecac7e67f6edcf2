-- Reads JSON as people write it. One pass checks the text, notes where each part is, and leaves out
-- comments, trailing commas and nulls; the decoder then gets standard JSON that cannot surprise it.
local decoder = require "whim.load.decoder"
local encoding = require "whim.load.encoding"
local limits = require "whim.support.limits"
local text = require "whim.support.text"

local byte, find, match, sub = string.byte, string.find, string.match, string.sub
local tointeger = rawget(math, "tointeger")

local QUOTE, COMMA, COLON, SLASH = byte('",:/', 1, 4)
local OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT = byte("[]{}", 1, 4)

local WORDS = { "true", "false", "null" }
local STRAYS = {
  { "^'", "JSON strings take double quotes, not single ones" },
  { "^\226\128[\152-\158]", 'this is a typographic quote; use the plain "' },
  { "^\194\160", "this is a no-break space; use a plain one" },
  { "^#", "JSON comments start with //, not #" },
  { "^%-%-", "JSON comments start with //, not --" },
  { "^=", "JSON has a colon after a key, not =" },
}

---@class whim.JsonReader
---@field document whim.Document
---@field content string
---@field decode fun(json: string): any
---@field clean string[] the standard JSON so far
---@field count integer how much of `clean` is in use

local function emit(reader, piece)
  local count = reader.count + 1
  reader.clean[count], reader.count = piece, count
end

-- The position and first byte of the next thing that is neither space nor comment.
local function skip(reader, at)
  local content = reader.content
  while true do
    at = match(content, "^[ \n\t]*()", at)
    local first = byte(content, at)
    if first ~= SLASH then return at, first end
    local after = match(content, "^//[^\n]*()", at) or match(content, "^/%*.-%*/()", at)
    if not after and find(content, "^/%*", at) then
      reader.document:fail(at, "this comment has no closing */")
    end
    if not after then return at, first end
    at = after
  end
end

local function unexpected(reader, at, wanted)
  local content, document = reader.content, reader.document
  if at > #content then
    document:fail(#content, "the file ends where %s should be (is it cut short?)", wanted)
  end
  for _, stray in ipairs(STRAYS) do
    if find(content, stray[1], at) then document:fail(at, "%s", stray[2]) end
  end
  local found = match(content, "^[0-9A-Za-z_.+\128-\255-]+", at) or sub(content, at, at)
  local nearest = text.nearest(found, WORDS)
  local hint = nearest and (" (did you mean %s?)"):format(nearest) or ""
  document:fail(at, "expected %s, not %s%s", wanted, text.quote(found), hint)
end

local function after_escape(reader, at)
  local content = reader.content
  local after = match(content, '^\\["\\/bfnrt]()', at)
    or match(content, "^\\u[dD][89abAB]%x%x\\u[dD][c-fC-F]%x%x()", at)
    or not find(content, "^\\u[dD][89a-fA-F]", at) and match(content, "^\\u%x%x%x%x()", at)
  if not after then
    local escape = text.plain(match(content, "^\\u%x?%x?%x?%x?", at) or match(content, "^\\[ -~]?", at))
    reader.document:fail(at, "%s is not a valid escape (write a backslash as \\\\)", escape)
  end
  return after
end

local function escape_control(character)
  return ("\\u%04x"):format(byte(character))
end

-- Returns the string as standard JSON, what it says, and the position after it.
local function read_string(reader, start)
  local content = reader.content
  local plain, after = match(content, '^"([ !#-Z%[%]^-~]*)"()', start)
  if plain then return sub(content, start, after - 1), plain, after end
  local at = find(content, '["\\\n]', start + 1)
  while at and sub(content, at, at) == "\\" do
    at = find(content, '["\\\n]', after_escape(reader, at))
  end
  if not at or byte(content, at) ~= QUOTE then
    reader.document:fail(start, "this string has no closing quote")
  end
  local literal = sub(content, start, at):gsub("[%z\1-\31]", escape_control)
  local complaint = encoding.complaint(literal)
  if complaint then reader.document:fail(start, "%s", complaint) end
  return literal, reader.decode("[" .. literal .. "]")[1], at + 1
end

local function is_number(word)
  local rest = match(word, "^%-?0()") or match(word, "^%-?[1-9][0-9]*()")
  rest = rest and (match(word, "^%.[0-9]+()", rest) or rest)
  return rest and (match(word, "^[eE][+-]?[0-9]+()", rest) or rest) > #word
end

local function read_word(reader, at)
  local word = match(reader.content, "^[0-9A-Za-z_.+-]+", at)
  if word == "true" or word == "false" or word and is_number(word) then return word end
  if word and find(word, "^[+-]?%.?[0-9]") then
    reader.document:fail(at, "%s is not a JSON number (write one as 3, -0.5 or 1e6)", text.quote(word))
  end
  unexpected(reader, at, "a value")
end

-- After a value: the position and first byte of the next entry, or of the closing bracket.
local function next_entry(reader, after, closer)
  local at, first = skip(reader, after)
  if first == COMMA then return skip(reader, at + 1) end
  if first ~= closer then unexpected(reader, at, ("a comma or %c"):format(closer)) end
  return at, first
end

local read_value

local function read_list(reader, outline, start, depth, key)
  local count, null_at = 0, nil
  local at, first = skip(reader, start + 1)
  emit(reader, "[")
  while first ~= CLOSE_LIST do
    local after = match(reader.content, "^null()", at)
    if after then
      null_at = null_at or at
    elseif null_at then
      reader.document:fail(null_at, "null leaves a gap in this list (remove it; for no drop, write false)")
    else
      if count > 0 then emit(reader, ",") end
      count = count + 1
      reader.document:check_count(depth, key, count, at)
      outline.parts[count], after = read_value(reader, at, at, depth)
    end
    at, first = next_entry(reader, after, CLOSE_LIST)
  end
  emit(reader, "]")
  return at + 1
end

local function refuse_key(reader, at, last_value_at)
  local number, after = match(reader.content, "^(%-?[0-9]+,[0-9]+)()", last_value_at or at)
  if last_value_at and number and after > at then
    reader.document:fail(at, "%s has a decimal comma (write %s)", number, (number:gsub(",", ".")))
  end
  unexpected(reader, at, "a key in double quotes")
end

local function read_object(reader, outline, start, depth)
  local separator, value_at = "", nil
  local at, first = skip(reader, start + 1)
  emit(reader, "{")
  while first ~= CLOSE_OBJECT do
    if first ~= QUOTE then refuse_key(reader, at, value_at) end
    local literal, key, after = read_string(reader, at)
    reader.document:check_new_key(outline, key, at)
    after, first = skip(reader, after)
    if first ~= COLON then unexpected(reader, after, "a colon") end
    value_at = skip(reader, after + 1)
    outline.parts[key], after = at, match(reader.content, "^null()", value_at)
    if not after then
      emit(reader, separator .. literal .. ":")
      outline.parts[key], after = read_value(reader, value_at, at, depth, key)
      separator = ","
    end
    at, first = next_entry(reader, after, CLOSE_OBJECT)
  end
  emit(reader, "}")
  return at + 1
end

-- Returns the value's part of the outline, and the position after it.
function read_value(reader, at, key_at, depth, key)
  local first = byte(reader.content, at)
  if first == OPEN_OBJECT or first == OPEN_LIST then
    if depth >= limits.json_brackets then
      reader.document:fail(at, "brackets are nested deeper than the limit of %d", limits.json_brackets)
    end
    reader.document:count_table(at)
    local outline = { at = key_at, parts = {} }
    return outline, (first == OPEN_LIST and read_list or read_object)(reader, outline, at, depth + 1, key)
  end
  if first == QUOTE then
    local literal, _, after = read_string(reader, at)
    emit(reader, literal)
    return key_at, after
  end
  local word = read_word(reader, at)
  emit(reader, word)
  return key_at, at + #word
end

local function attach(outline, values)
  outline.values = values
  for key, value in pairs(values) do
    if type(value) == "table" then
      attach(outline.parts[key], value)
    elseif tointeger and type(value) == "number" and value > -2 ^ 53 and value < 2 ^ 53 then
      -- cjson gives 3.0 for 3, which newer Luas print and concatenate differently.
      values[key] = tointeger(value) or value
    end
  end
end

---@param document whim.Document
---@return table definition
---@return whim.Outline
return function(document)
  local decode, missing = decoder.open()
  if not decode then document:fail(nil, "%s", missing) end
  local reader = { document = document, content = document.content, decode = decode, clean = {}, count = 0 }
  local at, first = skip(reader, 1)
  if first ~= OPEN_OBJECT then unexpected(reader, at, 'a definition in braces, such as { "name": ... }') end
  local outline, after = read_value(reader, at, at, 0)
  at, first = skip(reader, after)
  if first then unexpected(reader, at, "the end of the file, after the brace that closes the definition") end
  local definition = reader.decode(table.concat(reader.clean))
  attach(outline, definition)
  outline.whole, definition["$schema"] = true, nil
  return definition, outline --[[@as whim.Outline]]
end
