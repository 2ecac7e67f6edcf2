-- whim.core in plain Lua, for hosts that load no C. It gives the same bits, so the order of its
-- arithmetic is that of the C, and every number that it computes with is made a float first.
-- It checks no arguments: the C's checks are there for memory's sake.

local core = { interface_version = 3, portable = true }

for _, subject in ipairs {
  require "whim.portable.map.carve",
  require "whim.portable.crowd",
  require "whim.portable.crowd.columns",
  require "whim.portable.crowd.group",
  require "whim.portable.crowd.holds",
  require "whim.portable.crowd.snapshot",
  require "whim.portable.crowd.think",
  require "whim.portable.curve",
  require "whim.portable.base.elementary",
  require "whim.portable.map",
  require "whim.portable.map.filter",
  require "whim.portable.map.sight",
  require "whim.portable.map.stamp",
  require "whim.portable.map.transfer",
  require "whim.portable.map.walk",
  require "whim.portable.noise",
  require "whim.portable.chance.nest",
  require "whim.portable.chance.normal",
  require "whim.portable.chance.pick",
  require "whim.portable.score.loadout",
  require "whim.portable.score.plan",
  require "whim.portable.recipe.query",
  require "whim.portable.recipe",
  require "whim.portable.chance.rng",
  require "whim.portable.score.row",
  require "whim.portable.score.think",
  require "whim.portable.spatial.index",
  (require "whim.portable.chance.weighted"),
} do
  for name, member in pairs(subject) do
    core[name] = member
  end
end

function core.simd()
  return "scalar", { "scalar" }
end

return core
