-- The private, narrow interface that does the arithmetic: whim.core, or where there is none, its twin
-- in plain Lua. csrc/bind documents each function.
local host = require "whim.support.host"

local INTERFACE_VERSION = 3

-- A host may hide `jit`, or any of its fields.
local jit = rawget(_G or {}, "jit")
local beta_on = type(jit) == "table" and tostring(jit.version):find "beta" and jit.arch

-- On these processors, LuaJIT's betas compile a * b + c with one rounding in place of two, so results
-- would change as soon as a loop grew hot. They have no switch but that for all fusing of operands.
if (beta_on == "arm64" or beta_on == "ppc") and jit.opt then jit.opt.start "-fuse" end

local function forced_backend()
  local name = host.os and host.os.getenv and host.os.getenv "WHIM_BACKEND"
  if name == "c" or name == "portable" then return name end
  if name and name ~= "" then error('whim: WHIM_BACKEND must be "c" or "portable", or not be set', 0) end
end

-- The usual cause is a core that was built for another Lua.
local function refuse_core(problem)
  local version = _VERSION:match "%d+%.%d+" or "X"
  local running = jit and "LuaJIT" or _VERSION
  local fix = ("build it for this Lua with `luarocks --lua-version %s make`"):format(version)
  local message = "whim: its C core did not load in %s (%s, or set WHIM_BACKEND=portable): %s"
  error(message:format(running, fix, tostring(problem)), 0)
end

-- The arm64 compiler in LuaJIT's betas makes wrong code of the portable back end in some runs. There,
-- each of its modules is kept in the interpreter, and the host's own Lua is still compiled.
local function open_portable()
  host.raise_jit_limits()
  ---@diagnostic disable-next-line: deprecated
  local searchers = beta_on == "arm64" and jit.off and package and package.loaders -- luacheck: ignore
  if not searchers then return require "whim.portable" end
  table.insert(searchers, 1, function(name)
    for i = 2, #searchers do
      local module = searchers[i](name)
      if type(module) == "function" then
        if name:find "^whim%.portable" then jit.off(module, true) end
        return module
      end
    end
  end)
  local loaded, core = pcall(require, "whim.portable")
  table.remove(searchers, 1)
  return loaded and core or error(core, 0)
end

local function open()
  local forced = forced_backend()
  if forced ~= "portable" then
    local loaded, core = pcall(require, "whim.core")
    if loaded then return core end
    -- A core that is there but broken must not pass for a slow game.
    local absent = tostring(core):find("module 'whim.core' not found", 1, true)
    if forced or not absent then refuse_core(core) end
  end
  return open_portable()
end

---@type table<string, any>
local core = open()

if type(core) ~= "table" or core.interface_version ~= INTERFACE_VERSION then
  error("whim: whim.core comes from another version of whim; reinstall whim so that both halves match", 0)
end

return core
