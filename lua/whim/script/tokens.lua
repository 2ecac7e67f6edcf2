-- Splits Lua source into tokens. The source must have compiled already, so nothing is checked.
local byte, find, match, sub = string.byte, string.find, string.match, string.sub

local KIND_OF = { [byte '"'] = "string", [byte "'"] = "string" }
for code = 0, 255 do
  local character = string.char(code)
  if find(character, "[0-9]") then KIND_OF[code] = "number" end
  if find(character, "[A-Za-z_\128-\255]") then KIND_OF[code] = "word" end
end

local function after_long_brackets(content, at)
  local level = match(content, "^%[(=*)%[", at)
  return level and select(2, find(content, "]" .. level .. "]", at + #level + 2, true)) + 1
end

local function after_quotes(content, at)
  local stops = "[\\" .. sub(content, at, at) .. "]()"
  repeat
    at = match(content, stops, at + 1)
  until sub(content, at - 1, at - 1) ~= "\\"
  return at
end

-- As Lua 5.1 does, this takes letters that touch a number as part of it.
local function after_number(content, at)
  local sign = find(content, "^0[xX]", at) and "^[pP][+-]" or "^[eE][+-]"
  at = match(content, "^[0-9A-Za-z_.]*()", at)
  return find(content, sign, at - 1) and match(content, "^[0-9A-Za-z_.]*()", at + 1) or at
end

--- An iterator over the kind ("word", "number", "string" or "symbol"), text and position of each token.
---@param content string
---@return fun(): string?, string, integer
return function(content)
  local after = 1
  return function()
    local at = match(content, "^[ \t-\r]*()", after)
    while find(content, "^%-%-", at) do
      at = after_long_brackets(content, at + 2) or match(content, "^[^\n\r]*()", at)
      at = match(content, "^[ \t-\r]*()", at)
    end
    if at > #content then return nil, "", at end
    local kind = KIND_OF[byte(content, at)]
    if kind == "word" then
      after = match(content, "^[0-9A-Za-z_\128-\255]*()", at)
    elseif kind == "string" then
      after = after_quotes(content, at)
    elseif kind == "number" or find(content, "^%.[0-9]", at) then
      kind, after = "number", after_number(content, at)
    else
      after = after_long_brackets(content, at)
      kind = after and "string" or "symbol"
      after = after or match(content, "^[=~<>]=()", at) or match(content, "^%.%.%.?()", at) or at + 1
    end
    return kind, sub(content, at, after - 1), at
  end
end
