-- whim.core in plain Lua, for hosts that load no C. It gives the same bits, so the order of its
-- arithmetic is that of the C, and every number that it computes with is made a float first.
-- It checks no arguments: the C's checks are there for memory's sake.
require("whim.portable.unsafe_jit").off(true, true)

if 2 ^ 53 - 1 == 2 ^ 53 then error("whim needs a Lua whose numbers are doubles", 0) end

local core = { interface_version = 1, portable = true }

for _, subject in ipairs {
  require "whim.portable.carve",
  require "whim.portable.crowd",
  require "whim.portable.crowd_columns",
  require "whim.portable.crowd_think",
  require "whim.portable.curve",
  require "whim.portable.elementary",
  require "whim.portable.map",
  require "whim.portable.map_filter",
  require "whim.portable.map_stamp",
  require "whim.portable.map_transfer",
  require "whim.portable.map_walk",
  require "whim.portable.noise",
  require "whim.portable.normal",
  require "whim.portable.plan",
  require "whim.portable.query",
  require "whim.portable.recipe",
  require "whim.portable.rng",
  require "whim.portable.row",
  require "whim.portable.think",
  (require "whim.portable.weighted"),
} do
  for name, member in pairs(subject) do
    core[name] = member
  end
end

function core.simd()
  return "scalar", { "scalar" }
end

return core
