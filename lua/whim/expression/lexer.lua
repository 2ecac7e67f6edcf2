-- Splits an expression into tokens, as Lua's own lexer would.
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- An expression that is being read, and the token in hand.
---@class whim.Tokens
---@field place whim.Where
---@field source string
---@field kind string "name", "field" for `.name`, "constant", "end", or the keyword or symbol itself
---@field value any the name or the constant
---@field first integer
---@field last integer
---@field taken integer where the token before it ends

local lexer = {}

local byte, match = string.byte, string.match

-- stylua: ignore
--- The kind of token that each is.
lexer.KEYWORDS = {
  ["and"] = "and", ["or"] = "or", ["not"] = "not", ["true"] = "constant", ["false"] = "constant", ["nil"] = "constant",
}
local KEYWORDS, BOOLEANS = lexer.KEYWORDS, { ["true"] = true, ["false"] = false }
local ESCAPES = { a = "\a", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", v = "\v" }

-- What people bring from other languages, or from the rest of Lua.
local MISTAKES = {
  ["!="] = 'write "~="',
  ["&&"] = 'write "and"',
  ["||"] = 'write "or"',
  ["**"] = 'write "^"',
  ["//"] = "write floor(a / b)",
  [".."] = "strings cannot be joined here; use a function input",
  ["!"] = 'write "not"',
  ["="] = 'write "==" to compare',
  [":"] = "methods cannot be called here; use a function input",
  ["?"] = 'write "condition and a or b"',
}

-- The characters of a class, by their byte.
local function by_byte(class)
  local characters = {}
  for code = 0, 255 do
    characters[code] = match(string.char(code), class)
  end
  return characters
end

local SPACE, LETTER, DIGIT = by_byte "[ \t-\r]", by_byte "[a-zA-Z_\128-\255]", by_byte "[0-9]"
-- The symbols that start nothing longer, and those that may.
local SINGLE, LEADING = by_byte "[+%%^#(){},[%]]", by_byte "[-*/<>.]"
local DOT, NAME = byte ".", "^[a-z_A-Z0-9\128-\255]*"

--- Whether a word could be written as a name.
---@param word any
---@return boolean
function lexer.is_name(word)
  return type(word) == "string"
    and LETTER[byte(word)] ~= nil
    and match(word, NAME) == word
    and not KEYWORDS[word]
end

--- Raises an error about one spot in an expression.
---@param tokens { place: whim.Where, source: string, first?: integer }
---@param problem string
---@param first? integer where, if not at the token in hand
local function fail(tokens, problem, first)
  local source, message = tokens.source, "%s, at character %d of %s"
  validate.blame(tokens.place, nil, source, message, problem, first or tokens.first, text.quote(source))
end

lexer.fail = fail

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

local function read_number(tokens, source, first)
  local digits = match(source, "^%d+%f[^%w_.]", first)
  if digits then return first + #digits - 1, tonumber(digits) + 0.0 end
  local word = match(source, "^[%d.]+[eE][+-][%w_.]*", first) or match(source, "^[%w_.]+", first)
  return first + #word - 1, to_number(word) or fail(tokens, text.quote(word) .. " is not a number", first)
end

local function read_escape(tokens, source, at)
  local decimal, hex = match(source, "^%d%d?%d?", at + 1), match(source, "^x(%x%x)", at + 1)
  local code = decimal and tonumber(decimal) or hex and tonumber(hex, 16) --[[@as integer?]]
  if code and code < 256 then return string.char(code), at + (decimal and #decimal or 3) end
  local meant = ESCAPES[source:sub(at + 1, at + 1)] or match(source, "^[\\\"']", at + 1)
  return meant or fail(tokens, "unknown escape (write a backslash twice)", at), at + 1
end

local function read_string(tokens, source, first)
  local quote, pieces, at = source:sub(first, first), {}, first + 1
  while source:sub(at, at) ~= quote do
    local piece = source:sub(at, at)
    if piece == "" or piece == "\n" then fail(tokens, "the string has no closing " .. quote, first) end
    if piece == "\\" then
      piece, at = read_escape(tokens, source, at)
    end
    pieces[#pieces + 1], at = piece, at + 1
  end
  return at, table.concat(pieces)
end

local function read_symbol(tokens, source, first)
  local two = source:sub(first, first + 1)
  local symbol = (MISTAKES[two] or match(two, "^[=~<>]=")) and two or two:sub(1, 1)
  if MISTAKES[symbol] or not (#symbol == 2 or LEADING[byte(symbol)]) then
    fail(tokens, ("unexpected %s (%s)"):format(text.quote(symbol), MISTAKES[symbol] or "remove it"), first)
  end
  return symbol, first + #symbol - 1
end

--- Moves on to the next token.
---@param tokens whim.Tokens
---@param from? integer where to look, if not after the one in hand
function lexer.take(tokens, from)
  local source, first = tokens.source, from or tokens.last + 1
  local code, following = byte(source, first, first + 1)
  while SPACE[code] do
    first = first + 1
    code, following = byte(source, first, first + 1)
  end
  local kind, value
  local last = first
  if LETTER[code] then
    value = match(source, NAME, first)
    kind = KEYWORDS[value] or "name"
    last = first + #value - 1
    if kind == "constant" then value = BOOLEANS[value] end
  elseif code == DOT and LETTER[following] then
    value = match(source, NAME, first + 1)
    kind = KEYWORDS[value] and "." or "field"
    if kind == "field" then last = first + #value end
  elseif DIGIT[code] or code == DOT and DIGIT[following] then
    kind, last, value = "constant", read_number(tokens, source, first)
  else
    -- A symbol starts nothing longer if a space follows, as one mostly does.
    kind = not code and "end" or SINGLE[code] or SPACE[following] and LEADING[code]
    if not kind and match(source, "^[\"']", first) then
      kind, last, value = "constant", read_string(tokens, source, first)
    elseif not kind then
      local after_comment = match(source, "^%-%-%[%[.-%]%]()", first) or match(source, "^%-%-[^\n]*()", first)
      if after_comment then return lexer.take(tokens, after_comment) end
      kind, last = read_symbol(tokens, source, first)
    end
  end
  tokens.taken, tokens.first, tokens.kind, tokens.last, tokens.value = tokens.last, first, kind, last, value
end

return lexer
