local backend = require "spec.support.backend"
local expect = require "spec.support.expect"
local saves = require "spec.support.saves"
local whim = require "whim"

local WAIT = { name = "wait", weight = 0.01 }

-- Several agents, as brains that think in turn or as a crowd.
local TEAMS = {}

function TEAMS.brains(agents, options)
  local team, brains = {}, {}
  for i, agent in ipairs(agents) do
    options.agent, options.rng = agent, whim.rng(1):split(i)
    brains[i] = whim.brain(options)
  end
  function team.think(now)
    local choices = {}
    for i, brain in ipairs(brains) do
      choices[i] = { brain:think(now) }
    end
    return choices
  end
  function team.finish(i, now)
    brains[i]:finish(now)
  end
  function team.explain(i, now)
    return brains[i]:explain(now)
  end
  function team.save()
    local data = {}
    for i, brain in ipairs(brains) do
      data[i] = saves.through_json(brain:save())
    end
    return data
  end
  function team.restore(data, find)
    for i, brain in ipairs(brains) do
      brain:restore(data[i], { find = find })
    end
  end
  return team
end

function TEAMS.crowd(agents, options)
  options.capacity, options.seed = #agents, 1
  local team, crowd = {}, whim.crowd(options)
  function team.think(now)
    local choices = {}
    crowd:gather(agents)
    crowd:think(now)
    for row = 1, #agents do
      choices[row] = { crowd:choice(row) }
    end
    return choices
  end
  function team.finish(row, now)
    crowd:finish(row, now)
  end
  function team.explain(row, now)
    return crowd:explain(row, now)
  end
  function team.save()
    return saves.through_json(crowd:save())
  end
  function team.restore(data, find)
    crowd:restore(data, { find = find })
  end
  return team
end

local function agents_of(count, fields)
  local agents = {}
  for i = 1, count do
    agents[i] = { id = "agent " .. i, squad = fields and fields[i] }
  end
  return agents
end

local function names(choices)
  local list = {}
  for i, choice in ipairs(choices) do
    list[i] = choice[1] .. (choice[2] and " " .. tostring(choice[2].name or choice[2].id) or "")
  end
  return table.concat(list, ", ")
end

for kind, new_team in pairs(TEAMS) do
  describe("claims, among " .. kind, function()
    local claims
    local function new(agents, world, ...)
      claims = whim.claims()
      local package = whim.package { name = "p", decisions = { WAIT, ... } }
      return new_team(agents, { world = world, packages = { package }, claims = claims }), package
    end
    local EAT = { name = "eat", targets = "world.berries", claim = true }

    it("give two berries to two of three, and a freed one to the third", function()
      local agents, red = agents_of(3), { id = "red" }
      agents[1].hungry, agents[2].hungry, agents[3].hungry = true, true, true
      local team = new(
        agents,
        { berries = { red, { id = "blue" } } },
        { name = "eat", from = EAT, when = "agent.hungry" }
      )
      assert.equal("eat red, eat blue, wait", names(team.think(0)))
      assert.equal("eat red, eat blue, wait", names(team.think(1)))
      assert.same({ 1, { agents[1] } }, { claims:count(red), claims:holders(red) })
      local option = team.explain(3, 1).options[2]
      assert.same({ "claimed", "it is claimed by others" }, { option.status, option.reason })
      assert.equal("chosen", team.explain(1, 1).options[1].status)
      team.finish(1, 2)
      agents[1].hungry = false
      assert.equal(0, claims:count(red))
      assert.equal("wait, eat blue, eat red", names(team.think(2)))
      agents[1].hungry, agents[2].hungry = true, false
      assert.equal("wait, wait, eat red", names(team.think(3)))
      assert.equal("eat blue, wait, eat red", names(team.think(4)))
    end)

    it("stay on an object whose id changes", function()
      for _, red in ipairs { { id = 1, name = "red" }, setmetatable({ name = "red" }, {}) } do
        local team = new(agents_of(2), { berries = { red } }, EAT)
        assert.equal("eat red, wait", names(team.think(0)))
        red.id = 2
        assert.equal("eat red, wait", names(team.think(1)))
        team.finish(1, 2)
        assert.same({ 0, 0 }, { claims:count(red), claims:count { id = 1 } })
      end
    end)

    it("let two of five attack, and as many as an input allows", function()
      local world = { hero = { id = "hero" }, slots = 2 }
      local team = new(
        agents_of(5),
        world,
        { name = "hit", targets = "{ world.hero }", claim = { name = "melee", limit = "world.slots" } }
      )
      assert.equal("hit hero, hit hero, wait, wait, wait", names(team.think(0)))
      assert.same({ 2, 0 }, { claims:count(world.hero, "melee"), claims:count(world.hero) })
      world.slots = 1
      assert.equal("wait, hit hero, wait, wait, wait", names(team.think(1)))
    end)

    it("share one name among decisions that give none", function()
      local agents = agents_of(3)
      agents[1].job, agents[2].job, agents[3].job = "eat", "haul", "paint"
      local function job(name, claim)
        return { name = name, from = EAT, claim = claim, when = ("agent.job == '%s'"):format(name) }
      end
      local team =
        new(agents, { berries = { { id = "red" } } }, job "eat", job "haul", job("paint", { name = "art" }))
      assert.equal("eat red, wait, paint red", names(team.think(0)))
    end)

    it("hold what on gives, and are restored with their agents", function()
      local north, south = { name = "north" }, { name = "south" }
      local agents = agents_of(5, { north, south, north, south })
      local token = { name = "hit", claim = { on = "agent.squad" }, when = "not agent.tired" }
      agents[1].tired = true
      local team = new(agents, {}, token)
      assert.equal("wait, hit, hit, wait, hit", names(team.think(0)))
      local data, later = team.save(), new(agents, {}, token)
      later.restore(data, function(id)
        return agents[tonumber(id:match "%d")]
      end)
      agents[1].tired = false
      assert.same({ agents[3] }, claims:holders(north))
      assert.equal("wait, hit, hit, wait, hit", names(later.think(1)))
    end)

    it("tell apart things that look alike, and know copies", function()
      local function count_eating(berries, id)
        local decision = { name = "eat", targets = berries, id = id, claim = true }
        return select(2, names(new(agents_of(3), {}, decision).think(0)):gsub("eat", ""))
      end
      local twins, Handle = { { name = "berry" }, { name = "berry" } }, {}
      function Handle.__eq(a, b)
        return a.name == b.name
      end
      assert.equal(
        2,
        count_eating(function()
          return twins
        end)
      )
      assert.equal(
        1,
        count_eating(function()
          return { { id = 7 } }
        end)
      )
      assert.equal(
        1,
        count_eating(function()
          return { setmetatable({ name = "a" }, Handle) }
        end)
      )
      assert.equal(
        1,
        count_eating(function()
          return { { name = "a" } }
        end, "target.name")
      )
    end)

    local Berry, Bed = { __index = {} }, { __index = {} }
    for sign, make in pairs {
      kind = function(name)
        return { id = 1, kind = name }
      end,
      type = function(name)
        return { id = 1, type = name }
      end,
      class = function(name)
        return setmetatable({ id = 1 }, name == "berry" and Berry or Bed)
      end,
    } do
      it("tell apart things of one id by their " .. sign, function()
        local function fresh(wanted)
          return function()
            return { make(wanted) }
          end
        end
        local agents = agents_of(4)
        local team = new(
          agents,
          {},
          { name = "eat", weight = 2, targets = fresh "berry", claim = true, when = "not agent.full" },
          { name = "sleep", targets = fresh "bed", claim = true, commit = true }
        )
        assert.equal("eat 1, sleep 1, wait, wait", names(team.think(0)))
        for _, agent in ipairs(agents) do
          agent.full = true
        end
        assert.equal("wait, sleep 1, wait, wait", names(team.think(1)))
        assert.same({ 0, 1 }, { claims:count(make "berry"), claims:count(make "bed") })
        assert.same({ agents[2] }, claims:holders { id = 1 })
      end)
    end

    it("are counted by claimed, without the agent's own", function()
      local berries = {}
      for i = 1, 3 do
        berries[i] = { id = i, x = i, y = 0 }
      end
      local agents = agents_of(4)
      for _, agent in ipairs(agents) do
        agent.x, agent.y = 0, 0
      end
      local team = new(
        agents,
        { berries = berries },
        { name = "eat", claim = true, targets = "nearest(world.berries, agent, 1, 9, claimed(it) == 0)" }
      )
      assert.equal("eat 1, eat 2, eat 3, wait", names(team.think(0)))
      assert.equal("eat 1, eat 2, eat 3, wait", names(team.think(1)))
    end)

    it("follow a reload", function()
      local red = { id = "red" }
      local team, package = new(
        agents_of(2),
        { berries = { red } },
        { name = "eat", targets = "world.berries" }
      )
      assert.equal("eat red, eat red", names(team.think(0)))
      whim.reload(package, whim.patch(package, { eat = { claim = { limit = 2 } } }))
      team.think(1)
      assert.equal(2, claims:count(red))
      whim.reload(package, whim.patch(package, { eat = { claim = false } }))
      team.think(2)
      assert.equal(0, claims:count(red))
    end)

    it("must be given to agents whose packages claim", function()
      expect.error(function()
        new_team(agents_of(1), { packages = { whim.package { name = "p", decisions = { EAT } } } })
      end, 'decision "eat"', "pass claims = whim.claims()")
    end)
  end)
end

describe("a claim", function()
  local red = { id = "red" }
  local eater =
    whim.package { name = "p", decisions = { WAIT, { name = "eat", targets = "world", claim = true } } }

  it(
    "ends with a stop, a lost package or a unit that leaves, and passes between brains and crowds",
    function()
      local claims, ann, bo = whim.claims(), { id = "ann" }, { id = "bo" }
      local brain = whim.brain { agent = ann, world = { red }, packages = { eater }, claims = claims }
      local crowd = whim.crowd { capacity = 1, world = { red }, packages = { eater }, claims = claims }
      local function turn(now)
        crowd:think(now)
        brain:think(now)
        return claims:holders(red)
      end
      crowd:gather { bo }
      assert.same({ bo }, turn(0))
      crowd:gather {}
      assert.same({ ann }, turn(1))
      crowd:gather { bo }
      assert.same({ ann }, turn(2))
      brain:stop(3)
      assert.same({ bo }, turn(3))
      brain:force(4, "eat", red)
      assert.same({ bo, ann }, claims:holders(red))
      assert.same({ ann }, turn(4))
      brain:remove_package(eater)
      brain:think(5)
      assert.same({}, claims:holders(red))
    end
  )

  it("works on rows that were filled by hand", function()
    local decisions = {
      { name = "hit", targets = "nearest(world.all, agent, 9, 99, it.team ~= agent.team)", claim = true },
      { name = "cheer", weight = 0.5, claim = { name = "voice", on = "agent.team" } },
    }
    local claims, packages = whim.claims(), { whim.package { name = "p", decisions = decisions } }
    local function new()
      local crowd =
        whim.crowd { capacity = 4, packages = packages, claims = claims, linked = { "world.all" } }
      crowd:column("team"):fill { "red", "red", "red", "blue" }
      crowd:column("x"):fill { 1, 2, 3, 4 }
      crowd:column("y"):fill { 0, 0, 0, 0 }
      crowd:link("world.all", { 1, 2, 3, 4 })
      return crowd
    end
    local crowd = new()
    crowd:think(0)
    assert.same(
      { { "hit", 4, 1 }, { "cheer", nil, 0.5 }, {}, { "hit", 3, 1 } },
      { { crowd:choice(1) }, { crowd:choice(2) }, { crowd:choice(3) }, { crowd:choice(4) } }
    )
    assert.same({ 2 }, claims:holders("red", "voice"))
    assert.same({ { 1 }, 1, 0, 0 }, { claims:holders(4), claims:count(3), claims:count(2), claims:count(9) })
    crowd:reset(2)
    assert.equal(0, claims:count("red", "voice"))
    expect.error(function()
      new():think(0)
    end, "cannot share claims")
  end)

  it("is checked with its package", function()
    local function read(claim, targets)
      return function()
        whim.package { name = "p", decisions = { { name = "d", claim = claim, targets = targets } } }
      end
    end
    expect.error(read(true), "no target to claim", 'on = "agent.squad"')
    expect.error(read({ limt = 2 }, "world"), 'did you mean "limit"')
    expect.error(read({ limit = -1 }, "world"), "limit must be")
    expect.error(read("melee", "world"), 'a table such as { name = "melee"')
    expect.error(read { on = "target.squad" }, "target cannot be used here")
  end)

  it("gives a crowd the choices of brains that think in turn, and is never over its limit", function()
    local near = { { input = "distance(agent, target)", range = { 30, 0 } } }
    local package = whim.package {
      name = "p",
      decisions = {
        { name = "rest", weight = "agent.tired" },
        {
          name = "eat",
          targets = "nearest(world.things, agent, 3)",
          claim = true,
          when = "agent.hungry",
          considerations = near,
        },
        {
          name = "mob",
          targets = "world.things",
          claim = { name = "mob", limit = 2 },
          considerations = near,
          momentum = 0.1,
        },
      },
    }
    for seed = 1, tonumber(os.getenv "WHIM_SEEDS") or backend.rounds(6, 2) do
      local rng, agents, world = whim.rng(seed), agents_of(14), { things = agents_of(4) }
      local teams, claims = {}, { whim.claims(), whim.claims() }
      for i, kind in ipairs { "brains", "crowd" } do
        local select = seed % 2 == 0 and "weighted" or nil
        teams[i] =
          TEAMS[kind](agents, { world = world, packages = { package }, claims = claims[i], select = select })
      end
      for now = 1, 20 do
        for _, list in ipairs { agents, world.things } do
          for _, each in ipairs(list) do
            if now == 1 or rng:random(3) == 1 then
              each.x, each.y, each.tired, each.hungry =
                rng:random(20), rng:random(20), rng:random(), rng:random(2) == 1
            end
          end
        end
        local choices, counts, finished = teams[1].think(now), {}, rng:random(#agents)
        assert.same(choices, teams[2].think(now))
        for _, choice in ipairs(choices) do
          local key = choice[2] and choice[1] .. choice[2].id or "none"
          counts[key] = (counts[key] or 0) + 1
        end
        for _, thing in ipairs(world.things) do
          local eating, mobbing = counts["eat" .. thing.id] or 0, counts["mob" .. thing.id] or 0
          assert.is_true(eating <= 1 and mobbing <= 2)
          assert.same({ eating, mobbing }, { claims[2]:count(thing), claims[1]:count(thing, "mob") })
        end
        teams[1].finish(finished, now)
        teams[2].finish(finished, now)
      end
    end
  end)
end)
