-- The package object: a read-only face on contents that all agents share.
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Package
---@field name string
---@field description? string

---@class whim.Contents
---@field id integer tells packages apart in caches
---@field name string
---@field description? string
---@field place whim.Path
---@field scope whim.Scope of its expressions
---@field file? string where it was loaded from
---@field package whim.Package
---@field decisions whim.Decision[]
---@field all_decisions? whim.Decision[] with those that are not enabled
---@field rules whim.Rule[]
---@field params table
---@field when? whim.Source
---@field on table<string, function>
---@field successor whim.Contents|false what stands for it since `whim.reload`
---@field replaced table<whim.Contents, boolean>|false those that it stands for, held weakly
---@field mod_action? whim.ModAction
---@field by_name table<string, whim.Decision>
---@field claimant? whim.Decision the first decision or T.pick that has a claim
---@field is_timed boolean whether it declares a priority with a duration
---@field is_missing? boolean whether it only holds the place of one that a restore could not find
---@field plan whim.PackagePlan|false once some agent has held it
---@field loadouts whim.Loadout[] of the last few lists of packages that brains were made with, and that start with it

---@class whim.Decision
---@field owner whim.Contents
---@field index integer in its package
---@field work? whim.Action its action, if that is no name or tree
---@field has_callbacks boolean

--- `reloads` counts them, so that an agent sees at a glance that there has been none.
local packages = { reloads = 0 }

local WEAK_KEYS = { __mode = "k" }

local count = 0

local function refuse_change(package, key)
  validate.fail(
    "package " .. text.quote(package.name),
    "cannot set %s, because all agents share a package (make a changed copy with whim.patch)",
    text.show(key)
  )
end

local function describe(package)
  return "package " .. text.quote(package.name)
end

---@param contents table all but what this adds
---@return whim.Package
function packages.wrap(contents)
  count = count + 1
  contents.id, contents.by_name, contents.plan, contents.loadouts = count, {}, false, {}
  contents.successor, contents.replaced, contents.is_timed = false, false, false
  for index, decision in ipairs(contents.decisions) do
    decision.owner, decision.index, contents.by_name[decision.name] = contents, index, decision
    local claimant = decision.claim and decision
      or type(decision.action) == "table" and decision.action._claimant
    contents.claimant = contents.claimant or claimant or nil
    decision.work = type(decision.action) == "function" and decision.action or nil
    decision.has_callbacks = (decision.action or decision.on_start or decision.on_stop or decision.on_resume)
      ~= nil
  end
  for _, rule in ipairs(contents.rules) do
    contents.is_timed = contents.is_timed or rule.duration ~= nil
  end
  contents.package = setmetatable({}, {
    __name = "whim.package",
    __index = { name = contents.name, description = contents.description },
    __newindex = refuse_change,
    __tostring = describe,
    contents = contents,
  })
  return contents.package
end

local missing = setmetatable({}, { __mode = "v" })

--- An empty package of a name, under which grants sleep until the real one comes back.
---@param name string
---@return whim.Contents
function packages.missing(name)
  local contents = missing[name]
  if contents then return contents end
  contents = { name = name, place = "package " .. text.quote(name), is_missing = true }
  contents.decisions, contents.rules, contents.params, contents.on = {}, {}, {}, {}
  missing[name] = packages.contents(packages.wrap(contents))
  return contents
end

---@param package whim.Package
---@return whim.Contents
function packages.contents(package)
  return getmetatable(package).contents
end

--- What stands for a package now, after any reloads.
---@param contents whim.Contents
---@return whim.Contents
function packages.latest(contents)
  return contents.successor or contents
end

--- Points `from`, and all that it replaced, straight at `to`. Through a chain, whoever held the first
--- version would keep every later one alive.
---@param from whim.Contents
---@param to whim.Contents
function packages.supersede(from, to)
  local replaced, none = setmetatable({ [from] = true }, WEAK_KEYS), {}
  for _, heir in ipairs { from, to } do
    for earlier in pairs(heir.replaced or none) do
      if earlier.successor == heir then replaced[earlier] = true end
    end
  end
  for earlier in pairs(replaced) do
    earlier.successor = to
  end
  to.successor, to.replaced, from.replaced, from.loadouts = false, replaced, false, none
  packages.reloads = packages.reloads + 1
end

--- The latest contents of an argument that must be a package.
---@param place string
---@param name string
---@param value any
---@return whim.Contents
function packages.check(place, name, value)
  local fix = type(value) == "string" and "whim.load reads one from a file"
    or value == true and "does its file end by returning it?" -- what `require` gives otherwise
  if fix then
    validate.fail(place, "%s must be made by whim.package, not %s (%s)", name, text.show(value), fix)
  end
  return packages.latest(packages.contents(validate.object(place, name, value, "package")))
end

--- A place in a package, after the name of its file if that is known.
---@param contents? whim.Contents
---@param place whim.Where
---@return string
function packages.locate(contents, place)
  return (contents and contents.file and text.plain(contents.file) .. ": " or "") .. tostring(place)
end

return packages
