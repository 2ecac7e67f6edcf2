local expect = require "spec.support.expect"
local saves = require "spec.support.saves"
local scripted = require "spec.support.scripted"
local whim = require "whim"

local T = whim.tree

local ACT = T.action(function(times, _, run)
  times[#times + 1] = run.now
  return true
end)
local BUSY = T.action(function()
  return "running"
end)

local function forever(...)
  return T.loop("forever", T.sequence { ... })
end

local function decided(action)
  return T.utility(whim.package { name = "job", decisions = { { name = "work", action = action } } })
end

-- When ACT ran, in ticks at 0, step, 2 * step ... last.
local function acts(tree, last, step)
  local times = {}
  local run = tree:start { agent = times, seed = 1 }
  for i = 0, math.floor(last / (step or 1) + 0.5) do
    run:tick(i * (step or 1))
  end
  return times
end

describe("a loop", function()
  local second = T.sequence { T.wait(1), ACT }
  local ONCE_A_SECOND = {
    plain = forever(second),
    counted = T.loop(600, second),
    nested = forever(T.loop(2, T.loop(3, second))),
    halves = forever(T.wait(0.5), T.wait(0), T.wait(0.5), ACT),
    timeout = forever(T.selector { T.timeout(1, BUSY), ACT }),
    ["wait under a timeout"] = forever(T.timeout(5, second)),
    random = forever(T.random { { weight = 1, second } }),
    utility = forever(decided(second)),
  }

  it("loses no tick", function()
    assert.equal(600, #acts(forever(T.wait(1), ACT), 600))
    assert.equal(600, #acts(forever(T.wait(10), ACT), 6000))
  end)

  for _, step in ipairs { 0.5, 0.3, 0.1, 0.24 } do
    it(("acts in the first tick of each second, with ticks %g apart"):format(step), function()
      for name, tree in pairs(ONCE_A_SECOND) do
        local times = acts(tree, 120, step)
        assert.equal(120, #times, name)
        for round, time in ipairs(times) do
          expect.near(math.ceil(round / step - 1e-9) * step, time, 1e-9, name)
        end
      end
    end)
  end

  it("starts one round a tick when rounds take less, however it is nested", function()
    for _, tree in ipairs { forever(ACT), forever(T.wait(0), ACT), forever(T.loop(2, T.loop(3, ACT))) } do
      assert.same({ 0, 1, 2, 3, 4, 5, 6, 7, 8 }, acts(tree, 8))
    end
    assert.same({ 1, 2, 3, 4 }, acts(forever(T.wait(0.01), ACT), 4))
  end)

  it("follows a burst with its next wait at once", function()
    assert.same({ 10, 11, 12, 22, 23, 24 }, acts(forever(T.wait(10), T.loop(3, ACT)), 30))
  end)

  it("does not make up for a pause", function()
    local times = {}
    local run = forever(second):start { agent = times }
    for _, now in ipairs { 0, 100, 100.5, 101, 101.5 } do
      run:tick(now)
    end
    assert.same({ 100, 101 }, times)
  end)

  it("gives no two rounds the same dt", function()
    local function aim(_, _, run)
      run.held = (run.held or 0) + run.dt
      return run.held >= 3 or "running"
    end
    assert.same({ 3, 6, 9 }, acts(forever(T.action(aim), ACT), 10))
    assert.same({ 3, 6, 9 }, acts(forever(decided(aim), ACT), 10))
  end)

  it("keeps its beat through a save at every tick", function()
    local tree, times = forever(second), {}
    local run = tree:start { agent = times }
    for i = 0, 100 do
      run = tree:start { agent = times }:restore(run:save())
      run:tick(i * 0.3)
    end
    assert.equal(30, #times)
  end)
end)

describe("run:interrupt, called from inside the tree,", function()
  local run, log, action
  local function quit()
    run:interrupt()
    return 1
  end
  before_each(function()
    log, action = scripted()
  end)

  it("lets no later leaf run", function()
    for _, key in ipairs { "on_start", "action", "on_stop" } do
      local leaf = {
        action = function()
          return true
        end,
      }
      leaf[key] = quit
      run = T.sequence({ T.action(leaf), action("later", true) }):start()
      assert.equal("interrupted", run:tick(0))
    end
    assert.same({}, log)
  end)

  it("lets no later input be read", function()
    for _, first in ipairs { { weight = quit, BUSY }, { weight = error, enabled = quit, BUSY } } do
      run = T.random({ first, { weight = error, BUSY }, fail_weight = error }):start()
      assert.equal("interrupted", run:tick(0))
    end
  end)
end)

describe("an action's run", function()
  it("is never given to another action", function()
    local kept
    local order = T.action(function(_, _, run)
      kept = run
      return true
    end)
    local walk = T.action(function(_, _, run)
      return run.done or "running"
    end)
    local run = T.sequence({ order, walk }):start()
    run:tick(0)
    kept.done = true
    assert.equal("running", run:tick(1))
  end)

  it("keeps what was written in it", function()
    local kept = {}
    local run = T.action(function(_, _, own)
      own.ticket, kept[#kept + 1] = #kept + 1, own
      return true
    end):start()
    run:tick(5)
    run:tick(6)
    assert.same({ 1, 5, 2, 6 }, { kept[1].ticket, kept[1].now, kept[2].ticket, kept[2].now })
  end)
end)

local NODES = { total = { "troops", "farm" }, troops = { value = 1 }, farm = { value = 1 } }
local ECONOMY = whim.resources { root = "total", nodes = NODES }

describe("trees and resource trees refuse", function()
  local choice = T.random { { weight = 1, BUSY } }
  local run, ai = choice:start(), ECONOMY:start()

  it("an argument that they would ignore", function()
    for _, case in ipairs {
      { "too many arguments", T.wait, 1, nil, "lull" },
      { "an argument too many", run.tick, run, 1, 0.1 },
      { "an argument too many", run.chances, run, nil, {} },
      { "an argument too many", ai.goal, ai, "total", "farm", 0.5 },
      { "an argument too many", ai.value, ai, "farm", {} },
      { "an argument too many", ai.act, ai, {} },
      { "an argument too many", ai.choose, ai, {} },
      { "an argument too many", ai.explain, ai, {} },
    } do
      expect.error(function()
        case[2](case[3], case[4], case[5], case[6])
      end, case[1])
    end
  end)

  it("an assignment that would have no effect", function()
    for key, object in pairs { name = choice, target = run, root = ECONOMY, goals = ai } do
      expect.error(function()
        object[key] = {}
      end, key .. ": it cannot change")
    end
  end)
end)

it("run:interrupt tells the leaf the time that it is given", function()
  local times = {}
  local function on_stop(_, _, run)
    times[#times + 1] = run.now
  end
  local run = T.action({ "walk", on_stop = on_stop }):start {
    actions = {
      walk = function()
        return "running"
      end,
    },
  }
  run:tick(1)
  run:interrupt()
  run:tick(2)
  run:interrupt(7)
  assert.same({ 1, 7 }, times)
end)

describe("a restored run", function()
  local function job(name)
    return T.utility(
      whim.package { name = name, decisions = { { name = name, cooldown = 9, action = ACT } } }
    )
  end

  it("keeps a cooldown whose utility node has moved, and names what it could not keep", function()
    local run = T.sequence({ job "shout", job "wave", BUSY }):start { agent = {} }
    run:tick(0)
    local times = {}
    local updated = T.selector({ T.guard(false, job "new"), job "shout" }):start { agent = times }
    local _, dropped = updated:restore(run:save())
    assert.same({ "the visit in progress", 'the brain of package "wave"' }, dropped)
    assert.same({ "failure", "success" }, { updated:tick(8), updated:tick(9) })
    assert.same({}, (select(2, run:restore(run:save()))))
  end)

  it("leaves a shared generator alone, and draws as the original would have", function()
    local function roll(draws, _, run)
      draws[#draws + 1] = run.rng:random()
      return true
    end
    local rng, draws = whim.rng(1), {}
    local run = T.action(roll):start { agent = draws, rng = rng }
    local data = run:save()
    run:tick(0)
    local before = rng:save()
    run:restore(data):tick(0)
    assert.same(before, rng:save())
    assert.equal(draws[1], draws[2])
  end)
end)

describe("a planner's save", function()
  it("is refused if it has lost a goal", function()
    local nodes = { all = { children = { "gold", "wood" } }, gold = { value = 1 }, wood = { value = 1 } }
    local ai =
      whim.resources({ root = "all", nodes = nodes }):start { goals = { all = { gold = 7, wood = 3 } } }
    local data = ai:save()
    table.remove(data.goals)
    assert.error_matches(function()
      ai:restore(data)
    end, "the save is damaged")
  end)

  it("holds its goals to the bit", function()
    local ai = ECONOMY:start():set_goals { total = { troops = 1 / 3, farm = 0.1 } }
    local copy, dropped = ECONOMY:start():restore(saves.through_json(ai:save()))
    assert.equal(0.1 / (1 / 3 + 0.1), copy:goal("total", "farm"))
    assert.same({}, dropped)
    assert.equal(0.5, copy:restore(saves.through_json(ECONOMY:start():save())):goal("total", "farm"))
  end)

  it("of version 1 opens, and names the goals that a changed tree has no place for", function()
    assert.equal(2.5 / 9.5, ECONOMY:start():restore(saves.fixture "resources-1"):goal("total", "farm"))
    local peaceful = whim.resources { root = "total", nodes = { total = { "farm" }, farm = NODES.farm } }
    local ai, dropped = peaceful:start():restore(saves.fixture "resources-1")
    assert.same({ 'the goal of "troops" under "total"' }, dropped)
    assert.equal(1, ai:goal("total", "farm"))
  end)
end)
