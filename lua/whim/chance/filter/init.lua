-- Randomness with the streaks taken out, which players take for a rigged game.
local hits = require "whim.chance.filter.hits"
local rerolled = require "whim.chance.filter.rerolled"

return {
  bag = require "whim.chance.filter.bag",
  chance = hits.chance,
  crit = hits.crit,
  float = rerolled.float,
  integer = rerolled.integer,
  normal = rerolled.normal,
}
