-- Starts busted under this very interpreter; the `busted` command picks a Lua of its own.
local single = os.getenv "WHIM_SINGLE" -- the path of a whim.lua to test in place of the modules
if single then
  local has_core = os.getenv "WHIM_BACKEND" ~= "portable"
  package.loaded.whim = assert(loadfile(single)) { core = has_core and require "whim.core" or nil }
end

-- busted finds each global of a spec by a walk through its blocks, which is a tenth of the suite's time. These never change.
local FIXED =
  [[error getmetatable ipairs math next pairs pcall rawequal rawget select setmetatable string table
  tonumber tostring type]]
local compatibility = require "busted.compatibility"
local set_environment = compatibility.setfenv
function compatibility.setfenv(work, environment)
  for name in FIXED:gmatch "%S+" do
    rawset(environment, name, _G[name])
  end
  return set_environment(work, environment)
end

require "busted.runner" { standalone = false }
