-- Loads the files named on a command line, where a patch changes a package that was named before it.
local Document = require "whim.load.document"
local Source = require "whim.load.source"
local arguments = require "whim.tools.arguments"
local files = require "whim.tools.files"
local functions = require "whim.package.functions"
local merge = require "whim.support.merge"
local read_json = require "whim.load.json"
local sandbox = require "whim.sandbox"
local text = require "whim.support.text"
local whim = require "whim"

local loader = {}

local search_path, loaded_at_start = package.path, merge(package.loaded)

--- Lets `require` find the modules beside a user's file before any others, and forget those of the last file,
--- whose folder may use the same names.
---@param path string
function loader.enter(path)
  local folder = files.folder(path)
  package.path = ("%s/?.lua;%s/?/init.lua;%s"):format(folder, folder, search_path)
  for name in pairs(package.loaded) do
    if not (loaded_at_start[name] or name:find "^whim%.") then package.loaded[name] = nil end
  end
end

--- The options of `whim.load` for a command: limits, where they can be enforced, unless --trust is given.
---@param trust? boolean
---@return whim.LoadOptions
function loader.options(trust)
  return { trusted = trust, sandbox = not (trust or sandbox.lack()), functions = functions.ABSENT }
end

--- Reads a file. From now on `print` does nothing, so that it cannot spoil the command's output.
---@param path string
---@param trust? boolean
---@param earlier any[] a patch may name the packages among these
---@return whim.File
function loader.read(path, trust, earlier)
  local known = {}
  for _, value in ipairs(earlier) do
    known[#known + 1] = text.kind(value) == "package" and value or nil
  end
  rawset(_G, "print", function() end)
  loader.enter(path)
  return Source.from_file(whim, path, merge(loader.options(trust), { packages = known }))
end

--- Adds what a file defines to `earlier`. A patch takes the place of its package.
---@param earlier any[]
---@param source whim.File
---@return any
function loader.build(earlier, source)
  local value, base = source:build()
  local position = 1
  while earlier[position] and earlier[position] ~= base do
    position = position + 1
  end
  earlier[position] = value
  return value
end

--- Loads packages, their patches, and last a file of cases.
---@param paths string[]
---@param trust? boolean
---@return whim.Package[]
---@return whim.Cases
function loader.with_cases(paths, trust)
  local loaded = {}
  for i, path in ipairs(paths) do
    local value = loader.build(loaded, loader.read(path, trust, loaded))
    if text.kind(value) ~= (i < #paths and "package" or "cases") then
      local message = "%s defines %s (name the packages and their patches first, and the cases last)"
      if text.kind(value) == "cases" then
        message = "%s defines %s (name only one file of cases, and name it last)"
      end
      arguments.misuse(message, text.plain(path), text.show(value))
    end
  end
  local cases = table.remove(loaded)
  return loaded, cases
end

--- The value of an option that is JSON, or @FILE; an empty table if it is not given.
---@param name string
---@param word? string
---@return any
function loader.object(name, word)
  if not word then return {} end
  local is_file = word:sub(1, 1) == "@"
  local document = is_file and Source.document(word:sub(2)) or Document.new("--" .. name, word)
  local ok, result = pcall(read_json, document)
  if ok then return result end
  if is_file then error(result, 0) end
  arguments.misuse("%s", (tostring(result):gsub("^(%-%-%l+):1:", "%1:")))
end

--- An error, with the way out if it comes from those limits.
---@param message string
---@return string
function loader.advise(message)
  return (message:gsub("(the sandbox's [^\n]*)", "%1 (--trust lifts the limits)", 1))
end

return loader
