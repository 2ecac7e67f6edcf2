local backend = require "spec.support.backend"
local expect = require "spec.support.expect"
local random_package = require "spec.support.random_package"
local recording = require "spec.support.recording"
local shell = require "spec.support.shell"
local whim = require "whim"

local SIZE, TICKS, WATCHED = 6, 12, { 2, 5 }

local function stumble(_, _, run)
  return run.rng:chance(0.6) and "running" or run.rng:chance(0.5)
end

-- Plays brains, or a crowd that decides as they do. Returns the recording, if there is one, and every choice.
local function play(seed, as_crowd, is_recorded)
  local rng, claims, recorder, choices = whim.rng(seed), whim.claims(), whim.recorder(), {}
  local agents, world = random_package.scene(rng, SIZE)
  local definition = random_package.definition(rng, { noise = true })
  for _, decision in ipairs(definition.decisions) do
    decision.claim, decision.action = decision.targets and seed % 2 == 0 and rng:chance(0.5) or nil, stumble
  end
  local options =
    { packages = { whim.package(definition) }, world = world, claims = claims, select = "weighted" }
  local brains, crowd = {}, nil
  for row, agent in ipairs(as_crowd and {} or agents) do
    options.agent, options.rng, options.interval = agent, whim.rng(seed):split(row), 1e9
    brains[row] = whim.brain(options)
  end
  if as_crowd then
    options.capacity, options.seed = SIZE, seed
    crowd = whim.crowd(options)
    crowd:gather(agents)
  end
  for _, row in ipairs(is_recorded and WATCHED or {}) do
    recorder:watch(crowd or brains[row], crowd and row)
  end
  for now = 1, TICKS do
    random_package.stir(rng, agents, world)
    if crowd then
      crowd:gather(agents)
      crowd:think(now)
    end
    for row = 1, SIZE do
      choices[#choices + 1] = crowd and { crowd:choice(row) } or { brains[row]:think(now) }
      choices[#choices][2] = choices[#choices][2] and choices[#choices][2].id
    end
    for _, brain in ipairs(brains) do
      if brain:current() then brain:update(now) end
    end
    if crowd then crowd:dispatch(now) end
    recorder:tick()
  end
  return is_recorded and recording.of(recorder:html()), choices
end

describe("recorder:watch of a crowd's rows", function()
  it("changes no choice, and keeps the thinks and timelines that their brains would have", function()
    local thinks = 0
    for seed = 1, tonumber(os.getenv "WHIM_SEEDS") or backend.rounds(4, 2) do
      local expected, actual, choices = play(seed, false, true), play(seed, true, true)
      assert.same(select(2, play(seed, true, false)), choices)
      for i, subject in ipairs(expected.subjects) do
        for _, key in ipairs { "name", "spans", "changes", "thinks", "holds", "places" } do
          assert.same(subject[key], actual.subjects[i][key], ("seed %d: %s"):format(seed, key))
        end
        thinks = thinks + #recording.entries(subject.changes) + #recording.entries(subject.thinks)
      end
    end
    assert.is_true(thinks > TICKS)
  end)

  local CHASE = whim.package {
    name = "chase",
    decisions = {
      {
        name = "chase",
        targets = "agent.foes",
        considerations = { { input = "distance(agent, target)", range = { 9, 0 } } },
      },
    },
  }

  local function by_hand()
    local crowd = whim.crowd { capacity = 3, packages = { CHASE } }
    crowd:column("x"):fill { 1, 2, 7 }
    crowd:column("y"):fill { 0, 0, 0 }
    crowd:link("foes", 1, { 3, 2 })
    return crowd
  end

  it("names and places units that were filled by hand, and follows each until it leaves", function()
    local crowd, recorder = by_hand(), whim.recorder()
    recorder:watch(crowd, { 1 })
    for now = 1, 3 do
      if now == 3 then crowd:reset(1) end
      crowd:think(now)
      recorder:tick()
    end
    local data = recording.of(recorder:html())
    local subject = data.subjects[1]
    assert.equal("unit 1", subject.name)
    assert.same({ "chase", "chase", false }, recording.timeline(data, subject))
    expect.mentions(recording.entries(subject.spans)[1][1][2], "unit")
    assert.same({ "1", "0", "2", "0" }, recording.entries(subject.places)[1][1])
    assert.is_false(recorder:unwatch(crowd))
  end)

  it("lets go of all of them for another recorder, and refuses rows that are missing or wrong", function()
    local crowd, recorder, other = by_hand(), whim.recorder(), whim.recorder()
    for words, rows in pairs { ["say which rows"] = false, ["row 4: the crowd has 3 rows"] = { 1, 4 } } do
      expect.error(function()
        recorder:watch(crowd, rows or nil)
      end, words)
    end
    recorder:watch(crowd, { 1, 2 })
    expect.error(function()
      other:watch(crowd, { 3, 2 })
    end, "another recorder is watching")
    assert.is_false(other:unwatch(crowd))
    assert.is_true(recorder:unwatch(crowd))
    other:watch(crowd, { 3, 2 })
  end)
end)

it("whim run --html records the unit that --watch names", function()
  local scenario = [[
    local whim = require "whim"
    local function setup()
      local crowd = whim.crowd { capacity = 50, packages = { whim.package { name = "p", decisions = { { name = "d" } } } } }
      crowd:resize(50)
      return crowd
    end
    return { ticks = 2, setup = setup, step = function(crowd, tick) crowd:think(tick) end }]]
  shell.with_files({ ["scenario.lua"] = scenario }, function(folder)
    shell.whim(("run %s --html %s/page.html --watch 'unit 41'"):format(folder, folder))
    local data = recording.of(shell.read(folder .. "/page.html"))
    assert.same({ 1, "unit 41" }, { #data.subjects, data.subjects[1].name })
    assert.same({ "d", "d" }, recording.timeline(data, data.subjects[1]))
  end)
end)

it("whim run --html records a unit that comes late and soon leaves", function()
  local scenario = [[
    local whim = require "whim"
    local crowd = whim.crowd { capacity = 2, packages = { whim.package { name = "p", decisions = { { name = "d" } } } } }
    local function step(_, tick)
      crowd:resize(tick >= 3 and tick < 9 and 2 or 1)
      crowd:think(tick)
    end
    return { ticks = 10, setup = function() end, step = step }]]
  shell.with_files({ ["scenario.lua"] = scenario }, function(folder)
    shell.whim(("run %s --html %s/page.html --watch 'unit 2'"):format(folder, folder))
    assert.equal("unit 2", recording.of(shell.read(folder .. "/page.html")).subjects[1].name)
  end)
end)
