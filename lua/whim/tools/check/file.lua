-- Loads a user's file for `whim check`, and collects its errors and the packages that it makes.
--
-- A Lua file calls whim.package itself, which would stop at the first error. So while the file runs,
-- the constructors are replaced by ones that note every error and hand back a stand-in.
local Source = require "whim.load.source"
local errors = require "whim.tools.check.errors"
local files = require "whim.tools.files"
local loader = require "whim.tools.loader"
local locate = require "whim.load.locate"
local outline = require "whim.load.outline"
local read_json = require "whim.load.json"
local scenario = require "whim.tools.scenario"
local text = require "whim.support.text"
local whim = require "whim"

---@class whim.Findings
---@field packages whim.Package[]
---@field origins string[] the file of each package
---@field errors { file: string, line?: integer, message: string }[]

local file = {}

local DEFINING_KEYS = { "kind", "name", "decisions", "priorities", "entries", "root" }

local documents = {}

local function read_document(path)
  local document = Source.document(path)
  if not path:find "%.lua$" and document.content:find "^%s*[{/]" then read_json(document) end
  outline.of(document)
  return document
end

--- The line of a file that an error or a warning is about, if that can be told.
---@param path string
---@param failure whim.Failure
---@return integer?
function file.line(path, failure)
  documents[path] = documents[path] or { pcall(read_document, path) }
  local ok, document = documents[path][1], documents[path][2]
  local position = ok and locate(document, failure)
  return position and document:line(position) or nil
end

local function note(findings, path, failures)
  for _, failure in ipairs(failures) do
    table.insert(findings.errors, { file = path, line = file.line(path, failure), message = failure.message })
  end
end

local function keep(findings, path, package)
  if text.kind(package) == "package" and not findings.seen[package] then
    findings.seen[package] = true
    table.insert(findings.packages, package)
    table.insert(findings.origins, path)
  end
  return package
end

local function define(findings, path, definition)
  local package, failures = errors(definition)
  note(findings, path, failures)
  return package and keep(findings, path, package)
end

-- Calls `work` with some of whim's functions replaced. Returns what pcall does.
local function intercepting(findings, path, work)
  local real = { package = whim.package, load = whim.load, random = whim.tree.random, require = require }
  ---@cast real table<string, function>
  local inner_path
  local function within(other, run, ...)
    local outer = inner_path
    inner_path = other
    local ok, result = pcall(run, ...)
    inner_path = outer
    if not ok then error(result, 0) end
    return keep(findings, other, result)
  end
  local stand_ins = {}
  function stand_ins.package(definition)
    if inner_path then return keep(findings, inner_path, real.package(definition)) end
    local package = define(findings, path, definition)
    if package then return package end
    package = real.package { name = "?" }
    findings.seen[package] = true
    return package
  end
  function stand_ins.random(definition, ...)
    if inner_path then return real.random(definition, ...) end
    local messages, places = whim.tree.check(definition)
    for i, place in ipairs(places) do
      local failure = { place = "T.random", key = place.key, value = place.value, message = messages[i] }
      note(findings, path, { failure })
    end
    return messages[1] and whim.tree.wait(0) or real.random(definition, ...)
  end
  function stand_ins.load(other, options)
    return within(other, real.load, other, options)
  end
  function stand_ins.require(name)
    return within(files.folder(path) .. "/" .. tostring(name):gsub("%.", "/") .. ".lua", real.require, name)
  end
  local function install(set)
    whim.package, whim.load, whim.tree.random = set.package, set.load, set.random
    rawset(_G, "require", set.require)
  end
  install(stand_ins)
  local ok, problem = pcall(work)
  install(real)
  return ok, problem
end

local function is_definition(value)
  if type(value) ~= "table" then return type(value) ~= "function" end
  for _, key in ipairs(DEFINING_KEYS) do
    if rawget(value, key) ~= nil then return not text.kind(value) end
  end
  return false
end

local function is_bare_package(value)
  return type(value) == "table"
    and (value.kind == "package" or value.kind == nil and not (value.entries or value.root or value.package))
end

local function is_scenario(path, value)
  if ("/" .. path):find "[/\\]scenario%.lua$" then return true end
  return type(value) == "table" and type(rawget(value, "setup")) == "function"
end

local function examine(findings, path, trust)
  if files.is_folder(path) then
    local inside = text.plain((path:gsub("[/\\]+$", "")))
    local message =
      "%s: this folder has no scenario.lua (name its files, as in whim check %s/*.lua %s/*.json)"
    error(message:format(text.plain(path), inside, inside), 0)
  end
  local known = {}
  for i, package in ipairs(findings.packages) do
    known[i] = package
  end
  local source = Source.from_file(whim, path, loader.options(trust, known))
  local value = source.value
  if source.format == "lua" and is_scenario(path, value) then
    scenario.check(text.plain(path), value)
    whim.seed(1)
    return value.setup { seed = 1, ticks = value.ticks or 1, folder = files.folder(path) }
  end
  if source.format == "lua" and not is_definition(value) then return keep(findings, path, value) end
  if not is_bare_package(value) then return keep(findings, path, (source:build())) end
  value.kind = nil
  return define(findings, path, value)
end

---@return whim.Findings
function file.findings()
  return { packages = {}, origins = {}, errors = {}, seen = {} }
end

--- Adds to `findings`. A scenario is set up, so that the packages which it loads are found.
---@param findings whim.Findings
---@param path string a file, or a folder with a scenario.lua
---@param trust? boolean
function file.examine(findings, path, trust)
  path = files.scenario_in(path) or path
  local ok, problem = files.beside(path, intercepting, findings, path, function()
    examine(findings, path, trust)
  end)
  if ok then return end
  local message = tostring(problem)
  local name, line, rest = message:match "^(.-):(%d+): (.*)$"
  local own_name = text.plain(path) .. ": "
  if message:sub(1, #own_name) == own_name then
    name, line, rest = path, nil, message:sub(#own_name + 1)
  end
  table.insert(
    findings.errors,
    { file = name or path, line = tonumber(line or ""), message = rest or message }
  )
end

return file
