-- A file that has been read: its definition, and what is needed to say where a fault in it lies.
local Document = require "whim.load.document"
local build = require "whim.load.build"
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
---@field trusted? boolean gives the file all the rights of the host
---@field sandbox? boolean|whim.SandboxLimits adds limits of time and memory to a Lua file

---@class whim.File
---@field name string
---@field format "lua"|"json"
---@field value any the definition, or the object that a Lua file built
---@field _document whim.Document
---@field _outline? whim.Outline
---@field _packages table[]
---@field _trusted boolean
---@field _box? whim.Box of a Lua file that is not trusted
local Source = {}
Source.__index = Source

local OPTIONS = { "format", "name", "packages", "sandbox", "trusted" }
local FORMATS = { "lua", "json" }
local EXTENSIONS = { lua = "lua", json = "json", jsonc = "json" }
local ONLY_ASCII =
  ' (Lua takes only plain quotes and spaces, and a key with letters outside ASCII as ["key"])'

local function read_options(place, options, name)
  options = validate.keys(place, options == nil and {} or options, OPTIONS, "the options")
  local packages = validate.list(place, "packages", options.packages)
  for i, package in ipairs(packages) do
    validate.object(place, ("entry %d of packages"):format(i), package, "package")
  end
  if options.name ~= nil then name = validate.name(place, "name", options.name) end
  local format = options.format ~= nil and validate.word(place, "format", options.format, FORMATS)
  local trusted = validate.boolean(place, "trusted", options.trusted, false)
  if trusted and options.sandbox then validate.fail(place, "give trusted or sandbox, not both") end
  return {
    name = name,
    format = format,
    packages = packages,
    trusted = trusted,
    limits = sandbox.limits(place, options.sandbox),
  }
end

local function format_of(name)
  return EXTENSIONS[name:match("%.([A-Za-z]*)$") and name:match("[A-Za-z]*$"):lower()]
end

--- `message`, starting with the file's name once, and a line where one can be told.
---@param message any
---@return string
function Source:locate(message)
  local failure, line = self._outline and validate.failure(message), nil
  message = type(message) == "string" and text.lines(message) or "the file raised " .. text.show(message)
  for _, name in ipairs { self.name, self.format == "lua" and script.short_name(self._document) or nil } do
    local number, rest = message:match("^:?([0-9]*): (.*)", #name + 1)
    if rest and message:sub(1, #name) == name then
      line, message = tonumber(number) or line, rest
    end
  end
  -- Lua's own line is that of the whole call, so a part of the definition is closer.
  local position = failure and locate(self._document, self._outline, failure)
  if position then
    line = self._document:line(position)
    local written, meant = self._document:decimal_comma(position)
    if written and type(failure.key) == "number" then
      message = ("%s; if %s has a decimal comma, write %s"):format(message, written, meant)
    end
  end
  return ("%s%s: %s"):format(self.name, line and ":" .. line or "", message)
end

function Source:_try(work, ...)
  local ok, result = pcall(work, ...)
  if not ok then error(self:locate(result), 0) end
  return result
end
validate.loader = Source._try

local function call(chunk)
  return chunk()
end

function Source:_run(whim, options)
  local document = self._document
  -- A trusted file reads the host's globals, and keeps its own to itself. In whim.lua, only this `require`
  -- finds whim.
  local globals, run = setmetatable({ whim = whim, require = require }, { __index = _G }), call
  if not options.trusted then
    globals, run, self._box = sandbox.new(document, whim, options.limits)
  end
  local chunk, problem = script.compile(document, globals)
  if not chunk then
    local foreign = tostring(problem):find "near '<?\\[12][0-9][0-9]"
      or tostring(problem):find "near '[\128-\255]"
    error(self:locate(problem) .. (foreign and ONLY_ASCII or ""), 0)
  end
  self._outline = outline.lua(document)
  return self:_try(function()
    local value, second = run(chunk)
    if type(second) == "table" then error("the file returns two things (give each a file of its own)", 0) end
    return value
  end)
end

--- The package, or whatever else the file defines.
---@return any
---@return whim.Package? base what it is a patch of
function Source:build()
  local box, base = self._box, nil
  local function work()
    local object
    object, base = build(self.value, self.name, self._packages)
    return self._trusted and object or marks.add(object, self.name, box and box.most_nodes, base)
  end
  local object = self:_try(box and box.trusted(work) or work)
  return object, base
end

--- The text of a file. Every file that whim reads comes through here.
---@param path string
---@param name? string what errors call it
---@return whim.Document
function Source.document(path, name)
  if not (io and io.open) then
    validate.fail("whim.load", "this host has no io library (read the file, and call whim.load_string)")
  end
  local file, problem = io.open(path, "rb")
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

local function read(whim, options, document)
  local self = setmetatable(
    { name = document.name, _document = document, _packages = options.packages, _trusted = options.trusted },
    Source
  )
  self.format = options.format
    or format_of(options.name)
    or document.content:find "^[ \n\t]*[{[/]" and "json"
    or "lua"
  if self.format == "json" then
    self.value, self._outline = read_json(document)
  else
    self.value = self:_run(whim, options)
  end
  return self
end

---@param whim whim what a Lua file gets by that name
---@param content string
---@param options? whim.LoadOptions
---@return whim.File
function Source.from_text(whim, content, options)
  if type(content) ~= "string" then validate.refuse("whim.load_string", "the text", "a string", content) end
  local settings = read_options("whim.load_string", options, "(string)")
  return read(whim, settings, Document.new(settings.name, content))
end

---@param whim whim what a Lua file gets by that name
---@param path string
---@param options? whim.LoadOptions
---@return whim.File
function Source.from_file(whim, path, options)
  local settings = read_options("whim.load", options, validate.name("whim.load", "the path", path))
  settings.format = settings.format or format_of(path)
  return read(whim, settings, Source.document(path, settings.name))
end

return Source
