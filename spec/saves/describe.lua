-- All of a village on one line, the same on every Lua: its people, its story and each brain.
local example = require "spec.support.village"
local json = require "spec.support.json"

return function(world)
  return (json.write(example.save.write(world)):gsub("\n", ""))
end
