local cjson = require "cjson"
local expect = require "spec.support.expect"
local schema = require "spec.support.schema"
local shell = require "spec.support.shell"
local whim = require "whim"

local JSON = [[{ "name": "p", "decisions": [
  { "name": "idle", "weight": 0.5 },
  { "name": "sing", "weight": 2, "enabled": false }
] }]]

local function choice(package)
  local name, _, score = whim.brain({ packages = { package } }):think(0)
  return { name, score }
end

describe("a decision with enabled = false", function()
  it("is left out, in Lua and in JSON", function()
    assert.same({ "idle", 0.5 }, choice(whim.package(cjson.decode(JSON))))
    assert.same({ "idle", 0.5 }, choice(whim.load_string(JSON)))
  end)

  it("is switched on and off by patches, and keeps its keys", function()
    local on = whim.patch(whim.load_string(JSON), { sing = { enabled = true } })
    assert.same({ "sing", 2 }, choice(on))
    local patch = '{ "kind": "patch", "package": "p", "decisions": { "sing": { "enabled": false } } }'
    local off = whim.load_string(patch, { packages = { on } })
    assert.same({ "idle", 0.5 }, choice(off))
    assert.same({ "sing", 2 }, choice(whim.patch(off, { sing = { enabled = true } })))
  end)

  it("serves as a base for others, which are enabled", function()
    local heir = whim.patch(whim.load_string(JSON), { chant = { from = "sing" } })
    assert.same({ "chant", 2 }, choice(heir))
    assert.same({ "chant", 2 }, choice(whim.patch(heir, {})))
  end)

  it("is still checked, and takes no condition", function()
    for keys, message in pairs {
      [{ enabled = false, weight = -1 }] = "weight must be",
      [{ enabled = "agent.awake" }] = 'for a condition, write "when"',
    } do
      keys.name = "sing"
      expect.error(function()
        whim.package { name = "p", decisions = { keys } }
      end, message)
    end
  end)

  it("cannot hide a mod's action from the check of names", function()
    local mod = whim.load_string((JSON:gsub('"weight": 2', '"action": "make_admin"')))
    local Player = { make_admin = print }
    Player.__index = Player
    expect.error(function()
      whim.brain { packages = { whim.patch(mod, { sing = { enabled = true } }) }, actions = Player }
    end, "make_admin", "a whole class")
  end)

  it("is known to the JSON Schema", function()
    local rules = cjson.decode(shell.read "docs/whim.schema.json")
    assert.is_true(schema.accepts(rules, cjson.decode(JSON)))
    assert.is_false(schema.accepts(rules, cjson.decode((JSON:gsub("false", '"no"')))))
  end)
end)
