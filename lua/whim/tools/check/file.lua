-- Loads users' files for `whim check`, and collects their errors and the packages that they make.
--
-- A Lua file calls whim.package itself, which would stop at the first error. So for the rest of the process,
-- the constructors are replaced by ones that note every error and hand back a stand-in.
local Source = require "whim.load.source"
local errors = require "whim.tools.check.errors"
local files = require "whim.tools.files"
local loader = require "whim.tools.loader"
local locate = require "whim.load.locate"
local read_json = require "whim.load.json"
local scenario = require "whim.tools.scenario"
local text = require "whim.support.text"
local whim = require "whim"

---@class whim.FileProblem
---@field file string
---@field line? integer
---@field severity "error"|"warning"
---@field kind string
---@field message string

local file = {
  ---@type whim.Package[]
  packages = {},
  ---@type table<whim.Package, string|false> the file of each; false for a stand-in
  origins = {},
  ---@type whim.FileProblem[]
  problems = {},
}

local DEFINING_KEYS = { "kind", "name", "decisions", "priorities", "entries", "pools", "root", "cases" }

-- The file that was named, and the one that it is loading, if any.
local named, inner
local documents, failures_of = {}, {}

local function line_of(path, failure)
  if not documents[path] then
    local document = Source.document(path)
    if not path:find "%.lua$" and document.content:find "^%s*[{/]" then read_json(document) end
    documents[path] = document
  end
  return documents[path]:line(assert(locate(documents[path], failure)))
end

--- Adds an error or a warning.
---@param path string
---@param failure whim.Failure|whim.Warning|{ message: string }
---@param line? integer
function file.note(path, failure, line)
  local kind = failure.kind or "error"
  local severity = kind == "error" and kind or "warning"
  local problem = { file = path, line = line, severity = severity, kind = kind, message = failure.message }
  file.problems[#file.problems + 1], failures_of[problem] = problem, failure.place and failure
end

--- Gives each problem its line, if that can be told. It waits until now, so that no mod is charged for it.
function file.find_lines()
  for problem, failure in pairs(failures_of) do
    local found, line = pcall(line_of, problem.file, failure)
    problem.line = found and line or nil
  end
end

local function keep(package)
  if text.kind(package) == "package" and file.origins[package] == nil then
    file.packages[#file.packages + 1], file.origins[package] = package, inner or named
  end
  return package
end

local function within(other, run, ...)
  local outer = inner
  inner = other
  local ok, result = pcall(run, ...)
  keep(result)
  inner = outer
  return not ok and error(result, 0) or result
end

local real_package, real_load, real_random, real_require = whim.package, whim.load, whim.tree.random, require

local function define(definition)
  if inner then return keep(real_package(definition)) end
  local package, failures = errors(definition)
  for _, failure in ipairs(failures) do
    file.note(named, failure)
  end
  if package then return keep(package) end
  package = real_package { name = "?" }
  file.origins[package] = false
  return package
end

local function random(definition, ...)
  if inner then return real_random(definition, ...) end
  local messages, places = whim.tree.check(definition)
  for i, place in ipairs(places) do
    file.note(named, { place = "T.random", key = place.key, value = place.value, message = messages[i] })
  end
  return messages[1] and whim.tree.wait(0) or real_random(definition, ...)
end

local function load(path, options)
  return within(path, real_load, path, options)
end

local function require_beside(name)
  return within(files.folder(named) .. "/" .. tostring(name):gsub("%.", "/") .. ".lua", real_require, name)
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
    and (
      value.kind == "package"
      or value.kind == nil
        and not (value.entries or value.pools or value.root or value.package or value.cases)
    )
end

local function is_scenario(path, value)
  if ("/" .. path):find "[/\\]scenario%.lua$" then return true end
  return type(value) == "table" and type(rawget(value, "setup")) == "function"
end

local function examine(path, trust)
  if files.is_folder(path) then
    local inside = text.plain((path:gsub("[/\\]+$", "")))
    local message = "this folder has no scenario.lua (name its files, as in whim check %s/*.lua %s/*.json)"
    error(message:format(inside, inside), 0)
  end
  local source = loader.read(path, trust, file.packages)
  local value = source.value
  if source.format == "lua" and is_scenario(path, value) then
    scenario.check(text.plain(path), value)
    whim.seed(1)
    return value.setup { seed = 1, ticks = value.ticks or 1, folder = files.folder(path) }
  end
  if source.format == "lua" and not is_definition(value) then return keep(value) end
  if not is_bare_package(value) then return keep((source:build())) end
  value.kind = nil
  return define(value)
end

--- Adds to the packages and the problems. A scenario is set up, so that the packages which it loads are found.
---@param path string a file, or a folder with a scenario.lua
---@param trust? boolean
function file.examine(path, trust)
  whim.package, whim.load, whim.tree.random = define, load, random
  rawset(_G, "require", require_beside)
  named = files.scenario_in(path) or path
  local ok, problem = pcall(examine, named, trust)
  if ok then return end
  local message, own_name = loader.advise(tostring(problem)), text.plain(named) .. ": "
  if message:sub(1, #own_name) == own_name then
    return file.note(named, { message = message:sub(#own_name + 1) })
  end
  local name, line, rest = message:match "^(.-):(%d+): (.*)$"
  file.note(name or named, { message = rest or message }, tonumber(line or ""))
end

return file
