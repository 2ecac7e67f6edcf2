-- Writes searches of an index, with their tests in line. They look in widening rings, and the first is about as wide as
-- the last search needed: its square is the node's `reach`.
--
-- They count no steps, and give nil to leave a search to its closure: one of a plain list, one that has few steps to
-- spend, one for many things, or one that meets a crowded ring.
local identity = require "whim.support.identity"
local limits = require "whim.support.limits"
local memo = require "whim.portable.score.evaluate.memo"
local nodes = require "whim.portable.score.generate.nodes"
local open = require("whim.support.validate").open
local spaces = require "whim.portable.spatial.space"

local searches = {}

local min, rawequal, ring, sqrt = math.min, rawequal, spaces.ring, math.sqrt

local MOST_RINGS, MOST_IN_A_RING = 8, spaces.FEW
-- Besides its test, a thing that is visited costs a search fewer steps than this.
local STEPS_OF_A_VISIT = 10

-- By source, which may be a mod's handle.
local indexes = setmetatable({}, { __mode = "kv" })

local function index_of(source)
  local index = open(source)
  if not spaces.of(index) or rawget(index, "_position") then return nil end
  indexes[source] = index
  return index
end

-- Of the ring in hand. A think inside another uses no generated code.
local slots, squares = {}, {}

-- Puts a ring in `things`, nearest first. Returns how many those are, and whether it is the last.
local function read_ring(query, index, x, y, z, low, high, radius, things)
  -- A little too far, since a square root may round down to the radius.
  local limit = radius * radius * (1 + 2 ^ -50)
  local count = ring(index._core, x, y, z, low, min(high, limit), slots, squares)
  if not count then
    query.reach = high / 8
    return nil
  end
  for last = 2, count do
    local slot, squared, free = slots[last], squares[last], last
    for before = last - 1, 1, -1 do
      local other = squares[before]
      if other <= squared and (other < squared or slots[before] < slot) then break end
      slots[free] = slots[before]
      squares[free] = other
      free = before
    end
    slots[free] = slot
    squares[free] = squared
  end
  while count > 0 and sqrt(squares[count]) > radius do
    count = count - 1
  end
  for i = 1, count do -- at once, since a field's `__index` may renumber the slots
    things[i] = index[slots[i]]
  end
  return count, high >= limit
end

-- As find_current in loops.h, but for the test. It takes all that are as near as the target to be nearer.
local function is_sure(evaluator, query, index, x, y, z, n, radius, from, wanted)
  local space, slot, high = index._core, index._slots[wanted], query.reach
  if slot and space.xs[slot] then
    local dx, dy, dz = x - space.xs[slot], y - space.ys[slot], z and z - (space.zs[slot] or z) or 0.0
    high = dx * dx + dy * dy + dz * dz
  end
  local count, squared = ring(space, x, y, z, -1.0, high, slots, squares) or 0, nil
  for i = 1, count do
    if rawequal(index[slots[i]], wanted) then squared = squares[i] end
  end
  if not squared or count > limits.alone_place or sqrt(squared) > radius or rawequal(wanted, from) then
    return false
  end
  if count <= n then return true end
  local nearer = memo.lend(evaluator)
  for i = 1, count do
    local thing = index[slots[i]]
    if squares[i] <= squared and not rawequal(thing, wanted) then nearer[#nearer + 1] = thing end
  end
  return #nearer + 1 <= n or rawequal(identity.find(nearer, wanted), wanted)
end

-- Declares x, y and z. Returns the names of a query's index, n, radius and `from`, and the node of its test. That and all
-- that follows must be written out, since no closure knows the item.
local function write_query(out, query, steps)
  local place, bounds, body = out.nodes[query[2]], out.nodes[query[3]], out.nodes[query[4]]
  local most_steps = MOST_RINGS * MOST_IN_A_RING * ((out.nodes[body[1]].steps or 0) + STEPS_OF_A_VISIT)
  out:put("if " .. steps .. " < @2 then return end", out.evaluator, most_steps)
  local index = out:declare("@1[$2] or @3($2)", indexes, nodes.unchecked(out, query[1]), index_of)
  out:put("if not $1 then return end", index)
  local n = bounds[1] == 0 and out:constant(math.huge) or nodes.number(out, bounds[1])
  local radius = bounds[2] == 0 and out:constant(math.huge) or nodes.number(out, bounds[2])
  local from = nodes.unchecked(out, place[1])
  out:put("local plane, x, y, z = $1._core.plane, $2, 0.0, false", index, nodes.number(out, place[2]))
  local depth = out:open 'if plane ~= "xz" then'
  out:put("y = $1", nodes.number(out, place[3]))
  out:close(depth)
  depth = out:open 'if plane ~= "xy" then'
  out:put(
    'if @2($1) == "number" then z = $1 * 1.0 elseif plane then return end',
    nodes.unchecked(out, place[4]),
    type
  )
  out:close(depth)
  out:put(
    "if not (x * 0.0 + y * 0.0 + (z or 0.0) * 0.0 == 0 and $1 >= 1 and $2 >= 0) then return end",
    n,
    radius
  )
  out.item, out.has_asked, query.reach = "item", false, query.reach or 1.0
  return index, n, radius, from, body[1]
end

local function is_writable(out, query)
  return not (query.steps or out.evaluator.plan.view)
end

--- Writes what stands for a NEAREST's closure.
---@param out whim.portable.Writer
---@param query table
---@return string? parameters
function searches.write(out, query)
  if not is_writable(out, query) then return nil end
  out:put("local think = @1.think", out.evaluator)
  local index, n, radius, from, test = write_query(out, query, "@1.steps")
  if out.nodes[query[3]][1] ~= 0 then out:put("if $1 > @2 then return end", n, MOST_IN_A_RING / 2) end
  out:put("local query, things, found, count = @1, @2(@3), @2(@3), 0", query, memo.lend, out.evaluator)
  out:put("local low, high, left = -1.0, query.reach, $1._size", index)
  local rings = out:open("for _ = 1, $1 do", ("%d"):format(MOST_RINGS))
  out:put("local size, is_last = @1(query, $2, x, y, z, low, high, $3, things)", read_ring, index, radius)
  out:put "if not size then return end"
  local items = out:open "for i = 1, size do local item = things[i]"
  out:open("if item ~= $1 or not @2(item, $1) then", from, rawequal)
  out:open("if $1 then", nodes.value(out, test))
  out:put "count = count + 1 found[count] = item"
  out:put(
    "if count + 1 > $1 then query.reach = query.reach * 0.75 + @2[i] * 0.375 return found end",
    n,
    squares
  )
  out:close(items)
  out:put "if is_last or size == left then query.reach = high return found end"
  out:put "low, high, left = high, high * 3.0 + 1e-9, left - size"
  out:close(rings)
  out:put "query.reach = high"
  return not out.has_asked and "target" or nil
end

--- Writes score_alone of csrc/core/score/score.c: the score of a decision's current option, if its search is sure to
--- find that target, and no other can reach the score from a base that is `rival` times the current one's.
---@param out whim.portable.Writer
---@param decision table whose targets are a KEEP, with no id
---@return string? parameters
function searches.write_alone(out, decision)
  local query = out.nodes[out.nodes[out.nodes[decision.list][1]][1]]
  if not is_writable(out, query) then return nil end
  out:put "local item, target = think.given, 1"
  local index, n, radius, from, test = write_query(out, query, "think.loadout.loop_steps")
  out:put(
    "if not @1(@2, @3, $4, x, y, z, $5, $6, $7, item) then return end",
    is_sure,
    out.evaluator,
    query,
    index,
    n,
    radius,
    from
  )
  out:put("if not $1 then return end", nodes.value(out, test))
  out.known[decision.list] = "item"
  for _, id in ipairs(decision.filters) do
    out:put("if not $1 then return end", nodes.value(out, id))
  end
  for i = 0, #decision.factors do
    if i > 0 then nodes.write_factor(out, decision, i) end
    if i == #decision.shared then out:put "rival = rival * score" end
  end
  out:put "if score > rival and score > 1e-100 then return score end"
  return not out.has_asked and "score, rival, think" or nil
end

return searches
