-- Randomness with the streaks taken out, which players take for a rigged game.
local rerolled = require "whim.filter.rerolled"

---@class whim.FilterOptions
---@field seed? number|string
---@field rng? whim.Rng a generator to share, in place of `seed`

return {
  bag = require "whim.filter.bag",
  chance = require "whim.filter.chance",
  crit = require "whim.filter.crit",
  float = rerolled.float,
  integer = rerolled.integer,
  normal = rerolled.normal,
}
