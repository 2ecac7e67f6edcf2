-- Builds the loops of expressions, and the other nodes that read places (csrc/core/score/loops.h).
local host = require "whim.portable.score.host"
local limits = require "whim.support.limits"
local memo = require "whim.portable.score.evaluate.memo"
local open = require("whim.support.validate").open
local operations = require "whim.portable.score.operations"
local sight = require "whim.portable.map.sight"
local spaces = require "whim.portable.spatial.space"
local targets = require "whim.portable.score.evaluate.targets"

local loops = {}

local PLAIN, huge, lend, rawequal, refuse, sqrt, type =
  host.PLAIN, math.huge, memo.lend, rawequal, host.refuse, math.sqrt, type

local FIRST_FOR_CURRENT = 2
local STEPS_OF_A_QUERY, FIRST_WITHIN, IS_COPY, MOST_STEPS = 16, 16, 4, limits.loop_steps

function loops.GROUP()
  return function() end
end

function loops.ITEM(evaluator)
  return function()
    return evaluator.item
  end
end

-- Gives nil and a fault once the loop in hand is past its limit.
local function spend(evaluator, culprit, steps)
  evaluator.steps = evaluator.steps - steps
  if evaluator.steps < 0 then return refuse(nil, host.TOO_MANY_STEPS, culprit) end
end

-- Gives a loop its share of the think's steps.
local function with_steps(evaluator, node, compute)
  return function(target)
    local outer, share = evaluator.steps, evaluator.think.loadout.loop_steps
    if node.list then share = math.floor(share / math.max(evaluator.lists[node.list].count, 1)) end
    evaluator.steps = share < MOST_STEPS and share or MOST_STEPS
    local value, fault = compute(target)
    if evaluator.steps < 0 then -- past a TRY
      value, fault = refuse(fault, host.TOO_MANY_STEPS, node.id)
    end
    evaluator.steps = outer
    return value, fault
  end
end

local function is_finite(value)
  return type(value) == "number" and value > -huge and value < huge
end

-- Makes a function that gives a body's value for an item and its position. A fault says which item.
local function body_of(evaluator, loop, id, needs, is_free)
  local steps, source = not is_free and evaluator.nodes[id].steps or 0, loop[1]
  return function(target, item, position)
    local _, fault = spend(evaluator, loop.id, steps)
    if fault then return nil, fault end
    local outer, outer_visit, visit = evaluator.item, evaluator.visit, evaluator.visits + 1
    evaluator.item, evaluator.visit, evaluator.visits = item, visit, visit
    local value
    value, fault = evaluator.ask[id](target)
    evaluator.item, evaluator.visit = outer, outer_visit
    if needs and not (needs == host.NEEDS_NUMBER and type(value) == "number" or is_finite(value)) then
      value, fault = refuse(fault, needs, id)
    end
    if fault and not fault.position and evaluator.nodes[fault.culprit].steps then
      fault.item, fault.list, fault.position = item, source, position
    end
    return value, fault
  end
end

local function read_list(evaluator, node, array_of, target)
  local items, most = lend(evaluator), math.min(math.max(evaluator.steps, 0), limits.targets)
  local count, fault = targets.copy(evaluator, node[1], items, most, array_of(target, most))
  if not count then return nil, fault end
  return items, select(2, spend(evaluator, node[1], count))
end

local function charged(evaluator, node, list, count)
  local _, fault = spend(evaluator, node.id, count)
  return not fault and list or nil, fault
end

function loops.VALUES(evaluator, node, operand)
  return function(target)
    local map, list, fault
    map, fault = operand(target)
    if not map then return map, fault end
    if PLAIN[type(map)] then return refuse(nil, host.NEEDS_FIELDS, node[1]) end
    list, fault = host.call(evaluator, node.id, evaluator.constants[node.data], map, evaluator.steps)
    if list == false then return refuse(nil, host.TOO_MANY_STEPS, node.id) end
    if type(list) ~= "table" or rawget(list, 1) == nil then return list, fault end
    return charged(evaluator, node, list, host.length(evaluator, node.id, list) or 0)
  end
end

function loops.JOIN(evaluator, node, left, right)
  return function(target)
    local both = {}
    for side = 1, 2 do
      local list, fault = (side == 1 and left or right)(target)
      if fault then return nil, fault end
      for i = 1, #list do
        both[#both + 1] = list[i]
      end
    end
    return charged(evaluator, node, both, #both)
  end
end

local function fold(first, combine)
  return function(evaluator, node)
    local tests = node.op == "COUNT" or node.op == "ANY"
    local array_of = targets.array_of(evaluator, node)
    local body = body_of(evaluator, node, node[2], not tests and host.NEEDS_NUMBER)
    return function(target)
      local items, fault = read_list(evaluator, node, array_of, target)
      if fault or not items then return nil, fault end
      local total = first
      for i = 1, #items do
        local value
        value, fault = body(target, items[i], i)
        if fault then return nil, fault end
        if not combine then
          if value then return true end
        else
          value = tests and (value and 1.0 or 0.0) or value * 1.0
          total = total and combine(total, value) or value
        end
      end
      return total
    end
  end
end

loops.COUNT, loops.SUM, loops.ANY = fold(0.0, operations.ADD[2]), fold(0.0, operations.ADD[2]), fold(false)
loops.LEAST, loops.MOST = fold(nil, operations.MIN[2]), fold(nil, operations.MAX[2])

local function read_coordinate(evaluator, id, target)
  local value, fault = evaluator.ask[id](target)
  if is_finite(value) then return value * 1.0 end
  return refuse(fault, host.NEEDS_COORDINATE, id)
end

-- The coordinates of a place that a plane needs, with false for the others; or nil and a fault.
local function read_place(evaluator, place, target, plane)
  local y, z = false, false ---@type any, any
  local x, fault = read_coordinate(evaluator, place[2], target)
  if not fault and plane ~= "xz" then
    y, fault = read_coordinate(evaluator, place[3], target)
  end
  if not fault and plane ~= "xy" and (plane or type((evaluator.ask[place[4]](target))) == "number") then
    z, fault = read_coordinate(evaluator, place[4], target)
  end
  if fault then return nil, fault end
  return x, y, z
end

function loops.SEES(evaluator, node, map_of)
  local from, to = evaluator.nodes[node[2]], evaluator.nodes[node[3]]
  return function(target)
    local map, fault = map_of(target)
    if not map then return refuse(fault, host.NEEDS_MAP, node[1]) end
    local ax, ay, az = read_place(evaluator, from, target, map.xz and "xz" or "xy")
    if not ax then return nil, ay end
    local bx, by, bz = read_place(evaluator, to, target, map.xz and "xz" or "xy")
    if not bx then return nil, by end
    return sight.sees(map, ax, ay or az, bx, by or bz)
  end
end

--- A search in progress. Of `slots`, the first `sorted` are in order, and `next` have been visited.
--- No node is evaluated inside itself, so each has one.
local function new_walk(evaluator, loop, query)
  local body = evaluator.nodes[query[4]]
  local walk = {
    loop = loop,
    query = query,
    place = evaluator.nodes[query[2]],
    limits = evaluator.nodes[query[3]],
    array_of = targets.array_of(evaluator, query),
    test = body_of(evaluator, query, body[1]),
    has_test = evaluator.nodes[body[1]].steps ~= nil,
    has_z = body_of(evaluator, query, body[4], nil, true),
    slots = {},
    squares = {},
  }
  for axis = 1, 3 do
    walk[axis] = body_of(evaluator, query, body[1 + axis], host.NEEDS_COORDINATE, true)
  end
  walk.key_x, walk.key_y =
    evaluator.constants[evaluator.nodes[body[2]].data], evaluator.constants[evaluator.nodes[body[3]].data]
  return walk
end

local function measure_list(walk, target)
  local items, slots, squares, listed = walk.items, walk.slots, walk.squares, 0
  for slot = 1, #items do
    local item, x, y, z, fault = items[slot], nil, nil, false, nil
    if type(item) == "table" then
      x, y = rawget(item, walk.key_x), rawget(item, walk.key_y)
    end
    if not is_finite(x) then
      x, fault = walk[1](target, item, slot)
    end
    if x and not is_finite(y) then
      y, fault = walk[2](target, item, slot)
    end
    if not fault and walk.z and type((walk.has_z(target, item, slot))) == "number" then
      z, fault = walk[3](target, item, slot)
    end
    if fault then return fault end
    local dx, dy, dz = walk.x - x, walk.y - y, z and walk.z - z or 0.0
    local squared = dx * dx + dy * dy + dz * dz
    if sqrt(squared) <= walk.radius then
      listed = listed + 1
      slots[listed], squares[listed] = slot, squared
    end
  end
  walk.listed = listed
end

local function read_limit(evaluator, id, target)
  if id == 0 then return huge end
  local limit, fault = evaluator.number[id](target)
  if limit and limit == limit then return limit end
  return refuse(fault, host.NEEDS_NUMBER, id)
end

local function real(evaluator, value)
  local view = evaluator.plan.view
  if view then return view.real(value) end
  return value
end

-- The source itself, which a mod may hold by a handle.
local function index_of(evaluator, walk)
  return open(real(evaluator, walk.source))
end

local function space_of(evaluator, walk)
  local view = evaluator.plan.view
  return spaces.of(index_of(evaluator, walk)) or view and view.space(walk.source, walk.key_x)
end

local function locate(evaluator, walk)
  local index, view, id = real(evaluator, walk.source), evaluator.plan.view, walk.loop.id
  local from = view and view.for_lua(walk.from) or real(evaluator, walk.from)
  local place, fault = host.call(evaluator, id, evaluator.constants[walk.query.data], index, from)
  if not place then return nil, fault end
  return place[1], place[2], place[3]
end

-- Returns a fault, if there is one.
local function start_walk(evaluator, walk, target, wanted)
  local source, fault = evaluator.ask[walk.query[1]](target)
  walk.source, walk.items, walk.sorted, walk.next, walk.has_all = source, false, 0, 0, false
  walk.things = lend(evaluator)
  walk.wanted = wanted < limits.targets and math.floor(wanted) or FIRST_WITHIN
  local space = not fault and space_of(evaluator, walk)
  if not (space or fault) then
    walk.items, fault = read_list(evaluator, walk.query, walk.array_of, target)
  end
  if not fault then
    walk.radius, fault = read_limit(evaluator, walk.limits[2], target)
  end
  if fault then return fault end
  walk.from = evaluator.ask[walk.place[1]](target)
  if space and walk.from and rawget(index_of(evaluator, walk), "_position") then
    walk.x, walk.y, walk.z = locate(evaluator, walk)
  else
    walk.x, walk.y, walk.z = read_place(evaluator, walk.place, target, space and space.plane)
  end
  if not walk.x then return walk.y end
  return walk.items and measure_list(walk, target) or nil
end

local function look_further(evaluator, walk)
  local _, fault = spend(evaluator, walk.loop.id, 0)
  if fault then return nil, fault end
  local space = not walk.items and space_of(evaluator, walk)
  if walk.items then
    walk.sorted = spaces.keep_nearest(walk.slots, walk.squares, walk.listed, walk.wanted)
  else
    walk.wanted = math.min(walk.wanted, evaluator.steps + 1)
    walk.sorted = space
        and spaces.nearest(space, walk.x, walk.y, walk.z, walk.wanted, walk.radius, walk.slots)
      or 0
  end
  local view, index = evaluator.plan.view, index_of(evaluator, walk)
  local is_index = spaces.of(index)
  for i = #walk.things + 1, walk.sorted do -- at once, since a test may renumber the slots of an index
    local slot = walk.slots[i]
    local thing = rawget(is_index and index or walk.items or walk.source, slot) or false
    walk.things[i] = is_index and view and view.proxy(thing) or thing
  end
  walk.has_all, walk.wanted =
    walk.sorted < walk.wanted or walk.items and walk.sorted == walk.listed, 4 * walk.wanted
  return spend(evaluator, walk.loop.id, walk.sorted + (walk.items and 0 or STEPS_OF_A_QUERY))
end

-- The position of the next nearest but for `from`, and the item; or nil after the last, with any fault.
local function walk_on(evaluator, walk)
  while walk.next < walk.sorted or not walk.has_all do
    if walk.next >= walk.sorted then
      local _, fault = look_further(evaluator, walk)
      if fault then return nil, fault end
    else
      walk.next = walk.next + 1
      local item = walk.things[walk.next]
      if not rawequal(item, walk.from) then return walk.slots[walk.next], item end
    end
  end
end

local function finish(walk, list, fault)
  walk.source, walk.from = false, false
  if fault then return nil, fault end
  return list
end

function loops.NEAREST(evaluator, node)
  local walk = new_walk(evaluator, node, node)
  return function(target)
    local search = evaluator.code.searches[node]
    local list = search and search(target)
    if list then return list end
    local n, fault = read_limit(evaluator, walk.limits[1], target)
    if not n then return nil, fault end
    n = n > 0 and n < huge and n - n % 1 or math.max(n, 0)
    local found, count = lend(evaluator), 0
    fault = start_walk(evaluator, walk, target, walk.has_test and 2 * n + 2 or n + 1)
    while count < n and not fault do
      local position, item = walk_on(evaluator, walk)
      if not position then return finish(walk, found, item) end
      local passes
      passes, fault = walk.test(target, item, position)
      if passes and count == limits.targets then
        return finish(walk, refuse(nil, host.TOO_MANY_TARGETS, node.id))
      end
      if passes then
        count = count + 1
        found[count] = item
      end
    end
    return finish(walk, found, fault)
  end
end

function loops.KEEP(evaluator, node, nearest_of)
  local walk, key_of = new_walk(evaluator, node, evaluator.nodes[node[1]]), body_of(evaluator, node, node[2])
  local function is_wanted(item, as_copy)
    local key, wanted = key_of(1, item), evaluator.think.given
    if not as_copy then return key ~= nil and rawequal(key, wanted) end
    return not PLAIN[type(key)] and host.call(evaluator, 0, evaluator.constants[IS_COPY], key, wanted) == true
  end
  local function search(nearest, passes)
    local fault = start_walk(evaluator, walk, 1, 4 * #nearest + FIRST_WITHIN)
    for pass = 1, fault and 0 or passes do
      walk.next = 0
      while walk.next < limits.kept_place do
        local position, item = walk_on(evaluator, walk)
        if item and not position then return nil, item end
        if not position then break end
        if is_wanted(item, pass == 2) then
          local stays
          stays, fault = walk.test(1, item, position)
          if not stays then return nearest, fault end
          local all = lend(evaluator)
          for i = 1, #nearest do
            all[i] = nearest[i]
          end
          all[#all + 1] = item
          return all
        end
      end
    end
    return nearest, fault
  end
  -- As find_current, in loops.h.
  local function find_current()
    local n = read_limit(evaluator, walk.limits[1], 1)
    local position, item
    if not n or start_walk(evaluator, walk, 1, FIRST_FOR_CURRENT) then return nil end
    repeat
      position, item = walk_on(evaluator, walk)
      if not position or walk.next > limits.alone_place then return nil end
    until is_wanted(item, false)
    for place = 1, walk.next > n and not PLAIN[type(evaluator.think.given)] and walk.next - 1 or 0 do
      local nearer = walk.things[place]
      if not rawequal(nearer, walk.from) and is_wanted(nearer, true) then return nil end
    end
    return walk.test(1, item, position) and { item } or nil
  end
  evaluator.finders[node.id] = with_steps(evaluator, node, function()
    return finish(walk, find_current())
  end)
  return function(target)
    local nearest, fault = nearest_of(target)
    local is_current = nearest and evaluator.think.row.current == evaluator.index
    if not is_current or #nearest + 1 <= read_limit(evaluator, walk.limits[1], target) then
      return nearest, fault
    end
    local passes = PLAIN[type(evaluator.think.given)] and 1 or 2
    for pass = 1, passes do
      for i = 1, #nearest do
        if is_wanted(nearest[i], pass == 2) then return nearest end
      end
    end
    return finish(walk, search(nearest, passes))
  end
end

-- A loop that uses another's `it` spends that one's steps, and only once for each item.
local function once_a_visit(evaluator, compute)
  local last, visit, tick = {}, nil, nil
  return function(target)
    if visit ~= evaluator.visit then
      local value, fault = compute(target)
      if fault and fault.problem == host.TOO_MANY_STEPS then evaluator.steps = -1 end
      visit, last[1], last[2] = evaluator.visit, value, fault
      if tick ~= evaluator.tick then
        tick = evaluator.tick
        memo.hold(evaluator, last, 1)
        memo.hold(evaluator, last, 2)
      end
    end
    return last[1], last[2]
  end
end

for op in ("VALUES JOIN COUNT ANY SUM LEAST MOST NEAREST KEEP"):gmatch "%S+" do
  local build, is_signed = loops[op], op ~= "VALUES" and op ~= "JOIN" and op ~= "KEEP"
  loops[op] = function(evaluator, node, ...)
    local compute = build(evaluator, node, ...)
    if node.steps then return once_a_visit(evaluator, compute) end
    compute = with_steps(evaluator, node, compute)
    local signature = is_signed and (op == "NEAREST" and evaluator.nodes[node[4]] or node).data or 0
    return signature > 0 and memo.shared(evaluator, compute, signature) or compute
  end
end

return loops
