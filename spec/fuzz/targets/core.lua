-- Wrong arguments handed straight to whim.core. It may raise anything; only a crash or a hang is a find.
--
-- The right arguments come from whim itself: each function of the core is wrapped, and now and then a call
-- is first made with spoilt ones. What that makes, such as an odd plan, may be handed back for whim to use.
local core = require "whim.core"
local judge = require "spec.fuzz.judge"
local spoil = require "spec.fuzz.spoil"

local pick, random, unpack = spoil.pick, math.random, table.unpack or unpack

local MAKERS = {
  plan = true,
  curve = true,
  recipe = true,
  noise = true,
  shape = true,
  weighted = true,
  map = true,
  crowd_program = true,
}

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
  if not ok or type(made) ~= "userdata" then return nil end
  objects[#objects + 1] = made
  return made
end

local function wrap(name, work)
  return function(...)
    if not rarity then return work(...) end
    recent[#recent + 1] = pack(name, work, ...)
    if type((...)) == "userdata" then objects[#objects + 1] = ... end
    for _ = 1, random(MAKERS[name] and 2 or rarity) == 1 and 4 or 0 do
      local made = call_spoilt(name, work, ...)
      if made and random(4) == 1 then return made end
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
local scene = require "spec.support.scene"

local WIDTHS = select(2, core.simd())

local function play(s)
  local call = pick(calls)
  local callee, arguments = calls.prepare(call, s)
  probe.use(callee(unpack(arguments, 1, arguments.n)) or arguments[1], s)
end

return function()
  local s = scene.new()
  core.simd(pick(WIDTHS))
  rarity, objects, recent = pick { 2, 8, 30 }, {}, {}
  for _ = 1, 4 do
    pcall(play, s)
    pcall(plans.run, core)
  end
  -- Again later, when the objects have changed, and some may have lost all else that held them.
  if random(8) == 1 then collectgarbage() end
  for _ = 1, #recent > 0 and 60 or 0 do
    local call = pick(recent)
    call_spoilt(unpack(call, 1, call.n))
  end
  rarity = nil
end
