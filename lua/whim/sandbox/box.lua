-- The limits that `sandbox = true` lays over a confined mod. One that passes a limit may have been stopped
-- half way through anything, so none of its code runs again.
local core = require "whim.backend"
local host = require "whim.support.host"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local metered = require "whim.sandbox.metered"
local rewrite = require "whim.sandbox.rewrite"
local script = require "whim.script"
local text = require "whim.support.text"

local call, inside = core.sandbox_call, core.sandbox_inside

-- The positions in what csrc/bind/sandbox.c takes for a box, and its number for the last limit.
local STRING_METHODS, RECURSION = 4, 4
-- whim's time includes that of the mod's callbacks, and it must outlast them to tidy up.
local TRUSTED_TIME = 4
-- The host goes on to escape and print an error, with no limits.
local LONGEST_ERROR = 4096

-- What `("text"):method()` finds while a mod runs. The host's code runs then too, so methods that the
-- host has added must stay.
local function string_methods(library, host_methods)
  return setmetatable(merge(library), {
    __index = function(_, name)
      if name ~= "dump" and name ~= "gfind" and type(host_methods) == "table" then
        return host_methods[name]
      end
    end,
  })
end

---@param name string
---@param allowed table<string, number> every key of whim.SandboxLimits
---@return whim.Box
return function(name, allowed)
  local string_metatable = getmetatable ""
  local host_methods = type(string_metatable) == "table" and string_metatable.__index or string
  local instructions, memory, seconds = allowed.instructions, allowed.memory, allowed.seconds
  local for_mod = { instructions, memory, seconds, host_methods, "@" .. name, false }
  local for_whim = { instructions, memory, seconds * TRUSTED_TIME, host_methods, "@" .. name, true }
  local reasons = {
    ("instruction limit of %s"):format(text.number(instructions)),
    ("memory limit of %s bytes"):format(text.number(memory)),
    ("time limit of %s s"):format(text.number(seconds)),
    "recursion limit",
  }
  local box, stopped = { spend = core.sandbox_spend, most_nodes = limits.sandbox_nodes }, nil

  local function stop(passed, line)
    local place = line > 0 and ("%s:%d"):format(name, line) or name
    stopped = stopped
      or ("%s: the mod passed the sandbox's %s, and was stopped"):format(place, reasons[passed])
    error(stopped, 0)
  end

  local function results(outcome, ...)
    if outcome == true then return ... end
    if outcome then stop(outcome, ...) end
    local problem = ...
    -- Anything else would carry objects across, in either direction.
    if type(problem) ~= "string" then error(("%s: the mod raised %s"):format(name, text.show(problem)), 0) end
    -- Lua's own limits on recursion may come before ours.
    if problem:sub(1, 200):find("stack overflow", 1, true) then stop(RECURSION, 0) end
    error(problem:sub(1, LONGEST_ERROR), 0)
  end

  function box.guard(work)
    return function(...)
      if inside(for_mod) then return work(...) end
      if stopped then error(stopped, 0) end
      return results(call(for_mod, work, ...))
    end
  end

  -- whim has limits of its own, so that a mod which has nearly spent its own cannot have whim's work cut
  -- short. The mod pays afterwards.
  function box.trusted(work)
    return function(...)
      return results(call(for_whim, work, ...))
    end
  end

  function box.limit(document, globals)
    metered.lay_over(box, globals)
    for_mod[STRING_METHODS] = string_methods(globals.string, host_methods)
    local chunk, problem = script.compile(document, globals, rewrite(document))
    return host.interpret(chunk or error(problem, 0))(box.guard) -- compiled code runs no hooks
  end

  return box
end
