-- Records a map, shrunk and graded as a heat map. An entry is `low, high`, then a token for each row.
-- A cell is one character of LEVELS, and `a(12)` is twelve of them.
local Subject = require "whim.tools.recorder.subject"
local Track = require "whim.tools.recorder.track"
local heat = require "whim.tools.plot.heat"

---@class whim.MapSubject: whim.Subject
---@field looked? integer the last tick at which it read the map
---@field last? string what it saw
local MapSubject = Subject.class "map"

local LEVELS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&'*+-./:=>?@^_~`"
MapSubject.LEVELS = LEVELS

local LONGEST_PLAIN_RUN = 4
-- A larger map is looked at less often, so that none costs more than this in an average tick.
local MOST_SIDE, CELLS_A_TICK = 96, 8192

function MapSubject.is_watched()
  return false
end

function MapSubject:attach(map)
  self.tracks = { cells = Track.new() }
  self.facts = { x = map.x, y = map.y, cell = map.cell, width = map.width, height = map.height }
  self.archive.second = map._second
end

function MapSubject.detach() end

local function encode_row(levels, first, last)
  local runs, start = {}, first
  for i = first + 1, last + 1 do
    if i > last or levels[i] ~= levels[start] then
      local character, count = LEVELS:sub(levels[start] + 1, levels[start] + 1), i - start
      runs[#runs + 1] = count > LONGEST_PLAIN_RUN and ("%s(%d)"):format(character, count)
        or character:rep(count)
      start = i
    end
  end
  return table.concat(runs)
end

function MapSubject:sample(tick)
  local map, facts = self.object, self.facts
  local stride = math.ceil(facts.width * facts.height / CELLS_A_TICK)
  if not (map and self.archive.budget:is_due("cells", self.looked, tick, stride)) then return end
  local grid, rows = heat.grid(map, MOST_SIDE, MOST_SIDE), {}
  for row = 1, grid.rows do
    rows[row] = encode_row(grid.levels, (row - 1) * grid.columns + 1, row * grid.columns)
  end
  local range = { Track.number(grid.low), Track.number(grid.high) }
  local seen = table.concat(range, ",") .. "," .. table.concat(rows, ",")
  if seen ~= self.last then self.tracks.cells:add(tick, { range, rows }) end
  facts.columns, facts.rows, facts.step, self.looked, self.last =
    grid.columns, grid.rows, grid.step, tick, seen
end

function MapSubject:is_blank()
  return not self.tracks.cells.last_tick
end

return MapSubject
