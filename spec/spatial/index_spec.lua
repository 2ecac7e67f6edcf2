local expect = require "spec.support.expect"
local whim = require "whim"

local function row(count)
  local things = {}
  for i = 1, count do
    things[i] = { id = i, x = i, y = 0 }
  end
  return things
end

local function ids(list)
  local found = {}
  for i, thing in ipairs(list) do
    found[i] = thing.id
  end
  return found
end

local ORIGIN = { x = 0, y = 0 }

describe("whim.index", function()
  it("finds nothing while it is empty", function()
    local index = whim.index()
    assert.same({ {}, {}, 0 }, { index:nearest(ORIGIN, 3), index:within(ORIGIN, math.huge), index:size() })
    assert.same({}, index:update(row(3)):update({}):nearest(ORIGIN, 3))
  end)

  it("gives 1,000 things at one point in their order, without the one that asks", function()
    local things = {}
    for i = 1, 1000 do
      things[i] = { id = i, x = 2, y = 2 }
    end
    local index = whim.index():update(things)
    assert.same({ 1, 3, 4 }, ids(index:nearest(things[2], 3)))
    assert.equal(999, #index:within(things[1000], 0))
    index:move(things[1])
    index:remove(things[2])
    index:add(things[2])
    assert.same({ 1, 3, 4 }, ids(index:nearest(ORIGIN, 3)))
    assert.equal(things[2], index:within(ORIGIN, 3)[1000])
  end)

  it("has a `nearest` that can be kept in a local, and called for any index", function()
    local index, other = whim.index():update(row(2)), whim.index():update(row(1))
    local nearest = index.nearest
    index:update(row(50))
    assert.same({ 1, 2, 3 }, ids(nearest(index, ORIGIN, 3, 100, {})))
    for i = 51, 200 do
      index:add { id = i, x = 0, y = 1 / i }
    end
    assert.same({ 200, 199 }, ids(nearest(index, ORIGIN, 2, 100, {})))
    assert.same({ 1 }, ids(nearest(other, ORIGIN, 3, 100, {})))
  end)

  it("finds things that are 1e9 apart", function()
    local things = row(100)
    for _, thing in ipairs(things) do
      thing.x = thing.x * 1e9
    end
    local index = whim.index():update(things)
    assert.same({ 49, 51, 48 }, ids(index:nearest(things[50], 3)))
    assert.same({ 49, 51 }, ids(index:within(things[50], 1e9)))
  end)

  it("finds each thing and the one before it, as they are added one by one", function()
    local things, index, out = row(1100), whim.index(), {}
    index:add(things[1])
    for i = 2, #things do
      index:add(things[i])
      index:nearest({ x = i, y = 1 }, 2, nil, out)
      assert(out[1] == things[i] and out[2] == things[i - 1], i)
    end
    assert.same(ids(things), ids(index:within(ORIGIN, 1100)))
  end)

  it("counts the coordinates of its plane, and with none, a z that both have", function()
    local things =
      { { id = 1, x = 0, y = 3, z = 0 }, { id = 2, x = 0, y = 0, z = 4 }, { id = 3, x = 0, y = 1, z = 2 } }
    local function order(plane, from)
      return ids(whim.index({ plane = plane }):update(things):nearest(from, 3))
    end
    local from = { x = 0, y = 0, z = 0 }
    assert.same({ 2, 3, 1 }, order("xy", from))
    assert.same({ 1, 3, 2 }, order("xz", { x = 0, z = 0 }))
    assert.same({ 3, 1, 2 }, order("xyz", from))
    assert.same({ 3, 1, 2 }, order(nil, from))
    assert.same({ 2, 3, 1 }, order(nil, ORIGIN))
  end)

  it("finds a thing where it was last read, and leaves out every copy of the one that asks", function()
    local a, b, c = row(1)[1], row(2)[2], row(3)[3]
    local index = whim.index():update { b, b, b, b, a, c }
    b.x = 3
    assert.same({ 3, 1 }, ids(index:nearest(b, 2)))
    assert.same({ 1, 2 }, ids(index:nearest(ORIGIN, 2)))
    expect.error(function()
      index:remove(a)
    end, "index:remove: entries 1 and 2 of the last update are one thing (list it once)")
  end)

  it("reads positions that come from a class or a function in a metatable", function()
    local inherited = setmetatable(
      { id = 1, x = 0 },
      { __index = setmetatable({}, { __index = { y = 0, z = 9 } }) }
    )
    local computed = setmetatable({ id = 2 }, {
      __index = function(_, key)
        return ({ x = 3, y = 0 })[key] or error "no such field"
      end,
    })
    local from = { x = 0, y = 0, z = 0 }
    assert.same({}, whim.index():update({ inherited }):within(from, 8))
    local index = whim.index():update { inherited, computed }
    assert.same({ 2, 1 }, ids(index:nearest(from, 2)))
    assert.same({ 1 }, ids(index:within(computed, 3)))
  end)

  it("fills the list that it is given, and allocates nothing once it is warm", function()
    local things, out = row(200), { 7, 7, 7, 7, 7 }
    local plain = whim.index()
    local located = whim.index {
      position = function(thing)
        return thing.x, thing.y
      end,
    }
    assert.equal(out, plain:update(things):nearest(ORIGIN, 2, nil, out))
    assert.same({ things[1], things[2] }, out)
    local function tick(index)
      index:update(things)
      index:remove(things[5])
      index:add(things[5])
      index:move(things[9])
      index:within(things[5], 2, out)
    end
    local least = math.huge
    for _ = 1, jit and 40 or 4 do
      local before = collectgarbage "count"
      tick(plain)
      tick(located)
      least = math.min(least, math.abs(collectgarbage "count" - before))
    end
    assert.equal(0, least)
  end)

  it("names a thing that is nowhere, and stays as it was", function()
    local things = row(3)
    local index = whim.index():update(things)
    local function refused(method, argument, ...)
      expect.error(function()
        index[method](index, argument, method == "nearest" and 1 or nil)
      end, "index:" .. method, ...)
      assert.same({ 1, 2, 3 }, ids(index:nearest(ORIGIN, 9)))
    end
    refused("update", { ORIGIN, { id = 7, x = 0 / 0, y = 0 } }, "the x of entry 2 (id 7) is NaN")
    refused(
      "update",
      { { name = "bat", x = 0, y = 0, z = -math.huge } },
      'the z of entry 1 ("bat") is -infinity'
    )
    refused("update", { { x = 0, z = 0 } }, "the y of entry 1 is missing", 'plane = "xz"')
    refused("update", { { x = "1", y = 0 } }, 'the x of entry 1 is "1"')
    refused("update", { ORIGIN, 5 }, "entry 2 must be a table with x and y", "position function")
    refused("update", { a = ORIGIN }, "must be a list")
    refused("add", { id = "orc" }, 'the x of the thing (id "orc") is missing')
    refused("add", things[1], "the thing (id 1) is in the index already (use index:move)")
    refused("move", ORIGIN, "is not in the index (use index:add)")
    refused("nearest", { x = 0 / 0, y = 0 }, "the x of from is NaN")
    things[2].y = math.huge
    refused("move", things[2], "the y of the thing (id 2) is infinity")
    assert.is_false(index:remove(ORIGIN))
  end)

  it("refuses wrong arguments by name", function()
    local index = whim.index():update(row(3))
    for message, arguments in pairs {
      ["n must be a whole number of at least 0, not 1.5"] = { 1.5 },
      ['n must be a whole number of at least 0, not "2"'] = { "2" },
      ["the radius must be a number of at least 0, not -1"] = { 1, -1 },
      ["the radius must be a number of at least 0, not NaN"] = { 1, 0 / 0 },
      ["out must be a list with no metatable, not a whim.index"] = { 1, 1, index },
    } do
      expect.error(function()
        index:nearest(ORIGIN, arguments[1], arguments[2], arguments[3])
      end, "index:nearest: " .. message)
    end
    expect.error(function()
      whim.index { plane = "yz" }
    end, 'whim.index: unknown plane "yz"')
  end)
end)

describe("an index with a position function", function()
  local function along_x(entity)
    return entity * 10, 0
  end

  it("holds any values, and reads a from that has an x as it stands", function()
    local index = whim.index({ position = along_x }):update { 1, 2, 3, 5 }
    index:add(4)
    index:remove(2)
    assert.same({ 4, 1, 5 }, index:nearest(3, 3))
    assert.same({ 5, 4 }, index:within({ x = 49, y = 0 }, 10))
  end)

  it("outlasts one that raises, yields, or calls the index", function()
    local meddle
    local index = whim.index {
      position = function(entity)
        if entity == 2 then meddle() end
        return along_x(entity)
      end,
    }
    index:update { 7 }
    meddle = error
    assert.is_false(pcall(index.update, index, { 1, 2, 3 }))
    meddle = coroutine.yield
    local resume = coroutine.wrap(index.update)
    resume(index, { 1, 2, 3 })
    assert.same({ 7 }, index:nearest(ORIGIN, 9))
    index:update { 8, 9 }
    resume()
    assert.same({ 1, 2, 3 }, index:nearest(ORIGIN, 9))
    meddle = function()
      index:update { 4, 5 }
    end
    index:remove(2)
    index:add(2)
    assert.same({ 2, 4, 5 }, index:nearest(ORIGIN, 9))
  end)
end)

describe("a package", function()
  local definition = {
    name = "gather",
    decisions = {
      {
        name = "fetch",
        targets = "world.items",
        when = "#world.items == world.expected",
        considerations = { { input = "target.x", range = { 100, 0 } } },
      },
    },
  }

  it("reads an index as a list, after removals too, in a brain and in a crowd", function()
    local things = row(5)
    local world = { items = whim.index():update(things), expected = 5 }
    local packages = { whim.package(definition) }
    local brain = whim.brain { agent = {}, world = world, packages = packages }
    local crowd = whim.crowd { capacity = 1, world = world, packages = packages }
    for now = 1, 4 do
      assert.equal(things[now], select(2, brain:think(now)))
      world.items:remove(things[now])
      world.expected = 5 - now
      crowd:gather { {} }
      crowd:think(now)
      assert.equal(things[now + 1], select(2, crowd:choice(1)))
    end
  end)
end)

describe("a confined mod", function()
  local options = { sandbox = whim.backend == "c" }

  it("makes an index, whose things its package can target", function()
    local package = whim.load_string(
      [[
      local posts = whim.index():update { { x = 1, y = 0 }, { x = 2, y = 0 }, { x = 3, y = 0 } }
      posts:remove(posts:nearest({ x = 9, y = 0 }, 1)[1])
      return { name = "m", params = { posts = posts }, decisions = {
        { name = "go", targets = "params.posts", considerations = { { input = "target.x", range = { 0, 9 } } } } } }]],
      options
    )
    assert.equal(2, select(2, whim.brain({ agent = {}, packages = { package } }):think(0)).x)
  end)

  it("gets its handles back from one, and not the objects behind them", function()
    local package = whim.load_string(
      [[
      local rng, seen = whim.rng(1), nil
      local index = whim.index { position = function(thing) seen = thing return 0, 0 end }
      index:add(rng)
      assert(rawequal(seen, rng) and rawequal(index:within({ x = 0, y = 0 }, 1)[1], rng) and index._core == nil)
      return { name = "m", decisions = { { name = "idle" } } }]],
      options
    )
    assert.equal("m", package.name)
  end)
end)
