local expect = require "spec.support.expect"
local random_package = require "spec.support.random_package"
local recording = require "spec.support.recording"
local shell = require "spec.support.shell"
local whim = require "whim"

local T = whim.tree

local SEESAW = whim.package {
  name = "seesaw",
  decisions = {
    { name = "low", weight = 0.5 },
    { name = "high", considerations = { { input = "agent.level" } } },
    { name = "shy", weight = 0.25 },
  },
}

-- Records a brain of SEESAW at each of `levels`.
local function seesaw(levels)
  local recorder, agent = whim.recorder(), { name = "Ada" }
  local brain = recorder:watch(whim.brain { agent = agent, packages = { SEESAW }, seed = 1 })
  for now, level in ipairs(levels) do
    agent.level = level
    brain:think(now)
    recorder:tick()
  end
  return recording.of(recorder:html()), recorder, brain
end

local function faults_of(subject)
  return table.concat(subject.faults)
end

local function stumble(_, _, run)
  return run.rng:chance(0.6) and "running" or run.rng:chance(0.5)
end

describe("whim.recorder", function()
  it("keeps what a weight and a rank that are inputs gave, beside the score", function()
    local decision =
      { name = "go", weight = "agent.greed", rank = "agent.fear", considerations = { { input = "0.5" } } }
    local recorder, package = whim.recorder(), whim.package { name = "p", decisions = { decision } }
    recorder:watch(whim.brain { agent = { greed = 7, fear = 2 }, packages = { package } }):think(1)
    recorder:tick()
    expect.mentions(recorder:html(), "3.5:7:2", '"weight":"agent.greed"', '"rank":"agent.fear"')
  end)

  it("changes no choice, and its timeline is what the brain did", function()
    local tree = T.random { { weight = 1, T.action(stumble) }, { weight = 2, T.action(stumble) } }
    for seed = 1, 16 do
      local rng, recorder, done = whim.rng(seed), whim.recorder(), {}
      local agents, world = random_package.scene(rng, 5)
      local definition = random_package.definition(rng, { noise = true, functions = true })
      for i, decision in ipairs(definition.decisions) do
        decision.action = i % 3 == 0 and tree or i % 3 == 1 and stumble or nil
      end
      local options =
        { agent = agents[1], world = world, packages = { whim.package(definition) }, seed = seed }
      options.select, options.interval = seed % 2 == 0 and "weighted" or "best", seed % 3
      local watched, free = recorder:watch(whim.brain(options)), whim.brain(options)
      for now = 1, 30 do
        local rule = rng:chance(0.1) and random_package.priority(rng, agents)
        for _, brain in ipairs { watched, free } do
          if rule then brain:add_priority(rule) end
          if now == 20 then brain:force(now, "d1", agents[2]) end
          if now == 23 then brain:finish(now) end
        end
        local name, target, status = free:update(now)
        local watched_name, watched_target, watched_status = watched:update(now)
        assert(
          name == watched_name and target == watched_target and status == watched_status,
          "seed " .. seed
        )
        done[now] = name or false
        recorder:tick()
        random_package.stir(rng, agents, world)
      end
      assert.same(free:save(), watched:save())
      local data = recording.of(recorder:html())
      assert.same(done, recording.timeline(data, data.subjects[1]))
    end
  end)

  it("runs each getter, function and curve once in a think, and keeps what they gave", function()
    local calls = {}
    local function counted(name)
      return function()
        calls[name] = (calls[name] or 0) + 1
        return 0.5 ^ calls[name]
      end
    end
    local foe = setmetatable({ name = "orc" }, {
      __index = function(_, key)
        return key == "threat" and counted "getter"() or nil
      end,
    })
    local considerations = {
      { input = "target.threat" },
      { input = counted "function" },
      { input = "#target.name / 3", curve = counted "curve" },
    }
    local decision =
      { name = "fight", targets = "agent.foes", compensate = false, considerations = considerations }
    local packages, recorder = { whim.package { name = "p", decisions = { decision } } }, whim.recorder()
    local brain = recorder:watch(whim.brain { agent = { foes = { foe } }, packages = packages })
    calls = {}
    assert.equal(0.125, select(3, brain:think(1)))
    recorder:tick()
    assert.same({ getter = 1, ["function"] = 1, curve = 1 }, calls)
    foe.name = "renamed"
    assert.same(
      { "1", "0:0", "'orc:1:", "w:::0:0:1", ".125", ".5", ".5", "1:1:.5" },
      recording.entries(recording.of(recorder:html()).subjects[1].changes)[1][2]
    )
  end)

  it("does not raise for a fault in an option that the think skips, but flags it", function()
    local broken = { name = "broken", weight = 0.1, considerations = { { input = "agent.none" } } }
    local packages = { whim.package { name = "p", decisions = { { name = "sure" }, broken } } }
    local recorder = whim.recorder()
    assert.equal("sure", (recorder:watch(whim.brain { agent = {}, packages = packages }):think(1)))
    recorder:tick()
    expect.mentions(faults_of(recording.of(recorder:html()).subjects[1]), "agent.none is nil")
  end)

  it("keeps the priorities and retries that a think had, once they have gone", function()
    local orc, elf, recorder = { name = "orc" }, { name = "elf" }, whim.recorder()
    local decisions = { { name = "fight", targets = "agent.foes", retry = 2 } }
    local packages = { whim.package { name = "p", decisions = decisions } }
    local brain = recorder:watch(whim.brain { agent = { foes = { orc, elf } }, packages = packages })
    brain:add_priority { name = "grudge", target = elf, boost = 2, duration = 3 }
    for now = 1, 9 do
      brain:think(now)
      if now == 1 then brain:finish(now, "failure") end
      recorder:tick()
    end
    local changes = recording.entries(recording.of(recorder:html()).subjects[1].changes)
    assert.same(
      { "1", "0:0", "'orc:1:", ":::0:0:1", "1", "'elf:2:", "w:::0:0:2:grudge:2", "2" },
      changes[1][2]
    )
    assert.same(
      { "1", "0:0", "'orc:1:", "w:::0:0:1", "1", "'elf:2:", ":retry::0:0:2:grudge:2", "0" },
      changes[2][2]
    )
  end)

  it("leaves nothing behind when it stops, so another can start", function()
    local _, recorder, brain = seesaw { 0 }
    local reads = 0
    brain.agent = setmetatable({}, {
      __index = function()
        reads = reads + 1
        return 0
      end,
    })
    expect.error(function()
      whim.recorder():watch(brain)
    end, "another recorder is watching")
    recorder:stop()
    brain:think(2)
    recorder:tick()
    assert.equal(1, reads)
    assert.is_false(recorder:unwatch(brain))
    assert.equal(brain, whim.recorder():watch(brain))
  end)

  it("flags an agent that flickers, and not one that runs errands", function()
    local flicker = seesaw({ 0, 1, 0, 1, 0, 1, 0 }).subjects[1].flicker
    assert.same({ count = 4, tick = 7, between = { "low", "high" } }, flicker)
    assert.is_nil(seesaw({ 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0 }).subjects[1].flicker)
  end)

  it("flags a decision that is never chosen, where it came closest", function()
    local data = seesaw { 1, 0.8, 0, 0.9 }
    local never = data.never[1]
    assert.same(
      { 1, "shy", 3, 0.5 },
      { #data.never, data.definitions[never.definition].name, never.tick, never.share }
    )
  end)

  it("flags an error, which still reaches the game", function()
    local _, recorder, brain = seesaw { 0 }
    brain.agent.level = nil
    expect.error(function()
      brain:think(2)
    end, "agent.level is nil")
    recorder:tick()
    local subject = recording.of(recorder:html()).subjects[1]
    expect.mentions(faults_of(subject), "agent.level is nil")
    assert.same(
      { { "best:0:0:0", "error", ":" }, "c:::0:0:1" },
      { recording.entries(subject.thinks)[1][1], recording.entries(subject.thinks)[1][2][4] }
    )
  end)

  it("flags an error in a tick that never ended", function()
    local _, recorder, brain = seesaw { 0 }
    brain.agent.level = nil
    assert.is_false(pcall(brain.think, brain, 2))
    expect.mentions(recording.of(recorder:html()).subjects[1].unended, "agent.level is nil")
  end)

  it("lets a watched tree raise and yield as before, and leaves it as it was", function()
    local recorder, problem = whim.recorder(), {}
    local run = recorder:watch(T.action(function()
      error(coroutine.yield "resting")
    end):start())
    local thread = coroutine.create(run.tick)
    assert.same({ true, "resting" }, { coroutine.resume(thread, run, 1) })
    assert.equal(problem, select(2, coroutine.resume(thread, problem)))
    recorder:stop()
    assert.equal(T.wait(1):start().tick, run.tick)
  end)

  it("gives a page what is new, with the thinks of only those that it asks for", function()
    local data, recorder, brain = seesaw { 0, 1, 1 }
    for now, level in ipairs { 1, 0 } do
      brain.agent.level = level
      brain:think(3 + now)
      recorder:tick()
    end
    local function ticks_of(thinks)
      local news = recorder._archive:export { tick = 3, definitions = #data.definitions, thinks = thinks }
      local ticks = { definitions = #news.definitions }
      for _, kind in ipairs { "spans", "changes", "thinks" } do
        for _, entry in ipairs(recording.entries(news.subjects[1][kind] or {})) do
          ticks[#ticks + 1] = ("%s %d"):format(kind, entry.tick)
        end
      end
      return ticks
    end
    assert.same({ "spans 5", definitions = 0 }, ticks_of {})
    assert.same({ "spans 5", "changes 5", "thinks 3", "thinks 4", definitions = 0 }, ticks_of { 2 })
  end)

  it("ends the timeline of an agent that is unwatched, or no longer called", function()
    for _, unwatch in ipairs { true, false } do
      local _, recorder, brain = seesaw { 0, 0 }
      if unwatch then recorder:unwatch(brain) end
      for _ = 3, 7 do
        recorder:tick()
      end
      local data = recording.of(recorder:html())
      assert.same(
        { "low", "low", false, false, false, false, false },
        recording.timeline(data, data.subjects[1])
      )
    end
  end)

  local function crowded(options, count, ticks)
    local recorder, rng, brains = whim.recorder(options), whim.rng(1), {}
    for i = 1, count do
      brains[i] = recorder:watch(whim.brain { agent = { id = i }, packages = { SEESAW }, seed = i })
    end
    for now = 1, ticks do
      for _, brain in ipairs(brains) do
        brain.agent.level, brain.agent.x, brain.agent.y = rng:random(), rng:random(), rng:random()
        brain:think(now)
      end
      recorder:tick()
    end
    local html = recorder:html()
    return recording.of(html), #html
  end

  it("takes 130,000 bytes at most for itself, which its budget counts on", function()
    assert.is_true(#select(2, seesaw { 0 }):html() < 130000)
  end)

  it("thins the detail to fit its bytes, and keeps the whole timeline", function()
    local data, size = crowded({ bytes = 200000, ticks = 400 }, 10, 400)
    assert.is_true(size <= 200000 and size > 120000)
    assert.same({ 1, 400 }, { data.first, data.last })
    expect.mentions(data.notes[1], "To fit")
  end)

  it("reads back every place that it keeps, after thinning and forgetting too", function()
    local recorder, agent = whim.recorder { bytes = 200000, ticks = 20000 }, { y = 7, level = 0 }
    recorder:watch(whim.brain { agent = agent, packages = { SEESAW } }):think(1)
    for tick = 1, 25000 do
      agent.x = tick + 0.5
      recorder:tick()
    end
    local data = recording.of(recorder:html())
    local places = recording.entries(data.subjects[1].places)
    local stride = places[3].tick - places[2].tick
    assert.is_true(
      stride > 1 and data.first > 1 and places[1].tick <= data.first and places[2].tick > data.first
    )
    for i, place in ipairs(places) do
      assert.is_true(math.abs(place[1][1] - place.tick - 0.5) <= 0.5 and place[1][2] == "7")
      assert.is_true(i == 1 or place.tick - places[i - 1].tick < 2 * stride)
    end
    assert.is_true(places[#places].tick > 25000 - stride)
  end)

  it("keeps the latest ticks", function()
    local data = crowded({ ticks = 16 }, 1, 200)
    assert.is_true(data.last == 200 and data.first <= 185 and data.first >= 182)
    assert.is_true(#recording.entries(data.subjects[1].places) <= 20)
  end)

  it("stays within its bytes with too many agents, and says so", function()
    local data, size = crowded({ bytes = 200000, ticks = 1000 }, 60, 450)
    assert.is_true(size <= 200000)
    expect.mentions(table.concat(data.notes), "did not fit at all", "Ticks before")
  end)

  it("records a Random Selector's draws, even one that is over within the tick", function()
    local function fail()
      return false
    end
    local tree = T.random {
      { name = "left", weight = 3, T.action(fail) },
      { name = "right", weight = 1, T.action(fail) },
    }
    local recorder = whim.recorder()
    local run = recorder:watch(tree:start { seed = 1 }, "scout")
    run:tick(1)
    recorder:tick()
    local subject = recording.of(recorder:html()).subjects[1]
    local left_first = run:chances()[1].state == "dropped"
    local branches = left_first and { "dropped:3:0:dropped:0", "drawn:1:1:drawn:1" }
      or { "drawn:3:1:drawn:1", "dropped:1:0:dropped:0" }
    assert.same({ "scout", branches }, { subject.name, recording.entries(subject.changes)[1][4] })
  end)

  it("records every running leaf of a parallel, in an outline that follows a reload", function()
    local function version(time)
      local fetch = T.pick { targets = "world", T.sequence { T.set { wood = "target" }, T.action "rest" } }
      return T.parallel { need = "any", T.wait { min = time, max = 9 }, fetch }
    end
    local recorder, old = whim.recorder(), version(5)
    local run = recorder:watch(old:start { world = { {} }, actions = { rest = T.wait(2) } })
    run:tick(0)
    recorder:tick()
    whim.reload(old, version(6))
    run:tick(2)
    recorder:tick()
    local data = recording.of(recorder:html())
    local changes, outline = recording.entries(data.subjects[1].changes), data.definitions[2]
    assert.matches(
      "^running 1 1:00 1%.1:[5-8]%.%d+ 1%.2:'a target 1%.2%.1%.2%.1:2$",
      table.concat(changes[1][1], " ")
    )
    local ending = changes[2][1]
    assert.same({ "success", "2" }, { ending[1], ending[2] })
    local wait, pick = outline.children[1], outline.children[2]
    assert.same(
      { "need 1", "min 6, max 9", "targets world", "wood = target" },
      { outline.detail, wait.detail, pick.detail, pick.children[1].children[1].detail }
    )
  end)

  it("shows params, and what lasts forever, in an outline", function()
    local recorder = whim.recorder()
    local tree = T.cooldown("forever", T.loop("forever", T.with { params = { pace = 2 }, T.wait(1) }))
    recorder:watch(tree:start()):tick(0)
    recorder:tick()
    local cooldown = recording.of(recorder:html()).definitions[1]
    local loop = cooldown.children[1]
    assert.same(
      { "forever", "forever", "params.pace = 2" },
      { cooldown.detail, loop.detail, loop.children[1].detail }
    )
  end)

  it("records a planner's shares as they were before it acted", function()
    local agent, recorder = { army = 30, farms = 10 }, whim.recorder()
    local function sow()
      agent.farms = 500
      return true
    end
    local nodes = {
      total = { "army", "farms" },
      army = { value = "agent.army" },
      farms = { value = "agent.farms", action = sow },
    }
    local planner = recorder:watch(whim.resources({ root = "total", nodes = nodes }):start { agent = agent })
    assert.same({ "farms", "done" }, { planner:act() })
    assert.same({ "army", { "total", "army" } }, { planner:choose() })
    recorder:tick()
    assert.same({
      tick = 1,
      { "'farms", "'done" },
      { "'total", "40", "'army", "later", ".5", ".75", "30", "'farms", "chosen", ".5", ".25", "10" },
    }, recording.entries(recording.of(recorder:html()).subjects[1].changes)[1])
  end)

  it("keeps every purchase of a tick, and the path of the last, past a leaf that refused", function()
    local agent, recorder = { army = 0, farms = 10, gold = 2 }, whim.recorder()
    local function buy(_, _, run)
      agent.gold = agent.gold - (run.node == "farms" and 1 or 0)
      return run.node == "farms"
    end
    local nodes = {
      total = { "army", "farms" },
      army = { value = "agent.army", action = buy },
      farms = { value = "agent.farms", afford = "agent.gold > 0", action = buy },
    }
    local planner = recorder:watch(whim.resources({ root = "total", nodes = nodes }):start { agent = agent })
    repeat
    until select(2, planner:act()) == "saving"
    recorder:tick()
    local subject = recording.of(recorder:html()).subjects[1]
    local plan = recording.entries(subject.changes)[1]
    assert.same({ { "'farms", "'done" }, "passed over", "chosen" }, { plan[1], plan[2][4], plan[2][9] })
    assert.same({ { tick = 1, { "1", "1" } } }, recording.entries(subject.purchases))
  end)

  it("records a map when it changes, and takes names and places from the game's functions", function()
    local recorder = whim.recorder {
      name = function(object)
        return object.title
      end,
      position = function(object)
        return object.at[1], object.at[2]
      end,
    }
    local map = recorder:watch(whim.map { width = 8, height = 1 }, "heat")
    recorder
      :watch(whim.brain { agent = { title = "Bram", at = { 3, 4 }, level = 0 }, packages = { SEESAW } })
      :think(1)
    for _, value in ipairs { 2, 2, -2 } do
      map:set(0.5, 0.5, value)
      recorder:tick()
    end
    local subjects = recording.of(recorder:html()).subjects
    assert.same(
      { { tick = 1, { "0", "2" }, { "~0(7)" } }, { tick = 3, { "-2", "2" }, { "0e(7)" } } },
      recording.entries(subjects[1].cells)
    )
    assert.same(
      { "Bram", { "3", "4", "-", "-" } },
      { subjects[2].name, recording.entries(subjects[2].places)[1][1] }
    )
  end)

  it("keeps names as text in the page", function()
    local evil = '</script><!--"\27\255'
    local recorder = whim.recorder { title = evil }
    local decision = { name = evil, description = evil, targets = "agent.foes" }
    local packages = { whim.package { name = evil, decisions = { decision } } }
    recorder:watch(whim.brain { agent = { name = evil, foes = { evil } }, packages = packages }):think(1)
    recorder:tick()
    local html = recorder:html()
    assert.equal(2, select(2, html:gsub("</script", "")))
    assert.is_nil(html:find "[\27\255]" or html:find("<!--", 1, true))
    assert.equal('</script><!--"\27\239\191\189', recording.of(html).subjects[1].name)
  end)

  it("says how to use it", function()
    local recorder = whim.recorder()
    for message, call in pairs {
      ["no tick has ended yet"] = { recorder.html, recorder },
      ["start returned, not a whim.tree"] = { recorder.watch, recorder, T.wait(1) },
      ["call it with a colon"] = { recorder.tick },
      ['did you mean "bytes"?'] = { whim.recorder, { byte = 1 } },
      ["cannot write no/such/folder.html"] = {
        recorder.write,
        select(2, seesaw { 0 }),
        "no/such/folder.html",
      },
    } do
      expect.error(function()
        call[1](call[2], call[3])
      end, message)
    end
  end)
end)

describe("whim run --html", function()
  local SCENARIO = [[
    local whim = require "whim"
    local package = whim.package { name = "p", decisions = { { name = "walk", action = whim.tree.wait(1) } } }
    local brains = {}
    local function spawn(name)
      local agent = {}
      brains[#brains + 1] = whim.brain { agent = agent, packages = { package } }
      agent.name = name
    end
    return {
      ticks = 4,
      setup = function() spawn "Ada" return { world = { danger = whim.map { width = 2, height = 2 } } } end,
      step = function(_, tick)
        if tick == 3 then spawn "Bram" end
        for _, brain in ipairs(brains) do brain:update(tick) end
        if tick == 6 then error "boom" end
      end,
    }]]

  local function record(words)
    local output, status, data
    shell.with_files({ ["scenario.lua"] = SCENARIO }, function(folder)
      output, status = shell.whim(("run %s --html %s/page.html %s"):format(folder, folder, words))
      data = recording.of(shell.read(folder .. "/page.html"))
    end)
    local names = {}
    for i, subject in ipairs(data.subjects) do
      names[i] = subject.kind .. " " .. subject.name .. (subject.parent and " within" or "")
    end
    table.sort(names)
    return names, data, output, status
  end

  it("finds the agents, whenever they are made, and the maps", function()
    local names, data, output, status = record ""
    assert.same({ "brain Ada", "brain Bram", "map danger", "tree Ada within", "tree Bram within" }, names)
    assert.same({ 4, "", 0 }, { data.last, output, status })
    assert.same({ "map danger" }, (record "--ticks 0"))
  end)

  it("records only those that --watch names", function()
    local names, _, output = record "--watch Bram,Zed --megabytes 1"
    assert.same({ "brain Bram", "map danger", "tree Bram within" }, names)
    expect.mentions(output, 'No agent is named "Zed".\n')
    expect.mentions(select(3, record "--watch bram"), 'No agent is named "bram". Did you mean "Bram"?')
  end)

  it("titles the page by the folder, however that is named", function()
    shell.with_files({ ["scenario.lua"] = SCENARIO }, function(folder)
      for _, path in ipairs { ".", "./", "scenario.lua", folder } do
        local command = 'here=$PWD; cd %s && %s "$here/lua/bin/whim" run %s --html page.html'
        assert.same({ "", 0 }, { shell.run(command:format(folder, shell.lua, path)) })
        expect.mentions(shell.read(folder .. "/page.html"), "<title>" .. folder:match "[^/]+$")
      end
    end)
  end)

  it("writes the page of a run that fails", function()
    local _, data, output, status = record "--ticks 9"
    assert.same({ 6, 1 }, { data.last, status })
    expect.mentions(data.crash, "at tick 6", "boom")
    expect.mentions(output, "at tick 6", "boom")
  end)

  it("changes nothing that an example prints", function()
    shell.with_files({}, function(folder)
      for _, words in ipairs { "village --ticks 12", "horde", "rts --ticks 60", "tactics --ticks 15" } do
        local plain = "run examples/" .. words
        assert.same({ shell.whim(plain), 0 }, { shell.whim(plain .. " --html " .. folder .. "/page.html") })
      end
    end)
  end)
end)
