-- Where something is in a definition. A path holds the keys that lead there, from which the loader finds a
-- line, and the words that messages use for it. Its text is made only when `tostring` or `..` asks.
local path = {}

---@class whim.Path
---@field parent? whim.Where
---@field words string|fun(step: whim.Path): string what it adds to its parent's text, such as `, decision "flee"`
---@field key? string|integer in its parent's table; nil if it is that table
---@field name? string finds it where `key` does not: in a patch, or in a Lua variable
---@field inherited? integer in a list: how many entries come from a base
---@operator concat(any): string
local Path = {}

--- A plain string names a call, such as "whim.map".
---@alias whim.Where string|whim.Path

function Path:__tostring()
  return tostring(self.parent or "") .. (type(self.words) == "function" and self:words() or self.words)
end

function Path.__concat(left, right)
  return tostring(left) .. tostring(right)
end

---@param parent? whim.Where
---@param words string|fun(step: whim.Path): string
---@param key? string|integer
---@param name? string
---@return whim.Path
function path.step(parent, words, key, name)
  return setmetatable({ parent = parent, words = words, key = key, name = name }, Path)
end

-- Most steps have only a parent and a key, and a table of two costs less to make and to keep than one of four.
local function with_words(words)
  local class = { __tostring = Path.__tostring, __concat = Path.__concat, __index = { words = words } }
  return function(parent, key)
    return setmetatable({ parent = parent, key = key }, class)
  end
end

--- The value of a key, which messages do not mention.
---@type fun(parent: whim.Where, key: string|integer): whim.Path
path.under = with_words ""

--- The value of a key, which messages call by that key.
---@type fun(parent: whim.Where, key: string): whim.Path
path.key = with_words(function(step)
  return ", " .. step.key
end)

return path
