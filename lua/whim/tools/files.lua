-- Whole files, with errors that name them.
local text = require "whim.support.text"

local files = {}

local function reason(path, message)
  message = tostring(message)
  return message:sub(1, #path + 2) == path .. ": " and message:sub(#path + 3) or message
end

--- A file's content, or nil and why not.
---@param path string
---@return string?
---@return string?
function files.read(path)
  local file, content, problem
  file, problem = io.open(path, "rb")
  if file then
    content, problem = file:read "*a"
    file:close()
  end
  if content then return content end
  return nil, ("cannot read %s: %s"):format(text.plain(path), reason(path, problem))
end

---@param path string
---@param content string
function files.write(path, content)
  local file, problem = io.open(path, "wb")
  if file then
    local _, write_problem = file:write(content)
    local _, close_problem = file:close()
    problem = write_problem or close_problem
  end
  if problem then error(("cannot write %s: %s"):format(text.plain(path), reason(path, problem)), 0) end
end

--- Always false on Windows, which opens no folder.
---@param path string
---@return boolean
function files.is_folder(path)
  local inside = path ~= "" and io.open(path .. "/.", "rb")
  if inside then inside:close() end
  return inside and not files.read(path) or false
end

--- The folder that holds a file.
---@param path string
---@return string
function files.folder(path)
  return path:match "^(.+)[/\\]" or path:match "^[/\\]" or "."
end

--- Lets `require` find the modules beside a user's file, before any others.
---@param folder string
function files.search_first(folder)
  package.path = ("%s/?.lua;%s/?/init.lua;%s"):format(folder, folder, package.path)
end

--- Calls `work(...)` as if the file at `path` were the only one loaded: `require` looks in its folder,
--- and forgets what it found there afterwards, since another folder may use the same names.
---@param path string
---@param work function
---@param ... any
---@return any
---@return any
function files.beside(path, work, ...)
  local folder, search_path, loaded = files.folder(path), package.path, {}
  for name in pairs(package.loaded) do
    loaded[name] = true
  end
  files.search_first(folder)
  local ok, result, second = pcall(work, ...)
  package.path = search_path
  for name in pairs(package.loaded) do
    if not loaded[name] and files.read(("%s/%s.lua"):format(folder, (name:gsub("%.", "/")))) then
      package.loaded[name] = nil
    end
  end
  if not ok then error(result, 0) end
  return result, second
end

--- The scenario.lua of a folder, if `path` is a folder that has one.
---@param path string
---@return string?
function files.scenario_in(path)
  local inside = path:gsub("[/\\]+$", "") .. "/scenario.lua"
  return files.read(inside) and inside
end

return files
