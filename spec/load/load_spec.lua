local expect = require "spec.support.expect"
local shell = require "spec.support.shell"
local whim = require "whim"

local LUA = [[return whim.package { name = "p", decisions = { { name = "a", weight = 2 } } }]]
local JSON = [[{ "name": "p", "decisions": [{ "name": "a", "weight": 2 }] }]]

local function fixture(name, options)
  return whim.load("spec/fixtures/mods/" .. name .. ".json", options)
end

local function choice(package)
  return { whim.brain({ packages = { package } }):think(0) }
end

local function refuses(content, options, ...)
  expect.error(function()
    whim.load_string(content, options)
  end, ...)
end

describe("whim.load", function()
  it("tells the format by option, extension or first character", function()
    local files =
      { ["a.lua"] = LUA, ["a.JSON"] = JSON, ["b.txt"] = "// a note\n" .. JSON, c = LUA, ["d.lua"] = JSON }
    shell.with_files(files, function(folder)
      for name in pairs(files) do
        local package = whim.load(folder .. "/" .. name, { format = name == "d.lua" and "json" or nil })
        assert.same({ "a", nil, 2 }, choice(package), name)
      end
    end)
  end)

  it("never runs a file that is said to be JSON", function()
    refuses(LUA, { format = "json" }, "expected a definition in braces")
    refuses(LUA, { name = "mod.json" }, "mod.json:1: expected a definition in braces")
  end)

  it("takes a bare definition from Lua, and keeps the file's globals to itself", function()
    local package =
      whim.load_string [[leak = 2; return { name = "p", decisions = { { name = "a", weight = leak } } }]]
    assert.same({ "a", nil, 2 }, choice(package))
    assert.is_nil(rawget(_G, "leak"))
  end)

  it("names the file in errors that come later", function()
    local package = whim.load_string(
      '{ "name": "p", "decisions": [{ "name": "a", "when": "world.x.y" }] }',
      { name = "late.json" }
    )
    expect.error(function()
      choice(package)
    end, 'late.json: package "p", decision "a", when')
  end)

  it("says what is wrong with a call or a path", function()
    for path, message in pairs {
      ["no/such.lua"] = "no/such.lua: cannot read the file",
      spec = "spec: cannot read",
    } do
      expect.error(function()
        whim.load(path)
      end, message)
    end
    refuses(nil, nil, "the text is missing")
    refuses(LUA, { sandbx = true }, 'did you mean "sandbox"')
    refuses(LUA, { format = "yaml" }, 'unknown format "yaml"')
    refuses("local a = 1", nil, "the file returns nothing")
    refuses("return whim.rng(1)", nil, "the file returns a whim.rng")
    refuses(string.dump(function() end), nil, "compiled Lua")
  end)

  it("loads Lua without lua-cjson, and says that JSON needs it", function()
    local output = shell.script(([[
      package.preload.cjson = error
      local whim = require "whim"
      print(whim.load_string(%q), pcall(whim.load_string, "{}"))]]):format(LUA))
    expect.mentions(output, 'package "p"', "reading JSON needs lua-cjson")
  end)
end)

describe("a JSON file gives", function()
  local agent = { awake = true, health = 80, ammo = 1, enemies = { { id = 1, distance = 15 } } }

  local function guard_brain(package, log)
    local actions = {}
    for _, name in ipairs { "strike", "draw", "sheathe", "wake" } do
      actions[name] = function()
        log[#log + 1] = name
        return true
      end
    end
    return whim.brain { agent = agent, world = { night = true }, packages = { package }, actions = actions }
  end

  it("a package, with callbacks by name", function()
    local log = {}
    local brain = guard_brain(fixture "package", log)
    expect.near((2 + 0.5 * (2 * 0.2 + 0.1)) * 0.8 * 0.5 * 1.5, select(3, brain:think(0)))
    brain:update(0)
    brain:emit "alarm"
    assert.same({ "draw", "strike", "sheathe", "wake" }, log)
  end)

  it("a decision whose action is a tree", function()
    local brain = guard_brain(fixture "package", {})
    brain:force(0, "ponder")
    assert.same({ "running", "success" }, { select(3, brain:update(0)), (select(3, brain:update(2))) })
  end)

  it("a patched package", function()
    local brain = guard_brain(fixture("patch", { packages = { fixture "package" } }), {})
    expect.near((3 + 0.5 * (3 * 0.2 + 0.1)) * 0.8 * 0.7 * 1.5 * 0.9, select(3, brain:think(0)))
    expect.error(function()
      fixture "patch"
    end, 'patch.json:3: patch: package "guard" is not loaded')
  end)

  it("a loot table", function()
    local loot, context = fixture "weighted", { world = { luck = 1, night = true } }
    expect.near(0.3, loot:chance("sword", context))
    expect.near(0.1, loot:chance("crown", context))
    expect.near(0.2 * 3 / (3 + 1 / 3), loot:chance("opal", context))
  end)

  it("a tree", function()
    local chances = fixture("tree"):chances()
    assert.same(
      { "left", 3 / 8, 1 / 8, 4 / 8 },
      { chances[1].name, chances[1].chance, chances[2].chance, chances[3].chance }
    )
  end)

  it("a resource tree", function()
    local player = { farms = 1, towers = 5, masonry = true, gold = 0 }
    local ai = fixture("resources"):start { agent = player, actions = { build = print } }
    expect.near(1000 + 0.7 * 5 * 80, ai:value "troops")
    assert.equal("economy", (ai:choose()))
  end)

  it("whole numbers that print as they were written", function()
    assert.equal("3", tostring(whim.load_string('{ "kind": "weighted", "entries": [[3, 1]] }'):pick()))
  end)
end)
