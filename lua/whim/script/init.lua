-- Compiles Lua files, for the loader and the sandbox.
local script = {}

local setfenv, loadstring = rawget(_G, "setfenv"), rawget(_G, "loadstring")

--- Lua shortens a long name in its messages, and this is what it makes of a document's.
---@param document whim.Document
---@return string
function script.short_name(document)
  local _, message = (loadstring or load)("?", "@" .. document.name)
  return tostring(message):match "^(.*):1: " or document.name
end

--- Takes source text only: `encoding.normalize` has refused bytecode, for the Luas that cannot.
---@param document whim.Document
---@param source string
---@param globals table
---@return function? chunk
---@return string? problem
function script.compile(document, source, globals)
  if not (loadstring or load) then document:fail(nil, "this host cannot compile Lua (use a JSON file)") end
  if not setfenv then return load(source, "@" .. document.name, "t", globals) end
  local chunk, problem = (loadstring or load)(source, "@" .. document.name)
  return chunk and setfenv(chunk, globals), problem
end

--- The globals of a trusted file: it reads the host's and `whim`, and keeps its own to itself.
---@param whim whim
---@return table
function script.globals(whim)
  -- In whim.lua, only this `require` finds whim.
  return setmetatable({ whim = whim, require = require }, { __index = _G })
end

return script
