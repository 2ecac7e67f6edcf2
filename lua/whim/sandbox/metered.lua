-- Under limits, these take the place of the library's functions that could catch a stop, or run long inside
-- one instruction. Each loops in Lua, where instructions are counted, or pays for its worst case first.
local core = require "whim.backend"
local host = require "whim.support.host"

local metered = {}

local base, strings, tables, coroutines = {}, {}, {}, {}

local find, gsub, type = string.find, string.gsub, type
local spend = core.sandbox_spend

-- Steps of the matcher, and bytes compared, that take as long as one instruction.
local STEPS, BYTES = 8, 64
-- Lua 5.1 recurses in C for each item of a pattern, with no limit of its own.
local LONGEST_PATTERN = 256
-- Lua may run the first two with hooks off, and weak tables can make a collection take quadratic time.
local REFUSED_EVENTS = { "__gc", "__close", "__mode" }
local THREAD = {}

-- A limit that was passed further in is raised again, rather than caught.
local function unless_stopped(...)
  spend(0)
  return ...
end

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

local function raised_again(ok, ...)
  if ok then return ... end
  local problem = ...
  error(problem, type(problem) == "string" and not find(problem, ":%d") and 2 or 0)
end

-- Calls a function of Lua's, so that a complaint gives the mod's line and not ours.
local function native(work, ...)
  return raised_again(base.pcall(work, ...))
end

function base.rawset(...)
  return native(rawset, ...)
end

local function length(value)
  return type(value) == "string" and #value or 32
end

local function count(words, pattern)
  return select(2, gsub(words, pattern, ""))
end

-- Each of k items that match a varying length can end anywhere, in order: C(n + k, k) ways.
local function pay_for_pattern(subject, pattern, may_anchor)
  if type(pattern) ~= "string" then return end
  if #pattern > LONGEST_PATTERN then
    error(("the pattern is longer than the sandbox's limit of %d bytes"):format(LONGEST_PATTERN), 0)
  end
  -- %b and %1 scan the subject too, and %b takes two characters that may hide another item.
  local items = count(gsub(pattern, "%%.", ""), "[*+?-]") + 2 * count(pattern, "%%[b1-9]")
  if not (may_anchor and find(pattern, "^%^")) then items = items + 1 end
  local ways, size = 1.0, length(subject)
  for k = 1, items do
    ways = ways * (size + k) / k
  end
  spend(ways * #pattern / STEPS)
end

function strings.find(subject, pattern, start, plain)
  if plain or type(pattern) == "string" and not find(pattern, "[%^$*+?.(%[%%-]") then
    spend(length(subject) / BYTES * length(pattern))
  else
    pay_for_pattern(subject, pattern, true)
  end
  return native(find, subject, pattern, start, plain)
end

for name, may_anchor in pairs { match = true, gsub = true, gmatch = false } do
  local work = string[name]
  strings[name] = function(subject, pattern, ...)
    pay_for_pattern(subject, pattern, may_anchor)
    -- A replacement such as "%1%1%1" can take time and yet make nothing.
    if name == "gsub" then spend(length(subject) / STEPS * (type((...)) == "string" and #(...) or 1)) end
    return native(work, subject, pattern, ...)
  end
end

-- Repeating nothing takes time but no memory.
function strings.rep(piece, times, separator)
  if piece == "" then spend(math.abs(tonumber(times) or 0) / STEPS) end
  return native(string.rep, piece, times, separator)
end

local function check(name, list, position, last)
  if type(list) ~= "table" then
    error(("bad argument #1 to '%s' (table expected, got %s)"):format(name, type(list)), 3)
  end
  if
    last and not (type(position) == "number" and position >= 1 and position <= last and position % 1 == 0)
  then
    error(("bad argument #2 to '%s' (position out of bounds)"):format(name), 3)
  end
end

function tables.move(list, first, last, to, destination)
  check("move", list)
  destination = destination or list
  local from, till, step = 0, last - first, 1
  if to > first then
    from, till, step = till, from, -1
  end
  for i = from, till, step do
    destination[to + i] = list[first + i]
  end
  return destination
end

function tables.insert(list, ...)
  check("insert", list)
  local given, after = select("#", ...), #list + 1
  if given == 1 then
    list[after] = ...
    return
  end
  if given ~= 2 then error("wrong number of arguments to 'insert'", 2) end
  local position, value = ...
  check("insert", list, position, after)
  tables.move(list, position, after - 1, position + 1)[position] = value
end

function tables.remove(list, position)
  check("remove", list)
  local size = #list
  position = position or size
  if position ~= size then check("remove", list, position, size + 1) end
  local removed = list[position]
  tables.move(list, position + 1, size, position)[math.max(position, size)] = nil
  return removed
end

function tables.concat(list, separator, first, last)
  check("concat", list)
  first, last = first or 1, last or #list
  spend(math.abs(last + 0.0 - first))
  return native(table.concat, list, separator, first, last)
end

function tables.sort(list, before)
  -- Always a Lua function, so that the hook runs between comparisons.
  return native(table.sort, list, function(a, b)
    if before then return (before(a, b)) end
    return a < b
  end)
end

-- A mod holds its coroutines by handle, so nothing else can resume one outside the limits.
---@return thread
local function thread_of(handle)
  local metatable = type(handle) == "table" and getmetatable(handle)
  return type(metatable) == "table" and rawget(metatable, THREAD)
    or error("bad argument #1 (coroutine expected)", 3)
end

function coroutines.resume(handle, ...)
  local thread = thread_of(handle)
  spend(0, thread)
  return unless_stopped(coroutine.resume(thread, ...))
end

function coroutines.status(handle)
  return coroutine.status(thread_of(handle))
end

local function unwrapped(ok, ...)
  if not ok then error((...), 0) end
  return ...
end

local function add_guarded(box, library, functions)
  for name, work in pairs(functions) do
    library[name] = box.guard(work)
  end
end

local function meter_coroutines(box, library)
  local function create(body)
    if type(body) ~= "function" then error("bad argument #1 to 'create' (function expected)", 2) end
    return setmetatable({}, { [THREAD] = coroutine.create(box.guard(body)) })
  end
  local function wrap(body)
    local handle = create(body)
    return box.guard(function(...)
      return unwrapped(coroutines.resume(handle, ...))
    end)
  end
  add_guarded(box, library, coroutines)
  add_guarded(box, library, { create = create, wrap = wrap })
  library.close = nil
end

--- Lays the limits over a mod's globals. What it leaves runs in linear time and stores nothing, so it is
--- safe even as a callback.
---@param box whim.Box
---@param globals table
function metered.lay_over(box, globals)
  local set = globals.setmetatable
  local function set_checked(value, metatable)
    if type(metatable) == "table" then
      for _, name in ipairs(REFUSED_EVENTS) do
        if rawget(metatable, name) ~= nil then error(name .. " is not allowed in the sandbox", 2) end
      end
      local call = rawget(metatable, "__call")
      if call ~= nil and type(call) ~= "function" then error("__call must be a function", 2) end
    end
    return set(value, metatable)
  end
  add_guarded(box, globals, base)
  add_guarded(box, globals, { setmetatable = set_checked, print = globals.print })
  add_guarded(box, globals.string, strings)
  add_guarded(box, globals.table, tables)
  globals.string.gmatch = box.guard(function(...)
    return box.guard(strings.gmatch(...))
  end)
  if globals.coroutine then meter_coroutines(box, globals.coroutine) end
  globals.math.random, globals.whim.random = nil, nil
  for _, work in pairs(tables) do
    host.interpret(work) -- compiled code runs no hooks
  end
end

return metered
