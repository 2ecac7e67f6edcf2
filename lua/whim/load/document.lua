-- The text of a file, with its name: what turns a position into `file:line:`.
local limits = require "whim.support.limits"
local text = require "whim.support.text"

--- A table as it is written in a file.
---@class whim.Outline
---@field at integer where it starts, or where its key does
---@field parts table<any, whim.Outline|integer> by key or position; for other values, where they start
---@field values table those of its values that are written out
---@field whole? boolean whether it is the definition itself, with nothing computed
---@field comma? string a number in it that may have a decimal comma, such as "0,5"
---@field comma_at? integer

---@class whim.Document
---@field name string
---@field content string
---@field _tables integer
---@field _starts? integer[]
local Document = {}
Document.__index = Document

local LIST_LIMITS = {
  [2] = { decisions = limits.decisions, priorities = limits.decisions },
  [4] = { considerations = limits.considerations },
}

---@param name string
---@param content string
---@return whim.Document
function Document.new(name, content)
  return setmetatable({ name = text.plain(name), content = content, _tables = 0 }, Document)
end

---@param position integer
---@return integer
function Document:line(position)
  local starts = self._starts
  if not starts then
    starts = { 1 }
    for start in self.content:gmatch "\n()" do
      starts[#starts + 1] = start --[[@as integer]]
    end
    self._starts = starts
  end
  local low, high = 1, #starts
  while low < high do
    local middle = math.ceil((low + high) / 2)
    if starts[middle] <= position then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

--- Raises. The arguments after `message` fill it in as string.format does.
---@param position integer?
---@param message string
---@param ... any
function Document:fail(position, message, ...)
  error(("%s%s: %s"):format(self.name, position and ":" .. self:line(position) or "", message:format(...)), 0)
end

--- Where a part of an outline starts.
---@param part whim.Outline|integer
---@return integer
function Document.start(part)
  return type(part) == "table" and part.at or part --[[@as integer]]
end

--- Raises if `outline` has `key` already: Lua and JSON would both keep the last in silence.
---@param outline whim.Outline
---@param key any
---@param position integer
function Document:check_new_key(outline, key, position)
  local first = outline.parts[key]
  if first then
    local line = self:line(Document.start(first))
    self:fail(position, "the key %s is given twice, first on line %d (remove one)", text.show(key), line)
  end
end

--- Raises if the file has too many tables: each takes a hundred times the memory that `[],` does.
---@param position integer
function Document:count_table(position)
  self._tables = self._tables + 1
  if self._tables > limits.file_tables then
    self:fail(position, "the file has more tables than the limit of %d (split it)", limits.file_tables)
  end
end

--- Raises if one of a package's lists has grown too long, so that the rest of it is never read.
---@param depth integer 1 for the package itself
---@param key any what the list is the value of
---@param count integer
---@param position integer
function Document:check_count(depth, key, count, position)
  local limit = LIST_LIMITS[depth] and LIST_LIMITS[depth][key]
  -- A list that is only somewhat too long is left to whim.package, which can name its decision.
  if limit and count > 2 * limit then
    self:fail(position, "%s has more entries than the limit of %d (remove some)", key, limit)
  end
end

return Document
