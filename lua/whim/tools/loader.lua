-- Loads the files named on a command line, where a patch changes a package that was named before it.
local Source = require "whim.load.source"
local files = require "whim.tools.files"
local sandbox = require "whim.sandbox"
local text = require "whim.support.text"
local whim = require "whim"

local loader = {}

--- The options of `whim.load` for a command: limits, where they can be enforced, unless --trust is given.
---@param trust? boolean
---@param packages? whim.Package[]
---@return whim.LoadOptions
function loader.options(trust, packages)
  return { packages = packages, trusted = trust, sandbox = not (trust or sandbox.lack()) }
end

--- An error, with the way out if it comes from those limits.
---@param message string
---@return string
function loader.advise(message)
  return (message:gsub("(the sandbox's [^\n]*)", "%1 (--trust lifts the limits)", 1))
end

--- Gives a `value` to each subject that has a `path`. A patch is merged into its package's subject.
---@param subjects { path?: string, value?: any }[]
---@param trust? boolean
---@param build fun(source: whim.File): any, whim.Package? as `source:build()`
---@return { path?: string, value: any }[]
function loader.load_all(subjects, trust, build)
  local loaded = {}
  for _, subject in ipairs(subjects) do
    local known, position, patched = {}, {}, nil
    for i, earlier in ipairs(loaded) do
      if text.kind(earlier.value) == "package" then
        known[#known + 1], position[earlier.value] = earlier.value, i
      end
    end
    if subject.path then
      subject.value, patched = files.beside(subject.path, function()
        return build(Source.from_file(whim, subject.path, loader.options(trust, known)))
      end)
    end
    loaded[position[patched] or #loaded + 1] = subject
  end
  return loaded
end

return loader
