-- Changes a package without restating it. It is written out again as a definition, in which each decision has
-- what it inherits written into it. That is changed, and then read like any other.
local Package = require "whim.package.class"
local build = require "whim.package.build"
local claim = require "whim.package.claim"
local consideration = require "whim.package.consideration"
local copy = require "whim.support.merge"
local decision = require "whim.package.decision"
local fields = require "whim.package.fields"
local new_package = require "whim.define"
local path = require "whim.support.path"
local priority = require "whim.package.priority"
local source = require "whim.expression.source"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local PLACE = "whim.patch"
-- Looking for typos takes quadratic time, and a patch that adds more than this is not written by hand.
local NAMES_CHECKED = 32

local PACKAGE_KEYS = {}
for _, key in ipairs(build.FIELDS.keys) do
  if key ~= "decisions" then PACKAGE_KEYS[#PACKAGE_KEYS + 1] = key end
end

-- By a field's type, how what was built is written. For other types it stands for itself.
local WRITERS = { input = source.spec, condition = source.spec, tags = text.names }

local function write(known, built)
  local definition = {}
  for _, field in ipairs(known) do
    local value, writer = rawget(built, field[1]), WRITERS[field[2]]
    if value ~= nil and writer then value = writer(value, built) end
    definition[field[1]] = value
  end
  return definition
end

local function write_each(known, list)
  local definitions = {}
  for i, built in ipairs(list) do
    definitions[i] = write(known, built)
  end
  return definitions
end

function WRITERS.amount(value)
  return type(value) == "table" and source.spec(value) or value
end

WRITERS.commit = WRITERS.amount

function WRITERS.claim(built)
  return built and write(claim.FIELDS, built)
end

function WRITERS.range(_, built)
  return { source.spec(built.from), source.spec(built.to) }
end

function WRITERS.considerations(list)
  return write_each(consideration.FIELDS, list)
end

function WRITERS.priorities(list)
  return write_each(priority.FIELDS, list)
end

function WRITERS.decisions(_, contents)
  local definitions = write_each(decision.FIELDS, contents.all_decisions)
  for i, written in ipairs(definitions) do
    written.from = nil
    -- Conditions cannot be written into the heir's own, so they stay inherited.
    for key, list in pairs(decision.CONDITIONS) do
      local heir, conditions = written, contents.all_decisions[i][list]
      for n = #conditions, 1, -1 do
        heir[key], heir.from = source.spec(conditions[n]), heir.from or n > 1 and {} or nil
        heir = heir.from
      end
    end
  end
  return definitions
end

-- By a field's type, how a change is merged with the old value. For other types it replaces that.
local MERGES = {}

-- `known` gives the type of each key, where there are any.
local function changed(place, name, old, changes, known)
  local new = copy(old)
  for _, key in ipairs(validate.map(place, name, changes)) do
    local change, kind = changes[key], known[key] and known[key][2]
    if change == false and not fields.TAKES_FALSE[kind] then
      if new[key] == nil then validate.blame(place, key, nil, "there is no %s to remove", text.show(key)) end
      new[key] = nil
    elseif MERGES[kind] then
      new[key] = MERGES[kind](place, key, new[key], change)
    else
      new[key] = change
    end
  end
  return new
end

function MERGES.params(place, key, old, changes)
  validate.map(place, key, changes)
  return copy(old, changes)
end

function MERGES.inputs(place, key, old, changes)
  return changed(place, key, old, changes, {})
end

MERGES.handlers = MERGES.inputs

function MERGES.claim(place, key, old, changes)
  if type(changes) ~= "table" then return changes end
  return changed(place, key, old or nil, changes, claim.FIELDS.by_key)
end

function MERGES.functions(place, key, old, added)
  validate.map(place, key, added)
  return copy(old, added)
end

function MERGES.priorities(place, key, old, added)
  local new = copy(old)
  for _, rule in ipairs(validate.list(place, key, added)) do
    new[#new + 1] = rule
  end
  return new
end

function MERGES.curve(place, key, old, changes)
  if type(changes) ~= "table" or text.kind(changes) or changes[1] or changes.kind then return changes end
  if old and not (old._spec or old._eased) then
    local message =
      'curve is a function, which has no keys to change (give a whole one, as in { "logistic", ... })'
    validate.blame(place, key, nil, message)
  end
  old = old and (old._spec or old._eased) or { "linear" }
  return changed(place, key, old, changes, { invert = { "invert", "boolean" } })
end

function MERGES.considerations(owner, list_key, old, changes)
  local new, names, positions, seen = copy(old), {}, {}, {}
  for i, each in ipairs(new) do
    if each.name then
      names[#names + 1], positions[each.name] = each.name, positions[each.name] == nil and i
    end
  end
  for _, key in ipairs(validate.map(owner, list_key, changes)) do
    -- JSON has only strings for keys.
    local number =
      tonumber(type(key) == "number" and key or positions[key] == nil and key:match "^[0-9]+$" or "")
    local change, position = changes[key], number or positions[key]
    local place = path.step(path.under(owner, list_key), ", consideration " .. text.show(number or key), key)
    if position == false then validate.fail(place, "two have this name (give a position)") end
    if seen[position] then validate.fail(place, "it is changed twice, by name and by position") end
    if old and old[position] then
      seen[position] = true
      new[position] = change
        and changed(place, "the change", old[position], change, consideration.FIELDS.by_key)
    elseif type(change) == "table" and change.input ~= nil and (number or #new + 1) == #new + 1 then
      new[#new + 1] = copy({ name = not number and key or nil }, change)
      seen[#new] = true
    else
      local hint = number and (" (there are %d)"):format(#new) or text.hint(key, names)
      validate.fail(place, "there is no such consideration%s; a new one needs an input, and comes next", hint)
    end
  end
  for i = #new, 1, -1 do
    if not new[i] then table.remove(new, i) end
  end
  return new
end

local function changed_decision(place, old, changes)
  if type(changes) == "table" and changes.from ~= nil then
    validate.blame(place, "from", nil, "from cannot be changed (remove the decision, and add another)")
  end
  local new = changed(place, "the change", old, changes, decision.FIELDS.by_key)
  local base = new.from -- which holds only the inherited conditions
  while base do
    for key in pairs(decision.CONDITIONS) do
      if changes[key] ~= nil then base[key] = nil end
    end
    base = base.from
  end
  return new
end

-- The changes were written like a package, and not by decision.
local function refuse_package_key(name)
  local fix = name == "decisions"
      and "leave out decisions =, as in whim.patch(package, { flee = { weight = 3 } })"
    or ("the package's own keys come third, as in whim.patch(package, {}, { %s = ... })"):format(name)
  validate.fail(PLACE, "the changes go by decision, and none is named %s (%s)", text.quote(name), fix)
end

local function added_decision(place, name, change, names)
  if build.FIELDS.by_key[name] and fields.name_of(change) ~= name then refuse_package_key(name) end
  if change == false then
    validate.fail(place, "there is no such decision to remove%s", text.hint(name, names))
  end
  validate.map(place, "the change", change)
  if change.name == nil and text.nearest(name, names) then
    local message = "there is no such decision%s; to add one, also give name = %s"
    validate.fail(place, message, text.hint(name, names), text.quote(name))
  end
  if change.name ~= nil and change.name ~= name then
    validate.fail(place, "there is no such decision, and a new one's name must be its key")
  end
  return copy(change, { name = name })
end

local function place_of(name)
  return path.step(path.under(PLACE, "decisions"), ", decision " .. text.quote(name), name, name)
end

local function changed_decisions(old, changes)
  local keys, new, names, known = validate.map(PLACE, "the changes", changes), {}, {}, {}
  if type(keys[1]) == "number" then
    validate.fail(PLACE, "the changes go by decision, as in { flee = { weight = 3 } }, not in a list")
  end
  for i, written in ipairs(old) do
    local name = written.name
    local change = changes[name]
    names[i], known[name] = name, true
    if change ~= false then
      new[#new + 1] = change == nil and written or changed_decision(place_of(name), written, change)
    end
  end
  local kept = #new
  for _, name in ipairs(keys) do
    if not known[name] then
      new[#new + 1] =
        added_decision(place_of(name), name, changes[name], #new - kept < NAMES_CHECKED and names or {})
    end
  end
  return new
end

--- A copy of `package` with decisions changed, removed or added.
---@param package whim.Package
---@param decisions table<string, whim.DecisionDefinition|table|false> by name: changes, a new one, or false
---@param others? table changes to the package's own keys, such as `params`
---@return whim.Package
return function(package, decisions, others, extra)
  local old = Package.contents(validate.object(PLACE, "the package", package, "package"))
  validate.no_more(PLACE, extra)
  others = validate.keys(PLACE, others == nil and {} or others, PACKAGE_KEYS, "the package's own keys")
  local definition =
    changed(PLACE, "the third argument", write(build.FIELDS, old), others, build.FIELDS.by_key)
  definition.decisions = changed_decisions(definition.decisions or {}, decisions)
  local patched = new_package(definition)
  local new = Package.contents(patched)
  new.file, new.mod_action = old.file, old.mod_action
  return patched
end
