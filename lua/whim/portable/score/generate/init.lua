-- Generated code: Lua source that stands for an evaluator's closures while nothing is faulty. Each function
-- is written when it is first needed. One that is too large for Lua, or that cannot be loaded, stays a closure.
local Writer = require "whim.portable.score.generate.writer"
local lua = require "whim.support.host"
local nodes = require "whim.portable.score.generate.nodes"
local precompiled = require "whim.support.precompiled"
local scans = require "whim.portable.score.generate.scans"
local searches = require "whim.portable.score.generate.searches"

local generate = {}

local unpack = rawget(_G, "unpack") or table.unpack -- luacheck: ignore 143

-- A host may have no `load`, or one that only raises.
---@type boolean, any
local has_load, load_source = pcall(function()
  local load_any = lua.loadstring or lua.load ---@type any
  return load_any "return true"() and load_any
end)

local jit = type(lua.jit) == "table" and lua.jit ---@type any
local is_miscompiled = jit and jit.arch == "arm64" and tostring(jit.version):find "beta" and jit.off -- see backend.lua

-- The function that `write` writes for a node, a decision or a scan, if there is one.
local function function_of(evaluator, write, which, ahead)
  if not (ahead or has_load or next(precompiled.chunks)) then return nil end
  -- The hosts that have no `load` mostly run LuaJIT or Luau.
  local out = Writer.new(evaluator, (ahead or jit or not has_load) and true or false)
  local parameters, rest = write(out, which)
  local source = parameters and not out:is_full() and out:source(parameters)
  if not source then return nil end
  if ahead then
    ahead[source] = true
    return rest
  end
  local chunk = has_load and load_source(source, "=whim's generated code") or precompiled.chunks[source]
  if chunk and is_miscompiled then jit.off(chunk, true) end
  return chunk and chunk(out.constants, unpack(out.constants))
end

--- What stands for an evaluator's `closures`.
---@param evaluator whim.portable.Evaluator
---@param ahead? table<string, true> for `whim compile`: gets each source. A scan is then only the place of the next
---@return whim.portable.Code
function generate.code(evaluator, ahead)
  local closures = evaluator.closures
  local function on_demand(write, otherwise)
    return setmetatable({}, {
      __index = function(made, which)
        made[which] = function_of(evaluator, write, which, ahead) or otherwise[which] or false
        return made[which]
      end,
    })
  end
  return {
    nodes = on_demand(nodes.write, closures.nodes),
    scans = on_demand(scans.write, closures.scans),
    products = on_demand(nodes.write_product, closures.products),
    searches = on_demand(searches.write, closures.searches),
    alone = on_demand(searches.write_alone, closures.alone),
  }
end

return generate
