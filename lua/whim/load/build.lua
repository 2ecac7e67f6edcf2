-- Builds what a file defines, by its top-level `kind`.
local Package = require "whim.package.class"
local Resources = require "whim.resources"
local cases = require "whim.load.cases"
local merge = require "whim.support.merge"
local new_chance = require "whim.chance.data"
local new_package = require "whim.define"
local new_tree = require "whim.tree.data"
local patch = require "whim.patch"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local KINDS = { "package", "patch", "weighted", "loot", "tree", "resources", "cases" }
local BUILDERS = {
  weighted = new_chance,
  loot = new_chance,
  tree = new_tree,
  resources = Resources._new,
  cases = cases.build,
}
local LOADABLE = { package = true, weighted = true, loot = true, tree = true, resources = true }

local function patched(definition, packages)
  local name, names, by_name = validate.name("patch", "package", definition.package), {}, {}
  for i, package in ipairs(packages) do
    names[i] = Package.contents(package).name
    by_name[names[i]] = package
  end
  local base = by_name[name]
  if not base then
    local hint = text.hint(name, names, "name the package's file first, or give it to whim.load in packages")
    validate.blame("patch", "package", name, "package %s is not loaded%s", text.quote(name), hint)
  end
  local decisions = definition.decisions
  definition.package, definition.decisions = nil, nil
  return patch(base, decisions == nil and {} or decisions, definition), base
end

local function kind_of(definition)
  if definition.kind == nil and definition.decisions == nil then
    for _, key in ipairs(text.names(definition)) do
      if key:lower() == "kind" then validate.keys("definition", { [key] = definition[key] }, { "kind" }) end
    end
    if
      definition.entries
      or definition.pools
      or definition.root
      or definition.package
      or definition.cases
    then
      validate.refuse("definition", "kind", text.choices(KINDS), nil)
    end
  end
  return validate.word("definition", "kind", definition.kind, KINDS, "package")
end

---@param value any a definition, or an object that is built already
---@param file string
---@param packages whim.Package[] those that a patch may name
---@return any
---@return whim.Package? base what it is a patch of
return function(value, file, packages)
  if type(value) ~= "table" or not LOADABLE[text.kind(value) or "package"] then
    local returned = value == nil and "nothing" or text.show(value)
    error(("the file returns %s; end it with return whim.package { ... }"):format(returned), 0)
  end
  if text.kind(value) then
    local contents = text.kind(value) == "package" and Package.contents(value)
    if contents then contents.file = contents.file or file end
    return value
  end
  local kind = kind_of(value)
  if BUILDERS[kind] then return (BUILDERS[kind](kind, value)) end
  local definition = merge(value)
  definition.kind = nil
  local package, base
  if kind == "patch" then
    package, base = patched(definition, packages)
  else
    package = new_package(definition)
  end
  local base_file = base and Package.contents(base).file
  Package.contents(package).file = base_file and base_file .. " + " .. file or file
  return package, base
end
