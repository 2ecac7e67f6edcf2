-- Records a map, shrunk and graded as a heat map.
local Subject = require "whim.tools.recorder.subject"
local Track = require "whim.tools.recorder.track"
local cells = require "whim.tools.recorder.cells"
local heat = require "whim.tools.plot.heat"

---@class whim.MapSubject: whim.Subject
---@field looked { last_tick: integer? }
local MapSubject = Subject.class "map"

-- A larger map is looked at less often, so that none costs more than this in an average tick.
local MOST_SIDE, CELLS_A_TICK = 96, 8192

function MapSubject.is_watched()
  return false
end

function MapSubject:attach(map)
  self.tracks, self.looked = { cells = Track.new() }, {}
  self.facts = { x = map.x, y = map.y, cell = map.cell, width = map.width, height = map.height }
  self.archive.second = map._second
end

function MapSubject.detach() end

function MapSubject:sample(tick)
  local map, facts = self.object, self.facts
  local stride = math.ceil(facts.width * facts.height / CELLS_A_TICK)
  if not (map and self.archive.budget:is_due("cells", self.looked, tick, stride)) then return end
  local grid = heat.grid(map, MOST_SIDE, MOST_SIDE)
  facts.columns, facts.rows, facts.step, self.looked.last_tick = grid.columns, grid.rows, grid.step, tick
  self.tracks.cells:update(tick, cells.encode(grid))
end

function MapSubject:is_blank()
  return not self.tracks.cells.last_tick
end

return MapSubject
