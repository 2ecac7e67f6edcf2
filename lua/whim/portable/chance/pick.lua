-- One draw from a list of scores. It is apart from weighted.lua, which whim.lua may be made without.
local selection = require "whim.portable.chance.select"
local uniform = require("whim.portable.chance.rng").rng_uniform

local picks = {}

local few = {}

function picks.pick(generator, scores, kind, ties_first, cutoff, top)
  local weights = selection.shape(#scores <= 256 and few or {}, scores, kind, ties_first, cutoff, top)
  local total = selection.total(weights, #scores)
  if total > 0 then return selection.land(weights, #scores, uniform(generator) * total) end
end

return picks
