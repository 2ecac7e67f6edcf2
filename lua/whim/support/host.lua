-- What the Lua that whim runs in has, and lacks. One whose arithmetic would play another game is refused here.
local host = {}

local function refuse(cause)
  error("whim cannot run in this Lua: " .. cause, 0)
end

if 2 ^ 53 - 1 == 2 ^ 53 then refuse "its numbers are not doubles (Spring's and Playdate's have 32 bits)" end
if math.huge / 2 < math.huge then refuse "its math.huge is not infinity (as in MoonSharp)" end
if -1 % 3 ~= 2 then refuse "its % rounds towards zero, so that -1 % 3 is not 2 (as in Kahlua)" end

-- A strict host raises on a global that it lacks, and some have no `_G` to look in first.
---@return any
local function optional(read)
  local has, value = pcall(read)
  return has and value or nil
end

-- stylua: ignore start
host.coroutine = optional(function() return coroutine end)
host.getinfo = optional(function() return debug.getinfo end)
host.io = optional(function() return io end)
host.load = optional(function() return load end)
---@diagnostic disable-next-line: deprecated
host.loadstring = optional(function() return loadstring end) -- luacheck: ignore 113
---@diagnostic disable-next-line: undefined-global
host.jit = optional(function() return jit end) -- luacheck: ignore 113
host.os = optional(function() return os end)
-- stylua: ignore end

--- LuaJIT drops all its code whenever it has made 512 KB, and a game's brains take several times that.
function host.raise_jit_limits()
  local jit = host.jit
  if type(jit) == "table" and jit.opt then jit.opt.start("maxmcode=40960", "maxtrace=8000") end
end

--- Keeps LuaJIT from compiling a function, and those inside it.
---@param work function
---@return function work
function host.interpret(work)
  local jit = host.jit
  if type(jit) == "table" and jit.off then jit.off(work, true) end
  return work
end

local HAS_NO_FIELDS =
  { ["nil"] = true, boolean = true, number = true, string = true, ["function"] = true, thread = true }

--- Whether a value may have fields. Hosts have types of their own, such as "cdata", "vector" and "Vector".
---@param value any
---@return boolean
function host.is_object(value)
  return not HAS_NO_FIELDS[type(value)]
end

--- Where a function that is running has got to. Level 1 is the caller.
---@param level integer
---@return string? source its file's full name; nil past the end of the stack, where Lua can tell
---@return string? line as an error would start, with `file:line: `; nil for a C function
function host.frame(level)
  if host.getinfo then
    local frame = host.getinfo(level + 1, "Sl")
    if not frame then return nil end
    return frame.source,
      frame.currentline > 0 and ("%s:%d: "):format(frame.short_src, frame.currentline) or nil
  end
  local file, line = tostring(select(2, pcall(error, "", level + 2))):match "^(.*)(:%d+: )$"
  return file or "", file and file .. line
end

return host
