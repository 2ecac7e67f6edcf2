-- Whole files, with errors that name them.
local text = require "whim.support.text"

local files = {}

--- Whether a file that is there is of the kind that is to be written.
---@alias whim.FileKind fun(content: string, path: string): any

---@type whim.FileKind
function files.is_picture(content, path)
  return path:lower():find "%.svg$" or content:find "^<svg xmlns"
end

---@type whim.FileKind
function files.is_page(content, path)
  return path:lower():find "%.html?$" or content:find '^<!doctype html>%s*<html lang="en">'
end

--- A file's bytes, if it can be read.
---@param path string
---@return string?
function files.read(path)
  local file = io.open(path, "rb")
  local content = file and file:read "*a"
  if file then file:close() end
  return content
end

local function check(path, problem)
  if problem then
    error(("cannot write %s: %s"):format(text.plain(path), problem:match ".*: (.*)" or problem), 0)
  end
end

-- Returns what went wrong, if anything did.
local function fill(content, file, problem)
  if not file then return problem end
  local _, write_problem = file:write(content)
  local _, close_problem = file:close()
  return write_problem or close_problem
end

-- It goes by content, which is the same under any spelling of a path and through any link.
local function is_source(path, content, inputs, is_own)
  for _, input in ipairs(inputs) do
    if files.read(input) == content then return true end
  end
  return not is_own(content, path)
end

--- Raises unless a page, a picture or a patch can be written to `path`, and harm no source file. The function that it
--- returns writes all of the content, or leaves what was there.
---@param path string
---@param inputs string[] the files that it is made from
---@param is_own whim.FileKind
---@return fun(content: string)
function files.output(path, inputs, is_own)
  local old, problem, code = io.open(path, "r+b")
  check(path, code ~= 2 and problem) -- 2 is "no such file"
  -- A pipe, a device or an empty file has nothing to lose, and a device must not be replaced.
  local size = old and (old:seek "end" or 0)
  if size == 0 or old and (path:find "^/dev/std" or path:find "^/dev/fd/") then
    return function(content)
      problem = fill(content, old)
      if problem and size == 0 then fill("", io.open(path, "w+b")) end
      check(path, problem)
    end
  end
  if old then old:close() end
  local is_taken = old and is_source(path, files.read(path) or "", inputs, is_own)
  check(path, is_taken and "it is a source file, which would be lost (choose another name)")
  local draft = path .. ".whim-draft"
  local function write(content)
    os.remove(draft)
    return fill(content, io.open(draft, "wb"))
  end
  check(path, write "")
  os.remove(draft)
  return function(content)
    problem = write(content)
    -- Windows renames over nothing.
    if not problem and package.config:sub(1, 1) == "\\" then os.remove(path) end
    problem = problem or select(2, os.rename(draft, path))
    os.remove(draft)
    check(path, problem)
  end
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

--- The scenario.lua of a folder, if `path` is a folder that has one.
---@param path string
---@return string?
function files.scenario_in(path)
  local inside = path:gsub("[/\\]+$", "") .. "/scenario.lua"
  return files.read(inside) and inside
end

return files
