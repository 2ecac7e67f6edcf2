-- Rewrites the hashes that `whim selfcheck` expects with those that this build gives.
local PATH = "lua/whim/selfcheck/recorded.lua"

local file = assert(io.open(PATH, "rb"))
local source = file:read "*a"
file:close()

for _, part in ipairs(select(2, require("whim").selfcheck()).parts) do
  if part.error then error(part.name .. ": " .. part.error, 0) end
  if part.hash ~= part.expected then
    print(("%s: %s is now %s"):format(part.name, part.expected, part.hash))
  end
  source = source:gsub('(name = "' .. part.name .. '",[^}]* hash = ")%x+', "%1" .. part.hash)
end

file = assert(io.open(PATH, "wb"))
file:write(source)
file:close()
