-- Keeps a recording within its bytes and its ticks.
--
-- Each kind of detail has a stride, and is kept once in that many ticks. When the recording grows too
-- fast for all its ticks to fit, the heaviest kind's stride doubles, in what is held and from then on.
-- The timeline itself is never thinned: if it alone is too large, the oldest ticks go.

---@class whim.Budget
---@field first integer the oldest tick that is held
---@field thinned_until integer the last tick at which a think may be missing
---@field _bytes integer
---@field _ticks integer
---@field _reserved integer bytes that are in no track
---@field _strides table<string, integer>
---@field _overflowed? boolean
---@field _cut_short? boolean
local Budget = {}
Budget.__index = Budget

local DETAILS = { "thinks", "places", "cells", "clock", "changes" }
-- The think behind a change of mind is what people come to see.
local WORTH = { thinks = 1, places = 1, cells = 1, clock = 1, changes = 8 }
local SLACK = 1 / 8

local ceil = math.ceil

---@param bytes integer
---@param ticks integer
---@return whim.Budget
function Budget.new(bytes, ticks)
  local strides = {}
  for _, kind in ipairs(DETAILS) do
    strides[kind] = 1
  end
  return setmetatable(
    { first = 1, thinned_until = 0, _bytes = bytes, _ticks = ticks, _reserved = 0, _strides = strides },
    Budget
  )
end

--- Sets bytes aside, up to half of all.
---@param bytes integer negative to give them back
---@return boolean granted
function Budget:reserve(bytes)
  local fits = self._reserved + bytes <= self._bytes / 2
  if fits then self._reserved = self._reserved + bytes end
  self._overflowed = self._overflowed or not fits
  return fits
end

--- Whether a track of this kind takes an entry at `tick`.
---@param kind string
---@param track { last_tick: integer? }
---@param tick integer
---@param least_stride? integer
---@return boolean
function Budget:is_due(kind, track, tick, least_stride)
  local stride = math.max(self._strides[kind], least_stride or 1)
  return not track.last_tick or ceil(track.last_tick / stride) < ceil(tick / stride)
end

local function weigh(shelves)
  local sizes, total = {}, 0
  for _, tracks in ipairs(shelves) do
    for kind, track in pairs(tracks) do
      sizes[kind], total = (sizes[kind] or 0) + track.bytes, total + track.bytes
    end
  end
  return total, sizes
end

local function forget(self, shelves, first)
  for _, tracks in ipairs(shelves) do
    for _, track in pairs(tracks) do
      track:forget_before(first)
    end
  end
  self.first = first
end

-- Returns whether there was anything worth thinning.
local function thin(self, shelves, sizes, least, held)
  local heaviest, most = nil, 0
  for _, kind in ipairs(DETAILS) do
    local size = sizes[kind] or 0
    if size > least and self._strides[kind] < held and size / WORTH[kind] > most then
      heaviest, most = kind, size / WORTH[kind]
    end
  end
  if not heaviest then return false end
  self._strides[heaviest] = self._strides[heaviest] * 2
  for _, tracks in ipairs(shelves) do
    tracks[heaviest] = tracks[heaviest] and tracks[heaviest]:thinned(self._strides[heaviest])
  end
  return true
end

local function relax(self)
  for _, kind in ipairs(DETAILS) do
    self._strides[kind] = ceil(self._strides[kind] / 2)
  end
end

local function clear(shelves)
  for _, tracks in ipairs(shelves) do
    for _, track in pairs(tracks) do
      track:clear()
    end
  end
end

--- Thins and forgets until everything fits.
---@param shelves table<string, whim.Track>[] tracks by kind, which this may replace
---@param tick integer that has just ended
function Budget:enforce(shelves, tick)
  local room, is_full = self._bytes - self._reserved, tick - self.first >= self._ticks * (1 + SLACK)
  if is_full then forget(self, shelves, tick - self._ticks + 1) end
  local total, sizes = weigh(shelves)
  local held = tick - self.first + 1
  local allowed = room * math.min(held / self._ticks + SLACK, 1)
  while total > allowed and thin(self, shelves, sizes, allowed / 32, held) do
    total, sizes = weigh(shelves)
  end
  while total > room do
    self._cut_short = true
    if self.first == tick then clear(shelves) end
    forget(self, shelves, self.first + ceil((tick - self.first) / 4))
    total = weigh(shelves)
  end
  if self._strides.thinks > 1 or self._strides.changes > 1 then self.thinned_until = tick end
  if is_full and total < room / 4 then relax(self) end
end

--- Adds a sentence for each thing that was left out.
---@param notes string[]
function Budget:explain(notes)
  local strides = self._strides
  if self.thinned_until >= self.first then
    local changes = strides.changes > 1 and ("one change of mind in %d ticks"):format(strides.changes)
      or "every change of mind"
    local note = "To fit, the page keeps the scores behind %s, and one other think in %d. "
      .. "Record fewer agents or ticks to keep them all."
    notes[#notes + 1] = note:format(changes, strides.thinks)
  end
  if self._cut_short then notes[#notes + 1] = ("Ticks before %d did not fit."):format(self.first) end
  if self._overflowed then
    notes[#notes + 1] =
      "Some agents or decisions did not fit at all. Record fewer, or give the recorder more bytes."
  end
end

return Budget
