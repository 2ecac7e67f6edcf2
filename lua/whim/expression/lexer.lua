-- Splits an expression into tokens, as Lua's own lexer would.
local text = require "whim.support.text"

local byte, match = string.byte, string.match

local KEYWORDS =
  { ["and"] = true, ["or"] = true, ["not"] = true, ["true"] = true, ["false"] = true, ["nil"] = true }
local ESCAPES = {
  a = "\a",
  b = "\b",
  f = "\f",
  n = "\n",
  r = "\r",
  t = "\t",
  v = "\v",
  ["\\"] = "\\",
  ['"'] = '"',
  ["'"] = "'",
}

-- What people bring from other languages, or from the rest of Lua. Longer symbols come first.
local MISTAKES = {
  { "!=", 'write "~="' },
  { "&&", 'write "and"' },
  { "||", 'write "or"' },
  { "**", 'write "^"' },
  { "//", "write floor(a / b)" },
  { "..", "strings cannot be joined here; use a function input" },
  { "!", 'write "not"' },
  { "=", 'write "==" to compare' },
  { "[", "only .field reads a table here; use a function input" },
  { ":", "methods cannot be called here; use a function input" },
  { "?", 'write "condition and a or b"' },
}

-- The characters of a class, by their byte.
local function by_byte(class)
  local characters = {}
  for code = 0, 255 do
    characters[code] = match(string.char(code), class)
  end
  return characters
end

local SPACE, LETTER = by_byte "[ \t-\r]", by_byte "[a-zA-Z_\128-\255]"
-- The symbols that start nothing longer, and those that may.
local SINGLE, LEADING = by_byte "[+%%^#(){},]", by_byte "[-*/<>.]"

-- Moves the decimal point into the exponent, since `tonumber` follows the host's locale.
local function to_number(word)
  local hex = word:match "^0[xX](%x+)$"
  if hex then
    local value = 0.0
    for digit in hex:gmatch "." do
      value = value * 16 + tonumber(digit, 16)
    end
    return value
  end
  local whole, fraction, rest = word:match "^(%d*)%.?(%d*)(.*)$"
  local exponent = rest == "" and "0" or rest:match "^[eE]([+-]?%d+)$"
  if not exponent then return nil end
  local power = math.max(-9999, math.min(9999, tonumber(exponent) - #fraction))
  return tonumber(("%s%se%d"):format(whole, fraction, power))
end

local function read_number(source, first, fail)
  local digits = match(source, "^%d+%f[^%w_.]", first)
  if digits then return "number", first + #digits - 1, tonumber(digits .. "e0") end
  local word = source:match("^[%d.]+[eE][+-][%w_.]*", first) or source:match("^[%w_.]+", first)
  local value = to_number(word)
  if not value then fail(first, ("%s is not a number"):format(text.quote(word))) end
  return "number", first + #word - 1, value
end

local function read_escape(source, at, fail)
  local decimal, hex = source:match("^%d%d?%d?", at + 1), source:match("^x(%x%x)", at + 1)
  if decimal and tonumber(decimal) < 256 then
    return string.char(tonumber(decimal) --[[@as integer]]), at + #decimal
  end
  if hex then return string.char(tonumber(hex, 16)), at + 3 end
  return ESCAPES[source:sub(at + 1, at + 1)] or fail(at, "unknown escape (write a backslash twice)"), at + 1
end

local function read_string(source, first, fail)
  local quote, pieces, at = source:sub(first, first), {}, first + 1
  while source:sub(at, at) ~= quote do
    local piece = source:sub(at, at)
    if piece == "" or piece == "\n" then fail(first, "the string has no closing " .. quote) end
    if piece == "\\" then
      piece, at = read_escape(source, at, fail)
    end
    pieces[#pieces + 1], at = piece, at + 1
  end
  return "string", at, table.concat(pieces)
end

local function read_symbol(source, first, fail)
  local comparison = match(source, "^[=~<>]=", first)
  if comparison then return comparison, first + 1 end
  for _, mistake in ipairs(MISTAKES) do
    if source:sub(first, first + #mistake[1] - 1) == mistake[1] then
      fail(first, ("unexpected %s (%s)"):format(text.quote(mistake[1]), mistake[2]))
    end
  end
  local symbol = match(source, "^[-*/<>.]", first)
  return symbol or fail(first, ("unexpected %s (remove it)"):format(text.quote(source:sub(first, first)))),
    first
end

local lexer = { KEYWORDS = KEYWORDS }

--- The first token from `at` on.
---@param source string
---@param at integer
---@param fail fun(position: integer, problem: string) raises
---@return integer first where it starts
---@return string kind "name", "number", "string", "end", or the keyword or symbol itself
---@return integer last
---@return string|number|nil value
function lexer.read(source, at, fail)
  local first, code, following = at, byte(source, at, at + 1)
  while SPACE[code] do
    first = first + 1
    code, following = byte(source, first, first + 1)
  end
  if not code then return first, "end", first end
  if LETTER[code] then
    local word = match(source, "^[a-z_A-Z0-9\128-\255]*", first)
    return first, KEYWORDS[word] and word or "name", first + #word - 1, word
  end
  -- A symbol starts nothing longer if a space or a name follows, as one mostly does.
  local symbol = SINGLE[code] or (SPACE[following] or LETTER[following]) and LEADING[code]
  if symbol then return first, symbol, first end
  if match(source, "^%.?%d", first) then return first, read_number(source, first, fail) end
  if match(source, "^[\"']", first) then return first, read_string(source, first, fail) end
  local after_comment = match(source, "^%-%-%[%[.-%]%]()", first) or match(source, "^%-%-[^\n]*()", first)
  if after_comment then return lexer.read(source, after_comment, fail) end
  return first, read_symbol(source, first, fail)
end

return lexer
