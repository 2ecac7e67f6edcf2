-- Plays a script against the example mod, watches its NPCs, and writes what it saw to the world's folder.
local LOW, HIGH = vector.new(-32, -1, -16), vector.new(31, 15, 15)
local GROUND = vector.new(0, 1, 0)

minetest.register_node("probe:floor", {})

local seen = { backend = whim_village.backend, steps = 0, did = {}, loaded = {}, least_health = {} }

local function snapshot()
  local npcs = {}
  for id, npc in pairs(whim_village.npcs) do
    npcs[id] = minetest.deserialize(npc:get_staticdata())
    npcs[id].kind, npcs[id].position = npc.kind, npc.object:get_pos()
  end
  return npcs
end

-- Looks at each NPC as it loads, and at its brain just after that has been restored.
for _, name in ipairs { "whim_village:villager", "whim_village:raider" } do
  local class = minetest.registered_entities[name]
  local on_activate, on_step = class.on_activate, class.on_step
  function class.on_activate(npc, ...)
    on_activate(npc, ...)
    seen.loaded[npc.id] = { harvest = npc.harvest, health = npc.health }
  end
  function class.on_step(npc, dtime)
    if seen.last then return end -- the server may step once more after on_shutdown
    if npc.saved_brain then
      local update = npc.brain.update
      npc.brain.update = function(brain, now)
        brain.update = nil
        seen.loaded[npc.id].brain = brain:save()
        return update(brain, now)
      end
    end
    on_step(npc, dtime)
  end
end

local function watch()
  for id, npc in pairs(whim_village.npcs) do
    local name = npc.brain:current()
    if name then seen.did[npc.kind .. " " .. name] = true end
    seen.least_health[id] = math.min(seen.least_health[id] or math.huge, npc.health)
  end
end

local function each_block(work)
  for x = LOW.x, HIGH.x, 16 do
    for z = LOW.z, HIGH.z, 16 do
      work(vector.new(x, -1, z), true)
      work(vector.new(x, 0, z), true)
    end
  end
end

local function wait_until(condition)
  repeat
    coroutine.yield()
  until condition()
end

local function wait(seconds)
  local start = seen.time
  wait_until(function()
    return seen.time - start >= seconds
  end)
end

local function load_area()
  local left
  minetest.emerge_area(LOW, HIGH, function(_, _, remaining)
    left = remaining
  end)
  wait_until(function()
    return left == 0
  end)
  each_block(minetest.forceload_block)
end

local function is_anyone_loaded()
  return next(whim_village.npcs) ~= nil
end

local ACTS = {}

-- It ends with the fight under way.
function ACTS.found()
  local floor = {}
  for x = LOW.x, HIGH.x do
    for z = LOW.z, HIGH.z do
      floor[#floor + 1] = vector.new(x, 0, z)
    end
  end
  minetest.bulk_set_node(floor, { name = "probe:floor" })
  whim_village.found(GROUND)
  wait(7)
  seen.peace = snapshot()
  whim_village.raid()
  wait_until(function()
    return seen.did["villager flee"] and seen.did["villager fight"] and seen.did["raider attack"]
  end)
end

function ACTS.fight()
  wait_until(is_anyone_loaded)
  wait(12)
end

function ACTS.unload()
  seen.selfcheck = dofile(minetest.get_modpath "whim_village" .. "/whim.lua").selfcheck()
  wait_until(is_anyone_loaded)
  wait(1)
  seen.before_unloading = snapshot()
  each_block(minetest.forceload_free_block)
  wait_until(function()
    return not is_anyone_loaded()
  end)
  seen.loaded = {}
  load_area()
  wait(3)
  local _, npc = next(whim_village.npcs)
  minetest.get_player_by_name = function()
    return npc.object
  end
  seen.why = select(2, minetest.registered_chatcommands.why.func "player")
end

local script = coroutine.create(function()
  load_area()
  ACTS[minetest.settings:get "probe_act"]()
  minetest.request_shutdown()
end)

seen.time = 0
minetest.register_globalstep(function(dtime)
  seen.steps, seen.time = seen.steps + 1, seen.time + dtime
  watch()
  if coroutine.status(script) == "suspended" then assert(coroutine.resume(script)) end
end)

minetest.register_on_shutdown(function()
  seen.last = snapshot()
  minetest.safe_file_write(minetest.get_worldpath() .. "/seen.lua", minetest.serialize(seen))
end)
