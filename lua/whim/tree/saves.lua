-- Writes a run down as plain data, and reads it back: its generator, its path, and its brains.
local limits = require "whim.support.limits"
local saved = require "whim.support.saved"
local status = require "whim.support.status"
local streams = require "whim.chance.streams"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local saves = {}

local VERSION = 1
local POSITION = { whole = true, min = 0 }
local NOT_NEGATIVE = { min = 0 }
local BRANCH = { whole = true, min = 1, max = limits.branches }

-- Enough of a node to notice that a save comes from a tree of another shape.
local function fingerprint(node)
  local words = { node._kind.kind, node._name or "", ("%d"):format(#node._children) }
  for _, branch in ipairs(node._branches or {}) do
    words[#words + 1] = branch.name
  end
  return table.concat(words, "/")
end

--- The branches that have failed in a Random Selector's visit.
---@param frame whim.Frame
---@return integer[]
function saves.dropped(frame)
  local list = {}
  for i = 1, frame.limit and #frame.node._branches or 0 do
    list[#list + 1] = frame.dropped[i] and i or nil
  end
  return list
end

local function write_frame(frame)
  local dropped = frame.node._branches and saves.dropped(frame)
  return {
    node = fingerprint(frame.node),
    position = frame.position,
    started = saved.write_number(frame.started),
    dropped = dropped and dropped[1] and dropped,
    limit = not dropped and frame.limit and saved.write_number(frame.limit) or nil,
  }
end

---@param place string
---@param run whim.TreeRun
---@param options any
---@return table
function saves.write(place, run, options)
  local id = options ~= nil and validate.keys(place, options, { "id" }).id or nil
  validate.optional(place, "id", id, "function")
  local data = { whim = "tree", version = VERSION, rng = run._rng:save(), path = {}, brains = {} }
  data.now, data.status = saved.write_number(run._context.now), run._status or nil
  for depth = 1, run._depth do
    data.path[depth] = write_frame(run._frames[depth])
  end
  for index, node in ipairs(run._tree:_list().utility) do
    local brain = run._brains[node]
    local entry = brain and { index = index, package = node._package.name, brain = brain:save { id = id } }
    data.brains[#data.brains + 1] = entry
  end
  return data
end

local function read_frame(place, node, step)
  local frame = {
    node = node,
    position = saved.read_number(place, "position", step.position, POSITION),
    started = saved.read_time(place, "start", step.started),
    limit = step.limit ~= nil and saved.read_number(place, "limit", step.limit, NOT_NEGATIVE),
  }
  if node._kind.list and frame.position > #node._children then saved.damaged(place, "position") end
  if node._branches then
    frame.limit, frame.dropped, frame.weights = 0, {}, {}
    for _, index in ipairs(saved.read_numbers(place, "dropped", step.dropped or {}, BRANCH)) do
      frame.dropped[index] = true
    end
  end
  return frame
end

-- A path that this tree does not have, as after a mod's update, gives way to a fresh visit.
local function read_path(place, tree, path, dropped)
  local frames, node = {}, tree
  for depth, step in ipairs(saved.read_records(place, "path", path)) do
    if type(step.node) ~= "string" or not node then saved.damaged(place, "path") end
    if step.node ~= fingerprint(node) then
      table.insert(dropped, "the visit in progress")
      return {}
    end
    frames[depth] = read_frame(place, node, step)
    node = node._children[node._kind.list and frames[depth].position or 1]
  end
  return frames
end

-- A brain goes to the node that had it, or if that has moved, to the next one with its package.
local function read_brains(place, run, list, options, dropped)
  local brains, nodes = {}, run._tree:_list().utility
  for _, entry in ipairs(saved.read_records(place, "brains", list)) do
    local index, found = saved.read_number(place, "index", entry.index, POSITION), nil
    if type(entry.package) ~= "string" then saved.damaged(place, "package") end
    for offset = 0, #nodes - 1 do
      local node = nodes[(index - 1 + offset) % #nodes + 1]
      found = found or node._package.name == entry.package and not brains[node] and node
    end
    if found then
      run:_new_brain(found, 0, brains):restore(entry.brain, options)
    else
      table.insert(dropped, "the brain of package " .. text.quote(entry.package))
    end
  end
  return brains
end

--- Raises and leaves the run as it was, or restores it. It runs no callbacks.
---@param place string
---@param run whim.TreeRun
---@param data any
---@param options any
---@return string[] dropped
function saves.read(place, run, data, options)
  validate.save(place, data, "tree", VERSION)
  if options ~= nil then validate.keys(place, options, { "find", "packages" }) end
  local now = saved.read_number(place, "now", data.now)
  if data.status ~= nil and status.OF[data.status] ~= data.status then saved.damaged(place, "status") end
  local dropped = {}
  local frames = read_path(place, run._tree, data.path, dropped)
  local brains = read_brains(place, run, data.brains, options, dropped)
  run._rng = streams.restore(place, run._rng, data)
  run._frames, run._depth, run._brains, run._epoch = frames, #frames, brains, run._epoch + 1
  run._context.now, run._status = now, data.status or false
  return dropped
end

return saves
