-- How many of (agent, target, world, params) a function can see. One that cannot see the target is
-- called once a think, not once a target. This only ever saves work: it changes no result.
local try = require "whim.support.try"

local ALL = 4

local getinfo = debug and debug.getinfo

-- Lua 5.1 tells this only in a function's bytecode: after the header, the source and two lines.
local function from_bytecode(fn)
  local ok, code = try(string.dump, fn)
  if not ok or code:sub(1, 7) ~= "\27Lua\81\0\1" then return ALL end
  local int_size, length_size = code:byte(8, 9)
  local name_length = 0
  for i = length_size, 1, -1 do
    name_length = name_length * 256 + code:byte(12 + i)
  end
  local at = 12 + length_size + name_length + 2 * int_size + 2
  local count, vararg = code:byte(at, at + 1)
  return vararg == 0 and count or ALL
end

---@param fn function
---@return integer
return function(fn)
  local info = getinfo and getinfo(fn, "u")
  if not (info and info.nparams) then return from_bytecode(fn) end
  return info.isvararg and ALL or info.nparams
end
