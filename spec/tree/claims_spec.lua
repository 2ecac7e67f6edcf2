local expect = require "spec.support.expect"
local minds = require "spec.support.minds"
local saves = require "spec.support.saves"
local whim = require "whim"

local T = whim.tree

local OAK, ASH = { id = "oak", size = 1 }, { id = "ash", size = 0.5 }
local WORLD, BY_ID = { trees = { OAK, ASH } }, { oak = OAK, ash = ASH }

local work = T.action(function(agent, target)
  agent.at = target.id
  assert(not agent.broken, "planned")
  return agent.done or "running"
end)

local function pick(child, claim)
  local by_size = { { input = "target.size" } }
  return T.pick { targets = "world.trees", considerations = by_size, claim = claim == nil or claim, child }
end

local function counts(claims, name)
  return { claims:count(OAK, name), claims:count(ASH, name) }
end

describe("a pick's claim", function()
  local claims
  local function start(tree, agent)
    return tree:start { agent = agent or {}, world = WORLD, claims = claims, seed = 1 }
  end
  before_each(function()
    claims = whim.claims()
  end)

  it("is counted by the guards of others", function()
    local watcher = start(T.guard("claimed(world.trees[1]) == 0", T.wait(9)))
    assert.equal("running", watcher:tick(0))
    start(pick(work)):tick(0)
    assert.equal("blocked", watcher:tick(1))
    assert.equal("running", start(pick(T.guard("claimed(target) == 0", work))):tick(1))
    expect.error(function()
      T.guard("claimed(agent) == 0", work):start({ agent = {} }):tick(0)
    end, "there are no claims to count")
    expect.error(function()
      T.condition "random() < 0.5"
    end, "random() cannot be used in this kind of input")
  end)

  it("keeps others off its target until its child ends or is interrupted", function()
    local tree, ann, bo, cy = pick(work), {}, {}, {}
    local first, second, third = start(tree, ann), start(tree, bo), start(tree, cy)
    assert.same({ "running", "running", "failure" }, { first:tick(0), second:tick(0), third:tick(0) })
    assert.same({ "oak", "ash", { bo } }, { ann.at, bo.at, claims:holders(ASH) })
    bo.done = true
    second:tick(1)
    assert.same({ 1, 0 }, counts(claims))
    first:interrupt()
    third:tick(1)
    assert.same({ "oak", { 1, 0 } }, { cy.at, counts(claims) })
  end)

  it("never counts against its own agent, who counts once", function()
    local tree = pick(T.sequence { T.timeout(1, pick(work)) })
    local run = start(T.parallel { pick(work), T.always("success", tree) })
    run:tick(0)
    assert.same({ 1, 0 }, counts(claims))
    run:tick(1)
    assert.same({ 1, 0 }, counts(claims))
    run:interrupt()
    assert.same({ 0, 0 }, counts(claims))
  end)

  it("takes a name, a limit and an on, and its inputs can ask what is claimed", function()
    local tree = T.sequence {
      T.set { tool = "'saw'" },
      pick(work, { name = "tool", limit = 2, on = "job.tool" }),
    }
    assert.same(
      { "running", "running", "failure" },
      { start(tree):tick(0), start(tree):tick(0), start(tree):tick(0) }
    )
    assert.equal(2, claims:count("saw", "tool"))
    local agent = {}
    start(pick(work)):tick(0)
    start(T.pick { targets = "world.trees", when = "claimed(target) == 0", work }, agent):tick(0)
    assert.equal("ash", agent.at)
  end)

  it("follows a restore and a reload", function()
    local tree = pick(work)
    local run = start(tree)
    local idle = run:save()
    run:tick(0)
    local busy, options = saves.through_json(run:save()), {}
    function options.find(id)
      return BY_ID[id]
    end
    run:restore(idle)
    assert.same({ 0, 0 }, counts(claims))
    busy.count = busy.count + 1
    assert.is_false((pcall(run.restore, run, busy, options)))
    assert.same({ 0, 0 }, counts(claims))
    busy.count = busy.count - 1
    run:restore(busy, options)
    assert.same({ 1, 0 }, counts(claims))
    whim.reload(tree, pick(work, { name = "axe" }))
    run:tick(1)
    assert.same({ { 0, 0 }, { 1, 0 } }, { counts(claims), counts(claims, "axe") })
    whim.reload(tree, work)
    pcall(run.tick, run, 2)
    assert.same({ 0, 0 }, counts(claims, "axe"))
  end)

  it("is shared with the packages of utility nodes", function()
    local decision = { name = "fell", targets = "{ world.trees[1] }", claim = true, action = work }
    local agent = {}
    local run = start(pick(T.utility(whim.package { name = "p", decisions = { decision } })), agent)
    assert.same({ "running", { agent } }, { run:tick(0), claims:holders(OAK) })
    run:interrupt()
    assert.same({ 0, 0 }, counts(claims))
  end)

  it("names its decision once in an error, when it is written inside one", function()
    local package = whim.load_string [[{ "name": "p", "decisions": [{ "name": "d", "action":
      { "kind": "pick", "targets": "job.site.trees", "child": { "kind": "wait", "time": 1 } } }] }]]
    local brain = whim.brain { packages = { package } }
    local _, message = pcall(brain.update, brain, 0)
    expect.mentions(message, 'decision "d", action: root, targets: job.site is nil')
    assert.equal(1, select(2, message:gsub('decision "d"', "")))
  end)

  it("needs claims", function()
    expect.error(function()
      pick(work):start()
    end, "T.pick", "pass claims = whim.claims()")
    expect.error(function()
      whim.brain {
        packages = { whim.package { name = "p", decisions = { { name = "d", action = pick(work) } } } },
      }
    end, "T.pick", "pass claims = whim.claims()")
  end)
end)

minds.each(describe, "a pick's claim", function(new)
  local ENDINGS = {
    displacement = function(agent)
      agent.tired = true
    end,
    ["an error"] = function(agent)
      agent.broken = true
    end,
    ["a stop"] = function(agent, mind)
      mind.brain():stop(1)
      agent.tired = true
    end,
    ["a lost package"] = function(_, mind)
      mind.brain():remove_package "test"
    end,
    ["a restore"] = function(agent, mind, idle)
      mind.restore(idle)
      agent.tired = true
    end,
  }
  for name, bring_about in pairs(ENDINGS) do
    it("ends with " .. name .. ", as does its decision's", function()
      local claims, agent = whim.claims(), { id = "self" }
      local fell = { name = "fell", when = "not agent.tired", targets = "{ world.trees[1] }", claim = true }
      fell.action = T.parallel { pick(work), pick(work, { name = "axe" }) }
      local mind = new({ fell }, { agent = agent, world = WORLD, claims = claims, on_error = function() end })
      local idle = mind.save()
      mind.update(0)
      assert.same(
        { { agent }, { 1, 0 }, { 1, 0 } },
        { claims:holders(OAK), counts(claims), counts(claims, "axe") }
      )
      bring_about(agent, mind, idle)
      mind.update(1)
      assert.same({ { 0, 0 }, { 0, 0 } }, { counts(claims), counts(claims, "axe") })
    end)
  end
end)

describe("a pick's claim in a crowd", function()
  it("ends in the think that displaces it, or when its unit leaves", function()
    local package = whim.package {
      name = "p",
      decisions = {
        { name = "fell", when = "agent.fells", action = pick(work) },
        { name = "climb", when = "agent.climbs", targets = "{ world.trees[1] }", claim = true },
      },
    }
    local claims, ann, bo = whim.claims(), { fells = true }, {}
    local crowd = whim.crowd { capacity = 2, packages = { package }, world = WORLD, claims = claims }
    local function turn(now)
      crowd:gather { ann, bo }
      crowd:think(now)
      local choice = crowd:choice(2)
      crowd:dispatch(now)
      return choice
    end
    turn(0)
    bo.climbs = true
    assert.is_nil(turn(1))
    ann.fells = false
    assert.equal("climb", turn(2))
    ann.fells = true
    turn(3)
    assert.same({ ann }, claims:holders(ASH))
    crowd:gather { bo }
    assert.same({ 1, 0 }, counts(claims))
  end)
end)
