-- A package's `functions`: the game's own, which its expressions may call. A file that cannot hold a
-- function lists their names, and its loader supplies them.
local expression_functions = require "whim.expression.functions"
local lexer = require "whim.expression.lexer"
local path = require "whim.support.path"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local functions = {}

local supplied = {}

--- For tools that read a package without its game: it has every name, and each function only says so.
---@type table<string, function>
functions.ABSENT = setmetatable({}, {
  __index = function(_, name)
    return function()
      error(("only the game has the function %s (call explain or capture there)"):format(text.quote(name)), 0)
    end
  end,
})

local function restore(outer, ok, ...)
  supplied = outer
  return ok, ...
end

--- Calls `work` as pcall does. Meanwhile a package that lists names gets these functions.
---@param given table<string, function>
---@param work function
---@return boolean ok
---@return any ...
function functions.supplying(given, work, ...)
  local outer = supplied
  supplied = given
  return restore(outer, pcall(work, ...))
end

local function look_up(place, key, name)
  if type(name) ~= "string" then validate.refuse(place, key, "a name", name) end
  if supplied[name] ~= nil then return supplied[name] end
  local fix = ("pass it to whim.load, as in { functions = { %s = ... } }"):format(text.plain(name))
  local hint = text.hint(name, text.names(supplied), fix)
  validate.blame(place, key, name, "the game has given no function %s%s", text.quote(name), hint)
end

local function add(place, key, value, callable, built)
  local name, fn = key, value
  if type(key) == "number" then
    name, fn = value, look_up(place, key, value)
  end
  if not lexer.is_name(name) or expression_functions.BY_NAME[name] then
    local message = "%s cannot name a function (use letters, digits and _, and no name that expressions have)"
    validate.blame(place, key, nil, message, text.show(name))
  end
  if type(fn) ~= "function" then validate.refuse(place, key, "a function", fn) end
  callable[name], built[name] = expression_functions.of_game(name, fn), fn
end

--- Adds them to the scope of the package's expressions.
---@type whim.FieldReader
function functions.read(place, key, given, _, reading)
  local built, here = {}, path.key(place, key)
  for _, each in ipairs(validate.map(place, key, given)) do
    reading.attempt(add, here, each, given[each], reading.scope.dialect.functions, built)
  end
  return built
end

return functions
