-- Changes a package without restating it. The definition is copied as far as it changes, and is
-- then validated like any other.
local Package = require "whim.package.class"
local copy = require "whim.support.merge"
local new_package = require "whim.define"
local order = require "whim.support.order"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

-- Where false is a value. Elsewhere it removes the key.
local TAKES_FALSE = { when = true, commit = true, compensate = true, replace = true, invert = true }
local PACKAGE_KEYS = { "name", "description", "when", "params", "inputs", "on", "priorities" }
-- Looking for slips takes quadratic time, and a patch that adds more than this is not written by hand.
local NAMES_CHECKED = 32

local function keys_of(place, name, changes)
  if type(changes) ~= "table" or text.kind(changes) then validate.refuse(place, name, "a table", changes) end
  local keys, stray = order.keys(changes)
  if stray ~= nil then validate.fail(place, "%s cannot be a key of %s", text.show(stray), name) end
  return keys
end

-- `layers` are a table and those that it inherits from, itself last.
local function set(place, layers, key, value)
  local removing, had = value == false and not TAKES_FALSE[key], false
  for _, layer in ipairs(layers) do
    had, layer[key] = had or layer[key] ~= nil, nil
  end
  if not removing then
    layers[#layers][key] = value
  elseif not had then
    validate.fail(place, "there is no %s to remove", text.show(key))
  end
end

local function merged(place, name, old, changes)
  local new = copy(old)
  for _, key in ipairs(keys_of(place, name, changes)) do
    if name == "params" then
      new[key] = changes[key]
    else
      set(place, { new }, key, changes[key])
    end
  end
  return new
end

local function changed_curve(place, old, changes)
  if type(changes) ~= "table" or text.kind(changes) or changes[1] or changes.kind then return changes end
  if type(old) == "function" or text.kind(old) then
    validate.fail(
      place,
      'curve is %s, which has no keys to change (give a whole one, as in { "logistic", ... })',
      text.show(old)
    )
  end
  return merged(place, "curve", type(old) == "table" and old or { old or "linear" }, changes)
end

local function changed_consideration(place, old, changes)
  local new = copy(old)
  for _, key in ipairs(keys_of(place, "the change", changes)) do
    set(
      place,
      { new },
      key,
      key == "curve" and changed_curve(place, old.curve, changes.curve) or changes[key]
    )
  end
  return new
end

-- Where each consideration is kept, by its position among them all and by its name.
local function find_considerations(layers)
  local slots, names = {}, {}
  for _, layer in ipairs(layers) do
    layer.considerations = copy(layer.considerations)
    for index, consideration in ipairs(layer.considerations) do
      local slot, name = { list = layer.considerations, index = index }, consideration.name
      slots[#slots + 1] = slot
      if name then
        slot.namesake = slots[name]
        slots[name], names[#names + 1] = slot, name
      end
    end
  end
  return slots, names
end

local function change_considerations(owner, layers, changes)
  local slots, names = find_considerations(layers)
  local own, count, removed = layers[#layers].considerations, #slots, {}
  for _, key in ipairs(keys_of(owner, "considerations", changes)) do
    local change = changes[key]
    -- JSON has only strings for keys.
    local position = tonumber(type(key) == "number" and key or not slots[key] and key:match "^[0-9]+$" or "")
    local slot, place =
      slots[position or key], ("%s, consideration %s"):format(owner, text.show(position or key))
    if slot and slot.changed then validate.fail(place, "it is changed twice, by name and by position") end
    if slot and slot.namesake and not position then
      validate.fail(place, "two have this name (give a position)")
    end
    if slot and change == false then
      slot.changed, removed[#removed + 1] = true, slot
    elseif slot then
      slot.changed, slot.list[slot.index] = true, changed_consideration(place, slot.list[slot.index], change)
    elseif type(change) == "table" and change.input ~= nil and (position or count + 1) == count + 1 then
      own[#own + 1], count = copy(change), count + 1
      own[#own].name = change.name or not position and key or nil
    else
      local hint = position and (" (there are %d)"):format(count) or text.hint(key, names)
      validate.fail(place, "there is no such consideration%s; a new one needs an input, and comes next", hint)
    end
  end
  table.sort(removed, function(a, b)
    return a.index > b.index
  end)
  for _, slot in ipairs(removed) do
    table.remove(slot.list, slot.index)
  end
end

-- Copies of a decision and of those that it inherits from, which other decisions may share.
local function layers_of(decision)
  local layers = decision.from and layers_of(decision.from) or {}
  local layer = copy(decision)
  layer.from, layers[#layers + 1] = layers[#layers], layer
  return layers
end

local function changed_decision(place, old, changes)
  local layers = layers_of(old)
  local new = layers[#layers]
  for _, key in ipairs(keys_of(place, "the change", changes)) do
    if key == "from" then
      validate.fail(place, "from cannot be changed (remove the decision, and add another)")
    elseif key == "considerations" and changes[key] then
      change_considerations(place, layers, changes[key])
    elseif key == "params" and changes[key] then
      new.params = merged(place, key, new.params, changes[key])
    else
      set(place, layers, key, changes[key])
    end
  end
  return new
end

-- The changes were written like a package, and not by decision.
local function refuse_package_key(name, change)
  if type(change) == "table" and change.name == name then return end
  local fix = name == "decisions"
    and "leave out decisions =, as in whim.patch(package, { flee = { weight = 3 } })"
  for _, key in ipairs(PACKAGE_KEYS) do
    if key == name then
      fix = ("the package's own keys come third, as in whim.patch(package, {}, { %s = ... })"):format(name)
    end
  end
  if fix then
    validate.fail(
      "whim.patch",
      "the changes go by decision, and none is named %s (%s)",
      text.quote(name),
      fix
    )
  end
end

local function added_decision(place, name, change, names)
  refuse_package_key(name, change)
  if change == false then
    validate.fail(place, "there is no such decision to remove%s", text.hint(name, names))
  end
  keys_of(place, "the change", change)
  if change.name == nil and text.nearest(name, names) then
    local hint = text.hint(name, names)
    validate.fail(
      place,
      "there is no such decision%s; to add one, also give name = %s",
      hint,
      text.quote(name)
    )
  end
  if change.name ~= nil and change.name ~= name then
    validate.fail(place, "there is no such decision, and a new one's name must be its key")
  end
  local new = copy(change)
  new.name = name
  return new
end

local function place_of(name)
  return "whim.patch, decision " .. text.quote(name)
end

-- The decisions with tables for the names in `from`, so that a change to one reaches no other.
local function detached(contents)
  local written, by_name, copies = contents.definition.decisions or {}, {}, {}
  for i, decision in ipairs(written) do
    by_name[contents.decisions[i].name] = decision
  end
  local function detach(decision)
    if not decision.from then return decision end
    if not copies[decision] then
      copies[decision] = copy(decision)
      copies[decision].from = detach(by_name[decision.from] or decision.from)
    end
    return copies[decision]
  end
  local decisions = {}
  for i, decision in ipairs(written) do
    decisions[i] = detach(decision)
  end
  return decisions
end

local function changed_decisions(old, changes)
  local keys, new, names, known = keys_of("whim.patch", "the changes", changes), {}, {}, {}
  if type(keys[1]) == "number" then
    validate.fail("whim.patch", "the changes go by decision, as in { flee = { weight = 3 } }, not in a list")
  end
  for i, decision in ipairs(detached(old)) do
    local name = old.decisions[i].name
    local change = changes[name]
    names[i], known[name] = name, true
    if change ~= false then
      new[#new + 1] = change == nil and decision or changed_decision(place_of(name), decision, change)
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

local function change_package(definition, changes)
  for _, key in ipairs(keys_of("whim.patch", "the third argument", changes)) do
    local change = changes[key]
    if change and key == "priorities" then
      definition.priorities = copy(definition.priorities)
      for _, rule in ipairs(validate.list("whim.patch", key, change)) do
        table.insert(definition.priorities, rule)
      end
    elseif change and (key == "params" or key == "inputs" or key == "on") then
      definition[key] = merged("whim.patch", key, definition[key], change)
    else
      set("whim.patch", { definition }, key, change)
    end
  end
end

--- A copy of `package` with decisions changed, removed or added.
---@param package whim.Package
---@param decisions table<string, whim.DecisionDefinition|table|false> by name: changes, a new one, or false
---@param others? table changes to the package's own keys, such as `params`
---@return whim.Package
return function(package, decisions, others)
  local old = Package.contents(validate.object("whim.patch", "the package", package, "package"))
  local definition = copy(old.definition)
  definition.decisions = changed_decisions(old, decisions)
  if others ~= nil then
    change_package(definition, validate.keys("whim.patch", others, PACKAGE_KEYS, "the package's own keys"))
  end
  local patched = new_package(definition)
  local new = Package.contents(patched)
  new.file, new.mod_action = old.file, old.mod_action
  return patched
end
