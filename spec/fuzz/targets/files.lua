-- Mod files in JSON and Lua, with their bytes or their structure spoilt. What loads is then used.
local cjson = require "cjson"
local json = require "spec.support.json"
local judge = require "spec.fuzz.judge"
local probe = require "spec.support.probe"
local scene = require "spec.support.scene"
local shell = require "spec.support.shell"
local spoil = require "spec.fuzz.spoil"
local whim = require "whim"

local pick, random = spoil.pick, math.random

local TOKENS = spoil.words [=[
  { } [ ] , : " ' \ \u \ud800 \u0000 \udc00\ud800 // /* */ null true NaN Infinity - . 1e999 01 0x1 +1 "a":1, [[ ]] [==[ --
  --[[ = ; ( ) .. ... # function end return nil whim. whim.package require"x" setmetatable( error() “ ” é {"kind":
]=]
for _, token in ipairs {
  "\n",
  "\r",
  "\r\n",
  "\t",
  "\0",
  "\27Lua",
  "\194\160",
  "\239\187\191",
  " while true do end ",
} do
  TOKENS[#TOKENS + 1] = token
end

local JSON_FILES, LUA_FILES = { shell.read "examples/modding/mods/fishing.json" }, {}
for _, name in ipairs(json.FIXTURES) do
  JSON_FILES[#JSON_FILES + 1] = shell.read("spec/fixtures/mods/" .. name .. ".json")
end
for name in
  ("modding/mods/tall_tales village/packages/tavern village/packages/loot village/packages/captain"):gmatch "%S+"
do
  LUA_FILES[#LUA_FILES + 1] = shell.read("examples/" .. name .. ".lua")
end

local GUARD = whim.load "spec/fixtures/mods/package.json"
-- Spoilt Lua is run only in the sandbox.
local SANDBOX = whim.backend == "c" and { instructions = 1e6, memory = 2 ^ 24 }

local function restructure(content)
  local value = cjson.decode((content:gsub("//[^\n]*", ""):gsub(",(%s*[]}])", "%1")))
  for _ = 1, pick { 1, 1, 2, 4 } do
    value = spoil.value(value, spoil.datum)
  end
  local ok, written = pcall(json.write, value)
  return ok and written or content
end

-- Most changes to bytes break the syntax. One that swaps a word for another gets further.
local function reword(content)
  local first, last = content:find("%f[%w_][%w_.]+", random(#content))
  if not first then return content end
  local word = random(2) == 1 and content:match("%f[%w_][%w_.]+", random(#content))
    or pick { "nil", "{}", "0/0", "1e999", "-1", "whim", "false" }
  return content:sub(1, first - 1) .. word .. content:sub(last + 1)
end

local function encode(content)
  local way = random(24)
  if way == 1 then return "\255\254" .. content:gsub(".", "%0\0") end
  if way == 2 then return "\254\255" .. content:gsub(".", "\0%0") end
  if way == 3 then return "\239\187\191" .. content:gsub("\n", "\r\n") end
  return content
end

local function any_action()
  return function()
    return true
  end
end

return function()
  local is_lua = SANDBOX and random(3) == 1
  local content, way = pick(is_lua and LUA_FILES or JSON_FILES), random(3)
  if way > 1 then content = (is_lua or random(4) == 1) and reword(content) or restructure(content) end
  content = encode(content)
  if way == 1 then content = spoil.text(content, TOKENS) end
  judge.note(content)
  local name = SANDBOX and pick { "mod", is_lua and "mod.lua" or "mod.json" } or "mod.json"
  local ok, result =
    judge.count(pcall(whim.load_string, content, { name = name, packages = { GUARD }, sandbox = SANDBOX }))
  if ok then
    local s = scene.new()
    s.actions = setmetatable({}, { __index = any_action })
    s.agent.awake, s.agent.enemies, s.agent.brave, s.world.hour, s.world.luck = true, s.foes, true, 18, 1
    ok, result = pcall(probe.use, result, s)
  elseif result:sub(1, #name + 1) ~= name .. ":" then
    judge.find("the file is not named in: " .. result)
  end
  if not ok then judge.message(result, is_lua) end
end
