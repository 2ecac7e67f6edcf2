-- Runs a Lua file that the host does not trust. docs/mods.md says what that stops, and what not.
local Box = require "whim.sandbox.box"
local check_size = require "whim.sandbox.size"
local core = require "whim.backend"
local interface = require "whim.sandbox.interface"
local library = require "whim.sandbox.library"
local rewrite = require "whim.sandbox.rewrite"
local script = require "whim.script"
local tables = require "whim.sandbox.tables"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- For loading the file, and again for each call into it.
---@class whim.SandboxLimits
---@field instructions? number
---@field memory? number bytes allocated, whether kept or not
---@field seconds? number of processor time

local sandbox = {}

local KEYS = { "instructions", "memory", "seconds" }
local RULES = {
  instructions = { default = 5e7, min = 1000 },
  memory = { default = 128 * 1024 * 1024, min = 65536 },
  seconds = { default = 2, above = 0 },
}

local jit = rawget(_G, "jit")

--- What the `sandbox` option asks for; nil if it is off.
---@param place string
---@param option any
---@return whim.SandboxLimits?
function sandbox.limits(place, option)
  if option == nil or option == false then return nil end
  if option ~= true and type(option) ~= "table" then
    validate.refuse(place, "sandbox", "true, false or a table of limits", option)
  end
  local given, limits = validate.keys(place, option == true and {} or option, KEYS, "the sandbox"), {}
  for _, key in ipairs(KEYS) do
    limits[key] = validate.number(place, "sandbox." .. key, given[key], RULES[key])
  end
  return limits
end

local function check_enforceable(document)
  if not core.sandbox_call then
    document:fail(nil, "the sandbox's limits need whim's C module, which this host lacks (use a JSON mod)")
  end
  local is_luajit = _VERSION == "Lua 5.1" and script.compile(document, "goto a ::a::", {})
  if is_luajit and not (jit and jit.off) then
    document:fail(
      nil,
      "the sandbox's limits need LuaJIT's jit library, which this host lacks (use a JSON mod)"
    )
  end
end

local function globals_for(box, host_methods, host_whim)
  local globals, whim = library.globals(box), interface.new(box, host_whim)
  box:set_string_methods(library.string_methods(box, host_methods))
  globals.whim = whim
  globals.require = box:guard(function(name)
    if name ~= "whim" then
      error(('a sandboxed mod can require only "whim", not %s'):format(text.show(name)), 2)
    end
    return whim
  end)
  return globals
end

-- LuaJIT runs no hooks in code that it has compiled.
local function interpret(work)
  if jit and jit.off then jit.off(work, true) end
end

for _, work in pairs(tables) do
  interpret(work)
end

local function opened(value)
  if type(value) ~= "table" or rawget(value, "kind") ~= "weighted" then
    return interface.open_definition(value)
  end
  local copy = {}
  for key, field in next, value do
    copy[key] = key == "entries" and interface.open_entries(field) or field
  end
  return copy
end

--- Makes a sandbox for a file that is known to compile.
---@param document whim.Document
---@param limits whim.SandboxLimits
---@param host_whim whim the mod sees a part of it
---@return fun(): any run gives what the file returns
---@return fun(work: function, ...: any): any trust calls whim's own code on that, under the limits
function sandbox.new(document, limits, host_whim)
  check_enforceable(document)
  local string_metatable = getmetatable ""
  local host_methods = type(string_metatable) == "table" and string_metatable.__index or string
  local box = Box.new(document.name, limits, host_methods)
  local chunk, problem =
    script.compile(document, rewrite(document), globals_for(box, host_methods, host_whim))
  local function trust(work, ...)
    return check_size((box:trust(work, ...)))
  end
  return function()
    if not chunk then error(problem, 0) end
    interpret(chunk)
    local file = chunk(function(work)
      return box:guard(work)
    end)
    return trust(opened, (file()))
  end,
    trust
end

return sandbox
