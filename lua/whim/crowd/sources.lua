-- Has a crowd's core read the game's objects, just before it thinks or explains.
local core = require "whim.backend"
local identity = require "whim.support.identity"

local sources = {}

local function gather_again(crowd)
  local count, _, _, _, gathered = core.crowd_state(crowd._core)
  local units = {}
  for row = 1, gathered and count or 0 do
    units[row] = core.crowd_agent(crowd._core, row)
  end
  if gathered then core.crowd_gather(crowd._core, units, crowd.world) end
end

-- No Lua runs in a think. So where a target that is remembered is nowhere to be seen, the objects
-- that are the same as it get a number, by which the core knows them.
local function find_copies(crowd, first, last)
  local absent, present =
    core.crowd_absent(crowd._core, first, math.min(last, (core.crowd_state(crowd._core))))
  if not absent then return end
  local originals, classes, likenesses = {}, {}, {}
  for index, object in pairs(absent) do
    classes[index] = identity.get(originals, object) or { number = index }
    if classes[index].number == index then identity.put(originals, object, classes[index]) end
  end
  for index, object in pairs(next(originals) and present or originals) do
    local class = identity.get(originals, object)
    if class then
      likenesses[index], class.has_copies = class.number, true
    end
  end
  for index, class in pairs(classes) do
    likenesses[index] = class.has_copies and -class.number or nil
  end
  if next(likenesses) then core.crowd_liken(crowd._core, likenesses) end
end

--- Gathers again if the columns are behind, as after a rewind.
---@param crowd whim.Crowd
function sources.catch_up(crowd)
  crowd._groups:write_layout()
  if crowd._groups.layout.lacking then gather_again(crowd) end
  crowd._groups.layout.lacking = false
end

--- Reads what the rows share, and gathers again if the units have not been read for every column.
---@param crowd whim.Crowd
---@param thinks boolean whether a think begins
---@param first integer of the rows that are to think
---@param last number
function sources.read(crowd, thinks, first, last)
  sources.catch_up(crowd)
  core.crowd_begin(crowd._core, crowd.world, thinks)
  find_copies(crowd, first, last)
end

--- For choices that a rewind or a restore has brought back: whim.h gives a target as its place in the world's list.
---@param crowd whim.Crowd
function sources.read_world(crowd)
  for _, column in ipairs(crowd._groups.layout.list) do
    if column and column.at_gather and crowd._groups.layout.lacking then return gather_again(crowd) end
  end
  core.crowd_begin(crowd._core, crowd.world, false)
end

return sources
