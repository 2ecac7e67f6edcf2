-- whim: game AI for Lua. This table is the whole public interface; every other module is private.
local streams = require "whim.rng.streams"

---@class whim
local whim = {
  version = "0.1.0",
  ---@type "c"|"portable"
  backend = "c",
  curve = require "whim.curve",
  map = require "whim.map",
  rng = require "whim.rng",
  --- The default generator. It differs from launch to launch until `whim.seed` is called.
  random = streams.default,
}

--- Seeds `whim.random`, and so everything made afterwards without a seed of its own.
---@param seed number|string
function whim.seed(seed)
  streams.default:_seed("whim.seed", "the seed", seed)
end

-- Any other name is the module of that name.
return setmetatable(whim, {
  __index = function(_, name)
    return (require("whim." .. name))
  end,
})
