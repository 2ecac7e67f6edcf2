-- Makes users' text harmless in JSON, HTML and SVG.
local text = require "whim.support.text"

local escape = {}

local REPLACEMENT = "\239\191\189"
local SEQUENCES = {
  "^[\194-\223][\128-\191]",
  "^\224[\160-\191][\128-\191]",
  "^\237[\128-\159][\128-\191]",
  "^[\225-\236\238\239][\128-\191][\128-\191]",
  "^\240[\144-\191][\128-\191][\128-\191]",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]",
  "^\244[\128-\143][\128-\191][\128-\191]",
}

local function mend(run)
  for _, pattern in ipairs(SEQUENCES) do
    local character = run:match(pattern)
    -- XML forbids U+FFFE and U+FFFF.
    if character and not character:find "^\239\191[\190\191]" then
      return character .. REPLACEMENT:rep(#run - #character)
    end
  end
  return REPLACEMENT:rep(#run)
end

--- Valid UTF-8: one stray byte would make a whole SVG or JSON file unreadable.
---@param words string
---@return string
function escape.utf8(words)
  return (words:gsub("[\128-\255][\128-\191]*", mend))
end

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;" }

--- Text for an element or a quoted attribute of HTML or SVG.
---@param words string
---@return string
function escape.markup(words)
  return (text.plain(escape.utf8(words)):gsub("[&<>\"']", ENTITIES))
end

local SHORT = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\t"] = "\\t" }

local function json_character(character)
  return SHORT[character] or ("\\u%04x"):format(character:byte(-1))
end

--- A JSON string that is also safe inside a script element and on a terminal.
---@param words string
---@return string
function escape.json(words)
  if words:find "^[ !#-;=-Z_-~]*$" then return '"' .. words .. '"' end -- as most are
  words =
    escape.utf8(words):gsub('[%z\1-\31\127"\\<]', json_character):gsub("\194[\128-\159]", json_character)
  return '"' .. words .. '"'
end

return escape
