-- Makes modules short, for whim.lua. Each is read into a syntax tree, rewritten in steps, and written on one line.
local constants = require "tools.strip.constants"
local modules = require "tools.strip.modules"
local names = require "tools.strip.names"
local parse = require "tools.strip.parse"
local statements = require "tools.strip.statements"
local write = require "tools.strip.write"

---@class tools.Module
---@field name string
---@field source string
---@field is_entry? boolean it may be required by any means
---@field is_hot? boolean its functions are left as fast as they are, at some cost in bytes
---@field writes_data? boolean the keys that it sets are read outside, or by another build
---@field writes_code? boolean any word in its strings may be a key

---@class tools.Keys
---@field private table<string, true> no table that the game, a save or the C core sees has one
---@field outside table<string, true> these are named in ways that the modules do not show

--- Gives each module its `index`, by which `require` must find it, its `imports`, and its `code`. That is a function
--- which takes the modules in its `arguments`, and needs the locals in the set `shared`.
---@param all tools.Module[]
---@param keys tools.Keys
---@return { name: string, text: string }[] the locals that the modules share, and their values
return function(all, keys)
  local globals = {}
  for _, module in ipairs(all) do
    module.tree = parse(module.source, globals)
  end
  modules.find_imports(all)
  modules.trim(all, keys)
  modules.link(all)
  for _, module in ipairs(all) do
    constants.inline(module.tree)
    if not module.is_hot then
      statements.shorten(module.tree)
      statements.drop_locals(module.tree)
    end
    statements.join_locals(module.tree)
  end
  local shared = constants.share(all)
  for _, module in ipairs(all) do
    names.locals(module.tree)
    module.code, module.shared = write(module.tree), module.tree.upvalues
  end
  return shared
end
