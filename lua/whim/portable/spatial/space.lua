-- Finds the points nearest to a place (csrc/core/spatial). With no vectors to fill, its tree is binary,
-- and a search guesses no radius. Slots count from 1, and a z is false where there is none.
local spaces = {}

local floor, huge, sqrt = math.floor, math.huge, math.sqrt

local LEAF, MOST_PARTITIONS = 8, 48
-- Up to this many neighbours are quicker to keep in order than in a heap.
local FEW = 64
spaces.FEW = FEW
local Space = {}

---@class whim.portable.Space
---@field plane? string
---@field xs (number|false)[] by slot; false once removed
---@field ys number[]
---@field zs (number|false)[]
---@field slots integer
---@field capacity integer
---@field used integer entries
---@field entries integer[] the slot of each, from 0; 0 for one that is not held
---@field entry_of integer[] by slot
---@field leaves integer the number of the first leaf
---@field root integer
---@field nodes table[]
---@field squares number[] of the last search's results, in their order

local function leaves_for(entries)
  local leaves = 1
  while leaves * LEAF < entries do
    leaves = leaves * 2
  end
  return leaves
end

local function fit_entries(space, node, first, last)
  local entries, xs, ys, zs = space.entries, space.xs, space.ys, space.zs
  local x0, y0, z0, x1, y1, z1, least = huge, huge, huge, -huge, -huge, -huge, huge
  for i = first, last do
    local slot = entries[i]
    if slot > 0 then
      local x, y, z = xs[slot], ys[slot], zs[slot]
      if x < x0 then x0 = x end
      if x > x1 then x1 = x end
      if y < y0 then y0 = y end
      if y > y1 then y1 = y end
      if (z or -huge) < z0 then z0 = z or -huge end
      if (z or huge) > z1 then z1 = z or huge end
      if slot < least then least = slot end
    end
  end
  node.x0, node.y0, node.z0, node.x1, node.y1, node.z1, node.least = x0, y0, z0, x1, y1, z1, least
end

local function refit(space, entry)
  local nodes, min, max, first = space.nodes, math.min, math.max, entry - entry % LEAF
  local at = space.leaves + floor(entry / LEAF)
  fit_entries(space, nodes[at], first, min(first + LEAF, space.used) - 1)
  while at > space.root do
    at = floor(at / 2)
    local node, a, b = nodes[at], nodes[2 * at], nodes[2 * at + 1]
    node.x0, node.y0, node.z0 = min(a.x0, b.x0), min(a.y0, b.y0), min(a.z0, b.z0)
    node.x1, node.y1, node.z1 = max(a.x1, b.x1), max(a.y1, b.y1), max(a.z1, b.z1)
    node.least = min(a.least, b.least)
  end
end

-- Quickselect: leaves those with the lowest keys before `middle`.
local function split_entries(entries, first, last, middle, keys)
  for _ = 1, MOST_PARTITIONS do
    if first >= last then return end
    local pivot, i, j = keys[entries[middle]], first, last
    while i <= j do
      while keys[entries[i]] < pivot do
        i = i + 1
      end
      while keys[entries[j]] > pivot do
        j = j - 1
      end
      if i <= j then
        entries[i], entries[j], i, j = entries[j], entries[i], i + 1, j - 1
      end
    end
    if j < middle then first = i end
    if middle < i then last = j end
  end
end

local SLOTS = setmetatable({}, {
  __index = function(_, slot)
    return slot
  end,
})

local function widest_keys(space, node)
  local x, y, z = node.x1 - node.x0, node.y1 - node.y0, node.z1 < huge and node.z1 - node.z0 or 0
  if z > x and z > y then return space.zs end
  return y > x and space.ys or x > 0 and space.xs or SLOTS
end

-- Builds node `at`, which has `size` entries from `first`. Those past `last` are not held.
local function build_node(space, at, first, size, last)
  local node, half, own_last = space.nodes[at], floor(size / 2), math.min(last, first + size - 1)
  fit_entries(space, node, first, own_last)
  if size == LEAF or first >= space.used then return end
  if own_last >= first + half then
    split_entries(space.entries, first, own_last, first + half, widest_keys(space, node))
  end
  build_node(space, 2 * at, first, half, last)
  build_node(space, 2 * at + 1, first + half, half, last)
end

-- Builds anew the last subtree of `size` entries, which starts at `first`.
local function build_last(space, first, size)
  local entries, last = space.entries, first - 1
  for i = first, space.used - 1 do
    if entries[i] > 0 then
      last = last + 1
      entries[i], entries[last] = entries[last], entries[i]
    end
  end
  space.root = floor(space.leaves / leaves_for(space.used))
  build_node(space, floor((space.leaves * LEAF + first) / size), first, size, last)
  for i = first, last do
    space.entry_of[entries[i]] = i
  end
end

local function place(space, slot, x, y, z)
  space.xs[slot], space.ys[slot] = x * 1.0, space.plane == "xz" and 0.0 or y * 1.0
  space.zs[slot] = space.plane ~= "xy" and z and z * 1.0 or false
end

--- Holds exactly these points. The arrays may be the space's own.
---@param space whim.portable.Space
function spaces.fill(space, xs, ys, zs, count)
  for slot = 1, count do
    place(space, slot, xs[slot], ys[slot], zs[slot])
    space.entries[slot - 1] = slot
  end
  space.slots, space.used = count, count
  build_last(space, 0, leaves_for(count) * LEAF)
end

--- An empty space. All its memory is taken now, so that no change stops half way.
---@param capacity integer
---@param plane? string
---@return whim.portable.Space
function spaces.new(capacity, plane)
  local space = { plane = plane, capacity = capacity, leaves = leaves_for(capacity), slots = 0, used = 0 }
  space.root, space.nodes, space.entries, space.squares = 1, {}, { [0] = 0 }, {}
  space.xs, space.ys, space.zs, space.entry_of = {}, {}, {}, {}
  for i = 1, capacity do
    space.xs[i], space.ys[i], space.zs[i], space.entries[i], space.entry_of[i] = false, 0.0, false, 0, 0
  end
  for at = 1, 2 * space.leaves - 1 do
    -- The next node that is not under this one.
    local after = at % 2 == 0 and at + 1 or at > 1 and space.nodes[floor(at / 2)].after or 0
    space.nodes[at] =
      { x0 = 0.0, y0 = 0.0, z0 = 0.0, x1 = 0.0, y1 = 0.0, z1 = 0.0, least = huge, after = after }
  end
  return setmetatable(space, Space)
end

--- A space of these points, with no plane. It is `old`, an earlier one, if that has room.
---@param old? whim.portable.Space
---@return whim.portable.Space
function spaces.build(xs, ys, zs, count, old)
  local space = old and old.capacity >= count and old or spaces.new(old and 2 * count or count)
  spaces.fill(space, xs, ys, zs, count)
  return space
end

--- The space of a whim.index; nil for any other value.
---@param value any
---@return whim.portable.Space?
function spaces.of(value)
  local space = type(value) == "table" and rawget(value, "_core")
  return type(space) == "table" and getmetatable(space) == Space and space or nil
end

---@param space whim.portable.Space
---@param slot integer one that is held
function spaces.remove(space, slot)
  local entry = space.entry_of[slot]
  space.entries[entry], space.xs[slot] = 0, false
  refit(space, entry)
end

local function is_in_its_leaf(space, slot, x, y, z)
  local node = space.nodes[space.leaves + floor(space.entry_of[slot] / LEAF)]
  x, y, z = x * 1.0, space.plane == "xz" and 0.0 or y * 1.0, space.plane ~= "xy" and z and z * 1.0
  return x >= node.x0
    and x <= node.x1
    and y >= node.y0
    and y <= node.y1
    and (z or -huge) >= node.z0
    and (z or huge) <= node.z1
end

--- Gives a point to a slot that is held, or to the next new one. False if there is no room.
---@param space whim.portable.Space
---@param slot integer
---@return boolean
function spaces.put(space, slot, x, y, z)
  local last = space.used
  if slot <= space.slots and is_in_its_leaf(space, slot, x, y, z) then
    place(space, slot, x, y, z)
    return true
  end
  if last == space.capacity then return false end
  if slot <= space.slots then spaces.remove(space, slot) end
  place(space, slot, x, y, z)
  space.slots, space.used = math.max(space.slots, slot), last + 1
  space.entries[last], space.entry_of[slot] = slot, last
  if last > 0 and last % LEAF == 0 then
    local half = LEAF
    while last % (2 * half) == 0 do
      half = 2 * half
    end
    build_last(space, last - half, 2 * half)
  end
  refit(space, last)
  return true
end

-- Puts a neighbour at `at` or below it, in a heap that has the farthest on top.
local function sift_down(slots, squares, count, at, slot, squared)
  while 2 * at <= count do
    local child = 2 * at
    local far = squares[child]
    if child < count then
      local other = squares[child + 1]
      if other > far or other == far and slots[child + 1] > slots[child] then
        child, far = child + 1, other
      end
    end
    if squared > far or squared == far and slot > slots[child] then break end
    slots[at], squares[at], at = slots[child], far, child
  end
  slots[at], squares[at] = slot, squared
end

local function make_heap(slots, squares, n)
  for at = floor(n / 2), 1, -1 do
    sift_down(slots, squares, n, at, slots[at], squares[at])
  end
end

local function swap_top(slots, squares, n, other)
  local slot, squared = slots[other], squares[other]
  slots[other], squares[other] = slots[1], squares[1]
  sift_down(slots, squares, n, 1, slot, squared)
end

--- Permutes two arrays alike, so that they start with their `n` nearest, in order.
---@param slots integer[]
---@param squares number[] the squared distance of each of `slots`
---@param count integer
---@param n number
---@return integer kept
function spaces.keep_nearest(slots, squares, count, n)
  n = n < count and floor(n) or count
  if n <= 0 then return 0 end
  make_heap(slots, squares, n)
  for i = n + 1, count do
    if squares[i] < squares[1] or squares[i] == squares[1] and slots[i] < slots[1] then
      swap_top(slots, squares, n, i)
    end
  end
  for last = n, 2, -1 do
    swap_top(slots, squares, last - 1, last)
  end
  return n
end

-- The nodes that a search has still to visit, and their gaps. No search begins inside another.
local waiting, gaps = {}, {}

-- Fills `slots` and the space's `squares` with up to `n` points whose squared distance is at most `bound`. They are
-- in order if they are few.
local function search(space, x, y, z, n, bound, slots)
  local nodes, entries, xs, ys, zs = space.nodes, space.entries, space.xs, space.ys, space.zs
  local squares, leaves, last_entry, is_few = space.squares, space.leaves, space.used - 1, n <= FEW
  local at, bound_slot, count, depth = space.root, huge, 0, 0
  while at do
    if at < leaves then
      -- No point in a box has a smaller squared distance than its gap.
      local near, near_gap = false, huge ---@type integer|false, number
      for child = 2 * at, 2 * at + 1 do
        local node, gap = nodes[child], 0.0
        local dx, dy = node.x0 - x, node.y0 - y
        if dx < 0 then dx = x - node.x1 end
        if dy < 0 then dy = y - node.y1 end
        if dx > 0 then gap = dx * dx end
        if dy > 0 then gap = gap + dy * dy end
        if z then
          local dz = z < node.z0 and node.z0 - z or z > node.z1 and z - node.z1 or 0.0
          gap = gap + dz * dz
        end
        if gap <= bound and node.least < (gap < bound and huge or bound_slot) then
          local far, far_gap = child, gap ---@type integer|false, number
          if gap < near_gap or not near then
            far, far_gap, near, near_gap = near, near_gap, child, gap
          end
          if far then
            depth = depth + 1
            waiting[depth] = far
            gaps[depth] = far_gap
          end
        end
      end
      at = near
    else
      local first = (at - leaves) * LEAF
      for i = first, first + LEAF <= last_entry and first + LEAF - 1 or last_entry do
        local slot = entries[i]
        if slot > 0 then
          local dx, dy = x - xs[slot], y - ys[slot]
          local squared = dx * dx + dy * dy
          if z and zs[slot] then squared = squared + (z - zs[slot]) * (z - zs[slot]) end
          if squared <= bound and (squared < bound or slot < bound_slot) then
            local last = 1
            if is_few then
              if count < n then count = count + 1 end
              local free = count
              for before = count - 1, 1, -1 do
                local other = squares[before]
                if other <= squared and (other < squared or slots[before] < slot) then break end
                slots[free] = slots[before]
                squares[free] = other
                free = before
              end
              slots[free] = slot
              squares[free] = squared
              last = count
            elseif count < n then
              count = count + 1
              slots[count], squares[count] = slot, squared
              if count >= n then make_heap(slots, squares, count) end
            else
              sift_down(slots, squares, count, 1, slot, squared)
            end
            if count >= n then
              bound = squares[last]
              bound_slot = slots[last]
            end
          end
        end
      end
      at = false
    end
    while not at and depth > 0 do
      local gap = gaps[depth]
      if gap < bound or gap == bound and nodes[waiting[depth]].least < bound_slot then at = waiting[depth] end
      depth = depth - 1
    end
  end
  return count
end

--- Writes the slots of up to `n` points within `radius`, nearest first.
---@param space whim.portable.Space
---@param z? number|false
---@param slots integer[]
---@return integer count
function spaces.nearest(space, x, y, z, n, radius, slots)
  if n < 1 then return 0 end
  x, y, z = x * 1.0, space.plane == "xz" and 0.0 or y * 1.0, space.plane ~= "xy" and z and z * 1.0
  -- A little too far, since a square root may round down to the radius.
  local squares, count =
    space.squares, search(space, x, y, z, n, radius * 1.0 * radius * (1 + 2 ^ -50), slots)
  if n > FEW then count = spaces.keep_nearest(slots, squares, count, count) end
  while count > 0 and sqrt(squares[count]) > radius do
    count = count - 1
  end
  return count
end

--- Writes the points whose squared distance is over `low` and at most `high`, in no order. It gives up if they are
--- not few, or lie among many others.
---@param space whim.portable.Space
---@param y number 0 in the plane xz
---@param z number|false
---@param slots integer[]
---@param squares number[]
---@return integer? count
function spaces.ring(space, x, y, z, low, high, slots, squares)
  if high > 1e300 then return nil end
  local nodes, entries, xs, ys, zs = space.nodes, space.entries, space.xs, space.ys, space.zs
  local leaves, last_entry, at, count, opened = space.leaves, space.used - 1, space.root, 0, 0
  local reach, stop = sqrt(high) * (1 + 2 ^ -40) + 1e-150, nodes[at].after -- for rounding and underflow
  local x0, x1, y0, y1 = x - reach, x + reach, y - reach, y + reach
  repeat
    local node = nodes[at]
    if
      node.x0 > x1
      or node.x1 < x0
      or node.y0 > y1
      or node.y1 < y0
      or z and (node.z0 > z + reach or node.z1 < z - reach)
    then
      at = node.after
    elseif at < leaves then
      at = at + at
    else
      local first = (at - leaves) * LEAF
      for i = first, first + LEAF <= last_entry and first + LEAF - 1 or last_entry do
        local slot = entries[i]
        if slot > 0 then
          local dx, dy = x - xs[slot], y - ys[slot]
          local squared = dx * dx + dy * dy
          if z and zs[slot] then squared = squared + (z - zs[slot]) * (z - zs[slot]) end
          if squared <= high and squared > low then
            count = count + 1
            slots[count] = slot
            squares[count] = squared
          end
        end
      end
      opened = opened + 1
      if count > FEW or opened > FEW then return nil end
      at = node.after
    end
  until at == stop
  return count
end

return spaces
