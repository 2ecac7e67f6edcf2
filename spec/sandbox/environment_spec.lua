local expect = require "spec.support.expect"
local sandbox = require "spec.support.sandbox"
local whim = require "whim"

local function fails(source, ...)
  expect.error(function()
    sandbox.result(source)
  end, ...)
end

if whim.backend ~= "c" then return end

describe("a sandboxed mod", function()
  it("has no shared generator", function()
    fails("return math.random", "math.random is not available")
    fails("return whim.random", "whim.random is not available")
  end)

  it("finds no string.dump through a string", function()
    assert.same({}, sandbox.result "return ('').dump")
  end)

  it("changes only its own copy of the globals, the libraries and whim", function()
    local upper, floor, package = string.upper, math.floor, whim.package
    sandbox.result [[
      leak, _G.leak, string.upper, math.floor, table.insert, whim.package, whim.tree.wait = 1, 1, 1, 1, 1, 1, 1
      rawset(require "whim", "curve", 1)]]
    assert.same({ upper, floor, package }, { string.upper, math.floor, whim.package })
    assert.is_nil(rawget(_G, "leak"))
    assert.same(
      { "nil", "A", "function", "function", "function" },
      sandbox.result "return type(leak), ('a'):upper(), type(table.insert), type(whim.curve), type(whim.tree.wait)"
    )
  end)

  it("reaches no class or field of whim's objects", function()
    local agent = {}
    local package = sandbox.load [[
      local function probe(agent, object)
        agent[#agent + 1] = object.__index or object._rng or object._core or getmetatable(object) or next(object) or false
        pcall(function() object.think, object.random = 1, 1 end)
      end
      local function act(agent, _, run)
        probe(agent, run.brain) probe(agent, run.rng) probe(agent, whim.rng(1)) probe(agent, whim.curve "bell")
        return true
      end
      return whim.package {
        name = "mod", decisions = { { name = "a", action = act } },
        on = { ping = function(brain, agent) probe(agent, brain) end },
      }]]
    local brain, other =
      whim.brain { agent = agent, packages = { package } }, whim.brain { packages = { package } }
    brain:update(0)
    other:emit("ping", agent)
    assert.same({ false, false, false, false, false }, agent)
    assert.equal("a", (brain:think(1)))
  end)

  it("cannot set a finalizer, make a weak table, or change a metatable of the host's", function()
    fails("setmetatable({}, { __gc = function() end })", "__gc is not allowed")
    fails("setmetatable({}, { __mode = 'k' })", "__mode is not allowed")
    local package = sandbox.decision "when = function(agent) return setmetatable(agent, nil) end"
    expect.error(function()
      whim.brain({ agent = setmetatable({}, {}), packages = { package } }):think(0)
    end, "the metatable of this table is not available")
  end)

  it("does reach whatever the agent and the world reach", function()
    local world = { gold = 1 }
    local package = sandbox.decision "action = function(_, _, run) run.world.gold = 99 return true end"
    whim.brain({ world = world, packages = { package } }):update(0)
    assert.equal(99, world.gold)
  end)

  it("runs ordinary Lua as Lua does", function()
    local source = [==[
      local Class = { items = {} }
      Class.__index = Class
      function Class.new(n) return setmetatable({ n = n }, Class) end
      function Class:twice() return 2 * self.n end
      function Class.items:add(a, ...) return a + select("#", ...) end
      function -- a note, end
        Class:plus
        (k) return self.n + k end
      local function factorial(n) if n < 2 then return 1 end return n * factorial(n - 1) end
      local whim_guard_, words = "function() \" end\\" .. '', [[ end function ]]
      local nothing = function() end
      ;(nothing)()
      local list, found = { 3, 1, 2 }, {}
      table.sort(list, function(a, b) return a > b end)
      table.insert(list, 2, 9) table.insert(list, 0x10)
      for word in ("a bc"):gmatch "%a+" do found[#found + 1] = word end
      repeat local n = table.remove(list, 1) until n == 9
      local count = coroutine.wrap(function(a) while true do a = a + coroutine.yield(a) end end)
      return Class.new(4):twice(), Class.items:add(1, nil, nil), Class.new(1):plus(2), factorial(5), whim_guard_, words,
        table.concat(list, "-"), found, count(1), count(2), getmetatable(Class.new(1)) == Class, 1e-1,
        select(2, pcall(error, { 1 })), ("a.b"):find(".", 1, true), (("x y"):gsub("%a", string.upper)),
        select(2, xpcall(function() error("no", 0) end, string.upper)), ("k = v"):match "^(%w+) = (%w+)$"]==]
    local trusted = whim.load_string(
      ("return whim.weighted { { { (function() %s end)() }, 1 } }"):format(source),
      { trusted = true }
    )
    assert.same(trusted:pick(), sandbox.result(source))
    assert.same(trusted:pick(), sandbox.result(source, false))
    assert.equal(18, #sandbox.result(source))
  end)

  it("cannot yield out of a callback", function()
    local brain = whim.brain { packages = { sandbox.decision "action = function() coroutine.yield() end" } }
    local ok, problem = coroutine.resume(coroutine.create(function()
      brain:update(0)
    end))
    assert.is_false(ok)
    expect.mentions(problem, "yield")
  end)

  it("raises only short strings", function()
    fails("error { 1 }", "the mod raised a table")
    local message = expect.error(function()
      sandbox.result "error(('x'):rep(1e6))"
    end, ("x"):rep(100))
    assert.is_true(#message < 5000)
  end)

  it("keeps its lines in errors", function()
    fails("local function f(\n)\nend\nfunction\ng() end\nerror 'here'", "mod.lua:6: here")
    expect.error(function()
      sandbox.decision "\n\nwieght = 1"
    end, "mod.lua:3: ", 'did you mean "weight"')
  end)

  it("decides and acts as it would if it were trusted", function()
    local source = [[
      local T, ease = whim.tree, whim.curve { "power", exponent = 2 }
      local gems = whim.weighted { ruby = 1, opal = 2 }
      local loot, crit = whim.weighted { { gems, 1 }, { "coin", 1 } }, whim.filter.crit { chance = 0.3, seed = 1 }
      local extra = whim.package {
        name = "extra", decisions = { { name = "brag", weight = 9, cooldown = 4, action = T.wait(1) } },
      }
      local function search(agent, target, run)
        run.tries = (run.tries or 0) + 1
        agent[#agent + 1] = loot:pick(run.rng) .. tostring(crit:next()) .. run.tries .. run.params.word
        return run.tries == 2 or "running"
      end
      return whim.package {
        name = "mod", params = { word = "!" },
        inputs = { mood = function(agent, _, world) return ease(#agent % 5 / 5) + world.dt end },
        decisions = {
          { name = "search", targets = function(_, _, world) return world.spots end, action = search,
            considerations = { { input = function(_, spot) return spot.worth end, curve = ease } } },
          { name = "stroll", considerations = { { input = "mood", curve = math.sqrt } },
            action = T.sequence { T.condition(function(agent) return #agent > 0 end), T.action(search) } },
        },
        priorities = { { decision = "stroll", cut = 0.9, when = function(agent) return #agent > 9 end } },
        on = { cheer = function(brain, time)
          brain:add_package(extra, { duration = time })
          brain:remove_priority(brain:add_priority { boost = 2 })
        end },
      }]]
    local function play(options)
      local agent = {}
      local world = { now = 0, dt = 0.1, rng = whim.rng(1), spots = { { worth = 0.5 }, { worth = 0.8 } } }
      local package = whim.load_string(source, options)
      local brain, names = whim.brain { agent = agent, world = world, packages = { package }, seed = 1 }, {}
      for now = 1, 30 do
        if now == 9 then brain:emit("cheer", 8) end
        names[now] = brain:update(now)
      end
      return { table.concat(names, " "), agent }
    end
    local trusted = play { trusted = true }
    expect.mentions(trusted[1], "search", "stroll", "brag")
    assert.same({ trusted, trusted }, { play {}, play { sandbox = true } })
  end)

  it("gets a handle with a brain's methods for a unit of a crowd, even through a call to the host", function()
    local package = sandbox.load [[
      local function rally(brain, unit)
        unit.is_hidden = next(brain) == nil
        brain:add_priority { boost = 2 }
      end
      local function call(_, unit) unit.relay() end
      return { name = "mod", decisions = { { name = "a" } }, on = { rally = rally, call = call } }]]
    local crowd, units = whim.crowd { capacity = 2, packages = { package } }, { {}, {} }
    units[1].relay = function()
      crowd:emit(2, "rally", units[2])
    end
    crowd:gather(units)
    crowd:emit(1, "rally", units[1])
    crowd:emit(1, "call", units[1])
    crowd:think(0)
    for row, unit in ipairs(units) do
      assert.same({ true, "a", nil, 2 }, { unit.is_hidden, crowd:choice(row) })
    end
  end)

  it("patches a package that the host offers", function()
    local base = whim.package { name = "base", decisions = { { name = "a" } } }
    local source =
      "return { kind = 'patch', package = 'base', decisions = { a = { when = function() while true do end end } } }"
    local patched = whim.load_string(source, { sandbox = sandbox.LIMITS, packages = { base } })
    expect.error(function()
      whim.brain({ packages = { patched } }):think(0)
    end, "instruction limit")
    assert.equal("a", (whim.brain({ packages = { base } }):think(0)))
  end)
end)
