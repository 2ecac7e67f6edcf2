-- Puts users' names and values into messages and tables, where they must stay harmless text.
local order = require "whim.support.order"

local text = {}

local LONGEST_QUOTE = 120

local function escape(bytes)
  return (bytes:gsub(".", function(character)
    return ("\\%03d"):format(character:byte())
  end))
end

--- Escapes whatever a terminal would obey: control characters, in ASCII and in UTF-8.
---@param words string
---@return string
function text.plain(words)
  if words:find "^[ -~]*$" then return words end
  return (words:gsub("[%z\1-\31\127]", escape):gsub("\194[\128-\159]", escape))
end

--- Like `plain`, but keeps line breaks and tabs.
---@param words string
---@return string
function text.lines(words)
  return (words:gsub("[^\n\t]+", text.plain))
end

--- At most `most` bytes, and then dots. No character is cut in half.
---@param words string
---@param most integer
---@return string
function text.shorten(words, most)
  if #words <= most then return words end
  return words:sub(1, most):gsub("[\192-\255][\128-\191]*$", "") .. "..."
end

---@param words string
---@return string
function text.quote(words)
  return '"' .. text.plain(text.shorten(words, LONGEST_QUOTE)) .. '"'
end

--- The same digits on every Lua and in every locale.
---@param number number
---@param format? string "%.14g" unless given
---@return string
function text.number(number, format)
  if number ~= number then return "NaN" end
  if number == math.huge or number == -math.huge then return number > 0 and "infinity" or "-infinity" end
  return ((format or "%.14g"):format(number + 0.0):gsub(",", "."))
end

--- What one of whim's own objects is, such as "map" or "curve"; nil for any other value.
---@param value any
---@return string?
function text.kind(value)
  local metatable = type(value) == "table" and getmetatable(value)
  if not metatable then return nil end
  local name = type(metatable) == "table" and rawget(metatable, "__name")
  return type(name) == "string" and name:match "^whim%.(.+)" or nil
end

--- A value as a message mentions it, with no addresses.
---@param value any
---@return string
function text.show(value)
  if type(value) == "string" then return text.quote(value) end
  if type(value) == "number" then return text.number(value) end
  if value == nil or type(value) == "boolean" then return tostring(value) end
  local kind = text.kind(value)
  return kind and "a whim." .. kind or "a " .. type(value)
end

--- `"a", "b" or "c"`
---@param words string[]
---@return string
function text.choices(words)
  local quoted = {}
  for i, word in ipairs(words) do
    quoted[i] = text.quote(word)
  end
  local last = table.remove(quoted)
  return #quoted > 0 and table.concat(quoted, ", ") .. " or " .. last or last or "nothing"
end

-- Insertions, deletions, changes and swaps of neighbours, each counting 1.
local function edit_distance(a, b)
  local before_last, last = {}, {}
  for j = 0, #b do
    last[j] = j
  end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      row[j] = math.min(last[j] + 1, row[j - 1] + 1, last[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], before_last[j - 2] + 1)
      end
    end
    before_last, last = last, row
  end
  return last[#b]
end

--- The known word that `word` is most likely a typo for.
---@param word any
---@param known any[]
---@return string?
function text.nearest(word, known)
  if type(word) ~= "string" or #word > LONGEST_QUOTE then return nil end
  local nearest, least = nil, math.floor(#word / 3) + 1
  for _, candidate in ipairs(known) do
    if type(candidate) == "string" and candidate ~= word and math.abs(#candidate - #word) < least then
      local distance = edit_distance(word:lower(), candidate:lower())
      if distance < least then
        nearest, least = candidate, distance
      end
    end
  end
  return nearest
end

--- The fix for an unknown word, in brackets after a space: the nearest known word, or else all of them.
---@param word any
---@param known any[]
---@param otherwise? string what to say in place of them all; "" for nothing
---@return string
function text.hint(word, known, otherwise)
  local nearest = text.nearest(word, known)
  local fix = nearest and ("did you mean %s?"):format(text.quote(nearest))
    or otherwise
    or #known > 0 and #known <= 24 and "expected " .. text.choices(known)
  return fix and fix ~= "" and " (" .. fix .. ")" or ""
end

--- The string keys of a table, in order, as `hint` wants them.
---@param map table
---@return string[]
function text.names(map)
  local names = {}
  for _, key in ipairs((order.keys(map))) do
    if type(key) == "string" then names[#names + 1] = key end
  end
  return names
end

local function width(words)
  return #words - select(2, words:gsub("[\128-\191]", ""))
end

--- Lays rows of cells out in columns, two spaces apart.
---@param rows string[][]
---@param alignment? string an "l" or "r" for each column; left unless given
---@return string
function text.columns(rows, alignment)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, width(text.plain(cell)))
    end
  end
  for i, row in ipairs(rows) do
    local cells = {}
    for column = 1, #row do
      local cell = text.plain(row[column])
      local padding = (" "):rep(widths[column] - width(cell))
      cells[column] = (alignment or ""):sub(column, column) == "r" and padding .. cell or cell .. padding
    end
    lines[i] = table.concat(cells, "  "):match "^.*[^ ]" or ""
  end
  return table.concat(lines, "\n")
end

return text
