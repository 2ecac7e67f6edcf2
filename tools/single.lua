-- Writes whim.lua: the frame, around whim's modules. Run from the top of a checkout.
local bundle = dofile "tools/bundle.lua"
local strip = require "tools.strip.init"
local syntax = require "tools.strip.syntax"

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
  loops = "portable.score.evaluate.loops portable.score.generate.searches portable.spatial.space",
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

-- What a game runs at every think, tick, draw or cell.
local HOT =
  [[agent.activity agent.guard brain.class brain.think chance.rng portable.base portable.chance portable.crowd
  portable.curve portable.map portable.noise portable.recipe portable.score portable.spatial spatial.index
  support.access tree.conditions tree.run tree.ticks]]
local NOT_HOT = "portable.score.generate portable.score.loadout portable.score.plan portable.score.trace"
local WRITE_DATA =
  [[agent.format agent.progress agent.references agent.save agent.tables brain.saves crowd.saves
  selfcheck support.precompiled support.saved tree.saves]]
local WRITE_CODE = "portable.score.generate portable.score.operations"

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

-- The length of the longest of `names` that is the module's or one above it; 0 if none is.
local function match(names, module)
  local longest = 0
  for name in names:gmatch "%S+" do
    if (module.name .. "."):sub(6, 6 + #name) == name .. "." then longest = math.max(longest, #name) end
  end
  return longest
end

-- Only the schema reads the description of a field, and only the inspector the formula of a curve.
local function without_notes(module)
  if module.name == "whim.curve.kinds" then return (module.source:gsub('formula = %b"",?', "")) end
  return (
    module.source:gsub("fields%.new%b()", function(call)
      return (call:gsub('(\n  { "[%w_]+", "[%w_]+"), (["\']).-%2', "%1"))
    end)
  )
end

local modules = {}
for _, module in ipairs(bundle.modules()) do
  local name, longest = module.name, 0
  assert(loadfile(module.path))
  for part, names in pairs(PARTS) do
    if match(names, module) > longest then
      module.part, longest = part, match(names, module)
    end
  end
  module.source = without_notes(module)
  module.is_entry = name == "whim" or name == "whim.portable" or name:find "^whim%.selfcheck%."
  module.is_hot = match(HOT, module) > match(NOT_HOT, module)
  module.writes_data, module.writes_code = match(WRITE_DATA, module) > 0, match(WRITE_CODE, module) > 0
  modules[#modules + 1] = bundle.needs_no_files(name) and module or nil
end
table.insert(modules, { name = "whim.stand_in", source = bundle.read "tools/stand_in.lua", is_entry = true })

local keys =
  { private = syntax.set((bundle.read("tools/private_keys.txt"):gsub("#[^\n]*", ""))), outside = {} }
local function add_strings(paths, prefix)
  for _, path in ipairs(paths) do
    for word in bundle.read(path):gmatch '"([%w_]+)"' do
      keys.outside[prefix .. word] = true
    end
  end
end
add_strings(bundle.files("csrc", "c"), "")
add_strings(bundle.files("csrc", "h"), "")
add_strings({ "lua/whim/tree/frames.lua", "lua/whim/tree/init.lua", "lua/whim/tree/nodes.lua" }, "_") -- a node's `_key`
local shared = strip(modules, keys)

--- The text of whim.lua.
---@param parts string the names of those to keep; with none, all are kept
return function(parts)
  local kept = parts:find "%S" and with_needs(parts, { brains = true }) or PARTS
  local lines, entries, is_used, names, values = {}, {}, {}, {}, {}
  local function add(module)
    local part = module.part
    if lines[module.index] then return end
    lines[module.index] = ("[%d]=%q,"):format(module.index, part or "")
    if part and not kept[part] then return end
    local fields = { module.code }
    for i, argument in ipairs(module.arguments) do
      fields[i + 1] = argument.index
    end
    fields[#fields + 1] = module.name:find "^whim%.portable" and "p=1" or nil
    lines[module.index] = ("[%d]={%s},\n"):format(module.index, table.concat(fields, ","))
    for variable in pairs(module.shared) do
      is_used[variable] = true
    end
    for _, import in ipairs(module.imports) do
      add(import)
    end
  end
  for _, module in ipairs(modules) do
    if module.is_entry then
      add(module)
      entries[#entries + 1] = ("[%q]=%d"):format(module.name, module.index)
    end
  end
  for i = 1, #modules do
    lines[i] = lines[i] or ""
  end
  for i = #shared, 1, -1 do -- Lua looks for a name from the last
    local variable = shared[i]
    if is_used[variable] then
      names[#names + 1], values[#values + 1] = variable.name, variable.text
    end
  end
  local fillings = {
    LICENSE = "-- " .. bundle.read("LICENSE"):gsub("\n$", ""):gsub("\n", "\n-- "):gsub(" \n", "\n"),
    ENTRIES = table.concat(entries, ","),
    SHARED = ("local %s=%s"):format(table.concat(names, ","), table.concat(values, ",")),
    MODULES = table.concat(lines),
  }
  return (bundle.read("tools/frame.lua"):gsub("%-%- @(%u+)", fillings))
end
