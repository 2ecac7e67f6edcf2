-- A mod's own copy of the harmless part of Lua's library. What is listed as plain runs in linear time
-- and stores nothing, so it is safe even as a callback. Everything else is guarded.
local core = require "whim.backend"
local native = require "whim.sandbox.native"
local strings = require "whim.sandbox.strings"
local tables = require "whim.sandbox.tables"
local text = require "whim.support.text"

local spend = core.sandbox_spend

local PLAIN_GLOBALS =
  "assert error ipairs next pairs rawequal rawget rawlen select tonumber tostring type _VERSION"
local PLAIN_STRING = "byte char format len lower reverse sub upper"
local PLAIN_MATH = "abs acos asin atan atan2 ceil cos deg exp floor fmod huge log log10 max maxinteger min"
  .. " mininteger modf pi pow rad sin sqrt tan tointeger type ult"

-- Left out: __gc and __close, which Lua may run with hooks off; __name, by which whim knows its own
-- objects; and __mode, since weak tables can make a collection take quadratic time.
local EVENTS = "index newindex call len eq lt le add sub mul div mod pow unm idiv band bor bxor shl shr bnot"
  .. " concat tostring pairs"
local REFUSED_EVENTS = { "__gc", "__close", "__mode" }
local METAMETHODS = {}
for event in EVENTS:gmatch "%S+" do
  METAMETHODS[#METAMETHODS + 1] = "__" .. event
end

local ORIGINAL, THREAD = {}, {}

local function pick(from, names)
  local picked = {}
  for name in names:gmatch "%S+" do
    picked[name] = rawget(from, name)
  end
  return picked
end

local function add_guarded(box, library, functions)
  for name, work in pairs(functions) do
    library[name] = box:guard(work)
  end
  return library
end

-- A limit that was passed further in is raised again, rather than caught.
local function unless_stopped(...)
  spend(0)
  return ...
end

local function hidden(value, key)
  local metatable = type(value) == "table" and getmetatable(value)
  return type(metatable) == "table" and rawget(metatable, key) or nil
end

local base = {}

function base.pcall(...)
  return unless_stopped(pcall(...))
end

local function handled(handler, ok, ...)
  if ok then return true, ... end
  return false, (select(2, base.pcall(handler, (...))))
end

-- The real one would run the handler inside the hook, where nothing is counted.
function base.xpcall(work, handler, ...)
  return handled(handler, base.pcall(work, ...))
end

function base.rawset(...)
  return native(rawset, ...)
end

function base.print(...)
  local words = {}
  for i = 1, select("#", ...) do
    words[i] = text.lines(tostring((select(i, ...))))
  end
  local line = table.concat(words, "\t")
  spend(1000 + #line * 10)
  if print then print(line) end
end

function base.getmetatable(value)
  return hidden(value, ORIGINAL)
end

-- The table gets a copy, so that nothing can be added to its metatable after these checks.
function base.setmetatable(value, metatable)
  if type(value) ~= "table" or metatable ~= nil and type(metatable) ~= "table" then
    error("setmetatable takes a table, and a table or nil", 2)
  end
  if getmetatable(value) ~= nil and not hidden(value, ORIGINAL) then
    error("cannot change a metatable that a sandboxed mod did not set", 2)
  end
  if metatable == nil then return setmetatable(value, nil) end
  for _, name in ipairs(REFUSED_EVENTS) do
    if rawget(metatable, name) ~= nil then error(name .. " is not allowed in the sandbox", 2) end
  end
  local copy = { [ORIGINAL] = metatable }
  for _, name in ipairs(METAMETHODS) do
    copy[name] = rawget(metatable, name)
  end
  if copy.__call ~= nil and type(copy.__call) ~= "function" then error("__call must be a function", 2) end
  return setmetatable(value, copy)
end

-- A mod holds its coroutines by handle, so nothing else can resume one outside the limits.
---@return thread
local function thread_of(handle)
  local thread = hidden(handle, THREAD)
  if not thread then error("bad argument #1 (coroutine expected)", 3) end
  return thread
end

local function unwrapped(ok, ...)
  if not ok then error((...), 0) end
  return ...
end

local function coroutines(box)
  local functions = {}
  function functions.create(body)
    if type(body) ~= "function" then error("bad argument #1 to 'create' (function expected)", 2) end
    return setmetatable({}, { [THREAD] = coroutine.create(box:guard(body)) })
  end
  function functions.resume(handle, ...)
    local thread = thread_of(handle)
    spend(0, thread)
    return unless_stopped(coroutine.resume(thread, ...))
  end
  function functions.status(handle)
    return coroutine.status(thread_of(handle))
  end
  function functions.wrap(body)
    local handle = functions.create(body)
    return box:guard(function(...)
      return unwrapped(functions.resume(handle, ...))
    end)
  end
  functions.yield = coroutine.yield
  return add_guarded(box, {}, functions)
end

local function string_library(box)
  local library = add_guarded(box, pick(string, PLAIN_STRING), strings)
  library.gmatch = box:guard(function(...)
    return box:guard(strings.gmatch(...))
  end)
  return library
end

local library = {}

--- What `("text"):method()` finds while a mod runs. The host's code runs then too, so methods that
--- the host has added must stay.
---@param box whim.Box
---@param host_methods any
---@return table
function library.string_methods(box, host_methods)
  return setmetatable(string_library(box), {
    __index = function(_, name)
      local is_lua_own = name == "dump" or name == "gfind" or name == "pack" or name == "unpack"
      if not is_lua_own and type(host_methods) == "table" then return host_methods[name] end
    end,
  })
end

---@param box whim.Box
---@return table
function library.globals(box)
  local globals = add_guarded(box, pick(_G, PLAIN_GLOBALS), base)
  globals._G = globals
  globals.math = pick(math, PLAIN_MATH)
  globals.string = string_library(box)
  globals.table = add_guarded(box, pick(table, "pack"), tables)
  globals.unpack = rawget(table, "unpack") or rawget(_G, "unpack")
  globals.table.unpack = globals.unpack
  globals.coroutine = coroutine and coroutines(box)
  return globals
end

return library
