-- A file that is not trusted names only actions that the host has listed.
local expect = require "spec.support.expect"
local whim = require "whim"

local T = whim.tree

local Player = {}
Player.__index = Player

function Player:make_admin()
  self.admin = true
  return "success"
end

function Player:walk()
  self.walked = true
  return "success"
end

local function load(content, options)
  options = options or {}
  options.name = options.name or "mod.json"
  return whim.load_string(content, options)
end

local function refused(work, file)
  local fixes = "list the actions that mods may use in a plain table, or load the file with trusted = true"
  expect.error(work, (file or "mod.json") .. ' names the action "make_admin"', fixes)
end

local function play(package, player, actions)
  local brain = whim.brain { agent = player, packages = { package }, actions = actions }
  brain:update(0)
  return brain
end

local LEAF = '{ "kind": "action", "action": "make_admin" }'
local function with_keys(keys)
  return ('{ "name": "mod", "decisions": [{ "name": "go", %s }] }'):format(keys)
end
local ACTION = with_keys '"action": "make_admin"'
local PACKAGES = {
  ["an action"] = ACTION,
  ["a hook"] = with_keys '"on_start": "make_admin"',
  ["an inherited action"] = with_keys '"from": { "action": "make_admin" }',
  ["a tree"] = with_keys('"action": ' .. LEAF),
  ["a package in a tree"] = with_keys(('"action": { "kind": "utility", "package": %s }'):format(ACTION)),
}
local HANDLER = '{ "name": "mod", "on": { "hit": "make_admin" } }'

describe("a loaded file that names an action", function()
  local player, own
  before_each(function()
    player = setmetatable({}, Player)
    own = whim.package { name = "mod", decisions = { { name = "go", action = "walk" } } }
  end)

  for what, content in pairs(PACKAGES) do
    it("is refused a class, for " .. what, function()
      local mod = load(content)
      for _, package in ipairs { mod, whim.patch(mod, { go = { weight = 2 } }) } do
        refused(function()
          play(package, player, Player)
        end)
      end
      assert.is_nil(player.admin)
    end)

    it("is refused a class after a reload, for " .. what, function()
      local brain = play(own, player, Player)
      whim.reload(own, load(content))
      refused(function()
        brain:update(1)
      end)
      assert.is_nil(player.admin)
    end)

    it("may use a list, or a class if it is trusted, for " .. what, function()
      local other = setmetatable({}, Player)
      play(load(content), player, { make_admin = Player.make_admin })
      play(load(content, { trusted = true }), other, Player)
      assert.same({ true, true }, { player.admin, other.admin })
    end)
  end

  it("is refused a class for a handler, also after a reload", function()
    refused(function()
      play(load(HANDLER), player, Player)
    end)
    local brain = play(own, player, Player)
    whim.reload(own, load(HANDLER))
    refused(function()
      brain:update(1)
      brain:emit "hit"
    end)
    assert.is_nil(brain.admin)
  end)

  it("is refused an instance, the agent, and a class that is not its own __index", function()
    local methods = { make_admin = Player.make_admin }
    local instance = setmetatable({}, { __index = methods })
    for agent, actions in pairs { [{}] = player, [methods] = methods, [instance] = methods } do
      refused(function()
        play(load(ACTION), agent, actions)
      end)
      assert.is_nil(agent.admin)
    end
  end)

  it("is refused a class when it is granted, and in a crowd", function()
    refused(function()
      play(own, player, Player):add_package(load((ACTION:gsub('"mod"', '"other"'))))
    end)
    refused(function()
      whim.crowd { capacity = 1, packages = { load(ACTION) }, actions = Player }
    end)
  end)

  it("is refused a class in a tree, wherever the host puts that", function()
    local tree = load(('{ "kind": "tree", "root": %s }'):format(LEAF))
    for _, root in ipairs { tree, T.sequence { T.action "walk", tree }, T.utility(load(ACTION)) } do
      refused(function()
        root:start { agent = player, actions = Player }
      end)
      refused(function()
        play(whim.package { name = "own", decisions = { { name = "go", action = root } } }, player, Player)
      end)
    end
    assert.equal("success", tree:start({ agent = player, actions = { make_admin = Player.walk } }):tick(0))
  end)

  it("is refused a class in a resource tree", function()
    local tree =
      load '{ "kind": "resources", "root": "a", "nodes": { "a": { "value": 1, "action": "make_admin" } } }'
    refused(function()
      tree:start { agent = player, actions = Player }
    end)
    assert.is_table(tree:start { agent = player, actions = { make_admin = Player.walk } })
  end)

  it("is refused a class in a patch, which may still tune what the host has named", function()
    local patch = '{ "kind": "patch", "package": "mod", "decisions": { "go": { %s } } }'
    local function patched(base, change, name)
      return load(patch:format(change), { packages = { base }, name = name })
    end
    local bad = patched(own, '"action": "make_admin"')
    for _, package in ipairs { bad, patched(bad, '"weight": 2', "later.json") } do
      refused(function()
        play(package, player, Player)
      end)
    end
    play(patched(own, '"weight": 2'), player, Player)
    play(own, player, Player)
    assert.same({ walked = true }, player)
  end)

  it("is refused a class in Lua too", function()
    local content = 'return whim.package { name = "mod", decisions = { { name = "go", action = %s } } }'
    for _, action in ipairs { '"make_admin"', 'whim.tree.action "make_admin"' } do
      refused(function()
        play(load(content:format(action), { name = "mod.lua" }), player, Player)
      end, "mod.lua")
    end
  end)
end)
