-- A node, which is also the tree under it. It never changes, so runs and other trees share it.
local Run = require "whim.tree.run"
local chances = require "whim.tree.chances"
local fields = require "whim.support.fields"
local grants = require "whim.agent.grants"
local merge = require "whim.support.merge"
local named_actions = require "whim.support.named_actions"
local packages = require "whim.package.class"
local validate = require "whim.support.validate"

--- Beside these fields, it has `_key` for each key of its kind.
---@class whim.Tree
---@field [string] any
---@field _kind whim.NodeKind
---@field _name? string
---@field _tick function
---@field _height integer
---@field _children whim.Tree[]
---@field _uses (string|whim.Package)[] the names of actions, and the packages, among its keys
---@field _branches? whim.Branch[]
---@field _contents? whim.TreeContents
---@field _mod_action? whim.ModAction
local Tree = { __name = "whim.tree" }
Tree.__index = Tree
fields.guard(Tree, "tree")

--- Each node once, in reading order.
---@class whim.TreeContents
---@field random whim.Tree[]
---@field utility whim.Tree[]
---@field action_names string[]
---@field mod_action? whim.ModAction

---@class whim.TreeOptions: whim.Context
---@field seed? number|string
---@field rng? whim.Rng shared, not copied
---@field actions? table<string, whim.Callback>

local CONTEXT_KEYS = { "agent", "target", "world", "params", "now" }

local function gather(node, contents, seen)
  if seen[node] then return end
  seen[node] = true
  contents.mod_action = contents.mod_action or node._mod_action
  if node._branches then table.insert(contents.random, node) end
  for _, used in ipairs(node._uses) do
    if type(used) ~= "string" then
      table.insert(contents.utility, node)
    elseif not seen[used] then
      seen[used] = true
      table.insert(contents.action_names, used)
    end
  end
  for _, child in ipairs(node._children) do
    gather(child, contents, seen)
  end
end

---@return whim.TreeContents
function Tree:_list()
  if not self._contents then
    local contents = { random = {}, utility = {}, action_names = {} }
    gather(self, contents, {})
    self._contents = contents
  end
  return self._contents
end

--- Raises unless `known` has every action that the tree, or a package in it, gives by name.
---@param place string
---@param known? table
---@param seen? table the packages checked so far, since a name can lead back to one
---@param agent? any
function Tree:_check_names(place, known, seen, agent)
  local contents = self:_list()
  named_actions.permit(place, known, contents.mod_action, agent)
  named_actions.check(place, known, contents.action_names)
  for _, node in ipairs(contents.utility) do
    seen = seen or {}
    if not seen[node._package] then
      seen[node._package] = true
      grants.check_names(known, packages.check(place, "package", node._package), seen)
    end
  end
end

--- A run of this tree, with state and a generator of its own.
---@param options? whim.TreeOptions
---@return whim.TreeRun
function Tree:start(options)
  validate.self("tree:start", self, Tree)
  if options == nil then options = {} end
  return (Run._new("tree:start", self, options))
end

--- The chances of a Random Selector's first pick.
---@param name? string which one, if this tree is not one itself and holds several
---@param context? whim.Context what weights that are inputs read, and `now`
---@return whim.BranchChance[]
---@overload fun(self: whim.Tree, context: whim.Context): whim.BranchChance[]
function Tree:chances(name, context)
  local place = "tree:chances"
  validate.self(place, self, Tree)
  if type(name) == "table" and context == nil then
    name, context = nil, name
  end
  local inputs = merge(validate.keys(place, context == nil and {} or context, CONTEXT_KEYS, "the context"))
  inputs.now = validate.number(place, "now", inputs.now, { default = 0 })
  return (chances.of(chances.find(place, self, name), inputs))
end

return Tree
