-- The private, narrow interface that does the arithmetic: whim.core, or where there is none, its twin
-- in plain Lua. csrc/bind documents each function.
local luajit_beta = require "whim.support.luajit_beta"

local INTERFACE_VERSION = 1

local function forced_backend()
  local name = os and os.getenv and os.getenv "WHIM_BACKEND"
  if name == "c" or name == "portable" then return name end
  if name and name ~= "" then error('whim: WHIM_BACKEND must be "c" or "portable", or not be set', 0) end
end

-- The usual cause is a core that was built for another Lua.
local function refuse_core(problem)
  local version = _VERSION:match "%d+%.%d+" or "X"
  local running = rawget(_G or {}, "jit") and "LuaJIT" or _VERSION
  local fix = ("build it for this Lua with `luarocks --lua-version %s make`"):format(version)
  local message = "whim: its C core did not load in %s (%s, or set WHIM_BACKEND=portable): %s"
  error(message:format(running, fix, tostring(problem)), 0)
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
  return require "whim.portable"
end

-- On these processors, LuaJIT's betas compile a * b + c with one rounding in place of two, so results
-- would change as soon as a loop grew hot. They have no switch but that for all fusing of operands.
local function keep_luajit_from_fusing()
  local jit = luajit_beta "arm64" or luajit_beta "ppc"
  if jit and jit.opt then jit.opt.start "-fuse" end
end

keep_luajit_from_fusing()

---@type table<string, any>
local core = open()

if type(core) ~= "table" or core.interface_version ~= INTERFACE_VERSION then
  error("whim: whim.core comes from another version of whim; reinstall whim so that both halves match", 0)
end

return core
