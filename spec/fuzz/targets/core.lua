-- Wrong arguments handed straight to whim.core. It may raise anything; only a crash or a hang is a find.
--
-- The right arguments come from whim itself: each function of the core is wrapped, and now and then a call
-- is first made with spoilt ones. What that makes, such as an odd plan, may be handed back for whim to use.
local core = require "whim.core"
local judge = require "spec.fuzz.judge"
local spoil = require "spec.fuzz.spoil"

local pick, random, unpack = spoil.pick, math.random, table.unpack or unpack

local function set_of(words)
  local set = {}
  for _, word in ipairs(spoil.words(words)) do
    set[word] = true
  end
  return set
end

-- These take the most intricate arguments. The second kind return nothing, so the right call can be left out.
local MAKERS =
  set_of "plan curve recipe noise shape space weighted nest map crowd_program crowd_group loadout"
local ALTERERS = set_of "crowd_layout crowd_install crowd_gather crowd_define crowd_set_holds"

local rarity, objects, recent

local function pack(...)
  return { n = select("#", ...), ... }
end

local function object()
  return objects[random(#objects + 1)]
end

local function junk()
  return spoil.junk(object)
end

local function call_spoilt(name, work, ...)
  local arguments, outer = pack(...), rarity
  spoil.arguments(arguments, 1, junk)
  judge.note(name)
  rarity = nil
  local ok, made = judge.count(pcall(work, unpack(arguments, 1, arguments.n)))
  rarity = outer
  if not ok or type(made) ~= "userdata" then return ok, nil end
  objects[#objects + 1] = made
  return ok, made
end

local function wrap(name, work)
  return function(...)
    if not rarity then return work(...) end
    recent[#recent + 1] = pack(name, work, ...)
    if type((...)) == "userdata" then objects[#objects + 1] = ... end
    for _ = 1, random((MAKERS[name] or ALTERERS[name]) and 3 or rarity) == 1 and 4 or 0 do
      local ok, made = call_spoilt(name, work, ...)
      if ok and (made or ALTERERS[name]) and random(4) == 1 then return made end
    end
    return work(...)
  end
end

for name, work in pairs(core) do
  if type(work) == "function" then core[name] = wrap(name, work) end
end

local calls = require "spec.support.calls"
local plans = require "spec.fuzz.plans"
local probe = require "spec.support.probe"
local random_package = require "spec.support.random_package"
local scene = require "spec.support.scene"
local whim = require "whim"

local WIDTHS = select(2, core.simd())

local function play(s)
  local call = pick(calls)
  local callee, arguments = calls.prepare(call, s)
  probe.use(callee(unpack(arguments, 1, arguments.n)) or arguments[1], s)
end

-- Enough units to fill the widest vectors, on a package that may use any feature.
local function play_crowd()
  local rng = whim.rng(random(1e9))
  local units, world = random_package.scene(rng, random(20))
  local made =
    whim.package(random_package.definition(rng, { name = "any", functions = random(2) == 1, noise = true }))
  local crowd = whim.crowd { capacity = 20, packages = { made }, world = world, seed = 1, on_error = type }
  local snapshot
  for now = 1, 3 do
    pcall(crowd.gather, crowd, units)
    pcall(crowd.add_priority, crowd, random_package.priority(rng, units), now)
    pcall(crowd.enable, crowd, { now, 1 }, "any", random(3) > 1, random(2) == 1 and { source = now } or nil)
    snapshot = select(2, pcall(crowd.snapshot, crowd, type(snapshot) == "table" and snapshot or nil))
    pcall(crowd.think, crowd, now, random(3) == 1 and { now + 1, 1 } or nil)
    pcall(crowd.force, crowd, now, now, "d1", units[1])
    pcall(crowd.finish, crowd, 1, now, "failure")
    pcall(crowd.checksum, crowd)
    if random(2) == 1 then pcall(crowd.rewind, crowd, snapshot) end
    random_package.stir(rng, units, world)
  end
end

return function()
  local s = scene.new()
  core.simd(pick(WIDTHS))
  rarity, objects, recent = pick { 2, 8, 30 }, {}, {}
  for _ = 1, 3 do
    pcall(play, s)
    pcall(plans.run, core)
  end
  if random(2) == 1 then pcall(play_crowd) end
  -- Again later, out of order, when the objects have changed, and some may have lost all else that held them.
  if random(8) == 1 then collectgarbage() end
  for _ = 1, #recent > 0 and 60 or 0 do
    local call = pick(recent)
    if random(3) == 1 then
      pcall(unpack(call, 2, call.n))
    else
      call_spoilt(unpack(call, 1, call.n))
    end
  end
  rarity = nil
end
