-- Validates against the part of JSON Schema draft 7 that docs/whim.schema.json uses. Any other
-- keyword is an error, so that none is ignored. An empty table is both a list and an object.
local schema = {}

-- LuaJIT 2.1 of March 2022 now and then miscompiles these loops over `pairs`, which call each other.
if jit then jit.off(true, true) end

local function is(kind, value)
  if kind == "object" then return type(value) == "table" and value[1] == nil end
  if kind == "array" then return type(value) == "table" and (value[1] ~= nil or next(value) == nil) end
  if kind == "integer" then return type(value) == "number" and value % 1 == 0 end
  return type(value) == kind
end

local function every(entries, test)
  for key, entry in pairs(entries) do
    if not test(entry, key) then return false end
  end
  return true
end

local function some(entries, test)
  return not every(entries, function(entry)
    return not test(entry)
  end)
end

-- By keyword: the type that it applies to, and 1 for a lower bound or -1 for an upper one.
local BOUNDS = {
  minimum = { "number", 1 },
  maximum = { "number", -1 },
  minLength = { "string", 1 },
  maxLength = { "string", -1 },
  minItems = { "array", 1 },
  maxItems = { "array", -1 },
}
local NO_CHECK = { "$schema", "title", "description", "default", "definitions", "then", "else" }

local function holds(root, rule, keyword, value)
  local argument, bound = rule[keyword], BOUNDS[keyword]
  local function passes(other)
    return schema.accepts(root, value, other)
  end
  local function equals(other)
    return other == value
  end
  if bound then
    return not is(bound[1], value)
      or ((type(value) == "number" and value or #value) - argument) * bound[2] >= 0
  elseif keyword == "exclusiveMinimum" then
    return type(value) ~= "number" or value > argument
  elseif keyword == "type" then
    return is(argument, value)
  elseif keyword == "const" or keyword == "enum" then
    return some(keyword == "enum" and argument or { argument }, equals)
  elseif keyword == "allOf" or keyword == "anyOf" then
    return (keyword == "allOf" and every or some)(argument, passes)
  elseif keyword == "not" then
    return not passes(argument)
  elseif keyword == "if" then
    return passes(rule[passes(argument) and "then" or "else"] or true)
  elseif keyword == "$ref" then
    local target = root
    for key in argument:gmatch "/([^/]+)" do
      target = assert(target[key], argument)
    end
    return passes(target)
  elseif keyword == "required" then
    return not is("object", value) or every(argument, function(key)
      return value[key] ~= nil
    end)
  elseif keyword == "items" then
    return not is("array", value)
      or every(value, function(item, i)
        return schema.accepts(root, item, argument[1] and (argument[i] or true) or argument)
      end)
  elseif keyword == "properties" or keyword == "additionalProperties" then
    return not is("object", value)
      or every(value, function(field, key)
        local own = (rule.properties or {})[key]
        if keyword == "properties" then return own == nil or schema.accepts(root, field, own) end
        return own ~= nil or schema.accepts(root, field, argument)
      end)
  end
  return assert(
    some(NO_CHECK, function(name)
      return name == keyword
    end),
    keyword
  )
end

function schema.accepts(root, value, rule)
  if rule == nil then rule = root end
  if type(rule) == "boolean" then return rule end
  for keyword in pairs(rule) do
    if not holds(root, rule, keyword, value) then return false end
  end
  return true
end

return schema
