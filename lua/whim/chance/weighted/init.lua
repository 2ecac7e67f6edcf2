local Weighted = require "whim.chance.weighted.class"

--- A table of items to draw from by weight, such as loot.
---@param entries table `{ { "sword", 3 }, { "bow", 1, when = ... } }` or `{ sword = 3, bow = 1 }`
---@param method? whim.MethodSpec "weighted" unless given
---@return whim.Weighted
return function(entries, method)
  return (Weighted._new("whim.weighted", entries, method))
end
