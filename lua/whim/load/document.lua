-- The text of a file, with its name: what turns a position into `file:line:`.
local core = require "whim.backend"
local limits = require "whim.support.limits"
local text = require "whim.support.text"

---@class whim.Document
---@field name string
---@field content string UTF-8, with one kind of line break
---@field decode? fun(json: string): any once it is known to be JSON
---@field outline? whim.Outline
---@field _starts? integer[] of its lines
local Document = {}
Document.__index = Document

-- The position of the first byte that is not UTF-8 text. UTF-16 has a zero byte in each ASCII letter.
local function first_stray(content)
  local at = core.after_utf8 and core.after_utf8(content) or 1
  while true do
    at = content:match("^[\1-\127]*()", at)
    local after = content:match("^[\194-\223][\128-\191]()", at)
      or content:match("^[\224-\239][\128-\191][\128-\191]()", at)
      or content:match("^[\240-\244][\128-\191][\128-\191][\128-\191]()", at)
    if not after then return at <= #content and at or nil end
    at = after
  end
end

--- Raises unless the bytes are text.
---@param name string
---@param bytes string
---@return whim.Document
function Document.new(name, bytes)
  local self = setmetatable({ name = text.plain(name), content = bytes }, Document)
  if #bytes > limits.file_bytes then
    self:fail(nil, "the file is larger than the limit of %d bytes", limits.file_bytes)
  end
  if bytes:find "^\27" then self:fail(nil, "the file is compiled Lua, and whim loads only source text") end
  if bytes:find "^\239\187\191" then self.content = bytes:sub(4) end
  if bytes:find("\r", 1, true) then self.content = self.content:gsub("\r\n?", "\n") end
  if not self.content:find "[^ \n\t]" then self:fail(nil, "the file is empty") end
  local stray = first_stray(self.content)
  if stray then
    self:fail(stray, "the text is not UTF-8 (save the file as UTF-8, not as UTF-16 or in a code page)")
  end
  return self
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

--- If the digits at `position` follow other digits and a comma: all of that, and the same with a point.
---@param position integer
---@return string? written
---@return string? meant
function Document:decimal_comma(position)
  local whole = self.content:sub(math.max(position - 32, 1), position - 1):match "(%-?%d+),$"
  local fraction = whole and self.content:match("^%d+", position)
  if fraction then return whole .. "," .. fraction, whole .. "." .. fraction end
end

return Document
