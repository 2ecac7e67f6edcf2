-- Makes wrong values out of right ones.
local values = require "spec.support.values"

local spoil = {}

local random, huge = math.random, math.huge

function spoil.pick(list)
  return list[random(#list)]
end

local pick = spoil.pick

local function words(source)
  local list = {}
  for word in source:gmatch "%S+" do
    list[#list + 1] = word
  end
  return list
end
spoil.words = words

-- stylua: ignore
local NUMBERS = {
  0, -1 / huge, 1, -1, 2, 0.5, -0.5, 1.5, 63, 64, 65, 255, 257, 1e-9, 1e-300, 5e-324, 16385, 2 ^ 24 + 1, 2 ^ 31 - 1,
  2 ^ 31, -2 ^ 31, 2 ^ 32, 2 ^ 53, -2 ^ 53, 2 ^ 63, 3.4e38, -3.4e38, 1e39, 1e300, 1.7e308, -1.7e308, huge, -huge, 0 / 0,
  math.maxinteger or 2 ^ 62, math.mininteger or -2 ^ 62,
}

local NAMES = words [[
  name kind weight rank when targets id tags params from replace momentum momentum_fade commit cooldown retry action
  on_start on_stop considerations compensate min_score input inputs range curve add on decisions priorities description
  tag decision target boost cut duration source seed rng select interval actions on_error agent world package packages
  x y z radius contains plane cutoff top ties item enabled fail_weight children child count time root value afford goals
  min max mean sd rules items points invert low high like text legend width height cell marks wall strength format
  best first odds weighted linear power logistic logit bell sine step piecewise iaus small extreme running failure
  attack patrol flee drink guard tavern combat go total troops farm sword search xz json infinity -infinity nan pairs
  agent.health agent.nothing.deeper target.x world.foes #agent 0/0 1/0 -1 now since elapsed random() hurt agent==world
]]

local ODD_TEXTS =
  { "", " ", "\0", "%", "%s%d", "\27[2J", "\255\254", "é", "1", "0x10", "a\nb", ("long "):rep(900) }

function spoil.number(near)
  local way = random(near and 6 or 3)
  if way <= 2 then return pick(NUMBERS) end
  if way <= 4 then return random(0, 48) end
  return way == 5 and near + random(-2, 2) or near * pick { -1, 0.5, 2, 1 + 1e-15 }
end

--- Changes a few bytes, or puts in some of `tokens`.
function spoil.text(source, tokens)
  for _ = 1, pick { 1, 1, 1, 2, 3, 8 } do
    local at = random(#source + 1)
    local from, way = random(#source + 1), random(7)
    local added = way <= 3 and pick(tokens or NAMES)
      or way == 4 and string.char(random(0, 255))
      or way == 5 and source:sub(from, from + random(40))
      or way == 6 and random(8) == 1 and pick(tokens or NAMES):rep(pick { 65, 300, 5000 })
      or ""
    source = source:sub(1, at - 1)
      .. added
      .. source:sub(at + pick { 0, 0, 0, 1, 1, 2, 9, random(#source + 1) })
  end
  return source
end

local function nested(key, depth)
  local value = {}
  for _ = 1, depth do
    value = { [key] = value }
  end
  return value
end

local function raise()
  error("the game's own error", 0)
end
spoil.raise = raise

--- What a serializer could give.
function spoil.datum()
  local way = random(12)
  if way <= 3 then return spoil.number() end
  if way <= 6 then return pick(way == 6 and ODD_TEXTS or NAMES) end
  if way == 7 then return random(2) == 1 end
  if way == 8 then return {} end
  if way == 9 then return { (spoil.datum()), (spoil.datum()) } end
  if way == 10 then return { [pick(NAMES)] = spoil.datum() } end
  if way == 11 then return nested(pick { 1, "from", "child", "curve" }, pick { 2, 2, 70, 300 }) end
  return nil
end

-- stylua: ignore
local ODD_VALUES = {
  function() return raise end,
  function() return io.stdout end,
  function() return coroutine.create(raise) end,
  function() return { [true] = 1, [raise] = 2 } end,
  function() return { [0] = 1, [-1] = 1, [1.5] = 1, [2 ^ 40] = 1 } end,
  function() return { 1, nil, 3 } end,
  function() return { x = spoil.number(), y = spoil.number() } end,
  function() return setmetatable({}, { __index = raise }) end,
  function() return setmetatable({}, { __index = { 1, 2, x = 1, y = 2, name = "heir" } }) end,
  function() return setmetatable({}, { __metatable = "locked" }) end,
  function()
    local loop = {}
    loop[pick { 1, 2, pick(NAMES) }] = loop
    return loop
  end,
  function()
    local result = spoil.datum()
    return function() return result end
  end,
}

--- Any value. `other()` gives one that only the target can make.
function spoil.junk(other)
  local way = random(10)
  if way <= 2 then return pick(ODD_VALUES)() end
  if way <= 4 and other then return other() end
  return spoil.datum()
end

local function is_plain(value)
  return type(value) == "table" and getmetatable(value) == nil
end

--- A copy with one change somewhere in it. `junk()` gives what may be put in.
function spoil.value(value, junk)
  if random(is_plain(value) and 8 or 2) == 1 then return junk() end
  if type(value) == "number" then return spoil.number(value) end
  if type(value) == "string" then return random(2) == 1 and pick(NAMES) or spoil.text(value) end
  if not is_plain(value) then return junk() end
  local keys, copy, way = values.keys(value), {}, random(12)
  for key, each in pairs(value) do
    copy[key] = each
  end
  if #keys == 0 or way == 1 then
    copy[pick(NAMES)] = junk()
  elseif way == 2 then
    copy[pick { #copy + 1, pick(keys) }] = value[pick(keys)]
  else
    local key = pick(keys)
    copy[key] = spoil.value(value[key], junk)
  end
  return copy
end

--- Spoils some of a list of arguments in place, from the `first` on.
function spoil.arguments(arguments, first, junk)
  for _ = 1, pick { 1, 1, 1, 2, 3 } do
    local at = random(first, math.max(first, arguments.n + (random(8) == 1 and 1 or 0)))
    arguments[at], arguments.n = spoil.value(arguments[at], junk), math.max(arguments.n, at)
  end
end

return spoil
