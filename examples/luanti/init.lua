-- Villagers and raiders. What they want is in packages/, and how they do it is in actions.lua.
-- `make dist` puts this folder together with whim.lua, as build/dist/whim_village.
local folder = minetest.get_modpath(minetest.get_current_modname())

local function run(name, ...)
  return assert(loadfile(folder .. "/" .. name .. ".lua"))(...)
end

-- A mod in secure.trusted_mods may load C. Any other gets the same results from plain Lua.
local insecure, core = minetest.request_insecure_environment(), nil
for _, name in ipairs(insecure and minetest.get_dir_list(folder, false) or {}) do
  if name == "core.so" or name == "core.dll" then
    core = assert(insecure.package.loadlib(folder .. "/" .. name, "luaopen_whim_core"))()
  end
end

local whim = run("whim", { core = core, json = minetest.parse_json })
local village = run("village", whim)
local register = run("npc", whim, village, run("actions", village))

-- The packages are the mod's own, and may use Luanti's globals, such as `vector`.
local TRUSTED = { trusted = true }
register("villager", "#d9b26a", whim.load(folder .. "/packages/villager.lua", TRUSTED))
register("raider", "#a8322d", whim.load(folder .. "/packages/raider.lua", TRUSTED))
run("commands", village)

--- For other mods.
whim_village = { found = village.found, raid = village.raid, npcs = village.npcs, backend = whim.backend }
