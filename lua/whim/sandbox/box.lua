-- One mod's limits, and the guard round every function that it holds. A mod that passes a limit may
-- have been stopped half way through anything, so none of its code runs again.
local core = require "whim.backend"
local handles = require "whim.sandbox.handles"
local text = require "whim.support.text"

--- The positions are those that csrc/bind/sandbox.c reads.
---@class whim.Box
---@field name string
---@field limits whim.SandboxLimits
---@field handles whim.Handles
---@field trusted table the same positions, for whim's own work on the mod's behalf
---@field stopped? string why
local Box = {}
Box.__index = Box

local call, inside = core.sandbox_call, core.sandbox_inside
local select, type = select, type

local STRING_METHODS, RECURSION = 4, 4
-- whim's time includes that of the mod's callbacks, and it must outlast them to tidy up.
local TRUSTED_TIME = 4
-- The host goes on to escape and print an error, with no limits.
local LONGEST_ERROR = 4096

---@param name string
---@param limits whim.SandboxLimits
---@param host_methods any what strings are indexed by outside the sandbox
---@return whim.Box
function Box.new(name, limits, host_methods)
  local instructions, memory, seconds, source =
    limits.instructions, limits.memory, limits.seconds, "@" .. name
  local self = { instructions, memory, seconds, host_methods, source, false, name = name, limits = limits }
  self.trusted = { instructions, memory, seconds * TRUSTED_TIME, host_methods, source, true }
  self.handles = handles.new(setmetatable(self, Box))
  return self
end

---@param methods table what strings are indexed by while the mod runs
function Box:set_string_methods(methods)
  self[STRING_METHODS] = methods
end

local function stop(self, passed, line)
  local limits = self.limits
  local reasons = {
    ("instruction limit of %s"):format(text.number(limits.instructions)),
    ("memory limit of %s bytes"):format(text.number(limits.memory)),
    ("time limit of %s s"):format(text.number(limits.seconds)),
    "recursion limit",
  }
  self.stopped = self.stopped
    or ("%s%s: the mod passed the sandbox's %s, and was stopped"):format(
      self.name,
      line > 0 and (":%d"):format(line) or "",
      reasons[passed]
    )
  error(self.stopped, 0)
end

-- Lua's own limits on recursion may come before ours.
local function is_own_overflow(self, problem)
  return problem == "C stack overflow"
    or problem:find("stack overflow", 1, true) and problem:find(self.name:sub(-20), 1, true)
end

local function results(self, outcome, ...)
  if outcome == true then return ... end
  if outcome then stop(self, outcome, ...) end
  local problem = ...
  -- Anything else would carry objects across, in either direction.
  if type(problem) ~= "string" then
    error(("%s: the mod raised %s"):format(self.name, text.show(problem)), 0)
  end
  if is_own_overflow(self, problem:sub(1, 200)) then stop(self, RECURSION, 0) end
  error(problem:sub(1, LONGEST_ERROR), 0)
end

local function with_handles(self, count, first, second, third, ...)
  local known = self.handles
  if count == 3 then return known:hide(first), known:hide(second), known:hide_run(third) end
  if count == 2 then return known:hide(first), known:hide(second) end
  if count == 1 then return known:hide(first) end
  if count > 3 then return known:hide(first), known:hide(second), third, ... end
end

local function comes_from_whim(first, _, third)
  return type(first) == "table" and handles.kind_of(first) == "brain" or handles.is_run(third)
end

--- `work`, made to run under the limits whoever calls it, and to get handles for whim's objects.
---@generic F: function
---@param work F
---@return F
function Box:guard(work)
  return function(...)
    if not inside(self) then
      if self.stopped then error(self.stopped, 0) end
      return results(self, call(self, work, with_handles(self, select("#", ...), ...)))
    end
    -- The mod has called the host, which may be calling a brain, which may be calling the mod.
    if comes_from_whim(...) then return work(with_handles(self, select("#", ...), ...)) end
    return work(...)
  end
end

--- Calls one of whim's functions for the mod. It has limits of its own, so that a mod which has
--- nearly spent its limits cannot have it cut short; the mod pays afterwards.
---@param work function
---@param ... any
---@return any ...
function Box:trust(work, ...)
  return results(self, call(self.trusted, work, ...))
end

return Box
