-- Starts busted under this very interpreter; the `busted` command picks a Lua of its own.
local single = os.getenv "WHIM_SINGLE" -- the path of a whim.lua to test in place of the modules
if single then
  local has_core = os.getenv "WHIM_BACKEND" ~= "portable"
  package.loaded.whim = assert(loadfile(single)) { core = has_core and require "whim.core" or nil }
end
require "busted.runner" { standalone = false }
