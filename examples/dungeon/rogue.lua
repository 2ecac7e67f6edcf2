-- A level in the manner of Rogue: a 3 by 3 grid of plots, most with a room, joined by passages.
-- A point is { x, y }, so that one piece of code digs along either axis.
local PLOT, SMALLEST_ROOM = { 26, 8 }, { 6, 4 }
local WIDTH, HEIGHT = 3 * PLOT[1], 3 * PLOT[2]
local DEADLIEST = 18 -- traps stop growing at this depth, so that the smallest level has room for everything
local MONSTERS = "KEBSHIROZLCQANYFTWPXUMVGJD" -- the weakest first
local ITEMS = { ["!"] = 27, ["?"] = 30, [":"] = 17, [")"] = 8, ["]"] = 8, ["="] = 5, ["/"] = 5 }

local function put(level, point, glyph)
  level.tiles[point[2]][point[1]] = glyph
end

-- `low` and `high` are the corners of its walls. A junction is one cell of passage with no walls.
local function plan_room(rng, column, row, is_junction)
  local room = { column = column, row = row, low = {}, high = {}, is_junction = is_junction }
  for axis, plot in ipairs { column, row } do
    -- A plot's last line is left free, for passages to turn in.
    local size = is_junction and 1 or rng:random(SMALLEST_ROOM[axis], PLOT[axis] - 1)
    room.low[axis] = (plot - 1) * PLOT[axis] + rng:random(PLOT[axis] - size)
    room.high[axis] = room.low[axis] + size - 1
  end
  return room
end

local function build_room(level, rng, room)
  room.free = {}
  for y = room.low[2], room.high[2] do
    for x = room.low[1], room.high[1] do
      local glyph = (y == room.low[2] or y == room.high[2]) and "-"
        or (x == room.low[1] or x == room.high[1]) and "|"
        or "."
      put(level, { x, y }, glyph)
      if glyph == "." then table.insert(room.free, { x, y }) end
    end
  end
  rng:shuffle(room.free)
  table.insert(level.rooms, room)
end

local function open_door(level, rng, room, wall, along)
  local door, across = { wall[1], wall[2] }, 3 - along
  if not room.is_junction then door[across] = rng:random(room.low[across] + 1, room.high[across] - 1) end
  put(level, door, room.is_junction and "#" or "+")
  return door
end

-- From a door of `first`, straight on, sideways, and straight on again to a door of `second`.
local function dig_passage(level, rng, first, second)
  local along = first.row == second.row and 1 or 2
  local across = 3 - along
  local at, goal =
    open_door(level, rng, first, first.high, along), open_door(level, rng, second, second.low, along)
  local turn = rng:random(at[along] + 1, goal[along] - 1)
  while at[along] < goal[along] - 1 or at[across] ~= goal[across] do
    if at[along] == turn and at[across] ~= goal[across] then
      at[across] = at[across] + (at[across] < goal[across] and 1 or -1)
    else
      at[along] = at[along] + 1
    end
    put(level, at, "#")
  end
end

-- Takes the pairs of neighbours in random order. Joining every pair that is not yet connected
-- makes a spanning tree; a few of the others make loops.
local function connect(level, rng, plots)
  local neighbours, group = {}, {}
  for i, plot in ipairs(plots) do
    group[i] = i
    if plot.column < 3 then table.insert(neighbours, { i, i + 1 }) end
    if plot.row < 3 then table.insert(neighbours, { i, i + 3 }) end
  end
  for _, pair in ipairs(rng:shuffle(neighbours)) do
    local kept, merged = group[pair[1]], group[pair[2]]
    if kept ~= merged or rng:chance(0.3) then dig_passage(level, rng, plots[pair[1]], plots[pair[2]]) end
    for i = 1, #group do
      if group[i] == merged then group[i] = kept end
    end
  end
end

local function furnish(level, rng, depth)
  local function place(kind, glyph, room)
    while not (room and room.free[1]) do
      room = level.rooms[rng:random(#level.rooms)]
    end
    put(level, table.remove(room.free), glyph)
    level.counts[kind] = (level.counts[kind] or 0) + 1
  end

  local ends = rng:sample(level.rooms, 2)
  place("hero", "@", ends[1])
  place("stairs", ">", ends[2])
  for _, room in ipairs(level.rooms) do
    local has_gold = rng:chance(0.5)
    if has_gold then place("gold", "*", room) end
    if room ~= ends[1] and rng:chance(has_gold and 0.8 or 0.25) then
      local strength = math.max(1, math.min(#MONSTERS, depth + rng:random(-2, 3)))
      place("monsters", MONSTERS:sub(strength, strength), room)
    end
  end
  for _ = 1, 9 do
    if rng:chance(0.35) then place("items", rng:pick(ITEMS)) end
  end
  for _ = 1, math.min(depth, DEADLIEST) do
    if rng:chance(0.4) then place("traps", "^") end
  end
end

-- Returns { tiles = rows of glyphs, rooms, counts = how many of each kind of thing }.
return function(rng, depth)
  local level = { tiles = {}, rooms = {}, counts = {} }
  for y = 1, HEIGHT do
    level.tiles[y] = {}
    for x = 1, WIDTH do
      level.tiles[y][x] = " "
    end
  end
  local is_junction, plots = {}, {}
  for _ = 1, rng:random(0, 3) do
    is_junction[rng:random(9)] = true
  end
  for i = 1, 9 do
    plots[i] = plan_room(rng, (i - 1) % 3 + 1, math.ceil(i / 3), is_junction[i])
    if not is_junction[i] then build_room(level, rng, plots[i]) end
  end
  connect(level, rng, plots)
  furnish(level, rng, depth)
  return level
end
