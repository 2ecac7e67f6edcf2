-- Checks what users pass in. Every message reads `place: what is wrong (the fix)`, after the file
-- and line of the user's call where Lua can tell them. A place is a string or a path (path.lua).
local host = require "whim.support.host"
local limits = require "whim.support.limits"
local order = require "whim.support.order"
local text = require "whim.support.text"

local validate = {}

local NONE = {}

local getmetatable, huge, pairs, type = getmetatable, math.huge, pairs, type
local own_source = host.frame(1) or ""
local own_folder = own_source:match "^(.*)support[/\\]validate%.lua$" or own_source

--- Where whim.load runs files. In whim.lua each module is one line, and no file name tells it from the rest.
---@type string|false|nil
validate.loader = false

--- `whim` itself, which arrives as an argument when `whim.brain` is written `whim:brain`.
---@type table|false
validate.module = false

local function users_line()
  -- Without `debug`, Lua gives only shortened names, which tell one file from the rest, but not a folder.
  for level = 3, (host.getinfo or own_folder == own_source) and 400 or 0 do
    local source, line = host.frame(level)
    if not source then break end
    if source:sub(1, #own_folder) ~= own_folder then
      if line then return line end
    elseif line == validate.loader or source:find("^load[/\\]", #own_folder + 1) then
      break -- whim.load names the file, which a tail call hid from the stack
    end
  end
  return ""
end

--- What an error is about.
---@class whim.Failure
---@field place whim.Where
---@field key? any the key at fault, in the table at that place
---@field value? any what was given
---@field message? string without the file and line

-- Users get errors as strings, so the last one's parts are kept beside it.
local last_raised, last_failure

-- Only what a file can spell out is kept, so that no object of the game's stays alive.
local function spelled(value)
  if type(value) == "string" or type(value) == "number" or type(value) == "boolean" then return value end
end

--- The parts of an error that has just been caught, if whim raised it.
---@param raised any
---@return whim.Failure?
function validate.failure(raised)
  return raised == last_raised and last_failure or nil
end

--- As `fail`, with the key or the value at fault, by which the loader finds the line.
---@param place whim.Where
---@param key any
---@param value any
---@param message string
---@param ... any
function validate.blame(place, key, value, message, ...)
  message = place .. ": " .. message:format(...)
  last_failure = { place = place, key = spelled(key), value = spelled(value), message = message }
  last_raised = users_line() .. message
  error(last_raised, 0)
end

local blame = validate.blame

--- Raises. The arguments after `message` fill it in as string.format does.
---@param place whim.Where such as `whim.map` or `decision "flee", consideration 1`
---@param message string
---@param ... any
function validate.fail(place, message, ...)
  blame(place, nil, nil, message, ...)
end

local fail = validate.fail

local function refuse_colon(place, value)
  if value and rawequal(value, validate.module) then
    fail(place, "whim itself was passed (call its functions with a dot, not a colon)")
  end
end

--- Raises `name must be <wanted>, not <value>`.
---@param place whim.Where
---@param name string
---@param wanted string
---@param value any
function validate.refuse(place, name, wanted, value)
  refuse_colon(place, value)
  if value == nil then fail(place, "%s is missing; it must be %s", name, wanted) end
  local digits = type(value) == "string" and wanted:find "number" and value or ""
  local hint = tonumber(digits) and " (remove the quotes)" or ""
  if digits:find "^%-?%d+,%d+$" then
    hint = (" (write %s, with a decimal point and no quotes)"):format((digits:gsub(",", ".")))
  end
  blame(place, name, value, "%s must be %s, not %s%s", name, wanted, text.show(value), hint)
end

local refuse = validate.refuse

---@class whim.NumberRule
---@field default? number what nil stands for; without one, nil is refused
---@field min? number
---@field above? number
---@field max? number
---@field whole? boolean

local function wanted_number(rule)
  local wanted = rule.whole and "a whole number" or "a number"
  if rule.min and rule.max then
    return ("%s from %s to %s"):format(wanted, text.number(rule.min, "%.16g"), text.number(rule.max, "%.16g"))
  end
  if rule.min then return ("%s of at least %s"):format(wanted, text.number(rule.min)) end
  if rule.above then wanted = ("%s above %s"):format(wanted, text.number(rule.above)) end
  if rule.max then return ("%s, at most %s"):format(wanted, text.number(rule.max, "%.16g")) end
  return (rule.above or rule.whole) and wanted or "a finite number"
end

--- A finite number.
---@param place whim.Where
---@param name string
---@param value any
---@param rule? whim.NumberRule
---@return number
function validate.number(place, name, value, rule)
  rule = rule or NONE
  if value == nil and rule.default then return rule.default end
  if
    type(value) ~= "number"
    or not (value > (rule.above or -huge) and value < huge)
    or value < (rule.min or -huge)
    or value > (rule.max or huge)
    or (rule.whole and value % 1 ~= 0)
  then
    refuse(place, name, wanted_number(rule), value)
  end
  return rule.whole and math.floor(value) or value
end

---@param place whim.Where
---@param name string
---@param value any
---@param default boolean
---@return boolean
function validate.boolean(place, name, value, default)
  if value == nil then return default end
  if type(value) ~= "boolean" then refuse(place, name, "true or false", value) end
  return value
end

--- A string that is not empty.
---@param place whim.Where
---@param name string
---@param value any
---@return string
function validate.name(place, name, value)
  if type(value) ~= "string" or value == "" then refuse(place, name, "a string that is not empty", value) end
  return value
end

--- Nil, or a value of one Lua type.
---@generic T
---@param place whim.Where
---@param name string
---@param value T
---@param wanted type
---@return T
function validate.optional(place, name, value, wanted)
  if value ~= nil and type(value) ~= wanted then refuse(place, name, "a " .. wanted, value) end
  return value
end

--- A table that is not one of whim's own objects.
---@param place whim.Where
---@param name string
---@param value any
---@param wanted string
---@return table
function validate.table(place, name, value, wanted)
  if type(value) ~= "table" or getmetatable(value) and text.kind(value) then
    refuse(place, name, wanted, value)
  end
  return value
end

--- A function, or the name of one.
---@param place whim.Where
---@param name string
---@param value any
---@param wanted string
---@return function|string
function validate.callback(place, name, value, wanted)
  if type(value) ~= "function" and (type(value) ~= "string" or value == "") then
    refuse(place, name, wanted, value)
  end
  return value
end

--- Raises if something is nested too deeply.
---@param place whim.Where
---@param depth integer
---@param subject string such as "the tree is"
---@param fix? string
function validate.depth(place, depth, subject, fix)
  if depth <= limits.nesting then return end
  fail(
    place,
    "%s nested deeper than the limit of %d%s",
    subject,
    limits.nesting,
    fix and " (" .. fix .. ")" or ""
  )
end

--- One of a few words.
---@param place whim.Where
---@param name string
---@param value any
---@param words string[]
---@param default? string
---@return string
function validate.word(place, name, value, words, default)
  if value == nil and default then return default end
  for i = 1, #words do
    if value == words[i] then return value end
  end
  if type(value) ~= "string" then refuse(place, name, text.choices(words), value) end
  blame(place, name, value, "unknown %s %s%s", name, text.quote(value), text.hint(value, words))
  return value
end

--- The object behind a handle, which is what a loaded file has of it. Any other value is returned as it is.
---@param value any
---@return any
function validate.open(value)
  local metatable = type(value) == "table" and getmetatable(value)
  return type(metatable) == "table" and rawget(metatable, "__whim_object") or value
end

--- One of whim's own objects, given as itself or by a handle.
---@param place whim.Where
---@param name string
---@param value any
---@param kind string as `text.kind` gives it
---@return any
function validate.object(place, name, value, kind)
  value = validate.open(value)
  if text.kind(value) ~= kind then refuse(place, name, "made by whim." .. kind, value) end
  return value
end

--- Refuses an argument after the last that a call takes.
---@param place whim.Where
---@param extra any
function validate.no_more(place, extra)
  if extra ~= nil then fail(place, "%s is an argument too many (remove it)", text.show(extra)) end
end

--- Catches `object.method()` written for `object:method()`, and an argument too many.
---@param place string such as "rng:random"
---@param self any
---@param class table
---@param extra? any the argument after the method's last
function validate.self(place, self, class, extra)
  local found = getmetatable(self)
  if found ~= class and not (type(found) == "table" and rawget(found, "_stands_for") == class) then
    fail(place, "call it with a colon, as %s(...)", place)
  end
  if extra ~= nil then validate.no_more(place, extra) end
end

--- A table with no keys but `known`, and the positions 1 to `positions`.
---@param place whim.Where
---@param definition any
---@param known string[]
---@param what? string what it defines, such as "a logistic curve"
---@param positions? number 0 unless given
---@param advice? table<string, string> the fix for keys that are no typo, but belong elsewhere or go by another name
---@return table
function validate.keys(place, definition, known, what, positions, advice)
  if type(definition) ~= "table" or getmetatable(definition) and text.kind(definition) then
    refuse(place, what or "the argument", "a table", definition)
  end
  local unknown
  for key in pairs(definition) do
    local i = 1
    while key ~= known[i] and known[i] do
      i = i + 1
    end
    if not (known[i] or type(key) == "number" and key >= 1 and key <= (positions or 0) and key % 1 == 0) then
      unknown = unknown or {}
      unknown[key] = true
    end
  end
  if unknown then
    refuse_colon(place, definition)
    local keys, stray = order.keys(unknown)
    local key, owner = keys[1] or stray, what and " for " .. what or ""
    if type(key) == "number" then
      local value = definition[key]
      blame(
        place,
        key,
        value,
        "%s has no key%s; write key = value%s",
        text.show(value),
        owner,
        text.hint(value, known)
      )
    end
    local hint = advice and advice[key] and (" (%s)"):format(advice[key]) or text.hint(key, known)
    blame(place, key, definition[key], "unknown key %s%s%s", text.show(key), owner, hint)
  end
  return definition
end

--- The keys, in order, of a plain table that is keyed by names or numbers.
---@param place whim.Where
---@param name string
---@param value any
---@return any[]
function validate.map(place, name, value)
  local keys, stray = order.keys(validate.table(place, name, value, "a table"))
  if stray ~= nil then blame(place, name, nil, "%s cannot be a key of %s", text.show(stray), name) end
  return keys
end

local function check_positions(place, name, value, count)
  for key in pairs(value) do
    if type(key) ~= "number" or key < 1 or key % 1 ~= 0 then
      local message = "%s must be a list, but has the key %s (is a pair of braces missing?)"
      blame(place, name, nil, message, name, text.show(text.names(value)[1] or key))
    end
  end
  for i = 1, count do
    if value[i] == nil then
      blame(place, name, nil, "entry %d of %s is nil (is a variable misspelt?)", i, name)
    end
  end
end

--- An array with no gaps and no named keys. Nil is an empty one.
---@param place whim.Where
---@param name string
---@param value any
---@param limit? integer the most entries allowed
---@return any[]
function validate.list(place, name, value, limit)
  if value == nil then return {} end
  if type(value) ~= "table" or getmetatable(value) and text.kind(value) then
    refuse(place, name, "a list in braces", value)
  end
  local count, in_order = 0, true
  for key in pairs(value) do
    count = count + 1
    in_order = in_order and key == count
  end
  if not in_order then check_positions(place, name, value, count) end
  if limit and count > limit then
    blame(place, name, nil, "%s has more entries than the limit of %d (remove some)", name, limit)
  end
  return value
end

--- The length of a `list` that may be too long to read through at every call. Lua gives a list's own keys
--- first and in order, so any other shows at one end. A nil in the middle is for the caller to notice.
---@param place whim.Where
---@param name string
---@param value any
---@return integer
function validate.long_list(place, name, value)
  if type(value) ~= "table" then refuse(place, name, "a list in braces", value) end
  local count = #value
  local last = count > 3 and count - 2 or 1
  local key = next(value) == 1 and rawget(value, last) ~= nil and last ---@type any
  while key == last do
    key, last = next(value, key), last + 1
  end
  if key ~= nil or last ~= count + 1 then
    validate.list(place, name, value)
    if rawget(value, 1) == nil and value[1] ~= nil then
      fail(place, "%s is a proxy (copy its entries to a plain list)", name)
    end
  end
  return count
end

--- A `list` of tables that each hold their own name, which people write as the table's key.
---@param place whim.Where
---@param name string
---@param value any
---@param limit? integer
---@return any[]
function validate.named_list(place, name, value, limit)
  local keys = type(value) == "table" and value[1] == nil and not text.kind(value) and text.names(value)
    or NONE
  local by_name = #keys > 0
  for _, key in ipairs(keys) do
    by_name = by_name and type(value[key]) == "table" and value[key][1] == nil
  end
  if by_name then
    local message = "%s must be a list, but has the key %s (write { name = %s, ... } in the list)"
    blame(place, name, nil, message, name, text.quote(keys[1]), text.quote(keys[1]))
  end
  return validate.list(place, name, value, limit)
end

--- The last position in a definition. Unlike `#`, it sees past a nil, so that the nil is reported.
---@param definition table
---@return integer
function validate.last_position(definition)
  local last = 0
  -- Counted first, since Debian 12's LuaJIT now and then compiles the second loop so that it misses some.
  while rawget(definition, last + 1) ~= nil do
    last = last + 1
  end
  for key in pairs(definition) do
    if type(key) == "number" and key > last and key < 2 ^ 31 and key % 1 == 0 then last = key end
  end
  return last
end

--- A value that may be given by position or by name.
---@param place whim.Where
---@param entry table
---@param position integer
---@param key string
---@return any
function validate.either(place, entry, position, key)
  if entry[position] == nil then return entry[key] end
  if entry[key] ~= nil then validate.fail(place, "the %s is given twice, by position and by name", key) end
  return entry[position]
end

--- The name in `"name"`, `{ "name", ... }` or `{ kind = "name", ... }`, and the table of keys.
---@param place whim.Where
---@param what string such as "curve"
---@param spec any
---@param names string[]
---@return string name
---@return table keys
function validate.kind(place, what, spec, names)
  if type(spec) ~= "table" then return validate.word(place, what, spec, names), {} end
  if spec[1] ~= nil and spec.kind ~= nil then
    fail(place, "give the %s's name first or as kind, not both", what)
  end
  if spec[1] == nil and spec.kind == nil then
    refuse_colon(place, spec)
    local message = 'a %s starts with its name, as in { %s, ... }, or gives it as "kind"%s'
    local typo = text.nearest("kind", text.names(spec))
    local hint = typo and (' (is %s meant to be "kind"?)'):format(text.quote(typo)) or ""
    blame(place, typo, spec[typo], message, what, text.quote(names[1]), hint)
  end
  return validate.word(place, what, spec.kind or spec[1], names), spec
end

--- The envelope of saved data: `{ whim = kind, version = n, ... }`.
---@param place whim.Where
---@param data any
---@param kind string
---@param newest integer the version that `save` writes
---@return integer version
function validate.save(place, data, kind, newest)
  if type(data) ~= "table" or type(data.whim) ~= "string" then
    refuse(place, "the data", "a table that save returned", data)
  end
  if data.whim ~= kind then
    fail(place, "this is a save of %s, not of %s", text.quote(data.whim), text.quote(kind))
  end
  local version = validate.number(place, "the save's version", data.version, { whole = true, min = 1 })
  if version > newest then
    fail(
      place,
      "the save has format version %s, and this whim reads up to %d (upgrade whim)",
      text.number(version),
      newest
    )
  end
  return version --[[@as integer]]
end

return validate
