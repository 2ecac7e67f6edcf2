local streams = require "whim.rng.streams"

--- A random generator. The same seed gives the same stream on every machine.
---@param seed? number|string without one, a fresh stream from `whim.random`
---@return whim.Rng
return function(seed)
  return (streams.new("whim.rng", seed))
end
