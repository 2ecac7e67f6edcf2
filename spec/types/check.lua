-- Type-checks the docs' Lua samples and samples.lua as a user's editor would, with lua/ as a library.
-- Run it from the root of the checkout, with lua-language-server on the PATH.
local pages = require "spec.support.pages"
local shell = require "spec.support.shell"

local ROOT = shell.run("pwd"):match "[^\n]+"
local SAMPLES = "spec/types/samples.lua"

-- The samples stay on their own lines, so that a diagnostic's line is the page's.
local function only_code(source, wanted)
  local parts, from = {}, 1
  for _, sample in ipairs(pages.samples(source)) do
    if sample.file == wanted then
      parts[#parts + 1] = source:sub(from, sample.position - 1):gsub("[^\n]+", "") .. sample.code
      from = sample.position + #sample.code
    end
  end
  return table.concat(parts)
end

local files, origins = {}, {}
local function add(origin, code)
  origins[#origins + 1] = origin
  files[#origins .. ".lua"] = code
end

add(SAMPLES, shell.read(SAMPLES))
for _, path in ipairs(pages.paths()) do
  local source = shell.read(path)
  add(path, only_code(source, nil))
  for _, sample in ipairs(pages.samples(source)) do
    if sample.file then add(path, only_code(source, sample.file)) end
  end
end
files[".luarc.json"] = ([[{ "runtime.version": "Lua 5.4", "workspace.library": [%q],
  "workspace.checkThirdParty": false }]]):format(ROOT .. "/lua")

local expected, number = {}, 0
for line in files["1.lua"]:gmatch "(.-)\n" do
  number = number + 1
  local code = line:match "%-%- flagged: ([%l-]+)$"
  if code then expected[#expected + 1] = ("%s:%d: %s"):format(SAMPLES, number, code) end
end

local output
shell.with_files(files, function(folder)
  local command = "lua-language-server --check %s --checklevel Warning --logpath %s/log --metapath %s"
  output = shell.run(command:format(folder, folder, shell.quote(ROOT .. "/build/luals/meta")))
end)

local wanted, found, problems = {}, {}, {}
for _, key in ipairs(expected) do
  wanted[key] = true
end
local DIAGNOSTIC = "(%d+)%.lua:(%d+):%d+ %[%a+%] (.-) %(([%l-]+)%)\n"
for index, line, message, code in output:gsub("\27%[[%d;]*m", ""):gmatch(DIAGNOSTIC) do
  local key = ("%s:%s: %s"):format(origins[tonumber(index)], line, code)
  found[key] = true
  if not wanted[key] then problems[#problems + 1] = key .. ": " .. message end
end
for _, key in ipairs(expected) do
  if not found[key] then problems[#problems + 1] = key .. " was expected, and is not flagged" end
end
if not next(found) then print(output) end
for _, problem in ipairs(problems) do
  print(problem)
end
os.exit(#problems == 0 and 0 or 1)
