-- The world that every brain reads: where the village is, who is loaded, and where it is dangerous.
local whim = ...

local SIDE, VILLAGERS, RAIDERS, REDRAW = 96, 6, 3, 0.5
local MENACE = whim.template { radius = 9 }

local storage = minetest.get_mod_storage()
local village = { npcs = {} }

local function settle(center)
  village.center, village.field = center, vector.offset(center, 7, 0, 0)
  village.threat =
    whim.map { width = SIDE, height = SIDE, x = center.x - SIDE / 2, y = center.z - SIDE / 2, plane = "xz" }
end
settle(minetest.string_to_pos(storage:get_string "center") or vector.new(0, 0, 0))

local function spawn(kind, position, traits)
  traits.id = storage:get_int "last_id" + 1
  storage:set_int("last_id", traits.id)
  minetest.add_entity(position, "whim_village:" .. kind, minetest.serialize { state = traits })
end

function village.found(center)
  settle(vector.round(center))
  storage:set_string("center", minetest.pos_to_string(village.center))
  for i = 1, VILLAGERS do
    local traits = { courage = i % 2, hunger = i * 10 }
    spawn("villager", vector.offset(village.center, i % 3 - 1, 1, i - VILLAGERS / 2), traits)
  end
end

function village.raid()
  for i = 1, RAIDERS do
    local camp = vector.offset(village.center, 22, 1, 2 * i - RAIDERS)
    spawn("raider", camp, { camp = camp })
  end
end

--- The loaded NPCs of a kind within `radius` of a position.
function village.near(position, radius, kind)
  local found = {}
  for _, object in ipairs(minetest.get_objects_inside_radius(position, radius)) do
    local entity = object:get_luaentity()
    if entity and village.npcs[entity.id] == entity and (not kind or entity.kind == kind) then
      found[#found + 1] = entity
    end
  end
  return found
end

local waited = REDRAW
minetest.register_globalstep(function(dtime)
  waited = waited + dtime
  if waited < REDRAW then return end
  waited = 0
  village.threat:clear()
  for _, npc in pairs(village.npcs) do
    if npc.kind == "raider" then village.threat:stamp(MENACE, npc.object:get_pos()) end
  end
end)

return village
