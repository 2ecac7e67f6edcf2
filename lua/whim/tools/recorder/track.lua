-- A series of entries in order of tick. They are kept as they came, and become text only for a page.
--
-- The text is what the inspector's track.js reads. An entry is a list of groups, each a list of tokens, and
-- its line is `tick|group|group`, with commas between tokens. A token or a group that is the same as in the
-- line before is left empty, and the tick is the difference. Lines are joined by ";" into blocks, each of
-- which can be read on its own.
local json = require "whim.tools.json"
local text = require "whim.support.text"

---@alias whim.TokenGroups string[][] none of which, nor any token, is empty

---@class whim.Track
---@field memory integer about how many bytes its entries hold
---@field last_tick? integer
---@field _ticks integer[]
---@field _entries any[]
---@field _sizes integer[] the memory of each
---@field _encode? fun(entry: any, tick: integer): whim.TokenGroups?
---@field _blocks string[]|false until it changes
local Track = { NONE = "-" }
Track.__index = Track

local BLOCK_LINES, BLOCK_BYTES, LONGEST_WORDS = 128, 65536, 400
-- About what a table takes, and each of its items.
local TABLE_BYTES, ITEM_BYTES = 56, 16
local NOTHING = {}

local concat = table.concat

local function percent(character)
  return ("%%%02X"):format(character:byte())
end

---@param words string
---@return string
function Track.shorten(words)
  return #words > LONGEST_WORDS and words:sub(1, LONGEST_WORDS) .. "..." or words
end

--- Any text as one of a token's parts between colons.
---@param words string
---@return string
function Track.word(words)
  return (Track.shorten(words):gsub('[%z\1-\31%%,;|:"\\<\127-\255]', percent))
end

--- Any text, or none, as a token.
---@param words? string
---@return string
function Track.optional(words)
  return words and "'" .. Track.word(words) or Track.NONE
end

--- A number as a token.
---@param number number
---@param format? string "%.5g" unless given
---@return string
function Track.number(number, format)
  if number % 1 == 0 and number > -1e4 and number < 1e4 then return ("%d"):format(number) end
  local written = text.number(number, format or "%.5g")
  return number > 0 and written:sub(1, 2) == "0." and written:sub(2) or written
end

--- The same with every digit, for what the page works out scores from.
---@param number number
---@return string
function Track.exact(number)
  if number % 1 == 0 or number - number ~= 0 then return Track.number(number, "%.17g") end
  return (json.encode(number):gsub("^0", ""))
end

--- About the memory of an array, without what its items hold.
---@param count integer
---@return integer
function Track.array_bytes(count)
  return TABLE_BYTES + count * ITEM_BYTES
end

---@param encode? fun(entry: any, tick: integer): whim.TokenGroups? without it, entries are groups already
---@return whim.Track
function Track.new(encode)
  local track = { memory = 0, _ticks = {}, _entries = {}, _sizes = {}, _encode = encode, _blocks = false }
  return setmetatable(track, Track)
end

local function memory_of(groups)
  local bytes = Track.array_bytes(#groups)
  for _, group in ipairs(groups) do
    bytes = bytes + Track.array_bytes(2 * #group) + #concat(group)
  end
  return bytes
end

--- The entry must not be changed afterwards.
---@param tick integer
---@param entry any
---@param memory? integer for an entry that is not groups
function Track:add(tick, entry, memory)
  local at, size = #self._ticks + 1, (memory or memory_of(entry)) + 3 * ITEM_BYTES
  self._ticks[at], self._entries[at], self._sizes[at] = tick, entry, size
  self.memory, self.last_tick, self._blocks = self.memory + size, tick, false
end

--- Whether two arrays with no gaps have the same items.
---@param a any[]
---@param b any[]
---@return boolean
function Track.is_same(a, b)
  for i = 1, #a + 1 do
    if a[i] ~= b[i] then return false end
  end
  return true
end

--- Adds a short array of plain values, unless it is the same as the last.
---@param tick integer
---@param values any[] with no gap
function Track:update(tick, values)
  if Track.is_same(values, self._entries[#self._entries] or NOTHING) then return end
  self:add(tick, values, Track.array_bytes(#values))
end

--- Drops each entry but those for which `keeps(its tick, the next one's or infinity)`.
---@param keeps fun(tick: integer, next_tick: number): boolean
function Track:filter(keeps)
  local ticks, entries, sizes = self._ticks, self._entries, self._sizes
  self.memory, self._ticks, self._entries, self._sizes, self._blocks = 0, {}, {}, {}, false
  for i, tick in ipairs(ticks) do
    if keeps(tick, ticks[i + 1] or math.huge) then self:add(tick, entries[i], sizes[i] - 3 * ITEM_BYTES) end
  end
end

local function difference(group, before)
  local tokens, same = {}, #group == #before
  for i = 1, #group do
    local token = group[i]
    if token == before[i] then
      tokens[i] = ""
    else
      tokens[i], same = token, false
    end
  end
  if same then return "" end
  -- A group that shrank to its first token must not read as unchanged.
  return #group == 1 and group[1] or concat(tokens, ",")
end

-- During a pause the track may grow, or be given new arrays.
local function write_blocks(self, first, last, pause)
  local blocks, lines, bytes, before, last_tick = {}, {}, 0, NOTHING, 0
  local ticks, entries = self._ticks, self._entries
  for i = first, last do
    if pause then pause() end
    local tick, groups = ticks[i], entries[i]
    if self._encode then groups = self._encode(groups, tick) end
    if groups then
      local parts = { ("%d"):format(tick - last_tick) }
      for k = 1, #groups do
        parts[k + 1] = difference(groups[k], before[k] or NOTHING)
      end
      lines[#lines + 1] = concat(parts, "|")
      bytes, before, last_tick = bytes + #lines[#lines], groups, tick
    end
    if #lines >= BLOCK_LINES or bytes >= BLOCK_BYTES or lines[1] and i == last then
      blocks[#blocks + 1], lines, bytes, before, last_tick = concat(lines, ";"), {}, 0, NOTHING, 0
    end
  end
  return blocks
end

--- Its text. The array is not to be changed.
---@return string[]
function Track:blocks()
  self._blocks = self._blocks or write_blocks(self, 1, #self._ticks)
  return self._blocks --[[@as string[] ]]
end

--- The text of what is later than one tick, up to another, at a cost in proportion. Nil if there is none.
---@param after integer
---@param last_tick integer
---@param pause? fun() called before each entry
---@return string[]?
function Track:between(after, last_tick, pause)
  local ticks, first, last = self._ticks, #self._ticks + 1, #self._ticks
  while first > 1 and ticks[first - 1] > after do
    first = first - 1
    if ticks[first] > last_tick then last = first - 1 end
  end
  return first <= last and write_blocks(self, first, last, pause) or nil
end

--- What its text takes in a page, with quotes and commas.
---@return integer
function Track:page_bytes()
  local bytes = 0
  for _, block in ipairs(self:blocks()) do
    bytes = bytes + #block + 3
  end
  return bytes
end

return Track
