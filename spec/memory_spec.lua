local expect = require "spec.support.expect"
local saves = require "spec.support.saves"
local whim = require "whim"

local function recalled(memory, now)
  local list = {}
  for i, record in ipairs(memory:recall(now)) do
    list[i] = ("%s %g"):format(type(record.thing) == "table" and record.thing.id or record.thing, record.age)
  end
  return table.concat(list, ", ")
end

local function cast()
  local things = { ann = { id = "ann", x = 1, y = 2 }, bob = { id = "bob", x = 1, y = 2 } }
  return things.ann, things.bob, {
    find = function(id)
      return things[id]
    end,
  }
end

describe("a memory", function()
  it("keeps things of one id and different kinds apart, and so does a priority on one", function()
    local function thing(kind)
      return { id = 1, kind = kind, x = 0, y = 0 }
    end
    local memory = whim.memory()
    for now, kind in ipairs { "berry", "bed", "bed" } do
      memory:note(thing(kind), now)
    end
    assert.equal("1 0, 1 2", recalled(memory, 3))
    for targets, original in pairs {
      ["recall(agent.memory)"] = memory:recall(3)[2],
      ["agent.all"] = thing "berry",
    } do
      local package = whim.package { name = "p", decisions = { { name = "go", targets = targets } } }
      local brain = whim.brain { agent = { memory = memory, all = { thing "bed" } }, packages = { package } }
      brain:add_priority { decision = "go", target = original, cut = 0.5 }
      memory:forget(thing "berry")
      assert.equal(1, select(3, brain:think(3)))
    end
    assert.equal("bed", memory:recall(3)[1].thing.kind)
  end)

  it("recalls where things were, newest first, until they are older than its span", function()
    local memory, ann, bob = whim.memory { span = 0.3 }, cast()
    memory:note(ann, 0.1)
    memory:note(bob, 0.2)
    memory:note("thud", 0.2, { x = 5, z = 6 })
    ann.x = 9
    assert.same({
      { thing = "thud", x = 5, z = 6, time = 0.2, age = 0 },
      { thing = bob, x = 1, y = 2, time = 0.2, age = 0 },
      { thing = ann, x = 1, y = 2, time = 0.1, age = 0.1 },
    }, memory:recall(0.2))
    assert.equal("thud 0.2, bob 0.2, ann 0.3", recalled(memory, 0.4))
    assert.equal("thud 0.25, bob 0.25", recalled(memory, 0.45))
    assert.equal("", recalled(memory, 99))
    memory:note(ann, 0.3)
    memory:forget(memory:recall(0.3)[2])
    assert.equal("ann 0, bob 0.1", recalled(memory, 0.3))
    memory:forget(bob)
    memory:forget "nobody"
    assert.equal("ann 0", recalled(memory, 0.3))
  end)

  it("keeps one record for a thing, whatever handle it comes by, and even after forgetting it", function()
    local memory, ann = whim.memory(), cast()
    memory:note(ann, 0)
    local record = memory:recall(0)[1]
    memory:note({ id = "ann", x = 7, y = 7 }, 1)
    assert.same({ 1, 7 }, { #memory:recall(1), record.x })
    memory:forget(ann)
    memory:note(ann, 50)
    assert.equal(record, memory:recall(50)[1])
  end)

  it("lets no time pass when the clock goes back", function()
    local memory, ann, bob = whim.memory(), cast()
    memory:note(ann, 96)
    memory:note(bob, 100)
    assert.equal("bob 0, ann 4", recalled(memory, 0))
    memory:note("thud", 0, ann)
    assert.equal("thud 6, bob 6, ann 10", recalled(memory, 6))
    assert.equal("thud 7, bob 7", recalled(memory, 7))
  end)

  it("lets go of what has expired", function()
    local memory, alive = whim.memory { span = 2 }, setmetatable({}, { __mode = "v" })
    for now = 1, 50 do
      local thing = { x = now, y = 0 }
      alive[now] = thing
      memory:note(thing, now)
    end
    for _ = 1, 2 do -- first the record goes, and then its thing
      collectgarbage()
    end
    assert.is_nil(alive[20])
    assert.equal(48, alive[48].x)
  end)

  it("refuses what is wrong, and stays as it was", function()
    local memory, ann = whim.memory(), cast()
    memory:note(ann, 0)
    for fragment, arguments in pairs {
      ['the position of "ann" needs a finite x, and y or z, and has NaN'] = { ann, 1, { x = 0 / 0, y = 1 } },
      ['the position of "thud"'] = { "thud", 1 },
      ["now is missing"] = { ann },
      ["the thing is missing"] = { nil, 1, ann },
      ["not a whim.memory"] = { memory, 1, ann },
    } do
      expect.error(function()
        memory:note(arguments[1], arguments[2], arguments[3])
      end, "memory:note", fragment)
    end
    assert.same({ { thing = ann, x = 1, y = 2, time = 0, age = 3 } }, memory:recall(3))
    expect.error(function()
      whim.memory { span = -1 }
    end, "span must be a number of at least 0")
  end)

  it("goes on from a save of every version, without the things that are gone", function()
    local memory, ann, bob, options = whim.memory(), cast()
    memory:note({ id = "gone", x = 0, y = 0 }, 0)
    memory:note(bob, 0.1)
    memory:note("thud", 0.1, { x = 1 / 3, z = -2 })
    memory:note(ann, 2)
    local data = saves.through_json(memory:save())
    memory:forget "gone"
    for _, save in ipairs { data, saves.fixture "memory-1" } do
      local loaded = whim.memory():restore(save, options)
      assert.same(memory:recall(1), loaded:recall(1))
      assert.same(memory:save(), loaded:save())
    end
    memory:note({ x = 1, y = 1 }, 2)
    expect.error(function()
      memory:save()
    end, "memory:save: a thing is a table with no id")
  end)
end)

describe("a guard", function()
  it("who loses sight of a thief walks to where it last saw him, and gives up after the span", function()
    local thief, guard = { id = "thief", x = 4, y = 0 }, { x = 0, y = 0, memory = whim.memory { span = 6 } }
    local walls = whim.map { text = ".....\n#####\n....." }
    local function walk(agent, target)
      agent.x = math.min(agent.x + 1, target.x)
      return "running"
    end
    local search = { name = "search", targets = "recall(agent.memory)", action = walk }
    local package = whim.package { name = "guard", decisions = { { name = "stand", weight = 0.1 }, search } }
    local brain, story = whim.brain { agent = guard, packages = { package } }, {}
    for now = 0, 7 do
      if walls:sees(guard, thief) then guard.memory:note(thief, now) end
      story[#story + 1] = ("%s %d"):format((brain:update(now)), guard.x)
      thief.x, thief.y = 1, 2
    end
    local expected = "search 1, search 2, search 3, search 4, search 4, search 4, search 4, stand 4"
    assert.equal(expected, table.concat(story, ", "))
  end)
end)

describe("a record, as a target,", function()
  local function searcher(memory, log)
    local search = { name = "search", targets = "recall(agent.memory)", commit = 100, retry = 100 }
    function search.on_start(_, target)
      log[#log + 1] = target.thing.id
    end
    function search.action()
      return "running"
    end
    local package = whim.package { name = "searcher", decisions = { search } }
    return whim.brain { agent = { memory = memory }, packages = { package }, interval = 5, seed = 1 }
  end

  it("differs from that of another thing at the same spot", function()
    local memory, log, ann, bob = whim.memory(), {}, cast()
    local brain = searcher(memory, log)
    memory:note(bob, 0)
    memory:note(ann, 0)
    brain:update(0)
    brain:finish(1, "failure")
    brain:update(1)
    assert.same({ "ann", "bob" }, log)
  end)

  it("is saved by its thing's id, and is the restored memory's own record again", function()
    local memory, ann, bob, options = whim.memory(), cast()
    local brain = searcher(memory, {})
    memory:note(bob, 0)
    memory:note(ann, 0)
    brain:update(0)
    brain:finish(1, "failure")
    brain:update(1)
    local loaded_memory = whim.memory():restore(saves.through_json(memory:save()), options)
    local loaded = searcher(loaded_memory, {}):restore(saves.through_json(brain:save()), options)
    assert.same(brain:save(), loaded:save())
    local record = loaded_memory:recall(1)[2]
    assert.equal(bob, record.thing)
    assert.equal(record, select(2, loaded:current()))
    assert.equal(record, select(2, loaded:think(2)))
    loaded_memory:forget(bob)
    assert.is_nil((loaded:think(3)))
  end)

  local T, NEAREST = whim.tree, "nearest(recall(agent.squad.memory), agent, 1)"

  -- A guard goes after Ann, and then hears of Bob, who is nearer. Returns where he takes her to be at each tick.
  local function chase(decision_for, is_crowd, is_saved, span)
    local seen, ann, bob, options = {}, cast()
    local decision = decision_for(function(_, record, run)
      record = record or run.job.quarry
      seen[#seen + 1] = record.x
      return "running"
    end)
    local package, guard, mind = whim.package { name = "p", decisions = { decision } }, nil, nil
    local function found()
      guard = { id = "guard", x = 0, y = 2, squad = { memory = whim.memory { span = span } } }
      mind = is_crowd and whim.crowd { capacity = 1, packages = { package } }
        or whim.brain { agent = guard, packages = { package } }
      if is_crowd then mind:gather { guard } end
    end
    local function update(now)
      if not is_crowd then return mind:update(now) end
      mind:think(now)
      mind:dispatch(now)
    end
    found()
    guard.squad.memory:note(ann, 0, { x = 5, y = 2 })
    local record = guard.squad.memory:recall(0)[1]
    if decision.targets and is_crowd then mind:force(1, 0, "d", record) end
    if decision.targets and not is_crowd then mind:force(0, "d", record) end
    update(0)
    guard.squad.memory:note(bob, 2)
    update(2)
    if is_saved then
      local memory, data = saves.through_json(guard.squad.memory:save()), saves.through_json(mind:save())
      found()
      guard.squad.memory:restore(memory, options)
      mind:restore(data, {
        find = function(id)
          return options.find(id) or guard
        end,
      })
    end
    for now = 3, 4 do
      guard.squad.memory:note(ann, now, { x = 10 * now, y = 2 })
      update(now)
    end
    return seen
  end

  -- stylua: ignore
  for held_by, decision_for in pairs {
    ["an order"] = function(follow) return { name = "d", targets = NEAREST, action = follow } end,
    ["a pick"] = function(follow) return { name = "d", action = T.pick { targets = NEAREST, T.action(follow) } } end,
    ["a with"] = function(follow) return { name = "d", action = T.with { target = NEAREST .. "[1]", T.action(follow) } } end,
    ["a job"] = function(follow)
      return { name = "d", action = T.sequence { T.set { quarry = NEAREST .. "[1]" }, T.action(follow) } }
    end,
  } do
    it("of " .. held_by .. " follows its thing after a restore, even unlisted or dropped", function()
      for _, span in ipairs { 1, 100 } do
        for _, is_crowd in ipairs { false, true } do
          assert.same({ 5, 5, 30, 40 }, chase(decision_for, is_crowd, false, span))
          assert.same({ 5, 5, 30, 40 }, chase(decision_for, is_crowd, true, span))
        end
      end
    end)
  end

  local function while_fresh(_, record)
    return record.age >= 3 or "running"
  end

  for held_by, decision in pairs {
    ["a function"] = { targets = "recall(agent.memory)", action = while_fresh },
    ["a tree"] = { targets = "recall(agent.memory)", action = T.guard("target.age < 3", T.wait(100)) },
    ["a pick"] = { action = T.pick { targets = "recall(agent.memory)", T.action(while_fresh) } },
  } do
    it("of " .. held_by .. " ages between thinks, whatever is explained", function()
      decision.name = "search"
      local package = whim.package { name = "p", decisions = { decision } }
      for _, ahead in ipairs { false, 0, 5 } do
        local brain = whim.brain { agent = { memory = whim.memory() }, packages = { package }, interval = 8 }
        brain.agent.memory:note((cast()), 0)
        for now = 0, 3 do
          if ahead then brain:explain(now + ahead) end
          assert.equal(now < 3, select(3, brain:update(now)) == "running")
        end
      end
    end)
  end

  local function remembering(decision, grant)
    local memory = whim.memory { span = 50 }
    local brain = whim.brain { agent = { memory = memory }, seed = 1 }
    decision.name, decision.targets = "search", "recall(agent.memory)"
    return brain, memory, whim.package { name = "p", params = grant, decisions = { decision } }
  end

  it("has its age of now in a retry, and in a leaf's on_stop", function()
    local brain, memory, package = remembering { retry = "target.age" }
    brain:add_package(package)
    memory:note((cast()), 0)
    brain:update(1)
    brain:finish(10, "failure")
    assert.same({ nil, "search" }, { (brain:think(19)), (brain:think(20)) })

    local ages = {}
    local leaf = T.action {
      action = function()
        return "running"
      end,
      on_stop = function(_, record)
        ages[#ages + 1] = record.age
      end,
    }
    for _, tree in ipairs {
      T.guard("target.age < 3", leaf),
      T.timeout(4, T.pick { targets = "recall(agent.memory)", leaf }),
    } do
      local run = tree:start { agent = brain.agent, target = memory:recall(0)[1] }
      run:tick(1)
      run:tick(5)
    end
    assert.same({ 5, 5 }, ages)
  end)

  it("keeps the age that it had at the last note while the clock is turned back", function()
    local ann, bob = cast()
    local brain, memory, package = remembering {
      when = "target.age > 5",
      action = function()
        return "running"
      end,
    }
    brain:add_package(package)
    memory:note(ann, 50)
    memory:note(bob, 60)
    for _, now in ipairs { 60, 5, 5 } do
      assert.equal(10, select(2, brain:update(now)).age)
    end
  end)

  it(
    "is one table again for all that held it, so that a restored brain saves as the original does",
    function()
      for _, is_dropped in ipairs { false, true } do
        local ann, _, options = cast()
        local brain, memory, package = remembering({ retry = 100 }, { quarry = false })
        memory:note(ann, 0)
        local record = memory:recall(0)[1]
        brain:add_package(package, { params = { quarry = record } })
        brain:add_priority { target = record, boost = 2 }
        brain:think(1)
        brain:finish(1, "failure")
        if is_dropped then memory:forget(ann) end
        local loaded, loaded_memory = remembering {}
        loaded_memory:restore(saves.through_json(memory:save()), options)
        loaded:restore(saves.through_json(brain:save()), { find = options.find, packages = { package } })
        memory:note(ann, 2, { x = 9, y = 9 })
        loaded_memory:note(ann, 2, { x = 9, y = 9 })
        assert.same(brain:save(), loaded:save())
      end
    end
  )

  it("opens from a save of version 2, in a memory that no longer has it", function()
    local ann, _, options = cast()
    local brain, memory, package = remembering {}
    brain:restore(saves.fixture "brain-2-record", { find = options.find, packages = { package } })
    local record = select(2, brain:current())
    assert.same({ ann, 1, 2, 0 }, { record.thing, record.x, record.y, record.time })
    memory:note(ann, 3)
    assert.equal(record, memory:recall(3)[1])
  end)
end)
