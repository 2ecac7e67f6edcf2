-- The space of a whim.index (csrc/bind/spatial/index.c). It declines any position that has a metatable.
local spaces = require "whim.portable.spatial.space"

local core = { space = spaces.new, space_remove = spaces.remove }

local getmetatable, huge, rawequal, rawget, rawset, type =
  getmetatable, math.huge, rawequal, rawget, rawset, type

-- No code of the game's runs while these are in use.
local xs, ys, zs, found = {}, {}, {}, {}

local function is_finite(value)
  return type(value) == "number" and value > -huge and value < huge
end

local function read_point(point, plane)
  if type(point) ~= "table" or getmetatable(point) ~= nil then return nil end
  local x, y, z = point.x, plane == "xz" and 0 or point.y, plane ~= "xy" and point.z or false
  local has_z = plane == "xy" or not (plane or z) or is_finite(z)
  if has_z and is_finite(x) and is_finite(y) then return x, y, z end
end

local function cut_list(list, count)
  while rawget(list, count + 1) ~= nil do
    count = count + 1
    rawset(list, count, nil)
  end
end

function core.space_fill(space, index, things, positions, count)
  for i = 1, count do
    local x, y, z = read_point(rawget(positions, i), space.plane)
    if not x then return false end
    xs[i], ys[i], zs[i] = x, y, z
  end
  -- Only new slots can run out of memory, so they go first.
  for slot = space.slots + 1, count do
    rawset(index, slot, false)
  end
  for slot = 1, count do
    index[slot] = things[slot]
  end
  cut_list(index, count)
  spaces.fill(space, xs, ys, zs, count)
  return true
end

function core.space_find(index, from, position, n, radius, out)
  local space = spaces.of(index)
  if not space or type(out) ~= "table" or getmetatable(out) ~= nil then return nil end
  local x, y, z = read_point(position, space.plane)
  if not x or type(n) ~= "number" or type(radius) ~= "number" then return nil end
  if not (n >= 0 and (n == huge or n % 1 == 0) and radius >= 0) then return nil end
  -- One more, for `from`. Only a list that has it several times takes another round.
  local wanted, kept = n + 1.0, 0
  while kept < n do
    local count = spaces.nearest(space, x, y, z, wanted, radius, found)
    kept = 0
    for i = 1, count do
      local thing = index[found[i]]
      if kept < n and not rawequal(thing, from) then
        kept = kept + 1
        rawset(out, kept, thing)
      end
    end
    if count < wanted then break end
    wanted = 2 * wanted
  end
  cut_list(out, kept)
  return out
end

function core.space_put(space, slot, position)
  local x, y, z = read_point(position, space.plane)
  return x and spaces.put(space, slot, x, y, z)
end

function core.space_pack(space, into)
  local count = 0
  for slot = 1, space.slots do
    if space.xs[slot] then
      count = count + 1
      into.xs[count], into.ys[count], into.zs[count] = space.xs[slot], space.ys[slot], space.zs[slot]
    end
  end
  spaces.fill(into, into.xs, into.ys, into.zs, count)
end

return core
