-- Agents in a world: runs every other spec/bench/world_*.lua, or with PART=index, just world_index.lua.
-- Each has its own process, or its tables would be scattered through the heap that the last one left.
local listing = assert(io.popen(("ls spec/bench/world_%s.lua"):format(os.getenv "PART" or "*")))
for path in listing:lines() do
  local status = path:find "_bench%.lua$" and 0 or os.execute(("'%s' %s"):format(arg[-1], path))
  assert(status == true or status == 0, path .. " failed")
end
listing:close()
