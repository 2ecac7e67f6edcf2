-- Runs examples/luanti in Minetest's server, three times over one world. `make test-hosts` runs this.
local expect = require "spec.support.expect"
local shell = require "spec.support.shell"

local SERVER = os.getenv "LUANTI_SERVER" or "/usr/lib/minetest/minetestserver"
local HOME = "build/hosts/luanti"
local WORLD = HOME .. "/world"

local SETTINGS = [[
bind_address = 127.0.0.1
ipv6_server = false
port = 30917
server_announce = false
mg_name = singlenode
dedicated_server_step = 0.03
active_block_mgmt_interval = 0.2
max_forceloaded_blocks = 64
probe_act = %s
secure.trusted_mods = %s
]]

local function write(path, content)
  local file = assert(io.open(path, "w"))
  file:write(content)
  file:close()
end

local function make_world()
  local output, status = shell.run(
    ([[
    set -e; rm -rf HOME; mkdir -p WORLD/game/mods
    cp -R build/dist/whim_village spec/hosts/luanti_probe WORLD/game/mods
    cp build/luajit/whim/core.so WORLD/game/mods/whim_village]]):gsub(
      "%u%u+",
      { HOME = HOME, WORLD = WORLD }
    )
  )
  assert.equal(0, status, output)
  write(WORLD .. "/game/game.conf", "title = Nothing but the example\n")
  write(WORLD .. "/world.mt", "gameid = example\nbackend = sqlite3\n")
end

local function play(act, trusted)
  os.remove(WORLD .. "/seen.lua")
  write(HOME .. "/minetest.conf", SETTINGS:format(act, trusted and "whim_village" or ""))
  local command = 'env -u WHIM_BACKEND HOME="$PWD/%s" timeout 60 %s --config %s/minetest.conf --world %s'
  local output, status = shell.run(command:format(HOME, SERVER, HOME, WORLD))
  assert.equal(0, status, output)
  expect.mentions(output, "listening on 127.0.0.1")
  for line in output:gmatch "[^\n]+" do
    assert(not (line:find "ERROR" or line:find "WARNING" and line:find "whim"), line)
  end
  return dofile(WORLD .. "/seen.lua")
end

local function count(npcs, kind)
  local total = 0
  for _, npc in pairs(npcs) do
    total = total + (npc.kind == kind and 1 or 0)
  end
  return total
end

local function check_restored(saved, seen)
  for id, npc in pairs(saved) do
    assert.same(
      { brain = npc.brain, harvest = npc.state.harvest, health = npc.state.health },
      seen.loaded[id]
    )
  end
end

describe("examples/luanti", function()
  local founded, fought

  it("runs untrusted: villagers farm and eat, then flee or fight when raiders come", function()
    make_world()
    founded = play("found", false)
    assert.equal("portable", founded.backend)
    assert.is_true(founded.steps > 200)
    assert.equal(6, count(founded.peace, "villager"))
    local harvest = 0
    for _, npc in pairs(founded.peace) do
      harvest = harvest + npc.state.harvest
      expect.near(1.3, npc.position.y, 0.01, "height")
    end
    assert.is_true(harvest > 5)
    for _, deed in ipairs { "villager farm", "villager eat", "villager flee", "villager fight", "raider march" } do
      assert.is_true(founded.did[deed], deed)
    end
    assert.equal(3, count(founded.last, "raider"))
  end)

  it("goes on with the fight after a restart, trusted and in C", function()
    fought = play("fight", true)
    assert.equal("c", fought.backend)
    assert.is_true(fought.steps > 200)
    check_restored(founded.last, fought)
    local wounded = { villager = 0, raider = 0 }
    for id, npc in pairs(founded.last) do
      wounded[npc.kind] = wounded[npc.kind] + (fought.least_health[id] < 20 and 1 or 0)
    end
    assert.is_true(wounded.villager > 0 and wounded.raider > 0)
    assert.is_true(fought.did["raider retreat"])
    assert.is_true(count(fought.last, "raider") < 3)
  end)

  it("keeps its NPCs' state while their blocks are unloaded, and explains them", function()
    local seen = play("unload", false)
    assert.equal("portable", seen.backend)
    assert.equal(count(fought.last, "villager"), count(seen.before_unloading, "villager"))
    for id, npc in pairs(seen.before_unloading) do
      if npc.kind == "villager" then
        assert.is_true(seen.loaded[id].harvest >= npc.state.harvest)
        assert.is_true(seen.last[id].state.age > npc.state.age)
      end
    end
    assert.is_true(seen.selfcheck)
    expect.mentions(seen.why, "decision", "chosen")
  end)
end)
