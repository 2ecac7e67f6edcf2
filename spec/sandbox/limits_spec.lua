local expect = require "spec.support.expect"
local sandbox = require "spec.support.sandbox"
local shell = require "spec.support.shell"
local whim = require "whim"

local INSTRUCTIONS, MEMORY = "instruction limit of 300000", "memory limit of 8000000 bytes"
-- Which limit recursion reaches first depends on the Lua.
local ANY = "limit"

local RUNAWAYS = {
  { "while true do end", INSTRUCTIONS },
  { "local function again() return again() end again()", INSTRUCTIONS },
  { "while true do pcall(function() while true do end end) end", INSTRUCTIONS },
  { "local function spin() while true do end end while true do xpcall(spin, spin) end", INSTRUCTIONS },
  { "coroutine.wrap(function() while true do end end)()", INSTRUCTIONS },
  { "while true do coroutine.resume(coroutine.create(function() while true do end end)) end", INSTRUCTIONS },
  {
    "local f = coroutine.wrap(function() while true do coroutine.yield() end end) while true do f() end",
    INSTRUCTIONS,
  },
  { "local t = setmetatable({}, { __index = function() while true do end end }) return t.x", INSTRUCTIONS },
  { "table.sort({ 3, 2, 1 }, function() while true do end end)", INSTRUCTIONS },
  { "table.move({}, 1, 2 ^ 40, 2)", INSTRUCTIONS },
  { "return (('a'):rep(300):find(('.-'):rep(9) .. 'b'))", INSTRUCTIONS },
  { "return (''):rep(2 ^ 30)", INSTRUCTIONS },
  { "local rng = whim.rng(1) while true do pcall(rng.random, rng) end", ANY },
  { "local function deeper() return 1 + deeper() end deeper()", ANY },
  { "local function deeper() return 1 + deeper() end while true do pcall(deeper) end", ANY },
  { "local function deeper() return (('a'):gsub('.', deeper)) end deeper()", ANY },
  { "local function deeper() return 1 + coroutine.wrap(deeper)() end deeper()", ANY },
  { "return #('x'):rep(2 ^ 30)", MEMORY },
  { "pcall(string.rep, 'x', 2 ^ 30) return true", MEMORY },
  { "local s = 'x' while true do s = s .. s end", MEMORY },
  { "local s, t = ('x'):rep(1e5), {} for i = 1, 1e4 do t[i] = s end return #table.concat(t)", MEMORY },
  { "local s, t = ('x'):rep(1e5), {} for i = 1, 1e4 do t[i] = s .. i end", MEMORY },
}

local HONEST = [[return whim.package { name = "honest", decisions = {
  { name = "work", weight = 0.5, action = function(agent) agent.done = (agent.done or 0) + #("ab"):rep(2) return true end },
} }]]

describe("a limit that cannot be enforced", function()
  local function output_after(change)
    return shell.script(change .. [[
      local whim = require "whim"
      print(pcall(whim.load_string, "print 'ran'", { sandbox = true }))
      print(whim.load_string('{ "name": "data" }', { sandbox = true }))]])
  end

  it("is refused before the file runs, while JSON still loads", function()
    local output = output_after 'os.getenv = function() return "portable" end'
    assert.matches('^false\t[^\n]*limits need whim\'s C module[^\n]*\npackage "data"\n$', output)
    if jit and whim.backend == "c" then
      expect.mentions(output_after "jit = nil", "need LuaJIT's jit library")
    end
  end)

  it("is refused if it is misspelt or no number", function()
    for message, limits in pairs {
      ['did you mean "memory"'] = { memroy = 1 },
      ["sandbox.seconds"] = { seconds = 0 },
      ["true, false"] = "yes",
    } do
      expect.error(function()
        sandbox.load("return {}", limits)
      end, message)
    end
  end)
end)

if whim.backend ~= "c" then return end

describe("the sandbox", function()
  for _, case in ipairs(RUNAWAYS) do
    local code, limit = case[1], case[2]
    it("stops: " .. code, function()
      expect.error(function()
        sandbox.load(code)
      end, "mod.lua", "the mod passed the sandbox's", limit)

      local errors, agent = {}, {}
      local packages = { sandbox.decision("action = function() " .. code .. " end"), sandbox.load(HONEST) }
      local function on_error(message)
        errors[#errors + 1] = message
      end
      local brain = whim.brain { agent = agent, packages = packages, on_error = on_error }
      brain:update(0)
      brain:update(1)
      assert.same({ 1, 4 }, { #errors, agent.done })
      expect.mentions(errors[1], 'decision "mod", action', limit)
      assert.is_nil((debug.gethook()))
      assert.equal(string, getmetatable("").__index)
    end)
  end

  it("gives the line, under its default limits too", function()
    expect.error(function()
      sandbox.load("local a = 1\n\nwhile a do end", true)
    end, "mod.lua:3: the mod passed the sandbox's instruction limit of 50000000")
  end)

  it("stops work that takes time but few instructions", function()
    expect.error(function()
      sandbox.load(
        "local a = ('x'):rep(1e5) while true do tonumber(a) local _ = a < a end",
        { instructions = 1e15, seconds = 0.02 }
      )
    end, "time limit of 0.02 s")
  end)

  it("limits a function by whatever road it leaves the mod", function()
    local spin = "function() while true do end end"
    for _, keys in ipairs {
      "when = " .. spin,
      "targets = " .. spin,
      "on_start = " .. spin,
      "considerations = { { input = '1', curve = " .. spin .. " } }",
      "action = whim.tree.action(" .. spin .. ")",
      "when = 'params.trap.x', params = { trap = setmetatable({}, { __index = " .. spin .. " }) }",
      "action = function(agent) agent.later = " .. spin .. " return true end",
    } do
      expect.error(function()
        local agent = {}
        whim.brain({ agent = agent, packages = { sandbox.decision(keys) } }):update(0)
        agent.later()
      end, INSTRUCTIONS)
    end
  end)

  it("refuses a tree that uses its parts so often that one tick would never end", function()
    local doubled =
      "local T = whim.tree local t = T.condition(true) for _ = 1, %d do t = T.sequence { t, t } end "
    assert.equal("success", sandbox.load(doubled:format(8) .. "return t"):start({}):tick(0))
    for _, source in ipairs {
      doubled:format(60) .. "return t",
      doubled:format(15) .. "return { name = 'p', decisions = { { name = 'a', action = t } } }",
      doubled:format(14)
        .. "t = T.utility(whim.package { name = 'p', decisions = { { name = 'a', action = t } } })"
        .. "return T.sequence { t, t }",
    } do
      expect.error(function()
        sandbox.load(source)
      end, "mod.lua", "limit of 65536")
    end
  end)

  it("gives each call its own allowance, and runs nothing of a mod that was stopped", function()
    local agent = { calls = 0, steps = 5e4 }
    local package =
      sandbox.decision "when = function(agent) agent.calls = agent.calls + 1 for _ = 1, agent.steps do end return true end"
    local brain = whim.brain { agent = agent, packages = { package }, on_error = function() end }
    for now = 1, 20 do
      assert.equal("mod", (brain:think(now)))
    end
    for _, steps in ipairs { 1e9, 1 } do
      agent.steps = steps
      assert.is_nil((brain:think(21)))
    end
    assert.equal(21, agent.calls)
  end)

  it("puts the host's own hook back, and works inside the host's coroutine", function()
    local function hook() end
    local result = coroutine.wrap(function()
      debug.sethook(hook, "", 1e6)
      local ok = pcall(sandbox.load, "while true do end")
      local after = debug.gethook()
      debug.sethook()
      return { ok, after }
    end)()
    assert.same({ false, hook }, result)
  end)
end)
