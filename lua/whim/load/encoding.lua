-- Turns the bytes of a file, as editors save them, into UTF-8 with one kind of line break.
local encoding = {}

local byte, char, floor = string.byte, string.char, math.floor

local function utf8_of(code)
  if code < 0x80 then return char(code) end
  local last = 0x80 + code % 64
  if code < 0x800 then return char(0xC0 + floor(code / 64), last) end
  local middle = 0x80 + floor(code / 64) % 64
  if code < 0x10000 then return char(0xE0 + floor(code / 4096), middle, last) end
  return char(0xF0 + floor(code / 262144), 0x80 + floor(code / 4096) % 64, middle, last)
end

local function from_utf16(bytes, big_endian)
  local damaged, waiting = #bytes % 2 == 1, nil
  local converted = bytes:gsub("..", function(unit)
    local low, high = byte(unit, 1, 2)
    local code = big_endian and low * 256 + high or high * 256 + low
    local is_second_half = code >= 0xDC00 and code < 0xE000
    if is_second_half ~= (waiting ~= nil) then damaged = true end
    if waiting and is_second_half then code = 0x10000 + (waiting - 0xD800) * 1024 + code - 0xDC00 end
    waiting = code >= 0xD800 and code < 0xDC00 and code or nil
    return waiting and "" or utf8_of(code)
  end)
  if damaged or waiting then return nil, "the file is UTF-16, but is cut short or damaged" end
  return converted
end

local function to_utf8(bytes)
  if bytes:find "^\255\254%z%z" or bytes:find "^%z%z" or bytes:find "^.%z%z%z" then
    return nil, "the file is UTF-32, or is not text (save it as UTF-8)"
  end
  if bytes:find "^\255\254" or bytes:find "^.%z" then return from_utf16(bytes, false) end
  if bytes:find "^\254\255" or bytes:find "^%z." then return from_utf16(bytes, true) end
  return bytes
end

---@param bytes string
---@return string? content
---@return string? problem
function encoding.normalize(bytes)
  if bytes:find "^\27" then return nil, "the file is compiled Lua, and whim loads only source text" end
  local content, problem = to_utf8(bytes)
  if not content then return nil, problem end
  local first = 1
  while content:find("^\239\187\191", first) do
    first = first + 3
  end
  -- DOS tools end a file with Ctrl-Z, and a second conversion to CRLF doubles the CR.
  content = content:sub(first, byte(content, -1) == 26 and -2 or -1)
  return (content:gsub("\r\r\n", "\n"):gsub("\r\n?", "\n"))
end

local SEQUENCES = {
  "[\194-\223][\128-\191]",
  "[\224-\239][\128-\191][\128-\191]",
  "[\240-\244][\128-\191][\128-\191][\128-\191]",
}

--- What is wrong with a string in a file, if it is in some code page: which one cannot be told.
---@param words string
---@return string?
function encoding.complaint(words)
  if not words:find "[\128-\255]" then return nil end
  for _, sequence in ipairs(SEQUENCES) do
    words = words:gsub(sequence, " ")
  end
  return words:find "[\128-\255]" and "this text is not UTF-8 (save the file as UTF-8)" or nil
end

return encoding
