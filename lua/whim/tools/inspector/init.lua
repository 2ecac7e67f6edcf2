-- Puts a recording and the inspector's source files together as one page.
local escape = require "whim.tools.escape"
local files = require "whim.tools.files"
local json = require "whim.tools.json"
local kinds = require "whim.curve.kinds"
local text = require "whim.support.text"

local inspector = {}

--- More than a page takes with nothing recorded.
inspector.OWN_BYTES = 130000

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
  "marks",
  "claims",
  "trees",
  "flags",
  "main",
}

local folder = files.folder(debug.getinfo(1, "S").source:sub(2))

local function source(name)
  local path = folder .. "/" .. name
  return files.read(path)
    or error("cannot read " .. path .. " (the inspector's files belong beside its Lua; reinstall whim)", 0)
end

-- The script that defines CURVES, for scoring.js.
local function curves_script()
  local lines = { "const CURVES = {" }
  for _, name in ipairs(text.names(kinds)) do
    local kind, names, keys = kinds[name], {}, {}
    for i, key in ipairs(kind.keys) do
      names[i], keys[i] = key[1], { name = key[1], slider = key.slider, above = key.above }
    end
    local formula = kind.formula or "NaN"
    for _, word in ipairs(text.names(kind.types or {})) do
      formula = ('type === "%s" ? %s : %s'):format(word, kind.types[word].formula, formula)
    end
    local line = "  %s: { keys: %s, at: (x, { %s }) => %s },"
    lines[#lines + 1] = line:format(name, json.encode(keys), table.concat(names, ", "), formula)
  end
  return table.concat(lines, "\n") .. "\n};\n"
end

---@param title string
---@param recording table
---@param is_live? boolean whether it asks its server for the rest
---@return string html
function inspector.page(title, recording, is_live)
  local scripts = {}
  for i, name in ipairs(SCRIPTS) do
    scripts[i] = source(name .. ".js")
  end
  scripts[#scripts + 1] = is_live and source "live.js" or nil
  return (
    source("page.html"):gsub("{{(%l+)}}", {
      title = escape.markup(title),
      connect = is_live and "self" or "none",
      style = source "style.css",
      script = curves_script() .. table.concat(scripts, "\n"),
      recording = json.encode(recording),
    })
  )
end

return inspector
