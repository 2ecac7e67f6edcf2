-- Splits an expression into tokens, as Lua's own lexer would.
local text = require "whim.support.text"

---@class whim.Token
---@field kind string "name", "number", "string", "end", or the keyword or symbol itself
---@field value? string|number
---@field first integer where it starts in the source
---@field last integer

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
  { "{", "tables cannot be made here; use a function" },
  { ":", "methods cannot be called here; use a function input" },
  { "?", 'write "condition and a or b"' },
}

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

local function read_token(source, first, fail)
  local word = source:match("^[A-Za-z_\128-\255][A-Za-z0-9_\128-\255]*", first)
  if word then return KEYWORDS[word] and word or "name", first + #word - 1, word end
  if source:find("^%.?%d", first) then return read_number(source, first, fail) end
  if source:find("^[\"']", first) then return read_string(source, first, fail) end
  local comparison = source:match("^[=~<>]=", first)
  if comparison then return comparison, first + 1 end
  for _, mistake in ipairs(MISTAKES) do
    if source:sub(first, first + #mistake[1] - 1) == mistake[1] then
      fail(first, ("unexpected %s (%s)"):format(text.quote(mistake[1]), mistake[2]))
    end
  end
  local symbol = source:match("^[-+*/%%^#<>(),.]", first)
  return symbol or fail(first, ("unexpected %s (remove it)"):format(text.quote(source:sub(first, first)))),
    first
end

local function skip_blanks(source, at)
  while true do
    at = source:match("^[ \t\r\n\f\v]*()", at)
    local after_comment = source:match("^%-%-%[%[.-%]%]()", at) or source:match("^%-%-[^\n]*()", at)
    if not after_comment then return at end
    at = after_comment
  end
end

local lexer = { KEYWORDS = KEYWORDS }

---@param source string
---@param fail fun(position: integer, problem: string) raises
---@return whim.Token[]
function lexer.tokenize(source, fail)
  local tokens, first = {}, skip_blanks(source, 1)
  while first <= #source do
    local kind, last, value = read_token(source, first, fail)
    tokens[#tokens + 1] = { kind = kind, value = value, first = first, last = last }
    first = skip_blanks(source, last + 1)
  end
  tokens[#tokens + 1] = { kind = "end", first = first, last = first }
  return tokens
end

return lexer
