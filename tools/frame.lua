-- whim: game AI for Lua, in one file. It sets no global, and needs nothing but the base, math,
-- string and table libraries of any Lua from 5.1 on. `make dist` writes it from lua/whim, which is
-- the code to read: here each module is squeezed into a line.
--
--   local whim = dofile "whim.lua"
--   local whim = assert(loadfile "whim.lua") { core = c_core, json = decode }
--
-- `core` is what whim.core's luaopen_whim_core returns, and `json` turns JSON text into a table.
-- Both are optional.
--
-- @LICENSE

local options = type((...)) == "table" and ... or {}
local loaded = { ["whim.core"] = options.core }

for key, value in pairs(options) do
  local wanted = key == "core" and "table" or key == "json" and "function"
  if not wanted then error(('whim: unknown option "%s" (use "core" or "json")'):format(tostring(key)), 2) end
  if type(value) ~= wanted then
    error(("whim: the option %s must be a %s, not a %s"):format(key, wanted, type(value)), 2)
  end
end

if options.json then
  local decoder = { decode = options.json, decode_invalid_numbers = function() end }
  loaded.cjson = {
    new = function()
      return decoder
    end,
  }
end

-- A strict host raises on a global that it lacks.
local has_globals, globals = pcall(function()
  return _G
end)
local _G = has_globals and globals or {} -- luacheck: ignore

-- OpenMW's raises on anything but a table. Its userdata are then like those whose metatables are locked.
local getmetatable = getmetatable -- luacheck: ignore
if not pcall(getmetatable, 0) then
  local of_table = getmetatable
  function getmetatable(value) -- luacheck: ignore
    local kind = type(value)
    if kind == "table" then return of_table(value) end
    return kind == "userdata" or nil
  end
end

local function host_require(name)
  return require(name)
end

-- Each module is its function and the numbers of those that it takes, or else the part that it was left out with.
local modules
-- stylua: ignore
local entries = {
-- @ENTRIES
}

-- whim.backend may put a searcher in front of this one, to see each module of the portable back end as it loads.
local package = { loaders = {} }
package.loaders[1] = function(name)
  return modules[tonumber(name:match "%d+")][1]
end

local require

local function imports(module, i)
  if module[i] then return loaded[module[i]] or require(module[i]), imports(module, i + 1) end
end

-- Modules ask for each other by number, because Defold takes every name after `require` for a file's.
function require(name)
  name = entries[name] or name
  local module = not loaded[name] and modules[name]
  if type(module) == "string" then
    loaded[name] = require(entries["whim.stand_in"])(module)
  elseif module then
    local open = module.p and package.loaders[2] and package.loaders[1]("whim.portable." .. name) or module[1]
    loaded[name] = open(imports(module, 2))
  end
  if loaded[name] then return loaded[name] end
  if name:find "^whim%." then
    error(("module '%s' not found: it comes with the rock, not with whim.lua"):format(name), 2)
  end
  return host_require(name)
end

-- @SHARED
-- stylua: ignore
modules = {
-- @MODULES
}
return (require(entries.whim))
