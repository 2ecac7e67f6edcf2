-- Saves, as they come back from a file.
local cjson = require "cjson"
local shell = require "spec.support.shell"

local saves = {}

function saves.through_json(data)
  return cjson.decode(cjson.encode(data))
end

function saves.fixture(name)
  return cjson.decode(shell.read("spec/fixtures/saves/" .. name .. ".json"))
end

return saves
