-- whim's objects lead to their classes and to each other, which all mods share. So a mod gets a
-- handle instead: an empty table that offers a few methods, and hides the object in its metatable.
local text = require "whim.support.text"

---@class whim.Handles
---@field _box whim.Box
---@field _made table<table, table> by object, while the mod keeps it
---@field _methods table<string, table> by kind
local Handles = {}
Handles.__index = Handles

local getmetatable, rawget, type = getmetatable, rawget, type

-- The methods on offer. A number is the position of an argument that may be a handle; no other is
-- opened, since the method might give it back. `opaque` hides a result that is whim's own table.
local METHODS = {
  brain = {
    current = true,
    finish = true,
    force = true,
    emit = true,
    add_package = 1,
    remove_package = 1,
    add_priority = "opaque",
    remove_priority = 1,
  },
  curve = { map = true },
  drift = { at = true },
  filter = { next = true },
  noise = { at = true },
  rng = {
    random = true,
    chance = true,
    normal = true,
    bounded_normal = true,
    scatter = true,
    shuffle = true,
    sample = true,
    split = true,
    pick = true,
  },
  walk = { at = true, pin = true },
  weighted = { pick = 1, pick_many = 2, take = 2, set = true, chance = true, chances = true },
}

local OBJECT = {}

-- What a crowd's callbacks get for a brain is one to a mod.
local function kind_of(value)
  local kind = text.kind(value)
  return kind == "crowd member" and "brain" or kind
end

--- What a handle stands for; any other value is returned as it is.
---@param value any
---@return any
local function open(value)
  local metatable = type(value) == "table" and getmetatable(value)
  return type(metatable) == "table" and rawget(metatable, OBJECT) or value
end

local function new_handle(self, object, metatable)
  metatable[OBJECT] = object
  local handle = setmetatable({}, metatable)
  self._made[object] = handle
  return handle
end

local function hide_first(self, opaque, first, ...)
  if opaque and type(first) == "table" then return self._made[first] or new_handle(self, first, {}) end
  return self:hide(first), ...
end

local function call_method(object, name, position, ...)
  local first, second, third = ...
  if position == 1 then return object[name](object, open(first), second, third) end
  if position == 2 then return object[name](object, first, open(second), third) end
  return object[name](object, ...)
end

local function methods_of(self, kind)
  local methods, box = self._methods[kind], self._box
  if methods then return methods end
  methods = {}
  for name, rule in pairs(METHODS[kind] or {}) do
    methods[name] = box:guard(function(handle, ...)
      local object = open(handle)
      if object == handle or kind_of(object) ~= kind then
        error(("%s:%s: call it with a colon, as %s:%s(...)"):format(kind, name, kind, name), 2)
      end
      return hide_first(self, rule == "opaque", box:trust(call_method, object, name, rule, ...))
    end)
  end
  self._methods[kind] = methods
  return methods
end

--- A handle for one of whim's objects; any other value is returned as it is.
---@param value any
---@return any
function Handles:hide(value)
  local kind = kind_of(value)
  if not kind then return value end
  local handle = self._made[value]
  if handle then return handle end
  local metatable = { __index = methods_of(self, kind) }
  if kind == "curve" then
    metatable.__call = self._box:guard(function(_, x)
      return self._box:trust(getmetatable(value).__call, value, x)
    end)
  end
  return new_handle(self, value, metatable)
end

local function is_run(value)
  return type(value) == "table"
    and type(rawget(value, "dt")) == "number"
    and rawget(value, "now") ~= nil
    and text.kind(rawget(value, "rng")) == "rng"
end

--- As `hide`, but an action's `run` gives a view, through which its brain and generator are handles.
---@param value any
---@return any
function Handles:hide_run(value)
  if not is_run(value) then return self:hide(value) end
  return self._made[value]
    or new_handle(self, value, {
      __index = function(_, key)
        local field = value[key]
        return (key == "brain" or key == "rng") and self:hide(field) or field
      end,
      __newindex = function(_, key, field)
        if key == "brain" or key == "rng" or key == "now" or key == "dt" then
          error(("run.%s is whim's to set (choose another name)"):format(key), 2)
        end
        value[key] = field
      end,
    })
end

return {
  open = open,
  is_run = is_run,
  kind_of = kind_of,
  ---@param box whim.Box
  ---@return whim.Handles
  new = function(box)
    return setmetatable({ _box = box, _made = setmetatable({}, { __mode = "kv" }), _methods = {} }, Handles)
  end,
}
