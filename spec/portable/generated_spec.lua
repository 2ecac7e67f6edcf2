-- Generated code, against the C core. WHIM_SEEDS sets how many random packages are compared.
local c_core = require "whim.core"
local expect = require "spec.support.expect"
local hosts = require "spec.support.hosts"
local shell = require "spec.support.shell"

local SEEDS = tonumber(os.getenv "WHIM_SEEDS" or "") or 6

-- A whim on the portable back end, and a log of the sources that it loads and of the errors that it catches.
local function watched(globals)
  local log = { caught = 0 }
  local function count(ok, ...)
    log.caught = log.caught + (ok and 0 or 1)
    return ok, ...
  end
  function globals.loadstring(source, name)
    log[#log + 1] = source
    return assert(hosts.compile(source, name or "", {}))
  end
  function globals.pcall(...)
    return count(pcall(...))
  end
  globals.coroutine, globals.debug, globals.bit = coroutine, debug, bit
  local whim = hosts.whim(hosts.stripped(globals))
  log[1], log.caught = nil, 0
  return whim, log
end

local c = hosts.whim(hosts.stripped { debug = debug }, { core = c_core })
-- The source differs where there is a `jit`.
local whim, log = watched {}
local as_on_luajit = watched { jit = {} }
local without_load = hosts.whim(hosts.stripped { debug = debug, coroutine = coroutine, bit = bit })

local function brain_of(of, definition, agent, options)
  options = options or {}
  options.agent, options.packages, options.seed = agent, { of.package(definition) }, 1
  return of.brain(options)
end

local function same_as_c(definition, agent, world)
  local expected = { brain_of(c, definition, agent, { world = world }):think(0) }
  assert.is_truthy(expected[1])
  for _, each in ipairs { whim, as_on_luajit } do
    assert.same(expected, { brain_of(each, definition, agent, { world = world }):think(0) })
  end
end

-- It does all that a number does, but is none.
local Fixed = {}
for _, event in ipairs { "__add", "__sub", "__mul", "__div", "__unm" } do
  Fixed[event] = function()
    return setmetatable({}, Fixed)
  end
end
for _, event in ipairs { "__eq", "__lt", "__le" } do
  Fixed[event] = function()
    return true
  end
end

local FAULTY = { "0", "0.5", "text", {}, setmetatable({}, Fixed), print }
local ODD =
  { true, false, 0 / 0, math.huge, -math.huge, -1 / math.huge, 1e300, -3, 1e-320, math.maxinteger or 1 }
local FIELDS = { "health", "hunger", "ammo", "x" }

-- A random package and scene, with `value` in one field of some agents. Gives the choices, and whether any
-- think found a fault.
local function play(of, seed, value, ticks)
  local random_package = hosts.require(of, "spec/support") "random_package"
  local rng, choices, has_failed = of.rng(seed), {}, false
  local agents, world = random_package.scene(rng, 5)
  local definition = random_package.definition(rng, { functions = seed % 3 == 0, noise = true })
  local brain = brain_of(of, definition, agents[1], {
    world = world,
    on_error = function()
      has_failed = true
    end,
  })
  for tick = 1, ticks do
    agents[rng:random(2)][FIELDS[rng:random(#FIELDS)]] = value
    local name, target, score = brain:think(tick)
    choices[tick] = ("%s %s %.17g"):format(tostring(name), tostring(target and target.id), score or -1)
    if tick == 3 then brain:add_priority(random_package.priority(rng, agents)) end
    random_package.stir(rng, agents, world)
  end
  return choices, has_failed
end

local SELECTS = {
  "best",
  "best",
  "first",
  "best",
  "weighted",
  "best",
  { "weighted", cutoff = 0.9, top = 2 },
}
local WIDE = { { 0, 4 }, { 3, -1 }, { -2, 1 } }

-- A random package with no amounts that are inputs, and no ids. Its scores lie close together.
local function plain_definition(random_package, rng, name)
  local definition = random_package.definition(rng, { name = name, functions = rng:chance(0.3) })
  definition.priorities = { rng:chance(0.3) and { tag = "bold", boost = "small" } or nil }
  for _, decision in ipairs(definition.decisions) do
    decision.name, decision.id, decision.replace = name .. decision.name, nil, nil
    for _, key in ipairs { "rank", "commit", "cooldown", "retry" } do
      if type(decision[key]) == "string" or type(decision[key]) == "function" then decision[key] = nil end
    end
    decision.weight = 1 + rng:random(0, 2) / 256
    for _, each in ipairs(decision.considerations) do
      each.add, each.rank = nil, nil
      if rng:chance(0.6) then
        each.input = (decision.targets and rng:chance(0.5) and "target." or "agent.") .. FIELDS[rng:random(4)]
        each.range = WIDE[rng:random(#WIDE)]
      end
    end
  end
  return definition
end

-- The same with two such packages, every other tick in a coroutine. Gives the reasons and the save too.
local function play_plainly(of, seed, value)
  local random_package = hosts.require(of, "spec/support") "random_package"
  local rng, story, packages = of.rng(seed), {}, {}
  local agents, world = random_package.scene(rng, 12)
  local function on_stop(_, _, run)
    story[#story + 1] = run.reason
  end
  for i, name in ipairs { "a", "b" } do
    local definition = plain_definition(random_package, rng, name)
    for _, decision in ipairs(definition.decisions) do
      decision.on_stop = on_stop
    end
    packages[i] = of.package(definition)
  end
  local select = SELECTS[seed % #SELECTS + 1]
  local brain = of.brain {
    agent = agents[1],
    world = world,
    packages = packages,
    seed = 1,
    select = select,
    on_error = type,
  }
  local function think(tick)
    local name, target, score = brain:think(tick)
    story[#story + 1] = ("%s %s %.17g"):format(tostring(name), tostring(target and target.id), score or -1)
  end
  for tick = 1, 16 do
    (tick % 2 == 0 and coroutine.wrap(think) or think)(tick)
    story[#story + 1] = tick % 4 == 0 and brain:save() or nil
    random_package.stir(rng, agents, world)
    agents[1][FIELDS[rng:random(#FIELDS)]] = rng:random()
    if value and tick > 8 then agents[rng:random(3)][FIELDS[rng:random(#FIELDS)]] = value end
  end
  return story
end

local TESTS = {
  "true",
  "it.open",
  "it.worth > agent.taste and claimed(it) == 0",
  "agent.likes[it.kind]",
  "it.worth > 0.97",
}

-- Three agents search an index on a small grid, so that many things are equally near. Some things share an id, and
-- things come, go and move. With `value`, that gets into a field of one.
local function play_searches(of, seed, value)
  local rng, story, things, brains, decisions = of.rng(seed), {}, {}, {}, {}
  local function any(list)
    return list[rng:random(#list)]
  end
  local plane, side, claims = ({ "xy", "xz", "xyz" })[seed % 5], any { 3, 12, 40 }, of.claims()
  local world = { index = of.index { plane = plane } }
  local function put(thing)
    thing.x, thing.y = rng:random(side), rng:random(side)
    thing.z = (plane or rng:chance(0.5)) and rng:random(side) / 4 or nil
    return thing
  end
  local function new_thing()
    local thing = put { name = #story .. "." .. #things, id = rng:random(60), worth = rng:random() }
    thing.open, thing.kind, things[#things + 1] = rng:chance(0.7), any { "a", "b" }, thing
    world.index:add(thing)
  end
  for i = 1, 3 do
    local query = ("world.index, agent, %s"):format(any { "1, nil", "1, 6", "3, nil", "2, 9", "20, 20" })
    decisions[i] = {
      name = "d" .. i,
      targets = ("nearest(%s, %s)"):format(query, any(TESTS)),
      when = any { "target.worth > 0.1", "true" },
      start_when = any { "count(within(world.index, target, 2, it.open)) > 0", "true" },
      claim = rng:chance(0.5) or nil,
      momentum = any { 0, 0.2, 3 },
      commit = any { 0, 0, 4 },
      considerations = {
        { input = "agent.taste", range = { -i, 1 } },
        { input = "distance(agent, target) - target.worth", range = { 2 * side, -1 } },
      },
    }
  end
  local package = of.package { name = "searches", decisions = decisions }
  for _ = 1, any { 5, 40, 120 } do
    new_thing()
  end
  for i = 1, 3 do
    local agent = i == 1 and things[1] or put {}
    agent.taste, agent.likes = rng:random() / 2, { a = true, b = i > 1 }
    brains[i] = of.brain {
      agent = agent,
      world = world,
      packages = { package },
      claims = claims,
      seed = i,
      on_error = type,
    }
  end
  for tick = 1, 10 do
    for _, brain in ipairs(brains) do
      local name, target, score = brain:think(tick)
      story[#story + 1] = ("%s %s %.17g"):format(
        tostring(name),
        tostring(target and target.name),
        score or -1
      )
      if rng:chance(0.3) then put(brain.agent) end
      local thing = target and rng:chance(0.3) and target or any(things)
      if value and tick == 6 then thing.worth = value end
      if not world.index:remove(thing) or rng:chance(0.8) then world.index:add(thing) end
      thing.x = thing.x + rng:random(-1, 1)
      if rng:chance(0.5) and world.index:remove(thing) then
        world.index:add(thing)
        thing.y = thing.y + rng:random(-1, 1)
        world.index:move(thing)
      end
    end
    new_thing()
    if seed % 3 == 0 then world.index:update(things) end
  end
  return story
end

local function flavour(seed)
  return seed % 2 == 0 and whim or as_on_luajit
end

local function thinking(brain)
  return function()
    brain:think(0)
  end
end

local function one_input(input, more)
  local decision = { name = "it", considerations = { { input = input, range = { 0, 4 } } } }
  for key, value in pairs(more or {}) do
    decision[key] = value
  end
  return { name = "test", decisions = { decision } }
end

describe("generated code", function()
  it("gives C's choices and bits, whatever is in the fields", function()
    for seed = 1, SEEDS do
      local values = { ODD[seed % (#ODD + 1)], FAULTY[seed % #FAULTY + 1] }
      for i = 1, 2 do
        assert.same(play(c, seed, values[i], 8), (play(flavour(seed), seed, values[i], 8)), "seed " .. seed)
      end
    end
  end)

  it("gives C's choices, reasons and saves where it rules options out by one another's bounds", function()
    for seed = 1, SEEDS + 1 do
      local value = seed % 3 == 0 and FAULTY[seed / 3 % #FAULTY + 1] or ODD[seed % (#ODD + 1)]
      local of = ({ whim, as_on_luajit, whim, without_load })[seed % 4 + 1]
      assert.same(play_plainly(c, seed, value), play_plainly(of, seed, value), "seed " .. seed)
    end
  end)

  it("finds and keeps the targets that C does in an index", function()
    for seed = 1, SEEDS do
      local value = seed % 7 == 4 and "text" or nil
      assert.same(play_searches(c, seed, value), play_searches(flavour(seed), seed, value), "seed " .. seed)
    end
  end)

  it("gives up a committed target, with no search, just when a search would", function()
    local function after(change)
      local held, agent, index = { id = 1, x = 2, y = 0, open = true }, { x = 0, y = 0 }, whim.index()
      local more =
        { targets = "nearest(world, agent, 1, 3, it.open)", when = "not target.taken", commit = true }
      local brain = brain_of(whim, one_input("target.x", more), agent, { world = index })
      index:add(held)
      brain:think(0)
      local nearer = { id = 2, x = 1, y = 0, open = true }
      index:add(nearer)
      change(held, nearer, agent, index)
      local _, target = brain:think(1)
      return target == held and "held" or target == nearer and "nearer"
    end
    -- stylua: ignore
    for _, case in ipairs {
      { "held", function() end },
      { "held", function(_, _, agent) agent.x = -1 end },
      { "nearer", function(_, _, agent) agent.x = -1.001 end },
      { "nearer", function(held) held.open = false end },
      { "nearer", function(held) held.taken = true end },
      { "nearer", function(_, nearer) nearer.id = 1 end },
      { "nearer", function(held, _, _, index) index:remove(held) end },
      { "nearer", function(_, nearer, _, index) index:update { nearer } end },
    } do
      assert.equal(case[1], after(case[2]))
    end
  end)

  it("finds the best of options that differ by less than their bounds can tell", function()
    for i, curve in ipairs { "linear", "logistic", { "power", exponent = 0.3 }, "decay", "step" } do
      local stories = {}
      for side, of in ipairs { c, whim, as_on_luajit, without_load } do
        local rng, list, story = of.rng(i), {}, {}
        local definition = one_input("target.a", {
          targets = "agent",
          considerations = {
            { input = "target.a", range = { 0, 100 }, curve = curve },
            { input = "target.b", range = { 100, 0 }, curve = curve },
          },
        })
        local brain = brain_of(of, definition, list)
        for tick = 1, 8 do
          for id = 1, 8 do
            list[id] = { id = id, a = 49.8 + rng:random() / 2, b = 49.8 + rng:random() / 2 }
          end
          local _, target, score = brain:think(tick)
          story[tick] = { target and target.id, score }
        end
        stories[side] = story
        assert.same(stories[1], story)
      end
    end
  end)

  it("keeps to the rules of ties, commitment, momentum and rank as C does", function()
    local stories = {}
    for side, of in ipairs { c, whim } do
      local agent, story, decisions = {}, {}, {}
      for i, more in ipairs { {}, {}, { commit = 2 }, { momentum = 0.5 }, { rank = 1, min_score = 0.9 } } do
        more.name = "d" .. i
        function more.on_stop(_, _, run)
          story[#story + 1] = run.reason
        end
        decisions[i] = one_input("agent[" .. i .. "]", more).decisions[1]
      end
      local brain, rng = brain_of(of, { name = "rules", decisions = decisions }, agent), of.rng(1)
      for tick = 1, 80 do
        for i = 1, 5 do
          agent[i] = rng:random(4)
        end
        local name = brain:think(tick)
        story[#story + 1] = name
      end
      stories[side] = story
    end
    assert.same(stories[1], stories[2])
  end)

  it("reports a faulty input wherever a sound one would have changed the choice", function()
    local reported = 0
    for seed = 1, SEEDS do
      local value = FAULTY[math.floor(seed / 2) % #FAULTY + 1]
      local choices, has_failed = play(flavour(seed), seed, value, 1)
      reported = reported + (has_failed and 1 or 0)
      if not has_failed and select(2, play(c, seed, value, 1)) then
        assert.same(choices, (play(c, seed, 0, 1)), "seed " .. seed)
        assert.same(choices, (play(c, seed, 1, 1)), "seed " .. seed)
      end
    end
    assert.is_true(reported > 0)
  end)

  it("rules no option out by a value that only acts as a number", function()
    local definition = one_input("target.value", { targets = "agent" })
    for _, value in ipairs(FAULTY) do
      for _, each in ipairs { whim, as_on_luajit } do
        local brain = brain_of(each, definition, { { value = 3 }, { value = value } })
        expect.error(thinking(brain), "target.value is")
      end
    end
  end)

  it("does a think with no fault alone, with priorities, ranks and times", function()
    log.caught = 0
    for seed = 1, SEEDS / 2 do
      play(whim, seed, 0.5, 8)
    end
    assert.equal(0, log.caught)
  end)

  it("is written at the first think, and once for any list of packages", function()
    local before, package = #log, whim.package(one_input "agent.a")
    local brain = whim.brain { agent = { a = 1 }, packages = { package } }
    assert.equal(before, #log)
    brain:think(0)
    local after = #log
    assert.is_true(after > before)
    local empty = whim.package { name = "empty", decisions = {} }
    whim.brain({ agent = { a = 2 }, packages = { empty, package } }):think(0)
    assert.equal(after, #log)
  end)

  it("has none of a package's names or strings", function()
    local hostile = "]] .. MARK() --\n\"'\\ $1 @2 %s \0 end"
    local written = ("%q"):format(hostile):gsub("\\\n", "\\n")
    local definition = one_input(("agent[%s] + agent.MARK"):format(written), {
      name = 'MARK") --[[',
      when = ("agent.kind == %s and any(agent.list, it.MARK == %s)"):format(written, written),
    })
    same_as_c(definition, { [hostile] = 1, MARK = 2, kind = hostile, list = { { MARK = hostile } } })
    assert.is_nil(table.concat(log):find("MARK", 1, true))
  end)

  it("calls a named function once a think, though a fault follows or it raises itself", function()
    for _, raises in ipairs { false, true } do
      local calls, definition = 0, one_input "costly + agent.missing"
      definition.inputs = {
        costly = function()
          calls = calls + 1
          return raises and error "broken" or 1
        end,
      }
      local brain = brain_of(whim, definition, {})
      expect.error(thinking(brain), raises and "broken" or "agent.missing is nil")
      assert.equal(1, calls)
    end
  end)

  it("lets no field yield, and leaves the brain usable", function()
    local agent = setmetatable({}, { __index = coroutine.yield })
    local brain = brain_of(whim, one_input "agent.a", agent)
    local thread = coroutine.create(brain.think)
    assert.is_false((coroutine.resume(thread, brain, 0)))
    agent.a = 1
    assert.same({ "it", nil, 0.25 }, { brain:think(1) })
  end)

  it("learns that vectors raise for a z, and then does without the closures", function()
    local Strict = { __index = error }
    local brain = brain_of(whim, one_input "distance(agent, world)", setmetatable({ x = 0, y = 0 }, Strict), {
      world = { x = 0, y = 2 },
    })
    brain:think(0)
    log.caught = 0
    assert.equal(0.5, select(3, brain:think(1)))
    assert.equal(1, log.caught) -- the z
  end)

  it("stays inside Lua's limits on locals, upvalues and constants", function()
    local agent, terms, conditions, considerations, decisions = {}, {}, {}, {}, {}
    for i = 1, 160 do
      local field = "agent.f" .. i
      agent["f" .. i], terms[i], conditions[i] = 1 + i / 1000, field, field .. " > 0"
      considerations[i] = { input = field, range = { 0, 1.3 + i / 1000 } }
      decisions[i] = i <= 50 and { name = "d" .. i, considerations = { considerations[i] } } or nil
    end
    decisions[1].considerations = considerations
    decisions[2].considerations = { { input = table.concat(terms, "+"), range = { 0, 400 } } }
    decisions[3].start_when = table.concat(conditions, " and ")
    decisions[4].considerations = { { input = table.concat(terms, "+", 1, 45), range = { 0, 400 } } }
    log.caught = 0
    same_as_c({ name = "large", decisions = decisions }, agent)
    for i = 2, 4 do
      same_as_c({ name = "large", decisions = { decisions[i] } }, agent)
    end
    assert.equal(0, log.caught)
  end)
end)

describe("whim compile", function()
  local PACKAGE = [[return { name = "scout", decisions = {
    { name = "rest", considerations = { { input = "agent.tired",
      curve = { "piecewise", points = { { 0, 0 }, { 1, 1, "logit" } } } } } },
    { name = "look", targets = "nearest(world.spots, agent, 2, 9, it.open)", momentum = 1,
      considerations = { { input = "distance(agent, target)", range = { 8, 0 }, curve = "quadratic" } } },
  } }]]

  local function compiled()
    local source
    shell.with_files({ ["scout.lua"] = PACKAGE }, function(folder)
      for _ = 1, 2 do -- it may write over its own file
        assert.equal("", (shell.whim(("compile %s/scout.lua --out %s/code.lua"):format(folder, folder))))
      end
      source = shell.read(folder .. "/code.lua")
      expect.mentions(
        shell.whim(("compile %s/scout.lua --out %s/scout.lua"):format(folder, folder)),
        "a source file"
      )
    end)
    return hosts.compile(source, "code.lua", {})()
  end

  it("writes all that a host with no load looks for, which another version refuses", function()
    local bare, file, used = hosts.whim(hosts.stripped()), compiled(), {}
    for source, chunk in pairs(file.chunks) do
      file.chunks[source] = function(...)
        used[#used + 1] = source
        return chunk(...)
      end
    end
    bare.use_compiled(file)
    local loading, loaded = watched { jit = {} }
    local spots = { { x = 1, y = 0 }, { x = 0, y = 4, open = true } }
    for _, each in ipairs { bare, loading } do
      local world = { spots = each.index():update(spots) }
      local brain = brain_of(
        each,
        hosts.compile(PACKAGE, "scout.lua", {})(),
        { x = 0, y = 0, tired = 0.01 },
        { world = world }
      )
      assert.same({ "look", spots[2], 0.25 }, { brain:think(0) })
      assert.same({ "look", spots[2], 0.5 }, { brain:think(0) })
    end
    assert.is_true(#used > 3)
    assert.equal(table.concat(loaded), table.concat(used))

    file.whim = "0.0.1"
    expect.error(function()
      bare.use_compiled(file)
    end, '"code.lua" was compiled by whim 0.0.1, but this is whim ' .. bare.version)
    expect.error(function()
      bare.use_compiled "code.lua"
    end, "it needs what a file from `whim compile` returns")
  end)
end)
