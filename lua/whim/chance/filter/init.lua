-- Randomness with the streaks taken out, which players take for a rigged game.
local rerolled = require "whim.chance.filter.rerolled"

---@class whim.FilterOptions
---@field seed? number|string
---@field rng? whim.Rng a generator to share, in place of `seed`

return {
  bag = require "whim.chance.filter.bag",
  chance = require "whim.chance.filter.chance",
  crit = require "whim.chance.filter.crit",
  float = rerolled.float,
  integer = rerolled.integer,
  normal = rerolled.normal,
}
