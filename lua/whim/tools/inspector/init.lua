-- Puts a recording and the inspector's source files together as one page.
local escape = require "whim.tools.escape"
local files = require "whim.tools.files"
local json = require "whim.tools.json"

local inspector = {}

--- More than a page takes with nothing recorded.
inspector.OWN_BYTES = 100000

-- They share one scope, and each uses what those before it define.
local SCRIPTS = {
  "track",
  "scoring",
  "recording",
  "view",
  "tuning",
  "timeline",
  "world",
  "editor",
  "options",
  "trees",
  "flags",
  "main",
}

local folder = files.folder(debug.getinfo(1, "S").source:sub(2))

local function source(name)
  local content, problem = files.read(folder .. "/" .. name)
  return content or error(problem .. " (the inspector's files belong beside its Lua; reinstall whim)", 0)
end

---@param title string
---@param recording table
---@return string html
function inspector.page(title, recording)
  local scripts = {}
  for i, name in ipairs(SCRIPTS) do
    scripts[i] = source(name .. ".js")
  end
  return (
    source("page.html"):gsub("{{(%l+)}}", {
      title = escape.markup(title),
      style = source "style.css",
      script = table.concat(scripts, "\n"),
      recording = json.encode(recording),
    })
  )
end

return inspector
