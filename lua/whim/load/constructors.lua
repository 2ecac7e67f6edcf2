-- Outlines the table constructors of a Lua file that has compiled, so that errors can be given a
-- line. It also refuses what Lua would misread in silence: a repeated key, text in a code page.
local encoding = require "whim.load.encoding"
local tokens = require "whim.script.tokens"

local OPENS =
  { ["("] = true, ["["] = true, ["function"] = true, ["if"] = true, ["do"] = true, ["repeat"] = true }
local CLOSES = { [")"] = true, ["]"] = true, ["end"] = true, ["until"] = true }
local ENDS_FIELD = { [","] = true, [";"] = true, ["}"] = true }

local function advance(scan)
  scan.kind, scan.word, scan.at = scan.next_kind, scan.next_word, scan.next_at
  scan.next_kind, scan.next_word, scan.next_at = scan.tokens()
  local complaint = scan.kind == "string" and encoding.complaint(scan.word)
  if complaint then scan.document:fail(scan.at, "%s", complaint) end
end

-- What the current token says, if it is a simple string or number and `followers` has the next one.
local function literal(scan, followers)
  if not followers[scan.next_word] then return nil end
  if scan.kind == "number" then return tonumber(scan.word:match "^[0-9]+$" or "") end
  return scan.kind == "string" and scan.word:match "^[\"']([^\\]*).$" or nil
end

local read_table

-- Reads up to one of `stops`. Returns the first table on the way, and sets the others aside.
local function read_until(scan, stops, others, key)
  local depth, first = 0, nil
  while scan.kind and not (depth == 0 and stops[scan.word]) do
    if scan.word == "{" then
      local outline = read_table(scan, key)
      if first or others then table.insert(others or scan.loose, outline) end
      first = first or outline
    else
      depth = depth + (OPENS[scan.word] and 1 or CLOSES[scan.word] and -1 or 0)
      advance(scan)
    end
  end
  return first
end

-- Returns whether the field has a key, and the key if it is written out.
local function read_key(scan)
  local key
  if scan.kind == "word" and scan.next_word == "=" then
    key = scan.word
  elseif scan.word == "[" then
    advance(scan)
    key = literal(scan, CLOSES)
    read_until(scan, CLOSES, scan.loose)
  else
    return false
  end
  advance(scan)
  advance(scan)
  return true, key
end

function read_table(scan, own_key)
  local outline, count = { at = scan.at, parts = {}, values = {} }, 0
  scan.depth = scan.depth + 1
  scan.document:count_table(scan.at)
  advance(scan)
  while scan.kind and scan.word ~= "}" do
    local at = scan.at
    local keyed, key = read_key(scan)
    if not keyed then
      count = count + 1
      key = count
      scan.document:check_count(scan.depth, own_key, count, at)
    elseif not outline.comma then
      outline.comma, outline.comma_at = scan.document.content:match("^%-?[0-9]+,[0-9]+", scan.at), at
    end
    if key then outline.values[key] = literal(scan, ENDS_FIELD) end
    local inner = read_until(scan, ENDS_FIELD, nil, key)
    if inner then inner.at = at end
    if key then
      scan.document:check_new_key(outline, key, at)
      outline.parts[key] = inner or at
    end
    if scan.word ~= "}" then advance(scan) end
  end
  advance(scan)
  scan.depth = scan.depth - 1
  return outline
end

--- An outline whose parts are the tables that stand in no other's field.
---@param document whim.Document
---@return whim.Outline
return function(document)
  local scan = { document = document, tokens = tokens(document.content), loose = {}, depth = 0 }
  advance(scan)
  advance(scan)
  read_until(scan, {}, scan.loose)
  return { at = 1, parts = scan.loose, values = {} }
end
