-- Writes JSON with one value a line, and lists the values in a definition, for specs that spoil each.
local cjson = require "cjson"
local shell = require "spec.support.shell"
local values = require "spec.support.values"

local json = {}

json.FIXTURES = { "package", "patch", "weighted", "loot", "tree", "resources", "cases" }

function json.fixture(name)
  return cjson.decode(shell.read("spec/fixtures/mods/" .. name .. ".json"))
end

--- Returns the text, and the line of each value by its table and key.
function json.write(root)
  local lines, line_of = {}, {}
  local function write(value, before, after)
    if type(value) ~= "table" then return table.insert(lines, before .. cjson.encode(value) .. after) end
    local keys, is_list = values.keys(value), value[1] ~= nil
    table.insert(lines, before .. (is_list and "[" or "{"))
    line_of[value] = {}
    for i, key in ipairs(keys) do
      line_of[value][key] = #lines + 1
      write(value[key], is_list and "" or cjson.encode(key) .. ": ", i < #keys and "," or "")
    end
    table.insert(lines, (is_list and "]" or "}") .. after)
  end
  write(root, "", "")
  return table.concat(lines, "\n"), line_of
end

--- Calls `visit(holder, key, path)` for every value under `root`. It may change one, and put it back.
function json.each(root, visit, path)
  for _, key in ipairs(values.keys(root)) do
    local here = (path and path .. "." or "") .. key
    visit(root, key, here)
    if type(root[key]) == "table" then json.each(root[key], visit, here) end
  end
end

return json
