-- A series of entries in order of tick, kept as the compact text that the inspector's track.js reads.
--
-- An entry is a list of groups, each a list of tokens. Its line is `tick|group|group`, with commas between
-- tokens. A token or a group that is the same as in the line before is left empty, and the tick is the
-- difference. Lines are joined by ";" into blocks, each of which can be read on its own.
local text = require "whim.support.text"

---@class whim.Track
---@field bytes integer what it takes in the page
---@field last_tick? integer
---@field _blocks string[]
---@field _lines string[] of the block being written
---@field _open_bytes integer
---@field _last? string[][]
local Track = { NONE = "-" }
Track.__index = Track

local BLOCK_LINES, BLOCK_BYTES, BLOCK_PUNCTUATION, LONGEST_WORDS = 128, 65536, 2, 200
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

---@return whim.Track
function Track.new()
  return setmetatable({ bytes = 0, _blocks = {}, _lines = {}, _open_bytes = 0 }, Track)
end

function Track:clear()
  self.bytes, self._blocks, self._lines, self._open_bytes, self._last = 0, {}, {}, 0, nil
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

--- No group or token may be empty, and the entry must not be changed afterwards.
---@param tick integer
---@param entry string[][]
function Track:add(tick, entry)
  if #self._lines >= BLOCK_LINES or self._open_bytes >= BLOCK_BYTES then
    self._blocks[#self._blocks + 1], self._lines, self._open_bytes = concat(self._lines, ";"), {}, 0
  end
  local continues = #self._lines > 0
  local before = continues and self._last or NOTHING
  local parts = { ("%d"):format(continues and tick - self.last_tick or tick) }
  for i = 1, #entry do
    parts[i + 1] = difference(entry[i], before[i] or NOTHING)
  end
  local line = concat(parts, "|")
  self._lines[#self._lines + 1], self._last, self.last_tick = line, entry, tick
  self._open_bytes = self._open_bytes + #line + 1
  self.bytes = self.bytes + #line + 1 + (continues and 0 or BLOCK_PUNCTUATION)
end

--- Adds the entry unless it is the same as the last.
---@param tick integer
---@param entry string[][]
function Track:update(tick, entry)
  local last = self._last or NOTHING
  local same = #last == #entry
  for i = 1, #entry do
    same = same and difference(entry[i], last[i]) == ""
  end
  if not same then self:add(tick, entry) end
end

---@return string[]
function Track:blocks()
  local blocks = {}
  for i, block in ipairs(self._blocks) do
    blocks[i] = block
  end
  blocks[#blocks + 1] = self._lines[1] and concat(self._lines, ";")
  return blocks
end

local function read_group(written, before)
  if written == "" then return before end
  local group, count = {}, 0
  for token in (written .. ","):gmatch "([^,]*)," do
    count = count + 1
    group[count] = token == "" and before[count] or token
  end
  return group
end

--- Calls `visit(tick, entry)` for each entry of some blocks.
---@param blocks string[]
---@param visit fun(tick: integer, entry: string[][])
function Track.read(blocks, visit)
  for _, block in ipairs(blocks) do
    local tick, before = 0, NOTHING
    for elapsed, groups in block:gmatch "(%d+)([^;]*)" do
      local entry = {}
      for written in groups:gmatch "|([^|]*)" do
        entry[#entry + 1] = read_group(written, before[#entry + 1])
      end
      tick, before = tick + tonumber(elapsed), entry
      visit(tick, entry)
    end
  end
end

-- A new track of the last entry of each stretch that `stretch_of(tick)` tells apart; nil keeps an entry.
local function condense(blocks, stretch_of)
  local track, held_tick, held = Track.new(), 0, nil
  Track.read(blocks, function(tick, entry)
    local stretch = held and stretch_of(held_tick)
    if held and (not stretch or stretch ~= stretch_of(tick)) then track:add(held_tick, held) end
    held_tick, held = tick, entry
  end)
  if held then track:add(held_tick, held) end
  return track
end

--- A copy with one entry for every `stride` ticks.
---@param stride integer
---@return whim.Track
function Track:thinned(stride)
  return condense(self:blocks(), function(tick)
    return math.ceil(tick / stride)
  end)
end

--- Forgets what is before `first`, except the entry that still holds then.
---@param first integer
function Track:forget_before(first)
  local function as_one(tick)
    return tick < first and 0 or nil
  end
  local blocks = self._blocks
  while blocks[1] and tonumber((blocks[2] or self._lines[1]):match "%d+") < first do
    self.bytes = self.bytes - #table.remove(blocks, 1) - 1 - BLOCK_PUNCTUATION
  end
  if blocks[1] then
    local rest = condense({ blocks[1] }, as_one)
    self.bytes = self.bytes - #table.remove(blocks, 1) - 1 - BLOCK_PUNCTUATION + rest.bytes
    for i, block in ipairs(rest:blocks()) do
      table.insert(blocks, i, block)
    end
  else
    local rest = condense(self:blocks(), as_one)
    self.bytes, self._blocks, self._lines, self._open_bytes =
      rest.bytes, rest._blocks, rest._lines, rest._open_bytes
  end
end

return Track
