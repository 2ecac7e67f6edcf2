-- Keeps a recording within its ticks and its memory, and a page within its bytes.
--
-- Each kind of detail has a stride, and is kept once in that many ticks. When the recording is too large,
-- the heaviest kind's stride doubles, in what is held and from then on. The timeline itself is never
-- thinned: if it alone is too large, the oldest ticks go.

---@alias whim.TrackSets table<string, whim.Track>[] each by kind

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

local TIMELINE = { "spans", "purchases", "holds" }
local DETAILS = { "thinks", "places", "cells", "clock", "faults", "changes" }
-- The think behind a change of mind is what people come to see.
local CHANGES_WORTH = 8
-- Entries take about this many times as much memory as their text does.
local MEMORY_PER_BYTE = 16
-- Old ticks are dropped an eighth of a recording at a time, and memory is added up once in this many ticks.
local SLACK, CHECK_TICKS = 1 / 8, 8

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

--- Sets bytes of the page aside, up to half of all.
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
---@param last_tick? integer of its last
---@param tick integer
---@param least_stride? integer
---@return boolean
function Budget:is_due(kind, last_tick, tick, least_stride)
  local stride = least_stride and math.max(self._strides[kind], least_stride) or self._strides[kind]
  return not last_tick or last_tick + stride <= tick or ceil(last_tick / stride) < ceil(tick / stride)
end

local function filter(sets, only, keeps)
  for _, tracks in ipairs(sets) do
    for kind, track in pairs(tracks) do
      if kind == (only or kind) then track:filter(keeps) end
    end
  end
end

-- The entry that still holds at `first` stays.
local function forget(self, sets, first)
  self.first = first
  filter(sets, nil, function(_, next_tick)
    return next_tick > first
  end)
end

-- In the page's bytes. The order is fixed, since writing a track numbers its labels.
local function weigh(sets, size_of)
  local sizes, total = {}, 0
  for _, tracks in ipairs(sets) do
    for _, kind in ipairs(TIMELINE) do
      total = total + (tracks[kind] and size_of(tracks[kind]) or 0)
    end
    for _, kind in ipairs(DETAILS) do
      local size = tracks[kind] and size_of(tracks[kind]) or 0
      sizes[kind], total = (sizes[kind] or 0) + size, total + size
    end
  end
  return total, sizes
end

local function heaviest(self, sizes, held)
  local found, most = nil, 0
  for _, kind in ipairs(DETAILS) do
    local size = sizes[kind] / (kind == "changes" and CHANGES_WORTH or 1)
    if sizes[kind] > (self._bytes - self._reserved) / 32 and self._strides[kind] < held and size > most then
      found, most = kind, size
    end
  end
  return found
end

local function shrink(self, sets, sizes, tick)
  local kind = heaviest(self, sizes, tick - self.first + 1)
  if kind then
    local stride = self._strides[kind] * 2
    self._strides[kind] = stride
    filter(sets, kind, function(at, next_tick)
      return next_tick > ceil(at / stride) * stride
    end)
  elseif self.first < tick then
    self._cut_short = true
    forget(self, sets, self.first + ceil((tick - self.first) / 4))
  else
    self._overflowed = true
    filter(sets, nil, function()
      return false
    end)
  end
end

-- Returns how much of the room is then taken.
local function fit(self, sets, tick, size_of)
  local total, sizes = weigh(sets, size_of)
  while total > self._bytes - self._reserved do
    shrink(self, sets, sizes, tick)
    total, sizes = weigh(sets, size_of)
  end
  if self._strides.thinks > 1 or self._strides.changes > 1 then self.thinned_until = tick end
  return total / (self._bytes - self._reserved)
end

local function likely_bytes(track)
  return track.memory / MEMORY_PER_BYTE
end

local function page_bytes(track)
  return track:page_bytes()
end

--- Thins and forgets until the recording fits its ticks and its memory.
---@param sets_of fun(owner: any): whim.TrackSets
---@param owner any
---@param tick integer that has just ended
function Budget:fit_memory(sets_of, owner, tick)
  local is_full = tick - self.first >= self._ticks * (1 + SLACK)
  if not is_full and tick % CHECK_TICKS ~= 0 then return end
  local sets = sets_of(owner)
  if is_full then forget(self, sets, tick - self._ticks + 1) end
  local is_roomy = fit(self, sets, tick, likely_bytes) < 1 / 4
  for _, kind in ipairs(is_full and is_roomy and DETAILS or {}) do
    self._strides[kind] = ceil(self._strides[kind] / 2)
  end
end

--- The same, until its text fits the page.
---@param sets whim.TrackSets
---@param tick integer the last that has ended
function Budget:fit_page(sets, tick)
  fit(self, sets, tick, page_bytes)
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
  if strides.faults > 1 then notes[#notes + 1] = "There were too many errors to keep them all." end
  if self._cut_short then notes[#notes + 1] = ("Ticks before %d did not fit."):format(self.first) end
  if self._overflowed then
    notes[#notes + 1] =
      "Some agents or decisions did not fit at all. Record fewer, or give the recorder more bytes."
  end
end

return Budget
