-- The `whim` that a sandboxed mod sees: what makes definitions, and nothing that all mods share.
local check_size = require "whim.sandbox.size"
local handles = require "whim.sandbox.handles"
local text = require "whim.support.text"

local interface = {}

local open = handles.open

--- A copy of a definition, with whim's objects in place of their handles. Params are left alone,
--- since the mod gets them back, and so are tables that have metatables.
---@param value any
---@param copies? table<table, table>
---@return any
function interface.open_definition(value, copies)
  if type(value) ~= "table" or getmetatable(value) ~= nil then
    return text.kind(open(value)) and open(value) or value
  end
  copies = copies or {}
  local copy = copies[value]
  if copy then return copy end
  copy = {}
  copies[value] = copy
  for key, field in next, value do
    copy[key] = key == "params" and field or interface.open_definition(field, copies)
  end
  return copy
end

-- A shallow copy in which the fields under `keys` are opened, if they are of one kind.
local function open_fields(fields, kind, keys)
  if type(fields) ~= "table" or getmetatable(fields) ~= nil then return fields end
  local copy = {}
  for key, field in next, fields do
    copy[key] = keys[key] and text.kind(open(field)) == kind and open(field) or field
  end
  return copy
end

local function open_options(options)
  return open_fields(options, "rng", { rng = true })
end

--- Picks give items back, so only nested tables are opened, which picks go through.
---@param entries any
---@return any
function interface.open_entries(entries)
  if type(entries) ~= "table" or getmetatable(entries) ~= nil then return entries end
  local copy = {}
  for key, entry in next, entries do
    copy[key] = open_fields(entry, "weighted", { true, item = true })
  end
  return copy
end

local function each(opener, count, first, ...)
  if count > 0 then return opener(first), each(opener, count - 1, ...) end
end

local function offer(box, make, opener)
  local function make_opened(...)
    return (check_size((make(each(opener, math.min(select("#", ...), 4), ...)))))
  end
  return box:guard(function(...)
    return box.handles:hide(box:trust(make_opened, ...))
  end)
end

---@param box whim.Box
---@param whim whim the host's
---@return table
function interface.new(box, whim)
  local own = { version = whim.version, backend = whim.backend, tree = {}, filter = {} }
  for _, name in ipairs { "package", "patch", "curve", "resources" } do
    own[name] = offer(box, whim[name], interface.open_definition)
  end
  for _, name in ipairs { "rng", "noise", "drift", "walk" } do
    own[name] = offer(box, whim[name], open_options)
  end
  own.weighted = offer(box, whim.weighted, interface.open_entries)
  for name, make in pairs(whim.tree) do
    if name ~= "check" then own.tree[name] = offer(box, make, interface.open_definition) end
  end
  for name, make in pairs(whim.filter) do
    own.filter[name] = offer(box, make, open_options)
  end
  return setmetatable(own, {
    __index = box:guard(function(_, name)
      error(("whim.%s is not available in the sandbox"):format(text.plain(tostring(name))), 2)
    end),
  })
end

return interface
