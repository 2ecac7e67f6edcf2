-- Splits Lua source, or JSON without comments, into tokens. It checks nothing, which Lua and lua-cjson do.
local find, match, sub = string.find, string.match, string.sub

local KIND_OF = { ['"'] = "string", ["'"] = "string" }
for code = 0, 255 do
  local character = string.char(code)
  if find(character, "[0-9]") then KIND_OF[character] = "number" end
  if find(character, "[A-Za-z_\128-\255]") then KIND_OF[character] = "word" end
end

local function after_long_brackets(content, at)
  local level = match(content, "^%[(=*)%[", at)
  return level and select(2, find(content, "]" .. level .. "]", at + #level + 2, true)) + 1
end

local function after_quotes(content, at, quote)
  local run, stop = "^[^\\" .. quote .. "]*(.?)()", "\\"
  while stop == "\\" do
    stop, at = match(content, run, at + 1)
  end
  return at or #content + 1
end

-- As Lua 5.1 does, this takes letters that touch a number as part of it.
local function after_number(content, at)
  local sign = find(content, "^0[xX]", at) and "^[pP][+-]" or "^[eE][+-]"
  at = match(content, "^[0-9A-Za-z_.]*()", at)
  return find(content, sign, at - 1) and match(content, "^[0-9A-Za-z_.]*()", at + 1) or at
end

--- An iterator over the kind ("word", "number", "string" or "symbol"), text and position of each token.
---@param content string if it is Lua, it has compiled
---@param is_json? boolean
---@return fun(): string?, string, integer
return function(content, is_json)
  local after = 1
  local function next_token()
    local at, first, second = match(content, "^[ \t-\r]*()(.?)(.?)", after)
    local kind = KIND_OF[first]
    if first == "" then
      return nil, "", at
    elseif kind == "word" then
      after = match(content, "^[0-9A-Za-z_\128-\255]*()", at)
    elseif kind == "string" then
      after = after_quotes(content, at, first)
    elseif kind == "number" or first == "." and KIND_OF[second] == "number" then
      kind, after = "number", after_number(content, at)
    elseif first == "-" and second == "-" and not is_json then
      after = after_long_brackets(content, at + 2) or match(content, "^[^\n\r]*()", at)
      return next_token()
    else
      local after_string = first == "[" and not is_json and after_long_brackets(content, at)
      kind = after_string and "string" or "symbol"
      after = after_string
        or second == "=" and match(content, "^[=~<>]=()", at)
        or second == "." and match(content, "^%.%.%.?()", at)
        or at + 1
    end
    return kind, sub(content, at, after - 1), at
  end
  return next_token
end
