-- A file that has been read: its definition, and what is needed to say where a fault in it lies.
local Document = require "whim.load.document"
local build = require "whim.load.build"
local functions = require "whim.package.functions"
local host = require "whim.support.host"
local limits = require "whim.support.limits"
local locate = require "whim.load.locate"
local marks = require "whim.sandbox.marks"
local outline = require "whim.load.outline"
local read_json = require "whim.load.json"
local sandbox = require "whim.sandbox"
local script = require "whim.script"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.LoadOptions
---@field format? "lua"|"json" by the extension or the first character, unless given
---@field name? string what errors call the file
---@field packages? table[] those that a patch may name
---@field functions? table<string, function> those whose names a package may list
---@field trusted? boolean gives the file all the rights of the host
---@field sandbox? boolean|whim.SandboxLimits adds limits of time and memory to a Lua file

---@class whim.File
---@field name string
---@field format "lua"|"json"
---@field value any the definition, or the object that a Lua file built
---@field _document whim.Document
---@field _packages table[]
---@field _functions table<string, function>
---@field _trusted boolean
---@field _limits? whim.SandboxLimits
---@field _box? whim.Box of a Lua file that is not trusted
local Source = {}
Source.__index = Source

local OPTIONS = { "format", "functions", "name", "packages", "sandbox", "trusted" }
local FORMATS = { "lua", "json" }
local EXTENSIONS = { lua = "lua", json = "json", jsonc = "json" }
local ONLY_ASCII =
  ' (Lua takes only plain quotes and spaces, and a key with letters outside ASCII as ["key"])'

local function format_of(name)
  return EXTENSIONS[(name:match "%.([A-Za-z]*)$" or ""):lower()]
end

-- A file that has only its options so far.
local function new(place, options, path)
  options = validate.keys(place, options == nil and {} or options, OPTIONS, "the options")
  local self = setmetatable({
    name = options.name == nil and (path or "(string)") or validate.name(place, "name", options.name),
    _packages = validate.list(place, "packages", options.packages),
    _functions = validate.optional(place, "functions", options.functions, "table") or {},
    _trusted = validate.boolean(place, "trusted", options.trusted, false),
    _limits = sandbox.limits(place, options.sandbox),
  }, Source)
  for i, package in ipairs(self._packages) do
    validate.object(place, ("entry %d of packages"):format(i), package, "package")
  end
  if self._trusted and self._limits then validate.fail(place, "give trusted or sandbox, not both") end
  self.format = options.format ~= nil and validate.word(place, "format", options.format, FORMATS)
    or format_of(path or "")
    or format_of(self.name)
  return self
end

--- `message`, starting with the file's name once, and a line where one can be told.
---@param message any
---@return string
function Source:locate(message)
  local failure, line = validate.failure(message), nil
  message = type(message) == "string" and text.lines(message) or "the file raised " .. text.show(message)
  for _, name in ipairs { self.name, self.format == "lua" and script.short_name(self._document) or nil } do
    local number, rest = message:match("^:?([0-9]*): (.*)", #name + 1)
    if rest and message:sub(1, #name) == name then
      line, message = tonumber(number) or line, rest
    end
  end
  -- Lua's own line is that of the whole call, so a part of the definition is closer.
  local position = failure and locate(self._document, failure)
  if failure and position then
    line = self._document:line(position)
    local written, meant = self._document:decimal_comma(position)
    if written and type(failure.key) == "number" then
      message = ("%s; if %s has a decimal comma, write %s"):format(message, written, meant)
    end
  end
  return ("%s%s: %s"):format(self.name, line and ":" .. line or "", message)
end

function Source:_try(work, ...)
  local ok, first, second = functions.supplying(self._functions, work, ...)
  if not ok then error(self:locate(first), 0) end
  return first, second
end
validate.loader = select(2, host.frame(1))

function Source:_run(whim)
  -- A trusted file reads the host's globals, and keeps its own to itself. In whim.lua, only this `require`
  -- finds whim.
  local globals, prepare = setmetatable({ whim = whim, require = require }, { __index = _G }), nil
  if not self._trusted then
    globals, prepare, self._box = sandbox.new(self._document, whim, self._limits)
  end
  local chunk, problem = script.compile(self._document, globals)
  if not chunk then
    local foreign = tostring(problem):find "near '<?\\[12][0-9][0-9]"
      or tostring(problem):find "near '[\128-\255]"
    error(self:locate(problem) .. (foreign and ONLY_ASCII or ""), 0)
  end
  if not outline.screen(self._document) then outline.of(self._document) end
  local value, second = self:_try(prepare and prepare(chunk) or chunk)
  if type(second) == "table" then
    self._document:fail(nil, "the file returns two things (give each a file of its own)")
  end
  return value
end

local function build_marked(self)
  local object, base = build(self.value, self.name, self._packages)
  if not self._trusted then marks.add(object, self.name, self._box and self._box.most_nodes, base) end
  return object, base
end

--- The package, or whatever else the file defines.
---@return any
---@return whim.Package? base what it is a patch of
function Source:build()
  local object, base = self:_try(self._box and self._box.trusted(build_marked) or build_marked, self)
  if text.kind(object) == "cases" then object._document = self._document end
  return object, base
end

--- The text of a file. Every file that whim reads comes through here.
---@param path string
---@param name? string what errors call it
---@return whim.Document
function Source.document(path, name)
  if not (host.io and host.io.open) then
    validate.fail("whim.load", "this host has no io library (read the file, and call whim.load_string)")
  end
  local file, problem = host.io.open(path, "rb")
  local bytes
  if file then
    bytes, problem = file:read(limits.file_bytes + 1)
    file:close()
  end
  if problem then
    error(text.plain(path .. ": cannot read the file: " .. (problem:match ".*: (.*)" or problem)), 0)
  end
  return Document.new(name or path, bytes or "")
end

local function read(self, whim, document)
  self.name, self._document = document.name, document
  self.format = self.format or document.content:find "^[ \n\t]*[{[/]" and "json" or "lua"
  if self.format == "json" then
    self.value = read_json(document)
  else
    self.value = self:_run(whim)
  end
  return self
end

---@param whim whim what a Lua file gets by that name
---@param content string
---@param options? whim.LoadOptions
---@return whim.File
function Source.from_text(whim, content, options)
  if type(content) ~= "string" then validate.refuse("whim.load_string", "the text", "a string", content) end
  local self = new("whim.load_string", options)
  return read(self, whim, Document.new(self.name, content))
end

---@param whim whim what a Lua file gets by that name
---@param path string
---@param options? whim.LoadOptions
---@return whim.File
function Source.from_file(whim, path, options)
  local self = new("whim.load", options, validate.name("whim.load", "the path", path))
  return read(self, whim, Source.document(path, self.name))
end

return Source
