-- Writes whim.lua: the frame, around whim's modules. Run from the top of a checkout.
local bundle = dofile "tools/bundle.lua"
local strip = dofile "tools/strip.lua"

-- The modules of each part, which stand for those under them too. Any other is kept if a kept one imports it.
-- docs/hosts.md says what the parts hold.
local PARTS = {
  brains = "portable.map.grid",
  cases = "tools.cases tools.tune",
  chance = "chance.data chance.drift chance.filter chance.loot chance.noise chance.walk chance.weighted"
    .. " portable.chance.nest portable.chance.weighted portable.noise",
  check = "tools",
  crowds = "crowd portable.crowd",
  explain = "explain portable.score.trace",
  load = "load sandbox",
  loops = "portable.score.evaluate.loops portable.spatial.space",
  maps = "map portable.map portable.recipe",
  patch = "patch reload",
  resources = "resources",
  saves = "brain.saves",
  selfcheck = "selfcheck",
  spatial = "spatial portable.spatial.index",
  trees = "tree",
  tripwires = "tripwire",
}
local NEEDS = {
  cases = "explain load patch",
  crowds = "explain loops",
  selfcheck = "chance crowds maps patch resources saves spatial trees tripwires",
  spatial = "loops",
}

-- The frame keeps these in locals, whose names are short.
local GLOBALS = [[require type ipairs pairs next setmetatable getmetatable rawget rawequal select error pcall
  tostring tonumber math table]]

local function with_needs(names, kept)
  for name in names:gmatch "[^%s,]+" do
    if not PARTS[name] then
      error(('whim.lua has no part "%s" (docs/hosts.md lists them)'):format(name), 0)
    end
    kept[name] = true
    with_needs(NEEDS[name] or "", kept)
  end
  return kept
end

local PART_OF = {}
for part, names in pairs(PARTS) do
  for name in names:gmatch "%S+" do
    PART_OF["whim." .. name] = part
  end
end

local function part_of(name)
  return name and (PART_OF[name] or part_of(name:match "^(.*)%."))
end

local modules, globals, long, short = {}, {}, {}, {}
for name in GLOBALS:gmatch "%S+" do
  globals[name] = string.char(("Z"):byte() - #long)
  long[#long + 1], short[#short + 1] = name, globals[name]
end
for _, module in ipairs(bundle.modules()) do
  local name = module.name
  assert(loadfile(module.path))
  module.is_entry = name == "whim" or name == "whim.portable" or name:find "^whim%.selfcheck%."
  modules[#modules + 1] = bundle.needs_no_files(name) and module or nil
end
table.insert(modules, { name = "whim.stand_in", source = bundle.read "tools/stand_in.lua", is_entry = true })
strip(modules, globals)

--- The text of whim.lua.
---@param parts string the names of those to keep; with none, all are kept
return function(parts)
  local kept, lines = parts:find "%S" and with_needs(parts, { brains = true }) or PARTS, {}
  local function add(module)
    if lines[module.index] then return end
    local part = part_of(module.name)
    local is_kept = not part or kept[part]
    local value = is_kept and ("function()%s end"):format(module.code) or ("%q"):format(part)
    lines[module.index] = ("%q,%s,\n"):format(module.name:match "^whim(.*)", value)
    for _, import in ipairs(is_kept and module.imports or {}) do
      add(import.module)
    end
  end
  for _, module in ipairs(modules) do
    if module.is_entry then add(module) end
  end
  for i = 1, #modules do
    lines[i] = lines[i] or "0,0,"
  end
  local fillings = {
    LICENSE = "-- " .. bundle.read("LICENSE"):gsub("\n$", ""):gsub("\n", "\n-- "):gsub(" \n", "\n"),
    GLOBALS = ("local %s = %s"):format(table.concat(short, ", "), table.concat(long, ", ")),
    MODULES = table.concat(lines),
  }
  return (bundle.read("tools/frame.lua"):gsub("%-%- @(%u+)", fillings))
end
