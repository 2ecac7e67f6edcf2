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
      { thing = "thud", x = 5, z = 6, age = 0 },
      { thing = bob, x = 1, y = 2, age = 0 },
      { thing = ann, x = 1, y = 2, age = 0.1 },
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
    assert.same({ { thing = ann, x = 1, y = 2, age = 3 } }, memory:recall(3))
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
end)
