-- A package's named inputs, which may use one another.
local lexer = require "whim.expression.lexer"
local limits = require "whim.support.limits"
local path = require "whim.support.path"
local source = require "whim.expression.source"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local function check_name(place, name, dialect)
  if not (lexer.is_name(name) or lexer.KEYWORDS[name]) then
    validate.blame(place, name, nil, "%s cannot name an input (use letters, digits and _)", text.show(name))
  end
  if dialect.names[name] or lexer.KEYWORDS[name] then
    local message = "%s already means something in expressions (rename the input)"
    validate.blame(place, name, nil, message, text.quote(name))
  end
  return true
end

local function collect_names(tree, specs, found)
  if tree.kind == "name" and specs[tree.name] ~= nil then found[#found + 1] = tree.name end
  for _, operand in ipairs(tree) do
    collect_names(operand, specs, found)
  end
  return found
end

local function refuse_cycle(place, waiting, name)
  local loop = table.concat(waiting, " -> ", waiting[name]) .. " -> " .. name
  validate.fail(place, "inputs use each other in a cycle: %s (break it)", text.plain(loop))
end

-- `waiting` lists the inputs that wait for this one, and maps each to its position.
local function resolve(state, waiting, name)
  if state.nesting[name] then return state.nesting[name] end
  local place, spec = path.step(state.place, ", input " .. text.quote(name), name), state.specs[name]
  if waiting[name] then refuse_cycle(place, waiting, name) end
  waiting[#waiting + 1] = name
  waiting[name] = #waiting
  local nesting = 1
  if type(spec) == "string" and #waiting <= limits.nesting then
    for _, used in ipairs(collect_names(source.parse(place, spec, state.scope), state.specs, {})) do
      nesting = math.max(nesting, resolve(state, waiting, used) + 1)
    end
  end
  validate.depth(place, math.max(nesting, #waiting), "named inputs are", "merge some")
  waiting[#waiting], waiting[name] = nil, nil
  state.scope.named[name] =
    source.identify(source.read(place, spec, state.scope, true), state.package, "inputs", name)
  state.nesting[name] = nesting
  return nesting
end

--- Adds the inputs to the scope of the package's expressions.
---@type whim.FieldReader
return function(place, key, specs, _, reading)
  local scope, names = reading.scope, validate.map(place, key, specs)
  local state = {
    place = path.under(place, key),
    package = reading.package_name,
    specs = {},
    scope = scope,
    nesting = {},
  }
  for _, name in ipairs(names) do
    if reading.attempt(check_name, path.key(place, key), name, scope.dialect) then
      scope.dialect.names[name], state.specs[name] = true, specs[name]
    end
  end
  for _, name in ipairs(text.names(state.specs)) do
    -- One that fails counts as read, so that those which use it are not blamed.
    state.nesting[name] = reading.attempt(resolve, state, {}, name) or 0
  end
  return state.specs
end
