-- Loads sandboxed mods for specs, under limits that are quick to reach.
local whim = require "whim"

local sandbox = {}

sandbox.LIMITS = { instructions = 3e5, memory = 8e6, seconds = 10 }

--- With `limits` false, the file is only confined.
function sandbox.load(source, limits)
  return whim.load_string(source, { name = "mod.lua", sandbox = limits == nil and sandbox.LIMITS or limits })
end

--- What the statements `source` return when a sandboxed file runs them.
function sandbox.result(source, limits)
  local file = "return whim.weighted { { { (function() %s\nend)() }, 1 } }"
  return sandbox.load(file:format(source), limits):pick()
end

--- A package with one decision, "mod", which has these keys.
function sandbox.decision(keys, limits)
  return sandbox.load(
    ('return whim.package { name = "mod", decisions = { { name = "mod", %s } } }'):format(keys),
    limits
  )
end

return sandbox
