-- Finds every error in a package's definition. whim.package stops at the first, so each part that
-- fails is read again one key at a time, by the same readers, with stand-ins for the rest.
local consideration = require "whim.package.consideration"
local decision = require "whim.package.decision"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local new_package = require "whim.define"
local order = require "whim.support.order"
local priority = require "whim.package.priority"
local read_inputs = require "whim.package.inputs"
local read_tree = require "whim.tree.data"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

local function stand_in() end

local function is_plain_table(value)
  return type(value) == "table" and not text.kind(value)
end

local function attempt(state, read, ...)
  local ok, result = try(read, ...)
  if ok then return result end
  local message = tostring(result)
  message = message:sub(message:find(state.place, 1, true) or 1)
  if not state.seen[message] then table.insert(state.messages, message) end
  state.seen[message] = true
end

-- Reads each key of `definition` on top of `base`, then all that passed together, which it returns.
local function isolate(state, read, definition, base)
  local sound = merge(base)
  for _, key in ipairs((order.keys(definition))) do
    if attempt(state, read, merge(base, { [key] = definition[key] })) then sound[key] = definition[key] end
  end
  attempt(state, read, sound)
  return sound
end

local function valid_name(definition)
  return type(definition.name) == "string" and definition.name ~= "" and definition.name or nil
end

local function check_consideration(state, place, index, definition)
  local function read(part)
    return consideration.read(place, index, part, state.scope)
  end
  if attempt(state, read, definition) then return definition end
  if not is_plain_table(definition) then return { input = stand_in } end
  if definition.input == nil then attempt(state, read, { name = valid_name(definition) }) end
  local sound = isolate(state, read, definition, { name = valid_name(definition), input = stand_in })
  return try(read, sound) and sound or { input = stand_in }
end

local function check_decision(state, index, definition, siblings)
  local function read(part)
    return decision.read(state, index, part, siblings, state.scope, read_tree)
  end
  if attempt(state, read, definition) or not is_plain_table(definition) then return end
  local name = valid_name(definition)
  local place = ("%s, decision %s"):format(state.place, name and text.quote(name) or index)
  local base, own = { name = name, targets = stand_in }, merge(definition)
  own.considerations = nil
  if not name then
    -- An inherited name lets the rest be read, and messages still give the position.
    attempt(state, read, { name = definition.name, from = definition.from, targets = stand_in })
    base.from, own.name = { name = "?" }, nil
  end
  local sound = isolate(state, read, own, base)
  local ok, inherited = try(read, merge(base, { from = sound.from }))
  local offset, written = ok and #inherited.considerations or 0, definition.considerations
  sound.considerations = {}
  for i, each in ipairs(attempt(state, validate.named_list, place, "considerations", written) or {}) do
    if offset + i > limits.considerations then break end
    sound.considerations[i] = check_consideration(state, place, offset + i, each)
  end
  if definition.targets == nil and (definition.from == nil or ok and sound.from == definition.from) then
    sound.targets = nil
  end
  attempt(state, read, sound)
end

local function check_decisions(state, definitions)
  local list = attempt(state, validate.named_list, state.place, "decisions", definitions, limits.decisions)
    or {}
  local siblings, positions = {}, {}
  for i, definition in ipairs(list) do
    local name = is_plain_table(definition) and valid_name(definition)
    if name and not siblings[name] then
      siblings[name], positions[name] = definition, i
    end
  end
  for i, definition in ipairs(list) do
    check_decision(state, i, definition, siblings)
    local name = is_plain_table(definition) and valid_name(definition)
    if name and positions[name] ~= i then
      local place = ("%s, decision %s"):format(state.place, text.quote(name))
      local message = "duplicate name: decisions %d and %d both have it (rename one)"
      attempt(state, validate.fail, place, message, positions[name], i)
    end
  end
end

local function check_priority(state, index, definition)
  local place = ("%s, priority %d"):format(state.place, index)
  local function read(part)
    local has_strength = part.boost ~= nil or part.cut ~= nil
    return priority.read(place, has_strength and part or merge(part, { boost = 1 }), state.scope)
  end
  if not attempt(state, priority.read, place, definition, state.scope) and is_plain_table(definition) then
    isolate(state, read, definition, {})
  end
end

-- Returns inputs of the same names that can be read, so that their users are not blamed.
local function check_inputs(state, specs)
  if attempt(state, read_inputs, state.place, specs) then return specs end
  local function read(part)
    return read_inputs(state.place, part)
  end
  local stand_ins = {}
  for _, name in ipairs(is_plain_table(specs) and order.keys(specs) or {}) do
    stand_ins[name] = attempt(state, read, { [name] = stand_in }) and stand_in
  end
  if is_plain_table(specs) then isolate(state, read, specs, stand_ins) end
  return stand_ins
end

local function check_parts(state, definition, name)
  local inputs, own = check_inputs(state, definition.inputs), merge(definition)
  own.name, own.inputs, own.decisions, own.priorities = nil, nil, nil, nil
  state.scope = read_inputs(state.place, inputs)
  isolate(state, new_package, own, { name = name, inputs = inputs })
  check_decisions(state, definition.decisions)
  local rules =
    attempt(state, validate.named_list, state.place, "priorities", definition.priorities, limits.decisions)
  for i, rule in ipairs(rules or {}) do
    check_priority(state, i, rule)
  end
end

---@param definition any
---@return whim.Package? package if there is no error
---@return string[] messages
return function(definition)
  local name = is_plain_table(definition) and valid_name(definition)
  local state =
    { place = name and "package " .. text.quote(name) or "whim.package", messages = {}, seen = {} }
  local package = attempt(state, new_package, definition)
  if package or not is_plain_table(definition) then return package, state.messages end
  if not name then
    state.messages, state.seen = {}, {}
    attempt(state, new_package, { name = definition.name })
  end
  state.name = name or "?"
  state.place = "package " .. text.quote(state.name)
  check_parts(state, definition, state.name)
  return nil, state.messages
end
