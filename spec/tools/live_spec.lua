local Page = require "spec.tools.page"
local cjson = require "cjson"
local expect = require "spec.support.expect"
local shell = require "spec.support.shell"
local socket = require "socket"
local whim = require "whim"

local function new_package(patrol)
  return whim.package {
    name = "guard",
    decisions = {
      { name = "patrol", weight = patrol or 0.5 },
      { name = "flee", considerations = { { name = "hurt", input = "agent.health", range = { 100, 0 } } } },
      {
        name = "nap",
        weight = "agent.health / 1000",
        considerations = {
          { input = "agent.health", curve = { "piecewise", points = { { 0, 0, "smoothstep" }, { 99, 1 } } } },
        },
      },
    },
  }
end

local package, agents, brains, recorder, page, now

local function step()
  now = now + 1
  local name, _, score = brains[1]:think(now)
  for i = 2, #brains do
    brains[i]:think(now)
  end
  recorder:tick()
  return name, score
end

local function start(title)
  package, agents, brains, recorder, now = new_package(), {}, {}, whim.recorder { title = title }, 0
  for i = 1, 2 do
    agents[i] = { name = "guard " .. i, health = 75 }
    brains[i] = recorder:watch(whim.brain { agent = agents[i], packages = { package } })
  end
  page = Page.open(recorder)
  step()
  page:news(1)
end

local function stop()
  recorder:stop()
end

local function assert_untouched()
  assert.same({ "patrol", 0.5 }, { step() })
  assert.same({}, page:news(1).game.patches)
end

-- The game steps while the page waits, and a turn is over after 40 looks at the clock.
local function play_in_slices()
  local time = 0
  recorder._live.server.clock = function()
    time = time + 0.0001
    return time
  end
  page.turn = step
end

local function is_open(client)
  return select(2, client:receive(1)) == "timeout"
end

-- The ticks of a subject's thinks, of both kinds.
local function think_ticks(subject)
  local ticks = {}
  for _, kind in ipairs { "thinks", "changes" } do
    for _, block in ipairs(subject[kind] or {}) do
      local tick = 0
      for elapsed in (";" .. block):gmatch ";(%d+)" do
        tick = tick + tonumber(elapsed)
        ticks[#ticks + 1] = tick
      end
    end
  end
  table.sort(ticks)
  return ticks
end

describe("a live page", function()
  before_each(start)
  after_each(stop)

  it("has every think of the brain that it picks, and says what it lacks of the others", function()
    for tick = 2, 40 do
      agents[2].health = tick < 20 and 75 or 25
      if tick == 25 then brains[2]:finish(now) end
      step()
    end
    assert.equal(39, #think_ticks(page:news(1).subjects[1]))
    page.tick = 0
    local news = page:news(2)
    -- The first, 16 later, the one after an unforeseen change, and the one after an ending.
    assert.same({ 1, 17, 21, 25 }, think_ticks(news.subjects[2]))
    expect.mentions(news.subjects[2].spans[1], ";19|2,", "outscored")
    assert.equal(40, news.thinned_until)
    expect.mentions(news.notes[1], "only while it is picked")
  end)

  it("gets a long backlog whole, while the game goes on", function()
    for _ = 2, 200 do
      step()
    end
    play_in_slices()
    local ticks = think_ticks(page:news(1).subjects[1])
    assert.is_true(now > page.tick)
    local rest = think_ticks(page:news(1).subjects[1])
    assert.same({ 2, ticks[#ticks] + 1, page.tick - 1 }, { ticks[1], rest[1], #ticks + #rest })
  end)

  it("pauses, steps and resumes a game that asks, and the pause ends when the page falls silent", function()
    local function frames()
      local before = now
      for _ = 1, 3 do
        if recorder:serve() then step() end
      end
      return now - before
    end
    for _, order in ipairs { { "pause", 0 }, { "step", 1 }, { "step", 1 }, { "resume", 3 }, { "pause", 0 } } do
      assert.equal(order[1] ~= "resume", page:post(order[1]).is_paused)
      assert.equal(order[2], frames())
    end
    recorder._live.server.clock = function()
      return socket.gettime() + 6
    end
    assert.equal(3, frames())
  end)

  it("is served by tick alone, and then says that the game cannot pause", function()
    page.turn = step
    local game = page:post "pause"
    assert.same({ false, false }, { game.can_pause, game.is_paused })
  end)

  it("changes the game's own package each time, and brings that very one back", function()
    assert(page:change { guard = { flee = { weight = 3 } } })
    assert.same({ "flee", 0.75 }, { step() })
    assert(page:change { guard = { flee = { considerations = { hurt = { range = { 100, 60 } } } } } })
    assert.same({ "flee", 0.625 }, { step() })
    for _, original in ipairs { {}, { guard = { flee = { weight = 1 } } } } do
      assert(page:change(original))
      assert.same({ "patrol", 0.5 }, { step() })
      assert.equal(package, whim.tune(package, { { agent = agents[1], should = "patrol" } }).packages[1])
    end
    local points = page.definitions[3].considerations[1].curve.points
    points[2][1] = 75
    assert(page:change { guard = { nap = { considerations = { ["1"] = { curve = { points = points } } } } } })
    assert.equal(0.075, brains[1]:explain(now).options[3].score)
    recorder:stop()
    assert.is_true(brains[1]:explain(now).options[3].score < 0.075)
  end)

  it("changes every package of the name, and the rows of a crowd", function()
    local crowd =
      whim.crowd { capacity = 1, packages = { whim.patch(package, { patrol = { weight = 0.6 } }) } }
    crowd:gather { { health = 75 } }
    recorder:watch(crowd, 1)
    local function choice()
      crowd:think(now + 1)
      step()
      return (crowd:choice(1))
    end
    assert.equal("patrol", choice())
    page:news(3)
    assert(page:change { guard = { flee = { weight = 3 } } })
    assert.same({ "flee", "flee" }, { choice(), (step()) })
    assert(page:change {})
    assert.same({ "patrol", "patrol", 0.5 }, { choice(), step() })
  end)

  it("gives way to the game's own reload, and says so", function()
    assert(page:change { guard = { flee = { weight = 3 } } })
    whim.reload(package, new_package(0.4))
    expect.mentions(select(2, page:change { guard = { flee = { weight = 4 } } }), "meanwhile")
    assert.same({ "patrol", 0.4 }, { step() })
    local game = page:news(1).game
    assert.same({ "guard", {} }, { game.reloaded, game.patches })
    assert(page:change { guard = { flee = { weight = 4 } } })
    assert.same({ "flee", 1 }, { step() })
    assert(page:change {})
    assert.same({ "patrol", 0.4 }, { step() })
  end)

  it("tunes between the game's ticks, and changes nothing by that", function()
    local case, cases = brains[1]:capture(now), {}
    for i = 1, 30 do
      cases[i] = { name = '"\\/\b\f\n\r\t\1é' .. i, should = "flee", captured = case.captured }
    end
    local began = now
    play_in_slices()
    local result = assert(page:post("tune", { cases = cases }))
    assert.is_true(result.ok and now - began > 10)
    assert.equal(tostring(whim.tune(package, cases)), result.report)
    assert_untouched()
    assert(page:change { guard = result.patches[1].decisions })
    assert.equal("flee", (step()))
    expect.mentions(select(2, page:post("tune", { cases = { { agent = {}, should = "flee" } } })), "captured")
  end)

  it("takes only finite numbers for keys that exist, and then all or none", function()
    for _, change in ipairs {
      '"flee":{"weight":"os.exit()"}',
      '"flee":{"weight":1e999}',
      '"flee":{"weight":1e300}',
      '"flee":{"weight":-1}',
      '"flee":{"weight":[2]}',
      '"flee":{"weight":false}',
      '"flee":false',
      '"flee":{"rank":2}',
      '"flee":{"action":"../x"}',
      '"flee":{"considerations":{"hurt":{"input":"1"}}}',
      '"flee":{"considerations":{"hurt":{"add":1}}}',
      '"flee":{"considerations":{"hurt":{"range":["now",1]}}}',
      '"flee":{"considerations":{"hurt":{"range":[1,1]}}}',
      '"flee":{"considerations":{"hurt":{"range":[1,2,3]}}}',
      '"flee":{"considerations":{"hurt":{"curve":{"kind":"step"}}}}',
      '"flee":{"considerations":{"new":{"input":1}}}',
      '"nap":{"weight":2}',
      '"new":{"weight":2}',
      '"flee":{}},"other":{"flee":{"weight":2}',
    } do
      local body = ('{"revision":0,"patches":{"guard":{"patrol":{"weight":0.1},%s}}}'):format(change)
      local game, problem = page:post("change", body)
      assert.is_nil(game, change)
      assert.is_nil(problem:find "%.lua:%d+: attempt", problem)
    end
    assert_untouched()
  end)
end)

describe("a live page's server", function()
  before_each(function()
    start "</title><script>"
  end)
  after_each(stop)

  it("listens on 127.0.0.1, and prints an address whose token comes from no generator", function()
    assert.equal("127.0.0.1", (recorder._live.server._listener:getsockname()))
    local tokens = {}
    for i = 1, 2 do
      whim.seed(1)
      math.randomseed(1)
      local other = Page.open(whim.recorder())
      other.recorder:stop()
      expect.mentions(other.printed, other.address)
      tokens[i] = other.token
      local draw = math.random()
      math.randomseed(1)
      assert.same({ whim.rng(1):random(), math.random() }, { whim.random:random(), draw })
    end
    assert.is_true(#tokens[1] == 32 and tokens[1] ~= tokens[2])
  end)

  it("gives the page, in which names stay text, to no frame or cache", function()
    local status, body, answer = page:send(page:request("GET /", ""))
    assert.equal(200, status)
    assert.is_nil(body:find("</title><script>", 1, true))
    expect.mentions(answer, "frame-ancestors 'none'", "no-store", "nosniff", "connect-src 'self'")
    expect.mentions(select(3, page:send(page:request("POST /news", "{}"))), "text/plain")
  end)

  it("refuses another token, Host or Origin, and what is too large", function()
    local body = cjson.encode { revision = 0, patches = { guard = { flee = { weight = 3 } } } }
    for _, case in ipairs {
      { 403, { token = "" } },
      { 403, { token = ("0"):rep(32) } },
      { 403, { token = page.token .. "0" } },
      { 403, { host = "game.test:" .. page.port } },
      { 403, { headers = "Host: game.test\r\n" } },
      { 403, { headers = "Origin: http://game.test\r\n" } },
      { 403, { headers = "origin: null\r\n" } },
      { 413, { length = 2000001 } },
      { 413, { length = "-1" } },
      { 431, { headers = "Cookie: " .. ("x"):rep(16384) .. "\r\n" } },
    } do
      assert.equal(case[1], (page:send(page:request("POST /change", body, case[2]))), cjson.encode(case[2]))
    end
    assert.equal(403, (page:send(page:request("GET /../README.md", ""))))
    assert.equal(404, (page:send(page:request("GET /change", body))))
    assert_untouched()
    assert.equal(
      200,
      (page:send(page:request("POST /change", body, { headers = "Origin: http://" .. page.host .. "\r\n" })))
    )
  end)

  it("answers nonsense with a refusal", function()
    for _, request in ipairs { "\r\n\r\n", "\0\255\r\n\r\n", "GET\r\n:\r\n\r\n" } do
      assert.equal(403, (page:send(request)))
    end
    for _, body in ipairs {
      "",
      "1",
      "{",
      '{"a',
      '{"a":}',
      '{"a":"\\x"}',
      "{}x",
      "[1,]",
      ("["):rep(9999),
      "[]",
      '{"tick":-1,"cases":[1]}',
    } do
      for _, name in ipairs { "news", "change", "tune" } do
        assert.equal(400, (page:send(page:request("POST /" .. name, body))), name .. body)
      end
    end
    assert_untouched()
  end)

  it("waits for no one who is silent, slow or gone, and holds 16 connections at most", function()
    local request, slow, gone, silent = page:request("POST /pause", "{}"), page:connect(), page:connect(), {}
    slow:send(request:sub(1, -2))
    gone:send(page:request("GET /", ""))
    gone:close()
    for i = 1, 40 do
      step()
      silent[i] = page:connect()
    end
    page:turn()
    local open = 0
    for _, client in ipairs(silent) do
      open = open + (is_open(client) and 1 or 0)
      client:close()
    end
    assert.equal(15, open)
    assert.equal(200, (page:send(request:sub(-1), slow)))
  end)

  it("waits for no one who does not read", function()
    local deaf = page:connect()
    page:turn()
    local connection = recorder._live.server._connections[1]
    connection.socket:setoption("send-buffer-size", 4096)
    deaf:setoption("recv-buffer-size", 4096)
    deaf:send(page:request("GET /", ""))
    for _ = 1, 20 do
      step()
    end
    assert.is_true(connection.sent > 0 and connection.sent < #connection.response)
    deaf:close()
    assert.same({ "patrol", 0.5 }, { step() })
  end)

  it("takes a GUID for its token on Windows, and does not start without one", function()
    local config, popen, answer = _G.package.config, io.popen, ("c3"):rep(16)
    finally(function()
      rawset(_G.package, "config", config)
      rawset(io, "popen", popen)
    end)
    rawset(_G.package, "config", "\\")
    rawset(io, "popen", function()
      local file = io.tmpfile()
      file:write(answer)
      file:seek "set"
      return file
    end)
    local other = Page.open(whim.recorder())
    other.recorder:stop()
    assert.equal(answer, other.token)
    answer = "powershell is not recognized as a command"
    expect.mentions(select(2, pcall(Page.open, whim.recorder())), "no random bytes")
  end)

  it("says what to do if its port is taken or there is no LuaSocket, which nothing else loads", function()
    local other = whim.recorder()
    expect.mentions(
      select(2, pcall(other.serve, other, tonumber(page.port))),
      "cannot listen on port " .. page.port
    )
    local source = [[package.preload.socket = function() error "absent" end
      return { setup = function() require("whim").recorder():tick() print "recorded" end }]]
    shell.with_files({ ["scenario.lua"] = source }, function(folder)
      local output, status = shell.whim("run --live " .. folder)
      expect.mentions(output, "recorded", "apt install lua-socket")
      assert.equal(1, status)
    end)
  end)
end)
