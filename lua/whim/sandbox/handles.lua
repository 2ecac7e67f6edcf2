-- whim's objects lead to their classes and to each other, which all mods share. So a mod gets a handle
-- instead: an empty table that offers the public methods and fields, and hides the object in its metatable.
local decision = require "whim.package.decision"
local host = require "whim.support.host"
local refuse = require("whim.sandbox.globals").refuse
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local getmetatable, kind_of, open, select, type = getmetatable, text.kind, validate.open, select, type

local BRAINS = { brain = true, ["crowd member"] = true }
-- The rest of a brain's methods could give out what it holds.
local BRAIN_METHODS = {}
for name in
  (
    "think update current finish force emit wake stop explain why_not"
    .. " add_package remove_package add_priority remove_priority"
  ):gmatch "%S+"
do
  BRAIN_METHODS[name] = true
end
local RUN_FIELDS = { brain = true, rng = true, now = true, dt = true }

-- A definition's values go by their keys. Under these the keys are names, and the values go by the key given.
local BY_NAME = {
  on = "on",
  actions = "on",
  decisions = "",
  considerations = "",
  inputs = "",
  nodes = "",
  values = "",
  claim = "",
  functions = "",
}
-- These are the game's data, which keeps its identity, and which the mod gets back.
local DATA = { params = true, agent = true, target = true, world = true, entries = true }

-- These hold nothing that whim calls with an object of its own, or looks behind a handle for.
local FLAT = { tags = true, range = true }

-- The keys of functions that whim hands a `run` or a brain.
local CALLBACKS = { on = true }
for _, key in ipairs(decision.CALLBACKS) do
  CALLBACKS[key] = true
end

local SCALAR = { string = true, number = true }

local function key_under(key, name)
  return BY_NAME[key] or type(name) == "number" and key or name
end

-- Whether a function could read a third argument. Lua 5.1 cannot tell.
local function takes_run(work)
  local about = host.getinfo and host.getinfo(work, "u")
  return not (about and about.isvararg == false and about.nparams < 3)
end

local function pairs_of_view(view)
  local fields = {}
  for key in next, getmetatable(view).run do
    fields[key] = view[key]
  end
  return next, fields, nil
end

local function length_of_view(view)
  return #getmetatable(view).run
end

local function open_each(...)
  if select("#", ...) > 0 then return open((...)), open_each(select(2, ...)) end
end

--- What passes between one mod and whim.
---@class whim.Handles
---@field hide fun(value: any, is_own?: boolean): any a handle for one of whim's objects; any other value as it is
---@field definition fun(value: any, key?: string): any a copy of what the mod wrote, for whim to build

---@param box whim.Box
---@return whim.Handles
return function(box)
  local made = setmetatable({}, { __mode = "kv" })
  local hide, definition

  local function new_handle(object, metatable)
    metatable.__whim_object = object
    local handle = setmetatable({}, metatable)
    made[object] = handle
    return handle
  end

  local function hide_first(first, ...)
    if type(first) ~= "table" then return first, ... end
    return hide(first), ...
  end

  local function method(handle, kind, name)
    local object = open(handle)
    local work = box.trusted(object[name])
    return function(self, ...)
      if self ~= handle then
        error(("%s:%s: call it with a colon, as %s:%s(...)"):format(kind, name, kind, name), 2)
      end
      -- An index gives back what it was given, so a handle must stay a handle.
      if kind == "index" then return hide_first(work(object, ...)) end
      local a, b, c = ...
      if type(a) ~= "table" and type(b) ~= "table" and type(c) ~= "table" then
        return hide_first(work(object, ...))
      end
      if name == "start" then return hide_first(work(object, definition(a))) end
      if name == "add_priority" then return new_handle(work(object, ...), {}) end
      -- A brain gives its other arguments to the mod's inputs, as targets.
      if BRAINS[kind] then return hide_first(work(object, open(a), select(2, ...))) end
      return hide_first(work(object, open_each(...)))
    end
  end

  local function refuse_change(_, key)
    refuse(("setting %s on one of whim's objects"):format(text.show(key)))
  end

  function hide(value, is_own)
    if type(value) ~= "table" then return value end
    local handle = made[value]
    local kind = not handle and kind_of(value)
    if not kind then return handle or value end
    local methods = setmetatable({}, {
      __index = function(known, key)
        -- `sample` in an expression looks for a map's cells here. They lead nowhere else.
        if kind == "map" and key == "_core" then return value._core end
        if kind == "index" and type(key) == "number" then return hide(value[key]) end
        if type(key) ~= "string" or key:sub(1, 1) == "_" then return nil end
        local field = value[key]
        if type(field) == "function" then
          local rewinds = kind == "rng" and key == "restore" and not is_own
          if rewinds or BRAINS[kind] and not BRAIN_METHODS[key] then refuse(kind .. ":" .. key) end
          known[key] = method(handle, kind, key)
          return known[key]
        end
        if type(field) == "table" and not (DATA[key] or kind_of(field)) then refuse(kind .. "." .. key) end
        return hide(field)
      end,
    })
    local class, metatable = getmetatable(value), { __index = methods, __newindex = refuse_change }
    for _, event in ipairs { "__call", "__len", "__tostring" } do
      local work = rawget(class, event) and box.trusted(class[event])
      metatable[event] = work and function(_, x)
        return work(value, x)
      end
    end
    handle = new_handle(value, metatable)
    return handle
  end

  -- An action's `run` holds a brain and a generator, so the mod sees it through a view.
  local function new_view(run)
    local function read(_, key)
      if key == "rng" or key == "brain" then return hide(run[key]) end
      return run[key]
    end
    local function write(_, key, field)
      if RUN_FIELDS[key] then error(("run.%s is whim's to set (choose another name)"):format(key), 2) end
      run[key] = field
    end
    local view = setmetatable(
      {},
      { __index = read, __newindex = write, __pairs = pairs_of_view, __len = length_of_view, run = run }
    )
    made[run] = view
    return view
  end

  local function with_handles(work, key)
    if key == "on" then
      return function(brain, data)
        return work(hide(brain), data)
      end
    end
    if not takes_run(work) then return work end
    return function(agent, target, run)
      return work(agent, target, made[run] or type(run) == "table" and new_view(run) or run)
    end
  end

  -- `key` is what the value stands under. The entries of a list stand under the list's key.
  local function copy_of(value, key, copies, kind)
    if kind == "function" then return CALLBACKS[key] and with_handles(value, key) or value end
    if kind ~= "table" or DATA[key] then return value end
    local is_plain = getmetatable(value) == nil
    if is_plain and FLAT[key] then return value end
    if not is_plain and kind_of(open(value)) then return open(value) end
    local group = (BY_NAME[key] or CALLBACKS[key]) and key or ""
    local known = copies[group] or {}
    if known[value] then return known[value] end
    local copy = {}
    copies[group], known[value] = known, copy
    for name, field in next, value do
      kind = type(field)
      copy[name] = SCALAR[kind] and field or copy_of(field, key_under(key, name), copies, kind)
    end
    if is_plain then return copy end
    return setmetatable(copy, {
      __index = function(_, name)
        local field = value[name]
        return copy_of(field, key_under(key, name), copies, type(field))
      end,
    })
  end

  function definition(value, key)
    return copy_of(value, key or "", {}, type(value))
  end

  return { hide = hide, definition = definition }
end
