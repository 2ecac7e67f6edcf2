-- Loads the files named on a command line, where a patch changes a package that was named before it.
local Source = require "whim.load.source"
local files = require "whim.tools.files"
local packages = require "whim.package.class"
local text = require "whim.support.text"
local whim = require "whim"

local loader = {}

--- What a file defines.
---@param source whim.File opened with the packages that came before it
---@return any
---@return whim.Package? patched the package that it takes the place of
function loader.build(source)
  local value = source.value
  local wanted = type(value) == "table" and rawget(value, "kind") == "patch" and rawget(value, "package")
  if type(wanted) ~= "string" then return source:build() end
  local names, patched = {}, nil
  for i, package in ipairs(source._packages) do
    names[i] = packages.contents(package).name
    if names[i] == wanted then patched = package end
  end
  if patched then return source:build(), patched end
  local hint = text.nearest(wanted, names) and text.hint(wanted, names)
    or " (name the package's file first, then the patch)"
  error(source:locate(("patch: package %s is not loaded%s"):format(text.quote(wanted), hint)), 0)
end

local function load(path, known, build)
  return build(Source.from_file(whim, path, { packages = known }), path)
end

--- Gives a `value` to each subject that has a `path`. A patch is merged into its package's subject.
---@param subjects { path?: string, value?: any }[]
---@param build fun(source: whim.File, path: string): any, whim.Package? `loader.build`, or one that calls it
---@return { path?: string, value: any }[]
function loader.load_all(subjects, build)
  local loaded = {}
  for _, subject in ipairs(subjects) do
    local known, position, patched = {}, {}, nil
    for i, earlier in ipairs(loaded) do
      if text.kind(earlier.value) == "package" then
        known[#known + 1], position[earlier.value] = earlier.value, i
      end
    end
    if subject.path then
      subject.value, patched = files.beside(subject.path, load, subject.path, known, build)
    end
    loaded[position[patched] or #loaded + 1] = subject
  end
  return loaded
end

return loader
