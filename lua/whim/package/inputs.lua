-- A package's named inputs, which may use one another.
local lexer = require "whim.expression.lexer"
local limits = require "whim.support.limits"
local order = require "whim.support.order"
local source = require "whim.expression.source"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local function check_name(place, name, dialect)
  if type(name) ~= "string" or not name:find "^[A-Za-z_\128-\255][A-Za-z0-9_\128-\255]*$" then
    validate.fail(place, "%s cannot name an input (use letters, digits and _)", text.show(name))
  end
  if dialect.names[name] or lexer.KEYWORDS[name] then
    validate.fail(place, "%s already means something in expressions (rename the input)", text.quote(name))
  end
end

local function collect_names(tree, specs, found)
  if tree.kind == "name" and specs[tree.name] ~= nil then found[#found + 1] = tree.name end
  for _, operand in ipairs(tree) do
    collect_names(operand, specs, found)
  end
  return found
end

local function refuse_cycle(place, path, name)
  local loop = {}
  for i = path[name], #path do
    loop[#loop + 1] = text.plain(path[i])
  end
  loop[#loop + 1] = text.plain(name)
  validate.fail(place, "inputs use each other in a cycle: %s (break it)", table.concat(loop, " -> "))
end

-- `path` lists the inputs that wait for this one, and maps each to its position.
local function resolve(state, path, name)
  if state.nesting[name] then return state.nesting[name] end
  local place, spec = ("%s, input %s"):format(state.place, text.quote(name)), state.specs[name]
  if path[name] then refuse_cycle(place, path, name) end
  path[#path + 1] = name
  path[name] = #path
  local nesting = 1
  if type(spec) == "string" and #path <= limits.nesting then
    for _, used in ipairs(collect_names(source.parse(place, spec, state.scope), state.specs, {})) do
      nesting = math.max(nesting, resolve(state, path, used) + 1)
    end
  end
  if math.max(nesting, #path) > limits.nesting then
    validate.fail(place, "named inputs are nested deeper than the limit of %d (merge some)", limits.nesting)
  end
  path[#path], path[name] = nil, nil
  state.scope.named[name] =
    source.identify(source.read(place, spec, state.scope, true), state.package, "inputs", name)
  state.nesting[name] = nesting
  return nesting
end

--- The scope of a package's expressions.
---@param place string
---@param specs? table<string, whim.InputSpec>
---@param package? string its name
---@return whim.Scope
return function(place, specs, package)
  local scope = source.scope { "now", "elapsed", "since", "random" }
  specs = validate.optional(place, "inputs", specs, "table") or {}
  local names, stray = order.keys(specs)
  if stray ~= nil then check_name(place .. ", inputs", stray, scope.dialect) end
  for _, name in ipairs(names) do
    check_name(place .. ", inputs", name, scope.dialect)
    scope.dialect.names[name] = true
  end
  local state = { place = place, package = package or "", specs = specs, scope = scope, nesting = {} }
  for _, name in ipairs(names) do
    resolve(state, {}, name)
  end
  return scope
end
