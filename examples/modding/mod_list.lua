-- Keeps a list of mods loaded, and loads them again when a file changes.
local whim = require "whim"

local ModList = {}
ModList.__index = ModList

-- A patch takes the place of the package that it changes.
local function load_in_order(files, texts)
  local packages, positions = {}, {}
  for i, file in ipairs(files) do
    local package = whim.load_string(texts[i], { name = file, packages = packages, sandbox = true })
    positions[package.name] = positions[package.name] or #packages + 1
    packages[positions[package.name]] = package
  end
  return packages
end

local function read_all(self)
  local texts = {}
  for i, file in ipairs(self.files) do
    texts[i] = self.read(file)
  end
  return texts
end

--- `read(file)` gives a file's text.
function ModList.new(files, read)
  local self = setmetatable({ files = files, read = read }, ModList)
  self.texts = read_all(self)
  self.packages = load_in_order(files, self.texts)
  return self
end

-- Every file is loaded again, since a patch holds a copy of what it patched.
local function reload(self)
  for i, package in ipairs(load_in_order(self.files, self.texts)) do
    self.packages[i] = whim.reload(self.packages[i], package)
  end
end

--- Returns news, if a file has changed. A broken one changes nothing.
function ModList:refresh()
  local old = table.concat(self.texts)
  self.texts = read_all(self)
  if table.concat(self.texts) == old then return nil end
  local ok, problem = pcall(reload, self)
  return ok and "Reloaded the mods." or "Kept the old mods. " .. problem
end

return ModList
