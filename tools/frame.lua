-- whim: game AI for Lua, in one file. It sets no global, and needs nothing but the base, math,
-- string and table libraries of any Lua from 5.1 on. `make dist` writes it from lua/whim.
--
--   local whim = dofile "whim.lua"
--   local whim = assert(loadfile "whim.lua") { core = c_core, json = decode }
--
-- `core` is what whim.core's luaopen_whim_core returns, and `json` turns JSON text into a table.
-- Both are optional.
--
-- @LICENSE

local options = type((...)) == "table" and ... or {}
local modules, loaded = {}, { ["whim.core"] = options.core }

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

local _G = _G or {} -- luacheck: ignore

local function host_require(name)
  return require(name)
end

-- As in Lua, a searcher finds each module. whim.backend may put another in front of it.
local package = { loaders = {} }
package.loaders[1] = function(name)
  return modules[name]
end

local function require(name)
  if not loaded[name] and modules[name] then loaded[name] = package.loaders[1](name)(name) end
  if loaded[name] then return loaded[name] end
  if name:find "^whim%." then
    error(("module '%s' not found: it comes with the rock, not with whim.lua"):format(name), 2)
  end
  return host_require(name)
end

-- @MODULES
return (require "whim")
