-- What bounds the work of a think (docs/world.md, "Steps"). Work is counted by metamethods and functions.
local minds = require "spec.support.minds"
local says = require("spec.support.expect").mentions
local whim = require "whim"

local LOOP_STEPS, TARGET_STEPS, TOO_MANY = 2000000, 20000000, "past its share of a think's steps"

local function row_of(count)
  local things = {}
  for i = 1, count do
    things[i] = { x = i, y = 0, z = 0 }
  end
  return things
end

-- A list of `length` that counts how many of its items are read.
local function counted(length, item)
  local list, reads = {}, { count = 0 }
  local function read()
    reads.count = reads.count + 1
    return item
  end
  local function measure()
    return length
  end
  return setmetatable(list, {
    __index = function(_, key)
      return type(key) == "number" and read() or nil
    end,
    __len = measure,
  }),
    reads
end

-- A decision that is never reached, and has `count` loops.
local function ballast(count)
  local loops = {}
  for i = 1, count do
    loops[i] = ("any(world.none, it == %d)"):format(i)
  end
  return { name = "ballast", when = "false and (" .. table.concat(loops, " or ") .. ")" }
end

-- With 10 loops and 1,000 targets, one that reads `target` has 200 steps. Only the first target is tested.
local TARGETS, SHARE = row_of(1000), LOOP_STEPS / 10 / 1000

minds.each(describe, "a loop", function(new)
  local function fits(loop, world)
    local errors = {}
    local function on_error(message)
      errors[#errors + 1] = message
    end
    local test = { name = "test", targets = "world.targets", when = "target.x == 1 and " .. loop }
    world.targets = TARGETS
    local name = new({ test, ballast(9) }, { world = world, on_error = on_error }).update(0)
    if not name then says(errors[1], TOO_MANY) end
    return name == "test"
  end

  -- Each has the steps that it takes for `n` things. A crowd would index `world.all` for a search.
  -- stylua: ignore
  for _, case in ipairs {
    { "count(world.all, it.x >= target.x) > 0", function(n) return n + 3 * n end },
    { "#within(world[target.x], target, 0) == 1", function(n) return n + 1 end },
    { "count(world.all, #{ it, it, target } == 3) > 0", function(n) return n + (8 + 2 + 3) * n end },
    -- The inner search runs once for each item, though `distance` asks for three coordinates.
    { "sum(world.all, distance(target, nearest(world[target.x], it, 1)[1])) > 0", function(n) return n + (37 + n + 2) * n end },
  } do
    it("takes just its share of the steps: " .. case[1], function()
      local most = 2
      while case[2](most + 1) <= SHARE do
        most = most + 1
      end
      for count = most, most + 1 do
        local all = row_of(count)
        assert.equal(count == most, fits(case[1], { all, all = all }))
      end
    end)
  end

  it("counts the values that it lists", function()
    local loop = "#values(world[target.x]) > 0"
    assert.is_true(fits(loop, { row_of(SHARE) }))
    assert.is_false(fits(loop, { row_of(SHARE + 1) }))
  end)

  it("reads no list or table that is longer than its steps allow", function()
    local list, reads = counted(SHARE + 1, {})
    assert.is_false(fits("count(world[target.x]) > 0", { list }))
    assert.is_false(fits("#nearest(world[target.x], target, 1) > 0", { list }))
    assert.equal(0, reads.count)
    local function endless(_, key)
      reads.count = reads.count + 1
      return (key or 0) + 1, true
    end
    local keyed = setmetatable({}, {
      __pairs = function()
        return endless
      end,
    })
    assert.is_false(fits("#values(world[target.x]) > 0", { keyed }))
    assert.equal(SHARE + 1, reads.count)
  end)

  it("stops a search of an index that finds too many", function()
    local loop = "#within(world.all, target, 1e9) > 0"
    assert.is_true(fits(loop, { all = whim.index():update(row_of(10)) }))
    assert.is_false(fits(loop, { all = whim.index():update(row_of(SHARE)) }))
  end)

  it("costs other loops nothing by taking too many", function()
    local world = { targets = TARGETS, all = row_of(SHARE) }
    local greedy = { name = "greedy", weight = 2, targets = "world.targets" }
    greedy.when = "target.x == 1 and count(world.all, it.x > target.x) > 0"
    local decisions = { greedy, { name = "modest", when = "count(world.all) > 0" }, ballast(8) }
    assert.equal("modest", (new(decisions, { world = world, on_error = function() end }).update(0)))
  end)
end)

minds.each(describe, "a decision", function(new)
  it("has no more targets than the agent's packages can score", function()
    local function chosen(count)
      local errors, targets, one = {}, {}, { x = 1 }
      for i = 1, count do
        targets[i] = one
      end
      -- The target, its x, two calls, 1,895 sums, a comparison, and the terms of the targets and the condition are
      -- 2,000 steps.
      local when = "#recall(target.x)" .. ("+1"):rep(1895) .. ">0"
      local decisions = { { name = "broad", weight = 0.1, targets = "agent.none", when = when } }
      decisions[2] = { name = "long", targets = "agent.all" } -- and these are two more
      local function on_error(message)
        errors[#errors + 1] = message
      end
      return new(decisions, { agent = { all = targets }, on_error = on_error }).update(0), errors[1]
    end
    local most = math.floor(TARGET_STEPS / 2002)
    assert.equal("long", (chosen(most)))
    local name, message = chosen(most + 1)
    assert.is_nil(name)
    says(message, 'decision "long", targets', "agent.all", TOO_MANY)
  end)
end)

describe("a think", function()
  local function think(definition, agent, options)
    options, definition.name = options or {}, "p"
    options.agent, options.packages = agent, { whim.package(definition) }
    return whim.brain(options):think(0)
  end

  it("reads no target when its decisions or its priorities are too many for them", function()
    local list, reads = counted(60000, {})
    local decisions, priorities, errors = {}, {}, 0
    for i = 1, 340 do
      decisions[i] = { name = "d" .. i, targets = "agent.all" }
      priorities[i] = { decision = "d1", boost = 2, when = "agent.keen" }
    end
    local function on_error(message)
      errors = errors + 1
      says(message, TOO_MANY)
    end
    assert.is_nil((think({ decisions = decisions }, { all = list }, { on_error = on_error })))
    local definition = { decisions = { decisions[1] }, priorities = priorities }
    assert.is_nil((think(definition, { all = list }, { on_error = on_error })))
    assert.same({ 341, 0 }, { errors, reads.count })
  end)

  it("reports only so many faults", function()
    local priorities, words, errors = {}, {}, 0
    for i = 1, 2100 do
      words[i] = "word"
    end
    for i, when in ipairs { "target > 0", "target > 1" } do
      priorities[i] = { decision = "d", boost = 2, when = when }
    end
    local function on_error()
      errors = errors + 1
    end
    local definition = { decisions = { { name = "d", targets = "agent.all" } }, priorities = priorities }
    assert.equal("d", (think(definition, { all = words }, { on_error = on_error })))
    assert.equal(4096, errors)
  end)

  it("works out what a loop needs of a target once, and not for each item", function()
    local reads = 0
    local target = setmetatable({}, {
      __index = function()
        reads = reads + 1
        return 1
      end,
    })
    local when = "count(agent.all, it.x > count(agent.all, it.x > target.x + 1)) > 0"
    think(
      { decisions = { { name = "d", targets = "agent.one", when = when } } },
      { all = row_of(30), one = { target } }
    )
    assert(reads <= 31, "it was read " .. reads .. " times") -- generated code reads a field again for each item
  end)

  it("goes through a memory once, however often a loop recalls it", function()
    local memory, thing = whim.memory(), { x = 0, y = 0 }
    memory:note(thing, 0)
    local record, all, recalls = memory:recall(0)[1], {}, 0
    for i = 1, 50 do
      all[i] = memory
    end
    -- Each pass through the memory writes the age again.
    local function was_aged()
      recalls, record.age = recalls + (record.age and 1 or 0), false
      return true
    end
    local when = "count(agent.all, #recall(it) == 1 and was_aged(it)) == 50"
    local definition = { functions = { was_aged = was_aged }, decisions = { { name = "d", when = when } } }
    assert.same({ "d", 1 }, { think(definition, { all = all }), recalls })
  end)
end)

describe("equal loops in different packages", function()
  local function calls_for(kind, first, second)
    local calls, packages = 0, {}
    local function is_fit()
      calls = calls + 1
      return true
    end
    for i, query in ipairs { first, second } do
      local near = { input = ("#%s / 10"):format(query) }
      packages[i] = whim.package {
        name = "p" .. i,
        functions = { is_fit = is_fit },
        params = { n = i },
        decisions = { { name = "d" .. i, weight = i, considerations = { near } } },
      }
    end
    local agent, world = { x = 0, y = 0 }, { all = row_of(5) }
    if kind == "brain" then
      local _, _, score = whim.brain({ agent = agent, world = world, packages = packages }):think(0)
      return { calls, score }
    end
    local crowd = whim.crowd { capacity = 1, world = world, packages = packages }
    crowd:gather { agent }
    crowd:think(0)
    return { calls, (select(3, crowd:choice(1))) }
  end

  for _, kind in ipairs { "brain", "crowd" } do
    it("run once in a " .. kind .. ", and others do not", function()
      local query = "nearest(world.all, agent, %s, 9, is_fit(it))"
      assert.same({ 3, 0.6 }, calls_for(kind, query:format "3", query:format "3.0"))
      assert.same({ 7, 0.8 }, calls_for(kind, query:format "3", query:format "4"))
      assert.same({ 3, 0.4 }, calls_for(kind, query:format "params.n", query:format "params.n"))
    end)
  end
end)

describe("equal fields in different packages", function()
  local function think(agent)
    local packages, errors = {}, {}
    for i = 1, 3 do
      local near = { input = "agent.home.x + target.x", range = { 0, 10 } }
      local decision = { name = "d" .. i, weight = i, targets = "agent.all", considerations = { near } }
      local boost = { decision = "d1", boost = 2, when = "target.x == 2" }
      packages[i] = whim.package { name = "p" .. i, decisions = { decision }, priorities = { boost } }
    end
    local function on_error(message)
      errors[#errors + 1] = message
    end
    return { whim.brain({ agent = agent, packages = packages, on_error = on_error }):think(0) }, errors
  end

  it("are in C read once", function()
    local reads, own = 0, { home = { x = 2 }, all = row_of(3) }
    local agent = setmetatable({}, {
      __index = function(_, key)
        reads = reads + 1
        return own[key]
      end,
    })
    assert.same({ "d1", own.all[2], 8 * 0.4 }, (think(agent)))
    if require("spec.support.backend").is_c then assert.equal(2, reads) end
  end)

  it("are each package's own fault", function()
    local _, errors = think { all = row_of(1) }
    assert.equal(3, #errors)
    for i, message in ipairs(errors) do
      says(message, ('package "p%d"'):format(i), "agent.home is nil")
    end
  end)
end)

describe("an integer past 2^53", function()
  local large = math.tointeger and math.tointeger(2 ^ 53) + 1 -- luacheck: ignore 143
  local test = large and it or function() end

  test("is an exact key as a target or an item, and a double once it has been looked up", function()
    local agent = { ids = { large }, id = large, names = { [large] = "exact", [large - 1] = "rounded" } }
    local when = "agent.names[target] == 'exact' and any(agent.ids, agent.names[it] == 'exact')"
      .. " and agent.names[agent.id] == 'rounded' and agent.names[agent.ids[1]] == 'rounded'"
      .. " and agent.names[({ target })[1]] == 'rounded'"
    local package =
      whim.package { name = "p", decisions = { { name = "d", targets = "agent.ids", when = when } } }
    assert.same({ "d", large, 1 }, { whim.brain({ agent = agent, packages = { package } }):think(0) })
  end)
end)
